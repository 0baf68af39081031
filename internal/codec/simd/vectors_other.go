//go:build !amd64 || purego

package simd

func swapVectors(_, _ []byte, _ int) int { return 0 }

func shuffleVectors(_, _ []byte, _, _ int) int { return 0 }

func unshuffleVectors(_, _ []byte, _, _ int) int { return 0 }

func adlerVectors([]byte) (done int, sum, weighted uint32) { return 0, 0, 0 }

func rankVectors(_, _ *[MostRanked]int64, _ int) bool { return false }

func risesVectors([]byte) (done int, rises bool) { return 0, true }

func divideVectors(_ []int64, _ []byte, _ int64, _ int) (done int, remainders int64) { return 0, 0 }

func findVectors([]byte, uint32) (done int, found uint64) { return 0, 0 }
