package layout

import (
	"fmt"
	"slices"
	"strings"

	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/store/columnar"
	"example.org/root2h5/schema"
)

// compound is a dataset that holds several products, with a row for each entry.
type compound struct {
	products []int
	array    *columnar.Array
	datatype hdf5io.Datatype
	// axis is the elements in a row. It is 1 unless all the products are arrays whose first axis has one length.
	axis int
	// leaves has the leaves of each product. slots has the variable-length members of all products, in order.
	leaves [][]leaf
	slots  []slot
}

// leaf is a member of a product that has no members itself, in the sense of [schema.Hoisted].
type leaf struct {
	route []int
	// width is the size of an item, and offset where the leaf is in an element.
	width, offset int
	// levels counts the lists around the items, a string being one. The leaf has a slot for each, from firstSlot on:
	// the ends of each level of inner lists, and then the items.
	levels, firstSlot int
	// numbers is how many elements of the last slot make an item.
	numbers int
	// shared counts the outer levels that an earlier leaf lies in too.
	shared int
}

// slot is a variable-length member: where an element has its length, and the size of an item.
type slot struct{ offset, width int }

// refSize is what a variable-length member takes in an element.
var refSize = hdf5io.VarBytes.Size()

func (p *plan) planCompounds(tree *schema.Tree) error {
	for _, group := range tree.Groups() {
		name := tree.Products[group[0]].Compound
		if name == "" {
			continue
		}
		c, err := planCompound(tree, group)
		if err != nil {
			return err
		}
		links := []object{{name: p.freeLink(columnar.EscapeName(name)), array: c.array}}
		for _, product := range group {
			p.nodes[product] = columnar.Node{Data: c.array}
			p.links[product] = links
		}
		p.compounds[c.array] = c
		p.addChildren(links...)
	}
	return nil
}

// freeLink returns the first form of an escaped name that the group does not have.
func (p *plan) freeLink(escaped string) string {
	for n := 1; ; n++ {
		link := columnar.Numbered(escaped, n)
		if !slices.ContainsFunc(p.group.children, func(o object) bool { return o.name == link }) {
			return link
		}
	}
}

// planCompound returns the compound of a group of products.
func planCompound(tree *schema.Tree, group []int) (*compound, error) {
	products := make([]schema.Product, len(group))
	for i, p := range group {
		products[i] = tree.Products[p]
	}
	row := schema.Of(schema.Opaque)
	names := columnar.ProductNames(&schema.Tree{Products: products})
	if axis := commonAxis(products); axis > 0 {
		row.Dims = []int{axis}
		nameMask(products, names)
	}
	c := &compound{products: group, array: &columnar.Array{Row: row}, axis: row.Count()}
	b := compoundBuilder{compound: c, skippedAxes: len(row.Dims)}
	members := make([]hdf5io.Member, len(group))
	for i, p := range products {
		b.product = p.Type
		c.leaves = append(c.leaves, nil)
		members[i] = b.member(names[i], p.Type.Hoist())
	}
	c.datatype = b.join(members...)
	if b.err != nil {
		return nil, fmt.Errorf("tree %q: the compound %q of %d products: %w", strings.Join(tree.Path, "/"), products[0].Compound, len(group), b.err)
	}
	return c, nil
}

// commonAxis returns the length of the first axis if all the products are arrays and agree in it, and otherwise 0.
func commonAxis(products []schema.Product) int {
	if slices.ContainsFunc(products, func(p schema.Product) bool {
		return len(p.Type.Dims) == 0 || p.Type.Dims[0] != products[0].Type.Dims[0]
	}) {
		return 0
	}
	return products[0].Type.Dims[0]
}

// nameMask gives the mask of a padded collection, if there is just one, the name that ATLAS's tools look for.
func nameMask(products []schema.Product, names []string) {
	const valid = "valid"
	isMask := func(p schema.Product) bool {
		return p.Type.Kind == schema.Bool && len(p.Type.Dims) == 1 && strings.HasSuffix(p.Name, "_"+valid)
	}
	if i := slices.IndexFunc(products, isMask); i >= 0 && !slices.ContainsFunc(products[i+1:], isMask) && !slices.Contains(names, valid) {
		names[i] = valid
	}
}

// scale returns how many elements of a level's slot make one of its items.
func (l *leaf) scale(level int) int {
	if level == l.levels-1 {
		return l.numbers
	}
	return 1
}

// compoundBuilder lays out members end to end, and keeps its first error.
type compoundBuilder struct {
	*compound
	product     *schema.Type
	skippedAxes int
	size        int
	err         error
}

func (b *compoundBuilder) join(members ...hdf5io.Member) (t hdf5io.Datatype) {
	if b.err == nil {
		t, b.err = hdf5io.CompoundOf(members...)
	}
	return t
}

func (b *compoundBuilder) member(name string, h schema.Hoisted) hdf5io.Member {
	if h.IsLeaf() {
		return b.leafMember(name, h)
	}
	members := make([]hdf5io.Member, len(h.Members))
	for i, name := range columnar.MemberNames(h) {
		members[i] = b.member(name, h.Members[i])
	}
	return hdf5io.Member{Name: name, Type: b.join(members...)}
}

// leafMember has only sequences of plain numbers. Inner lists have offsets, as columns do,
// and fixed arrays in a list are flattened, since h5py 3.7 fails on an empty sequence of arrays.
func (b *compoundBuilder) leafMember(name string, h schema.Hoisted) hdf5io.Member {
	// A record without members is one zero byte, since HDF5 has no empty type.
	m := hdf5io.Member{Type: hdf5io.Uint8}
	l := leaf{route: h.Route, width: 1, offset: b.size, levels: h.Lists, firstSlot: len(b.slots), numbers: h.Type.Count()}
	l.shared = b.sharedLevels(h.Route)
	if h.Type.Kind.IsNumber() {
		m.Type = datatypes[h.Type.Kind]
		m.Dims = dimsOf(h.Type)[b.skippedAxes:]
		l.width = h.Type.Width() / b.axis
	} else if h.Type.Kind.IsBytes() {
		l.levels++
	}
	last := len(b.leaves) - 1
	b.leaves[last] = append(b.leaves[last], l)
	m.VarLen = l.levels > 0
	if !m.VarLen {
		m.Name = name
		b.size += l.width
		return m
	}
	m.Dims = nil
	for range l.levels - 1 {
		b.addSlot(hdf5io.Int64.Size())
		m.Name = columnar.ItemsName
		m = hdf5io.Member{Type: b.join(hdf5io.Member{Name: columnar.EndsName, Type: hdf5io.Int64, VarLen: true}, m)}
	}
	b.addSlot(l.width / l.numbers)
	m.Name = name
	return m
}

func (b *compoundBuilder) addSlot(width int) {
	b.slots = append(b.slots, slot{b.size, width})
	b.size += refSize
}

// sharedLevels counts the lists on a route that are also on the route of the product's previous leaf.
func (b *compoundBuilder) sharedLevels(route []int) (levels int) {
	earlier := b.leaves[len(b.leaves)-1]
	if len(earlier) == 0 {
		return 0
	}
	other := earlier[len(earlier)-1].route
	t := b.product
	for i := 0; route[i] == other[i]; i++ {
		if t.Kind == schema.List {
			t = t.Elem
			levels++
		} else {
			t = t.Fields[route[i]].Type
		}
	}
	return levels
}
