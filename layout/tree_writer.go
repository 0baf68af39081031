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

// TreeWriter is the [events.Sink] of one tree. Rows follow one another, whatever the Start of their batch.
type TreeWriter struct {
	file   *Writer
	tree   *schema.Tree
	home   directory
	sums   *hdf5io.DatasetWriter
	arrays []arrayWriter
	// groups has, for the first product of each of the tree's groups, the group.
	groups map[int][]int
	// rows counts what each product has been given.
	rows []int64
	// reserve places a batch in the way of the layout, and returns the function that stores it.
	reserve func(b *events.Batch) (store func() error, err error)
	closed  bool
}

func newTreeWriter(file *Writer, tree *schema.Tree, home directory, sums *hdf5io.DatasetWriter) (*TreeWriter, error) {
	p := newPlan(tree, file.options.Layout)
	t := &TreeWriter{
		file: file, tree: tree, home: home, sums: sums,
		arrays: make([]arrayWriter, len(p.arrays)), groups: map[int][]int{}, rows: make([]int64, len(tree.Products)),
	}
	for _, group := range tree.Groups() {
		t.groups[group[0]] = group
	}
	if err := t.fill(home.group, &p.group); err != nil {
		return nil, err
	}
	if file.options.Layout == Products {
		t.reserve = newProductsWriter(tree, t.arrays, sums).reserve
	} else {
		t.reserve = columnsWriter{tree, p.nodes, t.arrays}.reserve
	}
	return t, nil
}

// fill gives a group the attributes and children of o.
func (t *TreeWriter) fill(group *hdf5io.GroupWriter, o *object) error {
	for i := range o.children {
		if err := t.create(group, &o.children[i]); err != nil {
			return err
		}
	}
	return setAttrs(group, o.attrs)
}

func (t *TreeWriter) create(parent *hdf5io.GroupWriter, o *object) error {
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
func (t *TreeWriter) Append(b *events.Batch) (store func() error, err error) {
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
		t.rows[p] += b.Len()
	}
	return t.reserve(b)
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

// Close writes the partial chunks, once every store has returned. Each product must have got its Entries.
func (t *TreeWriter) Close() error {
	if t.closed {
		return fmt.Errorf("%s: %w", t.home.path, errTreeClosed)
	}
	t.closed = true
	t.file.err = t.finish()
	return t.file.err
}

func (t *TreeWriter) finish() error {
	for i, p := range t.tree.Products {
		if t.rows[i] != p.Entries {
			return fmt.Errorf("%s: product %q got %d of its %d entries", t.home.path, p.Name, t.rows[i], p.Entries)
		}
	}
	if err := t.finishArrays(); err != nil {
		return err
	}
	entry := treeEntry{Group: t.home.path, Schema: t.tree, Datasets: make([]datasetEntry, len(t.arrays))}
	for i := range t.arrays {
		if err := t.arrays[i].storeChecksums(t.sums); err != nil {
			return err
		}
		entry.Datasets[i] = t.arrays[i].entry
	}
	t.file.trees = append(t.file.trees, entry)
	return cmp.Or(t.sums.Finish(), t.home.group.SetAttr(entriesAttr, t.tree.Entries))
}

func (t *TreeWriter) finishArrays() error {
	var finishing errgroup.Group
	finishing.SetLimit(cmp.Or(t.file.options.Threads, runtime.GOMAXPROCS(0)))
	for i := range t.arrays {
		finishing.Go(t.arrays[i].dataset.Finish)
	}
	return finishing.Wait()
}
