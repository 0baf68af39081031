package structs

import (
	"slices"
	"strings"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// collection is the products of a flat tree that share a prefix, such as NanoAOD's Muon_pt and Muon_eta.
// A slice of structs reads them if they are lists, and a struct if they are not.
type collection struct {
	// prefix ends with its underscore.
	prefix string
	// products are indices into the tree, and members their names without the prefix.
	products []int
	members  []string
}

// findCollection returns the collection that a field stands for, or nil. Its prefix is the field's name or, failing
// that, the name of a slice without a final s.
func findCollection(p *product, products names) *collection {
	stems := []string{p.name}
	switch {
	case len(p.targets) > 0:
		return nil
	case p.form == slice && p.elem.form == record:
		stems = append(stems, strings.TrimSuffix(p.name, "s"))
	case p.form != record:
		return nil
	}
	for _, stem := range stems {
		c := &collection{prefix: stem + "_"}
		for index, name := range products.all {
			if member, found := strings.CutPrefix(name, c.prefix); found {
				c.products = append(c.products, index)
				c.members = append(c.members, member)
			}
		}
		if len(c.products) > 0 {
			return c
		}
	}
	return nil
}

// match returns the positions of the members that have a name or, if there are none, that have it in another case.
func (c *collection) match(name string) (positions []int) {
	if exact := slices.Index(c.members, name); exact >= 0 {
		return []int{exact}
	}
	for i, member := range c.members {
		if strings.EqualFold(member, name) {
			positions = append(positions, i)
		}
	}
	return positions
}

// boundMember is a field of a struct, and the column that fills it.
type boundMember struct {
	// name is that of the product, in a collection.
	name string
	// place is the position of the column among the decoder's columns, or among the children of a record.
	place  int
	offset uintptr
	decode decoder
}

func (d *Decoder) bindCollection(b binder, p *product, c *collection) (step, error) {
	item := p.shape
	if p.form == slice {
		item = p.elem
	}
	var members []boundMember
	for i := range item.fields {
		f := &item.fields[i]
		switch positions := c.match(f.name); len(positions) {
		case 0:
			if err := b.leaveZero(f, d.names.notFound(c.prefix+f.name, noProduct)); err != nil {
				return nil, err
			}
		case 1:
			member, err := d.bindMember(b, p, f, c.products[positions[0]])
			if err != nil {
				return nil, err
			}
			members = append(members, member)
		default:
			return nil, f.errorf("it could be %q or %q; a tag can choose", c.prefix+c.members[positions[0]], c.prefix+c.members[positions[1]])
		}
	}
	if p.form == record {
		return recordStep(members), nil
	}
	if len(members) == 0 { // all are absent, but the items can still be counted
		member, err := d.bindLengths(p, c.products[0])
		if err != nil {
			return nil, err
		}
		members = append(members, member)
	}
	return sliceStep(p, members, b.allocator(item)), nil
}

func (d *Decoder) bindMember(b binder, p *product, f *field, index int) (member boundMember, err error) {
	t := d.tree.Products[index].Type
	parts := d.Parts.Add(index)
	if p.form == slice {
		member, err = d.bindLengths(p, index)
		if err != nil {
			return member, err
		}
		t = t.Elem
		parts = parts.Add(0)
	}
	member.name = d.names.all[index]
	member.place = d.placeOf(index)
	member.offset = f.offset
	member.decode, err = b.bindField(f, t, parts)
	return member, d.mismatchIn(index, err)
}

// bindLengths returns a member that gives the slices their lengths, and fills nothing.
func (d *Decoder) bindLengths(p *product, index int) (boundMember, error) {
	if t := d.tree.Products[index].Type; t.Kind != schema.List || t.Optional {
		return boundMember{}, d.mismatchIn(index, p.mismatch(t))
	}
	d.Parts.Add(index)
	fillNothing := func(*events.Column, int, run) error { return nil }
	return boundMember{name: d.names.all[index], place: d.placeOf(index), decode: fillNothing}, nil
}

func recordStep(members []boundMember) step {
	return func(columns []*events.Column, row int, values run) error {
		for _, m := range members {
			if err := m.decode(columns[m.place], row, values.field(m.offset)); err != nil {
				return err
			}
		}
		return nil
	}
}

func sliceStep(p *product, members []boundMember, take func(n int) run) step {
	return func(columns []*events.Column, row int, values run) error {
		lengths := columns[members[0].place]
		for _, m := range members[1:] {
			if !sameLengths(lengths, columns[m.place], row, values.n) {
				return p.errorf("the lists %q and %q have different lengths", members[0].name, m.name)
			}
		}
		_, n := itemsOf(lengths, row, values.n)
		if n == 0 {
			return nil
		}
		items := take(n)
		for _, m := range members {
			c := columns[m.place]
			if err := m.decode(c.Items(), int(c.Offset(row)), items.field(m.offset)); err != nil {
				return err
			}
		}
		shareOut(items, lengths, row, values)
		return nil
	}
}

// sameLengths compares n lists of two columns, from a row on.
func sameLengths(a, b *events.Column, row, n int) bool {
	shift := b.Offset(row) - a.Offset(row)
	return slices.EqualFunc(a.Ends[row:row+n], b.Ends[row:row+n], func(endA, endB int64) bool { return endA+shift == endB })
}
