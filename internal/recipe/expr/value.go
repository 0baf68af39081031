package expr

import (
	"slices"

	"example.org/root2h5/internal/pool"
	"example.org/root2h5/internal/recipe/array"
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

// span returns where an event's values start and end, below some levels of lists.
func span(lists [][]int64, event int) (start, end int64) {
	start = int64(event)
	end = int64(event) + 1
	for _, ends := range lists {
		start = int64(array.Total(ends[:start]))
		end = int64(array.Total(ends[:end]))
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
		taken.items[i] = item{}
		if row != array.Blank {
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
		if row != array.Blank {
			start, end := array.Bounds(ends, int(row))
			n += end - start
		}
		taken[i] = n
	}
	inner = r.borrow(int(n))[:0]
	for _, row := range rows {
		if row != array.Blank {
			for j, end := array.Bounds(ends, int(row)); j < end; j++ {
				inner = append(inner, j)
			}
		}
	}
	return taken, inner
}
