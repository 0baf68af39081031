package convert

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"example.org/root2h5/hdf5io"
	"example.org/root2h5/layout"
	"example.org/root2h5/schema"
)

const compoundFlag = "--compound"

// checkCompounds refuses compounds that are misspelt, or that the output cannot have.
func (o Options) checkCompounds() error {
	for _, item := range o.Compounds {
		switch name, glob, _ := strings.Cut(item, "="); {
		case name == "" || glob == "":
			return fmt.Errorf("%s %q: want NAME=GLOB, as in 'jets=Jet_*'", compoundFlag, item)
		case o.Store != HDF5:
			return fmt.Errorf("--store npy holds only columns, so it cannot have %s", compoundFlag)
		case o.Layout.IsSerialized():
			return fmt.Errorf("%s stands beside columns, so it cannot have --layout %v", compoundFlag, o.Layout)
		}
	}
	return nil
}

// arrange puts the products of a dataset in their compounds, and refuses any that HDF5 cannot hold.
func (o Options) arrange(d *dataset) error {
	for _, item := range o.Compounds {
		name, glob, _ := strings.Cut(item, "=")
		if err := d.addToCompound(name, glob); err != nil {
			return err
		}
	}
	if len(o.Compounds) == 0 && o.Layout != layout.Compound {
		return nil
	}
	for _, t := range d.trees {
		t.schema = *o.Layout.Arrange(&t.schema)
		err := o.Layout.Check(&t.schema)
		if errors.Is(err, hdf5io.ErrTooWide) {
			return fmt.Errorf("%w; take fewer products with --keep or --drop, or make smaller compounds with %s NAME=GLOB", err, compoundFlag)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// addToCompound adds the products of the event trees that a glob matches.
func (d *dataset) addToCompound(name, glob string) (err error) {
	var all productList[*mergedTree]
	for _, t := range d.trees {
		for i := 0; t.hasEvents() && i < len(t.schema.Products); i++ {
			all.add(t, i, t.schema.Products[i].Name)
		}
	}
	misses := all.each(compoundFlag, []string{glob}, func(i int) {
		t := all.trees[i]
		err = cmp.Or(err, t.addToCompound(name, &t.schema.Products[all.indices[i]]))
	})
	if len(misses) > 0 {
		return misses[0]
	}
	return err
}

func (t *mergedTree) addToCompound(name string, p *schema.Product) error {
	switch {
	case p.Compound != "" && p.Compound != name:
		return fmt.Errorf("%s: %s/%s cannot be in both %s and %s", compoundFlag, t.path(), p.Name, p.Compound, name)
	case p.Entries != t.schema.Entries:
		return fmt.Errorf("%s: %s/%s has %d entries and its tree %d, so it cannot be in %s",
			compoundFlag, t.path(), p.Name, p.Entries, t.schema.Entries, name)
	}
	p.Compound = name
	return nil
}
