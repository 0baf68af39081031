package batch

import (
	"cmp"
	"runtime"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/parallel"
	"example.org/root2h5/schema"
)

// Window is consecutive entries of several products at once, for callers that work event by event.
type Window struct {
	events.Range
	// Columns has one column for each of the products that were asked for.
	// The column of a product that ends inside the window has fewer rows.
	Columns []*events.Column

	// batches hold the columns: one for each lane.
	batches []*events.Batch
}

// lane is a set of products that one goroutine reads or stores together.
type lane struct {
	products []int
	// places has the position of each product in a window's Columns.
	places []int
}

func newWindow(tree *schema.Tree, lanes []lane) Window {
	var w Window
	for _, l := range lanes {
		w.batches = append(w.batches, events.NewBatch(tree, l.products))
		w.Columns = append(w.Columns, make([]*events.Column, len(l.products))...)
	}
	for i, l := range lanes {
		for j, place := range l.places {
			w.Columns[place] = &w.batches[i].Columns[j]
		}
	}
	return w
}

func (w *Window) release() {
	for _, b := range w.batches {
		b.Release()
	}
}

func (w *Window) bytes() (total int64) {
	for _, c := range w.Columns {
		total += c.Size()
	}
	return total
}

func (o Options) withDefaults() Options {
	o.Memory = cmp.Or(o.Memory, defaultMemory)
	o.Threads = cmp.Or(o.Threads, runtime.GOMAXPROCS(0))
	return o
}

// windows returns how many windows are in use at once: one for each thread, and the caller's.
func (o Options) windows() int { return o.Threads + 1 }

// windowBytes returns the size of a window: small enough for the cache, unless each product would then get too little
// to be worth a call.
func (o Options) windowBytes(products int) int64 {
	const least, perProduct = 1 << 20, 8 << 10
	return min(max(least, int64(products)*perProduct, o.WindowBytes), o.largestWindow())
}

func (o Options) largestWindow() int64 {
	const roomToGrow = 2
	return max(1, o.Memory/int64(roomToGrow*o.windows()))
}

// load estimates what reading a product takes.
type load struct {
	perEntry float64
	// held is the bytes of the segments that a reader has in memory.
	held int64
}

func loadOf(source events.Source, product int) (l load) {
	for _, stream := range source.Streams(product) {
		var largest int64
		for _, segment := range stream {
			l.perEntry += float64(max(0, segment.Bytes))
			largest = max(largest, segment.Bytes)
		}
		l.held += largest
	}
	l.perEntry /= float64(max(1, source.Schema().Products[product].Entries))
	return l
}

// readLane is a lane whose products have the same number of entries.
type readLane struct {
	lane
	load
	entries int64
}

// planLanes divides products into about n lanes of equal load, keeping neighbours together.
func planLanes(source events.Source, products []int, n int) (lanes []readLane, perEntry float64) {
	loads := make([]load, len(products))
	weights := make([]int64, len(products))
	for i, p := range products {
		loads[i] = loadOf(source, p)
		weights[i] = 1 + int64(min(loads[i].perEntry, 1<<40))
		perEntry += loads[i].perEntry
	}
	bounds := parallel.Partition(weights, n)
	for part := range n {
		for i := bounds[part]; i < bounds[part+1]; i++ {
			entries := source.Schema().Products[products[i]].Entries
			if i == bounds[part] || entries != lanes[len(lanes)-1].entries {
				lanes = append(lanes, readLane{entries: entries})
			}
			l := &lanes[len(lanes)-1]
			l.products = append(l.products, products[i])
			l.places = append(l.places, i)
			l.perEntry += loads[i].perEntry
			l.held += loads[i].held
		}
	}
	return lanes, perEntry
}

func newReadWindow(tree *schema.Tree, lanes []readLane) Window {
	plain := make([]lane, len(lanes))
	for i, l := range lanes {
		plain[i] = l.lane
	}
	return newWindow(tree, plain)
}

// read fills a batch with the entries of a range, or as many of them as the lane's products have.
func (l *readLane) read(r events.Reader, b *events.Batch, entries events.Range) error {
	b.Reset(events.Range{Start: entries.Start, End: min(entries.End, l.entries)})
	if b.Len() <= 0 {
		return nil
	}
	return r.Read(b)
}

// entriesIn returns how many entries fill the given bytes, and at least one.
func entriesIn(bytes int64, perEntry float64) int64 {
	return max(1, int64(float64(bytes)/max(1, perEntry)))
}
