package rntuple

import (
	"fmt"
	"math"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// wordAt returns the first 8 bytes of data, with zeros for any that it lacks.
func wordAt(data []byte) uint64 {
	if len(data) >= 8 {
		return le.Uint64(data)
	}
	var word [8]byte
	copy(word[:], data)
	return le.Uint64(word[:])
}

// putLow fills dst, which has at most 8 bytes, with the low bytes of a word.
func putLow(dst []byte, word uint64) {
	for i := range dst {
		dst[i] = byte(word >> (8 * i))
	}
}

// unzigzag turns 0, 1, 2, 3 into 0, -1, 1, -2 in place, for all the integers in a word at once.
func unzigzag(data []byte, size int) {
	ones := ^uint64(0) >> (64 - 8*size)
	signs := ^uint64(0) / ones
	undo := func(word uint64) uint64 { return (word&^signs)>>1 ^ (word&signs)*ones }
	for ; len(data) >= 8; data = data[8:] {
		le.PutUint64(data, undo(le.Uint64(data)))
	}
	putLow(data, undo(wordAt(data)))
}

// accumulate replaces integers of 4 or 8 bytes with their running sum.
func accumulate(data []byte, size int) {
	if size == 4 {
		for sum := uint32(0); len(data) >= 4; data = data[4:] {
			sum += le.Uint32(data)
			le.PutUint32(data, sum)
		}
		return
	}
	for sum := uint64(0); len(data) >= 8; data = data[8:] {
		sum += le.Uint64(data)
		le.PutUint64(data, sum)
	}
}

// spreadBits gives each bit a byte, lowest bit first.
func spreadBits(dst, packed []byte) {
	const lowBits, diagonal = 0x0101010101010101, 0x8040201008040201
	for _, b := range packed {
		// Byte i keeps bit i of its copy, and the addition carries that to its top.
		word := (uint64(b)*lowBits&diagonal + 0x7f*lowBits) >> 7 & lowBits
		if len(dst) < 8 {
			putLow(dst, word)
			return
		}
		le.PutUint64(dst, word)
		dst = dst[8:]
	}
}

// widenHalves fills dst with the float32 of each half-precision float, whose two bytes recur every stride.
func widenHalves(dst, low, high []byte, stride int) {
	const infinity, smallestNormal, rebias = 0x7c00, 0x400, (127 - 15) << 23
	for i := 0; len(dst) >= 4; i += stride {
		magnitude := uint32(high[i]&0x7f)<<8 | uint32(low[i])
		bits := magnitude<<13 + rebias
		if magnitude >= infinity {
			bits += rebias
		} else if magnitude < smallestNormal {
			bits = math.Float32bits(float32(magnitude) * 0x1p-24)
		}
		le.PutUint32(dst, uint32(high[i]&0x80)<<24|bits)
		dst = dst[4:]
	}
}

// packedAt returns integer i of those that are packed in the given number of bits each, lowest bit first.
func packedAt(packed []byte, i int, bits uint64) uint32 {
	position := uint64(i) * bits
	return uint32(wordAt(packed[position/8:]) >> (position % 8) & (1<<bits - 1))
}

// untruncate fills dst with the float32s whose leading bits are packed.
func untruncate(dst, packed []byte, bits int) {
	for i := range len(dst) / 4 {
		le.PutUint32(dst[4*i:], packedAt(packed, i, uint64(bits))<<(32-bits))
	}
}

// unquantize fills dst with float64s, by the same roundings as ROOT.
func unquantize(dst, packed []byte, bits int, low, high float64) {
	step := (high - low) / float64(uint64(1)<<bits-1)
	for i := range len(dst) / 8 {
		// The outer conversion keeps the compiler from fusing the product with the sum.
		x := float64(float64(packedAt(packed, i, uint64(bits)))*step) + low
		le.PutUint64(dst[8*i:], math.Float64bits(x))
	}
}

// convert changes the width of floats, or the kind of integers.
func convert(dst []byte, to schema.Kind, src []byte, from schema.Kind) error {
	switch {
	case to == schema.Float64:
		for i := range len(src) / 4 {
			le.PutUint64(dst[8*i:], math.Float64bits(float64(math.Float32frombits(le.Uint32(src[4*i:])))))
		}
	case to == schema.Float32:
		for i := range len(src) / 8 {
			le.PutUint32(dst[4*i:], math.Float32bits(float32(math.Float64frombits(le.Uint64(src[8*i:])))))
		}
	case to == schema.Int64 && from == schema.Uint32:
		for i := range len(src) / 4 {
			le.PutUint64(dst[8*i:], uint64(le.Uint32(src[4*i:])))
		}
	default:
		return convertIntegers(dst, to, src, from)
	}
	return nil
}

func convertIntegers(dst []byte, to schema.Kind, src []byte, from schema.Kind) error {
	in := events.Column{Type: &schema.Type{Kind: from}, Data: src}
	out := events.Column{Type: &schema.Type{Kind: to}, Data: dst}
	for i := range len(src) / from.Size() {
		x := in.Int(i)
		if to == schema.Bool && x != 0 {
			x = 1
		}
		putLow(dst[i*to.Size():][:to.Size()], uint64(x))
		if out.Int(i) != x || x < 0 && from.IsSigned() != to.IsSigned() {
			return fmt.Errorf("element %d, of type %v, does not fit in %v", i, from, to)
		}
	}
	return nil
}
