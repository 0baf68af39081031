package shape

import (
	"slices"
	"strings"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// MatchMembers returns the full names, such as Jet.PT, of some members of a product. Only members that have no members
// of their own are returned: those whose full name matches, and those inside a record whose full name does.
func MatchMembers(p *schema.Product, matches func(name string) bool) (names []string) {
	var visit func(h schema.Hoisted, name string, chosen bool)
	visit = func(h schema.Hoisted, name string, chosen bool) {
		if h.IsLeaf() && chosen {
			names = append(names, name)
		}
		for i, inner := range memberNames(h, name) {
			visit(h.Members[i], inner, chosen || matches(inner))
		}
	}
	visit(p.Type.Hoist(), p.Name, false)
	return names
}

// memberNames returns the full names of the members of a record that has a full name.
func memberNames(record schema.Hoisted, name string) []string {
	names := schema.UniqueNames(record.Members, func(m schema.Hoisted) string { return m.Name })
	for i := range names {
		names[i] = strings.TrimSuffix(name, ".") + "." + names[i]
	}
	return names
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

// partsOf returns the parts of a product that are the members with some full names.
func partsOf(p *schema.Product, members []string) events.Parts {
	wanted := setOf(members)
	parts := events.Parts{}
	var visit func(h schema.Hoisted, name string, chosen bool)
	visit = func(h schema.Hoisted, name string, chosen bool) {
		if chosen {
			inner := parts
			for _, step := range h.Route {
				inner = inner.Add(step)
			}
		}
		for i, inner := range memberNames(h, name) {
			visit(h.Members[i], inner, chosen || wanted[inner])
		}
	}
	visit(p.Type.Hoist(), p.Name, false)
	return parts
}

// KeepMembers returns a view in which some products have only some of their members, and read no others. The members
// are given by their full names, for the index of each product. A pointer keeps the objects that it may lead to.
func KeepMembers(source events.Source, members map[int][]string) events.Source {
	o := newOverlay(source)
	whole := source.Schema()
	for index, names := range members {
		p := &o.tree.Products[index]
		parts := partsOf(p, names)
		if hasPointer(narrowType(p.Type, parts)) {
			parts = partsOf(p, append(slices.Clip(names), strings.TrimSuffix(p.Name, ".")+"."+schema.TablesName))
		}
		p.Type = narrowType(p.Type, parts)
		p.Class = ""
		p.Form = ""
		o.computed[index] = computed{
			streams: func() []events.Stream { return source.Streams(index) },
			open: func() columnReader {
				return &narrower{newInput(events.Prune(source, events.Parts{index: parts}), whole, index), parts}
			},
		}
	}
	return o
}

func hasPointer(t *schema.Type) bool {
	for _, inner := range t.All() {
		if inner.Equal(schema.Pointer) {
			return true
		}
	}
	return false
}

// isLeftAlone reports whether a list of records has lost all its companions, and so needs no record around it.
func isLeftAlone(t *schema.Type, parts events.Parts) bool {
	return t.Kind == schema.Record && len(parts) == 1 && parts[0] != nil && t.Fields[0].Inline
}

func narrowType(t *schema.Type, parts events.Parts) *schema.Type {
	switch {
	case isLeftAlone(t, parts):
		return narrowType(t.Fields[0].Type, parts[0])
	case t.Kind == schema.List:
		list := *t
		list.Elem = narrowType(t.Elem, parts[0])
		return &list
	case t.Kind != schema.Record:
		return t
	}
	var fields []schema.Field
	for i, f := range t.Fields {
		if parts[i] != nil {
			f.Type = narrowType(f.Type, parts[i])
			fields = append(fields, f)
		}
	}
	if len(fields) == len(t.Fields) {
		return schema.RecordOf(t.Class, fields...)
	}
	return schema.RecordOf("", fields...)
}

// narrower reads some members of one product.
type narrower struct {
	input
	parts events.Parts
}

func (n *narrower) read(c *events.Column, entries events.Range) error {
	if err := n.load(entries); err != nil {
		return err
	}
	moveParts(c, &n.Columns[0], n.parts)
	return nil
}

// moveParts exchanges the storage of an empty column with that of some parts of another.
func moveParts(dst, src *events.Column, parts events.Parts) {
	if isLeftAlone(src.Type, parts) {
		moveParts(dst, &src.Children[0], parts[0])
		return
	}
	dst.Data, src.Data = src.Data, dst.Data
	dst.Ends, src.Ends = src.Ends, dst.Ends
	next := 0
	for i := range src.Children {
		if parts[i] != nil || src.Type.Kind == schema.List {
			moveParts(&dst.Children[next], &src.Children[i], parts[i])
			next++
		}
	}
}
