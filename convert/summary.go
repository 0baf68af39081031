package convert

import (
	"strings"

	"example.org/root2h5/connector"
	"example.org/root2h5/schema"
)

// Summary says what a job converted or compared, and what it left out.
type Summary struct {
	Input, Output           string
	InputBytes, OutputBytes int64
	Trees                   []TreeSummary
	// Objects counts the histograms, parameters and texts.
	Objects int
	Skipped []SkippedKey
	// Recovered says that the input is incomplete.
	Recovered bool
	// Stages has the time and bytes of reading and of writing, after a conversion.
	Stages []connector.Stage
}

// TreeSummary is the part of a Summary about one tree.
type TreeSummary struct {
	Path string
	// Entries and Products count what was taken, out of AllEntries and AllProducts.
	Entries, AllEntries   int64
	Products, AllProducts int
	Opaque                []OpaqueValue
	// Uneven are the products that do not have as many entries as the tree.
	Uneven []schema.Product
}

// OpaqueValue is a product, or a member of one, that is kept as raw bytes.
type OpaqueValue struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

func (c *chosen) summary() *Summary {
	s := &Summary{Objects: len(c.objects), Skipped: c.skipped}
	for _, t := range c.trees {
		part, whole := t.source().Schema(), t.whole.Schema()
		summary := TreeSummary{
			Path: t.path(), Entries: part.Entries, AllEntries: whole.Entries,
			Products: len(part.Products), AllProducts: len(whole.Products),
		}
		for _, p := range part.Products {
			summary.Opaque = append(summary.Opaque, opaqueValues(p)...)
			if p.Entries != part.Entries {
				summary.Uneven = append(summary.Uneven, p)
			}
		}
		s.Trees = append(s.Trees, summary)
	}
	return s
}

func opaqueValues(p schema.Product) []OpaqueValue {
	var values []OpaqueValue
	for path, t := range p.Type.All() {
		if t.Kind == schema.Opaque {
			values = append(values, OpaqueValue{strings.Join(append([]string{p.Name}, path...), "/"), t.Reason})
		}
	}
	return values
}
