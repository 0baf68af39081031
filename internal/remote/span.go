package remote

// span is a range of bytes that is requested, kept and dropped as a whole.
type span struct {
	interval
	state spanState
	// unread is the parts that Prefetch has asked for, and that have not been read since.
	unread  []interval
	readers int
	// pinned is true of bytes that were read without a Prefetch. Nothing tells when they are needed again, so they stay.
	pinned       bool
	listedAsUsed bool // it is in schedule.used
}

type spanState uint8

const (
	planned  spanState = iota
	demanded           // a read is waiting for it
	underway
	arrived
)

func (s *span) canBeDropped() bool {
	return s.state == arrived && !s.pinned && s.readers == 0 && len(s.unread) == 0
}

// request collects the spans that go to the server together.
type request struct {
	maxRanges int
	spans     []*span
	bytes     int64
}

// fill adds the candidates that have not been requested, until one does not fit.
func (r *request) fill(candidates []*span) {
	for _, candidate := range candidates {
		if candidate.state >= underway {
			continue
		}
		if len(r.spans) == r.maxRanges || r.bytes+candidate.size() > maxRequest {
			return
		}
		candidate.state = underway
		r.spans = append(r.spans, candidate)
		r.bytes += candidate.size()
	}
}
