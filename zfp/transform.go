package zfp

// decorrelate transforms every line of a block, along one axis after another.
func decorrelate[W word](block []W, reversible bool) {
	for step := 1; step < len(block); step *= blockSide {
		for line := range len(block) / blockSide {
			a, b, c, d := lineOf(block, line, step)
			if reversible {
				*a, *b, *c, *d = differences(*a, *b, *c, *d)
			} else {
				*a, *b, *c, *d = frequencies(*a, *b, *c, *d)
			}
		}
	}
}

// correlate undoes decorrelate: exactly if it is reversible, otherwise up to the last bits.
func correlate[W word](block []W, reversible bool) {
	for step := len(block) / blockSide; step > 0; step /= blockSide {
		for line := range len(block) / blockSide {
			a, b, c, d := lineOf(block, line, step)
			if reversible {
				*a, *b, *c, *d = fromDifferences(*a, *b, *c, *d)
			} else {
				*a, *b, *c, *d = fromFrequencies(*a, *b, *c, *d)
			}
		}
	}
}

// lineOf returns one of the lines of a block whose values are step apart.
func lineOf[W word](block []W, line, step int) (a, b, c, d *W) {
	i := line&(step-1) + line&^(step-1)*blockSide
	return &block[i], &block[i+step], &block[i+2*step], &block[i+3*step]
}

// frequencies is ZFP's near relative of the cosine transform. The format fixes
// each rounding, and sums wrap around.
func frequencies[W word](a, b, c, d W) (constant, linear, quadratic, cubic W) {
	outer, outerSlope := split(a, d)
	inner, innerSlope := split(c, b)
	constant, quadratic = split(outer, inner)
	cubic, linear = split(outerSlope, innerSlope)
	cubic += linear >> 1
	return constant, linear - cubic>>1, quadratic, cubic
}

func fromFrequencies[W word](constant, linear, quadratic, cubic W) (a, b, c, d W) {
	linear += cubic >> 1
	outerSlope, innerSlope := join(cubic-linear>>1, linear)
	outer, inner := join(constant, quadratic)
	c, b = join(inner, innerSlope)
	a, d = join(outer, outerSlope)
	return a, b, c, d
}

// split returns the mean of two values, and how far the second is above it.
func split[W word](p, q W) (mean, excess W) {
	mean = (p + q) >> 1
	return mean, q - mean
}

func join[W word](mean, excess W) (p, q W) { return mean - excess, mean + excess }

// differences returns the forward differences of orders 0 to 3.
func differences[W word](a, b, c, d W) (W, W, W, W) {
	return a, b - a, c - 2*b + a, d - 3*(c-b) - a
}

func fromDifferences[W word](a, first, second, third W) (W, W, W, W) {
	return a, a + first, a + 2*first + second, a + 3*(first+second) + third
}

// negativePlaces are the digits of base -2 that count negatively.
const negativePlaces = 0xaaaaaaaaaaaaaaaa

// toNegabinary returns the digits of v in base -2, where small values of either sign begin with zeros.
func toNegabinary[W word](v W) uint64 {
	return ((uint64(v) + negativePlaces) ^ negativePlaces) & lowBits(width[W]())
}

func fromNegabinary[W word](digits uint64) W { return W((digits ^ negativePlaces) - negativePlaces) }
