// Package array chooses, reorders and repeats the values of a column without copying them.
//
// An [Array] is a column together with the rows of it that are meant. [Array.Take] gives other rows, and a [Selection]
// gives other items of each list. Both cost one integer for each row or item, however large the values are. Values are
// copied once, by [Array.AppendTo]. The integers come from an [Arena], and all is valid until that is released.
package array

import (
	"slices"
	"unsafe"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/pool"
	"example.org/root2h5/schema"
)

// Blank is the row or position that gives zero, or an empty list or string.
const Blank = -1

// Array is a sequence of values of one type. It is never changed, and shares what it points to.
type Array struct {
	// Type, Data, Ends and Children are as in an events.Column.
	Type     *schema.Type
	Data     []byte
	Ends     []int64
	Children []Array
	// Rows says which of the stored values the array has. If it is nil, the array has all of them in order.
	Rows []int64
	Len  int
}

// Of returns the array of a column that has so many rows.
func Of(c *events.Column, rows int) Array {
	a := Array{Type: c.Type, Data: c.Data, Ends: c.Ends, Len: rows}
	if c.Type.Kind == schema.List {
		rows = Total(c.Ends)
	}
	a.Children = make([]Array, len(c.Children))
	for i := range c.Children {
		a.Children[i] = Of(&c.Children[i], rows)
	}
	return a
}

// ListOf returns the array of lists that end at the given items.
func ListOf(ends []int64, items Array) Array {
	return Array{Type: schema.ListOf(items.Type), Ends: ends, Children: []Array{items}, Len: len(ends)}
}

// Total returns the number of items in all the lists.
func Total(ends []int64) int {
	if len(ends) == 0 {
		return 0
	}
	return int(ends[len(ends)-1])
}

// Bounds returns where list i starts and ends.
func Bounds(ends []int64, i int) (start, end int64) {
	if i > 0 {
		start = ends[i-1]
	}
	return start, ends[i]
}

// Bounds returns where list or string i starts and ends among the stored items.
func (a *Array) Bounds(i int) (start, end int64) {
	if a.Rows != nil {
		i = int(a.Rows[i])
	}
	if i == Blank {
		return 0, 0
	}
	return Bounds(a.Ends, i)
}

// Take returns the given rows of an array.
func (a Array) Take(rows []int64, arena *Arena) Array {
	if a.Rows != nil {
		stored := arena.Int64s(len(rows))
		gather(stored, a.Rows, rows, Blank)
		rows = stored
	}
	a.Rows = rows
	a.Len = len(rows)
	return a
}

// Field returns one member of an array of records.
func (a Array) Field(i int, arena *Arena) Array {
	if a.Rows == nil {
		return a.Children[i]
	}
	return a.Children[i].Take(a.Rows, arena)
}

// Member follows a route, as in a schema.Hoisted, and keeps the lists that lie on the way.
func (a Array) Member(route []int, arena *Arena) Array {
	switch {
	case len(route) == 0:
		return a
	case a.Type.Kind == schema.Record:
		return a.Field(route[0], arena).Member(route[1:], arena)
	}
	items := a.Children[0].Member(route[1:], arena)
	a.Type = schema.ListOf(items.Type)
	a.Children = []Array{items}
	return a
}

// Fields returns all the members of an array of records, in a new slice.
func (a Array) Fields(arena *Arena) []Array {
	fields := make([]Array, len(a.Children))
	for i := range fields {
		fields[i] = a.Field(i, arena)
	}
	return fields
}

// AsList returns a fixed array of numbers as lists along its first axis, and a list as it is.
func (a Array) AsList(arena *Arena) Array {
	if a.Type.Kind == schema.List {
		return a
	}
	length := a.Type.Dims[0]
	ends := arena.Int64s(len(a.Data) / a.Type.Width())
	for i := range ends {
		ends[i] = int64((i + 1) * length)
	}
	items := Array{Type: schema.Of(a.Type.Kind, slices.Clip(a.Type.Dims[1:])...), Data: a.Data, Len: Total(ends)}
	list := ListOf(ends, items)
	list.Rows = a.Rows
	list.Len = a.Len
	return list
}

