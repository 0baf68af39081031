package serialize

import (
	"fmt"
	"math"
	"sync"
	"unicode/utf8"
	"unsafe"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// Append appends the encoding of one row of a column to dst. It fails only for a value of 4 GiB or more.
func (m *MsgPack) Append(dst []byte, column *events.Column, row int) ([]byte, error) {
	e := encoders.Get().(*encoder)
	e.out = dst
	e.row(m, column, row)
	out := e.take()
	encoders.Put(e)
	if err := checkSize(len(out) - len(dst)); err != nil {
		return dst, err
	}
	return out, nil
}

// checkSize refuses a value that is too large. No length that MessagePack has to store is greater than that of the whole.
func checkSize(size int) error {
	if int64(size) > math.MaxUint32 {
		return fmt.Errorf("a value of %d bytes exceeds the limit of 4 GiB", size)
	}
	return nil
}

// appendRows is [AppendRows] without a call through an interface for each row.
func (m *MsgPack) appendRows(dst *events.Column, column *events.Column, start, end, limit int) error {
	if t := column.Type; t.Kind.IsNumber() && len(t.Dims) == 0 {
		size := t.Kind.Size()
		end = min(end, start+max(1, (limit-len(dst.Data))/(1+size)))
		appendNumberRows(dst, t.Kind, column.Data[start*size:end*size])
		return nil
	}
	e := encoders.Get().(*encoder)
	defer encoders.Put(e)
	e.out = dst.Data
	defer func() { dst.Data = e.take() }()
	t := column.Type
	isListOfNumbers := t.Kind == schema.List && t.Elem.Kind.IsNumber() && len(t.Elem.Dims) == 0
	for row := start; row < end && len(e.out) < limit; row++ {
		before := len(e.out)
		if isListOfNumbers {
			e.numberList(column, row)
		} else {
			e.row(m, column, row)
		}
		if err := checkSize(len(e.out) - before); err != nil {
			return err
		}
		dst.Ends = append(dst.Ends, int64(len(e.out)))
	}
	return nil
}

func (e *encoder) row(m *MsgPack, column *events.Column, row int) {
	for i := range m.leaves {
		l := &m.leaves[i]
		e.out = append(e.out, l.prefix...)
		e.values(column, l.route, row, row+1)
	}
}

// numberList is row for a list of plain numbers, which most products are.
func (e *encoder) numberList(column *events.Column, row int) {
	first := int(column.Offset(row))
	last := int(column.Ends[row])
	e.arrayHeader(last - first)
	if last > first {
		items := column.Items()
		size := items.Type.Kind.Size()
		e.out = appendNumbers(e.out, items.Type.Kind, items.Data[first*size:last*size])
	}
}

// encoder appends to out. The library writes to it through Write and WriteByte, so the library's calls cannot fail.
type encoder struct {
	out     []byte
	library *msgpack.Encoder
}

var encoders = sync.Pool{New: func() any { return newEncoder() }}

func newEncoder() *encoder {
	e := new(encoder)
	e.library = msgpack.NewEncoder(e)
	return e
}

func (e *encoder) Write(p []byte) (int, error) {
	e.out = append(e.out, p...)
	return len(p), nil
}

func (e *encoder) WriteByte(b byte) error {
	e.out = append(e.out, b)
	return nil
}

// take hands over what has been written.
func (e *encoder) take() []byte {
	out := e.out
	e.out = nil
	return out
}

// values encodes the rows of c from start up to end, each reduced to the leaf that route leads to.
func (e *encoder) values(c *events.Column, route []int, start, end int) {
	c, route = skipRecords(c, route)
	t := c.Type
	if t.Kind.IsNumber() {
		width := t.Width()
		e.arrays(t.Kind, t.Dims, c.Data[start*width:end*width], end-start)
		return
	}
	for row := start; row < end; row++ {
		switch t.Kind {
		case schema.List:
			first := int(c.Offset(row))
			last := int(c.Ends[row])
			e.arrayHeader(last - first)
			e.values(c.Items(), route[1:], first, last)
		case schema.String:
			e.text(c.Bytes(row))
		case schema.Opaque:
			e.bin(c.Bytes(row))
		default:
			e.mapHeader(0)
		}
	}
}

// arrays encodes the n fixed arrays in data, which are plain numbers when there are no dims.
func (e *encoder) arrays(kind schema.Kind, dims []int, data []byte, n int) {
	if len(dims) == 0 {
		e.out = appendNumbers(e.out, kind, data)
		return
	}
	for i := range n {
		width := len(data) / n
		e.arrayHeader(dims[0])
		e.arrays(kind, dims[1:], data[i*width:][:width], dims[0])
	}
}

func (e *encoder) arrayHeader(n int) {
	if n <= int(msgpcode.FixedArrayMask) {
		e.out = append(e.out, msgpcode.FixedArrayLow+byte(n))
		return
	}
	_ = e.library.EncodeArrayLen(n)
}

func (e *encoder) mapHeader(n int) { _ = e.library.EncodeMapLen(n) }

func (e *encoder) bin(value []byte) {
	_ = e.library.EncodeBytesLen(len(value))
	e.out = append(e.out, value...)
}

func (e *encoder) text(value []byte) {
	if !utf8.Valid(value) {
		e.bin(value)
		return
	}
	// The library has no way to write a str from bytes, and a copy would allocate.
	_ = e.library.EncodeString(unsafe.String(unsafe.SliceData(value), len(value)))
}
