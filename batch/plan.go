package batch

import (
	"cmp"
	"math"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/parallel"
)

const (
	// pieceBytes is large enough to make the cost of starting a piece vanish, and small enough to balance the cores.
	pieceBytes = 2 << 20
	// smallestPiece is how far that gives way, so that each of many threads gets piecesPerThread.
	smallestPiece   = 256 << 10
	piecesPerThread = 8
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
	// due is when to start the piece, in the bytes that a thread has handled by then.
	due float64
	// turn is closed when the group's previous piece has its place in the output, and is nil for the first piece.
	// placed is closed when this piece has its place.
	turn, placed chan struct{}
}

// plan cuts the sources, which have one schema, into pieces, in the order in which to start them.
func plan(sources []events.Source, options Options) []*piece {
	tree := sources[0].Schema()
	groups := tree.Groups()
	cuts := make([]groupCut, len(groups))
	// A source may have to open a product to describe it.
	_ = parallel.Each(options.Threads, len(groups), func(i int) error {
		cuts[i] = cutGroup(sources, groups[i], tree.Products[groups[i][0]].Entries)
		return nil
	})
	cuts = options.Share.of(cuts)
	var total int64
	for _, c := range cuts {
		total += c.bytes
	}
	size := min(max(total/int64(piecesPerThread*options.Threads), smallestPiece), pieceBytes)
	var pieces []*piece
	for _, c := range cuts {
		own := c.joined(size)
		schedule(own, float64(total)/float64(options.Threads))
		pieces = append(pieces, own...)
	}
	slices.SortStableFunc(pieces, func(a, b *piece) int { return cmp.Compare(a.due, b.due) })
	return pieces
}

// schedule sets when the pieces of a group have to start, if all groups are to move through the entries together while
// each thread handles so many bytes. That is roughly the order in the file, and leaves no large piece to run alone at the end.
func schedule(group []*piece, bytesEachThread float64) {
	earliest := math.Inf(-1) // a piece must not start before one that it waits for
	for _, p := range group {
		end := bytesEachThread * float64(p.End) / float64(group[len(group)-1].End)
		p.due = max(earliest, end-float64(p.bytes))
		earliest = p.due
	}
}

// groupCut is a group of products in its smallest pieces.
type groupCut struct {
	products []int
	small    []*piece
	bytes    int64
}

func cutGroup(sources []events.Source, group []int, entries int64) groupCut {
	var streams []events.Stream
	for _, source := range sources {
		for _, product := range group {
			streams = append(streams, source.Streams(product)...)
		}
	}
	c := groupCut{products: group, small: cut(streams, entries)}
	for _, p := range c.small {
		c.bytes += max(0, p.bytes)
	}
	return c
}

// joined returns the group in pieces of about a size, each of which waits for the one before it.
func (c groupCut) joined(size int64) []*piece {
	pieces := balance(c.small, int(max(1, min(c.bytes/size, int64(len(c.small))))))
	var turn chan struct{}
	for _, p := range pieces {
		p.products = c.products
		p.groupBytes = c.bytes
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

// of returns the groups that begin in the share.
func (s Share) of(groups []groupCut) (taken []groupCut) {
	if s == (Share{}) {
		return groups
	}
	var total, before float64
	for _, g := range groups {
		total += float64(max(1, g.bytes))
	}
	for _, g := range groups {
		if at := before / total; s.From <= at && at < s.To {
			taken = append(taken, g)
		}
		before += float64(max(1, g.bytes))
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

// balance joins neighbours into n pieces of about equal size.
func balance(small []*piece, n int) (pieces []*piece) {
	weights := make([]int64, len(small))
	for i, p := range small {
		weights[i] = max(0, p.bytes)
	}
	bounds := parallel.Partition(weights, n)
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
	return pieces
}
