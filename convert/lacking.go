package convert

import (
	"fmt"
	"slices"
)

// conflict says that some inputs cannot be in one output. For verify, it means that the output is not right.
type conflict struct{ error }

func (c conflict) Unwrap() error { return c.error }

// leftOutBy returns the name of an input that has, or may have, a product that its part lacks because it was not selected.
// To fill such a product would put made-up values in the place of real ones.
func (t *mergedTree) leftOutBy(product int, name string) (input string, found bool) {
	for _, p := range t.parts {
		if p.Rows == 0 || !p.lacks(product) {
			continue
		}
		if p.source != nil && p.leftOut(name) || p.source == nil && t.earlierLeftOut(name) {
			return p.name, true
		}
	}
	return "", false
}

func (p *part) leftOut(name string) bool {
	_, found := slices.BinarySearch(p.unselected, name)
	return found
}

// earlierLeftOut reports whether the existing output lacks a product that one of its inputs had.
func (t *mergedTree) earlierLeftOut(name string) bool {
	if slices.Contains(t.before.Unselected, name) || slices.Contains(t.before.Dropped, name) {
		return true
	}
	// A record of the first revision has no names, so any that its globs leave out may have been there.
	return slices.ContainsFunc(t.unnamedSelections, func(s Selection) bool { return !s.wouldSelect(t, name) })
}

// wouldSelect reports whether a selection takes a product that a tree has.
func (s Selection) wouldSelect(t *mergedTree, name string) bool {
	var one productList[*mergedTree]
	one.add(t, 0, name)
	kept := len(s.Keep) == 0 || !t.hasEvents()
	dropped := false
	one.each("--keep", s.Keep, func(int) { kept = true })
	one.each("--drop", s.Drop, func(int) { dropped = true })
	return kept && !dropped
}

// skippedBy returns a source that has a tree, and of which it was not converted.
func skippedBy(t *mergedTree, sources []*source) *source {
	for _, s := range sources {
		if slices.ContainsFunc(s.Skipped, func(k SkippedKey) bool { return k.Path == t.path() }) {
			return s
		}
	}
	return nil
}

// checkPresence deals with a tree that some inputs with events lack, and reports whether the tree is dropped.
func (m *merger) checkPresence(t *mergedTree) (dropped bool, err error) {
	having := map[*source]bool{}
	for _, p := range t.parts {
		having[p.source] = true
	}
	_, isOld := m.earlier[t]
	candidates := m.withEvents[m.earlierWithEvents:]
	if !isOld && t.parts[0].source != nil {
		candidates = m.withEvents // the earlier runs have to have a tree that this one brings
	}
	lacking := slices.DeleteFunc(slices.Clone(candidates), func(s *source) bool { return having[s] })
	if len(lacking) == 0 || t.provisional {
		return false, nil
	}
	problem := fmt.Sprintf("%s has no tree %s, which %s has", m.describeSource(lacking[0]), t.path(), t.parts[0].name)
	skipper := skippedBy(t, lacking)
	switch {
	case m.run.Missing == MissingDrop && !isOld && t.parts[0].source != nil && !t.parts[0].HasEvents:
		m.dropTree(t)
		return true, nil
	case skipper != nil:
		return false, fmt.Errorf("the tree %s is left out of %s and taken from %s; give every run the same --tree",
			t.path(), m.describeSource(skipper), t.parts[0].name)
	case slices.ContainsFunc(t.parts, func(p *part) bool { return p.IsFriend }):
		return false, fmt.Errorf("%s, so its rows would not stay with their events; --tree or --missing drop leaves it out", problem)
	case m.run.Missing == MissingIsError:
		return false, fmt.Errorf("%s%s", problem, missingAdvice)
	}
	return false, nil
}

// checkFriends refuses a friend that is out of step with its events, which would put the next file's out of step too.
func (t *mergedTree) checkFriends() error {
	for _, p := range t.parts {
		if p.OutOfStep != "" && len(t.parts) > 1 {
			return fmt.Errorf("%s: %s and its friend %s differ in their entries, so they cannot be joined to another file's; "+
				"--tree leaves one out", p.name, p.OutOfStep, t.path())
		}
	}
	return nil
}

// knownEarlier reports whether a glob that matches nothing in this run's inputs has matched in those of an earlier run.
func (m *merger) knownEarlier(missed miss) bool {
	if len(m.earlierRuns) == 0 {
		return false
	}
	var products productList[*mergedTree]
	var keys []string
	for _, t := range m.trees {
		keys = append(keys, t.path())
		for _, name := range slices.Concat(t.productNames(""), t.before.Unselected, t.before.Dropped, t.leftOut.Unselected, t.dropped) {
			products.add(t, 0, name)
		}
	}
	for _, o := range m.objects {
		keys = append(keys, pathOf(o.path))
	}
	if missed.Flag == "--tree" {
		return len(match(missed.Glob, keys)) > 0
	}
	return len(products.match(missed.Glob)) > 0 || slices.ContainsFunc(m.earlierRuns, func(r *run) bool { return r.names(missed) })
}

// names reports whether a run has the glob or name of a miss, which it has therefore checked.
func (r *run) names(missed miss) bool {
	if missed.Flag == "--cut" {
		return slices.Contains(cutWords(r.Shaping.Cut), missed.Glob)
	}
	return missed.Flag == "--drop" && slices.ContainsFunc(r.Selection.Drop, func(list string) bool {
		return list == missed.Glob || slices.Contains(splitGlobs(list), missed.Glob)
	})
}
