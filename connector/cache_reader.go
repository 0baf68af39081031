package connector

import (
	"sync"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/store/columnar"
	"example.org/root2h5/schema"
)

// cachedSource reads each product in blocks of a fixed number of entries.
type cachedSource struct {
	events.Source
	cache *Cache

	mu sync.Mutex // guards steps
	// steps has the entries in a block of each product that has been read.
	steps map[int]int64
}

func (s *cachedSource) step(product int) int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.steps[product] == 0 {
		bytes := 1.0
		for _, stream := range s.Streams(product) {
			for _, segment := range stream {
				bytes += float64(max(0, segment.Bytes))
			}
		}
		// A block of every product fits in the budget at once, with room for their storage to be twice what they hold.
		tree := s.Schema()
		wanted := min(columnar.LargestBlock, s.cache.budget/int64(4*len(tree.Products)))
		s.steps[product] = max(1, int64(float64(tree.Products[product].Entries)*min(0.5, float64(wanted)/bytes)))
	}
	return s.steps[product]
}

func (s *cachedSource) NewReader(products []int) events.Reader {
	tree := s.Schema()
	// Products with one counter are read together, which is when a source finds out that their lengths disagree.
	chosen := schema.Tree{Products: make([]schema.Product, len(products))}
	for i, p := range products {
		chosen.Products[i] = tree.Products[p]
	}
	var r cachedReader
	for _, columns := range chosen.Groups() {
		g := &groupReader{source: s, tree: tree, columns: columns, step: events.All.End}
		for _, i := range columns {
			g.products = append(g.products, products[i])
			g.step = min(g.step, s.step(products[i]))
		}
		r = append(r, g)
	}
	return r
}

type cachedReader []*groupReader

func (r cachedReader) Read(b *events.Batch) error {
	for _, g := range r {
		if err := g.read(b); err != nil {
			return err
		}
	}
	return nil
}

func (r cachedReader) Close() {
	for _, g := range r {
		g.close()
	}
}

// groupReader reads products that go together.
type groupReader struct {
	source *cachedSource
	tree   *schema.Tree
	// columns has the place of each of the products in a batch.
	products, columns []int
	step              int64
	// inner is nil until a block is missing.
	inner events.Reader
}

func (g *groupReader) read(b *events.Batch) error {
	product := &g.tree.Products[g.products[0]]
	if err := columnar.CheckRange(product, b.Range); err != nil {
		return err
	}
	for start := b.Start; start < b.End; {
		first := start - start%g.step
		entries := events.Range{Start: first, End: first + min(g.step, product.Entries-first)}
		end := min(entries.End, b.End)
		columns, err := g.block(entries)
		if err != nil {
			// The fault may be in entries that nobody has asked for.
			entries = events.Range{Start: start, End: end}
			columns, err = g.block(entries)
			if err != nil {
				return err
			}
		}
		for i, c := range columns {
			b.Columns[g.columns[i]].AppendRows(c, int(start-entries.Start), int(end-entries.Start))
		}
		start = end
	}
	return nil
}

// block returns a column for each product, from the cache if that has them all.
func (g *groupReader) block(entries events.Range) ([]*events.Column, error) {
	columns := make([]*events.Column, len(g.products))
	for i, p := range g.products {
		columns[i] = g.source.cache.get(blockKey{g.source, p, entries})
		if columns[i] == nil {
			return columns, g.load(entries, columns)
		}
	}
	return columns, nil
}

func (g *groupReader) load(entries events.Range, columns []*events.Column) error {
	if g.inner == nil {
		g.inner = g.source.Source.NewReader(g.products)
	}
	b := events.NewBatch(g.tree, g.products)
	b.Range = entries
	if err := g.inner.Read(b); err != nil {
		g.close()
		return err
	}
	for i, p := range g.products {
		columns[i] = &b.Columns[i]
		g.source.cache.put(blockKey{g.source, p, entries}, b.Columns[i])
	}
	return nil
}

func (g *groupReader) close() {
	if g.inner != nil {
		g.inner.Close()
		g.inner = nil
	}
}
