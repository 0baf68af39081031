package layout

import (
	"strings"

	"example.org/root2h5/internal/store/columnar"
	"example.org/root2h5/schema"
)

// The names that HEP-CCE's reader looks for.
const (
	endsSuffix    = "_sz"
	classnameAttr = "classname"
	lumiName      = "Lumi"
	eventIDsName  = "Event_IDs"
	runAttr       = "run"
	lumisecAttr   = "lumisec"
)

// That reader asks libhdf5 for signed bytes, and would get unsigned ones clamped to 127.
var packedByte, packedEnd = schema.Of(schema.Int8), schema.Of(schema.Uint64)

// planPacked gives each product a dataset of bytes and one of the offsets at which its rows end.
func (p *plan) planPacked(tree *schema.Tree) {
	names := columnar.LinkNames(tree.Products, func(p schema.Product) string { return p.Name }, eventIDsName)
	for i, product := range tree.Products {
		// The reader takes any name that holds the suffix for that of offsets.
		name := strings.ReplaceAll(names[i], endsSuffix, "%5Fsz")
		n := columnar.Node{Data: &columnar.Array{Row: packedByte}, Ends: &columnar.Array{Row: packedEnd}}
		data := serializedObject(name, n.Data, product.Type)
		data.setText(classnameAttr, product.Class)
		p.addProduct(product, n, data, object{name: name + endsSuffix, array: n.Ends})
	}
}
