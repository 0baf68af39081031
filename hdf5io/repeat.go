package hdf5io

import "math/bits"

// RFC 1951, 3.2.5 and 3.2.6: a block of the fixed codes. The library's coder would choose nearer and shorter matches.

// repeat appends a plane that equals the bytes just before it, as matches that reach back by its length.
// The length must be from longestMatch to longestReach.
func (d *deflater) repeat(plane []byte) {
	const (
		fixedBlock       = 0b010
		longestMatchCode = 0b1010_0011 // in the order of the stream
	)
	var pending uint64
	var used int
	put := func(value uint, width int) {
		pending |= uint64(value) << used
		used += width
		for used >= 8 {
			d.grow(1)[0] = byte(pending)
			pending >>= 8
			used -= 8
		}
	}
	distance := uint(len(plane) - 1)
	extraBits := bits.Len(distance) - 2
	distanceCode := uint(bits.Reverse8(uint8(2*uint(extraBits)+distance>>extraBits) << 3))
	put(fixedBlock, 3)
	for range len(plane) / longestMatch {
		put(longestMatchCode|distanceCode<<8|distance&(1<<extraBits-1)<<13, 13+extraBits)
	}
	// The end of the block and the start of a stored one are all zeros, up to a byte boundary.
	put(0, 7+3)
	put(0, -used&7)
	d.storeBody(plane[len(plane)-len(plane)%longestMatch:])
}

// repeatSize returns about how many bytes repeat takes for a plane.
func repeatSize(planeSize int) int {
	const bitsEach, framing = 26, 6
	return planeSize/longestMatch*bitsEach/8 + planeSize%longestMatch + framing
}
