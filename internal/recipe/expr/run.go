package expr

import (
	"fmt"
	"slices"

	"example.org/root2h5/internal/pool"
	"example.org/root2h5/internal/recipe/array"
)

// run is one evaluation of an expression. Each row of its input is called an event.
type run struct {
	Input
	source source
	// idle counts, for each event, the reasons why the current node does not apply to the event: the event is not live
	// or has failed, or the node is on a side of &&, || or where that is not taken. What is computed for an idle event
	// has no effect.
	idle []int64
	// guards are the lists of conditions of the calls of where that enclose the current node.
	guards []guard
	// strict makes an error of an event that fails.
	strict bool
	// selections has, by the node of the index, what has been selected from a collection.
	selections map[*node]*array.Selection
	// lent has the ends that have been made and are in use.
	lent [][]int64
	err  error
}

// guard says which items take one side of a where: those whose condition equals taken.
type guard struct {
	condition value
	taken     item
}

func newRun(s source, in Input) *run {
	r := &run{Input: in, source: s, idle: in.Arena.Int64s(in.Rows), selections: map[*node]*array.Selection{}}
	clear(r.idle)
	for event, live := range in.Live {
		r.idle[event] = int64(1 - live)
	}
	return r
}

// evaluate returns the value of a node.
func (r *run) evaluate(n *node) value {
	before := len(r.lent)
	v := n.evaluate(r)
	r.recycle(before, v.lists)
	return v
}

// evaluateWithin is evaluate for an operand that keeps only so many outer levels of lists in the result.
// Below those levels, its items are not the ones that a guard speaks of.
func (r *run) evaluateWithin(depth int, n *node) value {
	guards := r.keepGuards(depth)
	v := r.evaluate(n)
	r.guards = guards
	return v
}

// keepGuards sets aside the guards that are deeper than some levels of lists, and returns all that there were.
func (r *run) keepGuards(depth int) []guard {
	all := r.guards
	r.guards = slices.DeleteFunc(slices.Clone(all), func(g guard) bool { return len(g.condition.lists) > depth })
	return all
}

// borrow returns n integers, which last as long as a value has them among its lists.
func (r *run) borrow(n int) []int64 {
	s := pool.Int64s.Get(n)
	r.lent = append(r.lent, s)
	return s
}

// recycle takes back all but the first so many loans, except those that are in use.
func (r *run) recycle(from int, inUse [][]int64) {
	left := r.lent[:from]
	for _, s := range r.lent[from:] {
		if slices.ContainsFunc(inUse, func(ends []int64) bool { return len(ends) > 0 && len(s) > 0 && &ends[0] == &s[0] }) {
			left = append(left, s)
		} else {
			pool.Int64s.Put(s)
		}
	}
	r.lent = left
}

// matters returns the event of item i below some lists, and whether the item can have any effect.
func (r *run) matters(lists [][]int64, i int) (event int, matters bool) {
	event = eventOf(lists, i)
	for _, g := range r.guards {
		depth := len(g.condition.lists)
		if depth > len(lists) {
			continue
		}
		first, _ := span(lists[:depth], event)
		start, end := span(g.condition.lists, event)
		place := start + int64(eventOf(lists[depth:], i)) - first
		if place < end && g.condition.items[place] != g.taken {
			return event, false
		}
	}
	return event, r.idle[event] == 0
}

// fail rejects the event of an item that has no value. In a strict run that is an error.
func (r *run) fail(lists [][]int64, i, at int, problem func() string) {
	event, matters := r.matters(lists, i)
	switch {
	case !matters:
	case r.strict:
		r.abort(event, at, problem())
	default:
		r.idle[event] = 1
	}
}

// abortItem makes the run end with an error, if an item matters.
func (r *run) abortItem(lists [][]int64, i, at int, problem string) {
	if event, matters := r.matters(lists, i); matters {
		r.abort(event, at, problem)
	}
}

// abort makes the run end with an error, unless the event is idle.
func (r *run) abort(event, at int, problem string) {
	if r.idle[event] == 0 && r.err == nil {
		r.err = fmt.Errorf("entry %d: %w", r.Entry(event), r.source.errorAt(at, "%s", problem))
	}
}
