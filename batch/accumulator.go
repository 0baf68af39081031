package batch

import (
	"sync"
	"sync/atomic"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// Accumulator gathers events into batches, which other goroutines store while it gathers more.
// It belongs to one goroutine.
type Accumulator struct {
	options Options
	sink    events.Sink
	// slots is a ring, whose first slot is being filled.
	slots []*writeSlot
	// bytes is the size of the first slot's events. When it reaches limit, the slot is stored.
	bytes, limit int64
	// threads has a token for each goroutine that is storing.
	threads chan struct{}
	failure atomic.Pointer[error]
}

// writeSlot is a window with the functions that store its batches.
type writeSlot struct {
	Window
	stores  []func() error
	started atomic.Int64
	workers sync.WaitGroup
}

// NewAccumulator returns an accumulator for the sink of a tree.
func NewAccumulator(sink events.Sink, tree *schema.Tree, options Options) *Accumulator {
	options = options.withDefaults()
	a := &Accumulator{
		options: options, sink: sink, limit: options.windowBytes(len(tree.Products)), threads: make(chan struct{}, options.Threads),
	}
	var lanes []lane
	for _, group := range tree.Groups() {
		lanes = append(lanes, lane{products: group, places: group})
	}
	for range options.windows() {
		a.slots = append(a.slots, &writeSlot{Window: newWindow(tree, lanes)})
	}
	return a
}

// Columns returns, for each of the tree's products, the column to which the next event is to be appended.
func (a *Accumulator) Columns() []*events.Column { return a.slots[0].Columns }

// Added counts an event that has been appended, with its rough size. The error may come from storing earlier events.
func (a *Accumulator) Added(bytes int) error {
	w := a.slots[0]
	w.End++
	a.bytes += int64(bytes)
	if a.bytes < a.limit && w.Len() != a.options.Events {
		return nil
	}
	a.store(w)
	copy(a.slots, a.slots[1:])
	a.slots[len(a.slots)-1] = w

	next := a.slots[0]
	next.workers.Wait()
	a.bytes = 0
	next.Range = events.Range{Start: w.End, End: w.End}
	for _, b := range next.batches {
		b.Reset(next.Range)
	}
	return a.err()
}

func (a *Accumulator) store(w *writeSlot) {
	w.stores = w.stores[:0]
	for _, b := range w.batches {
		b.Range = w.Range
		store, err := a.sink.Append(b)
		if err != nil {
			a.fail(err)
			break
		}
		w.stores = append(w.stores, store)
	}
	w.started.Store(0)
	for range min(len(w.stores), a.options.Threads) {
		w.workers.Go(func() { a.work(w) })
	}
}

func (a *Accumulator) work(w *writeSlot) {
	a.threads <- struct{}{}
	defer func() { <-a.threads }()
	for i := w.started.Add(1); i <= int64(len(w.stores)); i = w.started.Add(1) {
		if err := w.stores[i-1](); err != nil {
			a.fail(err)
		}
	}
}

func (a *Accumulator) fail(err error) { a.failure.CompareAndSwap(nil, &err) }

func (a *Accumulator) err() error {
	if err := a.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// Close stores the last, partial batch, and closes the sink unless something has failed.
func (a *Accumulator) Close() error {
	last := a.slots[0]
	if last.Len() > 0 {
		a.store(last)
	}
	a.Discard()
	if a.err() != nil {
		return a.err()
	}
	return a.sink.Close(last.End)
}

// Discard waits for the batches that are being stored, drops the rest, and leaves the sink open.
func (a *Accumulator) Discard() {
	for _, w := range a.slots {
		w.workers.Wait()
		w.release()
	}
}
