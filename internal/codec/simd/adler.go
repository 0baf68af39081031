package simd

// Adler32 returns the checksum of RFC 1950.
func Adler32(data []byte) uint32 {
	const (
		modulus = 65521
		// The weighted sum of a block fits in 32 bits.
		blockSize = 4096
	)
	a := uint64(1)
	b := uint64(0)
	for len(data) > 0 {
		block := data[:min(len(data), blockSize)]
		data = data[len(block):]

		done, sum, weighted := adlerVectors(block)
		a, b = adlerWords(a+uint64(sum), b+a*uint64(done)+uint64(weighted), block[done:])
		a %= modulus
		b %= modulus
	}
	return uint32(b<<16 | a)
}

// adlerWords adds data to the two sums, without reducing them.
func adlerWords(a, b uint64, data []byte) (uint64, uint64) {
	// Multiplying four 16-bit lanes by these leaves their weighted sum in the highest.
	const (
		ones        = 0x0001000100010001
		evenWeights = 0x0008000600040002
		oddWeights  = 0x0007000500030001
	)
	for ; len(data) >= 8; data = data[8:] {
		w := le.Uint64(data)
		even := w & evenBytes
		odd := w >> 8 & evenBytes
		b += 8*a + (even*evenWeights+odd*oddWeights)>>48
		a += (even + odd) * ones >> 48
	}
	for _, c := range data {
		a += uint64(c)
		b += a
	}
	return a, b
}
