package shape

import (
	"fmt"
	"maps"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// overlay is a source in which some products are computed, in place of the source's own or after them.
type overlay struct {
	source   events.Source
	tree     schema.Tree
	computed map[int]computed
}

// computed is how the values of one product are made.
type computed struct {
	streams func() []events.Stream
	open    func() columnReader
}

// columnReader is like an events.Reader of one product.
type columnReader interface {
	// read fills an empty column.
	read(c *events.Column, entries events.Range) error
	close()
}

func newOverlay(source events.Source) *overlay {
	o := &overlay{source: source, tree: *source.Schema(), computed: map[int]computed{}}
	o.tree.Products = slices.Clone(o.tree.Products)
	return o
}

func (o *overlay) add(p schema.Product, how computed) {
	o.computed[len(o.tree.Products)] = how
	o.tree.Products = append(o.tree.Products, p)
}

func (o *overlay) Schema() *schema.Tree { return &o.tree }

// Prune applies to the source's own products. The computed ones stay whole.
func (o *overlay) Prune(parts events.Parts) events.Source {
	own := maps.Clone(parts)
	maps.DeleteFunc(own, func(product int, _ events.Parts) bool { return product >= len(o.source.Schema().Products) })
	pruned := *o
	pruned.source = events.Prune(o.source, own)
	return &pruned
}

func (o *overlay) Streams(product int) []events.Stream {
	if how, ok := o.computed[product]; ok {
		return how.streams()
	}
	return o.source.Streams(product)
}

func (o *overlay) NewReader(products []int) events.Reader {
	if !slices.ContainsFunc(products, func(p int) bool { return o.computed[p].open != nil }) {
		return o.source.NewReader(products)
	}
	r := &overlayReader{computed: make([]columnReader, len(products))}
	for i, p := range products {
		if how, ok := o.computed[p]; ok {
			r.computed[i] = how.open()
		} else {
			r.places = append(r.places, i)
			r.batch.Products = append(r.batch.Products, p)
		}
	}
	if len(r.places) > 0 {
		r.plain = o.source.NewReader(r.batch.Products)
		r.batch.Columns = make([]events.Column, len(r.places))
	}
	return r
}

type overlayReader struct {
	// computed is nil at the places of the source's own products, which plain reads by way of batch.
	computed []columnReader
	places   []int
	plain    events.Reader
	batch    events.Batch
}

func (r *overlayReader) Read(b *events.Batch) error {
	for i, reader := range r.computed {
		if reader != nil {
			if err := reader.read(&b.Columns[i], b.Range); err != nil {
				return err
			}
		}
	}
	if r.plain == nil {
		return nil
	}
	r.batch.Range = b.Range
	r.exchange(b)
	defer r.exchange(b)
	return r.plain.Read(&r.batch)
}

func (r *overlayReader) exchange(b *events.Batch) {
	for i, place := range r.places {
		r.batch.Columns[i], b.Columns[place] = b.Columns[place], r.batch.Columns[i]
	}
}

func (r *overlayReader) Close() {
	for _, reader := range r.computed {
		if reader != nil {
			reader.close()
		}
	}
	if r.plain != nil {
		r.plain.Close()
	}
}

// generator makes values from their entry numbers alone.
type generator func(c *events.Column, entries events.Range)

func (g generator) read(c *events.Column, entries events.Range) error {
	g(c, entries)
	return nil
}

func (generator) close() {}

// withGenerated adds a product, of about so many bytes for each entry, under a name that must be new.
func withGenerated(source events.Source, p schema.Product, width int, g generator) (events.Source, error) {
	o := newOverlay(source)
	if slices.ContainsFunc(o.tree.Products, func(other schema.Product) bool { return other.Name == p.Name }) {
		return nil, fmt.Errorf("there is a product named %q already", p.Name)
	}
	p.Entries = o.tree.Entries
	o.add(p, computed{
		streams: func() []events.Stream { return WithOutput(nil, p.Entries, width) },
		open:    func() columnReader { return g },
	})
	return o, nil
}

// WithOutput returns the streams of a computed product: those that it reads, and one for the bytes that it makes, so
// that batches are sized for them. The product has so many entries, of about so many bytes each.
func WithOutput(streams []events.Stream, entries int64, width int) []events.Stream {
	// The segments are small, for none is held in memory. They end where those of the first stream do, so that they
	// are no reason to avoid those places.
	const segmentBytes, mostSegments = 256 << 10, 1 << 16
	step := max(1, segmentBytes/int64(max(1, width)), entries/mostSegments)
	var output events.Stream
	var start int64
	extend := func(to int64) {
		for start < to {
			length := min(step, to-start)
			start += length
			output = append(output, events.Segment{End: start, Bytes: length * int64(width)})
		}
	}
	if len(streams) > 0 {
		for _, segment := range streams[0] {
			extend(min(entries, segment.End))
		}
	}
	extend(entries)
	return append(slices.Clip(streams), output)
}

// bytesOf returns the size of a product once it is decompressed.
func bytesOf(streams []events.Stream) (total int64) {
	for _, stream := range streams {
		for _, segment := range stream {
			total += max(0, segment.Bytes)
		}
	}
	return total
}

// input is a reader with a batch of its own.
type input struct {
	reader events.Reader
	*events.Batch
}

func newInput(source events.Source, tree *schema.Tree, products ...int) input {
	return input{source.NewReader(products), events.NewBatch(tree, products)}
}

func (in input) load(entries events.Range) error {
	in.Reset(entries)
	return in.reader.Read(in.Batch)
}

func (in input) close() {
	in.reader.Close()
	in.Release()
}
