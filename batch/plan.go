package batch

import (
	"cmp"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/parallel"
)

const (
	// pieceBytes is large enough to make the cost of starting a piece vanish, and small enough to balance the cores.
	pieceBytes = 2 << 20
	// batchBytes is the most that a batch holds, unless one event is larger.
	batchBytes = 4 << 20
	// A cut through a basket makes both pieces decompress it. That may add one part in wasteRatio to a piece's work.
	wasteRatio = 16
)

// piece is some consecutive entries of one group of products.
type piece struct {
	events.Range
	products []int
	// bytes estimates the entries' size, and held the baskets that are in memory while they are read.
	bytes, held int64
	// groupBytes is the size of all pieces of these products.
	groupBytes int64
	// turn is closed when the group's previous piece has its place in the output, and is nil for the first piece.
	// placed is closed when this piece has its place.
	turn, placed chan struct{}
}

// plan cuts the sources, which have one schema, into pieces, in the order in which to start them.
func plan(sources []events.Source, options Options) []*piece {
	tree := sources[0].Schema()
	groups := tree.Groups()
	ofGroups := make([][]*piece, len(groups))
	// A source may have to open a product to describe it.
	_ = parallel.Each(options.Threads, len(groups), func(i int) error {
		ofGroups[i] = planGroup(sources, groups[i], tree.Products[groups[i][0]].Entries)
		return nil
	})
	pieces := options.Share.of(slices.Concat(ofGroups...))
	// Entry order is roughly the order in the file. Large pieces go first, so that none is left running alone.
	slices.SortStableFunc(pieces, func(a, b *piece) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.bytes, a.bytes))
	})
	return pieces
}

func planGroup(sources []events.Source, group []int, entries int64) []*piece {
	var streams []events.Stream
	for _, source := range sources {
		for _, product := range group {
			streams = append(streams, source.Streams(product)...)
		}
	}
	pieces, bytes := balance(cut(streams, entries))
	var turn chan struct{}
	for _, p := range pieces {
		p.products = group
		p.groupBytes = bytes
		p.turn = turn
		p.placed = make(chan struct{})
		turn = p.placed
	}
	return pieces
}

// largestFirst moves to the front the pieces that would be left running alone if they began late.
// Where two sources end their segments at different entries, pieces can be a good part of the whole.
func largestFirst(pieces []*piece) {
	const large = 8 * pieceBytes
	slices.SortStableFunc(pieces, func(a, b *piece) int { return cmp.Compare(max(b.bytes, large), max(a.bytes, large)) })
}

// Share is a part of a source's products: those that lie From one fraction of its bytes To another.
// Ranks whose shares meet and go from 0 to 1 take each product once. The zero value is all.
type Share struct{ From, To float64 }

// of returns the pieces of the groups that begin in the share. The pieces of one group must be adjacent.
func (s Share) of(pieces []*piece) (taken []*piece) {
	if s == (Share{}) {
		return pieces
	}
	var total, before, at float64
	for _, p := range pieces {
		total += float64(max(1, p.bytes))
	}
	for _, p := range pieces {
		if p.turn == nil {
			at = before / total
		}
		before += float64(max(1, p.bytes))
		if s.From <= at && at < s.To {
			taken = append(taken, p)
		}
	}
	return taken
}

// cut returns the smallest pieces that waste little work.
func cut(streams []events.Stream, entries int64) []*piece {
	if entries == 0 {
		return nil
	}
	walkers := make([]walker, len(streams))
	for i, stream := range streams {
		walkers[i].rest = stream
	}
	var pieces []*piece
	current := &piece{}
	for _, end := range candidates(streams, entries) {
		var waste, held int64
		for i := range walkers {
			passed, largest, straddling := walkers[i].advance(end)
			current.bytes += passed
			held += largest
			waste += straddling
		}
		current.End = end
		current.held = max(current.held, held)
		if waste <= current.bytes/wasteRatio || end == entries {
			pieces = append(pieces, current)
			current = &piece{Range: events.Range{Start: end}}
		}
	}
	return pieces
}

// candidates returns the ends of the segments of the stream whose segments are largest, since to cut those costs most.
func candidates(streams []events.Stream, entries int64) []int64 {
	var coarsest events.Stream
	largest := int64(-1)
	for _, stream := range streams {
		var bytes int64
		for _, segment := range stream {
			bytes += segment.Bytes
		}
		if len(stream) > 0 && bytes/int64(len(stream)) > largest {
			coarsest = stream
			largest = bytes / int64(len(stream))
		}
	}
	var ends []int64
	last := int64(0)
	for _, segment := range coarsest {
		if last < segment.End && segment.End < entries {
			ends = append(ends, segment.End)
			last = segment.End
		}
	}
	return append(ends, entries)
}

// walker goes through a stream in entry order.
type walker struct {
	rest events.Stream
	// start is where rest begins, and counted is how many bytes of its first segment have been passed.
	start, counted int64
}

// advance moves to an entry. It returns the bytes that it passed, the size of the largest segment that it touched,
// and the size of the segment that it ends inside, if any.
func (w *walker) advance(to int64) (passed, largest, straddling int64) {
	for len(w.rest) > 0 && w.rest[0].End <= to {
		segment := w.rest[0]
		passed += segment.Bytes - w.counted
		largest = max(largest, segment.Bytes)
		w.rest = w.rest[1:]
		w.start = segment.End
		w.counted = 0
	}
	if len(w.rest) > 0 && w.start < to {
		straddling = w.rest[0].Bytes
		upTo := int64(float64(straddling) * float64(to-w.start) / float64(w.rest[0].End-w.start))
		passed += upTo - w.counted
		w.counted = upTo
	}
	return passed, max(largest, straddling), straddling
}

// balance joins neighbours into pieces of about pieceBytes. It also returns the bytes of all pieces.
func balance(small []*piece) (pieces []*piece, total int64) {
	weights := make([]int64, len(small))
	for i, p := range small {
		weights[i] = max(0, p.bytes)
		total += weights[i]
	}
	bounds := parallel.Partition(weights, int(max(1, min(total/pieceBytes, int64(len(small))))))
	for i, end := range bounds[1:] {
		if run := small[bounds[i]:end]; len(run) > 0 {
			joined := run[0]
			for _, p := range run[1:] {
				joined.End = p.End
				joined.bytes += p.bytes
				joined.held = max(joined.held, p.held)
			}
			pieces = append(pieces, joined)
		}
	}
	return pieces, total
}
