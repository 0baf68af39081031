package layout

import (
	"fmt"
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

// HEP-CCE's reader asks libhdf5 for signed bytes, and would get unsigned ones clamped to 127.
var packedByte, packedEnd = schema.Of(schema.Int8), schema.Of(schema.Uint64)

// packedLayout gives each product a dataset of bytes and one of the offsets at which its rows end.
type packedLayout struct{}

func (packedLayout) traits() traits { return traits{serialized: true, linksLumi: true} }

func (packedLayout) arrange(tree *schema.Tree) *schema.Tree { return tree }

func (packedLayout) checkLoss(l Loss, o Options) error {
	if name := o.serializer().Name(); name != msgPackName {
		return fmt.Errorf("the serializer %s has its own forms for floats, which a loss would add to; use msgpack or the columns layout", name)
	}
	return refuseZFP(l, o.Layout)
}

func (packedLayout) newReserver(to destination) (reserver, error) {
	encoders, err := newRowEncoders(to.tree, to.serializer)
	if err != nil {
		return nil, err
	}
	return newPackedWriter(to, encoders).Reserve, nil
}

func (packedLayout) newReader(from *opener, product int, stored storedArrays) (columnar.ProductReader, error) {
	decoder, err := from.newDecoder(product)
	if err != nil {
		return nil, err
	}
	n := from.node(product)
	entries := from.entry.Schema.Products[product].Entries
	return newPackedReader(columnar.NewColumnReader(n, stored.blocks), stored[n.Data], entries, decoder), nil
}

func (packedLayout) addProducts(p *plan, tree *schema.Tree) error {
	names := columnar.LinkNames(tree.Products, func(p schema.Product) string { return p.Name }, eventIDsName)
	for i, product := range tree.Products {
		// The reader takes any name that holds the suffix for that of offsets.
		name := strings.ReplaceAll(names[i], endsSuffix, "%5Fsz")
		n := columnar.Node{Data: &columnar.Array{Row: packedByte}, Ends: &columnar.Array{Row: packedEnd}}
		data := serializedObject(name, n.Data, product.Type)
		data.setText(classnameAttr, product.Class)
		p.addProduct(product, n, data, object{name: name + endsSuffix, array: n.Ends})
	}
	return nil
}
