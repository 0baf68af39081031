package expr

import (
	"fmt"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/pool"
)

var itemPool pool.Slices[item]

// value is what an expression gives for each of a run of events.
type value struct {
	// lists has the ends of each level of lists, as in an events.Column. The outermost has one for each event.
	// They are never changed, and may be shared.
	lists [][]int64
	// items belong to whoever is given the value, to overwrite, pass on or recycle. Records have none.
	items []item
	// bytes is what the items of strings point into.
	bytes []byte
}

// bounds returns where list i starts and ends.
func bounds(ends []int64, i int) (start, end int64) {
	if i > 0 {
		start = ends[i-1]
	}
	return start, ends[i]
}

// total returns the number of items in all the lists.
func total(ends []int64) int {
	if len(ends) == 0 {
		return 0
	}
	return int(ends[len(ends)-1])
}

// span returns where an event's values start and end, below some levels of lists.
func span(lists [][]int64, event int) (start, end int64) {
	start = int64(event)
	end = int64(event) + 1
	for _, ends := range lists {
		start = int64(total(ends[:start]))
		end = int64(total(ends[:end]))
	}
	return start, end
}

// eventOf returns the event that a value below some levels of lists belongs to.
func eventOf(lists [][]int64, i int) int {
	for _, ends := range slices.Backward(lists) {
		i, _ = slices.BinarySearch(ends, int64(i)+1)
	}
	return i
}

// run is one evaluation of an expression for consecutive events.
type run struct {
	source  source
	columns []*events.Column
	first   int64
	// idle counts, for each event, the reasons why the node in hand does not apply to it: the event has failed,
	// or an && or || has been decided. What is computed for such an event has no effect. At the end, only failure is left.
	idle []int64
	// lent has the ends that have been made and are in use.
	lent [][]int64
	err  error
}

// evaluate returns the value of a node.
func (r *run) evaluate(n *node) value {
	before := len(r.lent)
	v := n.evaluate(r)
	r.recycle(before, v.lists)
	return v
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

// fail rejects an event, unless it is idle.
func (r *run) fail(event int) { r.idle[event] = max(r.idle[event], 1) }

// abort makes the evaluation end with an error, unless the event is idle.
func (r *run) abort(event, at int, problem string) {
	if r.idle[event] == 0 && r.err == nil {
		r.err = fmt.Errorf("entry %d: %w", r.first+int64(event), r.source.errorAt(at, "%s", problem))
	}
}

// blank, as a row to take, gives zero, or an empty list or string.
const blank = -1

// take returns a value with new outer lists, around the given rows of what v has below so many levels of lists.
func (r *run) take(v value, level int, outer [][]int64, rows []int64) value {
	taken := value{lists: slices.Clip(outer), bytes: v.bytes}
	for _, ends := range v.lists[level:] {
		ends, rows = r.takeLists(ends, rows)
		taken.lists = append(taken.lists, ends)
	}
	if v.items == nil {
		return taken
	}
	taken.items = itemPool.Get(len(rows))
	for i, row := range rows {
		taken.items[i] = (item{})
		if row != blank {
			taken.items[i] = v.items[row]
		}
	}
	itemPool.Put(v.items)
	return taken
}

// takeLists returns the ends of some lists, and the rows of their items.
func (r *run) takeLists(ends, rows []int64) (taken, inner []int64) {
	taken = r.borrow(len(rows))
	var n int64
	for i, row := range rows {
		if row != blank {
			start, end := bounds(ends, int(row))
			n += end - start
		}
		taken[i] = n
	}
	inner = r.borrow(int(n))[:0]
	for _, row := range rows {
		if row != blank {
			for j, end := bounds(ends, int(row)); j < end; j++ {
				inner = append(inner, j)
			}
		}
	}
	return taken, inner
}
