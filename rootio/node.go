package rootio

import (
	"math"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/pool"
	"example.org/root2h5/internal/root/wire"
	"example.org/root2h5/schema"
)

// node fills one column, or part of a record's, from one or more branches.
type node interface {
	read(r *productReader, col *events.Column, span events.Range, in lengths) error
}

// lengths says how many values each entry of a span has: as many as the enclosing split collection, or one.
type lengths struct {
	start int64
	ends  []int64
}

// of returns the number of values in the entries [from, to) of the span.
func (l lengths) of(from, to int) int {
	switch {
	case l.ends == nil:
		return to - from
	case from == 0:
		return int(l.ends[to-1] - l.start)
	}
	return int(l.ends[to-1] - l.ends[from-1])
}

// after returns the lengths of what follows the first n entries of the span.
func (l lengths) after(n int) lengths {
	if l.ends == nil || n == 0 {
		return l
	}
	return lengths{start: l.ends[n-1], ends: l.ends[n:]}
}

// slot is one use of a branch by a product. Readers keep a basket for each.
type slot struct {
	index  int
	branch *branch
	// site is what takes the blame when the branch's entries are not as described.
	site string
	// isCounter says that the branch is read only for the lengths of another's arrays.
	isCounter bool
	// sizes, if set, gives the number of items of itemWidth bytes in each entry.
	sizes     *counter
	itemWidth int
}

// entriesNode decodes the entries of one branch.
type entriesNode struct {
	*slot
	decoder wire.Decoder
	// width is the size of every value, if they are numbers. Many entries are then decoded at once.
	width int
	// bare marks a value that has no data, whose entries may be empty.
	bare bool
	// vectors, if not nil, decodes many entries at once where they are all in the usual form.
	vectors *wire.Vectors
}

func (n *entriesNode) readVectors(col *events.Column, k *basket, from, to int) bool {
	ends := pool.Int64s.Get(to - from)
	defer pool.Int64s.Put(ends)
	for i := range ends {
		ends[i] = int64(k.offset(from + i + 1))
	}
	return n.vectors.Decode(col, k.data, k.offset(from), ends)
}

func (n *entriesNode) read(r *productReader, col *events.Column, span events.Range, in lengths) error {
	c := &r.cursor
	done := 0
	return r.visit(n.slot, span, func(k *basket, from, to int) {
		if n.vectors != nil && in.ends == nil && r.product.tables == nil && n.readVectors(col, k, from, to) {
			return
		}
		step := 1
		if n.width > 0 && !r.product.oneByOne {
			step = to - from
		}
		for i := from; i < to; i += step {
			k.point(c, i, i+step)
			count := in.of(done, done+step)
			if c.Left() > 0 || count > 0 && !n.bare {
				n.decoder.Decode(c, col, count)
			}
			c.ExpectEnd()
			if tables := r.product.tables; tables != nil {
				tables.Follow(c, r.whole)
			}
			done += step
			if c.Err() != nil {
				return
			}
		}
	})
}

// wholeMember decodes a member of an object that is not in a collection.
type wholeMember struct{ *wire.Member }

func (m wholeMember) Decode(c *wire.Cursor, record *events.Column, n int) {
	if m.Width > 0 {
		m.Member.Decode(c, record, n)
	} else {
		m.DecodeOne(c, record)
	}
}

// recordNode fills a record from the nodes of its members, each of which is given the record's column.
type recordNode []node

func (n recordNode) read(r *productReader, col *events.Column, span events.Range, in lengths) error {
	for _, member := range n {
		if err := member.read(r, col, span, in); err != nil {
			return err
		}
	}
	return nil
}

// fieldNode hands one member of a record to a node.
type fieldNode struct {
	field int
	node
}

func (n fieldNode) read(r *productReader, col *events.Column, span events.Range, in lengths) error {
	return n.node.read(r, &col.Children[n.field], span, in)
}

// collectionNode reads a split collection: its own branch has the lengths, and its sub-branches the members.
type collectionNode struct {
	*slot
	items node
	// longest is the greatest length that is accepted.
	longest int
	// companions are the members that cannot be among the items. With any, the column is a record that has the list first.
	companions []fieldNode
}

// longestOf returns the greatest length for a list of a type. If the type has values, their bytes check the length.
func longestOf(item *schema.Type) int {
	for _, t := range item.All() {
		if t.Kind != schema.Record {
			return math.MaxInt32
		}
	}
	return wire.MaxBareItems
}

func (n *collectionNode) read(r *productReader, col *events.Column, span events.Range, _ lengths) error {
	list := col
	if len(n.companions) > 0 {
		list = &col.Children[0]
	}
	in := lengths{start: list.Total(), ends: list.GrowEnds(int(span.Len()))}
	total := in.start
	ends := in.ends
	c := &r.cursor
	err := r.visit(n.slot, span, func(k *basket, from, to int) {
		for i := from; i < to; i++ {
			k.point(c, i, i+1)
			count := c.Count()
			if count > n.longest {
				c.Failf("%d items without members", count)
			}
			total += int64(count)
			ends[i-from] = total
			c.ExpectEnd()
			if c.Err() != nil {
				return
			}
		}
		ends = ends[to-from:]
	})
	if err == nil {
		err = n.items.read(r, list.Items(), span, in)
	}
	for i := 0; err == nil && i < len(n.companions); i++ {
		err = n.companions[i].read(r, col, span, in)
	}
	return err
}

// perEntryNode makes a node read one value for each entry, even inside a collection.
type perEntryNode struct{ node }

func (n perEntryNode) read(r *productReader, col *events.Column, span events.Range, _ lengths) error {
	return n.node.read(r, col, span, lengths{})
}

// partialNode reads a branch that lacks some entries of its product, as a list that is empty in those.
type partialNode struct {
	filled entrySet
	node
}

func (n partialNode) read(r *productReader, col *events.Column, span events.Range, in lengths) error {
	for part, present := range n.filled.split(span) {
		if !present {
			appendEmpty(col, part.Len())
			continue
		}
		inPart := in.after(int(part.Start - span.Start))
		for i := range int(part.Len()) {
			col.End(inPart.of(i, i+1))
		}
		if err := n.node.read(r, col.Items(), part, inPart); err != nil {
			return err
		}
	}
	return nil
}

// appendEmpty adds n empty values to a list, or to each of the lists that a collection with companions consists of.
func appendEmpty(col *events.Column, n int64) {
	if col.Type.Kind == schema.Record {
		for i := range col.Children {
			appendEmpty(&col.Children[i], n)
		}
		return
	}
	for range n {
		col.End(0)
	}
}

// soleField lets a node that fills a record of one member fill that member's column.
type soleField struct{ node }

func (n soleField) read(r *productReader, col *events.Column, span events.Range, in lengths) error {
	record := events.Column{Children: []events.Column{*col}}
	err := n.node.read(r, &record, span, in)
	*col = record.Children[0]
	return err
}
