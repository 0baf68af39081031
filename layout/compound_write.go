package layout

import (
	"example.org/root2h5/events"
)

// withCompounds returns a way to reserve that stores the batches of compounds itself, and leaves the others to rest.
func withCompounds(to destination, rest reserver) reserver {
	p := to.plan
	byProduct := map[int]*productWriter{}
	for i, a := range p.serialized {
		c := p.compounds[a]
		byProduct[c.products[0]] = &productWriter{
			serializing: serializing{to.tree.Products[c.products[0]].Compound, c},
			rows:        to.writers[a.Index], sums: to.writers[len(p.arrays)+i], bytes: &to.items[a.Index],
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
