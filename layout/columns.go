package layout

import (
	"fmt"
	"strings"

	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/store/columnar"
	"example.org/root2h5/schema"
)

var datatypes = [...]hdf5io.Datatype{
	schema.Bool: hdf5io.Bool, schema.Float32: hdf5io.Float32, schema.Float64: hdf5io.Float64,
	schema.Int8: hdf5io.Int8, schema.Int16: hdf5io.Int16, schema.Int32: hdf5io.Int32, schema.Int64: hdf5io.Int64,
	schema.Uint8: hdf5io.Uint8, schema.Uint16: hdf5io.Uint16, schema.Uint32: hdf5io.Uint32, schema.Uint64: hdf5io.Uint64,
}

// columnsLayout gives each member of each product a dataset.
type columnsLayout struct{}

func (columnsLayout) traits() traits { return traits{} }

func (columnsLayout) arrange(tree *schema.Tree) *schema.Tree { return tree }

func (columnsLayout) checkLoss(Loss, Options) error { return nil }

func (columnsLayout) newReserver(to destination) (reserver, error) {
	arrays := make([]columnar.ArrayWriter, len(to.writers))
	for i, w := range to.writers {
		arrays[i] = w
	}
	columns := columnar.NewWriter(to.tree, to.plan.nodes, arrays)
	columns.Items = to.items
	return withCompounds(to, columns.Reserve), nil
}

func (columnsLayout) newReader(from *opener, product int, stored storedArrays) (columnar.ProductReader, error) {
	n := from.node(product)
	c := from.compoundOf(n.Data)
	if c == nil {
		return columnar.NewColumnReader(n, stored.blocks), nil
	}
	if from.compounds[c] == nil {
		from.compounds[c] = newCompoundReader(from.entry.Schema, c, stored[n.Data], from.wanted)
	}
	return from.compounds[c].next(), nil
}

// addProducts puts the compounds after all the other products.
func (columnsLayout) addProducts(p *plan, tree *schema.Tree) error {
	nodes, links := columnar.Plan(tree)
	for i, product := range tree.Products {
		if product.Compound == "" {
			p.addProduct(product, nodes[i], describeAll(links[i:i+1])...)
		} else {
			p.nodes = append(p.nodes, columnar.Node{})
			p.links = append(p.links, nil)
		}
	}
	p.group.setText(datatypeAttr, tableDatatype(p.group.children))
	return p.planCompounds(tree)
}

func describeAll(links []columnar.Link) []object {
	objects := make([]object, len(links))
	for i, link := range links {
		objects[i] = describe(link)
		objects[i].name = link.Name
	}
	return objects
}

// describe returns the object of a link, with the attributes that the LH5 convention gives it.
func describe(link columnar.Link) object {
	if link.Array != nil {
		return datasetObject(link.Array)
	}
	children := describeAll(link.Children)
	o := typed(tableDatatype(children))
	if link.IsList {
		o = typed(fmt.Sprintf("array<1>{%s}", children[1].attrs[0].value))
	}
	o.children = children
	switch t := link.Bytes; {
	case t == nil:
	case t.Kind == schema.String:
		o.attrs = append(o.attrs, attribute{stringAttr, true})
	default:
		o.setText(opaqueAttr, t.Reason)
	}
	return o
}

func elementDatatype(kind schema.Kind) string {
	if kind == schema.Bool {
		return "bool"
	}
	return "real"
}

func datasetObject(a *columnar.Array) object {
	// LEGEND's reader knows equal-sized arrays of one axis only, and takes any others as one array of many axes.
	shape := fmt.Sprintf("array<%d>", 1+len(a.Row.Dims))
	if len(a.Row.Dims) == 1 {
		shape = "array_of_equalsized_arrays<1,1>"
	}
	o := typed(shape + "{" + elementDatatype(a.Row.Kind) + "}")
	o.array = a
	return o
}

// typed returns an object whose first attribute is its LH5 datatype.
func typed(datatype string) object { return object{attrs: []attribute{{datatypeAttr, datatype}}} }

func tableDatatype(columns []object) string {
	links := make([]string, len(columns))
	for i := range columns {
		links[i] = columns[i].name
	}
	return "table{" + strings.Join(links, ",") + "}"
}
