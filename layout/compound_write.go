package layout

import (
	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// withCompounds returns a way to reserve that stores the batches of compounds itself, and leaves the others to rest.
func withCompounds(tree *schema.Tree, p *plan, writers []RowWriter, bytes []int64, rest reserver) reserver {
	byProduct := map[int]*productWriter{}
	for i, a := range p.serialized {
		c := p.compounds[a]
		byProduct[c.products[0]] = &productWriter{
			serializing: serializing{tree.Products[c.products[0]].Compound, c},
			rows:        writers[a.Index], sums: writers[len(p.arrays)+i], bytes: &bytes[a.Index],
			headSize: int64(c.headSize()), isFixed: !c.datatype.IsVarLen(),
		}
	}
	return func(b *events.Batch) func() error {
		w := byProduct[b.Products[0]]
		if w == nil {
			return rest(b)
		}
		start := w.extend(b.Len())
		return func() error { return w.store(&events.Column{Children: b.Columns}, start, b.Range) }
	}
}
