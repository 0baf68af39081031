package expr

import (
	"fmt"
	"slices"

	"example.org/root2h5/internal/recipe/array"
	"example.org/root2h5/schema"
)

// subsetOf starts the counter of a list that a mask has shortened.
const subsetOf = "subset of "

// index checks list[by]. A member of the result is that member of the list, indexed in the same way.
func (c *checker) index(t *term, list, by *node) (*node, error) {
	return c.indexShared(t, list, by, list.kind == record)
}

// indexShared is index. If the selection is shared among the members of a record, a run makes it only once.
func (c *checker) indexShared(t *term, list, by *node, shared bool) (*node, error) {
	result := list.typ
	switch {
	case list.depth == 0:
		return nil, c.errorAt(t.at, "%v cannot be indexed", list.typ)
	case by.kind == boolean && 0 < by.depth && by.depth <= list.depth:
		if by.depth == 1 && result.counter != "" {
			result.counter = subsetOf + result.counter
		}
	case by.kind == integer && by.depth <= 1:
		result.depth += by.depth - 1
		result.counter = by.counter
	default:
		return nil, c.errorAt(t.at, "%v cannot be indexed by %v", list.typ, by.typ)
	}
	var n *node
	switch {
	case by.depth > 1 && list.array == nil || by.depth == 1 && by.kind == boolean && list.array == nil:
		n = &node{typ: result, evaluate: func(r *run) value {
			return r.choose(r.align(r.evaluateWithin(by.depth-1, list), r.evaluateWithin(by.depth-1, by), t.at))
		}}
	case list.array == nil:
		n = &node{typ: result, evaluate: func(r *run) value { return r.pick(t, r.evaluateWithin(0, list), r.evaluate(by)) }}
	default:
		n = stored(result, indexedType(list.storedAs, by.typ), func(r *run, arena *array.Arena) array.Array {
			if shared {
				arena = r.Arena
			}
			return r.indexArray(t, list, by, shared, arena)
		})
	}
	n.operands = []*node{list, by}
	n.members = list.members
	n.member = func(name *term) (*node, error) {
		member, err := list.member(name)
		if err != nil {
			return nil, err
		}
		return c.indexShared(t, member, by, true)
	}
	return n, nil
}

// indexedType returns the stored type of list[by]. The axes of a fixed array that are indexed become lists.
func indexedType(list *schema.Type, by typ) *schema.Type {
	if list == nil {
		return nil
	}
	for range max(1, by.depth) {
		if list.Kind == schema.List {
			list = list.Elem
		} else {
			list = schema.Of(list.Kind, list.Dims[1:]...)
		}
	}
	return nested(list, by.depth)
}

// indexArray is list[by] for a list that lies in an array.
func (r *run) indexArray(t *term, list, by *node, shared bool, arena *array.Arena) array.Array {
	guards := r.keepGuards(max(0, by.depth-1))
	lists := list.array(r, arena).AsList(arena)
	r.guards = guards
	if by.depth > 1 {
		return r.chooseInner(t, lists, by, arena)
	}
	selection := r.selections[by]
	switch {
	case selection != nil:
	case by.kind == boolean:
		selection = r.maskSelection(by, arena)
	default:
		selection = r.positionSelection(t, lists.Lengths(arena), r.evaluate(by), arena)
	}
	if shared {
		r.selections[by] = selection
	}
	return r.apply(t, selection, lists)
}

// apply stops the run if a list is not as long as a selection expects.
func (r *run) apply(t *term, selection *array.Selection, lists array.Array) array.Array {
	chosen, misfits := selection.Apply(lists)
	for _, event := range misfits {
		start, end := lists.Bounds(event)
		r.abort(event, t.at, lengthsDiffer(end-start, selection.Lengths[event]))
	}
	return chosen
}

func lengthsDiffer(a, b int64) string { return fmt.Sprintf("a list of %d meets a list of %d", a, b) }

// maskSelection selects the items where one list of booleans for each event is true.
func (r *run) maskSelection(mask *node, arena *array.Arena) *array.Selection {
	guards := r.keepGuards(0)
	defer func() { r.guards = guards }()
	if mask.matching != nil {
		return mask.matching(r, arena)
	}
	v := r.evaluate(mask)
	defer itemPool.Put(v.items)
	return selectionOf(v.lists[0], v.items, arena)
}

