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
	plan  *Plan
	tree  *schema.Tree
	names names
	// places has the position in Products of each product that is read.
	places map[int]int
	// steps has a step for each of the plan's products, or nil for one that is absent.
	steps  []step
	arenas []arena
	// absent has the paths of the optional fields that the tree lacks.
	absent []string
}

// decoder fills values, which are zero and at least one, from as many rows of a column.
type decoder func(c *events.Column, row int, values run) error

// step is a decoder for one field of the event, which may take several columns.
type step func(columns []*events.Column, row int, values run) error

// NewDecoder binds a plan to a tree. If it may borrow, the slices in its events are valid only until the next Decode,
// and while the columns are unchanged. Strings, maps and objects behind pointers never borrow.
func NewDecoder(plan *Plan, tree *schema.Tree, borrow bool) (*Decoder, error) {
	d := &Decoder{Binding: Binding{Parts: events.Parts{}}, plan: plan, tree: tree, places: map[int]int{}}
	d.names = newNames(tree.Products, func(p schema.Product) string { return p.Name })
	b := binder{absent: &d.absent}
	if borrow {
		b.arenas = &d.arenas
	}
	for i := range plan.products {
		decode, err := d.bindStep(b, &plan.products[i])
		if err != nil {
			return nil, err
		}
		d.steps = append(d.steps, decode)
	}
	return d, nil
}

const noProduct = "the tree has no product"

func (d *Decoder) bindStep(b binder, p *product) (step, error) {
	index, found := d.names.indices[p.name]
	if !found {
		if c := findCollection(p, d.names); c != nil {
			return d.bindCollection(b, p, c)
		}
		return nil, b.leaveZero(&p.field, d.names.notFound(p.name, noProduct))
	}
	decode, err := b.bindProduct(p, d.tree.Products[index].Type, d.Parts.Add(index))
	place := d.placeOf(index)
	return func(columns []*events.Column, row int, values run) error {
		return decode(columns[place], row, values)
	}, d.mismatchIn(index, err)
}

// placeOf has a product read, once however many fields need it, and returns the position of its column.
func (d *Decoder) placeOf(product int) int {
	if _, found := d.places[product]; !found {
		d.places[product] = len(d.Products)
		d.Products = append(d.Products, product)
	}
	return d.places[product]
}

// mismatchIn returns an error, unless it is nil, as a [MismatchError].
func (d *Decoder) mismatchIn(product int, err error) error {
	if err == nil {
		return nil
	}
	return &MismatchError{product, fmt.Errorf("product %q: %w", d.names.all[product], err)}
}

// Absent returns the optional fields that the tree lacks, each as its Go names from the event down, with dots between.
func (d *Decoder) Absent() (paths []string) {
	for _, path := range d.absent {
		paths = append(paths, strings.TrimPrefix(path, d.plan.name+"."))
	}
	return paths
}

// Decode fills n consecutive events, which are zero and at least one, from as many rows of the columns.
func (d *Decoder) Decode(columns []*events.Column, row, n int, first unsafe.Pointer) error {
	for _, a := range d.arenas {
		a.reset()
	}
	for i, decode := range d.steps {
		if decode == nil {
			continue
		}
		if err := decode(columns, row, run{first, n, d.plan.size}.field(d.plan.products[i].offset)); err != nil {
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
	return 0, n.notFound(name, lacks)
}

func (n names) notFound(name, lacks string) error {
	if similar := spelling.Suggest(name, n.all); len(similar) > 0 {
		return fmt.Errorf("%s %q; did you mean %s?", lacks, name, strings.Join(similar, ", "))
	}
	return fmt.Errorf("%s %q", lacks, name)
}

// binder makes decoders.
type binder struct {
	// arenas is nil where values must not borrow.
	arenas *[]arena
	links  *links
	// absent collects the paths of the optional fields that are not stored.
	absent *[]string
	// companions are those of the list that is being bound, if it has any.
	companions []schema.Field
}

// bind returns the decoder of a shape from a stored type, and adds to parts what it reads.
func (b binder) bind(s *shape, t *schema.Type, parts events.Parts) (decoder, error) {
	switch {
	case s.form == number && t.Kind.IsNumber():
		return bindNumbers(s, t)
	case s.form == text && t.Kind == schema.String:
		return decodeStrings, nil
	case s.form == instant && t.Equal(timeType):
		return decodeTimes, nil
	case s.form == record && t.Kind == schema.Record:
		return b.bindRecord(s, t, parts)
	case s.form == pointer && t.Equal(schema.Pointer):
		return b.links.bindPointer(s, parts), nil
	case s.form == slice && t.Kind.IsBytes() && s.elem.stored.Equal(byteType):
		return b.sliceDecoder(s, byteType, nil), nil
	case s.elem != nil && t.Kind == schema.List:
		return b.bindList(s, t, parts)
	case s.form != record && t.HasCompanions():
		b.companions = t.Fields[1:]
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
	var members []boundMember
	for i := range s.fields {
		f := &s.fields[i]
		place, err := names.find(f.name, "the stored record has no member")
		if err != nil && slices.ContainsFunc(t.Fields, func(f schema.Field) bool { return f.Inline }) {
			return nil, s.mismatch(t.Fields[0].Type)
		}
		if err != nil {
			if err := b.leaveZero(f, err); err != nil {
				return nil, err
			}
			continue
		}
		decode, err := b.bindField(f, t.Fields[place].Type, parts.Add(place))
		if err != nil {
			return nil, err
		}
		members = append(members, boundMember{place: place, offset: f.offset, decode: decode})
	}
	return func(c *events.Column, row int, values run) error {
		for _, m := range members {
			if err := m.decode(&c.Children[m.place], row, values.field(m.offset)); err != nil {
				return err
			}
		}
		return nil
	}, nil
}
