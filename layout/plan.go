package layout

import (
	"strings"

	"example.org/root2h5/hdf5io"
	"example.org/root2h5/schema"
)

// plan says which HDF5 objects hold a tree. The writer creates them, and the reader finds and checks them.
type plan struct {
	// group has one child for each product. Its entries are left out, as they are final only when it is closed.
	group object
	// arrays are the distinct datasets, in the order of their first links.
	arrays []*array
	// nodes lead from each product's column to its arrays.
	nodes []node
}

// object is a link with what it leads to: a dataset if it has an array, and otherwise a group.
type object struct {
	name     string
	attrs    []attribute
	array    *array
	children []object
}

// attribute has a value that is a string, a bool or an int64.
type attribute struct {
	name  string
	value any
}

// array is a dataset, to which several objects may link.
type array struct {
	index    int    // in the plan's arrays
	path     string // of its first link, from the tree's group
	datatype hdf5io.Datatype
	dims     []int64
}

func (a *array) rowSize() int64 {
	size := int64(a.datatype.Size())
	for _, d := range a.dims {
		size *= d
	}
	return size
}

// node has the shape of an events.Column, with the arrays that hold its Ends and Data.
// A serialized product is only data.
type node struct {
	ends, data *array
	children   []node
}

// arrays appends to list the arrays of n and of all that lies below it.
func (n *node) arrays(list []*array) []*array {
	for _, a := range []*array{n.ends, n.data} {
		if a != nil {
			list = append(list, a)
		}
	}
	for i := range n.children {
		list = n.children[i].arrays(list)
	}
	return list
}

func newPlan(tree *schema.Tree, layout Layout) *plan {
	p := new(plan)
	if layout == Products {
		p.nodes, p.group.children = planProducts(tree)
	} else {
		p.nodes, p.group.children = planColumns(tree)
	}
	links := linkNames(tree.Products, func(p schema.Product) string { return p.Name })
	for i, product := range tree.Products {
		child := &p.group.children[i]
		child.name = links[i]
		child.setText(classAttr, product.Class)
		child.setText(titleAttr, product.Title)
		p.collect(child, "")
	}
	p.group.setText(titleAttr, tree.Title)
	if layout == Columns {
		p.group.setText(datatypeAttr, tableDatatype(links))
	}
	return p
}

// collect numbers the arrays that o is the first to link.
func (p *plan) collect(o *object, parent string) {
	at := strings.TrimPrefix(parent+"/"+o.name, "/")
	if o.array != nil && o.array.path == "" {
		o.array.index, o.array.path = len(p.arrays), at
		p.arrays = append(p.arrays, o.array)
	}
	for i := range o.children {
		p.collect(&o.children[i], at)
	}
}

func (o *object) setText(name, text string) {
	o.attrs = append(o.attrs, attribute{name, attrText(text)})
}
