package remote

import (
	"cmp"
	"slices"
	"sort"
)

const (
	maxRequest = 4 << 20  // bytes in one request
	maxGap     = 4 << 10  // unwanted bytes that are fetched to save a range
	readBlock  = 32 << 10 // a read that was not prefetched is rounded out to multiples of this

	maxConnections = 6
	// Prefetching leaves the other connections free for reads that are waiting.
	prefetchConnections = 4

	// Prefetching pauses while this many bytes have been requested and not read.
	defaultReadAhead = 20 << 20
	// This many bytes stay in the spool after they have been read, because a basket may be read twice.
	defaultKeepBehind = 4 << 20
)

// schedule decides which bytes to request, in which order, and when to drop them. It does no I/O.
type schedule struct {
	size                  int64
	readAhead, keepBehind int64

	spans      []*span // in file order; they never overlap
	urgent     []*span // both queues may hold spans that have been requested since
	background []*span
	requests   int   // how many are under way
	ahead      int64 // the unread bytes of the spans that have been requested

	used      []*span // the spans that have been read in full, oldest first
	usedBytes int64
}

// newSchedule starts with the bytes that opening the file has fetched.
func newSchedule(size int64, present ...interval) schedule {
	s := schedule{size: size, readAhead: defaultReadAhead, keepBehind: defaultKeepBehind}
	for _, bytes := range present {
		if bytes.size() > 0 {
			s.spans = append(s.spans, &span{interval: bytes, state: arrived, pinned: true})
		}
	}
	return s
}

// plan queues for the background whatever part of some intervals no span covers yet. The intervals are sorted and disjoint.
func (s *schedule) plan(wanted []interval) {
	var added []*span
	for _, w := range merge(wanted, maxGap) {
		for at := w.at; at < w.end; {
			_, covering, isNew := s.spanAt(at, interval{at, w.end})
			if isNew {
				added = append(added, covering)
			}
			at = covering.end
		}
	}
	// Several steps of a job are planned at once, in no order, and are read in the order of the file.
	s.background = append(s.background, added...)
	slices.SortFunc(s.background, inFileOrder)
	s.spans = append(s.spans, added...)
	slices.SortFunc(s.spans, inFileOrder)

	for _, covering := range s.spans {
		if inside := clip(wanted, covering.interval); len(inside) > 0 && !covering.pinned {
			s.setUnread(covering, merge(append(inside, covering.unread...), 0))
		}
	}
}

func inFileOrder(a, b *span) int { return cmp.Compare(a.at, b.at) }

func (s *schedule) setUnread(changed *span, unread []interval) {
	if changed.state >= underway {
		s.ahead += totalSize(unread) - totalSize(changed.unread)
	}
	changed.unread = unread
}

// blocksAround returns what is fetched for a read that was not prefetched.
func blocksAround(bytes interval) interval {
	// The header of a record is followed by a read of its body, so a block has to reach some way past the bytes.
	end := max(bytes.end, bytes.at+readBlock/2)
	return interval{bytes.at / readBlock * readBlock, (end + readBlock - 1) / readBlock * readBlock}
}

// acquire puts some bytes ahead of the background, and returns the spans that hold them. The spans stay until release.
func (s *schedule) acquire(bytes interval) (held []*span) {
	rounded := blocksAround(bytes).intersect(interval{0, s.size})
	for at := bytes.at; at < bytes.end; {
		i, covering, isNew := s.spanAt(at, rounded)
		if isNew {
			covering.pinned = true
			s.spans = slices.Insert(s.spans, i, covering)
		}
		if covering.state == planned {
			covering.state = demanded
			s.urgent = append(s.urgent, covering)
		}
		covering.readers++
		held = append(held, covering)
		at = covering.end
	}
	return held
}

// release notes that the bytes given to acquire have been read. It returns the parts of the spool that can be freed.
func (s *schedule) release(bytes interval, held []*span) (holes []interval) {
	for _, read := range held {
		read.readers--
		s.setUnread(read, subtract(read.unread, bytes))
		if read.canBeDropped() && !read.listedAsUsed {
			read.listedAsUsed = true
			s.used = append(s.used, read)
			s.usedBytes += read.size()
		}
	}
	for s.usedBytes > s.keepBehind {
		oldest := s.used[0]
		s.used = s.used[1:]
		s.usedBytes -= oldest.size()
		oldest.listedAsUsed = false
		if oldest.canBeDropped() { // otherwise it is wanted again, and its next release lists it anew
			holes = append(holes, s.drop(oldest))
		}
	}
	return holes
}

// drop forgets a span, and returns the whole gap between its neighbours, since a disk frees only whole blocks.
func (s *schedule) drop(used *span) interval {
	i := s.indexAt(used.at)
	s.spans = slices.Delete(s.spans, i, i+1)
	return s.gapBefore(i)
}

// indexAt returns the index of the first span that ends after an offset.
func (s *schedule) indexAt(at int64) int {
	return sort.Search(len(s.spans), func(i int) bool { return s.spans[i].end > at })
}

func (s *schedule) gapBefore(i int) interval {
	gap := interval{0, s.size}
	if i > 0 {
		gap.at = s.spans[i-1].end
	}
	if i < len(s.spans) {
		gap.end = s.spans[i].at
	}
	return gap
}

// spanAt returns the span that holds a byte, and its index. If there is none, it returns a new span
// that belongs at that index, and that takes as much of room as its neighbours and maxRequest allow.
func (s *schedule) spanAt(at int64, room interval) (i int, covering *span, isNew bool) {
	i = s.indexAt(at)
	if i < len(s.spans) && s.spans[i].at <= at {
		return i, s.spans[i], false
	}
	room = room.intersect(s.gapBefore(i))
	room.end = min(room.end, room.at+maxRequest)
	return i, &span{interval: room}, true
}

// next returns the spans to request now, in file order. It returns none if there is no work, or no free connection.
func (s *schedule) next(maxRanges int) []*span {
	s.urgent = skipRequested(s.urgent)
	s.background = skipRequested(s.background)
	r := request{maxRanges: maxRanges}
	switch {
	case len(s.urgent) > 0 && s.requests < maxConnections:
		r.fill(s.urgent)
		if first := s.urgent[0]; !first.pinned {
			// The reader has overtaken the background, and is likely to want the next spans too.
			following := s.spans[s.indexAt(first.end):]
			r.fill(following[:min(len(following), maxRanges)])
		}
	case s.requests < prefetchConnections && s.ahead < s.readAhead:
		r.fill(s.background)
	}
	if len(r.spans) == 0 {
		return nil
	}
	s.requests++
	for _, requested := range r.spans {
		s.ahead += totalSize(requested.unread)
	}
	slices.SortFunc(r.spans, inFileOrder)
	return r.spans
}

func skipRequested(queue []*span) []*span {
	for len(queue) > 0 && queue[0].state >= underway {
		queue = queue[1:]
	}
	return queue
}

// finish notes that spans from next have arrived.
func (s *schedule) finish(spans []*span) {
	for _, done := range spans {
		done.state = arrived
	}
	s.requests--
}
