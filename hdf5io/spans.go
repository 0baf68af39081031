package hdf5io

import (
	"slices"
	"sort"
)

// span is the rows [start, end).
type span struct{ start, end int64 }

// spans is a set of rows, as sorted spans that do not touch.
// Writes come nearly in order, so there are few.
type spans []span

// add puts a span that is not empty in the set, unless some of it is there already.
func (s *spans) add(n span) bool {
	list := *s
	i := sort.Search(len(list), func(i int) bool { return list[i].end > n.start })
	if i < len(list) && list[i].start < n.end {
		return false
	}
	j := i
	if i < len(list) && list[i].start == n.end {
		n.end = list[i].end
		j++
	}
	if i > 0 && list[i-1].end == n.start {
		i--
		n.start = list[i].start
	}
	*s = slices.Replace(list, i, j, n)
	return true
}

// firstMissing returns the first row that is not in the set.
func (s spans) firstMissing() int64 {
	if len(s) == 0 || s[0].start > 0 {
		return 0
	}
	return s[0].end
}
