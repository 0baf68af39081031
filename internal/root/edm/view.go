package edm

import (
	"context"
	"slices"
	"sync"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// View is a tree with more products after its own. It can be settled and pruned as far as the tree can.
// Products are added before any other use.
type View struct {
	tree  events.Source
	added []addition
	// offered counts the first additions, which a job may store.
	offered int
	// references is nil unless the view can resolve references.
	references *references

	mu sync.Mutex // guards the two schemas
	// extended is the schema that was made when the tree had the schema own.
	own, extended *schema.Tree
}

// addition is a product that a view adds.
type addition struct {
	product schema.Product
	// It is either a trigger path or an alias, whose type is that of another product.
	path  *pathReader
	alias *alias
}

func (a addition) newReader(tree events.Source, parts events.Parts) events.Reader {
	if a.alias != nil {
		return a.alias.newReader(tree, parts)
	}
	return a.path
}

// NewView returns a view that adds nothing yet.
func NewView(tree events.Source) *View { return &View{tree: tree} }

// Unwrap returns the tree behind a source that is a view, and any other source as it is.
func Unwrap(source events.Source) events.Source {
	if v, isView := source.(*View); isView {
		return v.tree
	}
	return source
}

// Offered returns the products of a source, but for those that a view has only for expressions to read. Those come last.
func Offered(source events.Source) []schema.Product {
	products := source.Schema().Products
	if v, isView := source.(*View); isView {
		return products[:v.ownCount()+v.offered]
	}
	return products
}

func (v *View) add(a addition) {
	a.product.Entries = v.tree.Schema().Entries
	v.added = append(v.added, a)
	v.own = nil
}

// ownCount returns the number of the tree's own products.
func (v *View) ownCount() int { return len(v.tree.Schema().Products) }

// behind returns the tree's product that a product is or stands for, and -1 for a trigger path.
func (v *View) behind(product int) int {
	extra := product - v.ownCount()
	switch {
	case extra < 0:
		return product
	case v.added[extra].alias != nil:
		return v.added[extra].alias.product
	}
	return -1
}

// Schema implements [events.Source].
func (v *View) Schema() *schema.Tree {
	v.mu.Lock()
	defer v.mu.Unlock()
	own := v.tree.Schema()
	if own == v.own {
		return v.extended
	}
	extended := *own
	extended.Products = slices.Clone(own.Products)
	for i := 0; v.references != nil && i < len(own.Products); i++ {
		extended.Products[i].Type = v.references.withOwnTypes(own.Products[i].Type, origin{product: i})
	}
	for _, a := range v.added {
		if a.alias != nil {
			a.product.Type = a.alias.typeIn(extended.Products)
			a.product.Entries = own.Products[a.alias.product].Entries
		}
		extended.Products = append(extended.Products, a.product)
	}
	v.own = own
	v.extended = &extended
	return v.extended
}

// Streams implements [events.Source].
func (v *View) Streams(product int) []events.Stream {
	if own := v.behind(product); own >= 0 {
		return v.tree.Streams(own)
	}
	// The paths of a menu share decoded blocks. A size above the true one makes their batches so short that
	// the blocks of one batch stay in the cache until every path has been read.
	const segmentEntries = 8 * blockEntries
	bytesPerEntry := int64(max(32, len(v.added)/16))
	var stream events.Stream
	entries := v.tree.Schema().Entries
	for start := int64(0); start < entries; start += segmentEntries {
		end := min(entries, start+segmentEntries)
		stream = append(stream, events.Segment{End: end, Bytes: (end - start) * bytesPerEntry})
	}
	return []events.Stream{stream}
}

// Settle implements [events.Settler].
func (v *View) Settle(ctx context.Context, products []int, entries events.Range, threads int) error {
	settler, canSettle := v.tree.(events.Settler)
	if !canSettle {
		return nil
	}
	var own []int
	for _, product := range products {
		if behind := v.behind(product); behind >= 0 {
			own = append(own, behind)
		}
	}
	slices.Sort(own)
	return settler.Settle(ctx, slices.Compact(own), entries, threads)
}

// Prune implements [events.Pruner].
func (v *View) Prune(parts events.Parts) events.Source {
	own := events.Parts{}
	for product, chosen := range parts {
		if product < v.ownCount() {
			own[product] = chosen
		}
	}
	return pruned{v, events.Prune(v.tree, own), parts}
}

type pruned struct {
	*View
	// ownParts is the tree with the parts of its own products.
	ownParts events.Source
	parts    events.Parts
}

func (p pruned) NewReader(products []int) events.Reader {
	return p.newReader(products, p.ownParts, p.parts)
}

// NewReader implements [events.Source].
func (v *View) NewReader(products []int) events.Reader { return v.newReader(products, v.tree, nil) }

func (v *View) newReader(products []int, tree events.Source, parts events.Parts) events.Reader {
	r := new(viewReader)
	own := &columnsReader{}
	for place, product := range products {
		if extra := product - v.ownCount(); extra >= 0 {
			*r = append(*r, &columnsReader{reader: v.added[extra].newReader(v.tree, parts[product]), places: []int{place}})
		} else {
			own.places = append(own.places, place)
			own.batch.Products = append(own.batch.Products, product)
		}
	}
	if len(*r) == 0 {
		return tree.NewReader(products)
	}
	if len(own.places) > 0 {
		own.reader = tree.NewReader(own.batch.Products)
		*r = append(*r, own)
	}
	return r
}

type viewReader []*columnsReader

func (r viewReader) Read(b *events.Batch) error {
	for _, part := range r {
		if err := part.read(b); err != nil {
			return err
		}
	}
	return nil
}

func (r viewReader) Close() {
	for _, part := range r {
		part.reader.Close()
	}
}

// columnsReader fills the columns at some places of a batch.
type columnsReader struct {
	reader events.Reader
	places []int
	batch  events.Batch
}

func (r *columnsReader) read(b *events.Batch) error {
	r.batch.Range = b.Range
	r.batch.Columns = r.batch.Columns[:0]
	for _, place := range r.places {
		r.batch.Columns = append(r.batch.Columns, b.Columns[place])
	}
	err := r.reader.Read(&r.batch)
	for i, place := range r.places {
		b.Columns[place] = r.batch.Columns[i]
	}
	return err
}
