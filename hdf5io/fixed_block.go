package hdf5io

import "math/bits"

// RFC 1951, 3.2.5 and 3.2.6: a deflate block with the fixed codes. Where the matches are known without a search,
// writing such a block is much quicker than having the library build Huffman codes.

const (
	shortestMatch = 3
	endOfBlock    = 256
	// longestMatchSymbol stands for a match of longestMatch bytes.
	longestMatchSymbol = 285
)

// fixedBlock appends one block to a deflater's stream.
type fixedBlock struct {
	out     *deflater
	pending uint64 // the bits that have not been appended yet
	used    int    // how many those are
}

func (d *deflater) startFixedBlock() fixedBlock {
	const notFinalAndFixed = 0b010
	return fixedBlock{out: d, pending: notFinalAndFixed, used: 3}
}

// put appends the low bits of a value, the lowest first.
func (b *fixedBlock) put(value uint, width int) {
	b.pending |= uint64(value) << b.used
	b.used += width
	if b.used >= 32 {
		le.PutUint32(b.out.grow(4), uint32(b.pending))
		b.pending >>= 32
		b.used -= 32
	}
}

// code appends a Huffman code, whose highest bit goes first.
func (b *fixedBlock) code(value uint, width int) {
	b.put(bits.Reverse(value)>>(bits.UintSize-width), width)
}

// symbol appends a literal byte, the end of the block, or the start of a match.
func (b *fixedBlock) symbol(s uint) {
	switch {
	case s < 144:
		b.code(0x30+s, 8)
	case s < 256:
		b.code(0x190+s-144, 9)
	case s < 280:
		b.code(s-256, 7)
	default:
		b.code(0xc0+s-280, 8)
	}
}

func (b *fixedBlock) match(length, distance int) {
	if length == longestMatch {
		b.symbol(longestMatchSymbol)
	} else {
		n := uint(length - shortestMatch)
		extra := max(bits.Len(n)-3, 0)
		b.symbol(endOfBlock + 1 + 4*uint(extra) + n>>extra)
		b.put(n&(1<<extra-1), extra)
	}
	n := uint(distance - 1)
	extra := max(bits.Len(n)-2, 0)
	b.code(2*uint(extra)+n>>extra, 5)
	b.put(n&(1<<extra-1), extra)
}

// end closes the block. A stored block with the bytes of rest follows, which brings the stream to a byte boundary.
func (b *fixedBlock) end(rest []byte) {
	b.symbol(endOfBlock)
	b.put(0, 3) // not final, and stored
	for ; b.used > 0; b.used -= 8 {
		b.out.grow(1)[0] = byte(b.pending)
		b.pending >>= 8
	}
	b.out.storeBody(rest)
}

// repeat appends a plane that equals the bytes just before it, as matches that reach back by its length.
// The length must be from longestMatch to longestReach. The library would choose nearer and shorter matches.
func (d *deflater) repeat(plane []byte) {
	block := d.startFixedBlock()
	for range len(plane) / longestMatch {
		block.match(longestMatch, len(plane))
	}
	block.end(plane[len(plane)-len(plane)%longestMatch:])
}

// repeatSize returns about how many bytes repeat takes for a plane.
func repeatSize(planeSize int) int {
	const bitsEach, framing = 26, 6
	return planeSize/longestMatch*bitsEach/8 + planeSize%longestMatch + framing
}

// codeRuns appends a plane if it is a few runs of equal bytes, as the upper bytes of offsets are, and reports whether it did.
func (d *deflater) codeRuns(plane []byte) bool {
	// Beyond these limits, Huffman codes of the plane's own repay their table.
	const mostRuns, largestPlane = 24, 4 << 10
	if len(plane) > largestPlane {
		return false
	}
	var room [mostRuns]int
	lengths := room[:0]
	for rest := plane; len(rest) > 0; {
		if len(lengths) == mostRuns {
			return false
		}
		length := 1 + commonPrefix(rest[1:], rest)
		lengths = append(lengths, length)
		rest = rest[length:]
	}
	block := d.startFixedBlock()
	for _, length := range lengths {
		block.run(plane[0], length)
		plane = plane[length:]
	}
	block.end(nil)
	return true
}

// run appends one literal, and then matches that copy the byte before.
func (b *fixedBlock) run(value byte, length int) {
	b.symbol(uint(value))
	left := length - 1
	for left >= shortestMatch {
		n := min(left, longestMatch)
		b.match(n, 1)
		left -= n
	}
	for range left {
		b.symbol(uint(value))
	}
}
