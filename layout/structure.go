package layout

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/store/columnar"
)

// Check compares the file's groups, links, datatypes, shapes and attributes with those that were written, and reports
// the first difference with an error that matches [ErrAltered]. It allows new attributes. Of the values, it reads
// those of the objects and of [File.Meta], against their checksums, and Event_IDs, but no product's.
func (f *File) Check() error {
	var paths []string
	for _, t := range f.trees {
		if err := t.checkStructure(); err != nil {
			return err
		}
		paths = append(paths, t.entry.Group)
		if t.entry.Lumi != nil {
			paths = append(paths, lumiName)
		}
		links, err := t.checkRootLinks()
		if err != nil {
			return err
		}
		paths = append(paths, links...)
	}
	for _, o := range f.objects {
		if err := f.checkObject(o); err != nil {
			return err
		}
		paths = append(paths, o.link)
	}
	return cmp.Or(f.checkDirectories(paths), checkAttrs(f.root, sortedAttrs(f.attributes, "")), f.checkMeta())
}

func (f *File) checkObject(entry objectEntry) error {
	o, err := f.readObject(entry, true)
	if err != nil {
		return err
	}
	o.Value.Release()
	return nil
}

func (f *File) checkMeta() error {
	group, err := openAs[*hdf5io.Group](f.root, columnar.OwnName+"/"+metaGroup)
	if err != nil {
		return err
	}
	for _, link := range group.Names() {
		if _, err := readBlob(group, link); err != nil {
			return err
		}
	}
	return nil
}

// checkDirectories looks for anything that was added beside the given paths.
func (f *File) checkDirectories(paths []string) error {
	links := map[string][]string{"": {columnar.OwnName}} // of each directory
	directories := []string{""}
	for _, path := range paths {
		parent := ""
		for link := range strings.SplitSeq(strings.TrimPrefix(path, "/"), "/") {
			if links[parent] == nil {
				directories = append(directories, parent)
			}
			links[parent] = append(links[parent], link)
			parent += "/" + link
		}
	}
	for _, path := range directories {
		group, err := f.directory(path)
		if err != nil {
			return err
		}
		if err := checkNothingAdded(group, links[path]); err != nil {
			return err
		}
	}
	return nil
}

func (t *source) checkStructure() error {
	p, err := t.plan()
	if err != nil {
		return err
	}
	group, err := t.group()
	if err != nil {
		return err
	}
	s := finder{plan: p, entries: t.entry.Datasets, found: datasets{}, strict: true}
	if err := s.group(group, &p.group); err != nil {
		return err
	}
	if err := t.openAllChecksums(); err != nil || p.ids == nil {
		return err
	}
	return t.checkLumi(group, s.found[p.ids], t.entry.Datasets[p.ids.Index])
}

// openAllChecksums also reaches the datasets of checksums that are empty, which no reader does.
func (t *source) openAllChecksums() (err error) {
	if t.file.options.SkipChecksums {
		return nil
	}
	if !t.file.Layout.traits().onlyRowChecksums {
		_, err = t.blockSums()
	}
	for i := 0; err == nil && i < len(t.sums); i++ {
		_, err = t.sums[i]()
	}
	return err
}

// finder looks for the datasets of a plan in a file.
type finder struct {
	plan    *plan
	entries []datasetEntry
	found   datasets
	// strict also looks for differences that do not keep the values from being read.
	strict bool
}

func (s finder) group(group *hdf5io.Group, o *object) error {
	links := make([]string, len(o.children))
	for i := range o.children {
		if err := s.child(group, &o.children[i]); err != nil {
			return err
		}
		links[i] = o.children[i].name
	}
	if !s.strict {
		return nil
	}
	if err := checkNothingAdded(group, links); err != nil {
		return err
	}
	return checkAttrs(group, o.attrs)
}

func (s finder) child(parent *hdf5io.Group, o *object) error {
	if o.array != nil {
		return s.dataset(parent, o)
	}
	group, err := openAs[*hdf5io.Group](parent, o.name)
	if err != nil {
		return err
	}
	return s.group(group, o)
}

func (s finder) dataset(parent *hdf5io.Group, o *object) error {
	first := s.found[o.array]
	if first != nil && !s.strict {
		return nil
	}
	d, err := openAs[*hdf5io.Dataset](parent, o.name)
	if err != nil {
		return err
	}
	shape := append([]int64{s.entries[o.array.Index].Rows}, dimsOf(o.array.Row)...)
	switch {
	case first != nil && first.Address() == d.Address():
		return nil
	case first != nil:
		return columnar.Altered(d.Path(), "it is no longer the same dataset as %s", first.Path())
	case d.Type() != s.plan.datatypeOf(o.array):
		return columnar.Altered(d.Path(), "its type is %.200v, and was %.200v", d.Type(), s.plan.datatypeOf(o.array))
	case d.Rows() != shape[0]:
		return columnar.Altered(d.Path(), "it has %d rows, and had %d", d.Rows(), shape[0])
	case !slices.Equal(d.Shape(), shape):
		return columnar.Altered(d.Path(), "its shape is %v, and was %v", d.Shape(), shape)
	}
	s.found[o.array] = d
	if !s.strict {
		return nil
	}
	return checkAttrs(d, o.attrs)
}

func checkNothingAdded(group *hdf5io.Group, links []string) error {
	slices.Sort(links)
	for _, name := range group.Names() {
		if _, known := slices.BinarySearch(links, name); !known {
			return columnar.Altered(group.Path(), "%q was added", name)
		}
	}
	return nil
}

func checkAttrs(o hdf5io.Object, attrs []attribute) error {
	for _, want := range attrs {
		got, err := o.Attr(want.name)
		if err != nil {
			return explain(o.Path(), "its attribute "+want.name, err)
		}
		if got != want.value {
			return columnar.Altered(o.Path(), "its attribute %s is %.80q, and was %.80q", want.name, fmt.Sprint(got), fmt.Sprint(want.value))
		}
	}
	return nil
}

// openAs opens an object that was written as a T, at a path from parent.
func openAs[T hdf5io.Object](parent *hdf5io.Group, path string) (object T, err error) {
	if directory, link, nested := strings.Cut(path, "/"); nested {
		parent, err = openAs[*hdf5io.Group](parent, directory)
		if err != nil {
			return object, err
		}
		return openAs[T](parent, link)
	}
	full := strings.TrimSuffix(parent.Path(), "/") + "/" + path
	opened, err := parent.Open(path)
	if err != nil {
		return object, explain(full, "it", err)
	}
	object, ok := opened.(T)
	if !ok {
		return object, errOtherKind(full)
	}
	return object, nil
}

func errOtherKind(path string) error {
	return columnar.Altered(path, "it was replaced by another kind of object")
}

// explain tells an edit from trouble, when something that was written cannot be read.
// All that this package writes it can read, so what is unsupported is the work of another program.
func explain(path, subject string, err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return columnar.Altered(path, "%s is missing", subject)
	case errors.Is(err, errors.ErrUnsupported):
		return columnar.Altered(path, "%s was rewritten by another program (%v)", subject, err)
	}
	return err
}
