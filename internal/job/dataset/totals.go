package dataset

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/input"
	"example.org/root2h5/internal/job/record"
	"example.org/root2h5/internal/parallel"
	"example.org/root2h5/internal/ranks"
	"example.org/root2h5/internal/recipe"
)

// A total, such as total(Runs.genEventSumw), is summed over the inputs of a sample before any of them is measured.

// subtotals is what one input adds to the totals of its sample.
type subtotals struct {
	Sums map[string]float64
	// Entries counts those of its event tree.
	Entries int64
	// Bad says why the input cannot be read, if bad files are skipped.
	Bad string
}

// sumTotals gives the run its totals.
func (m *merger) sumTotals(ctx context.Context) error {
	shaping := m.run.Shaping
	totals := make([]map[string]float64, shaping.SampleCount())
	m.run.Totals = nil
	for sample := range totals {
		if len(shaping.Totals(sample)) > 0 {
			totals[sample] = map[string]float64{}
		}
	}
	if !slices.ContainsFunc(totals, func(sums map[string]float64) bool { return sums != nil }) {
		return nil
	}
	if err := m.checkNewSamples(); err != nil {
		return err
	}
	// The range of entries counts through the inputs of all samples.
	sources := slices.DeleteFunc(slices.Clone(m.run.Sources), func(s *record.Source) bool {
		return s.IsBad() || totals[s.Sample] == nil && m.run.Selection.Entries == nil
	})
	all, err := m.readSubtotals(ctx, sources)
	if err != nil {
		return err
	}
	if err := m.addSubtotals(totals, sources, all); err != nil {
		return err
	}
	m.run.Totals = totals
	return nil
}

// checkNewSamples refuses to append to a sample that has a total. Each part would get the weight of the whole sample.
func (m *merger) checkNewSamples() error {
	shaping := m.run.Shaping
	for sample := range shaping.SampleCount() {
		names := shaping.Totals(sample)
		isEarlier := func(earlier *record.Run) bool { return earlier.Shaping.HasSampleLike(shaping, sample) }
		if len(names) > 0 && !m.run.IsRecorded && slices.ContainsFunc(m.earlierRuns, isEarlier) {
			return job.Errorf(job.ErrBadOption, "total(%s) cannot go with Options.Append here: the output has a sample with the same "+
				"constants and steps, whose total lacks these inputs. Convert all of a sample at once, or tell the samples apart with Options.Set",
				names[0])
		}
	}
	return nil
}

func (m *merger) addSubtotals(totals []map[string]float64, sources []*record.Source, all []subtotals) error {
	var before int64
	for i, s := range sources {
		if all[i].Bad != "" {
			s.LeaveOut(all[i].Bad)
			continue
		}
		own := events.Range{Start: before, End: before + all[i].Entries}
		before = own.End
		wanted := *cmp.Or(m.run.Selection.Entries, &events.All)
		// An input without events goes with the event after it.
		isRead := max(own.Start, wanted.Start) < min(max(own.End, own.Start+1), wanted.End)
		if !isRead {
			continue
		}
		for _, name := range m.run.Shaping.Totals(s.Sample) {
			totals[s.Sample][name] += all[i].Sums[name]
			if wanted.Start > own.Start || wanted.End < own.End {
				return job.Errorf(job.ErrBadOption, "%s: total(%s) counts all its events, and Options.Entries takes only some", s.Name, name)
			}
			if sum := totals[s.Sample][name]; math.IsNaN(sum) || math.IsInf(sum, 0) {
				return job.Errorf(job.ErrBadOption, "%s: total(%s) is %v", s.Name, name, sum)
			}
		}
	}
	return nil
}

// readSubtotals has each rank read its share of some inputs, and gives all ranks the subtotals of every input.
func (m *merger) readSubtotals(ctx context.Context, sources []*record.Source) ([]subtotals, error) {
	share := ranks.Share(m.Team, sources, func(*record.Source) int64 { return 1 })
	mine := make([]subtotals, len(share))
	errs := make([]error, len(share))
	_ = parallel.Each(m.filesAtOnce(), len(share), func(i int) error {
		switch err := m.readInput(ctx, share[i], &mine[i]); {
		case err == nil || errors.Is(err, job.ErrBadOption) || job.IsAccessError(err) || ctx.Err() != nil:
			errs[i] = err
		case m.SkipBadFiles:
			mine[i].Bad = err.Error()
		default:
			errs[i] = job.Mark(job.ErrBadInput, err)
		}
		return errs[i]
	})
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	return ranks.Pool(ctx, m.Team, mine)
}

func (m *merger) readInput(ctx context.Context, s *record.Source, found *subtotals) error {
	f, err := m.openInput(s)
	if err != nil {
		return err
	}
	defer f.Close()
	if m.run.Selection.Entries != nil {
		chosen, err := m.run.Selection.Choose(f, m.run.FirstRevision)
		if err != nil {
			return f.Explain(err)
		}
		if i := slices.IndexFunc(chosen.Trees, func(t *input.Tree) bool { return t.HasEvents }); i >= 0 {
			found.Entries = chosen.Trees[i].Whole.Schema().Entries
		}
	}
	found.Sums = map[string]float64{}
	for _, name := range m.run.Shaping.Totals(s.Sample) {
		found.Sums[name], err = m.sum(ctx, f, s, name)
		if err != nil {
			return f.Explain(err)
		}
	}
	return nil
}

// sum returns one total of one input.
func (m *merger) sum(ctx context.Context, f *input.File, s *record.Source, name string) (float64, error) {
	refuse := func(err error) error { return job.Errorf(job.ErrBadOption, "%s: total(%s): %w", s.Name, name, err) }
	if lacksEvents(f) {
		return 0, refuse(errors.New("it counts events that Options.Entries has left out of this conversion"))
	}
	for _, k := range f.Keys {
		quantity, isItsTree := recipe.TotalIn(name, k.Path)
		if k.OpenTree == nil || !isItsTree {
			continue
		}
		tree, err := k.OpenTree()
		if err != nil {
			return 0, f.About(err)
		}
		sum, err := recipe.Sum(ctx, attributed{Source: tree, to: s}, quantity, m.Divide(m.filesAtOnce()).Pipeline())
		if unreadable, ok := errors.AsType[inputError](err); ok {
			return 0, unreadable.error
		}
		if err != nil {
			return 0, refuse(err)
		}
		return sum, nil
	}
	return 0, refuse(errors.New("the file has no such tree"))
}

// lacksEvents reports whether a file is a conversion that took only some entries of one of its inputs.
func lacksEvents(f *input.File) bool {
	if f.Conversion == nil {
		return false
	}
	recorded, err := record.Read(f)
	if err != nil {
		return false // the library writes no record
	}
	isPartial := func(c record.Contribution) bool { return c.HasEvents && c.Entries.Len() < c.AllEntries }
	return slices.ContainsFunc(record.SourcesOf(recorded.Runs), func(s *record.Source) bool {
		return !s.Unread && slices.ContainsFunc(s.Trees, isPartial)
	})
}
