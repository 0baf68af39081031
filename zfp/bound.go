package zfp

import "math"

// Check reports whether every decoded value is within the mode's bound of its original,
// and returns the largest absolute error. The bound for a block of d dimensions is:
//
//   - Reversible: none of its bits differ.
//   - Accuracy: the tolerance, rounded down to a power of two. For integers too.
//   - Precision p: 2^(e-p+2d+2), which is the accuracy that would keep as many planes. For floats,
//     2^e is the least normal power of two above the block's magnitudes; for integers, e is 30 or 62.
//     A precision of 64 is stored like a tolerance of 0, and is held to that.
//   - Rate: that of the precision which fits in the block whatever its values are.
//     That is 1 to 4 planes less than the rate, so a low rate promises next to nothing.
//   - Expert parameters: the loosest of the above that applies.
//
// A NaN or an Inf on either side fails in every mode, with an error of +Inf.
// So does a slice that is not [Codec.Size] bytes long.
func (c *Codec) Check(original, decoded []byte) (worst float64, ok bool) {
	switch {
	case len(original) != c.Size() || len(decoded) != c.Size():
		return math.Inf(1), false
	case c.typ.Size() == 4:
		return checkArray[int32](c, original, decoded)
	}
	return checkArray[int64](c, original, decoded)
}

func checkArray[W word](c *Codec, original, decoded []byte) (worst float64, ok bool) {
	float := c.typ.isFloat()
	exact := c.limits.reversible()
	planes, limited := c.surePlanes()
	tolerance := 0.0
	if c.limits.minExponent > leastExponent {
		tolerance = powerOfTwo[int64](c.limits.minExponent)
	}
	block := make([]W, maxBlockLen)[:c.grid.blockLen()]
	ok = true
	for indices := range c.grid.blocks() {
		gather(block, original, indices)
		bound := tolerance
		if limited {
			exponent := width[W]() - headroom
			if float {
				exponent = commonExponent(block)
			}
			bound = max(bound, powerOfTwo[int64](exponent-planes+guardPlanes(c.grid.dims)))
		}
		for place, want := range block {
			got := load[W](decoded, indices[place])
			miss := distance(want, got, float)
			if !(miss <= math.MaxFloat64) {
				return math.Inf(1), false
			}
			if miss > worst {
				worst = miss
			}
			if miss > bound || exact && got != want {
				ok = false
			}
		}
	}
	return worst, ok
}

// surePlanes returns the number of bit planes that every block may keep,
// and whether the mode limits them or the block's size at all.
func (c *Codec) surePlanes() (planes int, limited bool) {
	l := c.limits
	n := c.grid.blockLen()
	// A plane takes at most a bit for each value, and all planes together n-1 more for announcing ones.
	fitting := max(0, l.maxBits-l.preambleBits(c.typ)-(n-1)) / n
	return min(l.maxPlanes, fitting, c.typ.bits()), l.maxPlanes < allPlanes || l.maxBits < anyBits || l.fixedRate()
}

func distance[W word](a, b W, float bool) float64 {
	if float {
		return math.Abs(asFloat(a) - asFloat(b))
	}
	return float64(uint64(max(a, b)) - uint64(min(a, b)))
}
