package simd

import "math/bits"

// Swap copies src to dst, reversing the bytes of each value of the given size (1, 2, 4 or 8).
// The slices have one length and do not overlap.
func Swap(dst, src []byte, size int) {
	// The loops are not a function of their own, because a call costs as much as a few values.
	if len(src) >= vectorSize && size > 1 {
		done := swapVectors(dst, src, size)
		dst = dst[done:]
		src = src[done:]
	}
	switch size {
	case 2:
		i := 0
		for ; i+8 <= len(src); i += 8 {
			w := le.Uint64(src[i : i+8])
			le.PutUint64(dst[i:i+8], w&evenBytes<<8|w>>8&evenBytes)
		}
		for ; i+2 <= len(src); i += 2 {
			dst[i] = src[i+1]
			dst[i+1] = src[i]
		}
	case 4:
		for i := 0; i+4 <= len(src); i += 4 {
			le.PutUint32(dst[i:i+4], bits.ReverseBytes32(le.Uint32(src[i:i+4])))
		}
	case 8:
		for i := 0; i+8 <= len(src); i += 8 {
			le.PutUint64(dst[i:i+8], bits.ReverseBytes64(le.Uint64(src[i:i+8])))
		}
	default:
		copy(dst, src)
	}
}
