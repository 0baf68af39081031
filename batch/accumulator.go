package batch

import (
	"sync"
	"sync/atomic"

	"golang.org/x/sys/cpu"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// Accumulator gathers events into batches, which other goroutines store while it gathers more.
// It belongs to one goroutine, and [Accumulator.Fork] makes one for another.
type Accumulator struct {
	outlet *outlet
	// filling is the slot that takes the next event.
	filling *writeSlot
	// entries and bytes count the events in that slot. When bytes reaches limit, the slot is stored.
	entries, bytes, limit int64
	// The padding keeps forks out of each other's cache lines.
	_ cpu.CacheLinePad
}

// outlet is what the accumulators of one sink share.
type outlet struct {
	options Options
	sink    events.Sink
	tree    *schema.Tree
	lanes   []lane
	// threads has a token for each goroutine that is storing.
	threads chan struct{}
	failure atomic.Pointer[error]

	// mu guards the fields below. It is held while a slot is appended, so that the products of an event get the same row.
	mu sync.Mutex
	// storing has the slots that no accumulator is filling, oldest first.
	storing []*writeSlot
	entries int64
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
	o := &outlet{options: options, sink: sink, tree: tree, threads: make(chan struct{}, options.Threads)}
	for _, group := range tree.Groups() {
		o.lanes = append(o.lanes, lane{products: group, places: group})
	}
	for range options.windows() - 1 {
		o.storing = append(o.storing, o.newSlot())
	}
	return o.newAccumulator()
}

func (o *outlet) newSlot() *writeSlot { return &writeSlot{Window: newWindow(o.tree, o.lanes)} }

func (o *outlet) newAccumulator() *Accumulator {
	return &Accumulator{outlet: o, filling: o.newSlot(), limit: o.options.windowBytes(len(o.tree.Products))}
}

// Fork returns another accumulator of the same sink, which takes one more window of memory. Any goroutine may call it.
// The sink gets whole windows of each accumulator, in the order in which they fill up.
// Flush or discard every fork, and then close one accumulator.
func (a *Accumulator) Fork() *Accumulator { return a.outlet.newAccumulator() }

// Columns returns, for each of the tree's products, the column to which the next event is to be appended.
func (a *Accumulator) Columns() []*events.Column { return a.filling.Columns }

// Added counts an event that has been appended, with its rough size. The error may come from storing earlier events.
func (a *Accumulator) Added(bytes int) error {
	a.entries++
	a.bytes += int64(bytes)
	if a.bytes < a.limit && a.entries != a.outlet.options.Events {
		return nil
	}
	a.handOver()
	return a.outlet.err()
}

// handOver starts to store the slot that is being filled, and takes an empty one.
func (a *Accumulator) handOver() {
	a.filling = a.outlet.exchange(a.filling, a.entries)
	a.filling.workers.Wait()
	a.entries = 0
	a.bytes = 0
	for _, b := range a.filling.batches {
		b.Reset(events.Range{})
	}
}

// exchange starts to store a slot of so many entries, and returns the oldest slot, whose workers may still be running.
func (o *outlet) exchange(full *writeSlot, entries int64) *writeSlot {
	o.mu.Lock()
	defer o.mu.Unlock()
	full.Range = events.Range{Start: o.entries, End: o.entries + entries}
	o.entries = full.End
	o.store(full)
	oldest := o.storing[0]
	copy(o.storing, o.storing[1:])
	o.storing[len(o.storing)-1] = full
	return oldest
}

func (o *outlet) store(w *writeSlot) {
	w.stores = w.stores[:0]
	for _, b := range w.batches {
		b.Range = w.Range
		store, err := o.sink.Append(b)
		if err != nil {
			o.fail(err)
			break
		}
		w.stores = append(w.stores, store)
	}
	w.started.Store(0)
	for range min(len(w.stores), o.options.Threads) {
		w.workers.Go(func() { o.work(w) })
	}
}

func (o *outlet) work(w *writeSlot) {
	o.threads <- struct{}{}
	defer func() { <-o.threads }()
	for i := w.started.Add(1); i <= int64(len(w.stores)); i = w.started.Add(1) {
		if err := w.stores[i-1](); err != nil {
			o.fail(err)
		}
	}
}

func (o *outlet) fail(err error) { o.failure.CompareAndSwap(nil, &err) }

func (o *outlet) err() error {
	if err := o.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// Flush starts to store the events that have been gathered, and gives back the accumulator's own memory.
func (a *Accumulator) Flush() error {
	if a.entries > 0 {
		a.handOver()
	}
	a.filling.release()
	return a.outlet.err()
}

// Close stores the last, partial batch, and closes the sink unless something has failed.
func (a *Accumulator) Close() error {
	_ = a.Flush() // the error is looked at once every store has returned
	a.Discard()
	if err := a.outlet.err(); err != nil {
		return err
	}
	return a.outlet.sink.Close(a.outlet.entries)
}

// Discard waits for the batches that are being stored, drops the rest, and leaves the sink open.
func (a *Accumulator) Discard() {
	a.filling.release()
	a.outlet.mu.Lock()
	defer a.outlet.mu.Unlock()
	for _, w := range a.outlet.storing {
		w.workers.Wait()
		w.release()
	}
}
