package convert

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/dataset"
	"example.org/root2h5/internal/job/record"
	"example.org/root2h5/internal/job/verify"
	"example.org/root2h5/internal/root/write"
	"example.org/root2h5/rootio"
	"example.org/root2h5/schema"
)

func summarize(result *verify.Result) *Summary {
	d := result.Dataset
	s := &Summary{Output: result.Output, OutputBytes: result.OutputBytes, Objects: len(d.Objects)}
	s.addInputs(record.SourcesOf(result.Runs))
	s.Selections = job.Map(result.Runs, func(r *record.Run) Selection { return Selection(r.Selection) })

	read := slices.DeleteFunc(record.SourcesOf(d.Runs), func(input *record.Source) bool { return input.IsBad() || input.Unread })
	s.Summed = len(read) > 1 && slices.ContainsFunc(d.Objects, (*dataset.Object).IsHistogram)

	recorded := d.RecordedContributions()
	for _, t := range d.Trees {
		tree := summarizeTree(t, d.Additions, recorded[t.Path()])
		tree.addEffects(t, d.Runs)
		s.Trees = append(s.Trees, tree)
	}
	if len(d.Objects) > 0 || slices.ContainsFunc(s.Trees, func(t TreeSummary) bool { return t.OutsideEntries }) {
		s.ReadInPart = readInPart(d)
	}

	if result.Compression.NeedsPlugin() {
		s.Plugins = append(s.Plugins, string(result.Compression.Codec))
	}
	hasZFP := func(t TreeSummary) bool {
		return slices.ContainsFunc(t.Lossy, func(l Lossy) bool { return l.Loss.IsZFP() })
	}
	if slices.ContainsFunc(s.Trees, hasZFP) {
		s.Plugins = append(s.Plugins, "zfp")
	}
	return s
}

func (s *Summary) addExport(r *write.Report) {
	s.Plugins = nil // ROOT has all its codecs built in
	s.Exported = Exported{Counters: r.Counters, Zeroed: r.Zeroed}
	for _, p := range r.Flattened {
		s.Exported.Flattened = append(s.Exported.Flattened, BareProduct{strings.Join(p.Path, "/"), p.Reason})
	}
}

func (s *Summary) addInputs(inputs []*record.Source) {
	named := map[SkippedKey]bool{}
	for _, input := range inputs {
		if input.IsBad() {
			s.Bad = append(s.Bad, input.Bad)
			continue
		}
		s.Inputs = append(s.Inputs, input.Name)
		s.InputBytes += input.Size
		if input.Unread {
			s.Unread = append(s.Unread, input.Name)
		}
		if input.Recovered {
			s.Recovered = append(s.Recovered, input.Name)
		}
		if input.Partial {
			s.Partial = append(s.Partial, input.Name)
		}
		for _, key := range input.Skipped {
			if !named[SkippedKey(key)] {
				named[SkippedKey(key)] = true
				s.Skipped = append(s.Skipped, SkippedKey(key))
			}
		}
	}
}

// readInPart returns the inputs of which the range of entries leaves out some events, but not all.
func readInPart(d *dataset.Dataset) (names []string) {
	named := map[*record.Source]bool{}
	for _, t := range d.Trees {
		for _, p := range t.Parts {
			if p.Source != nil && !p.Source.Unread && !named[p.Source] && p.EntriesRead().Len() < p.AllEntries {
				named[p.Source] = true
				names = append(names, p.Name)
			}
		}
	}
	return names
}

