package lzma

import "math/bits"

// decoder decodes LZMA packets: literals, matches, and matches that repeat a recent distance.
type decoder struct {
	rangeDecoder

	// out starts where the dictionary was last emptied. Its first pos bytes are decoded.
	out []byte
	pos int

	state uint32
	// reps holds the last four distances, each less 1. reps[0] is below pos in a match state.
	reps [4]uint32

	hasProperties bool
	positionMask  uint32
	// A literal's context is (pos<<8 | previous byte) & contextMask, and times contextScale
	// it is an index into model.literal.
	contextMask, contextScale uint32

	model model
}

// setProperties unpacks the numbers known as lc, lp and pb, and reports whether they are valid.
func (d *decoder) setProperties(b byte) bool {
	lc := b % 9
	lp := b / 9 % 5
	pb := b / 45
	if lc+lp > maxContextBits || pb > maxPositionBits {
		return false
	}
	d.positionMask = 1<<pb - 1
	d.contextMask = 0x100<<lp - 0x100>>lc
	d.contextScale = literalProbs >> 8 << lc
	return true
}

func (d *decoder) resetState() {
	d.state = 0
	d.reps = [4]uint32{}
	d.model.reset(1 << bits.OnesCount32(d.contextMask))
}

// decodePortable decodes packets up to end, and reports whether they are valid and stop exactly there.
func (d *decoder) decodePortable(end int) bool {
	out := d.out[:end]
	for d.pos < end {
		position := uint32(d.pos) & d.positionMask
		if !d.flag(&d.model.isMatch[d.state][position]) {
			out[d.pos] = d.literal()
			d.pos++
			continue
		}
		length := d.match(position)
		if uint(d.reps[0]) >= uint(d.pos) || length > end-d.pos {
			return false
		}
		repeat(out[d.pos-int(d.reps[0])-1:d.pos+length], int(d.reps[0])+1)
		d.pos += length
	}
	return d.pos == end
}

// repeat fills b with copies of its first n bytes.
func repeat(b []byte, n int) {
	for n < len(b) {
		n += copy(b[n:], b[:n])
	}
}

var stateAfterLiteral = [states]uint8{0, 0, 0, 0, 1, 2, 3, 4, 5, 6, 4, 5}

func (d *decoder) literal() byte {
	context := uint32(d.pos) << 8
	if d.pos > 0 {
		context |= uint32(d.out[d.pos-1])
	}
	probs := (*[literalProbs]prob)(d.model.literal[context&d.contextMask*d.contextScale:])
	followsLiteral := d.state < firstMatchState
	d.state = uint32(stateAfterLiteral[d.state])
	if followsLiteral {
		return byte(d.tree(probs[:byteProbs]))
	}
	return d.predictedByte(probs, d.out[d.pos-int(d.reps[0])-1])
}

// match decodes any packet but a literal. It returns the length and leaves the distance in reps[0].
func (d *decoder) match(position uint32) int {
	m := &d.model
	reps := &d.reps
	state := d.state
	switch {
	case !d.flag(&m.isRep[state]):
		d.enterState(7, 10)
		length := d.length(&m.matchLength, position)
		*reps = [4]uint32{d.distance(length), reps[0], reps[1], reps[2]}
		return length
	case !d.flag(&m.isNotRep0[state]):
		if !d.flag(&m.isRep0Long[state][position]) {
			d.enterState(9, 11)
			return 1
		}
	case !d.flag(&m.isNotRep1[state]):
		reps[0], reps[1] = reps[1], reps[0]
	case !d.flag(&m.isNotRep2[state]):
		*reps = [4]uint32{reps[2], reps[0], reps[1], reps[3]}
	default:
		*reps = [4]uint32{reps[3], reps[0], reps[1], reps[2]}
	}
	d.enterState(8, 11)
	return d.length(&m.repLength, position)
}

func (d *decoder) enterState(afterLiteral, afterMatch uint32) {
	if d.state < firstMatchState {
		afterMatch = afterLiteral
	}
	d.state = afterMatch
}

func (d *decoder) length(m *lengthModel, position uint32) int {
	switch {
	case !d.flag(&m.isNotShort):
		return minMatch + int(d.tree(m.short[position][:]))
	case !d.flag(&m.isLong):
		return minMatch + 8 + int(d.tree(m.medium[position][:]))
	}
	return minMatch + 16 + int(d.tree(m.long[:]))
}

// distance decodes the distance, less 1, of a match of the given length.
func (d *decoder) distance(length int) uint32 {
	slot := d.tree(d.model.slot[min(length-minMatch, len(d.model.slot)-1)][:])
	if slot < firstNearSlot {
		return slot
	}
	lowBits := slot/2 - 1
	high := (2 | slot&1) << lowBits
	if slot < firstFarSlot {
		return high | reverse(d.tree(d.model.near[slot-firstNearSlot][:1<<lowBits]), lowBits)
	}
	middle := d.direct(lowBits-alignBits) << alignBits
	return high | middle | reverse(d.tree(d.model.align[:]), alignBits)
}

// reverse reverses the order of the n bits of value, where n is at most 8.
func reverse(value, n uint32) uint32 { return uint32(bits.Reverse8(uint8(value))) >> (8 - n) }
