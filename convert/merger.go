package convert

import (
	"cmp"
	"fmt"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/merge"
	"example.org/root2h5/internal/rootwire"
	"example.org/root2h5/schema"
)

// merger adds the inputs of one run to a dataset, and finds out before any work whether they fit together.
type merger struct {
	*dataset
	run *run
	// earlier has the number of products that each tree had before this run.
	earlier map[*mergedTree]int
	// withEvents are the good sources so far that have events. Only they have to have every tree.
	withEvents []*source
	good       int
	// misses are the globs that have matched nothing so far.
	misses []miss
	// offsets counts the entries of each tree in this run, by pathKey, and longest those of the longest event tree.
	offsets map[string]int64
	longest int64
	// triggers has the trigger bits that the cut names and some input has, and assumed those that some input lacks.
	triggers map[string]bool
	assumed  []miss
}

func (d *dataset) begin(r *run) *merger {
	m := &merger{dataset: d, run: r, earlier: map[*mergedTree]int{}, offsets: map[string]int64{}, triggers: map[string]bool{}}
	d.noteMadeUp(r.Shaping)
	for _, t := range d.trees {
		if !t.provisional {
			m.earlier[t] = len(t.schema.Products)
		}
	}
	return m
}

func (m *merger) add(s *source, found *survey) error {
	if found.Bad != "" {
		s.leaveOut(found.Bad)
		return nil
	}
	if other, seen := m.names[found.Identity]; seen && found.Identity.UUID != "" {
		return errTwice(s.Name, other)
	}
	found.Source.Name, found.Source.location, found.Source.identity = s.Name, s.location, found.Identity
	*s, m.names[found.Identity] = found.Source, s.Name
	if found.Streamers != nil {
		m.streamers[s.Streamers] = found.Streamers
	}
	if m.good++; m.good == 1 {
		m.misses = found.Misses
	}
	m.misses = slices.DeleteFunc(m.misses, func(a miss) bool { return !slices.ContainsFunc(found.Misses, a.sameGlob) })
	if slices.ContainsFunc(found.Trees, func(t surveyedTree) bool { return t.Origin.HasEvents && t.Origin.AllEntries > 0 }) {
		m.withEvents = append(m.withEvents, s)
	}
	for _, surveyed := range found.Trees {
		p, key := &part{name: s.Name, source: s, run: m.run, origin: surveyed.Origin, empty: surveyed.Origin.AllEntries == 0}, pathKey(surveyed.Schema.Path)
		if m.offsets[key] += p.AllEntries; p.HasEvents {
			m.longest = max(m.longest, m.offsets[key])
		}
		t := m.tree(surveyed.Schema.Path)
		if err := t.add(p, surveyed.Schema); err != nil {
			return err
		}
		t.leftOut.add(surveyed.LeftOut)
	}
	m.noteTriggers(found)
	return m.addObjects(s.Name, found.Objects)
}

// tree returns the tree at a path, which it adds if it is new.
func (d *dataset) tree(path []string) *mergedTree {
	i := slices.IndexFunc(d.trees, func(t *mergedTree) bool { return slices.Equal(t.schema.Path, path) })
	if i < 0 {
		i, d.trees = len(d.trees), append(d.trees, newMergedTree(path))
	}
	return d.trees[i]
}

func (t *mergedTree) add(p *part, own *schema.Tree) error {
	if t.parts = append(t.parts, p); len(t.parts) > 1 {
		if err := cmp.Or(checkEven(t.parts[0], &t.schema), checkEven(p, own)); err != nil {
			return err
		}
	}
	switch {
	case len(t.parts) == 1, t.provisional && !p.empty:
		for _, empty := range t.parts {
			empty.has = nil
		}
		t.schema, t.provisional = *own, p.empty
		t.schema.Products = slices.Clone(own.Products)
		t.first, p.has = slices.Repeat([]*part{p}, len(own.Products)), slices.Repeat([]bool{true}, len(own.Products))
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
		if product.Entries = t.schema.Entries; places[i] < 0 {
			t.schema.Products, t.first, p.has = append(t.schema.Products, product), append(t.first, p), append(p.has, true)
			continue
		}
		merged := &t.schema.Products[places[i]]
		if p.has[places[i]] = true; merged.Counter != product.Counter {
			merged.Counter = ""
		}
		merged.Form = rootwire.MergeForms(merged.Form, product.Form)
		if merged.Type.Equal(product.Type) {
			continue
		}
		wider, err := schema.Merge(merged.Type, product.Type)
		if err != nil {
			return fmt.Errorf("%s: %s/%s cannot be merged with that of %s: %w; --drop leaves it out",
				p.name, t.path(), product.Name, t.first[places[i]].name, err)
		}
		merged.Type, t.widened[product.Name] = wider, true
	}
	return nil
}

func (d *dataset) addObjects(file string, objects []*events.Object) error {
	places := schema.Match(objects, d.objects, func(o *events.Object) string { return pathKey(o.Path) })
	for i, object := range objects {
		if places[i] < 0 {
			d.objects = append(d.objects, object)
			continue
		}
		var err error
		if d.objects[places[i]], err = merge.Objects(d.objects[places[i]], object); err != nil {
			return fmt.Errorf("%s: %s cannot be merged with that of the files before it: %w; --tree chooses what to convert",
				file, pathOf(object.Path), err)
		}
	}
	return nil
}
