package events

import (
	"example.org/root2h5/internal/pool"
	"example.org/root2h5/schema"
)

// Column holds a sequence of values of one type, flat:
//
//	number          Data: little-endian values end to end; a bool is one byte, 0 or 1
//	string, opaque  Ends: where each value ends in Data
//	list            Ends: where each value ends in Children[0], which holds the items
//	record          Children: one column for each member
//
// Ends count from the start of this column, with no leading 0. The column owns Data and Ends:
// lengthen them with Grow, GrowEnds and End, which recycle storage.
type Column struct {
	Type     *schema.Type
	Data     []byte
	Ends     []int64
	Children []Column
}

// NewColumn returns an empty column of type t.
func NewColumn(t *schema.Type) Column {
	c := Column{Type: t}
	switch t.Kind {
	case schema.List:
		c.Children = []Column{NewColumn(t.Elem)}
	case schema.Record:
		c.Children = make([]Column, len(t.Fields))
		for i, f := range t.Fields {
			c.Children[i] = NewColumn(f.Type)
		}
	}
	return c
}

// Items returns the column of a list's items.
func (c *Column) Items() *Column { return &c.Children[0] }

// Grow lengthens Data by n bytes and returns them, for the caller to fill.
func (c *Column) Grow(n int) []byte {
	old := len(c.Data)
	c.Data = pool.Bytes.Extend(c.Data, n)
	return c.Data[old:]
}

// GrowEnds lengthens Ends by n and returns the new ones, for the caller to fill.
func (c *Column) GrowEnds(n int) []int64 {
	old := len(c.Ends)
	c.Ends = pool.Int64s.Extend(c.Ends, n)
	return c.Ends[old:]
}

// End records one more list, string or opaque value, of n items.
func (c *Column) End(n int) {
	end := c.Total() + int64(n)
	c.GrowEnds(1)[0] = end
}

// AppendBytes adds one string or opaque value.
func (c *Column) AppendBytes(value []byte) {
	copy(c.Grow(len(value)), value)
	c.End(len(value))
}

// Total returns the number of items in all the lists, strings or opaque values.
func (c *Column) Total() int64 { return c.Offset(len(c.Ends)) }

// Offset returns where value i starts among the items, which is also where value i-1 ends.
func (c *Column) Offset(i int) int64 {
	if i == 0 {
		return 0
	}
	return c.Ends[i-1]
}

// Bytes returns string or opaque value i. It points into the column.
func (c *Column) Bytes(i int) []byte { return c.Data[c.Offset(i):c.Ends[i]] }

// Size returns the bytes of the values and ends in the column and its children.
func (c *Column) Size() int64 {
	bytes := int64(len(c.Data) + 8*len(c.Ends))
	for i := range c.Children {
		bytes += c.Children[i].Size()
	}
	return bytes
}

// Reset empties the column and keeps its storage.
func (c *Column) Reset() {
	c.Data = c.Data[:0]
	c.Ends = c.Ends[:0]
	for i := range c.Children {
		c.Children[i].Reset()
	}
}

// Release empties the column and hands its storage to whichever column needs it next.
func (c *Column) Release() {
	pool.Bytes.Put(c.Data)
	pool.Int64s.Put(c.Ends)
	c.Data = nil
	c.Ends = nil
	for i := range c.Children {
		c.Children[i].Release()
	}
}
