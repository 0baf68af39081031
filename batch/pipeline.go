package batch

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/parallel"
)

// Options bound the work in progress. The zero value uses all cores and 96 MiB.
type Options struct {
	// Events is the most entries in one batch. With 0, batches are sized from Memory.
	Events int64
	// Memory is the bytes for baskets and batches, on all threads together.
	// An event or basket that needs more is still handled, alone.
	Memory int64
	// WindowBytes asks for windows of at least about this size, as far as Memory allows. With 0, they fit the CPU's cache.
	WindowBytes int64
	// Threads is how many pieces are worked on at once.
	Threads int
	// Share makes Copy and Scan take only some of the products.
	Share Share
	// Progress, if not nil, is called after each batch, from any goroutine, with its share of the whole job.
	Progress func(share float64)
}

const defaultMemory = 96 << 20

// Copy appends every entry of a source to a sink, and leaves it open. What is stored does not depend on the options.
func Copy(ctx context.Context, sink events.Sink, source events.Source, options Options) error {
	if chain, ok := source.(events.Chain); ok {
		return eachLink(ctx, chain, options, func(_ int64, link events.Source, options Options) error { return Copy(ctx, sink, link, options) })
	}
	line := newPipeline(options, source)
	line.ordered = true
	return line.run(ctx, appendTo(sink))
}

// appendTo returns the handler that gives each batch to a sink, once the batches before it in its group have their place.
func appendTo(sink events.Sink) handler {
	return func(ctx context.Context, p *piece, batches []*events.Batch) error {
		b := batches[0]
		if p.turn != nil && b.Start == p.Start {
			select {
			case <-p.turn:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		store, err := sink.Append(b)
		if err != nil {
			return err
		}
		if b.End == p.End {
			close(p.placed)
		}
		return store()
	}
}

// Scan reads every entry of some sources that have one schema. It calls visit, concurrently and in no exact order,
// with the same entries and products from each source. The batches are valid during the call.
func Scan(ctx context.Context, options Options, visit func(batches []*events.Batch) error, sources ...events.Source) error {
	if chain, ok := sources[0].(events.Chain); ok && len(sources) == 1 {
		return scanChain(ctx, options, visit, chain)
	}
	line := newPipeline(options, sources...)
	largestFirst(line.pieces)
	return line.run(ctx, func(_ context.Context, _ *piece, batches []*events.Batch) error {
		return visit(batches)
	})
}

type handler func(ctx context.Context, p *piece, batches []*events.Batch) error

type pipeline struct {
	Options
	sources []events.Source
	pieces  []*piece
	// bytes is the size of all pieces.
	bytes int64
	// ordered says that the pieces of a group wait for each other.
	ordered bool
	// finished counts the pieces that are done. The last one calls onFinish, if that is not nil.
	finished atomic.Int64
	onFinish func()
}

func newPipeline(options Options, sources ...events.Source) *pipeline {
	line := &pipeline{Options: options.withDefaults(), sources: sources}
	line.pieces = plan(sources, line.Options)
	for _, p := range line.pieces {
		line.bytes += p.bytes
	}
	return line
}

func (line *pipeline) run(ctx context.Context, handle handler) error {
	options := line.Options
	options.Threads = min(options.Threads, len(line.pieces))
	pending := line
	return runAll(ctx, options, handle, func(context.Context) (*pipeline, error) {
		next := pending
		pending = nil
		return next, nil
	})
}

// runAll works through the pieces of one pipeline after another, with no pause between. next returns nil at the end.
func runAll(ctx context.Context, options Options, handle handler, next func(context.Context) (*pipeline, error)) error {
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	q := &queue{memory: semaphore.NewWeighted(options.Memory), next: next}
	err := parallel.Each(options.Threads, options.Threads, func(int) error {
		err := q.serve(running, handle)
		if err != nil {
			stop(err)
		}
		return err
	})
	if err != nil && ctx.Err() == nil {
		return context.Cause(running)
	}
	return cmp.Or(err, ctx.Err())
}

// queue hands out pieces with the memory that they need.
type queue struct {
	memory *semaphore.Weighted

	mu      sync.Mutex // guards the fields below
	next    func(context.Context) (*pipeline, error)
	line    *pipeline
	waiting []*piece
}

// task is a piece that has its memory. It is read in batches of step entries.
type task struct {
	line       *pipeline
	piece      *piece
	step, need int64
}

// serve works on pieces until none is left.
func (q *queue) serve(ctx context.Context, handle handler) error {
	for {
		t, err := q.take(ctx)
		if t.piece == nil || err != nil {
			return err
		}
		err = t.line.work(ctx, t.piece, t.step, handle)
		q.memory.Release(t.need)
		if err != nil {
			return err
		}
		if t.line.finished.Add(1) == int64(len(t.line.pieces)) && t.line.onFinish != nil {
			t.line.onFinish()
		}
	}
}

// take gives pieces their memory in order, so no piece holds memory while it waits for a piece that has none.
func (q *queue) take(ctx context.Context) (t task, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.waiting) == 0 {
		q.line, err = q.next(ctx)
		if q.line == nil || err != nil {
			return t, err
		}
		q.waiting = q.line.pieces
	}
	t = task{line: q.line, piece: q.waiting[0]}
	q.waiting = q.waiting[1:]
	t.step, t.need = t.line.size(t.piece)
	return t, q.memory.Acquire(ctx, t.need)
}

// size returns the entries in each batch of a piece, and the memory that the piece needs.
func (line *pipeline) size(p *piece) (step, need int64) {
	// A batch's columns have room to grow, and the sink may hold them a second time, serialized.
	const copies = 3
	limit := max(1, min(batchBytes, line.Memory/int64(2*copies*line.Threads)))
	// The next piece of a group waits for this piece's last batch. Where the two run side by side, larger batches
	// shorten that wait.
	if line.ordered && p.groupBytes > line.bytes/int64(2*line.Threads) {
		limit = max(limit, (line.Memory/2-p.held*3/2)/copies)
	}
	batches := max(0, p.bytes)/limit + 1
	step = (p.Len()-1)/batches + 1
	if line.Events > 0 {
		step = min(line.Events, p.Len())
	}
	bytes := float64(p.bytes) * float64(step) / float64(p.Len())
	// A basket is in memory both as it is stored and uncompressed.
	return step, int64(max(1, min(copies*bytes+1.5*float64(p.held), float64(line.Memory))))
}

func (line *pipeline) work(ctx context.Context, p *piece, step int64, handle handler) error {
	readers := make([]events.Reader, len(line.sources))
	batches := make([]*events.Batch, len(line.sources))
	for i, source := range line.sources {
		readers[i] = source.NewReader(p.products)
		batches[i] = events.NewBatch(source.Schema(), p.products)
		defer readers[i].Close()
		defer batches[i].Release()
	}
	for start := p.Start; start < p.End; start += step {
		if err := ctx.Err(); err != nil {
			return err
		}
		span := events.Range{Start: start, End: start + min(step, p.End-start)}
		for i, b := range batches {
			b.Reset(span)
			if err := readers[i].Read(b); err != nil {
				return err
			}
		}
		if err := handle(ctx, p, batches); err != nil {
			return err
		}
		if line.Progress != nil && line.bytes > 0 {
			line.Progress(float64(p.bytes) / float64(line.bytes) * float64(span.Len()) / float64(p.Len()))
		}
	}
	return nil
}
