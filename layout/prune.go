package layout

import (
	"example.org/root2h5/events"
	"example.org/root2h5/internal/store/columnar"
)

// Prune implements [events.Pruner]. A serialized row, or a compound's, has to be read whole, so nothing is left out.
func (t *source) Prune(parts events.Parts) events.Source {
	pruned := *t
	if !t.file.Layout.IsSerialized() {
		pruned.parts = parts
	}
	return &pruned
}

// node returns the node of a product that has been opened, with only the arrays that are to be read.
func (t *source) node(product int) *columnar.Node {
	p, _ := t.plan()
	if wanted, ok := t.parts[product]; ok {
		return prune(&p.nodes[product], wanted)
	}
	return &p.nodes[product]
}

func prune(n *columnar.Node, parts events.Parts) *columnar.Node {
	pruned := &columnar.Node{Ends: n.Ends, Data: n.Data, Children: make([]columnar.Node, len(n.Children))}
	for i := range n.Children {
		if wanted, ok := parts[i]; ok {
			pruned.Children[i] = *prune(&n.Children[i], wanted)
		}
	}
	return pruned
}
