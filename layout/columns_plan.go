package layout

import (
	"fmt"
	"strings"

	"example.org/root2h5/hdf5io"
	"example.org/root2h5/schema"
)

var datatypes = [...]hdf5io.Datatype{
	schema.Bool: hdf5io.Bool, schema.Float32: hdf5io.Float32, schema.Float64: hdf5io.Float64,
	schema.Int8: hdf5io.Int8, schema.Int16: hdf5io.Int16, schema.Int32: hdf5io.Int32, schema.Int64: hdf5io.Int64,
	schema.Uint8: hdf5io.Uint8, schema.Uint16: hdf5io.Uint16, schema.Uint32: hdf5io.Uint32, schema.Uint64: hdf5io.Uint64,
	schema.String: hdf5io.Uint8, schema.Opaque: hdf5io.Uint8,
}

// planColumns returns the node and the object of each product in the columns layout.
func planColumns(tree *schema.Tree) ([]node, []object) {
	nodes, objects := make([]node, len(tree.Products)), make([]object, len(tree.Products))
	for _, group := range tree.Groups() {
		for _, p := range group {
			t := tree.Products[p].Type
			nodes[p] = newNode(t)
			nodes[p].ends = nodes[group[0]].ends
			objects[p] = memberObject(&nodes[p], t.Hoist())
		}
	}
	return nodes, objects
}

func newNode(t *schema.Type) node {
	var n node
	if t.Kind == schema.List || t.Kind.IsBytes() {
		n.ends = &array{datatype: hdf5io.Int64}
	}
	switch t.Kind {
	case schema.List:
		n.children = []node{newNode(t.Elem)}
	case schema.Record:
		for _, f := range t.Fields {
			n.children = append(n.children, newNode(f.Type))
		}
	default:
		n.data = &array{datatype: datatypes[t.Kind]}
		for _, d := range t.Dims {
			n.data.dims = append(n.data.dims, int64(d))
		}
	}
	return n
}

// memberObject returns the object, as yet unnamed, for a member of the product whose node is given.
func memberObject(product *node, h schema.Hoisted) object {
	if h.IsLeaf() {
		return leafObject(product, h.Route, h.Type)
	}
	links := linkNames(h.Members, func(h schema.Hoisted) string { return h.Name }, endsName, itemsName)
	table := typed(tableDatatype(links))
	for i, member := range h.Members {
		table.children = append(table.children, memberObject(product, member))
		table.children[i].name = links[i]
	}
	return table
}

// leafObject follows a route from n to a leaf of type t, and wraps the leaf in each list on the way.
func leafObject(n *node, route []int, t *schema.Type) object {
	if len(route) > 0 {
		inner := leafObject(&n.children[route[0]], route[1:], t)
		if n.ends == nil {
			return inner
		}
		return listObject(n.ends, inner)
	}
	if t.Kind == schema.Record {
		return typed(tableDatatype(nil))
	}
	o := datasetObject(n.data)
	switch t.Kind {
	case schema.String:
		o = listObject(n.ends, o)
		o.attrs = append(o.attrs, attribute{stringAttr, true})
	case schema.Opaque:
		o = listObject(n.ends, o)
		o.setText(opaqueAttr, t.Reason)
	}
	return o
}

func listObject(ends *array, items object) object {
	list := typed(fmt.Sprintf("array<1>{%s}", items.attrs[0].value))
	list.children = []object{datasetObject(ends), items}
	list.children[0].name, list.children[1].name = endsName, itemsName
	return list
}

func datasetObject(a *array) object {
	element := "real"
	if a.datatype == hdf5io.Bool {
		element = "bool"
	}
	// LEGEND's reader knows equal-sized arrays of one axis only, and takes any others as one array of many axes.
	shape := fmt.Sprintf("array<%d>", 1+len(a.dims))
	if len(a.dims) == 1 {
		shape = "array_of_equalsized_arrays<1,1>"
	}
	o := typed(shape + "{" + element + "}")
	o.array = a
	return o
}

// typed returns an object whose first attribute is its LH5 datatype.
func typed(datatype string) object { return object{attrs: []attribute{{datatypeAttr, datatype}}} }

func tableDatatype(links []string) string { return "table{" + strings.Join(links, ",") + "}" }
