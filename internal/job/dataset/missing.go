package dataset

import (
	"fmt"
	"slices"

	"example.org/root2h5/internal/job/input"
	"example.org/root2h5/internal/job/record"
	"example.org/root2h5/internal/recipe/shape"
	"example.org/root2h5/internal/root/edm"
)

const missingAdvice = "Options.Missing fill or Options.Missing drop says what to do"

// resolveGaps deals with a tree, or products of it, that only some inputs have: it drops them, leaves them to be filled,
// or refuses the job.
func (m *merger) resolveGaps(t *Tree) error {
	drop, err := m.resolveTree(t)
	if err != nil {
		return err
	}
	if drop {
		m.dropTree(t)
		return nil
	}
	keep := make([]bool, len(t.schema.Products))
	for i, product := range t.schema.Products {
		drop, err := m.resolveProduct(t, i)
		if err != nil {
			return err
		}
		keep[i] = !drop
		if drop {
			t.dropped = append(t.dropped, product.Name)
		}
	}
	t.schema.Products = masked(t.schema.Products, keep)
	t.first = masked(t.first, keep)
	for _, p := range t.Parts {
		p.has = masked(p.has, keep)
	}
	return nil
}

func masked[T any](items []T, keep []bool) []T {
	kept := items[:0]
	for i, item := range items {
		if keep[i] {
			kept = append(kept, item)
		}
	}
	return kept
}

// resolveTree looks for inputs that have events and lack a tree.
func (m *merger) resolveTree(t *Tree) (drop bool, err error) {
	having := map[*record.Source]bool{}
	for _, p := range t.Parts {
		having[p.Source] = true
	}
	_, isOld := m.earlier[t]
	isNew := !isOld && t.Parts[0].Source != nil
	candidates := m.withEvents[m.earlierWithEvents:]
	if isNew {
		candidates = m.withEvents // the earlier runs have to have a tree that this one brings
	}
	lacking := slices.DeleteFunc(slices.Clone(candidates), func(s *record.Source) bool { return having[s] })
	if len(lacking) == 0 || t.Provisional || input.IsSideTree(t.schema.Path) {
		return false, nil
	}
	problem := fmt.Sprintf("%s has no tree %s, which %s has", m.nameOf(lacking[0]), t.Path(), t.Parts[0].Name)
	skipper := slices.IndexFunc(lacking, func(s *record.Source) bool {
		return slices.ContainsFunc(s.Skipped, func(k input.SkippedKey) bool { return k.Path == t.Path() })
	})
	switch {
	case m.run.Missing == record.MissingDrop && isNew && !t.Parts[0].HasEvents:
		return true, nil
	case skipper >= 0:
		return false, fmt.Errorf("the tree %s is left out of %s and taken from %s; give every run the same Options.Trees",
			t.Path(), m.nameOf(lacking[skipper]), t.Parts[0].Name)
	case slices.ContainsFunc(t.Parts, func(p *Part) bool { return p.IsFriend }):
		return false, fmt.Errorf("%s, so its rows would not stay with their events; Options.Trees or Options.Missing drop leaves it out", problem)
	case m.run.Missing == record.MissingIsError && !m.isBookkeepingOfSamples(t):
		return false, fmt.Errorf("%s; %s", problem, missingAdvice)
	}
	return false, nil
}

func (m *merger) dropTree(t *Tree) {
	m.Trees = slices.DeleteFunc(m.Trees, func(other *Tree) bool { return other == t })
	delete(m.treeAt, input.PathKey(t.schema.Path))
	for _, p := range t.Parts {
		p.Source.Skip([]input.SkippedKey{{Path: t.Path(), Class: "tree", Reason: "other inputs lack it"}})
	}
}

