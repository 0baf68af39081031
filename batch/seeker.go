package batch

import "example.org/root2h5/events"

// Seeker reads entries in any order. It keeps the window around the last one, so its neighbours cost nothing.
// It belongs to one goroutine.
type Seeker struct {
	source  events.Source
	lanes   []readLane
	readers []events.Reader
	step    int64
	window  Window
}

// NewSeeker returns a seeker of some products of a source.
func NewSeeker(source events.Source, products []int) *Seeker {
	// Larger windows would make each jump slower, and reading in order hardly faster.
	const mostEntries, mostBytes = 256, 256 << 10
	lanes, perEntry := planLanes(source, products, 1)
	return &Seeker{
		source: source, lanes: lanes, step: min(mostEntries, entriesIn(mostBytes, perEntry)),
		window: newReadWindow(source.Schema(), lanes),
	}
}

// Around returns a window that holds an entry, which must not be negative. The window is valid until the next call.
// With an error, the window has only the Range that failed.
func (s *Seeker) Around(entry int64) (*Window, error) {
	w := &s.window
	if w.Start <= entry && entry < w.End {
		return w, nil
	}
	start := entry - entry%s.step
	w.Range = events.Range{Start: start, End: max(entry+1, start+s.step)} // the sum may overflow
	for i := range s.lanes {
		if i == len(s.readers) {
			s.readers = append(s.readers, s.source.NewReader(s.lanes[i].products))
		}
		if err := s.lanes[i].read(s.readers[i], w.batches[i], w.Range); err != nil {
			failed := &Window{Range: w.Range}
			s.Close()
			return failed, err
		}
	}
	return w, nil
}

// Close recycles the seeker's buffers.
func (s *Seeker) Close() {
	for _, r := range s.readers {
		r.Close()
	}
	s.window.release()
	s.readers = nil
	s.window.Range = events.Range{}
}
