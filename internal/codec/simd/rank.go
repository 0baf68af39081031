package simd

// MostRanked is the longest list that [Ranks] takes.
const MostRanked = 128

// Ranks sets the first n ranks to how many of the first n keys are smaller than each. It may overwrite later ranks.
// It has no branch to mispredict, and so orders a short list more quickly than a sort.
func Ranks(ranks, keys *[MostRanked]int64, n int) {
	if n == 0 || rankVectors(ranks, keys, n) {
		return
	}
	for i, key := range keys[:n] {
		smaller := int64(0)
		for _, other := range keys[:n] {
			if other < key {
				smaller++
			}
		}
		ranks[i] = smaller
	}
}
