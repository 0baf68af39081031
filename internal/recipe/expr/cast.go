package expr

import (
	"math"

	"example.org/root2h5/schema"
)

// cast returns the function that converts numbers to a kind. A float loses its fraction on the way to an integer.
func cast(to schema.Kind) function {
	return func(c *checker, t *term, args []*node) (*node, error) {
		x := args[0]
		result := numberType(to)
		result.depth = x.depth
		result.counter = x.counter
		var evaluate func(*run) value
		switch {
		case to == schema.Bool:
			evaluate = mapped(asFloat(x, double), boolean, func(a item) item { return ofBool(a.float() != 0) }).evaluate
		case to.IsFloat():
			evaluate = asFloat(x, result.kind).evaluate
		default:
			evaluate = func(r *run) value { return r.toIntegers(t, r.evaluate(x), x.kind, to) }
		}
		return &node{typ: result, evaluate: evaluate}, c.need(t, double, x)
	}
}

func (r *run) toIntegers(t *term, v value, from kind, to schema.Kind) value {
	for i, a := range v.items {
		if from.isFloat() {
			a = truncate(a.float())
		}
		if !a.fits(to) {
			r.abortItem(v.lists, i, t.at, "the number does not fit "+t.text)
			a = item{}
		}
		v.items[i] = a
	}
	return v
}

func truncate(f float64) item {
	switch {
	case math.IsNaN(f) || math.Abs(f) >= 0x1p64:
		return undefined
	case f < 0:
		return negate(item{low: uint64(-f)})
	}
	return item{low: uint64(f)}
}

// float16 reads the low 16 bits of integers as IEEE half-precision floats, in which CMS packs its candidates.
func float16(c *checker, t *term, args []*node) (*node, error) {
	if args[0].kind != integer {
		return nil, c.errorAt(t.at, "float16 takes the integers that hold the bits of packed floats, not %v", args[0].typ)
	}
	n := mapped(args[0], single, func(a item) item { return ofFloat(unpackHalf(uint16(a.low))) })
	n.yields = false
	return n, nil
}

func unpackHalf(bits uint16) float64 {
	exponent := int(bits >> 10 & 31)
	fraction := float64(bits & 1023)
	var size float64
	switch {
	case exponent == 0:
		size = fraction * 0x1p-24
	case exponent < 31:
		size = math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		size = math.Inf(1)
	default:
		size = math.NaN()
	}
	if bits>>15 != 0 {
		return -size
	}
	return size
}
