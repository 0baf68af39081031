package simd

// Shuffle writes byte 0 of every value in src to dst, then byte 1, and so on.
// The slices have one length, a multiple of size, and do not overlap.
func Shuffle(dst, src []byte, size int) {
	if size == 1 {
		copy(dst, src)
		return
	}
	n := len(src) / size
	i := shuffleVectors(dst, src, size, n)
	switch size {
	case 2:
		for ; i+4 <= n; i += 4 {
			w := le.Uint64(src[2*i:])
			le.PutUint32(dst[i:], gatherEven(w))
			le.PutUint32(dst[n+i:], gatherEven(w>>8))
		}
	case 4:
		for ; i+4 <= n; i += 4 {
			transpose4(dst[i:], n, src[4*i:], 4)
		}
	case 8:
		for ; i+8 <= n; i += 8 {
			transpose8(dst[i:], n, src[8*i:], 8)
		}
	}
	if i < n {
		transpose(dst[i:], n, src[size*i:], size, n-i, size)
	}
}

// Unshuffle is the inverse of Shuffle.
func Unshuffle(dst, src []byte, size int) {
	if size == 1 {
		copy(dst, src)
		return
	}
	n := len(src) / size
	i := unshuffleVectors(dst, src, size, n)
	switch size {
	case 2:
		for ; i+4 <= n; i += 4 {
			le.PutUint64(dst[2*i:], spreadEven(le.Uint32(src[i:]))|spreadEven(le.Uint32(src[n+i:]))<<8)
		}
	case 4:
		for ; i+4 <= n; i += 4 {
			transpose4(dst[4*i:], 4, src[i:], n)
		}
	case 8:
		for ; i+8 <= n; i += 8 {
			transpose8(dst[8*i:], 8, src[i:], n)
		}
	}
	if i < n {
		transpose(dst[size*i:], size, src[i:], n, size, n-i)
	}
}

func gatherEven(w uint64) uint32 {
	w &= evenBytes
	w = (w | w>>8) & evenPairs
	return uint32(w | w>>16)
}

func spreadEven(quad uint32) uint64 {
	w := uint64(quad)
	w = (w | w<<16) & evenPairs
	return (w | w<<8) & evenBytes
}

// transpose turns the rows of a matrix of bytes in src into columns in dst.
// A stride is the distance from one row to the next.
func transpose(dst []byte, dstStride int, src []byte, srcStride, rows, columns int) {
	const tile = 8
	wholeRows := rows &^ (tile - 1)
	wholeColumns := columns &^ (tile - 1)
	for r := 0; r < wholeRows; r += tile {
		for c := 0; c < wholeColumns; c += tile {
			transpose8(dst[c*dstStride+r:], dstStride, src[r*srcStride+c:], srcStride)
		}
	}
	for r := range rows {
		c := 0
		if r < wholeRows {
			c = wholeColumns
		}
		at := c*dstStride + r
		for _, b := range src[r*srcStride:][c:columns] {
			dst[at] = b
			at += dstStride
		}
	}
}

// transpose4 is transpose for 4 by 4 bytes.
func transpose4(dst []byte, dstStride int, src []byte, srcStride int) {
	row := func(r int) uint64 { return uint64(le.Uint32(src[r*srcStride : r*srcStride+4])) }
	even, odd := exchange(row(0)|row(2)<<32, row(1)|row(3)<<32, 8, evenBytes)
	put := func(r int, w uint64) {
		le.PutUint32(dst[r*dstStride:r*dstStride+4], uint32(w&0xffff|w>>32<<16))
	}
	put(0, even)
	put(1, odd)
	put(2, even>>16)
	put(3, odd>>16)
}

// transpose8 is transpose for 8 by 8 bytes.
func transpose8(dst []byte, dstStride int, src []byte, srcStride int) {
	row := func(r int) uint64 { return le.Uint64(src[r*srcStride : r*srcStride+8]) }
	a, b := exchange(row(0), row(1), 8, evenBytes)
	c, d := exchange(row(2), row(3), 8, evenBytes)
	e, f := exchange(row(4), row(5), 8, evenBytes)
	g, h := exchange(row(6), row(7), 8, evenBytes)
	a, c = exchange(a, c, 16, evenPairs)
	b, d = exchange(b, d, 16, evenPairs)
	e, g = exchange(e, g, 16, evenPairs)
	f, h = exchange(f, h, 16, evenPairs)
	put := func(r int, upper, lower uint64) {
		upper, lower = exchange(upper, lower, 32, evenQuads)
		le.PutUint64(dst[r*dstStride:r*dstStride+8], upper)
		le.PutUint64(dst[(r+4)*dstStride:(r+4)*dstStride+8], lower)
	}
	put(0, a, e)
	put(1, b, f)
	put(2, c, g)
	put(3, d, h)
}

// exchange swaps the odd pieces of a, each of the given number of bits, with the even pieces of b.
func exchange(a, b uint64, bits uint, even uint64) (uint64, uint64) {
	differ := (a>>bits ^ b) & even
	return a ^ differ<<bits, b ^ differ
}
