package dataset

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/input"
	"example.org/root2h5/internal/job/record"
	"example.org/root2h5/internal/recipe"
	"example.org/root2h5/internal/spelling"
	"example.org/root2h5/schema"
)

// plan checks the recipe against the chosen trees of an input, and gives them their products. It reads no value.
// The misses are the globs that match nothing in this input.
func (m *merger) plan(source *record.Source, chosen *input.Chosen) ([]*recipe.Plan, []spelling.NoMatchError, error) {
	trees := make([]recipe.Tree, len(chosen.Trees))
	for i, t := range chosen.Trees {
		choice := newChoice(t)
		trees[i] = choice.forRecipe(t.Whole, source)
		trees[i].Unoffered = len(t.Whole.Schema().Products) - len(t.Offered())
		trees[i].Group = job.Map(t.Group, func(friend *input.Tree) int { return slices.Index(chosen.Trees, friend) })
	}
	run := source.Run
	hasOtherInputs := len(run.Sources) > 1 || m.hasEarlierInputs
	plans, misses, err := recipe.Plans(trees, run.Shaping, recipe.Setting{
		Keep: run.Selection.Keep, Drop: run.Selection.Drop, Choose: chooser(run.Selection, chosen.Trees),
		WholeProducts: run.FirstRevision, HasOtherInputs: hasOtherInputs, FillsMissing: len(run.MissingFill) > 0, IsRecorded: run.IsRecorded,
	})
	misses = append(chosen.Misses, misses...)
	if err == nil && len(misses) > 0 && !hasOtherInputs && len(m.earlierRuns) == 0 {
		err = misses[0]
	}
	if isAboutUndescribed(err) && source.Store == "" {
		err = fmt.Errorf("%w; %s can lend the description", err, lendingOption)
	}
	if err != nil {
		return nil, nil, job.Errorf(job.ErrBadOption, "%s: %w", source.Name, err)
	}
	for i, t := range chosen.Trees {
		t.Products = trees[i].Products
	}
	return plans, misses, nil
}

// chooser returns the function by which a recipe applies globs to what it makes of some trees.
func chooser(selection input.Selection, trees []*input.Tree) func([]*schema.Tree, []string, []string) ([][]int, []spelling.NoMatchError) {
	return func(offered []*schema.Tree, keep, drop []string) ([][]int, []spelling.NoMatchError) {
		shaped := make([]*input.Tree, len(trees))
		for i, t := range trees {
			shaped[i] = &input.Tree{Whole: recipe.Described{Tree: offered[i]}, HasEvents: t.HasEvents}
		}
		selection.Keep = keep
		selection.Drop = drop
		misses := selection.ChooseProducts(shaped)
		return job.Map(shaped, func(t *input.Tree) []int { return t.Products }), misses
	}
}

// prepareRecipe does what has to come before any input is measured.
func (m *merger) prepareRecipe(ctx context.Context) error {
	if err := m.checkRecipe(); err != nil {
		return err
	}
	if err := m.recallKeys(ctx); err != nil {
		return err
	}
	return m.sumTotals(ctx)
}

// checkRecipe checks the recipe against the first input of each sample, so that a mistake in the last sample does not wait
// until all the others have been read. It looks at more inputs while some glob has matched in none.
func (m *merger) checkRecipe() error {
	shaping := m.run.Shaping
	surveyIsEnough := len(m.run.Sources) == 1 || len(shaping.Steps)+len(shaping.Samples) == 0
	if surveyIsEnough && len(shaping.Totals(0)) == 0 {
		return nil
	}
	ahead := &merger{Dataset: m.Dataset, run: m.run, earlierRuns: m.earlierRuns, hasEarlierInputs: m.hasEarlierInputs}
	checked := map[int]bool{}
	for _, source := range m.run.Sources {
		isMissing := func(miss spelling.NoMatchError) bool { return !m.matchedEarlier(miss) }
		if source.IsBad() || checked[source.Sample] && !slices.ContainsFunc(ahead.misses, isMissing) {
			continue
		}
		misses, err := m.checkInput(source)
		if errors.Is(err, job.ErrBadOption) && !m.mayLendersMend(err) {
			return err
		}
		if err != nil && !m.SkipBadFiles {
			return nil //nolint:nilerr // the survey says what is wrong with the input
		}
		if err == nil {
			ahead.noteMisses(misses)
			checked[source.Sample] = true
		}
	}
	return job.Mark(job.ErrBadOption, ahead.checkGlobs())
}

func (m *merger) checkInput(source *record.Source) ([]spelling.NoMatchError, error) {
	f, err := m.openInput(source)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	chosen, err := m.run.Selection.Choose(f, m.run.FirstRevision)
	if err != nil {
		return nil, err
	}
	_, misses, err := m.plan(source, chosen)
	return misses, err
}

// recallKeys gives the Unique steps the keys of the rows from earlier runs. It takes them from the products that are
// stored, since those are all that an append has.
func (m *merger) recallKeys(ctx context.Context) error {
	shaping := m.run.Shaping
	if !shaping.Has(recipe.Unique) {
		return nil
	}
	var trees []*Tree
	var misfit error
	for _, t := range m.Trees {
		if t.schema.Entries == 0 || !m.hadEvents(t) {
			continue
		}
		if err := shaping.CheckRecall(&t.schema); err != nil {
			misfit = err
			continue
		}
		trees = append(trees, t)
	}
	if len(trees) == 0 {
		return job.Mark(job.ErrBadOption, misfit)
	}
	if !m.Team.IsLeader() {
		return nil
	}
	for _, t := range trees {
		err := t.EachLink(ctx, func(_ int64, rows events.Source) error {
			return m.seen.Recall(ctx, shaping, t.Path(), rows, m.Pipeline())
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// hadEvents reports whether a tree was an event tree in the earlier runs.
func (m *merger) hadEvents(t *Tree) bool {
	return t.HasEvents() || slices.ContainsFunc(m.RecordedContributions()[t.Path()], func(c record.Contribution) bool {
		return c.HasEvents || m.run.FirstRevision && !input.IsCMSBookkeeping(c.Path)
	})
}

// leaveOut marks an input as bad. If a total has counted it, the job starts over.
func (m *merger) leaveOut(s *record.Source, reason string) error {
	m.seen.Rollback()
	if len(s.Totals()) > 0 {
		return &restartError{Source: slices.Index(m.run.Sources, s), Reason: reason}
	}
	s.LeaveOut(reason)
	return nil
}

// isBookkeepingOfSamples reports whether a tree is one that may differ between inputs, as Runs does between data and
// simulation, or between the old and new files of a total. What an input lacks of it is filled.
func (m *merger) isBookkeepingOfSamples(t *Tree) bool {
	return (len(m.run.Shaping.Samples) > 1 || m.run.Totals != nil) && m.run.Missing == record.MissingIsError &&
		!slices.ContainsFunc(t.Parts, func(p *Part) bool { return p.FollowsEvents })
}

// Effects returns what the recipe does to the part.
func (p *Part) Effects() record.Effects {
	if p.Plan == nil {
		return record.Effects{}
	}
	return record.Effects{
		CutFlow: p.Plan.CutFlow, Renumbered: p.Plan.Renumbered, Unresolved: p.Plan.Unresolved, Narrowed: slices.Sorted(maps.Keys(p.Plan.Members)),
	}
}
