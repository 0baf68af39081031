package arrowio

import (
	"fmt"
	"math"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/pool"
	"example.org/root2h5/schema"
)

// levels places the values at one depth of a column within their rows, as "Nested Encoding" in Parquet's specification
// has it. There is a slot for each value, and one for each empty list or null on the way to the values.
type levels struct {
	// definitions has, for each slot, how many of the lists and optionals around it hold something.
	// repetitions has which of the lists around it the slot continues, from 1, or 0 if it starts a row.
	definitions, repetitions []int16
	// defined is the definition of a slot that has a value, and lists the number of lists around it.
	defined, lists int16
}

var int16s pool.Slices[int16]

func topLevels(rows int) levels {
	zeros := make([]int16, rows)
	return levels{definitions: zeros, repetitions: zeros}
}

// within returns the levels of the items of lists, given the length of each list and a bound on their sum.
func (l levels) within(length func(list int) int, items int) levels {
	most := len(l.definitions) + items
	inner := levels{int16s.Get(most), int16s.Get(most), l.defined + 1, l.lists + 1}
	list := 0
	next := 0
	for slot, definition := range l.definitions {
		count := 0
		if definition == l.defined {
			count = length(list)
			list++
		}
		for i := next; i < next+count; i++ {
			inner.definitions[i] = inner.defined
			inner.repetitions[i] = inner.lists
		}
		if count == 0 {
			inner.definitions[next] = definition
		}
		inner.repetitions[next] = l.repetitions[slot]
		next += max(1, count)
	}
	inner.definitions = inner.definitions[:next]
	inner.repetitions = inner.repetitions[:next]
	return inner
}

func (l levels) release() {
	int16s.Put(l.definitions)
	int16s.Put(l.repetitions)
}

// shredder writes the leaves of one column to a row group, one after another.
type shredder struct {
	group file.BufferedRowGroupWriter
	// leaf is the index of the next leaf.
	leaf int
}

func (s *shredder) write(n *node, c *events.Column, l levels) error {
	switch {
	case n.Kind == schema.List:
		inner := l.within(func(list int) int { return events.Cell{Column: c, Row: list}.Len() }, int(c.Total()))
		defer inner.release()
		if isNullable(n.Type) {
			if err := checkOptional(c); err != nil {
				return err
			}
			inner.lists-- // an optional is not repeated
		}
		return s.write(n.children[0], c.Items(), inner)
	case len(n.children) == 0:
		return s.writeArrays(c, n.Dims, l)
	}
	for i, child := range n.children {
		if err := s.write(child, &c.Children[i], l); err != nil {
			return err
		}
	}
	return nil
}

// writeArrays writes a leaf, with a list for each axis of a fixed array.
func (s *shredder) writeArrays(c *events.Column, dims []int, l levels) error {
	if len(dims) == 0 {
		return s.writeLeaf(c, l)
	}
	inner := l.within(func(int) int { return dims[0] }, len(c.Data)/c.Type.Kind.Size())
	defer inner.release()
	return s.writeArrays(c, dims[1:], inner)
}

func (s *shredder) writeLeaf(c *events.Column, l levels) error {
	leaf, err := s.group.Column(s.leaf)
	if err != nil {
		return err
	}
	s.leaf++
	if l.lists == 0 {
		l.repetitions = nil
	}
	switch leaf := leaf.(type) {
	case *file.BooleanColumnChunkWriter:
		bools := unsafe.Slice((*bool)(unsafe.Pointer(unsafe.SliceData(c.Data))), len(c.Data))
		_, err = leaf.WriteBatch(bools, l.definitions, l.repetitions)
	case *file.Int32ColumnChunkWriter:
		_, err = leaf.WriteBatch(asInt32s(c), l.definitions, l.repetitions)
	case *file.Int64ColumnChunkWriter:
		_, err = leaf.WriteBatch(arrow.GetData[int64](c.Data), l.definitions, l.repetitions)
	case *file.Float32ColumnChunkWriter:
		_, err = leaf.WriteBatch(arrow.GetData[float32](c.Data), l.definitions, l.repetitions)
	case *file.Float64ColumnChunkWriter:
		_, err = leaf.WriteBatch(arrow.GetData[float64](c.Data), l.definitions, l.repetitions)
	case *file.ByteArrayColumnChunkWriter:
		err = writeStrings(leaf, c, l)
	}
	return err
}

// asInt32s returns integers of up to 32 bits as Parquet stores them. A record without members has none.
func asInt32s(c *events.Column) []int32 {
	size := c.Type.Kind.Size()
	if size == 0 || size == 4 {
		return arrow.GetData[int32](c.Data)
	}
	wide := make([]int32, len(c.Data)/size)
	for i := range wide {
		wide[i] = int32(c.Int(i))
	}
	return wide
}

func writeStrings(leaf *file.ByteArrayColumnChunkWriter, c *events.Column, l levels) error {
	const longest = math.MaxInt32 / 2
	values := make([]parquet.ByteArray, len(c.Ends))
	for i := range values {
		values[i] = c.Bytes(i)
		if len(values[i]) > longest {
			return fmt.Errorf("a string of %d bytes is too long for a page of Parquet", len(values[i]))
		}
	}
	_, err := leaf.WriteBatch(values, l.definitions, l.repetitions)
	return err
}
