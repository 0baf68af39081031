// Package vec holds the loops that touch every byte of a conversion.
package vec

// Swap copies src to dst, reversing the bytes of each value of the given size (1, 2, 4 or 8).
// The slices have one length and do not overlap.
func Swap(dst, src []byte, size int) {
	for i := 0; i < len(src); i += size {
		for j := range size {
			dst[i+j] = src[i+size-1-j]
		}
	}
}

// Shuffle writes byte 0 of every value in src to dst, then byte 1, and so on.
// The slices have one length, a multiple of size, and do not overlap.
func Shuffle(dst, src []byte, size int) {
	n := len(src) / size
	for i := range n {
		for j := range size {
			dst[j*n+i] = src[i*size+j]
		}
	}
}

// Unshuffle is the inverse of Shuffle.
func Unshuffle(dst, src []byte, size int) {
	n := len(src) / size
	for i := range n {
		for j := range size {
			dst[i*size+j] = src[j*n+i]
		}
	}
}