// summarizeTree takes the products that options have added, and what the existing output's record says of the tree.
func summarizeTree(t *dataset.Tree, additions map[string]string, recorded []record.Contribution) TreeSummary {
	tree := t.Schema()
	s := TreeSummary{
		Path: t.Path(), Entries: tree.Entries, Products: len(tree.Products),
		Filled: slices.Sorted(maps.Keys(t.Absent())), Widened: t.Widened(),
		Unselected: t.LeftOut.Unselected, Shortened: t.LeftOut.Shortened, Lossy: summarizeLosses(t),
	}
	for _, name := range t.Dropped() {
		if t.IsMember(name) {
			s.DroppedMembers = append(s.DroppedMembers, name)
		} else {
			s.Dropped = append(s.Dropped, name)
		}
	}
	if t.Provisional { // otherwise the products of inputs without entries do not count
		s.Unselected = job.Union(s.Unselected, t.LeftOut.Vacant)
	}
	s.addParts(t.Parts, recorded)
	defined := definedIn(t)
	for _, p := range tree.Products {
		for path, reason := range dataset.OpaqueValues(p) {
			s.Opaque = append(s.Opaque, OpaqueValue{path, reason})
			s.LacksDescriptions = s.LacksDescriptions || rootio.LacksDescription(schema.OpaqueBecause(reason))
		}
		if reason := dataset.WhyNotItsClass(p); reason != "" {
			s.Bare = append(s.Bare, BareProduct{p.Name, reason})
		}
		if p.Entries != s.Entries {
			s.Uneven = append(s.Uneven, p)
		}
		if defined[p.Name] || p.Class == "" && (additions[p.Name] != "" || s.padding(p.Name) != nil) {
			s.Added = append(s.Added, p.Name)
		}
	}
	s.AllProducts = s.Products - len(s.Added) + len(job.Union(s.Unselected, s.Dropped))
	for _, name := range s.Unselected {
		if _, isKeptElsewhere := slices.BinarySearch(s.Filled, name); isKeptElsewhere {
			s.AllProducts--
		}
	}
	return s
}

func (s *TreeSummary) addParts(parts []*dataset.Part, recorded []record.Contribution) {
	for _, p := range parts {
		s.AllEntries += p.AllEntries - p.Repeats
		s.Repeats += p.Repeats
		switch {
		case p.Source != nil:
			s.addInput(p.EntriesRead().Len()-p.Rows-p.Repeats-p.OtherRows, p.Padded())
			s.OtherRows += p.OtherRows
			if !p.Plan.IsShaped() {
				s.OutsideStep = cmp.Or(s.OutsideStep, string(p.Source.Run.Shaping.FirstToChangeRows()))
			}
			s.OutsideEntries = s.OutsideEntries || p.Source.Run.Selection.Entries != nil && !p.FollowsEvents
		case len(parts) > 1: // the output before an append
			s.Earlier = p.Rows
			for _, c := range recorded {
				s.AllEntries += max(c.AllEntries, c.Entries.Len()) - c.Rows.Len() - c.Repeats
			}
		default: // an output without its inputs
			for _, c := range recorded {
				s.addInput(c.Entries.Len()-c.Rows.Len()-c.Repeats, c.Padded)
			}
			s.AllEntries += s.Failed
		}
	}
}

func (s *TreeSummary) addInput(failed int64, padded []record.Padded) {
	s.Failed += failed
	for _, p := range padded {
		if same := s.padding(p.Valid); same != nil {
			same.CutOff += p.CutOff
		} else {
			s.Padded = append(s.Padded, Padded(p))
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

func summarizeLosses(t *dataset.Tree) (groups []Lossy) {
	for _, product := range slices.Sorted(maps.Keys(t.Bounds)) {
		bound := t.Bounds[product]
		name := t.Schema().Products[product].Name
		i := slices.IndexFunc(groups, func(g Lossy) bool { return g.Loss == bound.Loss })
		if i < 0 {
			i = len(groups)
			groups = append(groups, Lossy{Loss: bound.Loss, Compared: t.WorstErrors != nil})
		}
		g := &groups[i]
		g.Products = append(g.Products, name)
		if worst := t.WorstErrors[product]; g.Compared && (len(g.Products) == 1 || worst > g.Worst) {
			g.Worst = worst
			g.Limit = bound.Limit()
			g.WorstIn = name
		}
	}
	return groups
}
