package layout

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/store/columnar"
	"example.org/root2h5/schema"
)

// Reopen continues a finished file of size bytes in place. The file keeps its layout, serializer, compression and the chunk
// sizes of its trees, whatever the options say. It must pass [File.CheckContinuable]. Attributes that were added are kept,
// also those of an object that is replaced.
//
// AddTree at the path of one of the file's trees continues that tree, which keeps its titles and gains the new attributes.
// It must have the same products, types and shared counters. AddObject at the path of one of its objects replaces that
// object, as SetMeta does. Each can be meant only once:
// a path that is given again is a repeated name, as in a new file. All else stays.
//
// Nothing that the file refers to is overwritten, and Close syncs before and after it writes the superblock.
// Until then the file has its old content, also after a crash or a failure.
func Reopen(file hdf5io.Storage, size int64, options Options) (*Writer, error) {
	if options.StartOver {
		return startOver(file, size, options)
	}
	old, err := Open(file, size, ReadOptions{})
	if err != nil {
		return nil, err
	}
	if !options.Checked {
		if err := old.CheckContinuable(); err != nil {
			return nil, err
		}
	}
	if old.Layout.IsSerialized() {
		options.Serializer, err = chooseSerializer(old.Serializer, options.Serializer)
		if err != nil {
			return nil, err
		}
	}
	continued, err := hdf5io.ReopenSealed(file, size, old.objectLinks())
	if err != nil {
		return nil, err
	}
	options.Layout = old.Layout
	options.Compression = old.compression
	w := newWriter(continued, options)
	if err := w.inherit(old); err != nil {
		return nil, err
	}
	return w, nil
}

func startOver(file hdf5io.Storage, size int64, options Options) (*Writer, error) {
	empty, err := hdf5io.StartOver(file, size)
	if err != nil {
		return nil, err
	}
	w := newWriter(empty, options)
	if err := w.start(); err != nil {
		return nil, err
	}
	return w, nil
}

func (w *Writer) inherit(old *File) (err error) {
	w.old = newPredecessor(old)
	w.objects = slices.Clone(old.objects)
	w.attributes = old.attributes
	// What the file has already got its additions from the replaced file when it was first written.
	for _, t := range old.trees {
		w.trees = append(w.trees, t.entry)
		w.hasLumi = w.hasLumi || t.entry.Lumi != nil
		w.hasAtRoot = w.hasAtRoot || t.entry.AtRoot
		w.replaced.trees.take(t.entry.Schema.Path)
		if err := w.inheritRootLinks(t); err != nil {
			return err
		}
	}
	for _, o := range old.objects {
		w.replaced.objects.take(o.path)
	}
	for key, path := range w.old.directories {
		group, err := groupAt(w.file.Root(), path)
		if err != nil {
			return err
		}
		w.directories[key] = directory{group, path}
	}
	w.own, err = w.file.Root().Group(columnar.OwnName)
	if err != nil {
		return err
	}
	w.sums, err = w.own.Group(checksumsGroup)
	if err != nil {
		return err
	}
	w.metaGroup, err = w.own.Group(metaGroup)
	return err
}

// groupAt follows a path from a group.
func groupAt(from *hdf5io.GroupWriter, path string) (*hdf5io.GroupWriter, error) {
	parent, link, err := parentOf(from, path)
	if err != nil {
		return nil, err
	}
	return parent.Group(link)
}

// parentOf follows a path from a group, up to its last link.
func parentOf(group *hdf5io.GroupWriter, path string) (parent *hdf5io.GroupWriter, link string, err error) {
	link, rest, nested := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	if !nested {
		return group, link, nil
	}
	group, err = group.Group(link)
	if err != nil {
		return nil, "", err
	}
	return parentOf(group, rest)
}

// vacate frees a name, if it is taken.
func vacate(group *hdf5io.GroupWriter, name string) error {
	if err := group.Remove(name); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (t *treeWriter) resume(tree *schema.Tree) (err error) {
	t.before = t.file.trees[t.index]
	t.home.path = t.before.Group
	t.options.ChunkBytes = t.before.ChunkBytes
	if err := checkSameProducts(t.before.Schema, tree); err != nil {
		return fmt.Errorf("%s cannot be continued: %w", t.home.path, err)
	}
	t.addAttributes(t.before.Schema, tree)
	t.options.EventTree = nil
	if t.before.Lumi != nil {
		t.options.EventTree = tree.Path
	}
	t.options.Lossy = t.before.lossyProducts()
	old := t.file.old.file.trees[t.index]
	t.plan, err = old.plan()
	if err != nil {
		return err
	}
	t.prepareDatasets()
	if err := t.readBlockChecksums(old); err != nil {
		return err
	}
	t.home.group, err = groupAt(t.file.file.Root(), t.home.path)
	if err != nil {
		return err
	}
	return t.resumeDatasets()
}

func (t *treeWriter) resumeDatasets() error {
	for i, a := range t.plan.arrays {
		parent, link, err := parentOf(t.home.group, a.Path)
		if err != nil {
			return err
		}
		if err := t.datasets[i].resume(parent, link); err != nil {
			return err
		}
	}
	return t.eachRowChecksums(func(d *datasetWriter, name string) error { return d.resume(t.file.sums, name) })
}

// checkSameProducts lets counters have other names, as long as they group the products alike.
func checkSameProducts(old, tree *schema.Tree) error {
	for i, was := range old.Products[:min(len(old.Products), len(tree.Products))] {
		p := tree.Products[i]
		p.Counter = was.Counter
		if !p.SameAs(&was) {
			return explainDifference(i, &was, &p)
		}
	}
	if len(old.Products) != len(tree.Products) {
		return fmt.Errorf("it has %d products, not %d", len(old.Products), len(tree.Products))
	}
	if !slices.EqualFunc(old.Groups(), tree.Groups(), slices.Equal) {
		return errors.New("its products share other counters")
	}
	return nil
}

func explainDifference(index int, was, p *schema.Product) error {
	switch {
	case p.Name != was.Name:
		return fmt.Errorf("its product %d is %q, not %q", index, was.Name, p.Name)
	case p.Compound != was.Compound:
		return fmt.Errorf("its product %q is in the compound %q, not %q", p.Name, was.Compound, p.Compound)
	case !p.Type.Equal(was.Type):
		return fmt.Errorf("its product %q is %v, not %v", p.Name, was.Type, p.Type)
	}
	return fmt.Errorf("its product %q has another description of its class", p.Name)
}

func (t *treeWriter) readBlockChecksums(old *source) error {
	if t.options.Layout.traits().onlyRowChecksums {
		return nil
	}
	stored, err := old.blockSums()
	if err != nil {
		return err
	}
	value, err := stored.Value()
	if err != nil {
		return err
	}
	sums, _ := value.([]uint32)
	for i, entry := range t.before.Datasets {
		d := &t.datasets[i]
		if !d.hasBlocks() {
			continue
		}
		blocks := entry.Rows/entry.BlockRows + min(entry.Rows%entry.BlockRows, 1)
		if entry.BlockRows != d.spec.ChunkRows || blocks > int64(len(sums))-entry.FirstChecksum {
			return columnar.Altered(stored.Path(), "it does not cover the chunks of %s", entry.Path)
		}
		for k, sum := range sums[entry.FirstChecksum:][:blocks] {
			d.noteBlock(int64(k), sum)
		}
	}
	return nil
}
