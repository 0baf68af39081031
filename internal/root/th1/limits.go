package th1

import "math"

// The limits of an automatic axis decide the bin of each entry, so they follow those of ROOT 6.38 to the last bit.
// Conversions to float64 keep the compiler from fusing a product with a sum.

// automaticLimits returns the limits that ROOT gives to an axis for entries from least to most.
func automaticLimits(bins int, least, most float64) (low, high float64) {
	if least >= most {
		least--
		most++
	}
	span := most - least
	from := least - float64(0.1*span)
	if least >= 0 {
		from = max(from, 0)
	}
	to := most + float64(0.1*span)
	if most <= 0 {
		to = min(to, 0)
	}
	if step := (to - from) / float64(max(bins, 2)); !(step > 1e-200 && step < math.MaxFloat32) {
		return -1, 1
	}
	low, high = roundLimits(bins, from, to)
	return min(low, least-float64(0.01*span)), max(high, most+float64(0.01*span))
}

// roundLimits returns multiples of a round step that lie just inside a range, or around it if none do.
func roundLimits(bins int, from, to float64) (low, high float64) {
	var step float64
	for divisions := max(bins, 2); ; divisions++ {
		step = roundStep((to - from) / float64(divisions))
		if math.Abs(from/step) > 1e9 {
			return from, to
		}
		first := wholeBelow(from / step)
		last := wholeBelow(to/step + 1.00001)
		low = float64(first * step)
		high = float64(last * step)
		if bins == 1 && last-first != 1 {
			step *= 2
		}
		if bins <= 5 || 2*(last-first) != float64(bins) {
			break
		}
	}
	innerLow := low
	innerHigh := high
	if from-low >= step*1e-4 {
		innerLow += step
	}
	if high-to >= step*1e-4 {
		innerHigh -= step
	}
	if innerLow < innerHigh {
		return innerLow, innerHigh
	}
	return low, high
}

// roundStep rounds up to 1, 2 or 5 times a power of ten.
func roundStep(step float64) float64 {
	exponent := int(math.Log10(step))
	if step <= 1 {
		exponent--
	}
	mantissa := float64(step*math.Pow10(-exponent)) - 1e-10
	for _, round := range []float64{1, 2, 5} {
		if mantissa <= round {
			return float64(round * math.Pow10(exponent))
		}
	}
	return math.Pow10(exponent + 1)
}

// wholeBelow is the floor, except that it takes a negative whole number to the next one down.
func wholeBelow(x float64) float64 {
	if x < 0 {
		return math.Trunc(x) - 1
	}
	return math.Trunc(x)
}
