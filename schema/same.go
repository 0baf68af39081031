package schema

import "slices"

// SameAs reports whether two products are stored alike: they agree in name, counter, compound, form and type.
// Titles, classes, attributes and numbers of entries may differ.
func (p *Product) SameAs(other *Product) bool {
	return p.Name == other.Name && p.Counter == other.Counter && p.Compound == other.Compound &&
		p.Form == other.Form && p.Type.Equal(other.Type)
}

// SameProducts reports whether two lists have the same products in the same order, by [Product.SameAs].
func SameProducts(a, b []Product) bool {
	return slices.EqualFunc(a, b, func(p, q Product) bool { return p.SameAs(&q) })
}
