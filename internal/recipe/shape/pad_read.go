package shape

import (
	"fmt"
	"slices"
	"sync/atomic"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/recipe/array"
	"example.org/root2h5/schema"
)

// padded is the view that a [Padding] makes.
type padded struct {
	padding *Padding
	tree    schema.Tree
	// lists has, by product, the list that a padded product or a mask is made from.
	lists map[int]*list
	// cutOff has, by mask, where to count the objects that do not fit. It is empty after a survey.
	cutOff map[int]*int64
}

func (v *padded) Schema() *schema.Tree { return &v.tree }

func (v *padded) isMask(product int) bool { return product >= len(v.padding.tree.Products) }

func (v *padded) Streams(product int) []events.Stream {
	l := v.lists[product]
	if l == nil {
		return v.padding.source.Streams(product)
	}
	width := l.Length
	if !v.isMask(product) {
		width *= l.width
	}
	return WithOutput(v.padding.source.Streams(l.Product), l.product.Entries, width)
}

// NewReader reads all that the products need with one reader of the source. A list needs its witness, since the mask is made
// from the witness's lengths. A source that finds two lists of one counter unequal can then ask for the job to start over.
func (v *padded) NewReader(products []int) events.Reader {
	if !slices.ContainsFunc(products, func(p int) bool { return v.lists[p] != nil }) {
		return v.padding.source.NewReader(products)
	}
	r := &padReader{view: v, places: map[int]int{}}
	var needed []int
	need := func(product int) {
		if _, ok := r.places[product]; !ok {
			r.places[product] = len(needed)
			needed = append(needed, product)
		}
	}
	for _, product := range products {
		if l := v.lists[product]; l != nil {
			need(l.Product)
			need(l.witness.Product)
		} else {
			need(product)
		}
	}
	r.input = newInput(v.padding.source, v.padding.tree, needed...)
	return r
}

type padReader struct {
	view *padded
	input
	// places has, by the source's product, its place in the input.
	places map[int]int
	arena  array.Arena
}

func (r *padReader) Read(b *events.Batch) error {
	if err := r.load(b.Range); err != nil {
		return err
	}
	defer r.arena.Release()
	for i, product := range b.Products {
		dst := &b.Columns[i]
		l := r.view.lists[product]
		if l == nil {
			src := &r.Columns[r.places[product]]
			*dst, *src = *src, *dst
			continue
		}
		src := &r.Columns[r.places[l.Product]]
		lists := follow(src, l.route)
		if r.view.isMask(product) {
			markValid(dst, lists.Ends)
			if count := r.view.cutOff[product]; count != nil {
				atomic.AddInt64(count, excess(lists.Ends, int64(l.Length)))
			}
			continue
		}
		r.fillLeaves(dst, src, lists.Ends, l.leaves)
		if !follow(&r.Columns[r.places[l.witness.Product]], l.witness.route).SameEnds(lists) {
			return fmt.Errorf("%q and %q share the counter %q, but their lengths differ within entries %d to %d",
				l.witness.product.Name, l.product.Name, l.product.Counter, b.Start, b.End)
		}
	}
	return nil
}

// fillLeaves fills a column of the padded type from a product, and returns the leaves that are left.
func (r *padReader) fillLeaves(dst, src *events.Column, ends []int64, leaves []leaf) []leaf {
	switch {
	case len(dst.Type.Fields) > 0:
		for i := range dst.Children {
			leaves = r.fillLeaves(&dst.Children[i], src, ends, leaves)
		}
		return leaves
	case leaves[0].fill == nil:
		array.Of(src, len(ends)).Member(leaves[0].route, &r.arena).AppendTo(dst, nil, &r.arena)
	case dst.Type.Kind.IsNumber():
		pad(dst, follow(src, leaves[0].route), leaves[0].fill, ends)
	}
	return leaves[1:]
}

func (r *padReader) Close() { r.close() }

func pad(dst, items *events.Column, fill []byte, ends []int64) {
	row := int64(dst.Type.Width())
	width := int64(items.Type.Width())
	out := dst.Grow(len(ends) * int(row))
	tile(out, fill)
	start := int64(0)
	for _, end := range ends {
		copy(out[:row], items.Data[start*width:end*width])
		out = out[row:]
		start = end
	}
}

// markValid fills the mask of a collection from the ends of one of its lists.
func markValid(c *events.Column, ends []int64) {
	row := int64(c.Type.Width())
	out := c.Grow(len(ends) * int(row))
	clear(out)
	start := int64(0)
	for _, end := range ends {
		for i := range min(row, end-start) {
			out[i] = 1
		}
		out = out[row:]
		start = end
	}
}
