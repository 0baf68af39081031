package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/input"
	"example.org/root2h5/internal/job/record"
	"example.org/root2h5/internal/recipe"
	"example.org/root2h5/internal/spelling"
	"example.org/root2h5/internal/store/columnar"
	"example.org/root2h5/schema"
)

// merger adds the inputs of one run to a dataset, and finds out before any work whether they fit together.
type merger struct {
	*Dataset
	run *record.Run
	// earlierRuns are those before it, and earlierWithEvents counts their sources that have events.
	earlierRuns       []*record.Run
	earlierWithEvents int
	// earlier has the number of products that each tree had before this run.
	earlier          map[*Tree]int
	hasEarlierInputs bool
	// good counts the inputs so far that could be read, and misses has the globs that have matched in none of them.
	good   int
	misses []spelling.NoMatchError
	// offsets counts the entries of each tree in this run, by input.PathKey, and longest those of the longest event tree.
	offsets map[string]int64
	longest int64
	// triggers has the trigger bits that the steps name and some input has, and assumed those that some input lacks.
	triggers map[string]bool
	assumed  []spelling.NoMatchError
	// seen has, on rank 0, the keys of the recipe's Unique steps.
	seen *recipe.Seen
}

func (d *Dataset) newMerger(run *record.Run) *merger {
	m := &merger{
		Dataset: d, run: run, earlierRuns: d.Runs, earlierWithEvents: len(d.withEvents),
		earlier: map[*Tree]int{}, offsets: map[string]int64{}, triggers: map[string]bool{},
		seen: recipe.NewSeen(d.Eighths(2), d.ScratchDir),
	}
	d.addRun(run)
	for _, t := range d.Trees {
		if !t.Provisional {
			m.earlier[t] = len(t.schema.Products)
			m.hasEarlierInputs = true
		}
	}
	return m
}

// add merges one input into the dataset.
func (m *merger) add(ctx context.Context, s *record.Source, found *survey) error {
	if found.Source.IsBad() {
		return m.leaveOut(s, found.Source.Bad)
	}
	if err := m.seen.Commit(); err != nil {
		return err
	}
	found.Source.Sample = s.Sample
	found.Source.Name = s.Name
	found.Source.Location = s.Location
	found.Source.Run = m.run
	*s = found.Source
	if !s.Unread {
		if err := m.admit(ctx, s); err != nil {
			return err
		}
	}
	maps.Copy(m.Streamers, found.Streamers)
	m.noteMisses(found.Misses)
	m.addAttributes(found.Attributes)
	if slices.ContainsFunc(found.Trees, func(t surveyedTree) bool { return t.Choice.HasEvents && t.Choice.AllEntries > 0 }) {
		m.withEvents = append(m.withEvents, s)
	}
	for _, surveyed := range found.Trees {
		if err := m.addPart(s, surveyed); err != nil {
			return job.Mark(job.ErrConflict, err)
		}
		if err := m.spill.Add(surveyed.Choice.Plan); err != nil {
			return err
		}
	}
	if !m.Team.IsLeader() || s.Unread {
		return nil
	}
	m.sources = append(m.sources, s)
	return m.addObjects(found.Objects)
}

func (m *merger) noteMisses(own []spelling.NoMatchError) {
	m.good++
	if m.good == 1 {
		m.misses = own
	}
	m.misses = slices.DeleteFunc(m.misses, func(miss spelling.NoMatchError) bool { return !slices.ContainsFunc(own, miss.SameGlob) })
}

func (m *merger) addPart(s *record.Source, surveyed surveyedTree) error {
	t := m.treeFor(s, surveyed.Schema.Path)
	p := &Part{Name: s.Name, Source: s, Choice: surveyed.Choice, empty: surveyed.Choice.AllEntries == 0}
	p.unselected = surveyed.LeftOut.Unselected
	if len(surveyed.InheritedGaps) > 0 {
		p.unselected = job.Union(p.unselected, surveyed.InheritedGaps)
		t.inheritedGaps = job.Union(t.inheritedGaps, surveyed.InheritedGaps)
	}
	// Thousands of inputs may leave out the same thousands of names.
	if last := len(t.Parts) - 1; last >= 0 && slices.Equal(p.unselected, t.Parts[last].unselected) {
		p.unselected = t.Parts[last].unselected
	}
	t.LeftOut.Add(surveyed.LeftOut)

	key := input.PathKey(surveyed.Schema.Path)
	m.offsets[key] += p.AllEntries
	if p.HasEvents {
		m.longest = max(m.longest, m.offsets[key])
	}
	if p.Plan != nil {
		for _, name := range p.Plan.Triggers {
			m.triggers[name] = true
		}
		m.assumed = append(m.assumed, p.Plan.Assumed...)
	}
	return t.add(p, surveyed.Schema)
}

