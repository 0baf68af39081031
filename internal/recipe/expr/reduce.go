package expr

import (
	"math"

	"example.org/root2h5/internal/recipe/array"
)

func (c *checker) needList(t *term, list *node, last kind) error {
	if list.depth == 0 {
		return c.errorAt(t.at, "%s takes a list, not %v", t.text, list.typ)
	}
	return c.need(t, last, list)
}

// length gives the length of the outermost list, which is the list that an index applies to.
func length(c *checker, t *term, args []*node) (*node, error) {
	list := args[0]
	return &node{typ: typ{kind: integer}, evaluate: func(r *run) value {
		var scratch array.Arena
		defer scratch.Release()
		guards := r.keepGuards(0)
		var lists array.Array
		if list.array != nil {
			lists = list.array(r, &scratch).AsList(&scratch)
		} else {
			v := r.evaluate(list)
			itemPool.Put(v.items)
			lists.Ends = v.lists[0]
		}
		r.guards = guards
		lengths := itemPool.Get(r.Rows)
		for event := range lengths {
			start, end := lists.Bounds(event)
			lengths[event] = ofInt(end - start)
		}
		return value{items: lengths}
	}}, c.needList(t, list, record)
}

func quantifier(operator string, ofNone bool) function {
	return func(c *checker, t *term, args []*node) (*node, error) {
		return folded(t, args[0], boolean, operations[operator].ints, new(ofBool(ofNone))), c.needList(t, args[0], boolean)
	}
}

func sum(c *checker, t *term, args []*node) (*node, error) {
	list := args[0]
	err := c.needList(t, args[0], double)
	if list.kind.isFloat() {
		return folded(t, list, list.kind, list.kind.rounding(operations["+"].floats), &item{}), err
	}
	n := folded(t, list, integer, add, &item{})
	n.yields = false // numpy sums in 64 bits
	return checked(t, n), err
}

func extreme(op operation) function {
	return func(c *checker, t *term, args []*node) (*node, error) {
		list := args[0]
		f := op.ints
		if list.kind.isFloat() {
			f = list.kind.rounding(op.floats)
		}
		return folded(t, list, list.kind, f, nil), c.needList(t, list, double)
	}
}

// placeOf returns the function that gives the position of the first smallest or largest item, or of the first NaN.
func placeOf(wanted order) function {
	return func(c *checker, t *term, args []*node) (*node, error) {
		list := args[0]
		isBetter := comparison(list.kind, list.kind, wanted)
		n := reduced(t, list, integer, nil, func(items []item) item {
			best := 0
			for i, a := range items {
				if list.kind.isFloat() && math.IsNaN(a.float()) {
					return ofInt(int64(i))
				}
				if isBetter(a, items[best]).low != 0 {
					best = i
				}
			}
			return ofInt(int64(best))
		})
		n.yields = false
		return n, c.needList(t, list, double)
	}
}

// folded returns the node that joins the items of each innermost list with f, from the first on.
func folded(t *term, list *node, k kind, f func(a, b item) item, ofNone *item) *node {
	return reduced(t, list, k, ofNone, func(items []item) item {
		result := items[0]
		for _, a := range items[1:] {
			result = f(result, a)
		}
		return result
	})
}

// reduced returns the node that gives one item for each innermost list.
// An empty list gives ofNone, or fails its event if ofNone is nil.
func reduced(t *term, list *node, k kind, ofNone *item, reduce func([]item) item) *node {
	result := combined(list.typ, list.typ, k)
	result.depth--
	if result.depth == 0 {
		result.counter = ""
	}
	return &node{typ: result, evaluate: func(r *run) value {
		v := r.evaluateWithin(result.depth, list)
		outer := v.lists[:result.depth]
		ends := v.lists[result.depth]
		results := itemPool.Get(len(ends))
		for i := range results {
			start, end := array.Bounds(ends, i)
			switch {
			case start < end:
				results[i] = reduce(v.items[start:end])
			case ofNone != nil:
				results[i] = *ofNone
			default:
				results[i] = item{}
				r.fail(outer, i, t.at, func() string { return "an empty list has no " + t.text })
			}
		}
		itemPool.Put(v.items)
		return value{lists: outer, items: results}
	}}
}
