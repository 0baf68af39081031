package expr

import (
	"cmp"
	"math"
	"math/bits"
)

// item is one value, whose kind its node knows:
//
//	boolean, integer  two's complement, from -2^64 to 2^64-1, so that int64 and uint64 mix freely: high is 0 or -1
//	float             low has the bits of a float64
//	string            from low up to high in the bytes of its column
type item struct {
	low  uint64
	high int64
}

// undefined is the result of integer arithmetic that has none.
var undefined = item{high: 1}

func ofInt(i int64) item     { return item{uint64(i), i >> 63} }
func ofFloat(f float64) item { return item{low: math.Float64bits(f)} }

func ofBool(b bool) (a item) {
	if b {
		a.low = 1
	}
	return a
}

func (a item) float() float64 { return math.Float64frombits(a.low) }
func (a item) defined() bool  { return a.high == 0 || a.high == -1 }

// toFloat returns the float64 nearest to an integer.
func (a item) toFloat() float64 {
	if a.high == 0 {
		return float64(a.low)
	}
	size := negate(a)
	return -(float64(size.low) + float64(size.high)*0x1p64)
}

func add(a, b item) item {
	low, carry := bits.Add64(a.low, b.low, 0)
	return item{low, a.high + b.high + int64(carry)}
}

func subtract(a, b item) item {
	low, borrow := bits.Sub64(a.low, b.low, 0)
	return item{low, a.high - b.high - int64(borrow)}
}

func negate(a item) item { return subtract(item{}, a) }

func absolute(a item) item {
	if a.high < 0 {
		return negate(a)
	}
	return a
}

func multiply(a, b item) item {
	high, low := bits.Mul64(a.low, b.low)
	product := item{low, int64(high) + a.high*int64(b.low) + b.high*int64(a.low)}
	// A product far out of range could wrap back into it.
	if math.Abs(a.toFloat()*b.toFloat()) > 0x1p65 {
		return undefined
	}
	return product
}

// modulo has the sign of b, as in Python.
func modulo(a, b item) item {
	if b == (item{}) {
		return undefined
	}
	if a.high == 0 && b.high == 0 {
		return item{low: a.low % b.low}
	}
	rest := absolute(a)
	divisor := absolute(b)
	if divisor.high == 0 {
		rest = item{low: bits.Rem64(uint64(rest.high), rest.low, divisor.low)}
	} else {
		rest.high = 0
	}
	if a.high < 0 {
		rest = negate(rest)
	}
	if rest != (item{}) && a.high != b.high {
		return add(rest, b)
	}
	return rest
}

// power takes an exponent that is not negative.
func power(base, exponent item) item {
	result := ofInt(1)
	for bit := bits.Len64(exponent.low) - 1; bit >= 0 && result.defined(); bit-- {
		result = multiply(result, result)
		if exponent.low>>bit&1 != 0 && result.defined() {
			result = multiply(result, base)
		}
	}
	return result
}

func shiftLeft(a, by item) item {
	if by.high != 0 || by.low > 63 {
		return undefined
	}
	return multiply(a, item{low: 1 << by.low})
}

func shiftRight(a, by item) item {
	if by.high != 0 || by.low > 63 {
		return undefined
	}
	return item{a.low>>by.low | uint64(a.high)<<(64-by.low), a.high}
}

// order is the outcome of a comparison, or a set of them.
type order uint8

const (
	less order = 1 << iota
	equal
	greater
	unordered // one side is NaN
)

func orderInts(a, b item) order {
	if a.high != b.high {
		return greater >> (1 - cmp.Compare(a.high, b.high))
	}
	return greater >> (1 - cmp.Compare(a.low, b.low))
}

func orderFloats(a, b item) order {
	x := a.float()
	y := b.float()
	switch {
	case x < y:
		return less
	case x > y:
		return greater
	case x == y:
		return equal
	}
	return unordered
}

// orderIntFloat is exact, though the integer may have no float64 of its own.
func orderIntFloat(a, b item) order {
	f := b.float()
	o := orderFloats(ofFloat(a.toFloat()), b)
	switch {
	case o != equal || math.Abs(f) < 0x1p53:
		return o
	case f == 0x1p64:
		return less
	case f == -0x1p64:
		return orderInts(a, item{high: -1})
	case f < 0:
		return orderInts(a, negate(item{low: uint64(-f)}))
	}
	return orderInts(a, item{low: uint64(f)})
}

// mirrored returns the outcomes with the sides exchanged.
func (o order) mirrored() order { return o&(equal|unordered) | o&less<<2 | o&greater>>2 }