// resolveProduct looks for parts that lack a product.
func (m *merger) resolveProduct(t *Tree, index int) (drop bool, err error) {
	lacksIt := func(p *Part) bool { return !p.empty && p.lacks(index) }
	lacking := slices.IndexFunc(t.Parts, lacksIt)
	if lacking < 0 {
		return false, nil
	}
	product := t.schema.Products[index]
	path := t.Path() + "/" + product.Name
	owner := t.first[index].Name
	if option := m.Additions[product.Name]; option != "" && !t.Parts[0].isOf(m.run) {
		return false, fmt.Errorf("%s comes from %s, which every run of one output needs if any has it", path, option)
	}
	isNew := index >= m.earlier[t]
	mayDrop := isNew && m.run.Missing == record.MissingDrop
	// To fill a product that an input has would put made-up values in the place of real ones.
	if hiding := slices.IndexFunc(t.Parts, func(p *Part) bool { return p.Rows > 0 && p.lacks(index) && t.leftOutOf(p, product.Name) }); hiding >= 0 {
		if mayDrop {
			return true, nil
		}
		return false, fmt.Errorf("%s is left out of %s and taken from %s, and to fill it would hide real values; "+
			"give every run the same Options.Keep and Options.Drop", path, t.Parts[hiding].Name, owner)
	}
	if list, other := t.maskedOtherwise(index); other != nil && !mayDrop {
		return false, fmt.Errorf("%s is the mask of %s in %s but not in %s, since the lists with those lengths are not the same in both; "+
			"give Options.Pad only lists that are alike in every input", path, list, owner, other.Name)
	}
	if edm.IsTriggerPath(product) {
		if hiding := slices.IndexFunc(t.Parts, func(p *Part) bool { return p.Rows > 0 && p.lacks(index) && m.hidesPaths(t, p) }); hiding >= 0 {
			if mayDrop {
				return true, nil
			}
			return false, fmt.Errorf("%s comes from %s, which %s is without, and to fill it would hide real values",
				path, input.TriggersOption, t.Parts[hiding].Name)
		}
	}
	if input.IsTrigger(product) || m.isBookkeepingOfSamples(t) || m.run.Missing == record.MissingFill {
		return false, nil
	}
	if !isNew { // earlier runs have had their say on their own files
		lacking = slices.IndexFunc(t.Parts, func(p *Part) bool { return p.isOf(m.run) && lacksIt(p) })
	}
	switch {
	case lacking < 0 || mayDrop:
		return mayDrop, nil
	case m.run.Missing == record.MissingDrop:
		return false, fmt.Errorf("%s lacks %s, and to drop it would lose what %s holds; Options.Missing fill keeps it",
			t.Parts[lacking].Name, path, owner)
	}
	return false, fmt.Errorf("%s lacks %s, which %s has; %s", t.Parts[lacking].Name, path, owner, missingAdvice)
}

// maskedOtherwise looks for a part that lacks a mask and has one of its lists. To fill the mask would call real items padding.
func (t *Tree) maskedOtherwise(mask int) (list string, other *Part) {
	plan := t.first[mask].Plan
	if plan == nil {
		return "", nil
	}
	collection := slices.IndexFunc(plan.Padded, func(c shape.Collection) bool { return c.Valid == t.schema.Products[mask].Name })
	if collection < 0 {
		return "", nil
	}
	for i, product := range t.schema.Products {
		if !slices.Contains(plan.Padded[collection].Products, product.Name) {
			continue
		}
		for _, p := range t.Parts {
			if p.Rows > 0 && p.lacks(mask) && !p.lacks(i) {
				return product.Name, p
			}
		}
	}
	return "", nil
}

// hidesPaths reports whether a part may lack a trigger path only because its paths were not asked for.
func (m *merger) hidesPaths(t *Tree, p *Part) bool {
	runs := m.earlierRuns
	if p.Source != nil {
		runs = []*record.Run{p.Source.Run}
	}
	if !slices.ContainsFunc(runs, func(r *record.Run) bool { return !r.Selection.Triggers }) {
		return false
	}
	for i, product := range t.schema.Products {
		if !p.lacks(i) && input.IsTrigger(product) {
			return false
		}
	}
	return true
}

// leftOutOf reports whether a part lacks a product only because that was not selected.
func (t *Tree) leftOutOf(p *Part, name string) bool {
	if p.Source != nil {
		_, found := slices.BinarySearch(p.unselected, name)
		return found
	}
	if slices.Contains(t.before.Unselected, name) || slices.Contains(t.before.Dropped, name) {
		return true
	}
	// A record of the first release has no names, so any that its globs leave out may have been there.
	return slices.ContainsFunc(t.unnamedSelections, func(s input.Selection) bool { return !s.WouldChoose(t.Path(), name, t.HasEvents()) })
}

// checkFriends refuses a friend that is out of step with its events, which would put the next file's out of step too.
func (t *Tree) checkFriends() error {
	for _, p := range t.Parts {
		if p.OutOfStep != "" && len(t.Parts) > 1 {
			return fmt.Errorf("%s: %s and its friend %s differ in their entries, so they cannot be joined to another file's; "+
				"Options.Trees leaves one out", p.Name, p.OutOfStep, t.Path())
		}
	}
	return nil
}
