package hdf5io

import (
	"math"
	"math/bits"

	"github.com/klauspost/compress/flate"
)

const (
	sampleWindows = 12
	windowSize    = 64
	// A short plane has fewer windows, or sampling it would take longer than coding it.
	fewestWindows, widestStep = 4, 512

	longestReach  = 32 << 10 // of a match in deflate
	longestMatch  = 258
	historyStride = 32 // a repeat of a whole window is found even so
	seenBits      = 11

	// shortMatchLevel is the fastest level that finds most matches of four bytes.
	shortMatchLevel = 6

	// These were fitted to columns of physics data.
	noiseBits = 7.0  // a byte that holds more is not worth the time to decode it
	matchBits = 16.0 // what a match costs
)

// leastGain returns the bits that matches must save on each byte to repay the search.
// The search is slowest in varied bytes, such as the numbers between the runs of padding.
func leastGain(entropy float64) float64 { return min(max(0.25, 0.5*entropy), 1.1) }

// sampler judges a plane from a few windows spread over it.
type sampler struct {
	counts  [256]uint16
	sampled int
	seen    [1 << seenBits]int32 // by hash, where 8 bytes last occurred
}

// chooseLevel returns the quickest way to code a plane that loses little.
func (s *sampler) chooseLevel(plane []byte) int {
	if len(plane) < windowSize {
		return flate.BestSpeed
	}
	step := max(len(plane)/sampleWindows, min(len(plane)/fewestWindows, widestStep), windowSize)
	rising := s.count(plane, step)
	entropy := s.entropy()
	switch {
	case rising && entropy > 5:
		return shortMatchLevel
	case s.matchGain(plane, step) > leastGain(entropy)*float64(s.sampled):
		return flate.BestSpeed
	case entropy > noiseBits:
		return flate.NoCompression
	}
	return flate.HuffmanOnly
}

// count takes the histogram of the windows. It reports whether the bytes rise in small steps of few sizes,
// as the lowest bytes of offsets do. Such bytes look like noise, and repeat only in short pieces.
func (s *sampler) count(plane []byte, step int) (rising bool) {
	const fewSteps, largeStep = 11, 63
	clear(s.counts[:])
	s.sampled = 0
	rise := 0
	steps := uint64(0) // a bit for each size of step
	for end := step; end <= len(plane); end += step {
		window := plane[end-windowSize : end]
		for _, b := range window {
			s.counts[b]++
		}
		for i := 1; i < windowSize; i += 4 {
			size := min(window[i]-window[i-1], largeStep)
			rise += 4 * int(size)
			steps |= 1 << size
		}
		s.sampled += windowSize
	}
	return rise > s.sampled/4 && steps>>largeStep == 0 && bits.OnesCount64(steps) <= fewSteps
}

var log2 = func() (table [2*sampleWindows*windowSize + 1]float32) {
	for n := 1; n < len(table); n++ {
		table[n] = float32(math.Log2(float64(n)))
	}
	return table
}()

// entropy estimates the bits in a byte, with the Miller-Madow correction for a small sample.
func (s *sampler) entropy() float64 {
	total := float32(s.sampled) * log2[s.sampled]
	values := 0
	for _, n := range s.counts {
		total -= float32(n) * log2[n]
		values += int(min(n, 1))
	}
	return (float64(total) + float64(values-1)/(2*math.Ln2)) / float64(s.sampled)
}

// huffmanBits estimates the length of a byte's Huffman code, which is never under a bit.
func (s *sampler) huffmanBits(b byte) float64 {
	return float64(max(log2[s.sampled]-log2[s.counts[b]], 1))
}

// matchGain estimates the bits that matches would save in the windows, over Huffman codes alone.
func (s *sampler) matchGain(plane []byte, step int) (gain float64) {
	clear(s.seen[:])
	noted := 0
	for end := step; end <= len(plane); end += step {
		start := end - windowSize
		for noted = max(noted, start-longestReach); noted < start; noted += historyStride {
			s.seen[hash8(le.Uint64(plane[noted:]))] = int32(noted)
		}
		gain += s.windowGain(plane, start, end)
	}
	return gain
}

func hash8(word uint64) uint64 { return word * 0x9e3779b97f4a7c15 >> (64 - seenBits) }

func (s *sampler) windowGain(plane []byte, start, end int) (gain float64) {
	covered := start
	for i := start; i < min(end, len(plane)-7); i++ {
		word := le.Uint64(plane[i:])
		slot := &s.seen[hash8(word)]
		earlier := int(*slot)
		*slot = int32(i)
		if le.Uint64(plane[earlier:]) != word || earlier >= i || i-earlier > longestReach {
			continue
		}
		from := i
		for from > covered && earlier > 0 && plane[from-1] == plane[earlier-1] {
			from--
			earlier--
		}
		length := commonPrefix(plane[from:min(from+longestMatch, len(plane))], plane[earlier:])
		covered = min(from+length, end)
		// Only the share of the match that is inside the window counts. The coder also takes matches that lose.
		gain += float64(covered-from) * (s.huffmanBits(plane[i]) - matchBits/float64(length))
		i = max(i, covered-1)
	}
	return gain
}

// commonPrefix returns how many bytes at the start of a are also those of b, which is no shorter.
func commonPrefix(a, b []byte) int {
	n := 0
	for ; n+8 <= len(a); n += 8 {
		if differ := le.Uint64(a[n:]) ^ le.Uint64(b[n:]); differ != 0 {
			return n + bits.TrailingZeros64(differ)/8
		}
	}
	for n < len(a) && a[n] == b[n] {
		n++
	}
	return n
}
