package layout

import (
	"fmt"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/pool"
	"example.org/root2h5/schema"
)

const offsetSize = 8

// columnsWriter stores batches in the columns layout.
type columnsWriter struct {
	tree   *schema.Tree
	nodes  []node
	arrays []arrayWriter
	sums   *hdf5io.DatasetWriter
}

// placement is the rows that are reserved for the Data of a column, or for its Ends, to which base must be added.
type placement struct {
	dataset *hdf5io.DatasetWriter
	start   int64
	data    []byte
	ends    []int64
	base    int64
}

func (w columnsWriter) reserve(b *events.Batch) (store func() error) {
	var placements []placement
	for i, p := range b.Products {
		n := w.nodes[p]
		if i > 0 {
			n.ends = nil // the first product of a group stores the offsets that they share
		}
		placements = w.place(placements, &n, &b.Columns[i])
	}
	return func() error {
		if err := w.checkCounter(b); err != nil {
			return err
		}
		for _, p := range placements {
			if err := p.write(); err != nil {
				return err
			}
		}
		return nil
	}
}

func (w columnsWriter) finish() error {
	for i := range w.arrays {
		if err := w.arrays[i].storeChecksums(w.sums); err != nil {
			return err
		}
	}
	return w.sums.Finish()
}

func (w columnsWriter) place(placements []placement, n *node, c *events.Column) []placement {
	if n.ends != nil && len(c.Ends) > 0 {
		a := &w.arrays[n.ends.index]
		start := a.extend(int64(len(c.Ends)))
		placements = append(placements, placement{dataset: a.dataset, start: start, ends: c.Ends, base: a.items})
		a.items += c.Total()
	}
	if n.data != nil && len(c.Data) > 0 {
		a := &w.arrays[n.data.index]
		start := a.extend(int64(len(c.Data)) / n.data.rowSize())
		placements = append(placements, placement{dataset: a.dataset, start: start, data: c.Data})
	}
	for i := range n.children {
		placements = w.place(placements, &n.children[i], &c.Children[i])
	}
	return placements
}

// checkCounter refuses lists that would be stored with the lengths of another product, and have others.
func (w columnsWriter) checkCounter(b *events.Batch) error {
	for i := 1; i < len(b.Columns); i++ {
		if !slices.Equal(b.Columns[i].Ends, b.Columns[0].Ends) {
			first, other := w.tree.Products[b.Products[0]], w.tree.Products[b.Products[i]]
			return fmt.Errorf("products %q and %q share the counter %q, but their lengths differ in entries %d to %d",
				first.Name, other.Name, first.Counter, b.Start, b.End)
		}
	}
	return nil
}

func (p placement) write() error {
	if p.ends == nil {
		return p.dataset.WriteAt(p.start, p.data)
	}
	offsets := pool.Bytes.Get(len(p.ends) * offsetSize)
	defer pool.Bytes.Put(offsets)
	for i, end := range p.ends {
		le.PutUint64(offsets[i*offsetSize:], uint64(p.base+end))
	}
	return p.dataset.WriteAt(p.start, offsets)
}
