package wire

import (
	"encoding/binary"
	"math"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/codec/simd"
)

func (d *number) Encode(w *writer, col *events.Column, from, n int) {
	src := col.Data[from*d.width : (from+n)*d.width]
	if len(src) == 4 && d.size == 4 {
		w.u32(binary.LittleEndian.Uint32(src))
		return
	}
	simd.Swap(w.grow(len(src)), src, d.size)
}

// scatter encodes n values stride bytes apart, the first at dst[0].
func (d *number) scatter(dst []byte, col *events.Column, stride, from, n int) {
	src := col.Data[from*d.width : (from+n)*d.width]
	switch {
	case d.width != d.size:
		for i := range n {
			simd.Swap(dst[i*stride:][:d.width], src[i*d.width:][:d.width], d.size)
		}
	case d.size == 1:
		for i, b := range src {
			dst[i*stride] = b
		}
	case d.size == 2:
		for i := range n {
			binary.BigEndian.PutUint16(dst[i*stride:], binary.LittleEndian.Uint16(src[i*2:]))
		}
	case d.size == 4:
		for i := range n {
			binary.BigEndian.PutUint32(dst[i*stride:], binary.LittleEndian.Uint32(src[i*4:]))
		}
	default:
		for i := range n {
			binary.BigEndian.PutUint64(dst[i*stride:], binary.LittleEndian.Uint64(src[i*8:]))
		}
	}
}

// Encode writes what decodes to exactly the same values, or fails.
func (d *packedFloat) Encode(w *writer, col *events.Column, from, n int) {
	size := d.wireSize()
	dst := w.grow(n * d.count * size)
	for i := range n * d.count {
		x := col.Float(from*d.count + i)
		packed := dst[i*size:]
		d.pack(packed, x)
		if math.Float64bits(d.stored(packed)) != math.Float64bits(x) {
			w.failf("%v does not fit the range or precision of its Double32_t or Float16_t", x)
		}
	}
}

// stored returns the value that a column gets for the bytes.
func (d *packedFloat) stored(src []byte) float64 {
	if d.isDouble {
		return d.unpack(src)
	}
	return float64(float32(d.unpack(src)))
}

func (d *packedFloat) pack(dst []byte, x float64) {
	bits := math.Float32bits(float32(x))
	switch {
	case d.factor != 0:
		d.packInRange(dst, x)
	case d.mantissa == 0:
		binary.BigEndian.PutUint32(dst, bits)
	default:
		dst[0] = byte(bits >> 23)
		binary.BigEndian.PutUint16(dst[1:], uint16(bits&(1<<23-1)>>(23-d.mantissa)|bits>>31<<(d.mantissa+1)))
	}
}

// packInRange takes the nearest step, as ROOT does. If that step does not decode to x, it searches for one that does.
func (d *packedFloat) packInRange(dst []byte, x float64) {
	try := func(step uint32) float64 {
		binary.BigEndian.PutUint32(dst, step)
		return d.stored(dst)
	}
	if try(uint32(max(0, min(0.5+float64(d.factor*(x-d.low)), math.MaxUint32)))) != x {
		var step uint32 // the last step that is not above x
		for bit := uint32(1) << 31; bit > 0; bit >>= 1 {
			if try(step|bit) <= x {
				step |= bit
			}
		}
		try(step)
	}
}

func get16(col *events.Column, row int) uint16 { return binary.LittleEndian.Uint16(col.Data[2*row:]) }
func get32(col *events.Column, row int) uint32 { return binary.LittleEndian.Uint32(col.Data[4*row:]) }
