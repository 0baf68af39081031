package serialize

import (
	"fmt"
	"math"
	"sync"
	"unicode/utf8"
	"unsafe"

	"github.com/vmihailenco/msgpack/v5"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// Append appends the encoding of one row of a column to dst. It fails only for a value of 4 GiB or more.
func (m *MsgPack) Append(dst []byte, column *events.Column, row int) ([]byte, error) {
	e := encoders.Get().(*encoder)
	e.out = dst
	for i := range m.leaves {
		l := &m.leaves[i]
		e.out = append(e.out, l.prefix...)
		e.values(column, l.route, row, row+1)
	}
	out := e.take()
	encoders.Put(e)
	// No length that MessagePack has to store is greater than that of the whole.
	if size := int64(len(out) - len(dst)); size > math.MaxUint32 {
		return dst, fmt.Errorf("a value of %d bytes exceeds the limit of 4 GiB", size)
	}
	return out, nil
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

func (e *encoder) arrayHeader(n int) { _ = e.library.EncodeArrayLen(n) }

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
