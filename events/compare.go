package events

import (
	"bytes"
	"slices"
	"strconv"
	"unsafe"

	"example.org/root2h5/schema"
)

// Equal reports whether two columns of one type hold the same values, bit for bit.
func (c *Column) Equal(other *Column) bool {
	if !bytes.Equal(c.Data, other.Data) || !c.SameEnds(other) {
		return false
	}
	for i := range c.Children {
		if !c.Children[i].Equal(&other.Children[i]) {
			return false
		}
	}
	return true
}

// SameEnds reports whether the lists or strings of two columns have the same lengths.
func (c *Column) SameEnds(other *Column) bool {
	// Bytes are compared many at a time, and integers one by one.
	asBytes := func(ends []int64) []byte {
		return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(ends))), 8*len(ends))
	}
	return bytes.Equal(asBytes(c.Ends), asBytes(other.Ends))
}

// Cell is one value of a column.
type Cell struct {
	Column *Column
	Row    int
}

// Diff compares two values of one type. If they differ, it returns the first part that does, and the way to it,
// such as ".jets[2].pt". That part is a single number, a string, or a list whose length differs.
func Diff(a, b Cell) (path string, inA, inB Cell, differ bool) {
	switch t := a.Column.Type; {
	case t.Kind == schema.Record:
		for i, f := range t.Fields {
			path, inA, inB, differ = Diff(a.child(i, a.Row), b.child(i, b.Row))
			if differ {
				if !f.Inline {
					path = "." + f.Name + path
				}
				return path, inA, inB, true
			}
		}
	case t.Kind == schema.List:
		if a.Len() != b.Len() {
			return "", a, b, true
		}
		startA := int(a.Column.Offset(a.Row))
		startB := int(b.Column.Offset(b.Row))
		for i := range a.Len() {
			path, inA, inB, differ = Diff(a.child(0, startA+i), b.child(0, startB+i))
			if differ {
				return "[" + strconv.Itoa(i) + "]" + path, inA, inB, true
			}
		}
	case t.Kind.IsBytes():
		return "", a, b, !bytes.Equal(a.Column.Bytes(a.Row), b.Column.Bytes(b.Row))
	default:
		n := t.Count()
		for i := range n {
			if a.Column.Bits(a.Row*n+i) != b.Column.Bits(b.Row*n+i) {
				return subscripts(t.Dims, i), a.number(a.Row*n + i), b.number(b.Row*n + i), true
			}
		}
	}
	return "", Cell{}, Cell{}, false
}

// Len returns the length of a list, string or opaque value.
func (c Cell) Len() int { return int(c.Column.Ends[c.Row] - c.Column.Offset(c.Row)) }

func (c Cell) child(i, row int) Cell { return Cell{&c.Column.Children[i], row} }

// number returns one number of the column, outside any fixed array.
func (c Cell) number(i int) Cell {
	return Cell{&Column{Type: schema.Of(c.Column.Type.Kind), Data: c.Column.Data}, i}
}

func subscripts(dims []int, i int) (text string) {
	for _, d := range slices.Backward(dims) {
		text = "[" + strconv.Itoa(i%d) + "]" + text
		i /= d
	}
	return text
}
