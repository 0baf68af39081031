package expr

import (
	"maps"
	"math"
	"slices"
	"sync"

	"example.org/root2h5/schema"
)

// A function checks a call, given its arguments.
type function func(c *checker, t *term, args []*node) (*node, error)

// forms has the forms of a function by their number of arguments.
type forms map[int]function

// anyNumber stands for one argument or more.
const anyNumber = -1

// functions has every function but total, whose argument is not an expression.
var functions = sync.OnceValue(func() map[string]forms {
	all := map[string]forms{
		"len":    {1: length},
		"any":    {1: quantifier("|", false)},
		"all":    {1: quantifier("&", true)},
		"sum":    {1: sum},
		"min":    {1: extreme(smaller), 2: pairwise(smaller)},
		"max":    {1: extreme(larger), 2: pairwise(larger)},
		"argmin": {1: placeOf(less)},
		"argmax": {1: placeOf(greater)},
		"range":  {1: rangeOf, 2: rangeOf},
		"where":  {3: where},
		"abs": {1: func(c *checker, t *term, args []*node) (*node, error) {
			return c.signed(t, args[0], absolute, math.Abs)
		}},
		"pow": {2: func(c *checker, t *term, args []*node) (*node, error) { return c.power(t, args[0], args[1]) }},

		"atan2":    {2: pairwise(operation{floats: math.Atan2})},
		"hypot":    {2: pairwise(operation{floats: math.Hypot})},
		"isnan":    {1: predicate(math.IsNaN)},
		"isinf":    {1: predicate(func(f float64) bool { return math.IsInf(f, 0) })},
		"isfinite": {1: predicate(func(f float64) bool { return math.Abs(f) <= math.MaxFloat64 })},
		"float16":  {1: float16},

		"follow":      {1: follow, 2: follow},
		"isAvailable": {1: isAvailable, 2: isAvailable},

		"deltaPhi":  {2: deltaPhi},
		"deltaR":    {2: deltaR},
		"minDeltaR": {2: minDeltaR},
		"mass":      {anyNumber: ofSum(fourMomentum.mass, true)},
		"pt":        {anyNumber: ofSum(fourMomentum.pt, false)},
		"eta":       {anyNumber: ofSum(fourMomentum.eta, false)},
		"phi":       {anyNumber: ofSum(fourMomentum.phi, false)},
	}
	for k := schema.Bool; k <= schema.Float64; k++ {
		all[k.String()] = forms{1: cast(k)}
	}
	for name, f := range map[string]func(float64) float64{
		"sqrt": math.Sqrt, "cbrt": math.Cbrt, "exp": math.Exp, "log": math.Log, "log2": math.Log2, "log10": math.Log10,
		"sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "asin": math.Asin, "acos": math.Acos, "atan": math.Atan,
		"sinh": math.Sinh, "cosh": math.Cosh, "tanh": math.Tanh, "asinh": math.Asinh, "acosh": math.Acosh, "atanh": math.Atanh,
		"floor": math.Floor, "ceil": math.Ceil, "round": math.RoundToEven,
	} {
		all[name] = forms{1: maths(f)}
	}
	return all
})

var (
	smaller = operation{preferring(less), func(a, b float64) float64 { return min(a, b) }}
	larger  = operation{preferring(greater), func(a, b float64) float64 { return max(a, b) }}
)

func preferring(o order) func(a, b item) item {
	return func(a, b item) item {
		if orderInts(a, b) == o {
			return a
		}
		return b
	}
}

func (c *checker) call(t *term, args []*node) (*node, error) {
	known, ok := functions()[t.text]
	switch {
	case !ok:
		return nil, c.errorAt(t.at, "there is no function %.80q%s", t.text, suggest(t.text, slices.Sorted(maps.Keys(functions()))))
	case known[len(args)] != nil:
		return known[len(args)](c, t, args)
	case known[anyNumber] != nil && len(args) > 0:
		return known[anyNumber](c, t, args)
	}
	wanted := "one argument or more"
	switch {
	case t.text == "range":
		wanted = "one integer or two"
	case t.text == "follow" || t.text == "isAvailable":
		wanted = "a reference, and perhaps a label"
	case len(known) > 1:
		wanted = "one list or two numbers"
	case known[1] != nil:
		wanted = "one argument"
	case known[2] != nil:
		wanted = "two arguments"
	case known[3] != nil:
		wanted = "three arguments"
	}
	return nil, c.errorAt(t.at, "%s takes %s", t.text, wanted)
}

func maths(f func(float64) float64) function {
	return func(c *checker, t *term, args []*node) (*node, error) {
		k := precision(args[0].typ, args[0].typ)
		return mappedFloats(asFloat(args[0], k), k, f), c.need(t, double, args...)
	}
}

func predicate(f func(float64) bool) function {
	return func(c *checker, t *term, args []*node) (*node, error) {
		return mapped(asFloat(args[0], double), boolean, func(a item) item { return ofBool(f(a.float())) }), c.need(t, double, args...)
	}
}

func pairwise(op operation) function {
	return func(c *checker, t *term, args []*node) (*node, error) { return c.arithmetic(t, op, args[0], args[1]) }
}
