package arrowio

import (
	"encoding/binary"
	"errors"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/pool"
	"example.org/root2h5/schema"
)

// encoder shows columns as Arrow arrays. Numbers and strings stay in their columns, and are not copied.
// Offsets, bools and optionals have another form in Arrow, which the encoder holds until it is released.
type encoder struct {
	buffers [][]byte
	columns []*events.Column
	// lastOffsets are those of lastLists, which the next lists are likely to share.
	lastLists   *events.Column
	lastOffsets []byte
}

func (e *encoder) release() {
	for _, buffer := range e.buffers {
		pool.Bytes.Put(buffer)
	}
	for _, c := range e.columns {
		c.Release()
	}
	e.buffers = e.buffers[:0]
	e.columns = e.columns[:0]
	e.lastLists = nil
}

// allocate returns bytes of arbitrary content.
func (e *encoder) allocate(size int) []byte {
	buffer := pool.Bytes.Get(size)
	e.buffers = append(e.buffers, buffer)
	return buffer
}

// newData returns an array without nulls.
func newData(t arrow.DataType, rows int, children []arrow.ArrayData, buffers ...[]byte) arrow.ArrayData {
	wrapped := make([]*memory.Buffer, 1, 1+len(buffers)) // the first would mark the nulls
	for _, buffer := range buffers {
		wrapped = append(wrapped, memory.NewBufferBytes(buffer))
	}
	return array.NewData(t, rows, wrapped, children, 0, 0)
}

func (e *encoder) encode(n *node, c *events.Column, rows int) (arrow.ArrayData, error) {
	switch {
	case n.Kind.IsNumber():
		return e.numbers(n.dataType, c.Data, rows), nil
	case n.Kind.IsBytes():
		return newData(n.dataType, rows, nil, e.offsets(c), c.Data), nil
	case isNullable(n.Type):
		return e.nullable(n, c)
	case isEmptyRecord(n.Type):
		return array.NewData(arrow.Null, rows, []*memory.Buffer{nil}, nil, rows, 0), nil
	case n.Kind == schema.List:
		items, err := e.encode(n.children[0], c.Items(), int(c.Total()))
		if err != nil {
			return nil, err
		}
		return newData(n.dataType, rows, []arrow.ArrayData{items}, e.offsets(c)), nil
	}
	members := make([]arrow.ArrayData, len(n.children))
	for i, child := range n.children {
		var err error
		members[i], err = e.encode(child, &c.Children[i], rows)
		if err != nil {
			return nil, err
		}
	}
	return newData(n.dataType, rows, members), nil
}

func (e *encoder) numbers(t arrow.DataType, data []byte, rows int) arrow.ArrayData {
	if list, ok := t.(*arrow.FixedSizeListType); ok {
		items := e.numbers(list.Elem(), data, rows*int(list.Len()))
		return newData(t, rows, []arrow.ArrayData{items})
	}
	if t.ID() == arrow.BOOL {
		data = e.packBools(data)
	}
	return newData(t, rows, nil, data)
}

// packBools turns bytes that are 0 or 1 into bits, the first in the lowest bit.
func (e *encoder) packBools(bools []byte) []byte {
	// The product has the lowest bit of each of eight bytes in its top byte.
	const gather = 0x0102040810204080
	bits := e.allocate((len(bools) + 7) / 8)
	whole := len(bools) / 8
	for i := range whole {
		bits[i] = byte(binary.LittleEndian.Uint64(bools[8*i:]) * gather >> 56)
	}
	if whole < len(bits) {
		var last [8]byte
		copy(last[:], bools[8*whole:])
		bits[whole] = byte(binary.LittleEndian.Uint64(last[:]) * gather >> 56)
	}
	return bits
}

// offsets returns a column's Ends after a leading 0.
func (e *encoder) offsets(c *events.Column) []byte {
	if e.lastLists != nil && c.SameEnds(e.lastLists) {
		return e.lastOffsets
	}
	offsets := e.allocate(arrow.Int64Traits.BytesRequired(len(c.Ends) + 1))
	clear(offsets[:arrow.Int64SizeBytes])
	copy(offsets[arrow.Int64SizeBytes:], arrow.GetBytes(c.Ends))
	e.lastLists = c
	e.lastOffsets = offsets
	return offsets
}

// checkOptional requires each list of a column to have at most one item.
func checkOptional(c *events.Column) error {
	for row, end := range c.Ends {
		if end-c.Offset(row) > 1 {
			return errors.New("an optional has more than one value")
		}
	}
	return nil
}

// nullable encodes an optional. Arrow keeps a place for the value even in the rows that are null.
func (e *encoder) nullable(n *node, c *events.Column) (arrow.ArrayData, error) {
	if err := checkOptional(c); err != nil {
		return nil, err
	}
	rows := len(c.Ends)
	nulls := rows - int(c.Total())
	if nulls == 0 {
		return e.encode(n.children[0], c.Items(), rows)
	}
	values := new(events.NewColumn(n.Elem))
	e.columns = append(e.columns, values)
	valid := e.allocate((rows + 7) / 8)
	clear(valid)
	for row, end := range c.Ends {
		if end > c.Offset(row) {
			bitutil.SetBit(valid, row)
			values.AppendRows(c.Items(), int(end-1), int(end))
		} else {
			appendZero(values)
		}
	}
	data, err := e.encode(n.children[0], values, rows)
	if err != nil {
		return nil, err
	}
	buffers := append([]*memory.Buffer{memory.NewBufferBytes(valid)}, data.Buffers()[1:]...)
	return array.NewData(n.dataType, rows, buffers, data.Children(), nulls, 0), nil
}

// appendZero appends one value whose numbers are 0, and whose lists and strings are empty.
func appendZero(c *events.Column) {
	switch kind := c.Type.Kind; {
	case kind.IsNumber():
		clear(c.Grow(c.Type.Width()))
	case kind == schema.Record:
		for i := range c.Children {
			appendZero(&c.Children[i])
		}
	default:
		c.End(0)
	}
}
