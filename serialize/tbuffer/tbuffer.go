package tbuffer

import (
	"example.org/root2h5/internal/root/wire"
	"example.org/root2h5/schema"
	"example.org/root2h5/serialize"
)

// Serializer is the layout.Serializer called "root".
type Serializer struct{}

// Name implements layout.Serializer.
func (Serializer) Name() string { return "root" }

// NewEncoder implements layout.Serializer.
func (Serializer) NewEncoder(tree *schema.Tree, product int) (serialize.RowEncoder, error) {
	return wire.NewRows(tree.Products[product].Type, tree.Products[product].Form)
}

// NewDecoder implements layout.Serializer.
func (Serializer) NewDecoder(tree *schema.Tree, product int) (serialize.RowDecoder, error) {
	return wire.NewRows(tree.Products[product].Type, tree.Products[product].Form)
}
