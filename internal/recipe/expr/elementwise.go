package expr

import (
	"cmp"

	"example.org/root2h5/internal/pool"
)

// combined returns the type of an operation on two others.
func combined(a, b typ, k kind) typ {
	constant := a.constant && b.constant
	return typ{
		kind: k, depth: max(a.depth, b.depth), constant: constant, counter: cmp.Or(a.counter, b.counter),
		yields: constant || k == boolean || k == integer && a.yields && b.yields,
	}
}

// mapped returns the node that applies f to each item.
func mapped(x *node, k kind, f func(item) item) *node {
	return &node{typ: combined(x.typ, x.typ, k), evaluate: func(r *run) value {
		v := r.evaluate(x)
		for i, a := range v.items {
			v.items[i] = f(a)
		}
		return v
	}}
}

// mappedFloats is mapped for floats.
func mappedFloats(x *node, k kind, f func(float64) float64) *node {
	return &node{typ: combined(x.typ, x.typ, k), evaluate: func(r *run) value {
		v := r.evaluate(x)
		for i := range v.items {
			v.items[i] = k.round(f(v.items[i].float()))
		}
		return v
	}}
}

// paired returns the node that applies f to each pair of items.
func paired(t *term, a, b *node, k kind, f func(a, b item) item) *node {
	return &node{typ: combined(a.typ, b.typ, k), evaluate: func(r *run) value {
		x, y := r.broadcast(r.evaluate(a), r.evaluate(b), t.at)
		return zip(x, y, f)
	}}
}

// pairedFloats is paired for floats.
func pairedFloats(t *term, a, b *node, k kind, f func(a, b float64) float64) *node {
	return &node{typ: combined(a.typ, b.typ, k), evaluate: func(r *run) value {
		x, y := r.broadcast(r.evaluate(a), r.evaluate(b), t.at)
		calculate(x.items, y.items, t.text, k, f)
		itemPool.Put(y.items)
		return x
	}}
}

// calculate sets each of left to f of it and its partner. It has loops of its own for the four operators that take less
// time than a call.
func calculate(left, right []item, operator string, k kind, f func(a, b float64) float64) {
	left = left[:len(right)]
	switch operator {
	case "+":
		for i := range right {
			left[i] = k.round(left[i].float() + right[i].float())
		}
	case "-":
		for i := range right {
			left[i] = k.round(left[i].float() - right[i].float())
		}
	case "*":
		for i := range right {
			left[i] = k.round(left[i].float() * right[i].float())
		}
	case "/":
		for i := range right {
			left[i] = k.round(left[i].float() / right[i].float())
		}
	default:
		for i := range right {
			left[i] = k.round(f(left[i].float(), right[i].float()))
		}
	}
}

func zip(x, y value, f func(a, b item) item) value {
	for i, b := range y.items {
		x.items[i] = f(x.items[i], b)
	}
	itemPool.Put(y.items)
	return x
}

// checked makes an error of any integer result that is not defined.
func checked(t *term, x *node) *node {
	problem := "the result of " + t.text + " has more than 64 bits"
	switch t.text {
	case "%":
		problem = "% by zero"
	case "<<", ">>":
		problem = "the shift is not from 0 to 63, or its result has more than 64 bits"
	}
	return &node{typ: x.typ, evaluate: func(r *run) value {
		v := r.evaluate(x)
		for i, a := range v.items {
			if !a.defined() {
				r.abortItem(v.lists, i, t.at, problem)
				v.items[i] = item{}
			}
		}
		return v
	}}
}

// logic returns the node of && or ||. Its right side cannot fail an event in which the left decides every item.
func logic(t *term, a, b *node) *node {
	decisive := ofBool(t.text == "||")
	join := operations[t.text[:1]].ints
	return &node{typ: combined(a.typ, b.typ, boolean), evaluate: func(r *run) value {
		x := r.evaluate(a)
		y := r.evaluateUnless(r.decided(x, decisive), b)
		x, y = r.broadcast(x, y, t.at)
		return zip(x, y, join)
	}}
}

// decided returns 1 for each event whose items are all decisive, and 0 for the others.
func (r *run) decided(v value, decisive item) []int64 {
	decided := pool.Int64s.Get(len(r.idle))
	for event := range decided {
		start, end := span(v.lists, event)
		all := uint64(1)
		for _, a := range v.items[start:end] {
			all &= ^(a.low ^ decisive.low)
		}
		decided[event] = int64(all)
	}
	return decided
}
