package expr

import (
	"maps"
	"math"
	"slices"
)

// A function checks a call, given its arguments.
type function func(c *checker, t *term, args []*node) (*node, error)

// functions has, for each name, its forms with one argument and with two.
func functions() map[string][2]function {
	all := map[string][2]function{
		"len": {length},
		"any": {quantifier("|", false)},
		"all": {quantifier("&", true)},
		"sum": {sum},
		"min": {extreme(smaller), pairwise(smaller)},
		"max": {extreme(larger), pairwise(larger)},
		"abs": {func(c *checker, t *term, args []*node) (*node, error) {
			return c.signed(t, args[0], absolute, math.Abs)
		}},
		"pow": {nil, func(c *checker, t *term, args []*node) (*node, error) { return c.power(t, args[0], args[1]) }},

		"atan2":    {nil, pairwise(operation{floats: math.Atan2})},
		"hypot":    {nil, pairwise(operation{floats: math.Hypot})},
		"isnan":    {predicate(math.IsNaN)},
		"isinf":    {predicate(func(f float64) bool { return math.IsInf(f, 0) })},
		"isfinite": {predicate(func(f float64) bool { return math.Abs(f) <= math.MaxFloat64 })},
	}
	for name, f := range map[string]func(float64) float64{
		"sqrt": math.Sqrt, "cbrt": math.Cbrt, "exp": math.Exp, "log": math.Log, "log2": math.Log2, "log10": math.Log10,
		"sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "asin": math.Asin, "acos": math.Acos, "atan": math.Atan,
		"sinh": math.Sinh, "cosh": math.Cosh, "tanh": math.Tanh, "asinh": math.Asinh, "acosh": math.Acosh, "atanh": math.Atanh,
		"floor": math.Floor, "ceil": math.Ceil, "round": math.RoundToEven,
	} {
		all[name] = [2]function{maths(f)}
	}
	return all
}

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
	forms, ok := c.functions[t.text]
	switch {
	case !ok:
		return nil, c.errorAt(t.at, "there is no function %.80q%s", t.text, suggest(t.text, slices.Sorted(maps.Keys(c.functions))))
	case 0 < len(args) && len(args) <= len(forms) && forms[len(args)-1] != nil:
		return forms[len(args)-1](c, t, args)
	case forms[0] == nil:
		return nil, c.errorAt(t.at, "%s takes two arguments", t.text)
	case forms[1] == nil:
		return nil, c.errorAt(t.at, "%s takes one argument", t.text)
	}
	return nil, c.errorAt(t.at, "%s takes one list or two numbers", t.text)
}

func maths(f func(float64) float64) function {
	return func(c *checker, t *term, args []*node) (*node, error) {
		k := precision(args[0].typ, args[0].typ)
		return mapped(asFloat(args[0], k), k, func(a item) item { return k.round(f(a.float())) }), c.need(t, double, args...)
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
