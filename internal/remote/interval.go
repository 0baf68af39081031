package remote

import (
	"cmp"
	"slices"
	"sort"
)

// interval is the bytes from at up to, but without, end.
type interval struct{ at, end int64 }

func (a interval) size() int64 { return a.end - a.at }

// intersect returns the bytes that are in both intervals. If there are none, its size is 0 or less.
func (a interval) intersect(b interval) interval { return interval{max(a.at, b.at), min(a.end, b.end)} }

func totalSize(intervals []interval) (total int64) {
	for _, each := range intervals {
		total += each.size()
	}
	return total
}

// intervalsOf returns sorted, disjoint intervals that cover the extents, as far as those lie in a file of this size.
func intervalsOf(extents []Extent, size int64) []interval {
	intervals := make([]interval, 0, len(extents))
	for _, e := range extents {
		if e.At >= 0 && e.At < size && e.Size > 0 {
			intervals = append(intervals, interval{e.At, e.At + min(e.Size, size-e.At)})
		}
	}
	return merge(intervals, 0)
}

// merge sorts intervals in place, and returns a new list in which those that are at most gap apart are joined.
func merge(intervals []interval, gap int64) (merged []interval) {
	slices.SortFunc(intervals, func(a, b interval) int { return cmp.Compare(a.at, b.at) })
	for _, next := range intervals {
		if last := len(merged) - 1; last >= 0 && next.at-merged[last].end <= gap {
			merged[last].end = max(merged[last].end, next.end)
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}

// clip returns the parts of sorted, disjoint intervals that lie within bounds.
func clip(intervals []interval, bounds interval) (inside []interval) {
	first := sort.Search(len(intervals), func(i int) bool { return intervals[i].end > bounds.at })
	for _, each := range intervals[first:] {
		part := each.intersect(bounds)
		if part.size() <= 0 {
			break
		}
		inside = append(inside, part)
	}
	return inside
}

// subtract returns sorted, disjoint intervals without the bytes of removed.
func subtract(intervals []interval, removed interval) []interval {
	return append(clip(intervals, interval{0, removed.at}), clip(intervals, interval{removed.end, maxFileSize})...)
}
