package remote

import (
	"cmp"
	"slices"
	"sort"
)

const (
	maxRequest = 2 << 20  // bytes in one request
	maxGap     = 4 << 10  // unwanted bytes that are fetched to save a request
	readBlock  = 32 << 10 // a read that was not prefetched is rounded out to multiples of this

	maxConnections = 6
	// Prefetching leaves the other connections free for reads that are waiting.
	prefetchConnections = 4
)

// interval is the bytes from at up to, but without, end.
type interval struct{ at, end int64 }

// span is the bytes of one request.
type span struct {
	interval
	state spanState
}

type spanState uint8

const (
	planned spanState = iota
	demanded
	underway
	arrived
)

// schedule decides which bytes to request, and in which order. It does no I/O.
type schedule struct {
	size       int64
	spans      []*span // in file order; they never overlap, so no byte is requested twice
	urgent     []*span
	background []*span // may hold spans that were since demanded
	underway   int
}

// newSchedule starts with the first block, which opening a file fetches.
func newSchedule(size int64) schedule {
	return schedule{size: size, spans: []*span{{interval{0, min(readBlock, size)}, arrived}}}
}

// mergeExtents returns sorted intervals within size, more than maxGap apart, that cover the extents.
func mergeExtents(extents []Extent, size int64) []interval {
	sorted := make([]interval, 0, len(extents))
	for _, e := range extents {
		if e.At >= 0 && e.At < size && e.Size > 0 {
			sorted = append(sorted, interval{e.At, e.At + min(e.Size, size-e.At)})
		}
	}
	slices.SortFunc(sorted, func(a, b interval) int { return cmp.Compare(a.at, b.at) })
	merged := sorted[:0]
	for _, next := range sorted {
		if last := len(merged) - 1; last >= 0 && next.at-merged[last].end <= maxGap {
			merged[last].end = max(merged[last].end, next.end)
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}

// plan queues, for the background, the parts of disjoint intervals that no span covers yet.
func (s *schedule) plan(wanted []interval) {
	var added []*span
	for _, w := range wanted {
		for at := w.at; at < w.end; {
			_, covering, isNew := s.spanAt(at, interval{at, w.end})
			if isNew {
				added = append(added, covering)
			}
			at = covering.end
		}
	}
	s.background = append(s.background, added...)
	s.spans = append(s.spans, added...)
	slices.SortFunc(s.spans, func(a, b *span) int { return cmp.Compare(a.at, b.at) })
}

// demand puts the bytes from at to end ahead of the background, and returns the spans to wait for.
func (s *schedule) demand(at, end int64) (missing []*span) {
	rounded := interval{at / readBlock * readBlock, min((end+readBlock-1)/readBlock*readBlock, s.size)}
	for at < end {
		i, covering, isNew := s.spanAt(at, rounded)
		if isNew {
			s.spans = slices.Insert(s.spans, i, covering)
		}
		if covering.state == planned {
			covering.state = demanded
			s.urgent = append(s.urgent, covering)
		}
		if covering.state != arrived {
			missing = append(missing, covering)
		}
		at = covering.end
	}
	return missing
}

// spanAt returns the span that holds a byte, and its index. If there is none, it returns a new one
// that belongs at that index and takes as much of room as its neighbours and maxRequest allow.
func (s *schedule) spanAt(at int64, room interval) (i int, covering *span, isNew bool) {
	i = sort.Search(len(s.spans), func(i int) bool { return s.spans[i].end > at })
	if i < len(s.spans) {
		if s.spans[i].at <= at {
			return i, s.spans[i], false
		}
		room.end = min(room.end, s.spans[i].at)
	}
	if i > 0 {
		room.at = max(room.at, s.spans[i-1].end)
	}
	room.end = min(room.end, room.at+maxRequest)
	return i, &span{interval: room}, true
}

// next returns the span to request now, or nil if there is none or no connection for it.
func (s *schedule) next() *span {
	for len(s.background) > 0 && s.background[0].state != planned {
		s.background = s.background[1:]
	}
	queue := &s.urgent
	limit := maxConnections
	if len(s.urgent) == 0 {
		queue = &s.background
		limit = prefetchConnections
	}
	if len(*queue) == 0 || s.underway >= limit {
		return nil
	}
	first := (*queue)[0]
	*queue = (*queue)[1:]
	first.state = underway
	s.underway++
	return first
}

func (s *schedule) finish(done *span) {
	done.state = arrived
	s.underway--
}
