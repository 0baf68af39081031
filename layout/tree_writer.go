package layout

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"example.org/root2h5/events"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/schema"
)

// treeWriter is the [events.Sink] of one tree.
type treeWriter struct {
	file *Writer
	// tree has the entries that each product has been given so far.
	tree   *schema.Tree
	home   directory
	arrays []arrayWriter
	// groups has, for the first product of each of the tree's groups, the group.
	groups map[int][]int
	layout layoutWriter
	closed bool
}

// layoutWriter stores batches in the way of a layout.
type layoutWriter interface {
	// reserve places a batch, and returns the function that stores it.
	reserve(b *events.Batch) (store func() error)
	// finish completes the checksums, once the arrays are finished.
	finish() error
}

func newTreeWriter(file *Writer, tree *schema.Tree) (t *treeWriter, err error) {
	p := newPlan(tree, file.options.Layout)
	t = &treeWriter{file: file, tree: tree, arrays: make([]arrayWriter, len(p.arrays)), groups: map[int][]int{}}
	for _, group := range tree.Groups() {
		t.groups[group[0]] = group
	}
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
	t.layout = columnsWriter{tree, p.nodes, t.arrays, sums}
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
	a := &t.arrays[o.array.index]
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
	if t.closed {
		return nil, fmt.Errorf("%s: %w", t.home.path, errTreeClosed)
	}
	if len(b.Products) == 0 || !slices.Equal(b.Products, t.groups[b.Products[0]]) {
		return nil, fmt.Errorf("%s: products %v are not one of the tree's groups", t.home.path, b.Products)
	}
	for i, p := range b.Products {
		product, c := &t.tree.Products[p], &b.Columns[i]
		if c.Type != product.Type && !c.Type.Equal(product.Type) || !holds(c, b.Len()) {
			return nil, fmt.Errorf("%s: product %q: the column is not %d values of %v", t.home.path, product.Name, b.Len(), product.Type)
		}
	}
	for _, p := range b.Products {
		t.tree.Products[p].Entries += b.Len()
	}
	return t.layout.reserve(b), nil
}

// holds reports whether every part of a column has the length that n values need.
func holds(c *events.Column, n int64) bool {
	switch kind := c.Type.Kind; {
	case kind.IsNumber():
		return int64(len(c.Data)) == n*int64(c.Type.Width())
	case kind.IsBytes():
		return int64(len(c.Ends)) == n && int64(len(c.Data)) == c.Total()
	case kind == schema.List:
		return int64(len(c.Ends)) == n && holds(c.Items(), c.Total())
	}
	for i := range c.Children {
		if !holds(&c.Children[i], n) {
			return false
		}
	}
	return n >= 0
}

var errTreeClosed = errors.New("the tree is closed")

// Close writes the partial chunks, once every store has returned.
func (t *treeWriter) Close(entries int64) error {
	if t.closed {
		return fmt.Errorf("%s: %w", t.home.path, errTreeClosed)
	}
	t.closed, t.tree.Entries = true, entries
	t.file.err = t.finish()
	return t.file.err
}

func (t *treeWriter) finish() error {
	if err := t.tree.Validate(); err != nil {
		return fmt.Errorf("%s: %w", t.home.path, err)
	}
	if err := t.finishArrays(); err != nil {
		return err
	}
	if err := t.layout.finish(); err != nil {
		return err
	}
	entry := treeEntry{Group: t.home.path, Schema: t.tree, Datasets: make([]datasetEntry, len(t.arrays))}
	for i := range t.arrays {
		entry.Datasets[i] = t.arrays[i].entry
	}
	t.file.trees = append(t.file.trees, entry)
	return t.home.group.SetAttr(entriesAttr, t.tree.Entries)
}

func (t *treeWriter) finishArrays() error {
	var finishing errgroup.Group
	finishing.SetLimit(cmp.Or(t.file.options.Threads, runtime.GOMAXPROCS(0)))
	for i := range t.arrays {
		finishing.Go(t.arrays[i].dataset.Finish)
	}
	return finishing.Wait()
}
