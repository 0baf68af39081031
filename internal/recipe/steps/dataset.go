package steps

import (
	"sync"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/recipe/array"
	"example.org/root2h5/internal/recipe/shape"
)

// dataset is a source together with the rows that have been measured in it.
type dataset struct {
	plan *Plan
	m    *Measurement
	// kept has the source's kept entries.
	kept events.Source
	// sizes has the bytes of the products whose size has been asked for.
	sizes sync.Map
}

func newDataset(p *Plan, source events.Source, m *Measurement) *dataset {
	return &dataset{plan: p, m: m, kept: shape.Filter(source, m.Entries())}
}

// streams returns the streams of one of the source's products, with segments that end at rows.
func (d *dataset) streams(product int) []events.Stream {
	streams := d.kept.Streams(product)
	for _, stream := range streams {
		for i := range stream {
			stream[i].End = d.m.rowsBefore(stream[i].End)
		}
	}
	return streams
}

func (d *dataset) sizeOf(product int) int64 {
	if size, ok := d.sizes.Load(product); ok {
		return size.(int64)
	}
	var size int64
	for _, stream := range d.kept.Streams(product) {
		for _, segment := range stream {
			size += max(0, segment.Bytes)
		}
	}
	d.sizes.Store(product, size)
	return size
}

// frameReader takes rows into a frame, a few entries at a time.
type frameReader struct {
	frame *frame
	// reader is nil if no product is needed.
	reader events.Reader
	batch  *events.Batch
	// step is the most entries in a frame.
	step int64
}

func (d *dataset) newFrameReader(needed demand) *frameReader {
	products := needed.products()
	r := &frameReader{frame: newFrame(d.plan, d.m), batch: events.NewBatch(d.kept.Schema(), products)}
	if len(needed.whole) < len(products) {
		r.reader = events.Prune(d.kept, needed.parts).NewReader(products)
	} else if len(products) > 0 {
		r.reader = d.kept.NewReader(products)
	}
	// The operands of one step stay in a core's cache. Each row counts too, for a list may be repeated in it.
	const productBytes, mostProducts, mostRows = 32 << 10, 64, 4096
	var size int64
	for _, product := range products {
		size += d.sizeOf(product)
	}
	entries := float64(d.m.Entries().Kept())
	budget := float64(productBytes * min(mostProducts, 3+len(products)))
	r.step = 1 + int64(min(mostRows, entries*budget/float64(1+size), entries*mostRows/float64(1+d.m.Rows())))
	return r
}

// each calls visit with frames whose last levels together have the given rows, in order.
func (r *frameReader) each(rows events.Range, visit func(*frame) error) error {
	if rows.Len() == 0 {
		return nil
	}
	f := r.frame
	levels := f.m.Levels
	// wanted has the rows of each level that lead to the given ones.
	wanted := make([]events.Range, len(levels))
	wanted[len(levels)-1] = rows
	for i := len(levels) - 1; i > 0; i-- {
		wanted[i-1] = levels[i].parentsOf(wanted[i])
	}
	for start := wanted[0].Start; start < wanted[0].End; start += r.step {
		entries := events.Range{Start: start, End: min(wanted[0].End, start+r.step)}
		f.reset(entries)
		parents := entries
		for i, l := range levels[1:] {
			first := max(wanted[i+1].Start, l.rowsBefore(parents.Start))
			items := events.Range{Start: first, End: max(first, min(wanted[i+1].End, l.rowsBefore(parents.End)))}
			f.addMeasured(l, items, parents.Start)
			parents = items
		}
		if parents.Len() == 0 {
			continue
		}
		if err := r.load(entries); err != nil {
			return err
		}
		if err := visit(f); err != nil {
			return err
		}
	}
	return nil
}

// load reads the source's products into the frame.
func (r *frameReader) load(entries events.Range) error {
	if r.reader == nil {
		return nil
	}
	r.batch.Reset(entries)
	if err := r.reader.Read(r.batch); err != nil {
		return err
	}
	first := map[string]*events.Column{} // by counter
	for i, product := range r.batch.Products {
		column := &r.batch.Columns[i]
		values := array.Of(column, int(entries.Len()))
		// Lists that share their ends also share the work of a selection.
		counter := r.frame.plan.source.Products[product].Counter
		if other := first[counter]; other != nil && other.SameEnds(column) {
			values.Ends = other.Ends
		} else if counter != "" {
			first[counter] = column
		}
		r.frame.values[product] = values
	}
	return nil
}

func (r *frameReader) Close() {
	if r.reader != nil {
		r.reader.Close()
	}
	r.batch.Release()
	r.frame.arena.Release()
}

// all returns the indices of all the table's products.
func (t table) all() []int {
	indices := make([]int, len(t.slots))
	for i := range indices {
		indices[i] = i
	}
	return indices
}
