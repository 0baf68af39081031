package rntuple

import (
	"example.org/root2h5/internal/codec/simd"
	"example.org/root2h5/internal/pool"
	"example.org/root2h5/schema"
)

// sort says what a column's elements mean.
type sort uint8

const (
	integers sort = iota
	reals
	// offsets say where each collection ends among its items.
	offsets
	// switches are the position of a variant's value in its alternative, in 8 bytes, and that alternative in 4.
	switches
)

const (
	switchSize     = 12
	maxElementSize = switchSize
)

// packing says how the elements of a page are laid out.
type packing uint8

const (
	plain packing = iota
	// split has the first bytes of all elements, then the second bytes, and so on.
	split
	splitZigzag
	splitDelta
	bitwise
	half
	splitHalf
	truncated
	quantized
)

// encoding is a type of column.
type encoding struct {
	sort sort
	// natural is the kind that the elements unpack to.
	natural schema.Kind
	packing packing
	// The bits of each element lie in this range.
	minBits, maxBits int
}

// charCode is the column type that tells a string from other bytes.
const charCode = 0x02

// encodings is indexed by column type.
var encodings = [...]encoding{
	0x00: {integers, schema.Bool, bitwise, 1, 1},
	0x01: {integers, schema.Uint8, plain, 8, 8},
	0x02: {integers, schema.Int8, plain, 8, 8},
	0x03: {integers, schema.Int8, plain, 8, 8},
	0x04: {integers, schema.Uint8, plain, 8, 8},
	0x05: {integers, schema.Int16, plain, 16, 16},
	0x06: {integers, schema.Uint16, plain, 16, 16},
	0x07: {integers, schema.Int32, plain, 32, 32},
	0x08: {integers, schema.Uint32, plain, 32, 32},
	0x09: {integers, schema.Int64, plain, 64, 64},
	0x0a: {integers, schema.Uint64, plain, 64, 64},
	0x0b: {reals, schema.Float32, half, 16, 16},
	0x0c: {reals, schema.Float32, plain, 32, 32},
	0x0d: {reals, schema.Float64, plain, 64, 64},
	0x0e: {offsets, schema.Uint32, plain, 32, 32},
	0x0f: {offsets, schema.Int64, plain, 64, 64},
	0x10: {switches, 0, plain, 96, 96},
	0x11: {integers, schema.Int16, splitZigzag, 16, 16},
	0x12: {integers, schema.Uint16, split, 16, 16},
	0x13: {integers, schema.Int32, splitZigzag, 32, 32},
	0x14: {integers, schema.Uint32, split, 32, 32},
	0x15: {integers, schema.Int64, splitZigzag, 64, 64},
	0x16: {integers, schema.Uint64, split, 64, 64},
	0x17: {reals, schema.Float32, splitHalf, 16, 16},
	0x18: {reals, schema.Float32, split, 32, 32},
	0x19: {reals, schema.Float64, split, 64, 64},
	0x1a: {offsets, schema.Uint32, splitDelta, 32, 32},
	0x1b: {offsets, schema.Int64, splitDelta, 64, 64},
	0x1c: {reals, schema.Float32, truncated, 10, 31},
	0x1d: {reals, schema.Float64, quantized, 1, 32},
}

func findEncoding(code, bits int) *encoding {
	if code >= len(encodings) || bits < encodings[code].minBits || bits > encodings[code].maxBits {
		return nil
	}
	return &encodings[code]
}

// packedSize returns the uncompressed size of a page.
func (p *physicalColumn) packedSize(elements int64) int64 { return (elements*int64(p.bits) + 7) / 8 }

// decode fills dst with the elements of an uncompressed page, as numbers of the given kind.
func (p *physicalColumn) decode(dst, packed []byte, kind schema.Kind) error {
	if kind == p.natural {
		p.unpack(dst, packed)
		return nil
	}
	natural := pool.Bytes.Get(len(dst) / kind.Size() * p.natural.Size())
	defer pool.Bytes.Put(natural)
	p.unpack(natural, packed)
	return convert(dst, kind, natural, p.natural)
}

func (p *physicalColumn) unpack(dst, packed []byte) {
	switch size := p.bits / 8; p.packing {
	case plain:
		copy(dst, packed)
	case split:
		simd.Unshuffle(dst, packed, size)
	case splitZigzag:
		simd.Unshuffle(dst, packed, size)
		unzigzag(dst, size)
	case splitDelta:
		simd.Unshuffle(dst, packed, size)
		accumulate(dst, size)
	case bitwise:
		spreadBits(dst, packed)
	case half:
		widenHalves(dst, packed, packed[min(1, len(packed)):], 2)
	case splitHalf:
		widenHalves(dst, packed, packed[len(packed)/2:], 1)
	case truncated:
		untruncate(dst, packed, p.bits)
	case quantized:
		unquantize(dst, packed, p.bits, p.low, p.high)
	}
}
