package steps

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"
	"sync"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/recipe/expr"
	"example.org/root2h5/internal/recipe/shape"
	"example.org/root2h5/schema"
)

// SourceEntry is the output for the int64 product source_entry: the entry of the source that each row comes from.
const SourceEntry = -1

const sourceEntryName = "source_entry"

// Apply returns the view of a source that has some products of the plan's tree, in the given order.
// The source has the schema that the plan was checked against, and the values that were measured.
// The view is an [events.Pruner].
func (p *Plan) Apply(source events.Source, m *Measurement, outputs []int) (events.Source, error) {
	if len(m.Levels) != p.last.level+1 || m.Entries().Entries().End > source.Schema().Entries {
		return nil, errors.New("the measurement is of other steps or of another source")
	}
	return newView(newDataset(p, source, m), p.last, outputs), nil
}

type view struct {
	*dataset
	tree *schema.Tree
	// slots has the slot of each product, and noSlot for the source entry.
	slots []int
	// parts is nil unless the view is pruned.
	parts events.Parts
	// shares has, for each product, the source's products whose streams it reports.
	shares func() [][]int
}

func newView(d *dataset, t table, outputs []int) *view {
	tree := *t.tree
	tree.Entries = d.m.Rows()
	tree.Products = make([]schema.Product, len(outputs))
	v := &view{dataset: d, tree: &tree, slots: make([]int, len(outputs))}
	for i, output := range outputs {
		p := schema.Product{Name: sourceEntryName, Title: "the event's entry in its source", Type: schema.Of(schema.Int64)}
		p.Entries = t.tree.Entries
		v.slots[i] = noSlot
		if output != SourceEntry {
			p = t.tree.Products[output]
			v.slots[i] = t.slots[output]
		}
		// Only a product that no step has touched can have more or fewer entries than its tree.
		p.Entries = d.m.rowsBefore(d.m.Entries().Rank(p.Entries))
		tree.Products[i] = p
	}
	v.shares = sync.OnceValue(v.shareStreams)
	return v
}

func (v *view) Schema() *schema.Tree { return v.tree }

func (v *view) Prune(parts events.Parts) events.Source {
	pruned := *v
	pruned.parts = parts
	return &pruned
}

func (v *view) isUnchanged(product int) bool {
	return v.slots[product] != noSlot && v.slots[product] < len(v.plan.source.Products)
}

// demandOf returns what some of the view's products need of the source.
func (v *view) demandOf(products ...int) demand {
	var uses []use
	for _, product := range products {
		slot := v.slots[product]
		switch {
		case slot == noSlot:
		case v.parts[product] == nil:
			uses = append(uses, use{slot, expr.Use{Whole: true}})
		default:
			for _, path := range pathsOf(v.tree.Products[product].Type, v.parts[product]) {
				uses = append(uses, use{slot, expr.Use{Path: path}})
			}
		}
	}
	return v.plan.demandOf(uses)
}

// pathsOf returns the names that lead to each member of a type that is among the parts, and the empty path.
func pathsOf(t *schema.Type, parts events.Parts) (paths [][]string) {
	var visit func(h schema.Hoisted, path []string)
	visit = func(h schema.Hoisted, path []string) {
		paths = append(paths, path)
		for i, name := range schema.UniqueNames(h.Members, func(m schema.Hoisted) string { return m.Name }) {
			if hasField(t, parts, h.Members[i].Route) {
				visit(h.Members[i], append(slices.Clip(path), name))
			}
		}
	}
	visit(t.Hoist(), nil)
	return paths
}

// hasField reports whether the parts have the last field on a route, with or without the items of its lists.
func hasField(t *schema.Type, parts events.Parts, route []int) (has bool) {
	for _, step := range route {
		parts = parts[step]
		if t.Kind == schema.List {
			t = t.Elem
			continue
		}
		t = t.Fields[step].Type
		has = parts != nil
	}
	return has
}