func selectionOf(ends []int64, mask []item, arena *array.Arena) *array.Selection {
	s := &array.Selection{Lengths: arena.Int64s(len(ends)), Ends: arena.Int64s(len(ends)), Arena: arena}
	positions := arena.Int64s(len(mask))
	var kept int64
	for i := range ends {
		start, end := array.Bounds(ends, i)
		for position, a := range mask[start:end] {
			positions[kept] = int64(position)
			kept += int64(a.low)
		}
		s.Lengths[i] = end - start
		s.Ends[i] = kept
	}
	s.Positions = positions[:kept]
	return s
}

// matching returns a quick way to select where a == b, if a is a stored list of integers and b is one integer.
func matching(a, b *node) func(*run, *array.Arena) *array.Selection {
	if a.depth < b.depth {
		a, b = b, a
	}
	if a.kind != integer || b.kind != integer || a.depth != 1 || b.depth != 0 || a.array == nil {
		return nil
	}
	return func(r *run, arena *array.Arena) *array.Selection {
		lists := a.array(r, arena).AsList(arena)
		wanted := r.evaluate(b).items
		defer itemPool.Put(wanted)
		kind := lists.Type.Elem.Kind
		return array.Matching(lists, func(event int) (uint64, bool) { return wanted[event].low, wanted[event].fits(kind) }, arena)
	}
}

// positionSelection selects one position, or a list of positions, from lists of the given lengths.
func (r *run) positionSelection(t *term, lengths []int64, positions value, arena *array.Arena) *array.Selection {
	s := &array.Selection{Lengths: lengths, Positions: arena.Int64s(len(positions.items)), Arena: arena}
	if len(positions.lists) > 0 {
		s.Ends = arena.Int64s(len(positions.lists[0]))
		copy(s.Ends, positions.lists[0])
	}
	for event, length := range lengths {
		for i, end := s.Span(event); i < end; i++ {
			position := positions.items[i]
			if position.high < 0 {
				position = add(position, ofInt(length))
			}
			s.Positions[i] = int64(position.low)
			if position.high != 0 || position.low >= uint64(length) {
				s.Positions[i] = array.Blank
				r.fail(positions.lists, int(i), t.at, func() string {
					return fmt.Sprintf("a list of %d has no item %.0f", length, positions.items[i].toFloat())
				})
			}
		}
	}
	itemPool.Put(positions.items)
	return s
}

// chooseInner applies a mask of nested lists to the lists of an array that are as deep.
func (r *run) chooseInner(t *term, lists array.Array, by *node, arena *array.Arena) array.Array {
	var numbered value // has the array's lists, and the row of each item
	for range by.depth {
		var ends []int64
		ends, lists = lists.AsList(arena).Flatten(arena)
		numbered.lists = append(numbered.lists, ends)
	}
	numbered.items = itemPool.Get(lists.Len)
	for row := range numbered.items {
		numbered.items[row] = ofInt(int64(row))
	}
	chosen := r.choose(r.align(numbered, r.evaluateWithin(by.depth-1, by), t.at))
	rows := arena.Int64s(len(chosen.items))
	for i, row := range chosen.items {
		rows[i] = int64(row.low)
	}
	itemPool.Put(chosen.items)
	lists = lists.Take(rows, arena)
	for _, ends := range slices.Backward(chosen.lists) {
		lists = array.ListOf(append(arena.Int64s(len(ends))[:0], ends...), lists)
	}
	return lists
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
func (r *run) pick(t *term, v, positions value) value {
	var scratch array.Arena
	defer scratch.Release()
	lists := array.Array{Ends: v.lists[0], Len: r.Rows}
	s := r.positionSelection(t, lists.Lengths(&scratch), positions, &scratch)
	for event := range r.Rows {
		first, _ := lists.Bounds(event)
		for i, end := s.Span(event); i < end; i++ {
			if s.Positions[i] != array.Blank {
				s.Positions[i] += first
			}
		}
	}
	return r.take(v, 1, positions.lists, s.Positions)
}
