package batch

import (
	"cmp"
	"context"
	"iter"
	"math"
	"sync"

	"golang.org/x/sync/semaphore"

	"example.org/root2h5/events"
)

// Ordered yields some entries of some products in order, while other goroutines read the entries that follow.
// A window is valid until the next is asked for. An error comes last, with a window that has only the Range that failed.
//
// Options.Memory bounds the windows. Beside them, each product's reader holds the baskets or chunks that it is in.
func Ordered(ctx context.Context, source events.Source, products []int, entries events.Range, options Options) iter.Seq2[*Window, error] {
	return func(yield func(*Window, error) bool) {
		if entries.Len() <= 0 {
			return
		}
		ahead, cancel := context.WithCancel(ctx)
		r := newReadAhead(ahead, source, products, entries, options.withDefaults())
		defer r.stop()
		defer cancel()
		for i := 0; ; i++ {
			w := r.slots[i%len(r.slots)]
			w.reading.Wait()
			if err := cmp.Or(ctx.Err(), cmp.Or(w.errs...)); err != nil {
				yield(&Window{Range: w.Range}, err)
				return
			}
			if !yield(&w.Window, nil) || w.End == entries.End {
				return
			}
			r.step = entriesIn(r.windowBytes, float64(w.bytes())/float64(w.Len()))
			// Entries that were empty say little about those to come.
			r.step = min(r.step, 2*w.Len())
			r.order(w)
		}
	}
}

// readAhead passes a few windows back and forth between its readers and the caller.
type readAhead struct {
	Options
	windowBytes int64
	// rest is the entries that no window has been given, and step how many the next one gets.
	rest  events.Range
	step  int64
	slots []*slot
	// queues has, for each lane, the queue of each of its readers. A lane's readers take the windows in turn.
	queues  [][]chan *slot
	ordered int
	threads *semaphore.Weighted
	readers sync.WaitGroup
}

type slot struct {
	Window
	reading sync.WaitGroup
	errs    []error // of each lane
}

func newReadAhead(ctx context.Context, source events.Source, products []int, entries events.Range, options Options) *readAhead {
	// More lanes than threads even out their differences.
	const lanesPerThread = 4
	lanes, perEntry := planLanes(source, products, lanesPerThread*options.Threads)
	r := &readAhead{
		Options: options, windowBytes: options.windowBytes(len(products)), rest: entries,
		queues: make([][]chan *slot, len(lanes)), threads: semaphore.NewWeighted(int64(options.Threads)),
	}
	for i := range lanes {
		for range r.readersFor(&lanes[i], perEntry) {
			queue := make(chan *slot, options.windows())
			r.queues[i] = append(r.queues[i], queue)
			r.readers.Go(func() { r.serve(ctx, source, &lanes[i], i, queue) })
		}
	}
	r.step = entriesIn(r.windowBytes, perEntry)
	for range options.windows() {
		w := &slot{Window: newReadWindow(source.Schema(), lanes), errs: make([]error, len(lanes))}
		r.slots = append(r.slots, w)
		r.order(w)
	}
	return r
}

// readersFor gives a lane that is more than one thread's share of the work several readers. Two of them decompress
// a segment that lies between their windows, so the windows are enlarged until that matters little, if memory allows.
func (r *readAhead) readersFor(l *readLane, perEntry float64) int {
	const leastSegments = 8
	share := l.perEntry / max(1, perEntry)
	readers := math.Round(share * float64(r.Threads))
	bytes := leastSegments * float64(l.held) / share
	if readers < 2 || bytes > float64(r.largestWindow()) {
		return 1
	}
	r.windowBytes = max(r.windowBytes, int64(bytes))
	return int(readers)
}

// order asks the readers to fill a slot with the next entries, if there are any.
func (r *readAhead) order(w *slot) {
	if r.rest.Len() == 0 {
		return
	}
	w.Range = events.Range{Start: r.rest.Start, End: r.rest.Start + min(r.rest.Len(), cmp.Or(r.Events, r.step))}
	w.reading.Add(len(r.queues))
	for _, queues := range r.queues {
		queues[r.ordered%len(queues)] <- w
	}
	r.rest.Start = w.End
	r.ordered++
}

func (r *readAhead) serve(ctx context.Context, source events.Source, l *readLane, index int, queue <-chan *slot) {
	reader := source.NewReader(l.products)
	defer reader.Close()
	var err error // after an error, the reader is not used again
	for w := range queue {
		if err == nil {
			err = r.threads.Acquire(ctx, 1)
		}
		if err == nil {
			err = l.read(reader, w.batches[index], w.Range)
			r.threads.Release(1)
		}
		w.errs[index] = err
		w.reading.Done()
	}
}

func (r *readAhead) stop() {
	for _, queues := range r.queues {
		for _, queue := range queues {
			close(queue)
		}
	}
	r.readers.Wait()
	for _, w := range r.slots {
		w.release()
	}
}
