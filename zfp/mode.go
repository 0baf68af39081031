package zfp

import (
	"errors"
	"fmt"
	"math"
)

// A Mode says how much of each block is kept. [New] checks its argument.
type Mode struct {
	kind  modeKind
	value float64
}

type modeKind int

const (
	rateMode modeKind = iota + 1
	precisionMode
	accuracyMode
	reversibleMode
)

// Rate spends a fixed number of bits on each value, above 0 and at most 128.
// A block gets a whole number of bits, and at least enough for its exponent.
func Rate(bits float64) Mode { return Mode{rateMode, bits} }

// Precision keeps 1 to 64 bit planes of each block, which bounds the error
// of floats relative to the largest value in their block.
func Precision(planes int) Mode { return Mode{precisionMode, float64(planes)} }

// Accuracy bounds the absolute error of floats by the largest power of two that is
// not above tolerance. Integers keep all their bit planes, whatever the tolerance.
func Accuracy(tolerance float64) Mode { return Mode{accuracyMode, tolerance} }

// Reversible loses nothing.
func Reversible() Mode { return Mode{kind: reversibleMode} }

// limits are the four "expert" parameters that every mode comes down to.
type limits struct {
	minBits, maxBits int // the size of a block
	maxPlanes        int
	minExponent      int // the place of the last bit that matters; below leastExponent, reversible
}

const (
	anyBits       = 16658 // no block is larger
	allPlanes     = 64
	leastExponent = -1074 // of the smallest float64
	maxRate       = 128
)

var unlimited = limits{minBits: 1, maxBits: anyBits, maxPlanes: allPlanes, minExponent: leastExponent}

func (l limits) withBits(n int) limits {
	l.minBits = n
	l.maxBits = n
	return l
}
func (l limits) withPlanes(n int) limits {
	l.maxPlanes = n
	return l
}

func (l limits) withExponent(e int) limits {
	l.minExponent = e
	return l
}

func (l limits) reversible() bool { return l.minExponent < leastExponent }
func (l limits) fixedRate() bool  { return l.minBits == l.maxBits }

// limits resolves the mode for blocks of blockLen values.
func (m Mode) limits(t Type, blockLen int) (limits, error) {
	switch v := m.value; m.kind {
	case rateMode:
		if !(v > 0 && v <= maxRate) {
			return limits{}, fmt.Errorf("rate %v is not above 0 and at most %d", v, maxRate)
		}
		return unlimited.withBits(max(int(math.Round(v*float64(blockLen))), 1+t.exponentBits())), nil
	case precisionMode:
		if v < 1 || v > allPlanes {
			return limits{}, fmt.Errorf("precision %v is not from 1 to %d", v, allPlanes)
		}
		return unlimited.withPlanes(int(v)), nil
	case accuracyMode:
		if !(v >= 0 && v <= math.MaxFloat64) {
			return limits{}, fmt.Errorf("tolerance %v is negative or not finite", v)
		}
		return unlimited.withExponent(max(math.Ilogb(v), leastExponent)), nil
	case reversibleMode:
		return unlimited.withExponent(leastExponent - 1), nil
	}
	return limits{}, errors.New("no mode")
}

// preambleBits is the most that a block holds before its bit planes.
func (l limits) preambleBits(t Type) int {
	n := 0
	if t.isFloat() {
		n = 1 + t.exponentBits()
	}
	if l.reversible() {
		n += planeCountBits(t.bits())
		if t.isFloat() {
			n++
		}
	}
	return n
}

// validate checks limits that come from a header.
func (l limits) validate(t Type) error {
	switch {
	case l.minBits > l.maxBits || l.maxPlanes > allPlanes:
		return malformed("blocks of %d to %d bits and %d bit planes", l.minBits, l.maxBits, l.maxPlanes)
	case l.maxBits < l.preambleBits(t):
		return unsupported("blocks of %d bits, too few for %v", l.maxBits, t)
	case l.reversible() && t.isFloat() && l.minBits > 1:
		// zfp 1.0 leaves blocks of zeros unpadded here, and then misreads its own stream.
		return unsupported("reversible floats with a least block size")
	}
	return nil
}

// guardPlanes is how many bit planes the inverse transform can spoil.
func guardPlanes(dims int) int { return 2 * (dims + 1) }

// Mode returns a mode that gives the same streams as the codec. For expert parameters there is none, and it returns the zero Mode.
func (c *Codec) Mode() Mode {
	l := c.limits
	blockLen := c.grid.blockLen()
	for _, m := range []Mode{
		Reversible(), Precision(l.maxPlanes), Accuracy(math.Ldexp(1, l.minExponent)), Rate(float64(l.maxBits) / float64(blockLen)),
	} {
		if resolved, err := m.limits(c.typ, blockLen); err == nil && resolved == l {
			return m
		}
	}
	return Mode{}
}
