package simd

import "encoding/binary"

// A table is unsigned integers of 32 bits, big-endian, as ROOT stores where the entries of a basket start.

// Rises reports whether no number of a table is smaller than the one before it.
func Rises(table []byte) bool {
	done, rises := risesVectors(table)
	for table = table[done:]; len(table) >= 8; table = table[4:] {
		rises = rises && binary.BigEndian.Uint32(table) <= binary.BigEndian.Uint32(table[4:])
	}
	return rises
}

// Divide sets each quotient to (n - origin) >> shift for the number n at its place in a table. No number may be smaller than
// origin. It reports whether all were multiples of 1<<shift.
func Divide(quotients []int64, table []byte, origin int64, shift int) (isWhole bool) {
	table = table[:4*len(quotients)]
	done, remainders := divideVectors(quotients, table, origin, shift)
	for i := done; i < len(quotients); i++ {
		n := int64(binary.BigEndian.Uint32(table[4*i:])) - origin
		remainders |= n
		quotients[i] = n >> (shift & 63)
	}
	return remainders&(1<<shift-1) == 0
}
