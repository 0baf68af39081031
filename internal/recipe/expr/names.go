package expr

import (
	"fmt"
	"slices"
	"strings"

	"example.org/root2h5/internal/recipe/array"
	"example.org/root2h5/internal/spelling"
	"example.org/root2h5/schema"
)

// path returns the names of a term such as a.b.c, and nil for any other.
func (t *term) path() (names []*term) {
	for ; t.form == memberForm; t = t.args[0] {
		names = append(names, t)
	}
	if t.form != nameForm {
		return nil
	}
	names = append(names, t)
	slices.Reverse(names)
	return names
}

// dotted spells a path without backquotes.
func dotted(path []*term) string {
	names := make([]string, len(path))
	for i, t := range path {
		names[i] = t.text
	}
	return strings.Join(names, ".")
}

// resolve takes as much of a path as it can for the name of a product, which may have dots in it and after it.
// Failing that, the path starts with the name of a group of products.
func (c *checker) resolve(path []*term) (*node, error) {
	if len(path) > maxNesting {
		return nil, c.errorAt(path[0].at, "the name has more than %d parts", maxNesting)
	}
	n, used, err := c.resolveStart(path)
	for ; err == nil && used < len(path); used++ {
		n, err = c.member(c.withCompanions(n, dotted(path[:used])), path[used])
	}
	if err != nil {
		return nil, err
	}
	return c.withCompanions(n, dotted(path)), nil
}

// resolveStart returns the node that a path starts with, and how many of the path's names that takes.
func (c *checker) resolveStart(path []*term) (*node, int, error) {
	for used := len(path); used > 0; used-- {
		name := dotted(path[:used])
		for _, spelling := range []string{name, name + "."} {
			if index, ok := c.indices[spelling]; ok && !c.isContainer(index) {
				n, err := c.product(index, path[0])
				return n, used, err
			}
		}
	}
	if n := namedConstant(dotted(path)); n != nil {
		return n, len(path), nil
	}
	if len(path) > 1 {
		if index, ok := c.indices[path[0].text+"_"+path[1].text]; ok {
			n, err := c.product(index, path[0])
			return n, 2, err
		}
	}
	for used := len(path); used > 0; used-- {
		name := dotted(path[:used])
		if g := c.group(name); len(g.products) > 0 {
			return c.groupNode(name, g), used, nil
		}
	}
	hint := suggest(dotted(path), c.names)
	if hint == "" {
		hint = suggest(path[0].text, c.names)
	}
	return nil, 0, c.errorAt(path[0].at, "there is no product %.80q%s", dotted(path), hint)
}

// isContainer reports whether a product is an ATLAS container, whose members are products of their own.
func (c *checker) isContainer(index int) bool {
	p := &c.tree.Products[index]
	if p.Type.Kind.IsNumber() {
		return false
	}
	prefix := p.Name + dynamicSuffix + "."
	return slices.ContainsFunc(c.names, func(name string) bool { return strings.HasPrefix(name, prefix) })
}

// suggest returns the end of a message, with the names that are like a wrong one, spelt as they would be written.
func suggest(wrong string, names []string) string {
	similar := spelling.Suggest(wrong, names)
	if len(similar) == 0 {
		return ""
	}
	for i, name := range similar {
		if !isPlainName(name) {
			escaped := fmt.Sprintf("%q", strings.ReplaceAll(name, "`", "``"))
			similar[i] = "`" + escaped[1:len(escaped)-1] + "`"
		}
	}
	return "; did you mean " + strings.Join(similar, ", ") + "?"
}

func (c *checker) product(index int, t *term) (*node, error) {
	p := &c.tree.Products[index]
	if p.Entries != c.tree.Entries {
		return nil, c.errorAt(t.at, "%q has %d entries, but its tree has %d", p.Name, p.Entries, c.tree.Entries)
	}
	return c.part(Use{Product: index}, p.Type.Hoist(), t)
}

func (c *checker) member(n *node, t *term) (*node, error) {
	switch {
	case n.kind != record:
		return nil, c.errorAt(t.at, "%v has no member %.80q", n.typ, t.text)
	case !slices.Contains(n.members, t.text):
		// Later releases of CMSSW have moved the members of a particle into m_state.
		if state := find(n, t.at, "m_state"); state != nil && slices.Contains(state.members, t.text) {
			return state.member(t)
		}
		return nil, c.errorAt(t.at, "there is no member %.80q%s", t.text, suggest(t.text, n.members))
	}
	return n.member(t)
}

