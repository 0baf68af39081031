package rootio

import (
	"cmp"
	"iter"
	"slices"

	"example.org/root2h5/events"
)

// entrySet is some entries of a tree, as ranges in order that are not empty and do not touch.
type entrySet []events.Range

// firstEntries returns the set of the entries before n.
func firstEntries(n int64) entrySet { return entrySet(nil).with(events.Range{End: n}) }

// with adds a range that starts no earlier than any in the set.
func (s entrySet) with(r events.Range) entrySet {
	last := len(s) - 1
	switch {
	case r.Len() <= 0:
		return s
	case last >= 0 && r.Start <= s[last].End:
		s[last].End = max(s[last].End, r.End)
		return s
	}
	return append(s, r)
}

// end returns the entry after the last.
func (s entrySet) end() int64 {
	if len(s) == 0 {
		return 0
	}
	return s[len(s)-1].End
}

func (s entrySet) len() (entries int64) {
	for _, r := range s {
		entries += r.Len()
	}
	return entries
}

// hasGaps reports whether the set lacks an entry before its last.
func (s entrySet) hasGaps() bool { return len(s) > 0 && s[len(s)-1].Start > 0 }

// covers reports whether the set has every entry of another.
func (s entrySet) covers(other entrySet) bool {
	for _, r := range other {
		for _, present := range s.split(r) {
			if !present {
				return false
			}
		}
	}
	return true
}

// split yields the consecutive parts of a span, and whether each is in the set.
func (s entrySet) split(span events.Range) iter.Seq2[events.Range, bool] {
	return func(yield func(events.Range, bool) bool) {
		next, _ := slices.BinarySearchFunc(s, span.Start+1, func(r events.Range, end int64) int { return cmp.Compare(r.End, end) })
		for rest := span; rest.Len() > 0; {
			part := rest
			present := next < len(s) && s[next].Start <= rest.Start
			if present {
				part.End = min(rest.End, s[next].End)
				next++
			} else if next < len(s) {
				part.End = min(rest.End, s[next].Start)
			}
			if !yield(part, present) {
				return
			}
			rest.Start = part.End
		}
	}
}

// filled returns the entries for which a branch has values. For one that only groups others, any of those will do.
func (b *branch) filled() entrySet {
	var set entrySet
	if b.holdsData() {
		for _, l := range b.baskets {
			set = set.with(events.Range{Start: max(l.Start, b.firstEntry), End: min(l.End, b.end)})
		}
		return set
	}
	var ranges []events.Range
	for _, child := range b.children {
		ranges = append(ranges, child.filled()...)
	}
	slices.SortFunc(ranges, func(a, b events.Range) int { return cmp.Compare(a.Start, b.Start) })
	for _, r := range ranges {
		set = set.with(r)
	}
	return set
}

// isLate reports whether a branch starts after the first entry of its tree, or starts again after a gap.
func (b *branch) isLate() bool { return b.firstEntry > 0 || b.filled().hasGaps() }
