package zfp

import (
	"fmt"
	"slices"
)

// A Codec codes arrays of one type and shape in one mode. It is safe for concurrent use.
type Codec struct {
	typ    Type
	grid   grid
	limits limits
}

// New returns the codec for a shape of 1 to 4 sides, the slowest first.
// In d dimensions a side is at most 2^(48/d), which is what a header can hold.
func New(t Type, shape []int, mode Mode) (*Codec, error) {
	if !t.valid() {
		return nil, fmt.Errorf("zfp: unknown %v", t)
	}
	if len(shape) < 1 || len(shape) > maxDims {
		return nil, fmt.Errorf("zfp: shape %v has %d sides, not 1 to %d", shape, len(shape), maxDims)
	}
	c := &Codec{typ: t, grid: grid{dims: len(shape)}}
	for i, side := range shape {
		if longest := int64(1) << sideBits(len(shape)); side < 1 || int64(side) > longest {
			return nil, fmt.Errorf("zfp: shape %v has a side that is not from 1 to %d", shape, longest)
		}
		c.grid.sides[len(shape)-1-i] = side
	}
	var err error
	c.limits, err = mode.limits(t, c.grid.blockLen())
	if err != nil {
		return nil, fmt.Errorf("zfp: %w", err)
	}
	return c, nil
}

// Type returns the type of the values.
func (c *Codec) Type() Type { return c.typ }

// Shape returns the sides of the array, the slowest first.
func (c *Codec) Shape() []int {
	shape := slices.Clone(c.grid.sides[:c.grid.dims])
	slices.Reverse(shape)
	return shape
}

// Size returns the number of bytes in the array's values.
func (c *Codec) Size() int {
	values, _ := c.grid.count()
	return values * c.typ.Size()
}

// Encode appends the stream for values, which must be [Codec.Size] bytes, to dst.
func (c *Codec) Encode(dst, values []byte) ([]byte, error) {
	return c.encode(&bitWriter{out: dst}, values)
}

// Decode appends the [Codec.Size] bytes of values in a stream to dst. It ignores what follows the stream.
//
// One bit can stand for a whole block, so values can be 16,384 times as large as their stream.
// Look at Size first if the codec comes from a file.
func (c *Codec) Decode(dst, stream []byte) ([]byte, error) {
	return c.decode(dst, &bitReader{in: stream})
}

func (c *Codec) encode(w *bitWriter, values []byte) ([]byte, error) {
	if len(values) != c.Size() {
		return nil, fmt.Errorf("zfp: %d bytes of values for %v%v, which has %d", len(values), c.typ, c.Shape(), c.Size())
	}
	if c.typ.Size() == 4 {
		encodeArray[int32](c, w, values)
	} else {
		encodeArray[int64](c, w, values)
	}
	return w.finish(), nil
}

func (c *Codec) decode(dst []byte, r *bitReader) ([]byte, error) {
	if _, blocks := c.grid.count(); blocks > r.left()/c.limits.minBits {
		return nil, errTruncated
	}
	dst, values := extend(dst, c.Size())
	if c.typ.Size() == 4 {
		decodeArray[int32](c, values, r)
	} else {
		decodeArray[int64](c, values, r)
	}
	if r.overran() {
		return nil, errTruncated
	}
	return dst, nil
}

// extend lengthens s by n bytes, and also returns the added bytes.
func extend(s []byte, n int) (all, added []byte) {
	all = slices.Grow(s, n)[:len(s)+n]
	return all, all[len(s):]
}

func encodeArray[W word](c *Codec, w *bitWriter, values []byte) {
	var coder blockCoder[W]
	block := coder.start(c)
	for indices := range c.grid.blocks() {
		gather(block, values, indices)
		coder.encode(w)
	}
}

func decodeArray[W word](c *Codec, values []byte, r *bitReader) {
	var coder blockCoder[W]
	block := coder.start(c)
	for indices := range c.grid.blocks() {
		coder.decode(r)
		if r.overran() {
			return
		}
		scatter(values, block, indices)
	}
}
