package write

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/job/dataset"
	"example.org/root2h5/internal/job/record"
	"example.org/root2h5/layout"
)

const compoundsOption = "Options.Compounds"

// checkCompounds refuses compounds that are misspelt, or that the layout cannot have.
func checkCompounds(f record.Format) error {
	for _, item := range f.Compounds {
		switch name, glob, _ := strings.Cut(item, "="); {
		case name == "" || glob == "":
			return fmt.Errorf("%s %q: want NAME=GLOB, as in 'jets=Jet_*'", compoundsOption, item)
		case f.Layout.IsSerialized():
			return fmt.Errorf("%s stands beside columns, so it cannot have Options.Layout %v", compoundsOption, f.Layout)
		}
	}
	return nil
}

// arrange puts the products of a dataset in their compounds, and refuses any that HDF5 cannot hold.
func arrange(d *dataset.Dataset, f record.Format) error {
	for _, item := range f.Compounds {
		name, glob, _ := strings.Cut(item, "=")
		if err := addToCompound(d, name, glob); err != nil {
			return err
		}
	}
	if len(f.Compounds) == 0 && f.Layout != layout.Compound {
		return nil
	}
	for _, t := range d.Trees {
		*t.Schema() = *f.Layout.Arrange(t.Schema())
		err := f.Layout.Check(t.Schema())
		if errors.Is(err, hdf5io.ErrTooWide) {
			return fmt.Errorf("%w; take fewer products with Options.Keep or Options.Drop, or make smaller compounds with %s NAME=GLOB", err, compoundsOption)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// addToCompound adds the products of the event trees that a glob matches.
func addToCompound(d *dataset.Dataset, name, glob string) (err error) {
	all := dataset.Products(slices.DeleteFunc(slices.Clone(d.Trees), func(t *dataset.Tree) bool { return !t.HasEvents() }))
	misses := all.Each(compoundsOption, []string{glob}, func(i int) {
		p := all.Items[i].Product()
		switch entries := all.Items[i].Tree.Schema().Entries; {
		case p.Compound != "" && p.Compound != name:
			err = cmp.Or(err, fmt.Errorf("%s: %s cannot be in both %s and %s", compoundsOption, all.Paths[i], p.Compound, name))
		case p.Entries != entries:
			err = cmp.Or(err, fmt.Errorf("%s: %s has %d entries and its tree %d, so it cannot be in %s",
				compoundsOption, all.Paths[i], p.Entries, entries, name))
		}
		p.Compound = name
	})
	if len(misses) > 0 {
		return misses[0]
	}
	return err
}
