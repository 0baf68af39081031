package expr

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"

	"example.org/root2h5/events"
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

// resolve takes as much of a path as it can for the name of a product, which may have dots in it and after it.
func (c *checker) resolve(path []*term) (*node, error) {
	if len(path) > maxNesting {
		return nil, c.errorAt(path[0].at, "the name has more than %d parts", maxNesting)
	}
	product := -1
	members := path
	name := ""
	for i, part := range path {
		name += part.text + "."
		for _, spelling := range []string{name, name[:len(name)-1]} {
			if found, ok := c.indices[spelling]; ok {
				product = found
				members = path[i+1:]
			}
		}
	}
	if product < 0 {
		if n := namedConstant(name[:len(name)-1]); n != nil {
			return n, nil
		}
		hint := suggest(name[:len(name)-1], c.names)
		if hint == "" {
			hint = suggest(path[0].text, c.names)
		}
		return nil, c.errorAt(path[0].at, "there is no product %.80q%s", name[:len(name)-1], hint)
	}
	n, err := c.product(product, path[0])
	for ; err == nil && len(members) > 0; members = members[1:] {
		n, err = c.member(n, members[0])
	}
	return n, err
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
	if !slices.Contains(c.used, index) {
		c.used = append(c.used, index)
	}
	return c.part(index, p.Type.Hoist(), t)
}

func (c *checker) member(n *node, t *term) (*node, error) {
	if n.member == nil {
		return nil, c.errorAt(t.at, "%v has no member %.80q", n.typ, t.text)
	}
	return n.member(t)
}

// part returns the node that reads a product, or a member at any depth in it.
func (c *checker) part(product int, h schema.Hoisted, t *term) (*node, error) {
	if h.Type.Kind == schema.Opaque {
		return nil, c.errorAt(t.at, "%.80q could not be decoded: %q", t.text, h.Type.Reason)
	}
	parts := c.parts.Add(product)
	for _, step := range h.Route {
		parts = parts.Add(step)
	}
	place := slices.Index(c.used, product)
	n := &node{typ: typeOf(h), evaluate: func(r *run) value { return r.load(r.columns[place], h.Route) }}
	if n.kind != record {
		return n, nil
	}
	n.member = func(t *term) (*node, error) {
		names := schema.UniqueNames(h.Members, func(m schema.Hoisted) string { return m.Name })
		if i := slices.Index(names, t.text); i >= 0 {
			return c.part(product, h.Members[i], t)
		}
		return nil, c.errorAt(t.at, "there is no member %.80q%s", t.text, suggest(t.text, names))
	}
	return n, nil
}

func typeOf(h schema.Hoisted) typ {
	t := typ{kind: integer, depth: h.Lists + len(h.Type.Dims)}
	switch k := h.Type.Kind; k {
	case schema.Bool:
		t.kind = boolean
		t.yields = true
	case schema.Float32:
		t.kind = single
	case schema.Float64:
		t.kind = double
	case schema.String:
		t.kind = text
	case schema.Record:
		t.kind = record
	default:
		t.yields = k.Size() <= 2
	}
	return t
}

// load returns what a route leads to in a column.
func (r *run) load(c *events.Column, route []int) (v value) {
	n := len(r.idle)
	for _, step := range route {
		if c.Type.Kind == schema.List {
			v.lists = append(v.lists, c.Ends)
			n = int(c.Total())
		}
		c = &c.Children[step]
	}
	for _, length := range c.Type.Dims {
		ends := r.borrow(n)
		for i := range ends {
			ends[i] = int64((i + 1) * length)
		}
		v.lists = append(v.lists, ends)
		n = n * length
	}
	if c.Type.Kind != schema.Record {
		v.items = itemPool.Get(n)
		v.bytes = c.Data
		widen(v.items, c)
	}
	return v
}

func widen(items []item, c *events.Column) {
	switch k := c.Type.Kind; {
	case k == schema.String:
		for i := range items {
			items[i] = item{uint64(c.Offset(i)), c.Ends[i]}
		}
	case k == schema.Float32:
		for i := range items {
			items[i] = ofFloat(float64(math.Float32frombits(binary.LittleEndian.Uint32(c.Data[4*i:]))))
		}
	case k.IsSigned():
		for i := range items {
			items[i] = ofInt(c.Int(i))
		}
	default:
		for i := range items {
			items[i] = item{low: c.Bits(i)}
		}
	}
}
