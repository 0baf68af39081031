package columnar

import (
	"encoding/binary"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/pool"
)

// columnReader reads a column, and those below it.
type columnReader struct {
	offsets  *offsetReader
	data     *blockReader
	children []*columnReader
}

// NewColumnReader returns a reader of the product whose node is given.
func NewColumnReader(n *Node, stored func(*Array) Blocks) ProductReader {
	return newColumnReader(n, stored)
}

func newColumnReader(n *Node, stored func(*Array) Blocks) *columnReader {
	r := new(columnReader)
	if n.Ends != nil {
		r.offsets = &offsetReader{blocks: blockReader{Blocks: stored(n.Ends), width: offsetSize}}
	}
	if n.Data != nil {
		r.data = &blockReader{Blocks: stored(n.Data), width: int64(n.Data.Row.Width())}
	}
	for i := range n.Children {
		r.children = append(r.children, newColumnReader(&n.Children[i], stored))
	}
	return r
}

func (r *columnReader) Read(c *events.Column, rows events.Range) (err error) {
	if rows.Len() == 0 {
		return nil
	}
	if r.offsets != nil {
		rows, err = r.offsets.read(c, rows)
		if err != nil {
			return err
		}
	}
	if r.data != nil {
		return r.data.appendTo(c, rows)
	}
	for i, child := range r.children {
		if err := child.Read(&c.Children[i], rows); err != nil {
			return err
		}
	}
	return nil
}

func (r *columnReader) Release() {
	if r.offsets != nil {
		r.offsets.release()
	}
	if r.data != nil {
		r.data.release()
	}
	for _, child := range r.children {
		child.Release()
	}
}

// offsetReader reads a cumulative_length.
type offsetReader struct {
	blocks blockReader
	// The rows that were read last, and their items. The next rows need only the last offset of these.
	rows, items events.Range
	// If shared is set, ends keeps a copy of the Ends of those rows, for the other products with the same counter.
	shared bool
	ends   []int64
}

// read fills the Ends of c, which has none, and returns the rows of the items.
func (o *offsetReader) read(c *events.Column, rows events.Range) (items events.Range, err error) {
	if o.shared && rows == o.rows {
		copy(c.GrowEnds(len(o.ends)), o.ends)
		return o.items, nil
	}
	items.Start, err = o.before(rows.Start)
	if err != nil {
		return items, err
	}
	items.End = items.Start
	rising := items.Start >= 0
	err = o.blocks.read(rows, func(data []byte) {
		last, ok := rebase(c.GrowEnds(len(data)/offsetSize), data, items.Start, items.End)
		items.End = last
		rising = rising && ok
	})
	if err != nil {
		return items, err
	}
	if !rising {
		return items, Altered(o.blocks.Path, "an offset falls in rows %d to %d", rows.Start, rows.End-1)
	}
	o.rows = rows
	o.items = items
	if o.shared {
		o.ends = pool.Int64s.Extend(o.ends[:0], len(c.Ends))
		copy(o.ends, c.Ends)
	}
	return items, nil
}

// rebase fills ends with stored offsets less a base. It returns the last offset, and whether none is under the one before.
func rebase(ends []int64, stored []byte, base, last int64) (int64, bool) {
	for i := range ends {
		end := int64(binary.LittleEndian.Uint64(stored[i*offsetSize:]))
		if end < last {
			return last, false
		}
		ends[i] = end - base
		last = end
	}
	return last, true
}

// before returns the offset at which a row's items start.
func (o *offsetReader) before(row int64) (offset int64, err error) {
	switch row {
	case 0:
		return 0, nil
	case o.rows.End:
		return o.items.End, nil
	}
	err = o.blocks.read(events.Range{Start: row - 1, End: row}, func(data []byte) { offset = int64(binary.LittleEndian.Uint64(data)) })
	return offset, err
}

func (o *offsetReader) release() {
	o.blocks.release()
	pool.Int64s.Put(o.ends)
	o.rows = events.Range{}
	o.ends = nil
}
