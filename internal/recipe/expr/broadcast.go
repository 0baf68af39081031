package expr

import (
	"slices"

	"example.org/root2h5/internal/recipe/array"
)

// broadcast gives two values the same lists. The one with fewer levels has its items repeated.
func (r *run) broadcast(a, b value, at int) (value, value) {
	a, b = r.align(a, b, at)
	if len(a.lists) < len(b.lists) {
		return repeat(a, b.lists), b
	}
	return a, repeat(b, a.lists)
}

// broadcastAll is broadcast for any number of values.
func (r *run) broadcastAll(at int, values ...value) []value {
	// The first round gives the first value the lists of all, and the second gives those lists to the others.
	for range 2 {
		for i := 1; i < len(values); i++ {
			values[0], values[i] = r.broadcast(values[0], values[i], at)
		}
	}
	return values
}

// repeat gives a value further levels of lists, in which each of its items is repeated.
func repeat(v value, lists [][]int64) value {
	for _, ends := range lists[len(v.lists):] {
		repeated := itemPool.Get(array.Total(ends))
		j := int64(0)
		for i, end := range ends {
			for one := v.items[i]; j < end; j++ {
				repeated[j] = one
			}
		}
		itemPool.Put(v.items)
		v.items = repeated
	}
	v.lists = lists
	return v
}

// align checks that the levels of lists which two values both have agree in their lengths.
// Where the lengths differ, it empties both lists, and stops the run unless the event is idle.
func (r *run) align(a, b value, at int) (value, value) {
	depth := min(len(a.lists), len(b.lists))
	if slices.EqualFunc(a.lists[:depth], b.lists[:depth], slices.Equal) {
		return a, b
	}
	rows := r.borrow(len(r.idle))
	for event := range rows {
		rows[event] = int64(event)
		if inA, inB := firstDifference(a.lists[:depth], b.lists[:depth], event); inA != inB {
			rows[event] = array.Blank
			r.abort(event, at, lengthsDiffer(inA, inB))
		}
	}
	return r.take(a, 0, nil, rows), r.take(b, 0, nil, rows)
}

// firstDifference returns the lengths of the first lists of an event that differ, or two zeros.
func firstDifference(a, b [][]int64, event int) (inA, inB int64) {
	for level := range a {
		i, end := span(a[:level], event)
		j, _ := span(b[:level], event)
		for ; i < end; i++ {
			startA, endA := array.Bounds(a[level], int(i))
			startB, endB := array.Bounds(b[level], int(j))
			if endA-startA != endB-startB {
				return endA - startA, endB - startB
			}
			j++
		}
	}
	return 0, 0
}
