package zfp

import (
	"math/bits"
	"slices"
)

// blockCoder is the working memory for coding one block at a time.
//
// A block of integers is just its bit planes. A block of floats is a 0 if it is empty, or else a 1,
// the exponent and the planes. In the reversible mode the number of planes comes just before them,
// and floats have another flag after the first: 1 if they are coded by their bits, with no exponent.
type blockCoder[W word] struct {
	limits
	float  bool
	dims   int
	planes planes

	values, integers, restored [maxBlockLen]W
}

// start prepares b, and returns the block that encode consumes and decode fills.
func (b *blockCoder[W]) start(c *Codec) []W {
	b.limits = c.limits
	b.float = c.typ.isFloat()
	b.dims = c.grid.dims
	b.planes.size = c.grid.blockLen()
	b.planes.lane = min(b.planes.size, 64)
	return b.values[:b.planes.size]
}

func (b *blockCoder[W]) encode(w *bitWriter) {
	start := w.position()
	block := b.values[:b.planes.size]
	switch end := start + b.maxBits; {
	case !b.float:
		b.encodeIntegers(w, block, b.maxPlanes, end)
	case b.reversible():
		b.encodeExactFloats(w, block, end)
	default:
		b.encodeFloats(w, block, end)
	}
	w.pad(start + b.minBits - w.position())
}

func (b *blockCoder[W]) decode(r *bitReader) {
	start := r.position
	block := b.values[:b.planes.size]
	switch end := start + b.maxBits; {
	case !b.float:
		b.decodeIntegers(r, block, b.maxPlanes, end)
	case r.read(1) == 0:
		clear(block)
	case b.reversible() && r.read(1) == 1:
		b.decodeIntegers(r, block, b.maxPlanes, end)
		flipNegatives(block)
	default:
		exponent := int(r.read(exponentBits(width[W]()))) - exponentBias[W]()
		b.decodeIntegers(r, block, b.planesFor(exponent), end)
		fromFixedPoint(block, block, exponent)
	}
	r.position = max(r.position, start+b.minBits)
}

// planesFor returns the number of bit planes that floats below 2^exponent need.
func (b *blockCoder[W]) planesFor(exponent int) int {
	return min(b.maxPlanes, max(0, exponent-b.minExponent+guardPlanes(b.dims)))
}

func (b *blockCoder[W]) encodeFloats(w *bitWriter, block []W, end int) {
	exponent := commonExponent(block)
	count := b.planesFor(exponent)
	if count == 0 || exponent == -exponentBias[W]() {
		w.write(0, 1)
		return
	}
	w.write(1, 1)
	writeExponent[W](w, exponent)
	toFixedPoint(block, block, exponent)
	b.encodeIntegers(w, block, count, end)
}

func (b *blockCoder[W]) encodeExactFloats(w *bitWriter, block []W, end int) {
	if !slices.ContainsFunc(block, func(v W) bool { return v != 0 }) {
		w.write(0, 1)
		return
	}
	w.write(1, 1)
	exponent := commonExponent(block)
	integers := b.integers[:len(block)]
	restored := b.restored[:len(block)]
	toFixedPoint(integers, block, exponent)
	fromFixedPoint(restored, integers, exponent)
	if exponent > -exponentBias[W]() && slices.Equal(restored, block) {
		w.write(0, 1)
		writeExponent[W](w, exponent)
		block = integers
	} else {
		w.write(1, 1)
		flipNegatives(block)
	}
	b.encodeIntegers(w, block, b.maxPlanes, end)
}

func writeExponent[W word](w *bitWriter, exponent int) {
	w.write(uint64(exponent+exponentBias[W]()), exponentBits(width[W]()))
}

// planeCountBits is the size of the field that holds a number of planes, less one.
func planeCountBits(width int) int { return bits.Len(uint(width - 1)) }

func (b *blockCoder[W]) encodeIntegers(w *bitWriter, block []W, count, end int) {
	decorrelate(block, b.reversible())
	var used uint64
	for i, place := range codingOrder[b.dims] {
		b.planes.rows[i] = toNegabinary(block[place])
		used |= b.planes.rows[i]
	}
	if b.reversible() {
		count = max(1, min(count, width[W]()-bits.TrailingZeros64(used)))
		w.write(uint64(count-1), planeCountBits(width[W]()))
	}
	b.planes.transpose()
	b.planes.encode(w, width[W](), min(count, width[W]()), end)
}

func (b *blockCoder[W]) decodeIntegers(r *bitReader, block []W, count, end int) {
	if b.reversible() {
		count = 1 + int(r.read(planeCountBits(width[W]())))
	}
	b.planes.decode(r, width[W](), min(count, width[W]()), end)
	b.planes.transpose()
	for i, place := range codingOrder[b.dims] {
		block[place] = fromNegabinary[W](b.planes.rows[i])
	}
	correlate(block, b.reversible())
}