// Flatten returns the items of all the lists, end to end, and where each list ends among them.
func (a Array) Flatten(arena *Arena) (ends []int64, items Array) {
	if a.Rows == nil {
		return a.Ends, a.Children[0]
	}
	ends = a.PackedEnds(arena)
	rows := arena.Int64s(Total(ends))[:0]
	for i := range ends {
		for row, end := a.Bounds(i); row < end; row++ {
			rows = append(rows, row)
		}
	}
	return ends, a.Children[0].Take(rows, arena)
}

// PackedEnds returns where the lists would end if they lay end to end.
func (a Array) PackedEnds(arena *Arena) []int64 {
	if a.Rows == nil {
		return a.Ends
	}
	ends := arena.Int64s(a.Len)
	var total int64
	for i := range ends {
		start, end := a.Bounds(i)
		total += end - start
		ends[i] = total
	}
	return ends
}

// Numbers returns an array of numbers as a column, which must not be changed or released.
func (a Array) Numbers(arena *Arena) *events.Column {
	c := &events.Column{Type: a.Type, Data: a.Data}
	if a.Rows != nil {
		c.Data = arena.Bytes(a.Len * a.Type.Width())
		a.copyNumbers(c.Data)
	}
	return c
}

// AppendTo copies the values to the end of a column of the same type.
// It leaves out what is not among the parts, unless they are nil.
func (a Array) AppendTo(dst *events.Column, parts events.Parts, arena *Arena) {
	switch kind := a.Type.Kind; {
	case kind.IsNumber():
		a.copyNumbers(dst.Grow(a.Len * a.Type.Width()))
	case kind.IsBytes():
		for i := range a.Len {
			start, end := a.Bounds(i)
			dst.AppendBytes(a.Data[start:end])
		}
	case kind == schema.Record:
		for i := range a.Children {
			if parts == nil || parts[i] != nil {
				a.Field(i, arena).AppendTo(&dst.Children[i], parts[i], arena)
			}
		}
	default:
		ends, items := a.Flatten(arena)
		before := dst.Total()
		grown := dst.GrowEnds(len(ends))
		for i, end := range ends {
			grown[i] = before + end
		}
		if parts == nil || parts[0] != nil {
			items.AppendTo(dst.Items(), parts[0], arena)
		}
	}
}

func (a Array) copyNumbers(dst []byte) {
	if a.Rows == nil {
		copy(dst, a.Data)
		return
	}
	switch width := a.Type.Width(); width {
	case 1:
		gather(dst, a.Data, a.Rows, 0)
	case 2:
		gather(words[[2]byte](dst), words[[2]byte](a.Data), a.Rows, [2]byte{})
	case 4:
		gather(words[[4]byte](dst), words[[4]byte](a.Data), a.Rows, [4]byte{})
	case 8:
		gather(words[[8]byte](dst), words[[8]byte](a.Data), a.Rows, [8]byte{})
	default:
		clear(dst)
		for i, row := range a.Rows {
			if row != Blank {
				copy(dst[i*width:][:width], a.Data[int(row)*width:])
			}
		}
	}
}

func gather[T any](dst, src []T, rows []int64, blank T) {
	dst = dst[:len(rows)]
	for i, row := range rows {
		if row == Blank {
			dst[i] = blank
		} else {
			dst[i] = src[row]
		}
	}
}

// word is the bytes of one number. It needs no alignment, and has no byte order.
type word interface {
	[1]byte | [2]byte | [4]byte | [8]byte
}

func words[T word](data []byte) []T {
	var one T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/len(one))
}

// Arena lends slices until it is released. The zero value is ready to use.
type Arena struct {
	int64s [][]int64
	bytes  [][]byte
}

// Int64s returns n integers of arbitrary content.
func (a *Arena) Int64s(n int) []int64 {
	s := pool.Int64s.Get(n)
	a.int64s = append(a.int64s, s)
	return s
}

// Bytes returns n bytes of arbitrary content.
func (a *Arena) Bytes(n int) []byte {
	s := pool.Bytes.Get(n)
	a.bytes = append(a.bytes, s)
	return s
}

// Release takes back all that was lent. The arena can then be used again.
func (a *Arena) Release() {
	for _, s := range a.int64s {
		pool.Int64s.Put(s)
	}
	for _, s := range a.bytes {
		pool.Bytes.Put(s)
	}
	a.int64s = a.int64s[:0]
	a.bytes = a.bytes[:0]
}
