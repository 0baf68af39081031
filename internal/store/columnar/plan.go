package columnar

import "example.org/root2h5/schema"

// Array is a sequence of rows of numbers. Several links may lead to it.
type Array struct {
	// Index is its place among the arrays of its tree, and Path that of its first link. The store sets both.
	Index int
	Path  string
	// Row is the type of one row.
	Row *schema.Type
}

// Node has the shape of an events.Column, with the arrays that hold its Ends and Data.
type Node struct {
	Ends, Data *Array
	Children   []Node
}

// Arrays appends to list the arrays of n and of all that lies below it.
func (n *Node) Arrays(list []*Array) []*Array {
	for _, a := range []*Array{n.Ends, n.Data} {
		if a != nil {
			list = append(list, a)
		}
	}
	for i := range n.Children {
		list = n.Children[i].Arrays(list)
	}
	return list
}

// Link is an escaped name with what it leads to: an array, or a group of other links.
type Link struct {
	Name     string
	Array    *Array
	Children []Link
	// IsList marks a group whose children are the offsets and the items.
	IsList bool
	// Bytes is the type of a list that is a string or an opaque value.
	Bytes *schema.Type
}

// Plan returns the node and the link of each product. Records are outside lists, and share their offsets.
func Plan(tree *schema.Tree) ([]Node, []Link) {
	nodes := make([]Node, len(tree.Products))
	links := make([]Link, len(tree.Products))
	names := ProductNames(tree)
	for _, group := range tree.Groups() {
		for _, p := range group {
			t := tree.Products[p].Type
			nodes[p] = newNode(t)
			if tree.Products[p].SharesLengths() {
				nodes[p].Ends = nodes[group[0]].Ends
			}
			links[p] = memberLink(&nodes[p], t.Hoist())
			links[p].Name = names[p]
		}
	}
	return nodes, links
}

// ProductNames returns the name of each product's link.
func ProductNames(tree *schema.Tree) []string {
	return LinkNames(tree.Products, func(p schema.Product) string { return p.Name })
}

// MemberNames returns the name of the link of each member of a record.
func MemberNames(record schema.Hoisted) []string {
	return LinkNames(record.Members, func(h schema.Hoisted) string { return h.Name }, EndsName, ItemsName)
}

var offsetRow, byteRow = schema.Of(schema.Int64), schema.Of(schema.Uint8)

func newNode(t *schema.Type) Node {
	switch {
	case t.Kind == schema.List:
		return Node{Ends: &Array{Row: offsetRow}, Children: []Node{newNode(t.Elem)}}
	case t.Kind.IsBytes():
		return Node{Ends: &Array{Row: offsetRow}, Data: &Array{Row: byteRow}}
	case t.Kind.IsNumber():
		return Node{Data: &Array{Row: t}}
	}
	var record Node
	for _, f := range t.Fields {
		record.Children = append(record.Children, newNode(f.Type))
	}
	return record
}

// memberLink returns the link, as yet unnamed, for a member of the product whose node is given.
func memberLink(product *Node, h schema.Hoisted) Link {
	if h.IsLeaf() {
		return leafLink(product, h.Route, h.Type)
	}
	var record Link
	for i, name := range MemberNames(h) {
		record.Children = append(record.Children, memberLink(product, h.Members[i]))
		record.Children[i].Name = name
	}
	return record
}

// leafLink follows a route from n to a leaf of type t, and wraps the leaf in each list on the way.
func leafLink(n *Node, route []int, t *schema.Type) Link {
	if len(route) > 0 {
		inner := leafLink(&n.Children[route[0]], route[1:], t)
		if n.Ends == nil {
			return inner
		}
		return listLink(n.Ends, inner)
	}
	leaf := Link{Array: n.Data}
	if t.Kind.IsBytes() {
		leaf = listLink(n.Ends, leaf)
		leaf.Bytes = t
	}
	return leaf
}

func listLink(ends *Array, items Link) Link {
	items.Name = ItemsName
	return Link{IsList: true, Children: []Link{{Name: EndsName, Array: ends}, items}}
}
