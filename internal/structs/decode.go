package structs

import (
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/spelling"
	"example.org/root2h5/schema"
)

// Binding is the part of a tree that a decoder reads.
type Binding struct {
	// Products are those whose columns the decoder takes, in this order.
	Products []int
	Parts    events.Parts
}

// MismatchError says that a Go type cannot hold the values of a product.
type MismatchError struct {
	Product int
	error
}

// Decoder fills events from the columns of one schema. It belongs to one goroutine.
type Decoder struct {
	Binding
	plan     *Plan
	decoders []decoder
	arenas   []arena
}

// decoder fills values, which are zero and at least one, from as many rows of a column.
type decoder func(c *events.Column, row int, values run) error

// NewDecoder binds a plan to a tree. If it may borrow, the slices in its events are valid only until the next Decode,
// and while the columns are unchanged. Strings, maps and objects behind pointers never borrow.
func NewDecoder(plan *Plan, tree *schema.Tree, borrow bool) (*Decoder, error) {
	d := &Decoder{Binding: Binding{Parts: events.Parts{}}, plan: plan}
	var b binder
	if borrow {
		b.arenas = &d.arenas
	}
	names := newNames(tree.Products, func(p schema.Product) string { return p.Name })
	for i := range plan.products {
		p := &plan.products[i]
		index, err := names.find(p.name, "the tree has no product")
		if err != nil {
			return nil, p.errorf("%w", err)
		}
		decode, err := b.bindProduct(p, tree.Products[index].Type, d.Parts.Add(index))
		if err != nil {
			return nil, &MismatchError{index, fmt.Errorf("product %q: %w", p.name, err)}
		}
		d.Products = append(d.Products, index)
		d.decoders = append(d.decoders, decode)
	}
	return d, nil
}

// Decode fills n consecutive events, which are zero and at least one, from as many rows of the columns.
func (d *Decoder) Decode(columns []*events.Column, row, n int, first unsafe.Pointer) error {
	for _, a := range d.arenas {
		a.reset()
	}
	for i, decode := range d.decoders {
		if err := decode(columns[i], row, run{first, n, d.plan.size}.field(d.plan.products[i].offset)); err != nil {
			return err
		}
	}
	return nil
}

// names finds products or members. Those whose names repeat are called name~2, name~3 and so on.
type names struct {
	all     []string
	indices map[string]int
}

func newNames[T any](items []T, name func(T) string) names {
	n := names{schema.UniqueNames(items, name), make(map[string]int, len(items))}
	for i, name := range n.all {
		n.indices[name] = i
	}
	return n
}

func (n names) find(name, lacks string) (int, error) {
	if i, found := n.indices[name]; found {
		return i, nil
	}
	if similar := spelling.Suggest(name, n.all); len(similar) > 0 {
		return 0, fmt.Errorf("%s %q; did you mean %s?", lacks, name, strings.Join(similar, ", "))
	}
	return 0, fmt.Errorf("%s %q", lacks, name)
}

// binder makes decoders.
type binder struct {
	// arenas is nil where values must not borrow.
	arenas *[]arena
	links  *links
}

// bind returns the decoder of a shape from a stored type, and adds to parts what it reads.
func (b binder) bind(s *shape, t *schema.Type, parts events.Parts) (decoder, error) {
	switch {
	case s.form == number && t.Kind.IsNumber():
		return bindNumbers(s, t)
	case s.form == text && t.Kind == schema.String:
		return decodeStrings, nil
	case s.form == record && t.Kind == schema.Record:
		return b.bindRecord(s, t, parts)
	case s.form == pointer && t.Equal(schema.Pointer):
		return b.links.bindPointer(s, parts), nil
	case s.form == slice && t.Kind.IsBytes() && s.elem.stored.Equal(byteType):
		return b.sliceDecoder(s, byteType, nil), nil
	case s.elem != nil && t.Kind == schema.List:
		return b.bindList(s, t, parts)
	case s.form != record && t.HasCompanions():
		decode, err := b.bind(s, t.Fields[0].Type, parts.Add(0))
		return func(c *events.Column, row int, values run) error { return decode(&c.Children[0], row, values) }, err
	}
	return nil, s.mismatch(t)
}

var byteType = schema.Of(schema.Uint8)

// typeError is a shape and a stored type of different sorts.
type typeError struct {
	error
	shape *shape
}

func (s *shape) mismatch(t *schema.Type) error {
	const longest = 200
	stored := t.String()
	if len(stored) > longest {
		stored = strings.ToValidUTF8(stored[:longest], "") + "…"
	}
	if t.Kind == schema.Opaque {
		stored += " bytes (" + t.Reason + ")"
	}
	return typeError{s.errorf("Go's %v cannot hold the stored %s", s.goType, stored), s}
}

func decodeStrings(c *events.Column, row int, values run) error {
	for i := range values.n {
		*(*string)(values.at(i)) = string(c.Bytes(row + i))
	}
	return nil
}

func (b binder) bindRecord(s *shape, t *schema.Type, parts events.Parts) (decoder, error) {
	names := newNames(t.Fields, func(f schema.Field) string { return f.Name })
	members := make([]int, len(s.fields))
	decoders := make([]decoder, len(s.fields))
	for i, f := range s.fields {
		var err error
		members[i], err = names.find(f.name, "the stored record has no member")
		if err != nil {
			if slices.ContainsFunc(t.Fields, func(f schema.Field) bool { return f.Inline }) {
				return nil, s.mismatch(t.Fields[0].Type)
			}
			return nil, f.errorf("%w", err)
		}
		decoders[i], err = b.bind(f.shape, t.Fields[members[i]].Type, parts.Add(members[i]))
		if err != nil {
			return nil, err
		}
	}
	return func(c *events.Column, row int, values run) error {
		for i, decode := range decoders {
			if err := decode(&c.Children[members[i]], row, values.field(s.fields[i].offset)); err != nil {
				return err
			}
		}
		return nil
	}, nil
}
