package shape

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// maxRowBytes limits one entry of a padded product.
const maxRowBytes = 16 << 20

// CanPad reports whether t is a list of numbers, of fixed arrays, or of records that hold only those and such records.
func CanPad(t *schema.Type) bool {
	if t.Kind != schema.List {
		return false
	}
	for _, inner := range t.Elem.All() {
		if !inner.Kind.IsNumber() && inner.Kind != schema.Record {
			return false
		}
	}
	return true
}

// MembersToPad returns the full names of the members of a product that can be padded: the numbers within one list.
func MembersToPad(p *schema.Product) (names []string) {
	var visit func(h schema.Hoisted, name string)
	visit = func(h schema.Hoisted, name string) {
		for i, inner := range memberNames(h, name) {
			if canPadMember(h.Members[i]) {
				names = append(names, inner)
			}
			visit(h.Members[i], inner)
		}
	}
	visit(p.Type.Hoist(), p.Name)
	return names
}

func canPadMember(h schema.Hoisted) bool { return h.Lists == 1 && h.Type.Kind.IsNumber() }

// CheckPad returns why a product cannot be padded as asked, or nil. It ignores pad.Product.
func CheckPad(p *schema.Product, pad Pad) error {
	_, err := newPadLayout(p, pad)
	return err
}

// padLayout says how a padded product is made. It has its records outside its lists, and is of no C++ class.
type padLayout struct {
	padded *schema.Type
	// leaves has the columns of the padded product that are not records with members, in order.
	leaves []leaf
	// route leads through records to the list.
	route []int
	// width is the bytes of the padded members of one item.
	width int
}

type leaf struct {
	route []int
	// fill is one number, or nil if the leaf is not padded.
	fill []byte
}

func newPadLayout(p *schema.Product, pad Pad) (*padLayout, error) {
	members := setOf(pad.Members)
	if pad.Members == nil && !CanPad(p.Type) {
		return nil, fmt.Errorf("it is %.200q, not a list of numbers, of fixed arrays or of records of those", p.Type)
	}
	l := &padLayout{}
	var visit func(h schema.Hoisted, name string) (*schema.Type, error)
	visit = func(h schema.Hoisted, name string) (*schema.Type, error) {
		if h.IsLeaf() {
			return l.addLeaf(p, h, pad, pad.Members == nil || members[name])
		}
		fields := make([]schema.Field, len(h.Members))
		for i, inner := range memberNames(h, name) {
			t, err := visit(h.Members[i], inner)
			if err != nil {
				return nil, fmt.Errorf("member %q: %w", h.Members[i].Name, err)
			}
			fields[i] = schema.Field{Name: h.Members[i].Name, Type: t}
		}
		return schema.RecordOf("", fields...), nil
	}
	var err error
	l.padded, err = visit(p.Type.Hoist(), p.Name)
	switch longest := maxRowBytes / max(1, l.width); {
	case err != nil:
		return nil, err
	case pad.Members != nil && l.width == 0:
		return nil, errors.New("it has none of these members")
	case pad.Length < 1 || pad.Length > longest:
		return nil, fmt.Errorf("the length is %d, and must be from 1 to %d", pad.Length, longest)
	}
	padded := schema.Tree{Path: []string{p.Name}, Products: []schema.Product{{Name: p.Name, Type: l.padded}}}
	return l, padded.Validate()
}

// addLeaf returns the type of a leaf in the padded product.
func (l *padLayout) addLeaf(p *schema.Product, h schema.Hoisted, pad Pad, chosen bool) (*schema.Type, error) {
	switch {
	case !chosen:
		l.leaves = append(l.leaves, leaf{route: h.Route})
		t := h.Type
		for range h.Lists {
			t = schema.ListOf(t)
		}
		return t, nil
	case h.Type.Kind == schema.Record && pad.Members == nil:
		l.leaves = append(l.leaves, leaf{route: h.Route, fill: []byte{}})
		return schema.RecordOf(""), nil
	case !canPadMember(h):
		return nil, errors.New("it is not a number in one list")
	}
	route := routeToList(p.Type, h.Route)
	if l.width > 0 && !slices.Equal(route, l.route) {
		return nil, errors.New("it is in another list than the members before it, and one list of a product can be padded")
	}
	text := pad.Fill
	if text == "" && h.Type.Kind.IsFloat() {
		text = "nan"
	}
	fill, err := ParseNumber(cmp.Or(text, "0"), h.Type.Kind)
	if err != nil {
		return nil, fmt.Errorf("the fill value %q does not fit %v", text, h.Type.Kind)
	}
	l.route = route
	l.width += h.Type.Width()
	l.leaves = append(l.leaves, leaf{route: h.Route, fill: fill})
	return schema.Of(h.Type.Kind, append([]int{pad.Length}, h.Type.Dims...)...), nil
}

// routeToList returns the part of a route that comes before its first list.
func routeToList(t *schema.Type, route []int) []int {
	steps := 0
	for ; t.Kind != schema.List; steps++ {
		t = t.Fields[route[steps]].Type
	}
	return route[:steps]
}

// follow returns the column at the end of a route.
func follow(c *events.Column, route []int) *events.Column {
	for _, step := range route {
		c = &c.Children[step]
	}
	return c
}
