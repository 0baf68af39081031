package zfp

import (
	"errors"
	"fmt"
)

// FixedRate reports whether all blocks have one size, as DecodeBlock and DecodeValue require.
func (c *Codec) FixedRate() bool { return c.limits.fixedRate() }

// DecodeBlock appends the 4^d values of one block of a bare stream to dst, in row-major order.
// Blocks are numbered in row-major order too. Values beyond the array's edge are padding.
func (c *Codec) DecodeBlock(dst, stream []byte, block int) ([]byte, error) {
	if _, blocks := c.grid.count(); block < 0 || block >= blocks {
		return nil, fmt.Errorf("zfp: no block %d among %d", block, blocks)
	}
	return c.decodePart(dst, stream, block, 0, c.grid.blockLen())
}

// DecodeValue appends the value with a row-major index to dst. It decodes one block of the bare stream.
func (c *Codec) DecodeValue(dst, stream []byte, index int) ([]byte, error) {
	if values, _ := c.grid.count(); index < 0 || index >= values {
		return nil, fmt.Errorf("zfp: no value %d among %d", index, values)
	}
	block, place := c.grid.find(index)
	return c.decodePart(dst, stream, block, place, 1)
}

// decodePart appends n values of a block, from a place on.
func (c *Codec) decodePart(dst, stream []byte, block, place, n int) ([]byte, error) {
	if !c.FixedRate() {
		return nil, errors.New("zfp: random access needs a fixed rate")
	}
	r := &bitReader{in: stream}
	if block >= r.left()/c.limits.maxBits {
		return nil, errTruncated
	}
	r.position = block * c.limits.maxBits
	dst, values := extend(dst, n*c.typ.Size())
	if c.typ.Size() == 4 {
		decodePlaces[int32](c, values, r, place, n)
	} else {
		decodePlaces[int64](c, values, r, place, n)
	}
	return dst, nil
}

func decodePlaces[W word](c *Codec, values []byte, r *bitReader, place, n int) {
	var coder blockCoder[W]
	block := coder.start(c)
	coder.decode(r)
	for i, v := range block[place : place+n] {
		store(values, i, v)
	}
}
