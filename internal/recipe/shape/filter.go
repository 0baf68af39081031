package shape

import (
	"encoding/binary"
	"slices"
	"sync"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// Filter returns the entries of a source that a mask keeps, numbered from 0.
// The source numbers its entries as did the one that the mask was made from, and may have other products.
// A product with fewer or more entries than its tree keeps those of its rows that the mask does.
func Filter(source events.Source, mask *Mask) events.Source {
	whole := source.Schema()
	f := &filter{source: source, mask: mask, tree: *whole, storage: make([]func() storage, len(whole.Products))}
	f.tree.Entries = mask.Rank(whole.Entries)
	f.tree.Products = slices.Clone(whole.Products)
	for i, p := range whole.Products {
		f.tree.Products[i].Entries = mask.Rank(p.Entries)
		f.storage[i] = sync.OnceValue(func() storage { return storageOf(source.Streams(i), p.Entries, mask) })
	}
	return f
}

// WithSourceEntry adds to what [Filter] returned an int64 product: the number that each entry had before.
// The name must be new.
func WithSourceEntry(filtered events.Source, mask *Mask, name string) (events.Source, error) {
	p := schema.Product{Name: name, Title: "the event's entry in its source", Type: schema.Of(schema.Int64)}
	return withGenerated(filtered, p, 8, func(c *events.Column, entries events.Range) {
		if entries.Len() == 0 {
			return
		}
		data := c.Grow(8 * int(entries.Len()))
		entry := mask.Select(entries.Start)
		for ; len(data) > 0; data = data[8:] {
			binary.LittleEndian.PutUint64(data, uint64(entry))
			entry = mask.Next(entry + 1)
		}
	})
}

type filter struct {
	source  events.Source
	mask    *Mask
	tree    schema.Tree
	storage []func() storage
}

// storage is what a reader needs to know of how a product is stored.
type storage struct {
	perEntry float64
	// holes has, in order, the first entry of each run of segments in which none is kept.
	holes []int64
}

func storageOf(streams []events.Stream, entries int64, mask *Mask) storage {
	s := storage{perEntry: float64(bytesOf(streams)) / float64(max(1, entries))}
	for _, stream := range streams {
		var start, rank int64
		inHole := false
		for _, segment := range stream {
			after := mask.Rank(segment.End)
			if after == rank && !inHole && segment.End > start {
				s.holes = append(s.holes, start)
				inHole = true
			}
			inHole = inHole && after == rank
			start = segment.End
			rank = after
		}
	}
	slices.Sort(s.holes)
	s.holes = slices.Compact(s.holes)
	return s
}

func (f *filter) Prune(parts events.Parts) events.Source {
	pruned := *f
	pruned.source = events.Prune(f.source, parts)
	return &pruned
}

func (f *filter) Schema() *schema.Tree { return &f.tree }

// Streams has the segments in which an entry is kept. They keep their sizes, for each is decompressed whole.
func (f *filter) Streams(product int) []events.Stream {
	var streams []events.Stream
	for _, stream := range f.source.Streams(product) {
		var needed events.Stream
		var start, rank int64
		for _, segment := range stream {
			end := segment.End
			// A segment that ends where it starts is a part of one large entry.
			segment.End = f.mask.Rank(end)
			if segment.End > rank || end == start && f.mask.Rank(end+1) > rank {
				needed = append(needed, segment)
			}
			start = end
			rank = segment.End
		}
		streams = append(streams, needed)
	}
	return streams
}

func (f *filter) NewReader(products []int) events.Reader {
	// What is read at once stays in a core's cache. A gap is read through unless that costs more than another call.
	const spanBytes, spanEntries, gapBytes = 256 << 10, 8192, 2 << 10
	r := &filterReader{input: newInput(f.source, &f.tree, products...), mask: f.mask}
	var perEntry float64
	for _, p := range products {
		s := f.storage[p]()
		r.holes = append(r.holes, s.holes)
		perEntry += s.perEntry
	}
	perEntry /= float64(max(1, len(products)))
	r.longestSpan = min(spanEntries, entriesIn(spanBytes/float64(min(16, 1+len(products))), perEntry))
	r.longestGap = entriesIn(gapBytes, perEntry)
	return r
}

// filterReader reads spans of entries, each of which starts and ends with a kept one, and copies their kept rows.
type filterReader struct {
	input
	mask                    *Mask
	holes                   [][]int64
	longestSpan, longestGap int64
	runs                    []run
	copier                  copier
}

func (r *filterReader) Read(b *events.Batch) error {
	if b.Len() == 0 {
		return nil
	}
	start := r.mask.Select(b.Start)
	end := r.mask.Select(b.End-1) + 1
	if end-start == b.Len() {
		return r.reader.Read(&events.Batch{Range: events.Range{Start: start, End: end}, Products: b.Products, Columns: b.Columns})
	}
	for start < end {
		span := r.plan(start, end)
		if err := r.load(span); err != nil {
			return err
		}
		for i := range b.Columns {
			r.copier.appendRuns(&b.Columns[i], &r.Columns[i], r.runs, 0)
		}
		start = r.mask.next(kept, span.End, end)
	}
	return nil
}

// plan returns the span that starts at a kept entry, and sets its runs.
func (r *filterReader) plan(start, limit int64) events.Range {
	limit = min(limit, start+r.longestSpan)
	for _, holes := range r.holes {
		if i, _ := slices.BinarySearch(holes, start+1); i < len(holes) {
			limit = min(limit, holes[i])
		}
	}
	r.runs = r.runs[:0]
	end := start
	for from := start; from < limit && from-end <= r.longestGap; from = r.mask.next(kept, end, limit) {
		end = r.mask.next(dropped, from, limit)
		r.runs = append(r.runs, run{from - start, end - start})
	}
	return events.Range{Start: start, End: end}
}

func (r *filterReader) Close() { r.close() }