// shareStreams gives each of the source's products to the first product of each group that needs it,
// so that package batch counts a basket once.
func (v *view) shareStreams() [][]int {
	shares := make([][]int, len(v.slots))
	for _, group := range v.tree.Groups() {
		given := map[int]bool{}
		for _, product := range group {
			for _, needed := range v.demandOf(product).products() {
				if !given[needed] {
					given[needed] = true
					shares[product] = append(shares[product], needed)
				}
			}
		}
	}
	return shares
}

// Streams has those that a product is the first of its group to read, and the bytes that the product makes.
func (v *view) Streams(product int) []events.Stream {
	if v.isUnchanged(product) {
		return v.streams(v.slots[product])
	}
	var streams []events.Stream
	for _, needed := range v.shares()[product] {
		streams = append(streams, v.streams(needed)...)
	}
	if len(streams) == 0 {
		// The product is still best cut where the baskets that it needs end.
		if needed := v.demandOf(product).products(); len(needed) > 0 {
			streams = v.streams(slices.MaxFunc(needed, func(a, b int) int { return cmp.Compare(v.sizeOf(a), v.sizeOf(b)) }))
		}
		for _, stream := range streams {
			for i := range stream {
				stream[i] = events.Segment{End: stream[i].End}
			}
		}
	}
	return shape.WithOutput(streams, v.tree.Entries, v.madeBytes(product))
}

// madeBytes estimates the bytes in one row of a product that a step makes or repeats.
func (v *view) madeBytes(product int) int {
	slot := v.slots[product]
	if slot == noSlot {
		return 8
	}
	perEntry := func(source int) int { return int(v.sizeOf(source) / max(1, v.m.Entries().Kept())) }
	if origin := v.plan.origin(slot); origin != noSlot {
		if v.plan.slots[slot].repeated {
			return perEntry(origin)
		}
		return 0
	}
	if t := v.tree.Products[product].Type; t.Kind.IsNumber() {
		return t.Width()
	}
	// A defined list is taken to be a quarter as long as the longest list that it needs.
	longest := 0
	for _, needed := range v.demandOf(product).products() {
		longest = max(longest, perEntry(needed))
	}
	return 8 + longest/4
}

func (v *view) NewReader(products []int) events.Reader {
	if len(v.m.Levels) == 1 && !slices.ContainsFunc(products, func(p int) bool { return !v.isUnchanged(p) }) {
		return v.unchangedReader(products)
	}
	return &viewReader{view: v, frameReader: v.newFrameReader(v.demandOf(products...))}
}

// unchangedReader reads products that only cuts apply to, straight into the caller's batch.
func (v *view) unchangedReader(products []int) events.Reader {
	r := &renumbered{products: make([]int, len(products))}
	for i, product := range products {
		r.products[i] = v.slots[product]
	}
	source := v.kept
	if v.parts != nil {
		source = events.Prune(source, v.demandOf(products...).parts)
	}
	r.Reader = source.NewReader(r.products)
	return r
}

// renumbered is a reader whose source has other numbers for the products.
type renumbered struct {
	events.Reader
	products []int
}

func (r *renumbered) Read(b *events.Batch) error {
	return r.Reader.Read(&events.Batch{Range: b.Range, Products: r.products, Columns: b.Columns})
}

type viewReader struct {
	view *view
	*frameReader
}

func (r *viewReader) Read(b *events.Batch) error {
	return r.each(b.Range, func(f *frame) error {
		for i, product := range b.Products {
			slot := r.view.slots[product]
			if slot == noSlot {
				f.appendEntries(&b.Columns[i])
				continue
			}
			if err := f.build(slot); err != nil {
				return err
			}
			f.values[slot].AppendTo(&b.Columns[i], r.view.parts[product], &f.arena)
		}
		return nil
	})
}

// appendEntries appends the source's entry of each row of the last level.
func (f *frame) appendEntries(c *events.Column) {
	level := len(f.levels) - 1
	data := c.Grow(8 * f.levels[level].rows)
	mask := f.m.Entries()
	rank := f.first
	entry := mask.Select(rank)
	for row := range f.levels[level].rows {
		for wanted := f.kept(level, row); rank < wanted; rank++ {
			entry = mask.Next(entry + 1)
		}
		binary.LittleEndian.PutUint64(data[8*row:], uint64(entry))
	}
}
