package events

import "example.org/root2h5/schema"

// Range is the entries from Start up to, but not including, End.
type Range struct {
	Start int64 `json:"start"`
	End   int64 `json:"end"`
}

// Len returns the number of entries.
func (r Range) Len() int64 { return r.End - r.Start }

// Batch holds consecutive entries of some of a tree's products.
type Batch struct {
	Range
	// Products are indices into the tree's products.
	Products []int
	// Columns has one column for each of Products, with one value for each entry.
	Columns []Column
}

// NewBatch returns an empty batch for the given products of a tree.
func NewBatch(tree *schema.Tree, products []int) *Batch {
	b := &Batch{Products: products, Columns: make([]Column, len(products))}
	for i, p := range products {
		b.Columns[i] = NewColumn(tree.Products[p].Type)
	}
	return b
}

// Reset empties the columns, to receive the entries of r.
func (b *Batch) Reset(r Range) {
	b.Range = r
	for i := range b.Columns {
		b.Columns[i].Reset()
	}
}

// Release empties the batch and hands its storage to whichever batch needs it next.
func (b *Batch) Release() {
	for i := range b.Columns {
		b.Columns[i].Release()
	}
}
