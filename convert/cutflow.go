package convert

import (
	"slices"

	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/dataset"
	"example.org/root2h5/internal/job/record"
	"example.org/root2h5/internal/recipe"
)

// CutFlow is the rows that one sample has after each of its steps.
type CutFlow struct {
	// Sample is empty in a job without samples.
	Sample string
	// Read counts the events before the first step.
	Read  int64
	Steps []StepRows
	// Totals has the value of each total in the steps, by its argument.
	Totals map[string]float64
}

// StepRows is one line of a cut flow.
type StepRows struct {
	Step recipe.Step
	Rows int64
}

// contribution is what one source gives to a tree.
type contribution struct {
	source *record.Source
	read   int64
	// isShaped says that the recipe applies to the tree, or to a friend of it.
	isShaped bool
	record.Effects
}

// contributionsTo returns those of the inputs that a job has read or, if there are none, those in the output's record.
func contributionsTo(t *dataset.Tree, runs []*record.Run) (all []contribution) {
	for _, p := range t.Parts {
		if p.Source != nil {
			all = append(all, contribution{p.Source, p.EntriesRead().Len(), p.Plan.IsShaped(), p.Effects()})
		}
	}
	if len(all) > 0 {
		return all
	}
	for _, source := range record.SourcesOf(runs) {
		for _, c := range source.Trees {
			if c.Path == t.Path() {
				all = append(all, contribution{source, c.Entries.Len(), c.HasEvents || c.IsFriend, c.Effects})
			}
		}
	}
	return all
}

// addEffects adds what the steps of some runs have done to a tree.
func (s *TreeSummary) addEffects(t *dataset.Tree, runs []*record.Run) {
	type sampleOfRun struct {
		run    *record.Run
		sample int
	}
	flows := map[sampleOfRun]int{}
	for _, c := range contributionsTo(t, runs) {
		s.Renumbered = job.Union(s.Renumbered, c.Renumbered)
		s.Unresolved = job.Union(s.Unresolved, c.Unresolved)
		s.Narrowed = job.Union(s.Narrowed, c.Narrowed)
		shaping := c.source.Run.Shaping
		list := shaping.StepsOf(c.source.Sample)
		s.HasItemRows = s.HasItemRows || c.isShaped && slices.ContainsFunc(list, func(step recipe.Step) bool { return step.Kind == recipe.Rows })
		if len(c.CutFlow) != len(list) || !c.isShaped || len(list)+len(shaping.Samples) == 0 {
			continue
		}
		key := sampleOfRun{c.source.Run, c.source.Sample}
		if _, isKnown := flows[key]; !isKnown {
			flows[key] = len(s.CutFlows)
			steps := job.Map(list, func(step recipe.Step) StepRows { return StepRows{Step: step} })
			s.CutFlows = append(s.CutFlows, CutFlow{Sample: shaping.SampleName(key.sample), Steps: steps, Totals: c.source.Totals()})
		}
		flow := &s.CutFlows[flows[key]]
		flow.Read += c.read
		for i, rows := range c.CutFlow {
			flow.Steps[i].Rows += rows
		}
	}
	if s.HasItemRows {
		s.ExtraRows = -s.Failed
		s.Failed = 0
	}
}

// definedIn returns the names of the products that steps have added to a tree.
func definedIn(t *dataset.Tree) map[string]bool {
	defined := map[string]bool{}
	for _, p := range t.Parts {
		if p.Plan == nil {
			continue
		}
		for _, name := range p.Plan.Added {
			defined[name] = true
		}
	}
	return defined
}
