package schema_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.org/root2h5/schema"
)

func TestSameAsIgnoresOnlyNotes(t *testing.T) {
	jets := schema.Product{Name: "Jet_pt", Counter: "nJet", Type: schema.ListOf(schema.Of(schema.Float32))}
	for name, c := range map[string]struct {
		change func(*schema.Product)
		same   bool
	}{
		"title":    {func(p *schema.Product) { p.Title = "momentum" }, true},
		"class":    {func(p *schema.Product) { p.Class = "float[]" }, true},
		"entries":  {func(p *schema.Product) { p.Entries = 7 }, true},
		"name":     {func(p *schema.Product) { p.Name = "Jet_eta" }, false},
		"counter":  {func(p *schema.Product) { p.Counter = "n" }, false},
		"compound": {func(p *schema.Product) { p.Compound = "jets" }, false},
		"form":     {func(p *schema.Product) { p.Form = "{}" }, false},
		"type":     {func(p *schema.Product) { p.Type = schema.ListOf(schema.Of(schema.Float64)) }, false},
	} {
		other := jets
		c.change(&other)
		assert.Equal(t, c.same, jets.SameAs(&other), name)
		assert.Equal(t, c.same, schema.SameProducts([]schema.Product{jets}, []schema.Product{other}), name)
	}
	assert.False(t, schema.SameProducts([]schema.Product{jets}, []schema.Product{jets, jets}))
}
