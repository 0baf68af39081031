package convert

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"example.org/root2h5/internal/root/wire"
	"example.org/root2h5/schema"
)

// merger adds the inputs of one run to a dataset, and finds out before any work whether they fit together.
type merger struct {
	*dataset
	job *job
	run *run
	// earlierRuns are those before it, and earlierWithEvents counts their sources that have events.
	earlierRuns       []*run
	earlierWithEvents int
	objectMemory      int64
	// earlier has the number of products that each tree had before this run.
	earlier map[*mergedTree]int
	good    int
	// misses are the globs that have matched nothing so far.
	misses []miss
	// offsets counts the entries of each tree in this run, by pathKey, and longest those of the longest event tree.
	offsets map[string]int64
	longest int64
	// triggers has the trigger bits that the cut names and some input has, and assumed those that some input lacks.
	triggers map[string]bool
	assumed  []miss
}

func (j *job) newMerger(d *dataset, r *run) *merger {
	m := &merger{
		dataset: d, job: j, run: r, earlierRuns: d.runs, earlierWithEvents: len(d.withEvents), objectMemory: j.objectMemory(),
		earlier: map[*mergedTree]int{}, offsets: map[string]int64{}, triggers: map[string]bool{},
	}
	d.runs = append(d.runs, r)
	d.noteMadeUp(r.Shaping)
	for _, t := range d.trees {
		if !t.provisional {
			m.earlier[t] = len(t.schema.Products)
		}
	}
	return m
}

func (m *merger) add(ctx context.Context, s *source, found *survey) error {
	if found.Bad != "" {
		s.leaveOut(found.Bad)
		return nil
	}
	found.Source.Name = s.Name
	found.Source.location = s.location
	found.Source.identity = found.Identity
	found.Source.run = m.run
	*s = found.Source
	if !s.Unread {
		if err := m.job.admit(ctx, m.dataset, s); err != nil {
			return err
		}
	}
	if found.Streamers != nil {
		m.streamers[s.Streamers] = found.Streamers
	}
	m.good++
	if m.good == 1 {
		m.misses = found.Misses
	}
	m.misses = slices.DeleteFunc(m.misses, func(a miss) bool { return !slices.ContainsFunc(found.Misses, a.sameGlob) })
	if slices.ContainsFunc(found.Trees, func(t surveyedTree) bool { return t.Origin.HasEvents && t.Origin.AllEntries > 0 }) {
		m.withEvents = append(m.withEvents, s)
	}
	for _, surveyed := range found.Trees {
		p := &part{name: s.Name, source: s, run: m.run, origin: surveyed.Origin, empty: surveyed.Origin.AllEntries == 0}
		key := pathKey(surveyed.Schema.Path)
		m.offsets[key] += p.AllEntries
		if p.HasEvents {
			m.longest = max(m.longest, m.offsets[key])
		}
		t := m.tree(surveyed.Schema.Path)
		p.unselected = union(surveyed.LeftOut.Unselected, nil)
		if last := len(t.parts) - 1; last >= 0 && slices.Equal(p.unselected, t.parts[last].unselected) {
			p.unselected = t.parts[last].unselected // thousands of inputs leave out the same thousands of names
		}
		if err := t.add(p, surveyed.Schema); err != nil {
			return conflict{err}
		}
		t.leftOut.add(surveyed.LeftOut)
	}
	m.noteTriggers(found)
	if !m.job.team.leads() || s.Unread {
		return nil
	}
	m.sources = append(m.sources, s)
	return m.addObjects(found.Objects)
}

// tree returns the tree at a path, which it adds if it is new.
func (d *dataset) tree(path []string) *mergedTree {
	if t := d.byPath[pathKey(path)]; t != nil {
		return t
	}
	return d.addTree(path)
}

func (d *dataset) addTree(path []string) *mergedTree {
	t := newMergedTree(path)
	d.trees = append(d.trees, t)
	d.byPath[pathKey(path)] = t
	return t
}

func (t *mergedTree) add(p *part, own *schema.Tree) error {
	t.parts = append(t.parts, p)
	if len(t.parts) > 1 {
		if err := cmp.Or(checkEven(t.parts[0], &t.schema), checkEven(p, own)); err != nil {
			return err
		}
	}
	switch {
	case len(t.parts) == 1, t.provisional && !p.empty:
		for _, empty := range t.parts {
			empty.has = nil
		}
		t.schema = *own
		t.provisional = p.empty
		t.schema.Products = slices.Clone(own.Products)
		t.first = slices.Repeat([]*part{p}, len(own.Products))
		p.has = slices.Repeat([]bool{true}, len(own.Products))
		return nil
	case p.empty:
		return nil // what an empty tree would have had does not matter
	}
	return t.mergeProducts(p, own)
}

// checkEven refuses a product that is out of step with its tree, which would put the next file's out of step too.
func checkEven(p *part, tree *schema.Tree) error {
	for _, product := range tree.Products {
		if product.Entries != tree.Entries {
			return fmt.Errorf("%s: %s/%s has %d entries and its tree %d, so it cannot be joined to another file's; --drop leaves it out",
				p.name, pathOf(tree.Path), product.Name, product.Entries, tree.Entries)
		}
	}
	return nil
}

func (t *mergedTree) mergeProducts(p *part, own *schema.Tree) error {
	places := schema.MatchProducts(own, &t.schema)
	p.has = make([]bool, len(t.schema.Products))
	for i, product := range own.Products {
		product.Entries = t.schema.Entries
		if places[i] < 0 {
			t.schema.Products = append(t.schema.Products, product)
			t.first = append(t.first, p)
			p.has = append(p.has, true)
			continue
		}
		merged := &t.schema.Products[places[i]]
		p.has[places[i]] = true
		if merged.Counter != product.Counter {
			merged.Counter = ""
		}
		merged.Form = wire.MergeForms(merged.Form, product.Form)
		if merged.Type.Equal(product.Type) {
			continue
		}
		wider, err := schema.Merge(merged.Type, product.Type)
		if err != nil {
			return fmt.Errorf("%s: %s/%s cannot be merged with that of %s: %w; --drop leaves it out",
				p.name, t.path(), product.Name, t.first[places[i]].name, err)
		}
		merged.Type = wider
		t.widened[product.Name] = true
	}
	return nil
}
