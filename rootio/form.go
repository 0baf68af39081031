package rootio

import (
	"context"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/root/wire"
	"example.org/root2h5/schema"
)

// Form returns the [schema.Product.Form] of a product of a tree that [File.Tree] has opened, for the type that it has
// now. It is empty for a product that is not an object. To see how ROOT wrote it, Form reads some of the entries.
func Form(ctx context.Context, tree events.Source, index int, entries events.Range) string {
	t, ok := unguarded(tree).(*ttree)
	if !ok {
		return ""
	}
	p := t.products[index]
	class := p.branch.class
	if p.branch.role == roleClones {
		class = "TClonesArray"
	}
	if class == "" {
		return ""
	}
	if p.branch.isLate() {
		return wire.BareFormOf(class, "some entries lack it")
	}
	assembly := wire.NewAssembly(siteOf(p.branch))
	again := p.withFacts(p.facts)
	again.compile(t.catalog, p.Entries, assembly)
	return assembly.Form(t.catalog, class, p.Type, &p.facts, t.observe(ctx, p, entries))
}

// observe reads the first entries of a product. If it has pointers it reads all, since the order in which they are
// written numbers their objects. A failure only ends the reading: whoever reads the values will meet it again.
func (t *ttree) observe(ctx context.Context, p *product, entries events.Range) *wire.Facts {
	var observed wire.Facts
	r := p.newReader(t.file)
	col := events.NewColumn(p.Type)
	step := p.entriesIn(32 << 10)
	defer r.close()
	defer col.Release()
	r.cursor.Observe(&observed)
	entries.End = min(entries.End, p.Entries)
	if fields := p.Type.Fields; len(fields) == 0 || fields[len(fields)-1].Name != schema.TablesName {
		entries.End = min(entries.End, entries.Start+step)
	}
	for start := entries.Start; start < entries.End && ctx.Err() == nil; start += step {
		col.Reset()
		if r.read(&col, events.Range{Start: start, End: min(entries.End, start+step)}) != nil {
			break
		}
	}
	return &observed
}
