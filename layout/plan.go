package layout

import (
	"strings"

	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/columnar"
	"example.org/root2h5/schema"
)

// plan says which HDF5 objects hold a tree. The writer creates them, and the reader finds and checks them.
type plan struct {
	// group has one child for each product. Its entries are left out, as they are final only when it is closed.
	group object
	// arrays are the distinct datasets, in the order of their first links.
	arrays []*columnar.Array
	// nodes lead from each product's column to its arrays.
	nodes []columnar.Node
}

// object is a link with what it leads to: a dataset if it has an array, and otherwise a group.
type object struct {
	name     string
	attrs    []attribute
	array    *columnar.Array
	children []object
}

// attribute has a value that is a string, a bool or an int64.
type attribute struct {
	name  string
	value any
}

// datatypeOf returns the type of an array's elements. Those of a serialized product are opaque.
func datatypeOf(a *columnar.Array) hdf5io.Datatype {
	if a.Row.Kind == schema.Opaque {
		return hdf5io.VarBytes
	}
	return datatypes[a.Row.Kind]
}

func dimsOf(t *schema.Type) (dims []int64) {
	for _, d := range t.Dims {
		dims = append(dims, int64(d))
	}
	return dims
}

func newPlan(tree *schema.Tree, layout Layout) *plan {
	p := new(plan)
	if layout == Products {
		p.nodes, p.group.children = planProducts(tree)
	} else {
		p.nodes, p.group.children = planColumns(tree)
	}
	for i, product := range tree.Products {
		child := &p.group.children[i]
		child.setText(classAttr, product.Class)
		child.setText(titleAttr, product.Title)
		p.collect(child, "")
	}
	p.group.setText(titleAttr, tree.Title)
	if layout == Columns {
		p.group.setText(datatypeAttr, tableDatatype(p.group.children))
	}
	return p
}

// collect numbers the arrays that o is the first to link.
func (p *plan) collect(o *object, parent string) {
	at := strings.TrimPrefix(parent+"/"+o.name, "/")
	if o.array != nil && o.array.Path == "" {
		o.array.Index, o.array.Path = len(p.arrays), at
		p.arrays = append(p.arrays, o.array)
	}
	for i := range o.children {
		p.collect(&o.children[i], at)
	}
}

func (o *object) setText(name, text string) {
	o.attrs = append(o.attrs, attribute{name, attrText(text)})
}
