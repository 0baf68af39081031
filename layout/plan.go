package layout

import (
	"slices"
	"strings"

	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/store/columnar"
	"example.org/root2h5/schema"
)

// plan says which HDF5 objects hold a tree. The writer creates them, and the reader finds and checks them.
type plan struct {
	// group has the children of each product. It lacks the attribute "entries", which is known only when the tree is closed.
	group object
	// arrays are the distinct datasets, in the order of their first links.
	arrays []*columnar.Array
	// nodes lead from each product's column to its arrays.
	nodes []columnar.Node
	// links has, for each product, the children of the group that hold it.
	links [][]object
	// serialized are the arrays whose rows each have a checksum.
	serialized []*columnar.Array
	// compounds has the serialized arrays that hold several products.
	compounds map[*columnar.Array]*compound
	// ids is the array of Event_IDs, if the tree is also /Lumi.
	ids *columnar.Array
	// losses has the loss of each lossy product, by index. zfp has the product of each array that ZFP compresses.
	losses map[int]Loss
	zfp    map[*columnar.Array]int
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

func isSerialized(a *columnar.Array) bool { return a.Row.Kind == schema.Opaque }

// datatypeOf returns the type of an array's elements. A serialized product has variable-length bytes.
func (p *plan) datatypeOf(a *columnar.Array) hdf5io.Datatype {
	if c := p.compounds[a]; c != nil {
		return c.datatype
	}
	if isSerialized(a) {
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

// plan returns the plan of a tree that is written with these options.
func (o Options) plan(tree *schema.Tree) (*plan, error) {
	p, err := newPlan(tree, o.Layout, o.Layout.traits().linksLumi && slices.Equal(tree.Path, o.EventTree))
	if err != nil {
		return nil, err
	}
	return p, p.addLosses(tree, o)
}

func newPlan(tree *schema.Tree, layout Layout, isLumi bool) (*plan, error) {
	p := &plan{compounds: map[*columnar.Array]*compound{}}
	if err := layout.arrangement().addProducts(p, tree); err != nil {
		return nil, err
	}
	if isLumi {
		p.ids = &columnar.Array{Row: packedEnd}
		p.addChildren(object{name: eventIDsName, array: p.ids})
	}
	p.group.setText(titleAttr, tree.Title)
	return p, nil
}

// addProduct adds the next product with its links, the first of which describes it.
func (p *plan) addProduct(product schema.Product, n columnar.Node, links ...object) {
	links[0].setText(classAttr, product.Class)
	links[0].setText(titleAttr, product.Title)
	p.nodes = append(p.nodes, n)
	p.links = append(p.links, links)
	p.addChildren(links...)
}

func (p *plan) addChildren(children ...object) {
	for i := range children {
		p.collect(&children[i], "")
	}
	p.group.children = append(p.group.children, children...)
}

// collect gives an index and a path to each array at or below o that has none yet.
func (p *plan) collect(o *object, parent string) {
	at := strings.TrimPrefix(parent+"/"+o.name, "/")
	if o.array != nil && o.array.Path == "" {
		o.array.Index = len(p.arrays)
		o.array.Path = at
		p.arrays = append(p.arrays, o.array)
		if isSerialized(o.array) {
			p.serialized = append(p.serialized, o.array)
		}
	}
	for i := range o.children {
		p.collect(&o.children[i], at)
	}
}

func (o *object) setText(name, text string) {
	o.attrs = append(o.attrs, attribute{name, attrText(text)})
}
