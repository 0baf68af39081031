package events

import (
	"math"

	"example.org/root2h5/schema"
)

// All is the range that leaves out no entry.
var All = Range{End: math.MaxInt64}

// Select returns a view of some products and entries of a source. Its products are numbered as they are given, and its
// entries from 0. The range may reach past the end. The view keeps the schema that the source has now.
func Select(source Source, products []int, entries Range) Source {
	clip := func(n int64) int64 { return max(0, min(n, entries.End)-entries.Start) }
	whole := source.Schema()
	tree := *whole
	tree.Entries = clip(tree.Entries)
	tree.Products = make([]schema.Product, len(products))
	for i, p := range products {
		tree.Products[i] = whole.Products[p]
		tree.Products[i].Entries = clip(tree.Products[i].Entries)
	}
	return &selection{source, &tree, products, entries}
}

type selection struct {
	source   Source
	tree     *schema.Tree
	products []int
	entries  Range
}

func (s *selection) Schema() *schema.Tree { return s.tree }

func (s *selection) Streams(product int) []Stream {
	streams := s.source.Streams(s.products[product])
	if s.entries == All {
		return streams
	}
	clipped := make([]Stream, len(streams))
	for i, stream := range streams {
		start := int64(0)
		for _, segment := range stream {
			overlaps := segment.End > s.entries.Start && start < s.entries.End
			start = segment.End
			if overlaps {
				segment.End = min(segment.End, s.entries.End) - s.entries.Start
				clipped[i] = append(clipped[i], segment)
			}
		}
	}
	return clipped
}

func (s *selection) NewReader(products []int) Reader {
	inner := make([]int, len(products))
	for i, p := range products {
		inner[i] = s.products[p]
	}
	return &selectionReader{Reader: s.source.NewReader(inner), products: inner, shift: s.entries.Start}
}

type selectionReader struct {
	Reader
	products []int
	shift    int64
	batch    Batch
}

func (r *selectionReader) Read(b *Batch) error {
	r.batch = Batch{Range{b.Start + r.shift, b.End + r.shift}, r.products, b.Columns}
	return r.Reader.Read(&r.batch)
}
