package columnar

import (
	"cmp"
	"errors"
	"net/url"
	"slices"

	"example.org/root2h5/schema"
)

// EncodeSchema returns a copy of a schema that is fit for JSON, which holds only Unicode, while names hold any bytes.
func EncodeSchema(tree *schema.Tree) *schema.Tree { return mapText(tree, EncodeText) }

// EncodeText is [EncodeSchema] for one string.
func EncodeText(s string) string { return PercentEncode(s, func(r rune) bool { return r == '%' }) }

// DecodeSchema checks a schema that came from JSON, and restores its text.
func DecodeSchema(encoded *schema.Tree) (tree *schema.Tree, err error) {
	if encoded == nil {
		return nil, errors.New("no schema")
	}
	tree = mapText(encoded, func(s string) string {
		plain, invalid := url.PathUnescape(s)
		err = cmp.Or(err, invalid)
		return plain
	})
	return tree, cmp.Or(err, tree.Validate())
}

// mapText returns a copy of a tree in which each string has been through f.
func mapText(tree *schema.Tree, f func(string) string) *schema.Tree {
	t := *tree
	t.Path = slices.Clone(t.Path)
	t.Title = f(t.Title)
	t.Products = slices.Clone(t.Products)
	for i := range t.Path {
		t.Path[i] = f(t.Path[i])
	}
	for i := range t.Products {
		p := &t.Products[i]
		p.Name = f(p.Name)
		p.Title = f(p.Title)
		p.Class = f(p.Class)
		p.Counter = f(p.Counter)
		p.Type = mapTypeText(p.Type, f)
		p.Form = f(p.Form)
		p.Branch = f(p.Branch)
		p.Compound = f(p.Compound)
	}
	return &t
}

func mapTypeText(original *schema.Type, f func(string) string) *schema.Type {
	if original == nil {
		return nil
	}
	t := *original
	t.Class = f(t.Class)
	t.Reason = f(t.Reason)
	t.Elem = mapTypeText(t.Elem, f)
	t.Fields = slices.Clone(t.Fields)
	for i := range t.Fields {
		field := &t.Fields[i]
		field.Name = f(field.Name)
		field.Type = mapTypeText(field.Type, f)
	}
	return &t
}
