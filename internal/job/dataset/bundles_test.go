package dataset

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/recipe"
	"example.org/root2h5/internal/recipe/shape"
	"example.org/root2h5/schema"
)

func TestPaddedCollectionsAreBundledUnlessTheyAreHuge(t *testing.T) {
	part := &Part{}
	part.Runs = events.Stream{{End: 1000}, {End: 1500}}
	part.Plan = &recipe.Plan{Shared: []string{"HT", "Jet_rel"}, Padded: []shape.Collection{
		{Valid: "Jet_valid", Products: []string{"Jet_pt", "Jet_rel"}},
		{Valid: "Muon_valid", Products: []string{"Muon_pt", "Muon_eta"}},
		{Valid: "Hit_valid", Products: []string{"Hit_x"}},
	}}
	tree := &Tree{Parts: []*Part{part}}
	for _, name := range []string{"event", "HT", "Jet_pt", "Jet_rel", "Jet_valid", "Muon_pt", "Muon_eta", "Muon_valid"} {
		tree.schema.Products = append(tree.schema.Products, schema.Product{Name: name, Type: schema.Of(schema.Float32, 10)})
	}
	tree.schema.Products = append(tree.schema.Products, schema.Product{Name: "Hit_x", Type: schema.Of(schema.Float32, 10_000)})
	assert.Equal(t, [][]int{{1, 2, 3, 4}, {5, 6, 7}}, tree.Bundles())
}
