package layout

import (
	"cmp"
	"fmt"
	"runtime"

	"golang.org/x/sync/errgroup"

	"example.org/root2h5/events"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/columnar"
)

// treeWriter is the [events.Sink] of one tree.
type treeWriter struct {
	file   *Writer
	ledger *columnar.Ledger
	home   directory
	arrays []arrayWriter
	layout layoutWriter
}

// layoutWriter stores batches in the way of a layout.
type layoutWriter interface {
	// Reserve places a batch, and returns the function that stores it.
	Reserve(b *events.Batch) (store func() error)
	// finish completes the checksums, once the arrays are finished.
	finish() error
}

func newTreeWriter(file *Writer, ledger *columnar.Ledger) (t *treeWriter, err error) {
	tree := ledger.Tree
	p := newPlan(tree, file.options.Layout)
	t = &treeWriter{file: file, ledger: ledger, arrays: make([]arrayWriter, len(p.arrays))}
	if t.home.path, err = file.place(tree.Path, t.home.create); err != nil {
		return nil, err
	}
	if err := t.fill(t.home.group, &p.group); err != nil {
		return nil, err
	}
	if file.options.Layout == Products {
		t.layout, err = newProductsWriter(file, tree, t.arrays)
		return t, err
	}
	sums, err := file.createChecksums(checksumsName(Columns, len(file.trees), 0))
	t.layout = newColumnsWriter(tree, p, t.arrays, sums)
	return t, err
}

// fill gives a group the attributes and children of o.
func (t *treeWriter) fill(group *hdf5io.GroupWriter, o *object) error {
	for i := range o.children {
		if err := t.create(group, &o.children[i]); err != nil {
			return err
		}
	}
	return setAttrs(group, o.attrs)
}

func (t *treeWriter) create(parent *hdf5io.GroupWriter, o *object) error {
	if o.array == nil {
		group, err := parent.CreateGroup(o.name)
		if err != nil {
			return err
		}
		return t.fill(group, o)
	}
	a := &t.arrays[o.array.Index]
	if a.dataset != nil {
		return parent.Link(o.name, a.dataset)
	}
	if err := a.create(parent, o, t.file.options.chunkBytes(len(t.arrays)), t.file.options.filters()); err != nil {
		return err
	}
	return setAttrs(a.dataset, o.attrs)
}

func setAttrs(target hdf5io.ObjectWriter, attrs []attribute) error {
	for _, a := range attrs {
		if err := target.SetAttr(a.name, a.value); err != nil {
			return err
		}
	}
	return nil
}

// Append reserves the rows of a batch, which holds one of the tree's groups.
// The function that it returns serializes, compresses and writes them, and does not change the batch.
func (t *treeWriter) Append(b *events.Batch) (store func() error, err error) {
	if err := t.ledger.Count(b); err != nil {
		return nil, fmt.Errorf("%s: %w", t.home.path, err)
	}
	return t.layout.Reserve(b), nil
}

// Close writes the partial chunks, once every store has returned.
func (t *treeWriter) Close(entries int64) error {
	first, err := t.ledger.Close(entries)
	if err != nil {
		err = fmt.Errorf("%s: %w", t.home.path, err)
	} else {
		err = t.finish()
	}
	if first {
		t.file.err = err
	}
	return err
}

func (t *treeWriter) finish() error {
	if err := t.finishArrays(); err != nil {
		return err
	}
	if err := t.layout.finish(); err != nil {
		return err
	}
	entry := treeEntry{Group: t.home.path, Schema: t.ledger.Tree, Datasets: make([]datasetEntry, len(t.arrays))}
	for i := range t.arrays {
		entry.Datasets[i] = t.arrays[i].entry
	}
	t.file.trees = append(t.file.trees, entry)
	return t.home.group.SetAttr(entriesAttr, t.ledger.Tree.Entries)
}

func (t *treeWriter) finishArrays() error {
	var finishing errgroup.Group
	finishing.SetLimit(cmp.Or(t.file.options.Threads, runtime.GOMAXPROCS(0)))
	for i := range t.arrays {
		finishing.Go(t.arrays[i].dataset.Finish)
	}
	return finishing.Wait()
}
