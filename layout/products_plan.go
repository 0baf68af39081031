package layout

import (
	"strings"

	"example.org/root2h5/internal/columnar"
	"example.org/root2h5/schema"
)

// serializerName is what the catalog calls the encoding of the rows.
const serializerName = "msgpack"

// planProducts returns the node and the object of each product in the products layout.
func planProducts(tree *schema.Tree) ([]columnar.Node, []object) {
	nodes, objects := make([]columnar.Node, len(tree.Products)), make([]object, len(tree.Products))
	names := columnar.ProductNames(tree)
	for i, p := range tree.Products {
		rows := &columnar.Array{Row: schema.Of(schema.Opaque, 1)}
		nodes[i].Data, objects[i] = rows, object{name: names[i], array: rows}
		if reasons := opaqueReasons(p.Type); len(reasons) > 0 {
			objects[i].setText(opaqueAttr, strings.Join(reasons, "\n"))
		}
	}
	return nodes, objects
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
