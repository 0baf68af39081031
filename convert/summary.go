package convert

import (
	"slices"
	"strings"

	"example.org/root2h5/connector"
	"example.org/root2h5/events"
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
	// Objects counts the histograms, parameters and texts. Summed says that the histograms are sums over the inputs.
	Objects int
	Summed  bool
	Skipped []SkippedKey
	// Selections are those of the conversion and of its appends.
	Selections []Selection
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
	// Without the inputs, as in Check, those two count only what was selected.
	Entries, AllEntries   int64
	Products, AllProducts int
	// Failed counts the events that were read and did not pass the cut. Earlier counts those from before an append.
	Failed, Earlier int64
	Opaque          []OpaqueValue
	// Uneven are the products that do not have as many entries as the tree.
	Uneven []schema.Product
	// Shortened are the products that go on past the end of the tree, and of which the selection leaves out such entries.
	Shortened []string
	// Unselected are the products that the selection leaves out of some input, and Added those that no input has.
	Unselected, Added []string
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
	for _, input := range sourcesOf(runs) {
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
	s.Selections = mapped(runs, func(r *run) Selection { return r.Selection })
	// Files that have no UUID and the same size have one name between them.
	s.Summed = max(len(d.names), len(s.Inputs)) > 1 &&
		slices.ContainsFunc(d.objects, func(o *events.Object) bool { return o.Value.Type.Class == events.HistogramClass })
	for _, t := range d.trees {
		s.Trees = append(s.Trees, t.summarize(d.madeUp, runs))
	}
	return s
}

func (t *mergedTree) summarize(madeUp map[string]string, runs []*run) TreeSummary {
	s := TreeSummary{
		Path: t.path(), Entries: t.rows(), Products: len(t.schema.Products),
		Filled: sortedKeys(t.absent()), Widened: sortedKeys(t.widened), Unselected: t.leftOut.Unselected, Shortened: t.leftOut.Shortened,
		Dropped: union(t.before.Dropped, t.dropped), Lossy: t.summarizeLosses(), Bare: bareProducts(&t.schema),
	}
	if t.provisional { // otherwise the products of inputs without entries do not count
		s.Unselected = union(s.Unselected, t.leftOut.Vacant)
	}
	for _, p := range t.parts {
		switch s.AllEntries += p.AllEntries; {
		case p.source != nil:
			s.addInput(p.read().Len()-p.Rows, p.padded())
		case len(t.parts) > 1:
			s.Earlier = p.Rows
		default:
			s.recall(runs)
		}
	}
	for _, p := range t.schema.Products {
		s.Opaque = append(s.Opaque, opaqueValues(p)...)
		if t.rowsOf(p) != s.Entries {
			s.Uneven = append(s.Uneven, p)
		}
		if p.Class == "" && (madeUp[p.Name] != "" || s.padding(p.Name) != nil) {
			s.Added = append(s.Added, p.Name)
		}
	}
	s.AllProducts = s.Products - len(s.Added) + len(union(s.Unselected, s.Dropped))
	for _, name := range s.Unselected {
		if slices.Contains(s.Filled, name) { // another run kept it
			s.AllProducts--
		}
	}
	return s
}

// recall adds what the record says was done to the inputs of some runs.
func (s *TreeSummary) recall(runs []*run) {
	for _, input := range sourcesOf(runs) {
		for _, c := range input.Trees {
			if c.Path == s.Path {
				s.addInput(c.Entries.Len()-c.Rows.Len(), c.Padded)
			}
		}
	}
	s.AllEntries += s.Failed
}

func (s *TreeSummary) addInput(failed int64, padded []Padded) {
	s.Failed += failed
	for _, p := range padded {
		if same := s.padding(p.Valid); same != nil {
			same.CutOff += p.CutOff
		} else {
			s.Padded = append(s.Padded, p)
		}
	}
}

// padding returns the lists that have a mask, or nil.
func (s *TreeSummary) padding(mask string) *Padded {
	if i := slices.IndexFunc(s.Padded, func(p Padded) bool { return p.Valid == mask }); i >= 0 {
		return &s.Padded[i]
	}
	return nil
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
