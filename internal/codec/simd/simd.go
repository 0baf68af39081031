// Package simd holds the loops that touch every byte of a conversion.
//
// Each has a portable version. On amd64 with AVX2, and without the purego tag, assembly does
// the whole vectors at the start of the data, and the portable version what is left.
package simd

import "encoding/binary"

// vectorSize is the number of bytes in an AVX2 register.
const vectorSize = 32

var le = binary.LittleEndian

// Masks for every other piece of a word.
const (
	evenBytes = 0x00ff00ff00ff00ff
	evenPairs = 0x0000ffff0000ffff
	evenQuads = 0x00000000ffffffff
)
