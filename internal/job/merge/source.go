package merge

import (
	"fmt"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// Adapt returns a view of a source that has the given products, whose types [schema.MergeMembers] has made from its own.
// A product or member that the source lacks is filled: with false, 0, NaN, null or an empty list, unless it has a filler.
// A list that the source lacks takes the lengths of a list that the source has, if the two have the same counter or
// else the same prefix. So a collection stays aligned.
func Adapt(source events.Source, products []schema.Product, fillers map[int]Filler) (events.Source, error) {
	own := source.Schema()
	tree := *own
	tree.Products = slices.Clone(products)
	a := &adapted{source: source, tree: &tree, fillers: fillers, from: schema.MatchProducts(&tree, own)}
	a.converters = make([]converter, len(products))
	for i, j := range a.from {
		p := &tree.Products[i]
		p.Entries = own.Entries
		if j < 0 {
			continue
		}
		p.Entries = own.Products[j].Entries
		if t := own.Products[j].Type; !t.Equal(p.Type) {
			if merged, _, err := schema.MergeMembers(p.Type, t, schema.MembersOfFirst); err != nil || !merged.Equal(p.Type) {
				return nil, fmt.Errorf("%s: the type %.200v does not fit in %.200v", p.Name, t, p.Type)
			}
			a.converters[i] = convertProduct(p.Type, t, fillers[i])
		}
	}
	a.findSiblings()
	return a, nil
}

func (a *adapted) findSiblings() {
	byCounter := map[string]int{}
	byPrefix := map[string]int{}
	for i, p := range slices.Backward(a.tree.Products) {
		if a.from[i] >= 0 && isCollection(p.Type) && p.Entries == a.tree.Entries {
			byCounter[p.Counter] = i
			byPrefix[schema.Prefix(p.Name)] = i
		}
	}
	a.siblings = slices.Repeat([]int{-1}, len(a.from))
	for i, p := range a.tree.Products {
		if a.from[i] >= 0 || !isCollection(p.Type) {
			continue
		}
		if sibling, ok := byCounter[p.Counter]; ok && p.Counter != "" {
			a.siblings[i] = sibling
		} else if sibling, ok := byPrefix[schema.Prefix(p.Name)]; ok {
			a.siblings[i] = sibling
		}
		byCounter[p.Counter] = a.siblings[i] // the lists of one counter have to agree
	}
}

// isCollection tells a list from an optional, whose lengths say nothing about other products.
func isCollection(t *schema.Type) bool { return t.Kind == schema.List && !t.Optional }

type adapted struct {
	source events.Source
	tree   *schema.Tree
	// from has the source's index of each product, or -1. converters has nil for a product whose type is unchanged.
	from       []int
	converters []converter
	// siblings has, for each list that the source lacks, the product whose lengths it takes, or -1.
	siblings []int
	fillers  map[int]Filler
}

func (a *adapted) Schema() *schema.Tree { return a.tree }

func (a *adapted) Streams(product int) []events.Stream {
	if j := a.from[product]; j >= 0 {
		return a.source.Streams(j)
	}
	const widest = 8
	return []events.Stream{{{End: a.tree.Entries, Bytes: a.tree.Entries * widest, Stored: 0}}}
}

func (a *adapted) NewReader(products []int) events.Reader {
	r := &reader{adapted: a, products: products}
	var inner []int
	place := func(product int) int {
		if !slices.Contains(inner, a.from[product]) {
			inner = append(inner, a.from[product])
		}
		return slices.Index(inner, a.from[product])
	}
	for _, p := range products {
		switch {
		case a.from[p] >= 0:
			r.places = append(r.places, place(p))
		case a.siblings[p] >= 0:
			r.places = append(r.places, place(a.siblings[p]))
		default:
			r.places = append(r.places, -1)
		}
	}
	if len(inner) > 0 {
		r.inner = a.source.NewReader(inner)
		r.batch = events.NewBatch(a.source.Schema(), inner)
	}
	return r
}

type reader struct {
	*adapted
	products []int
	// places has the column of the inner batch that holds each product or its lengths, or -1.
	places []int
	inner  events.Reader
	batch  *events.Batch
}

func (r *reader) Read(b *events.Batch) error {
	if r.inner != nil {
		r.batch.Reset(b.Range)
		if err := r.inner.Read(r.batch); err != nil {
			return err
		}
	}
	for i, p := range r.products {
		switch column := &b.Columns[i]; {
		case r.places[i] < 0:
			r.fillers[p].fill(column, int(b.Len()))
		case r.from[p] < 0:
			lengths := &r.batch.Columns[r.places[i]]
			copy(column.GrowEnds(len(lengths.Ends)), lengths.Ends)
			r.fillers[p].fill(column.Items(), int(lengths.Total()))
		}
	}
	for i, p := range r.products {
		if r.from[p] < 0 {
			continue
		}
		read := &r.batch.Columns[r.places[i]]
		if r.converters[p] == nil {
			b.Columns[i], *read = *read, b.Columns[i]
		} else if bad := r.converters[p](&b.Columns[i], read, int(b.Len())); bad != nil {
			return &MisfitError{Product: r.tree.Products[p].Name, Entry: b.Start + int64(bad.row), Reason: bad.reason}
		}
	}
	return nil
}

func (r *reader) Close() {
	if r.inner != nil {
		r.inner.Close()
		r.batch.Release()
	}
}

// MisfitError is a value that the merged type of its product does not hold.
type MisfitError struct {
	Product string
	Entry   int64
	Reason  string
}

func (e *MisfitError) Error() string {
	return fmt.Sprintf("%s: entry %d: %s; Options.Drop leaves the product out", e.Product, e.Entry, e.Reason)
}
