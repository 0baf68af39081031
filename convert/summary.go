package convert

import (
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
	// Objects counts the histograms, parameters and texts. Summed says that the histograms are sums over the inputs.
	Objects int
	Summed  bool
	Skipped []SkippedKey
	// Selections are those of the conversion and of its appends.
	Selections []Selection
	// Recovered are the inputs that are incomplete.
	Recovered []string
	// Unread are the inputs of which Entries takes no event, and so nothing else. ReadInPart are those of which it takes
	// some events, and whose bookkeeping and objects therefore count more events than the output has.
	Unread, ReadInPart []string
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
	// OutsideCut and OutsideEntries say that the job has a cut or a range of entries, which does not apply to this tree.
	OutsideCut, OutsideEntries bool
	Opaque                     []OpaqueValue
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
	// HEPCCE is for the event tree, after a conversion to packed ROOT rows.
	HEPCCE HEPCCEObstacles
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
		s.Inputs = append(s.Inputs, input.Name)
		s.InputBytes = s.InputBytes + input.Size
		if input.Unread {
			s.Unread = append(s.Unread, input.Name)
		}
		if input.Recovered {
			s.Recovered = append(s.Recovered, input.Name)
		}
		for _, key := range input.Skipped {
			if !skipped[key] {
				skipped[key] = true
				s.Skipped = append(s.Skipped, key)
			}
		}
	}
	s.Selections = mapped(runs, func(r *run) Selection { return r.Selection })
	read := slices.DeleteFunc(sourcesOf(d.runs), func(input *source) bool { return input.isBad() || input.Unread })
	s.Summed = len(read) > 1 && slices.ContainsFunc(d.objects, (*mergedObject).isHistogram)
	recorded := d.recordedContributions()
	for _, t := range d.trees {
		s.Trees = append(s.Trees, t.summarize(d.madeUp, recorded[t.path()]))
	}
	if len(d.objects) > 0 || slices.ContainsFunc(s.Trees, func(t TreeSummary) bool { return t.OutsideEntries }) {
		s.ReadInPart = d.readInPart()
	}
	return s
}

// recordedContributions returns what the sources of the existing output gave to each tree, by its path.
func (d *dataset) recordedContributions() map[string][]contribution {
	byTree := map[string][]contribution{}
	for _, input := range sourcesOf(d.runs) {
		for _, c := range input.Trees {
			if input.location == "" {
				byTree[c.Path] = append(byTree[c.Path], c)
			}
		}
	}
	return byTree
}

// readInPart returns the inputs of which --entries leaves out some events, but not all.
func (d *dataset) readInPart() (names []string) {
	named := map[*source]bool{}
	for _, t := range d.trees {
		for _, p := range t.parts {
			if p.source != nil && !p.source.Unread && !named[p.source] && p.read().Len() < p.AllEntries {
				named[p.source] = true
				names = append(names, p.name)
			}
		}
	}
	return names
}

func (t *mergedTree) summarize(madeUp map[string]string, recorded []contribution) TreeSummary {
	s := TreeSummary{
		Path: t.path(), Entries: t.rows(), Products: len(t.schema.Products),
		Filled: sortedKeys(t.absent()), Widened: sortedKeys(t.widened), Unselected: t.leftOut.Unselected, Shortened: t.leftOut.Shortened,
		Dropped: union(t.before.Dropped, t.dropped), Lossy: t.summarizeLosses(), Bare: bareProducts(&t.schema),
	}
	if t.provisional { // otherwise the products of inputs without entries do not count
		s.Unselected = union(s.Unselected, t.leftOut.Vacant)
	}
	for _, p := range t.parts {
		s.AllEntries += p.AllEntries
		switch {
		case p.source != nil:
			s.addInput(p.read().Len()-p.Rows, p.padded())
			s.OutsideCut = s.OutsideCut || p.run.Shaping.Cut != "" && p.Shaped == nil
			s.OutsideEntries = s.OutsideEntries || p.run.Selection.Entries != nil && !p.FollowsEvents
		case len(t.parts) > 1:
			s.Earlier = p.Rows
			for _, c := range recorded {
				s.AllEntries += max(c.AllEntries, c.Entries.Len()) - c.Rows.Len()
			}
		default:
			s.recall(recorded)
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

// recall adds what the record says was done to the inputs.
func (s *TreeSummary) recall(recorded []contribution) {
	for _, c := range recorded {
		s.addInput(c.Entries.Len()-c.Rows.Len(), c.Padded)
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
