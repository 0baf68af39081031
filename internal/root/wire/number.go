package wire

import (
	"encoding/binary"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/codec/simd"
	"example.org/root2h5/schema"
)

var numberKinds = [fixedArray]schema.Kind{
	codeChar: schema.Int8, codeOldChar: schema.Int8, codeShort: schema.Int16, codeInt: schema.Int32,
	codeCounter: schema.Int32, codeLong: schema.Int64, codeLong64: schema.Int64,
	codeUChar: schema.Uint8, codeUShort: schema.Uint16, codeUInt: schema.Uint32, codeBits: schema.Uint32,
	codeULong: schema.Uint64, codeULong64: schema.Uint64, codeBool: schema.Bool,
	codeFloat: schema.Float32, codeFloat16: schema.Float32, codeDouble: schema.Float64, codeDouble32: schema.Float64,
}

func isNumberCode(code int) bool { return 0 < code && code < fixedArray && numberKinds[code] != 0 }

// Number returns the plan for a C++ number type, or a fixed array of it.
// The title holds the range of a Double32_t or Float16_t.
func Number(typeName, title string, dims ...int) Plan {
	return numberPlan(numberCodes[typeName], title, dims)
}

func numberPlan(code int, title string, dims []int) Plan {
	t := schema.Of(numberKinds[code], dims...)
	if code == codeDouble32 || code == codeFloat16 {
		packed := newPackedFloat(t, title)
		return Plan{Type: t, Codec: packed, Width: packed.wireSize() * t.Count()}
	}
	plain := &number{size: t.Kind.Size(), width: t.Width(), isBool: code == codeBool}
	return Plan{Type: t, Codec: plain, Width: t.Width()}
}

// shortList is the size in bytes of the block that is swapped for any list that fits in it.
const shortList = 64

// number decodes values of width bytes, made of big-endian numbers of size bytes.
type number struct {
	size, width int
	isBool      bool
}

func (d *number) Decode(c *Cursor, col *events.Column, n int) {
	if n > c.Left() { // which also keeps the product below from overflowing
		c.fail(errShort)
		return
	}
	src := c.Take(n * d.width)
	dst := col.Grow(len(src))
	switch {
	case d.isBool:
		copyBools(dst, src)
	case len(src) == 4 && d.size == 4:
		binary.LittleEndian.PutUint32(dst, binary.BigEndian.Uint32(src))
	case len(src) == 8 && d.size == 8:
		binary.LittleEndian.PutUint64(dst, binary.BigEndian.Uint64(src))
	case len(src) == 2 && d.size == 2:
		binary.LittleEndian.PutUint16(dst, binary.BigEndian.Uint16(src))
	case len(src) == 0:
	case len(src) <= shortList && min(cap(src), cap(dst)) >= shortList:
		// The spare bytes cost less than a loop whose length the processor cannot predict.
		simd.Swap(dst[:shortList], src[:shortList], d.size)
	default:
		simd.Swap(dst, src, d.size)
	}
}

// copyBools makes every true value 1. Uninitialised C++ bools reach files as any byte.
func copyBools(dst, src []byte) {
	const lowBits = 0x0101010101010101
	for len(src) >= 8 && binary.LittleEndian.Uint64(src)&^lowBits == 0 {
		binary.LittleEndian.PutUint64(dst, binary.LittleEndian.Uint64(src))
		dst = dst[8:]
		src = src[8:]
	}
	for i, b := range src {
		dst[i] = min(b, 1)
	}
}

// gather decodes n values that start stride bytes apart, the first at src[0].
func (d *number) gather(col *events.Column, src []byte, stride, n int) {
	dst := col.Grow(n * d.width)
	switch {
	case d.isBool:
		for i := range n {
			copyBools(dst[i*d.width:], src[i*stride:][:d.width])
		}
	case d.width != d.size || d.size == 1:
		for i := range n {
			simd.Swap(dst[i*d.width:][:d.width], src[i*stride:][:d.width], d.size)
		}
	case d.size == 2:
		for i := range n {
			binary.LittleEndian.PutUint16(dst[i*2:], binary.BigEndian.Uint16(src[i*stride:]))
		}
	case d.size == 4:
		for i := range n {
			binary.LittleEndian.PutUint32(dst[i*4:], binary.BigEndian.Uint32(src[i*stride:]))
		}
	default:
		for i := range n {
			binary.LittleEndian.PutUint64(dst[i*8:], binary.BigEndian.Uint64(src[i*stride:]))
		}
	}
}

func put16(col *events.Column, v uint16) { binary.LittleEndian.PutUint16(col.Grow(2), v) }
func put32(col *events.Column, v uint32) { binary.LittleEndian.PutUint32(col.Grow(4), v) }
