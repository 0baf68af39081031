package expr

import (
	"bytes"
	"math"
)

// operation is arithmetic on two numbers. It is done in floats if either is one, or if it has no ints.
type operation struct {
	ints   func(a, b item) item
	floats func(a, b float64) float64
}

var operations = map[string]operation{
	"+":  {add, func(a, b float64) float64 { return a + b }},
	"-":  {subtract, func(a, b float64) float64 { return a - b }},
	"*":  {multiply, func(a, b float64) float64 { return a * b }},
	"/":  {nil, func(a, b float64) float64 { return a / b }},
	"%":  {modulo, floatModulo},
	"**": {nil, math.Pow},
	"&":  {func(a, b item) item { return item{a.low & b.low, a.high & b.high} }, nil},
	"|":  {func(a, b item) item { return item{a.low | b.low, a.high | b.high} }, nil},
	"<<": {shiftLeft, nil},
	">>": {shiftRight, nil},
}

var comparisons = map[string]order{
	"<": less, "<=": less | equal, "==": equal, ">=": greater | equal, ">": greater, "!=": less | greater | unordered,
}

func floatModulo(a, b float64) float64 {
	rest := math.Mod(a, b)
	if rest != 0 && rest < 0 != (b < 0) {
		return rest + b
	}
	return math.Copysign(rest, b)
}

func (c *checker) unary(t *term, x *node) (*node, error) {
	switch {
	case t.text == "+":
		return x, c.need(t, double, x)
	case t.text == "-":
		return c.signed(t, x, negate, func(f float64) float64 { return -f })
	case t.text == "~" && x.kind != boolean:
		return mapped(x, integer, func(a item) item { return item{^a.low, ^a.high} }), c.need(t, integer, x)
	}
	return mapped(x, boolean, func(a item) item { return item{low: a.low ^ 1} }), c.need(t, boolean, x)
}

// signed checks a change of sign, which leaves an integer an integer.
func (c *checker) signed(t *term, x *node, ints func(item) item, floats func(float64) float64) (*node, error) {
	if x.kind.isFloat() {
		return mappedFloats(x, x.kind, floats), nil
	}
	return checked(t, mapped(x, integer, ints)), c.need(t, double, x)
}

func (c *checker) binary(t *term, a, b *node) (*node, error) {
	switch families[t.text] {
	case logicFamily:
		return logic(t, a, b), c.need(t, boolean, a, b)
	case comparisonFamily:
		return c.compare(t, a, b)
	case powerFamily:
		return c.power(t, a, b)
	case bitFamily:
		if a.kind == boolean && b.kind == boolean && (t.text == "&" || t.text == "|") {
			return paired(t, a, b, boolean, operations[t.text].ints), nil
		}
	}
	return c.arithmetic(t, operations[t.text], a, b)
}

func (c *checker) power(t *term, base, exponent *node) (*node, error) {
	op := operations["**"]
	if t.args[1].form == numberForm { // and so is not negative
		op.ints = power
	}
	return c.arithmetic(t, op, base, exponent)
}

func (c *checker) arithmetic(t *term, op operation, a, b *node) (*node, error) {
	if op.floats == nil || op.ints != nil && a.kind <= integer && b.kind <= integer {
		return checked(t, paired(t, a, b, integer, op.ints)), c.need(t, integer, a, b)
	}
	k := precision(a.typ, b.typ)
	return pairedFloats(t, asFloat(a, k), asFloat(b, k), k, op.floats), c.need(t, double, a, b)
}

// precision returns the kind of float in which numpy would combine two numbers.
func precision(a, b typ) kind {
	if a.kind == single && (b.kind == single || b.yields) || b.kind == single && a.yields {
		return single
	}
	return double
}

func (k kind) round(f float64) item {
	if k == single {
		f = float64(float32(f))
	}
	return ofFloat(f)
}

func (k kind) rounding(f func(a, b float64) float64) func(a, b item) item {
	return func(a, b item) item { return k.round(f(a.float(), b.float())) }
}

// asFloat converts a number to a kind of float.
func asFloat(x *node, k kind) *node {
	switch {
	case x.kind <= integer:
		return mapped(x, k, func(a item) item { return k.round(a.toFloat()) })
	case x.kind == double && k == single:
		return mapped(x, k, func(a item) item { return k.round(a.float()) })
	}
	return x
}

func (c *checker) compare(t *term, a, b *node) (*node, error) {
	if (a.kind == text || b.kind == text) && (t.text == "==" || t.text == "!=") {
		if a.kind != b.kind {
			return nil, c.errorAt(t.at, "%v cannot be compared with %v", a.typ, b.typ)
		}
		return compareStrings(t, a, b), nil
	}
	if a.kind.isFloat() && b.kind.isFloat() {
		k := precision(a.typ, b.typ)
		a = asFloat(a, k)
		b = asFloat(b, k)
	}
	n := paired(t, a, b, boolean, comparison(a.kind, b.kind, comparisons[t.text]))
	if t.text == "==" {
		n.matching = matching(a, b)
	}
	return n, c.need(t, double, a, b)
}

// test gives a boolean for two numbers.
type test func(x, y item) item

// comparison returns the test of whether numbers of two kinds are in one of the wanted orders.
func comparison(a, b kind, wanted order) test {
	switch {
	case a.isFloat() && b.isFloat():
		return func(x, y item) item { return ofBool(orderFloats(x, y)&wanted != 0) }
	case a.isFloat():
		wanted = wanted.mirrored()
		return func(x, y item) item { return ofBool(orderIntFloat(y, x)&wanted != 0) }
	case b.isFloat():
		return func(x, y item) item { return ofBool(orderIntFloat(x, y)&wanted != 0) }
	}
	return func(x, y item) item { return ofBool(orderInts(x, y)&wanted != 0) }
}

func compareStrings(t *term, a, b *node) *node {
	wanted := t.text == "=="
	return &node{typ: combined(a.typ, b.typ, boolean), evaluate: func(r *run) value {
		x, y := r.broadcast(r.evaluate(a), r.evaluate(b), t.at)
		return zip(x, y, func(i, j item) item {
			return ofBool(bytes.Equal(x.bytes[i.low:i.high], y.bytes[j.low:j.high]) == wanted)
		})
	}}
}
