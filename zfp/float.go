package zfp

import "math"

// headroom is the number of bits that a block's integers leave free for the sign and the transform.
const headroom = 2

func exponentBits(width int) int {
	if width == 32 {
		return 8
	}
	return 11
}

func exponentBias[W word]() int { return 1<<(exponentBits(width[W]())-1) - 1 }
func mantissaBits[W word]() int { return width[W]() - 1 - exponentBits(width[W]()) }

// asFloat reads v as the bits of a float.
func asFloat[W word](v W) float64 {
	if width[W]() == 32 {
		return float64(math.Float32frombits(uint32(v)))
	}
	return math.Float64frombits(uint64(v))
}

// powerOfTwo returns 2^e as a float as wide as W holds it: 0 or +Inf when it is out of range.
func powerOfTwo[W word](e int) float64 {
	bias := exponentBias[W]()
	mantissa := mantissaBits[W]()
	switch {
	case e > bias:
		return math.Inf(1)
	case e > -bias:
		return asFloat(W(e+bias) << mantissa)
	}
	return asFloat(W(1) << mantissa >> (1 - bias - e))
}

// commonExponent returns the least e for which all the floats are below 2^e, but
// for denormals that of the smallest normal float, and for zeros one less.
// As in zfp, NaN is passed over and Inf gives 0.
func commonExponent[W word](floats []W) int {
	infinity := W(2*exponentBias[W]()+1) << mantissaBits[W]()
	var largest W
	for _, v := range floats {
		v &^= signBit[W]()
		if v <= infinity {
			largest = max(largest, v)
		}
	}
	switch largest {
	case 0:
		return -exponentBias[W]()
	case infinity:
		return 0
	}
	return int(largest>>mantissaBits[W]()) + 1 - exponentBias[W]()
}

// toFixedPoint turns floats below 2^exponent into integers. What does not fit, which is everything
// when the scale itself overflows, becomes the most negative integer, as on x86.
func toFixedPoint[W word](integers, floats []W, exponent int) {
	scale := powerOfTwo[W](width[W]() - headroom - exponent)
	limit := -float64(signBit[W]())
	for i, v := range floats {
		if scaled := asFloat(v) * scale; math.Abs(scaled) < limit {
			integers[i] = W(scaled)
		} else {
			integers[i] = signBit[W]()
		}
	}
}

func fromFixedPoint[W word](floats, integers []W, exponent int) {
	scale := powerOfTwo[W](exponent + headroom - width[W]())
	for i, v := range integers {
		if width[W]() == 32 {
			floats[i] = W(math.Float32bits(float32(v) * float32(scale)))
		} else {
			floats[i] = W(math.Float64bits(float64(v) * scale))
		}
	}
}

// flipNegatives turns the bits of floats into integers that sort as the floats do, and back.
func flipNegatives[W word](block []W) {
	for i, v := range block {
		if v < 0 {
			block[i] = v ^ ^signBit[W]()
		}
	}
}
