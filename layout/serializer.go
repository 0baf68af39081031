package layout

import (
	"errors"
	"fmt"

	"example.org/root2h5/schema"
	"example.org/root2h5/serialize"
)

// Serializer is a form for the rows of the products and packed layouts. It is safe for concurrent use.
type Serializer interface {
	// Name is what a file's catalog calls it.
	Name() string
	// NewEncoder prepares to write one product of a tree.
	NewEncoder(tree *schema.Tree, product int) (serialize.RowEncoder, error)
	// NewDecoder prepares to read one.
	NewDecoder(tree *schema.Tree, product int) (serialize.RowDecoder, error)
}

const msgPackName = "msgpack"

// msgPack is the serializer that needs no option.
type msgPack struct{}

func (msgPack) Name() string { return msgPackName }

func (msgPack) NewEncoder(tree *schema.Tree, product int) (serialize.RowEncoder, error) {
	return serialize.NewMsgPack(tree.Products[product].Type), nil
}

func (msgPack) NewDecoder(tree *schema.Tree, product int) (serialize.RowDecoder, error) {
	return serialize.NewMsgPack(tree.Products[product].Type), nil
}

// serializer returns the Serializer, or MessagePack if that is nil.
func (o Options) serializer() Serializer {
	if o.Serializer == nil {
		return msgPack{}
	}
	return o.Serializer
}

// chooseSerializer returns the serializer with a name: MessagePack, or the one that is offered, which may be nil.
func chooseSerializer(name string, offered Serializer) (Serializer, error) {
	for _, s := range []Serializer{offered, msgPack{}} {
		if s != nil && s.Name() == name {
			return s, nil
		}
	}
	return nil, fmt.Errorf("the file's rows need the serializer %q, which has to be given as the option Serializer: %w",
		name, errors.ErrUnsupported)
}

func (t *source) newDecoder(product int) (serialize.RowDecoder, error) {
	s, err := chooseSerializer(t.file.Serializer, t.file.options.Serializer)
	if err != nil {
		return nil, err
	}
	return s.NewDecoder(t.entry.Schema, product)
}

func newRowEncoders(tree *schema.Tree, s Serializer) (encoders []serialize.RowEncoder, err error) {
	encoders = make([]serialize.RowEncoder, len(tree.Products))
	for i, p := range tree.Products {
		encoders[i], err = s.NewEncoder(tree, i)
		if err != nil {
			return nil, fmt.Errorf("tree %q: product %q: %w", tree.Path, p.Name, err)
		}
	}
	return encoders, nil
}
