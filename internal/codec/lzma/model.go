package lzma

import "unsafe"

// prob is the probability of a 0 bit, in units of 2^-probBits.
type prob uint16

const (
	probBits  = 11
	probEven  = 1 << (probBits - 1)
	adaptBits = 5

	// The state sums up the last few packets. Those below firstMatchState follow a literal.
	states          = 12
	firstMatchState = 7

	maxPositionBits = 4
	positions       = 1 << maxPositionBits

	minMatch = 2
	maxMatch = minMatch + 8 + 8 + 255

	// A distance is a slot, which gives its two highest bits and their place, then the lower bits.
	// Slots below firstNearSlot have no lower bits. In slots below firstFarSlot all are modelled,
	// and in the others only the last alignBits.
	firstNearSlot = 4
	firstFarSlot  = 14
	alignBits     = 4

	// Each literal context has a plain tree, then two probabilities a node for predicted bits.
	byteProbs      = 0x100
	literalProbs   = 3 * byteProbs
	maxContextBits = 4
)

// model holds all probabilities. A tree has its root at index 1, and the children of n at 2n and 2n+1.
type model struct {
	isMatch    [states][positions]prob
	isRep0Long [states][positions]prob
	isRep      [states]prob
	isNotRep0  [states]prob
	isNotRep1  [states]prob
	isNotRep2  [states]prob

	matchLength, repLength lengthModel

	slot  [4][64]prob // by match length
	near  [firstFarSlot - firstNearSlot][32]prob
	align [1 << alignBits]prob

	// literal is last: a reset skips the unused contexts, and the assembly may read past any other tree.
	literal [literalProbs << maxContextBits]prob
}

type lengthModel struct {
	isNotShort, isLong prob
	short, medium      [positions][8]prob
	long               [256]prob
}

// reset makes every bit even, for a stream with the given number of literal contexts.
func (m *model) reset(contexts int) {
	fixed := int(unsafe.Offsetof(m.literal) / unsafe.Sizeof(prob(0)))
	all := unsafe.Slice((*prob)(unsafe.Pointer(m)), fixed+contexts*literalProbs)
	all[0] = probEven
	for n := 1; n < len(all); n *= 2 {
		copy(all[n:], all[:n])
	}
}
