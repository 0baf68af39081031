package convert

import (
	"maps"
	"slices"
	"strings"

	"example.org/root2h5/connector"
	"example.org/root2h5/schema"
)

// Summary says what a job converted or compared, and what it left out.
type Summary struct {
	// Inputs are those that were read, and InputBytes their size. Bad are those that were left out, each with why.
	Inputs, Bad []string
	InputBytes  int64
	Output      string
	OutputBytes int64
	Trees       []TreeSummary
	// Objects counts the histograms, parameters and texts.
	Objects int
	Skipped []SkippedKey
	// Recovered are the inputs that are incomplete.
	Recovered []string
	// Resumed says that the job went on from a checkpoint, and FinishedBefore that there was nothing left to do.
	Resumed, FinishedBefore bool
	// Plugins names the filters that readers need a plugin for.
	Plugins []string
	// Stages has the time and bytes of reading and of writing, after a conversion.
	Stages []connector.Stage
}

// TreeSummary is the part of a Summary about one tree.
type TreeSummary struct {
	Path string
	// Entries and Products count what the output has, and AllEntries and AllProducts what the inputs have.
	Entries, AllEntries   int64
	Products, AllProducts int
	// Failed counts the events that were read and did not pass the cut. Earlier counts those from before an append.
	Failed, Earlier int64
	Opaque          []OpaqueValue
	// Uneven are the products that do not have as many entries as the tree.
	Uneven []schema.Product
	// Filled and Dropped are the products that some inputs lack, and Widened those whose type differs between them.
	Filled, Dropped, Widened []string
	Padded                   []Padded
	Lossy                    []Lossy
	Bare                     []BareProduct
}

// Padded is lists that were padded to one length and share a mask.
type Padded struct {
	// Valid names the mask.
	Valid  string `json:"valid"`
	Length int    `json:"length"`
	// CutOff counts the objects that did not fit.
	CutOff int64 `json:"cut_off"`
}

// OpaqueValue is a product, or a member of one, that is kept as raw bytes.
type OpaqueValue struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

func (d *dataset) summarize(out *storage, runs ...*run) *Summary {
	s := &Summary{Output: out.name, OutputBytes: out.size, Objects: len(d.objects), Plugins: d.plugins()}
	skipped := map[SkippedKey]bool{}
	for _, input := range (&record{Runs: runs}).sources() {
		if input.isBad() {
			s.Bad = append(s.Bad, input.Bad)
			continue
		}
		s.Inputs, s.InputBytes = append(s.Inputs, input.Name), s.InputBytes+input.Size
		if input.Recovered {
			s.Recovered = append(s.Recovered, input.Name)
		}
		for _, key := range input.Skipped {
			if !skipped[key] {
				skipped[key], s.Skipped = true, append(s.Skipped, key)
			}
		}
	}
	for _, t := range d.trees {
		s.Trees = append(s.Trees, t.summarize())
	}
	return s
}

func (t *mergedTree) summarize() TreeSummary {
	s := TreeSummary{
		Path: t.path(), Entries: t.rows(), Products: len(t.schema.Products),
		Filled: slices.Sorted(maps.Keys(t.absent())), Dropped: t.dropped, Widened: slices.Sorted(maps.Keys(t.widened)),
	}
	for _, p := range t.parts {
		s.AllEntries, s.AllProducts = s.AllEntries+p.AllEntries, max(s.AllProducts, p.AllProducts)
		if s.Failed += p.read().Len() - p.Rows; p.source == nil && len(t.parts) > 1 {
			s.Earlier = p.Rows
		}
		for _, padded := range p.padded() {
			if i := slices.IndexFunc(s.Padded, func(other Padded) bool { return other.Valid == padded.Valid }); i >= 0 {
				s.Padded[i].CutOff += padded.CutOff
			} else {
				s.Padded = append(s.Padded, padded)
			}
		}
	}
	s.AllProducts, s.Bare = max(s.AllProducts, s.Products), bareProducts(&t.schema)
	s.Lossy = t.summarizeLosses()
	for _, p := range t.schema.Products {
		s.Opaque = append(s.Opaque, opaqueValues(p)...)
		if t.rowsOf(p) != s.Entries {
			s.Uneven = append(s.Uneven, p)
		}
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