// finish checks the options against all the inputs together, and deals with whatever some have and others lack.
func (m *merger) finish() error {
	if m.good == 0 {
		return job.Mark(job.ErrBadInput, errors.New("no input can be read: "+m.run.Sources[0].Bad))
	}
	if err := m.checkGlobs(); err != nil {
		return job.Mark(job.ErrBadOption, err)
	}
	for _, t := range slices.Clone(m.Trees) {
		if err := cmp.Or(t.checkFriends(), m.checkCut(t), m.resolveGaps(t)); err != nil {
			return job.Mark(job.ErrConflict, err)
		}
		t.checkForms()
		t.countRows()
	}
	if err := m.endStage(); err != nil {
		return job.Mark(job.ErrBadOption, err)
	}
	return m.run.Selection.CheckEntries(m.longest)
}

func (t *Tree) add(p *Part, own *schema.Tree) error {
	t.Parts = append(t.Parts, p)
	if len(t.Parts) > 1 {
		if err := cmp.Or(checkEven(t.Parts[0], &t.schema), checkEven(p, own)); err != nil {
			return err
		}
	}
	switch {
	case len(t.Parts) == 1, t.Provisional && !p.empty:
		t.takeProducts(p, own)
		return nil
	case p.empty:
		return nil // what an empty tree would have had does not matter
	}
	return t.mergeProducts(p, own)
}

// checkEven refuses a product that is out of step with its tree, which would put the next file's out of step too.
func checkEven(p *Part, tree *schema.Tree) error {
	for _, product := range tree.Products {
		if product.Entries != tree.Entries {
			return fmt.Errorf("%s: %s/%s has %d entries and its tree %d, so it cannot be joined to another file's; Options.Drop leaves it out",
				p.Name, input.JoinPath(tree.Path), product.Name, product.Entries, tree.Entries)
		}
	}
	return nil
}

// takeProducts gives the tree the products of a part, in place of those of any empty parts before it.
func (t *Tree) takeProducts(p *Part, own *schema.Tree) {
	for _, empty := range t.Parts {
		empty.has = nil
	}
	t.schema = *own
	t.schema.Products = slices.Clone(own.Products)
	t.Provisional = p.empty
	t.first = slices.Repeat([]*Part{p}, len(own.Products))
	p.has = slices.Repeat([]bool{true}, len(own.Products))
}

func (t *Tree) mergeProducts(p *Part, own *schema.Tree) error {
	places := schema.MatchProducts(own, &t.schema)
	p.has = make([]bool, len(t.schema.Products))
	t.schema.Attributes = commonAttributes(t.schema.Attributes, own.Attributes)
	for i, product := range own.Products {
		at := places[i]
		if at < 0 {
			product.Entries = t.schema.Entries
			t.schema.Products = append(t.schema.Products, product)
			t.first = append(t.first, p)
			p.has = append(p.has, true)
			continue
		}
		p.has[at] = true
		if err := t.widen(at, p, &product); err != nil {
			return fmt.Errorf("%s: %s/%s cannot be merged with that of %s: %w; Options.Drop leaves it out",
				p.Name, t.Path(), product.Name, t.first[at].Name, err)
		}
	}
	return nil
}

// widen makes a merged product hold the values of a new part's product too.
func (t *Tree) widen(index int, p *Part, own *schema.Product) error {
	merged := &t.schema.Products[index]
	if merged.Counter != own.Counter {
		merged.Counter = ""
	}
	mergeForms(merged, own)
	if err := columnar.CheckSameUnits(merged.Attributes, own.Attributes); err != nil {
		return err
	}
	merged.Attributes = commonAttributes(merged.Attributes, own.Attributes)
	if merged.Type.Equal(own.Type) {
		return nil
	}
	wider, isWidened, err := t.mergeTypes(index, p, own.Type)
	if err != nil {
		return err
	}
	merged.Type = wider
	if isWidened {
		t.widened[own.Name] = true
	}
	return nil
}
