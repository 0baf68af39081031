package expr

import "slices"

// index checks list[by]. A member of the result is that member of the list, indexed in the same way.
func (c *checker) index(t *term, list, by *node) (*node, error) {
	n := &node{typ: list.typ}
	switch {
	case list.depth == 0:
		return nil, c.errorAt(t.at, "%v cannot be indexed", list.typ)
	case by.kind == boolean && 0 < by.depth && by.depth <= list.depth:
		n.evaluate = func(r *run) value { return r.choose(r.align(r.evaluate(list), r.evaluate(by), t.at)) }
	case by.kind == integer && by.depth <= 1:
		n.depth += by.depth - 1
		n.evaluate = func(r *run) value { return r.pick(r.evaluate(list), r.evaluate(by)) }
	default:
		return nil, c.errorAt(t.at, "%v cannot be indexed by %v", list.typ, by.typ)
	}
	if list.member != nil {
		n.member = func(name *term) (*node, error) {
			member, err := list.member(name)
			if err != nil {
				return nil, err
			}
			return c.index(t, member, by)
		}
	}
	return n, nil
}

// choose keeps what is true in a mask, at the level of the mask's innermost lists.
func (r *run) choose(v, mask value) value {
	last := len(mask.lists) - 1
	ends := r.borrow(len(mask.lists[last]))
	rows := r.borrow(len(mask.items))
	var row, kept int64
	for i, end := range mask.lists[last] {
		for ; row < end; row++ {
			rows[kept] = row
			kept += int64(mask.items[row].low)
		}
		ends[i] = kept
	}
	itemPool.Put(mask.items)
	return r.take(v, last+1, append(slices.Clip(mask.lists[:last]), ends), rows[:kept])
}

// pick takes one position, or a list of positions, from each event's outermost list.
func (r *run) pick(v, positions value) value {
	rows := r.borrow(len(positions.items))
	for event := range r.idle {
		start, end := bounds(v.lists[0], event)
		length := ofInt(end - start)
		for i, stop := span(positions.lists, event); i < stop; i++ {
			position := positions.items[i]
			if position.high < 0 {
				position = add(position, length)
			}
			rows[i] = start + int64(position.low)
			if position.high != 0 || position.low >= length.low {
				rows[i] = blank
				r.fail(event)
			}
		}
	}
	itemPool.Put(positions.items)
	return r.take(v, 1, positions.lists, rows)
}
