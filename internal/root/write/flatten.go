package write

import (
	"encoding/binary"
	"slices"
	"strings"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/root/wire"
	"example.org/root2h5/schema"
)

// flatten returns a branch for each member of a product, at any depth. None of them needs a class description.
func flatten(p *schema.Product) (branches []*branch) {
	var add func(h *schema.Hoisted, name, collection string)
	add = func(h *schema.Hoisted, name, collection string) {
		if collection == "" && h.Lists > 0 && !h.IsLeaf() {
			collection = name
		}
		for i := range h.Members {
			add(&h.Members[i], name+"_"+strings.TrimPrefix(h.Members[i].Name, "@"), collection)
		}
		t := flatType(h)
		if t != nil {
			branches = append(branches, flatBranch(&branch{name: name, t: t, route: h.Route, isMember: true, collection: collection}))
		}
	}
	add(new(p.Type.Hoist()), strings.TrimSuffix(p.Name, "."), "")
	if p.Type.Kind != schema.Record && len(branches) == 1 && branches[0].collection == "" {
		branches[0].name = p.Name
		branches[0].title = p.Title
	}
	// A leaf knows the name of its counter from its class. For an RNTuple's field, Counter is the path of a field.
	for _, b := range branches {
		if len(b.leaves) == 1 && b.leaves[0].isCounted {
			b.leaves[0].recorded = p.Counter[strings.LastIndexByte(p.Counter, '/')+1:]
		}
	}
	return branches
}

// flatType returns the type in which a member is written, or nil if it has no values of its own.
func flatType(h *schema.Hoisted) *schema.Type {
	t := h.Type
	lists := h.Lists
	switch {
	case !h.IsLeaf(), t.Kind == schema.Record && lists == 0:
		return nil
	case t.Kind == schema.Record: // it has no members, so all that its list holds is a length
		t = schema.Of(schema.Int32)
		lists--
	case t.Kind == schema.Opaque:
		t = schema.ListOf(schema.Of(schema.Uint8))
	case lists > 1: // a vector cannot hold fixed arrays
		lists += len(t.Dims)
		t = schema.Of(t.Kind)
	}
	for range lists {
		t = schema.ListOf(t)
	}
	return t
}

// flatBranch gives a branch one leaf if that can hold its type, and otherwise makes it a vector.
func flatBranch(b *branch) *branch {
	if l := newLeaf(b.name, b.t); l != nil {
		return b.setLeaves(l)
	}
	b.object = wire.NewVectorBranch(vectorClass(b.t), b.t)
	b.encoder = b.object.Entries
	return b
}

func vectorClass(t *schema.Type) string {
	switch t.Kind {
	case schema.String:
		return "string"
	case schema.List:
		item := vectorClass(t.Elem)
		if t.Elem.Kind == schema.List {
			item += " "
		}
		return "vector<" + item + ">"
	}
	return usualLeafType(t.Kind).cpp
}

// nameMembers adds underscores to the name of a flattened member, for as long as another branch has that name.
func nameMembers(plans []plan) {
	taken := map[string]bool{}
	var members []*branch
	for _, p := range plans {
		for _, b := range p.branches {
			if b.isMember {
				members = append(members, b)
			} else {
				taken[b.name] = true
			}
		}
	}
	// A product that is one branch keeps its name before any member of a record does.
	isInRecord := func(b *branch) int { return min(1, max(0, len(b.route)-listDepth(b.t))) }
	slices.SortStableFunc(members, func(a, b *branch) int { return isInRecord(a) - isInRecord(b) })
	for _, b := range members {
		b.name = claim(b.name, taken)
		for _, l := range b.leaves {
			l.name = leafName(b.name)
		}
	}
}

// claim returns a name that is not taken, and takes it.
func claim(name string, taken map[string]bool) string {
	for taken[name] || name == "" {
		name += "_"
	}
	taken[name] = true
	return name
}

func listDepth(t *schema.Type) (depth int) {
	for ; t.Kind == schema.List; t = t.Elem {
		depth++
	}
	return depth
}

// project returns the member of a column at the end of a route, as the type that [flatType] gave for it.
func project(c *events.Column, route []int, t *schema.Type) events.Column {
	switch {
	case c.Type.Kind == schema.Record:
		return project(&c.Children[route[0]], route[1:], t)
	case c.Type.Kind == schema.List && t.Kind == schema.List:
		return events.Column{Type: t, Ends: c.Ends, Children: []events.Column{project(c.Items(), route[1:], t.Elem)}}
	case c.Type.Kind == schema.List:
		lengths := events.Column{Type: t}
		for row, end := range c.Ends {
			lengths.Data = binary.LittleEndian.AppendUint32(lengths.Data, uint32(end-c.Offset(row)))
		}
		return lengths
	case c.Type.Kind == schema.Opaque:
		return events.Column{Type: t, Ends: c.Ends, Children: []events.Column{{Type: t.Elem, Data: c.Data}}}
	case t.Kind == schema.List:
		return arraysAsLists(c.Data, len(c.Data)/c.Type.Width(), c.Type.Dims, t)
	}
	return events.Column{Type: t, Data: c.Data, Ends: c.Ends}
}

// arraysAsLists returns n fixed arrays as nested lists of a type.
func arraysAsLists(data []byte, n int, dims []int, t *schema.Type) events.Column {
	if len(dims) == 0 {
		return events.Column{Type: t, Data: data}
	}
	ends := make([]int64, n)
	for i := range ends {
		ends[i] = int64((i + 1) * dims[0])
	}
	return events.Column{Type: t, Ends: ends, Children: []events.Column{arraysAsLists(data, n*dims[0], dims[1:], t.Elem)}}
}
