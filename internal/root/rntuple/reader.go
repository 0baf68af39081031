package rntuple

import (
	"cmp"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/root/wire"
)

// reader reads some products of an RNTuple. Products that are projections of the same columns share their cursors.
type reader struct {
	source   *source
	products []productReader
	cursors  []*cursor
}

func (s *source) NewReader(products []int) events.Reader { return s.newReader(products) }

func (s *source) newReader(products []int) *reader {
	r := &reader{source: s, products: make([]productReader, len(products))}
	shared := map[view]*cursor{}
	for i, index := range products {
		p := s.products[index]
		cursors := make([]*cursor, len(p.views))
		for slot, v := range p.views {
			if shared[v] == nil {
				shared[v] = &cursor{view: v, storage: s.storage}
				r.cursors = append(r.cursors, shared[v])
			}
			cursors[slot] = shared[v]
		}
		r.products[i] = productReader{product: p, cursors: cursors}
	}
	return r
}

func (r *reader) Read(b *events.Batch) error {
	for _, c := range r.cursors {
		c.latest = delivery{}
	}
	clusters := r.source.clusters
	first, _ := slices.BinarySearchFunc(clusters, b.Start+1, func(c cluster, end int64) int { return cmp.Compare(c.End, end) })
	for i := first; i < len(clusters) && max(b.Start, clusters[i].Start) < b.End; i++ {
		c := &clusters[i]
		entries := span{max(b.Start, c.Start) - c.Start, min(b.End, c.End) - c.Start}
		for k := range r.products {
			if err := r.products[k].read(&b.Columns[k], c, entries); err != nil {
				return r.source.wrap(err)
			}
		}
	}
	return nil
}

func (r *reader) Close() {
	for _, c := range r.cursors {
		c.release()
	}
}

// productReader is the state that the nodes of one product work on.
type productReader struct {
	product *product
	cursors []*cursor // by slot
	cluster *cluster
	wire    wire.Cursor
	// whole is the column that is being filled, with the tables of the product's pointers.
	whole *events.Column
}

// cursor returns the cursor of a slot, ready to read s.
func (r *productReader) cursor(at slot, s span) (*cursor, error) {
	c := r.cursors[at]
	return c, c.enter(r.cluster, s)
}

func (r *productReader) read(col *events.Column, c *cluster, entries span) error {
	p := r.product
	r.cluster = c
	r.whole = col
	if p.tables == nil {
		return p.root.read(r, col, entries)
	}
	// All streamer fields add to the same tables, so an entry is finished before the next is begun.
	for entry := entries.start; entry < entries.end; entry++ {
		if err := p.root.read(r, p.tables.Value(col), span{entry, entry + 1}); err != nil {
			return err
		}
		p.tables.EndEntry(&r.wire, col)
	}
	return nil
}
