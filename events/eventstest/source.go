package eventstest

import (
	"fmt"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// Source is an [events.Source] that is held in memory.
type Source struct {
	Tree *schema.Tree
	// Columns has all the entries of each of the tree's products.
	Columns []events.Column
}

// NewSource returns a tree of the given name and entries, with no products yet.
func NewSource(name string, entries int64) *Source {
	return &Source{Tree: &schema.Tree{Path: []string{name}, Entries: entries}}
}

// Add adds a product with one value for each of its entries, written as for [ColumnOf].
// It returns the product, whose other fields may be set until the next call.
func (s *Source) Add(name string, t *schema.Type, values ...any) *schema.Product {
	s.Tree.Products = append(s.Tree.Products, schema.Product{Name: name, Type: t, Entries: int64(len(values))})
	s.Columns = append(s.Columns, ColumnOf(t, values...))
	return &s.Tree.Products[len(s.Columns)-1]
}

// Schema returns the tree.
func (s *Source) Schema() *schema.Tree { return s.Tree }

// Streams describes a product as one segment.
func (s *Source) Streams(product int) []events.Stream {
	size := s.Columns[product].Size()
	return []events.Stream{{{End: s.Tree.Products[product].Entries, Bytes: size, Stored: size}}}
}

// NewReader returns a reader of the given products.
func (s *Source) NewReader(products []int) events.Reader { return reader{s, products} }

type reader struct {
	source   *Source
	products []int
}

func (r reader) Read(b *events.Batch) error {
	for i, p := range r.products {
		if entries := r.source.Tree.Products[p].Entries; b.Start < 0 || b.Start > b.End || b.End > entries {
			return fmt.Errorf("entries %d to %d of a product that has %d", b.Start, b.End, entries)
		}
		b.Columns[i].AppendRows(&r.source.Columns[p], int(b.Start), int(b.End))
	}
	return nil
}

func (reader) Close() {}

// Load reads all of a source into memory, at most batch entries at a time.
func Load(source events.Source, batch int64) (*Source, error) {
	tree := source.Schema()
	all := &Source{Tree: tree, Columns: make([]events.Column, len(tree.Products))}
	for i, p := range tree.Products {
		all.Columns[i] = events.NewColumn(p.Type)
	}
	for _, group := range tree.Groups() {
		if err := all.loadGroup(source, group, batch); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (s *Source) loadGroup(source events.Source, group []int, batch int64) error {
	r := source.NewReader(group)
	b := events.NewBatch(s.Tree, group)
	defer r.Close()
	defer b.Release()
	for entries := s.Tree.Products[group[0]].Entries; b.End < entries; {
		b.Reset(events.Range{Start: b.End, End: b.End + min(batch, entries-b.End)})
		if err := r.Read(b); err != nil {
			return err
		}
		for i, p := range group {
			s.Columns[p].AppendRows(&b.Columns[i], 0, int(b.Len()))
		}
	}
	return nil
}