func memberNames(h schema.Hoisted) []string {
	return schema.UniqueNames(h.Members, func(m schema.Hoisted) string { return m.Name })
}

// undecodedError marks the mistake of using an opaque value.
type undecodedError struct{ error }

func (e undecodedError) Unwrap() error { return e.error }

// part returns the node that reads a product, or a member at any depth in it.
func (c *checker) part(use Use, h schema.Hoisted, t *term) (*node, error) {
	if h.Type.Kind == schema.Opaque {
		return nil, undecodedError{c.errorAt(t.at, "%.80q could not be decoded: %q", t.text, h.Type.Reason)}
	}
	product := &c.tree.Products[use.Product]
	route := h.Route
	// A list of records with companions is a record, whose first member is the list.
	if h.Lists == 0 && h.Type.HasCompanions() && h.Type.Fields[0].Inline {
		h.Lists = 1
		route = append(slices.Clip(route), 0, 0)
		h.Type = h.Type.Fields[0].Type.Elem
		h.Members = slices.DeleteFunc(slices.Clone(h.Members), func(m schema.Hoisted) bool { return m.Route[len(h.Route)] != 0 })
	}
	n := stored(typeOf(h), nested(h.Type, h.Lists), func(r *run, arena *array.Arena) array.Array {
		return r.Product(use.Product).Member(route, arena)
	})
	n.counter = product.Counter
	n.use = &use
	if n.kind != record {
		return n, nil
	}
	n.members = memberNames(h)
	n.member = func(t *term) (*node, error) {
		inner := Use{Product: use.Product, Path: append(slices.Clip(use.Path), t.text)}
		return c.part(inner, h.Members[slices.Index(n.members, t.text)], t)
	}
	if len(route) > len(h.Route) && len(n.members) > 0 {
		n.use = &Use{Product: use.Product, Path: append(slices.Clip(use.Path), n.members[0])}
		n.wholeUse = &use
	}
	if h.Lists == 1 && route[len(route)-1] == 0 && len(routeToList(product.Type, route)) == len(route)-1 {
		n.list = &List{Use: *n.use, Route: route[:len(route)-1]}
	}
	return n, nil
}

// nested returns a type within so many lists.
func nested(t *schema.Type, lists int) *schema.Type {
	for range lists {
		t = schema.ListOf(t)
	}
	return t
}

// groupNode returns the record whose members are the products of a group.
func (c *checker) groupNode(name string, g group) *node {
	leader := g.products[g.leader()]
	n := stored(typ{kind: record, depth: g.depth}, nil, func(r *run, _ *array.Arena) array.Array { return r.Product(leader) })
	n.use = &Use{Product: leader}
	n.members = g.names
	n.member = func(t *term) (*node, error) { return c.product(g.products[slices.Index(g.names, t.text)], t) }
	if g.depth > 0 {
		n.collection = c.newCollection(name, nil, g)
		n.counter = n.collection.Counter
	}
	return n
}

// withCompanions gives a record that is stored as one the further members that are named after it.
func (c *checker) withCompanions(n *node, name string) *node {
	if n.kind != record || n.storedAs == nil || n.depth > 0 && n.list == nil {
		return n
	}
	g := c.companionsOf(name, n.depth)
	joined := *n
	joined.members = slices.Clip(n.members)
	for _, member := range g.names {
		if !slices.Contains(n.members, member) {
			joined.members = append(joined.members, member)
		}
	}
	joined.member = func(t *term) (*node, error) {
		if i := slices.Index(g.names, t.text); i >= 0 {
			return c.product(g.products[i], t)
		}
		return n.member(t)
	}
	if n.list != nil {
		joined.collection = c.newCollection(name, []List{*n.list}, g)
	}
	return &joined
}

func typeOf(h schema.Hoisted) typ {
	t := numberType(h.Type.Kind)
	t.depth = h.Lists + len(h.Type.Dims)
	switch h.Type.Kind {
	case schema.String:
		t.kind = text
	case schema.Record:
		t.kind = record
	}
	return t
}

// numberType returns the type of one stored number.
func numberType(k schema.Kind) typ {
	switch k {
	case schema.Bool:
		return typ{kind: boolean, yields: true}
	case schema.Float32:
		return typ{kind: single}
	case schema.Float64:
		return typ{kind: double}
	}
	return typ{kind: integer, yields: k.Size() <= 2, integerKind: k}
}
