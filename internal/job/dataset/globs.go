package dataset

import (
	"fmt"
	"slices"

	"example.org/root2h5/internal/job/input"
	"example.org/root2h5/internal/job/record"
	"example.org/root2h5/internal/recipe"
	"example.org/root2h5/internal/spelling"
)

// checkGlobs refuses a glob that has matched in no input. It also makes sure that what the cut took for a trigger bit
// that did not fire is one, and not a typo.
func (m *merger) checkGlobs() error {
	for _, miss := range m.misses {
		switch {
		case m.matchedEarlier(miss):
		case len(m.run.Sources) == 1:
			return fmt.Errorf("%s: %w", m.run.Sources[0].Name, miss)
		default:
			return miss
		}
	}
	for _, miss := range m.assumed {
		if !m.triggers[miss.Glob] && !m.matchedEarlier(miss) {
			return fmt.Errorf("in at least one input, %w", miss)
		}
		m.triggers[miss.Glob] = true
	}
	return nil
}

// matchedEarlier reports whether a glob that matches nothing in this run's inputs matches in those of an earlier run.
func (m *merger) matchedEarlier(miss spelling.NoMatchError) bool {
	if len(m.earlierRuns) == 0 {
		return false
	}
	var products spelling.Products[struct{}]
	var keys []string
	for _, t := range m.Trees {
		keys = append(keys, t.Path())
		for _, name := range slices.Concat(t.Names(), t.before.Unselected, t.LeftOut.Unselected, t.Dropped()) {
			products.Add(t.Path(), name, struct{}{})
		}
	}
	for _, o := range m.Objects {
		keys = append(keys, input.JoinPath(o.Path))
	}
	if miss.Option == input.TreesOption {
		return len(spelling.Match(miss.Glob, keys)) > 0
	}
	return len(products.Match(miss.Glob)) > 0 || slices.ContainsFunc(m.earlierRuns, func(r *record.Run) bool { return hasChecked(r, miss) })
}

// hasChecked reports whether a run has the same glob or name. A record of the first release has nothing else to show
// that a product which is not stored exists.
func hasChecked(run *record.Run, miss spelling.NoMatchError) bool {
	if slices.Contains(run.Shaping.Names(), miss.Glob) && miss.Option != input.KeepOption && miss.Option != recipe.PadOption {
		return true
	}
	return miss.Option == input.DropOption && slices.ContainsFunc(run.Selection.Drop, func(list string) bool {
		return list == miss.Glob || slices.Contains(spelling.SplitGlobs(list), miss.Glob)
	})
}

// checkCut refuses a cut that fits a tree in some inputs and not in others.
func (m *merger) checkCut(t *Tree) error {
	parts := slices.DeleteFunc(slices.Clone(t.Parts), func(p *Part) bool { return !p.isOf(m.run) || p.empty })
	i := slices.IndexFunc(parts, func(p *Part) bool { return !p.Plan.IsShaped() })
	if i >= 0 && slices.ContainsFunc(parts, func(p *Part) bool { return p.Plan.IsShaped() }) {
		option := recipe.CutOption
		if len(m.run.Shaping.Steps)+len(m.run.Shaping.Samples) > 0 {
			option = "a step"
		}
		return fmt.Errorf("%s: %s: %s names something that this input lacks", parts[i].Name, t.Path(), option)
	}
	return nil
}
