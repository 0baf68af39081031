package expr

func (c *checker) needList(t *term, list *node, last kind) error {
	if list.depth == 0 {
		return c.errorAt(t.at, "%s takes a list, not %v", t.text, list.typ)
	}
	return c.need(t, last, list)
}

// length is that of the outermost list, which is the one that an index applies to.
func length(c *checker, t *term, args []*node) (*node, error) {
	return &node{typ: typ{kind: integer}, evaluate: func(r *run) value {
		v := r.evaluate(args[0])
		itemPool.Put(v.items)
		lengths := itemPool.Get(len(r.idle))
		for event := range lengths {
			start, end := bounds(v.lists[0], event)
			lengths[event] = ofInt(end - start)
		}
		return value{items: lengths}
	}}, c.needList(t, args[0], record)
}

func quantifier(operator string, ofNone bool) function {
	return func(c *checker, t *term, args []*node) (*node, error) {
		return folded(args[0], boolean, operations[operator].ints, new(ofBool(ofNone))), c.needList(t, args[0], boolean)
	}
}

func sum(c *checker, t *term, args []*node) (*node, error) {
	list := args[0]
	err := c.needList(t, args[0], double)
	if list.kind.isFloat() {
		return folded(list, list.kind, list.kind.rounding(operations["+"].floats), &item{}), err
	}
	n := folded(list, integer, add, &item{})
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
		return folded(list, list.kind, f, nil), c.needList(t, list, double)
	}
}

// folded returns the node that joins the items of each innermost list with f, from the first on.
// An empty list gives ofNone, or fails its event if that is nil.
func folded(list *node, k kind, f func(a, b item) item, ofNone *item) *node {
	t := combined(list.typ, list.typ, k)
	t.depth--
	return &node{typ: t, evaluate: func(r *run) value {
		v := r.evaluate(list)
		outer := v.lists[:t.depth]
		ends := v.lists[t.depth]
		results := itemPool.Get(len(ends))
		for i := range results {
			var result item
			switch start, end := bounds(ends, i); {
			case start < end:
				result = v.items[start]
				for _, a := range v.items[start+1 : end] {
					result = f(result, a)
				}
			case ofNone != nil:
				result = *ofNone
			default:
				r.fail(eventOf(outer, i))
			}
			results[i] = result
		}
		itemPool.Put(v.items)
		return value{lists: outer, items: results}
	}}
}
