package columnar

import (
	"encoding/binary"
	"fmt"
	"sync"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/pool"
	"example.org/root2h5/schema"
)

const offsetSize = 8

// ArrayWriter is an array that is being written.
type ArrayWriter interface {
	// Extend reserves rows and returns the first.
	Extend(rows int64) int64
	// WriteAt fills reserved rows. It may be called concurrently, with Extend too.
	WriteAt(row int64, data []byte) error
}

// Writer spreads the batches of a tree over its arrays.
type Writer struct {
	tree   *schema.Tree
	nodes  []Node
	arrays []ArrayWriter
	// Items has the last offset so far of each array of offsets. A store that continues a tree sets it first.
	Items []int64
}

// NewWriter takes the nodes of a tree's [Plan], and a writer for each of its arrays, by Index.
func NewWriter(tree *schema.Tree, nodes []Node, arrays []ArrayWriter) *Writer {
	return &Writer{tree, nodes, arrays, make([]int64, len(arrays))}
}

// placement is the rows that are reserved for the Data of a column, or for its Ends, to which base must be added.
type placement struct {
	array ArrayWriter
	start int64
	data  []byte
	ends  []int64
	base  int64
}

// reservation is a batch whose rows are reserved. Reservations are recycled, since a wide tree needs thousands for few events.
type reservation struct {
	writer     *Writer
	batch      *events.Batch
	placements []placement
	store      func() error // write, bound once
}

var reservations sync.Pool

// Reserve places a batch that a [Ledger] has counted, and returns the function that stores it.
func (w *Writer) Reserve(b *events.Batch) (store func() error) {
	r, _ := reservations.Get().(*reservation)
	if r == nil {
		r = new(reservation)
		r.store = r.write
	}
	r.writer = w
	r.batch = b
	for i, p := range b.Products {
		n := w.nodes[p]
		if i > 0 && w.tree.Products[p].SharesLengths() {
			n.Ends = nil // the first product of a group stores the offsets that they share
		}
		r.placements = w.place(r.placements, &n, &b.Columns[i])
	}
	return r.store
}

func (r *reservation) write() error {
	err := r.writer.checkCounter(r.batch)
	for i := 0; err == nil && i < len(r.placements); i++ {
		err = r.placements[i].write()
	}
	clear(r.placements)
	r.writer = nil
	r.batch = nil
	r.placements = r.placements[:0]
	reservations.Put(r)
	return err
}

func (w *Writer) place(placements []placement, n *Node, c *events.Column) []placement {
	if n.Ends != nil && len(c.Ends) > 0 {
		a := w.arrays[n.Ends.Index]
		items := &w.Items[n.Ends.Index]
		placements = append(placements, placement{array: a, start: a.Extend(int64(len(c.Ends))), ends: c.Ends, base: *items})
		*items += c.Total()
	}
	if n.Data != nil && len(c.Data) > 0 {
		a := w.arrays[n.Data.Index]
		rows := len(c.Data) / n.Data.Row.Width()
		placements = append(placements, placement{array: a, start: a.Extend(int64(rows)), data: c.Data})
	}
	for i := range n.Children {
		placements = w.place(placements, &n.Children[i], &c.Children[i])
	}
	return placements
}

// checkCounter refuses lists that would be stored with the lengths of another product, and have others.
func (w *Writer) checkCounter(b *events.Batch) error {
	for i := 1; i < len(b.Columns) && w.tree.Products[b.Products[0]].SharesLengths(); i++ {
		if !b.Columns[i].SameEnds(&b.Columns[0]) {
			first := &w.tree.Products[b.Products[0]]
			other := &w.tree.Products[b.Products[i]]
			return fmt.Errorf("products %q and %q share the counter %q, but their lengths differ in entries %d to %d",
				first.Name, other.Name, first.Counter, b.Start, b.End)
		}
	}
	return nil
}

func (p placement) write() error {
	if p.ends == nil {
		return p.array.WriteAt(p.start, p.data)
	}
	offsets := pool.Bytes.Get(len(p.ends) * offsetSize)
	defer pool.Bytes.Put(offsets)
	for i, end := range p.ends {
		binary.LittleEndian.PutUint64(offsets[i*offsetSize:], uint64(p.base+end))
	}
	return p.array.WriteAt(p.start, offsets)
}
