package layout

import (
	"fmt"
	"slices"
	"sync"

	"example.org/root2h5/events"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/store/columnar"
	"example.org/root2h5/schema"
)

// source is the [events.Source] of one tree in a file.
type source struct {
	file  *File
	entry treeEntry
	// parts has what is to be read of the products that have been pruned.
	parts events.Parts

	// Each of these does its work once, when it is first needed.
	plan      func() (*plan, error)
	group     func() (*hdf5io.Group, error)
	blockSums func() (*hdf5io.Dataset, error)
	sums      []func() (*hdf5io.Dataset, error) // for each product
	products  []func() (datasets, error)
}

// datasets are the open arrays of one product.
type datasets map[*columnar.Array]*hdf5io.Dataset

func newSource(f *File, index int, entry treeEntry) *source {
	t := &source{file: f, entry: entry}
	t.plan = sync.OnceValues(t.makePlan)
	t.group = sync.OnceValues(func() (*hdf5io.Group, error) { return openAt[*hdf5io.Group](f, entry.Group) })
	t.blockSums = sync.OnceValues(func() (*hdf5io.Dataset, error) { return f.openChecksums(blockChecksumsName(index)) })
	firstOf := map[string]int{} // of each compound, whose products share its datasets
	for p, product := range entry.Schema.Products {
		if first, ok := firstOf[product.Compound]; ok && product.Compound != "" && !f.Layout.IsSerialized() {
			t.sums = append(t.sums, t.sums[first])
			t.products = append(t.products, t.products[first])
			continue
		}
		firstOf[product.Compound] = p
		t.sums = append(t.sums, sync.OnceValues(func() (*hdf5io.Dataset, error) {
			if a := t.node(p).Data; a != nil && isSerialized(a) {
				return f.openChecksums(rowChecksumsName(index, a))
			}
			return t.blockSums()
		}))
		t.products = append(t.products, sync.OnceValues(func() (datasets, error) { return t.openProduct(p) }))
	}
	return t
}

func (t *source) makePlan() (*plan, error) {
	p, err := newPlan(t.entry.Schema, t.file.Layout, t.entry.Lumi != nil)
	if err != nil {
		return nil, err
	}
	if !slices.EqualFunc(p.arrays, t.entry.Datasets, func(a *columnar.Array, d datasetEntry) bool { return a.Path == d.Path }) {
		return nil, fmt.Errorf("tree %q: the catalog's datasets do not match its schema", t.entry.Group)
	}
	if err := p.addLosses(t.entry.Schema, Options{Layout: t.file.Layout, Lossy: t.entry.lossyProducts()}); err != nil {
		return nil, fmt.Errorf("tree %q: the catalog's losses: %w", t.entry.Group, err)
	}
	if err := p.expectCallerAttrs(t.entry.Schema); err != nil {
		return nil, err
	}
	p.group.attrs = append(p.group.attrs, t.entry.finalAttrs()...)
	return p, nil
}

// finalAttrs returns the attributes that a tree gets when it is closed.
func (e *treeEntry) finalAttrs() []attribute {
	attrs := []attribute{{entriesAttr, e.Schema.Entries}}
	if e.Lumi != nil {
		attrs = append(attrs, lumiAttrs(e.Lumi)...)
	}
	return attrs
}

func (t *source) openProduct(product int) (datasets, error) {
	p, err := t.plan()
	if err != nil {
		return nil, err
	}
	group, err := t.group()
	if err != nil {
		return nil, err
	}
	s := finder{plan: p, entries: t.entry.Datasets, found: datasets{}}
	return s.found, s.group(group, &object{children: p.links[product]})
}

// Schema returns the tree's schema, as it was written.
func (t *source) Schema() *schema.Tree { return t.entry.Schema }

// Streams describes each dataset of a product, offsets that it shares included. Entry boundaries within lists and the
// sizes of single segments are estimates. A product that cannot be opened has none, and its reader will say why.
func (t *source) Streams(product int) []events.Stream {
	open, err := t.products[product]()
	if err != nil {
		return nil
	}
	var streams []events.Stream
	for _, a := range t.node(product).Arrays(nil) {
		streams = append(streams, t.stream(open[a], a, t.entry.Schema.Products[product].Entries))
	}
	return streams
}

func (t *source) stream(d *hdf5io.Dataset, a *columnar.Array, entries int64) events.Stream {
	entry := t.entry.Datasets[a.Index]
	payload := min(entry.Bytes, t.file.size)
	size := entry.Rows*d.RowSize() + payload
	stored := d.StoredSize() + payload
	// However many rows a file claims, it has a byte for each segment.
	step := max(entry.BlockRows, entry.Rows/t.file.size)
	if isSerialized(a) {
		step = max(step, windowRows(d, entry))
	}
	if c := t.compoundOf(a); c != nil {
		// Each product answers for an even share. Many get longer segments, as each has its own list of them.
		n := int64(len(c.products))
		size /= n
		stored /= n
		step *= min(1+n/16, mostWindows)
	}
	return columnar.Blocks{Rows: entry.Rows, BlockRows: step}.Stream(entries, size, stored)
}
