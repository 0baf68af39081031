package dataset

import (
	"context"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/job/input"
	"example.org/root2h5/internal/parallel"
	"example.org/root2h5/internal/root/wire"
	"example.org/root2h5/schema"
)

// A product's form says how ROOT serializes its class. It holds only while all the values are objects of that class.

// describeProducts returns the schema of what a tree gives. It says nothing of how an input that is a conversion stores
// the products, and has their forms only if the job needs them.
func (s *surveyor) describeProducts(ctx context.Context, view events.Source, t *input.Tree) *schema.Tree {
	described := *view.Schema()
	described.Products = slices.Clone(described.Products)
	for i := range described.Products {
		described.Products[i].Compound = ""
		described.Products[i].Form = ""
	}
	if !s.merger.NeedsForms {
		return &described
	}
	chosen := schema.MatchProducts(&described, t.Source().Schema())
	_ = parallel.Each(s.resources.ThreadCount(), len(chosen), func(i int) error {
		if chosen[i] < 0 {
			return nil
		}
		if form := t.Form(ctx, t.Products[chosen[i]]); form != "" {
			described.Products[i].Form = wire.FitForm(form, described.Products[i].Type, "it is padded")
		}
		return nil
	})
	return &described
}

func mergeForms(merged, own *schema.Product) { merged.Form = wire.MergeForms(merged.Form, own.Form) }

// checkForms takes the form of its class from a product that merging has filled or widened.
func (t *Tree) checkForms() {
	for i := 0; i < len(t.schema.Products) && len(t.Parts) > 1; i++ {
		p := &t.schema.Products[i]
		if p.Form == "" {
			continue
		}
		if slices.ContainsFunc(t.Parts, func(part *Part) bool { return part.Rows > 0 && part.lacks(i) }) {
			p.Form = wire.BareForm(p.Form, "it is filled where inputs lack it")
		}
		p.Form = wire.FitForm(p.Form, p.Type, "its type differs between the inputs")
	}
}

// WhyNotItsClass says why an object has to be serialized by its type alone. It is empty if it need not be.
func WhyNotItsClass(p schema.Product) string { return wire.WhyBare(p.Form) }
