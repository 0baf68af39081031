package layout

import (
	"strings"

	"example.org/root2h5/internal/store/columnar"
	"example.org/root2h5/schema"
)

// planProducts gives each product one dataset of variable-length rows.
func (p *plan) planProducts(tree *schema.Tree) {
	for i, name := range columnar.ProductNames(tree) {
		rows := &columnar.Array{Row: schema.Of(schema.Opaque, 1)}
		p.addProduct(tree.Products[i], columnar.Node{Data: rows}, serializedObject(name, rows, tree.Products[i].Type))
	}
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
