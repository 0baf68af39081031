package layout

import (
	"errors"
	"strings"

	"example.org/root2h5/internal/store/columnar"
	"example.org/root2h5/schema"
)

// productsLayout gives each product one dataset of variable-length rows.
type productsLayout struct{}

func (productsLayout) traits() traits { return traits{serialized: true, onlyRowChecksums: true} }

func (productsLayout) arrange(tree *schema.Tree) *schema.Tree { return tree }

func (productsLayout) checkLoss(Loss, Options) error {
	return errors.New("the products layout does not compress its rows, so a loss would gain nothing; use the columns layout")
}

func (productsLayout) newReserver(to destination) (reserver, error) {
	encoders, err := newRowEncoders(to.tree, to.serializer)
	if err != nil {
		return nil, err
	}
	return newProductsWriter(to, encoders).Reserve, nil
}

func (productsLayout) newReader(from *opener, product int, stored storedArrays) (columnar.ProductReader, error) {
	decoder, err := from.newDecoder(product)
	if err != nil {
		return nil, err
	}
	return &rowReader{storedArray: stored[from.node(product).Data], decoder: decoder}, nil
}

func (productsLayout) addProducts(p *plan, tree *schema.Tree) error {
	for i, name := range columnar.ProductNames(tree) {
		rows := &columnar.Array{Row: schema.Of(schema.Opaque, 1)}
		p.addProduct(tree.Products[i], columnar.Node{Data: rows}, serializedObject(name, rows, tree.Products[i].Type))
	}
	return nil
}

// serializedObject returns a dataset of values of type t, which says what is opaque in them.
func serializedObject(name string, rows *columnar.Array, t *schema.Type) object {
	o := object{name: name, array: rows}
	if reasons := opaqueReasons(t); len(reasons) > 0 {
		o.setText(opaqueAttr, strings.Join(reasons, "\n"))
	}
	return o
}

// opaqueReasons returns the reason for each opaque part of a type, after the member that it concerns.
func opaqueReasons(t *schema.Type) (reasons []string) {
	for path, part := range t.All() {
		switch {
		case part.Kind != schema.Opaque:
		case len(path) == 0:
			reasons = append(reasons, part.Reason)
		default:
			reasons = append(reasons, strings.Join(path, "/")+": "+part.Reason)
		}
	}
	return reasons
}
