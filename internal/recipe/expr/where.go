package expr

import (
	"slices"

	"example.org/root2h5/internal/pool"
)

// where checks where(condition, a, b).
func where(c *checker, t *term, args []*node) (*node, error) {
	condition := args[0]
	a := args[1]
	b := args[2]
	if err := c.need(t, boolean, condition); err != nil {
		return nil, err
	}
	if err := c.need(t, double, a, b); err != nil {
		return nil, err
	}
	k := max(a.kind, b.kind)
	if k.isFloat() {
		k = precision(a.typ, b.typ)
		a = asFloat(a, k)
		b = asFloat(b, k)
	}
	result := combined(combined(args[1].typ, args[2].typ, k), condition.typ, k)
	// A choice between two constants is as weak as they are.
	result.yields = result.yields || a.constant && b.constant
	if a.integerKind == b.integerKind {
		result.integerKind = a.integerKind
	}
	return &node{typ: result, evaluate: func(r *run) value {
		chosen := r.evaluate(condition)
		values := r.broadcastAll(t.at, chosen, r.evaluateSide(a, chosen, true), r.evaluateSide(b, chosen, false))
		for i, isTrue := range values[0].items {
			values[0].items[i] = values[2-isTrue.low].items[i]
		}
		itemPool.Put(values[1].items)
		itemPool.Put(values[2].items)
		return values[0]
	}}, nil
}

// evaluateSide evaluates a node so that nothing can fail where a condition is not as wanted.
func (r *run) evaluateSide(n *node, condition value, wanted bool) value {
	guards := r.guards
	r.guards = append(slices.Clip(guards), guard{condition, ofBool(wanted)})
	v := r.evaluateUnless(r.decided(condition, ofBool(!wanted)), n)
	r.guards = guards
	return v
}

// evaluateUnless evaluates a node with the events idle that have a 1 in skipped, which it recycles.
func (r *run) evaluateUnless(skipped []int64, n *node) value {
	for event, skip := range skipped {
		r.idle[event] += skip
	}
	v := r.evaluate(n)
	for event, skip := range skipped {
		r.idle[event] -= skip
	}
	pool.Int64s.Put(skipped)
	return v
}

// in checks x in [choices].
func (c *checker) in(t *term, x *node, choices []*node) (*node, error) {
	equals := &term{form: binaryForm, text: "==", at: t.at}
	var tests []test
	for i, choice := range choices {
		if !choice.constant {
			return nil, c.errorAt(t.args[i+1].at, "the list after in can hold only constants")
		}
		if x.kind == single && choice.kind == double {
			choices[i] = asFloat(choice, single)
		}
		if _, err := c.compare(equals, x, choice); err != nil {
			return nil, err
		}
		tests = append(tests, comparison(x.kind, choice.kind, equal))
	}
	return &node{typ: combined(x.typ, x.typ, boolean), evaluate: func(r *run) value {
		v := r.evaluate(x)
		found := itemPool.Get(len(v.items))
		clear(found)
		for i, choice := range choices {
			wanted := r.evaluate(choice)
			for j, a := range v.items {
				if x.kind == text {
					found[j].low |= ofBool(slices.Equal(v.bytes[a.low:a.high], wanted.bytes)).low
				} else {
					found[j].low |= tests[i](a, wanted.items[0]).low
				}
			}
			itemPool.Put(wanted.items)
		}
		itemPool.Put(v.items)
		return value{lists: v.lists, items: found}
	}}, c.need(t, text, x)
}

// maxRange limits the items that range gives for one event.
const maxRange = 1 << 16

// rangeOf checks range(start, end) and range(end).
func rangeOf(c *checker, t *term, args []*node) (*node, error) {
	if len(args) == 1 {
		args = []*node{constant(integer, item{}, nil), args[0]}
	}
	if args[0].depth > 0 || args[1].depth > 0 {
		return nil, c.errorAt(t.at, "range takes integers, not lists")
	}
	return &node{typ: typ{kind: integer, depth: 1}, evaluate: func(r *run) value {
		starts := r.evaluate(args[0]).items
		stops := r.evaluate(args[1]).items
		v := value{lists: [][]int64{r.borrow(r.Rows)}, items: itemPool.Get(0)}
		for event, start := range starts {
			length := subtract(stops[event], start)
			switch {
			case length.high < 0 || r.idle[event] > 0 && length.low > maxRange:
			case length.high > 0 || length.low > maxRange:
				r.abort(event, t.at, "the range has more than 65536 items")
			default:
				first := len(v.items)
				v.items = itemPool.Extend(v.items, int(length.low))
				for i := range v.items[first:] {
					v.items[first+i] = add(start, ofInt(int64(i)))
				}
			}
			v.lists[0][event] = int64(len(v.items))
		}
		itemPool.Put(starts)
		itemPool.Put(stops)
		return v
	}}, c.need(t, integer, args...)
}
