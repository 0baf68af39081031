//go:build !purego

package simd

import "golang.org/x/sys/cpu"

var useAVX2 = cpu.X86.HasAVX2

// swapVectors returns the number of bytes that it swapped. src holds at least one vector.
func swapVectors(dst, src []byte, size int) int {
	if !useAVX2 {
		return 0
	}
	n := len(src) &^ (vectorSize - 1)
	_ = dst[n-1]
	swapAVX2(&dst[0], &src[0], n, size)
	return n
}

// shuffleVectors returns how many of the n values it shuffled.
func shuffleVectors(dst, src []byte, size, n int) int {
	if !useAVX2 || n < vectorSize {
		return 0
	}
	_ = dst[size*n-1]
	switch size {
	case 2:
		shuffle2AVX2(&dst[0], &src[0], n)
	case 4:
		shuffle4AVX2(&dst[0], &src[0], n)
	case 8:
		shuffle8AVX2(&dst[0], &src[0], n)
	default:
		return 0
	}
	return n &^ (vectorSize - 1)
}

// unshuffleVectors returns how many of the n values it unshuffled.
func unshuffleVectors(dst, src []byte, size, n int) int {
	if !useAVX2 || n < vectorSize {
		return 0
	}
	_ = dst[size*n-1]
	switch size {
	case 2:
		unshuffle2AVX2(&src[0], &dst[0], n)
	case 4:
		unshuffle4AVX2(&src[0], &dst[0], n)
	case 8:
		unshuffle8AVX2(&src[0], &dst[0], n)
	default:
		return 0
	}
	return n &^ (vectorSize - 1)
}

// adlerVectors returns the sum of the first done bytes of block, and their sum with weights from done down to 1.
func adlerVectors(block []byte) (done int, sum, weighted uint32) {
	if !useAVX2 || len(block) < vectorSize {
		return 0, 0, 0
	}
	done = len(block) &^ (vectorSize - 1)
	sum, weighted = adlerAVX2(&block[0], done)
	return done, sum, weighted
}

// rankVectors reports whether it did the work of Ranks.
func rankVectors(ranks, keys *[MostRanked]int64, n int) bool {
	if useAVX2 {
		rankAVX2(&ranks[0], &keys[0], len(keys[:n]))
	}
	return useAVX2
}

// risesVectors compares the numbers in the first done bytes of a table with those that follow them.
func risesVectors(table []byte) (done int, rises bool) {
	if !useAVX2 || len(table) < vectorSize+4 {
		return 0, true
	}
	done = (len(table) - 4) &^ (vectorSize - 1)
	return done, risesAVX2(&table[0], done)
}

// divideVectors returns how many quotients it set, and the union of the bits of their dividends.
func divideVectors(quotients []int64, table []byte, origin int64, shift int) (done int, remainders int64) {
	if !useAVX2 || len(quotients) < 4 {
		return 0, 0
	}
	done = len(quotients) &^ 3
	return done, divideAVX2(&quotients[0], &table[0], done, origin, shift)
}

// findVectors returns how many numbers it compared, and their bits.
func findVectors(data []byte, wanted uint32) (done int, found uint64) {
	if !useAVX2 || len(data) < vectorSize {
		return 0, 0
	}
	done = len(data) / 4 &^ 7
	return done, findAVX2(&data[0], done, wanted)
}

//go:noescape
func findAVX2(data *byte, n int, wanted uint32) (found uint64)

//go:noescape
func risesAVX2(table *byte, n int) bool

//go:noescape
func divideAVX2(quotients *int64, table *byte, n int, origin int64, shift int) (remainders int64)

//go:noescape
func rankAVX2(ranks, keys *int64, n int)

//go:noescape
func swapAVX2(dst, src *byte, n, size int)

//go:noescape
func adlerAVX2(data *byte, n int) (sum, weighted uint32)

//go:noescape
func shuffle2AVX2(planes, values *byte, n int)

//go:noescape
func shuffle4AVX2(planes, values *byte, n int)

//go:noescape
func shuffle8AVX2(planes, values *byte, n int)

//go:noescape
func unshuffle2AVX2(planes, values *byte, n int)

//go:noescape
func unshuffle4AVX2(planes, values *byte, n int)

//go:noescape
func unshuffle8AVX2(planes, values *byte, n int)
