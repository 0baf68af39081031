package dataset

import (
	"context"
	"errors"
	"slices"

	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/input"
	"example.org/root2h5/internal/job/record"
	"example.org/root2h5/internal/parallel"
	"example.org/root2h5/internal/ranks"
	"example.org/root2h5/internal/root/edm"
	"example.org/root2h5/rootio"
	"example.org/root2h5/schema"
)

// A file that does not describe a class may borrow the description. The lenders of a run are the files that its options
// name, those of the earlier runs and, once some input is found to lack a description, all the inputs. The output holds
// the lenders' descriptions, so a run that is repeated from the record opens none of them.

const lendingOption = "Options.StreamersFrom"

// borrow gives a run the lenders that are known before its survey.
func (m *merger) borrow(ctx context.Context) error {
	run := m.run
	if run.Lending == record.NotBegun && !run.IsRecorded {
		if err := m.addNamedLenders(ctx); err != nil {
			return err
		}
		for _, earlier := range m.earlierRuns {
			run.AddLenders(earlier.Lenders...)
		}
		run.Lending = record.FromOptions
	}
	for _, lender := range run.Lenders {
		if err := lender.Parse(); err != nil {
			return err
		}
		m.Streamers[lender.Streamers] = lender.Data
	}
	return nil
}

func (m *merger) addNamedLenders(ctx context.Context) error {
	for _, location := range m.run.Selection.StreamersFrom {
		if m.run.FirstRevision {
			return job.Errorf(job.ErrBadOption, "%s cannot change the types of an output that the first release made", lendingOption)
		}
		lender, err := input.ReadLender(ctx, location, input.Options{})
		switch {
		case job.IsAccessError(err):
			return err
		case err != nil:
			return job.Errorf(job.ErrBadOption, "%s: %w", lendingOption, err)
		case lender.Data == nil:
			return job.Errorf(job.ErrBadOption, "%s: %s is not a ROOT file that describes classes", lendingOption, lender.Name)
		}
		m.run.AddLenders(lender)
	}
	return nil
}

// borrowFromInputs makes lenders of all the inputs if some of the surveys lack descriptions, and then asks for a restart.
func (m *merger) borrowFromInputs(ctx context.Context, surveys []survey) error {
	run := m.run
	if !m.mayBorrowFromInputs() || !slices.ContainsFunc(surveys, survey.lacksDescriptions) {
		return nil
	}
	run.Lending = record.FromInputs
	found, err := m.readLenders(ctx)
	if err != nil {
		return err
	}
	for _, s := range record.SourcesOf(m.earlierRuns) {
		found = append(found, &input.Lender{Name: s.Name, Streamers: s.Streamers, KeyLength: s.StreamersKeyLen, Data: m.Streamers[s.Streamers]})
	}
	// A file that is damaged is reported by its own survey.
	found = slices.DeleteFunc(found, func(l *input.Lender) bool { return l.Data == nil })
	found = slices.DeleteFunc(input.DistinctLenders(found), func(l *input.Lender) bool { return l.Parse() != nil })
	if len(found) < 2 && !slices.ContainsFunc(surveys, func(s survey) bool { return s.NeedsLenders }) {
		return nil // all describe the same classes
	}
	run.AddLenders(found...)
	return &restartError{HasLenders: true, Reason: "the inputs lend each other class descriptions"}
}

func (m *merger) mayBorrowFromInputs() bool {
	isAlone := len(m.run.Sources) == 1 && len(m.earlierRuns) == 0
	return m.run.Lending == record.FromOptions && !m.run.FirstRevision && !isAlone
}

// mayLendersMend reports whether a failure to plan an input may go away once the inputs lend to each other.
func (m *merger) mayLendersMend(err error) bool {
	return m.mayBorrowFromInputs() && (errors.Is(err, edm.ErrUndecoded) || errors.Is(err, job.ErrBadOption) && isAboutUndescribed(err))
}

// isAboutUndescribed reports whether an error quotes the reason of a value that is opaque for want of a description.
func isAboutUndescribed(err error) bool {
	return err != nil && rootio.LacksDescription(schema.OpaqueBecause(err.Error()))
}

// readLenders returns the distinct descriptions of each rank's share of the inputs.
func (m *merger) readLenders(ctx context.Context) ([]*input.Lender, error) {
	var mine []*input.Lender
	share := ranks.Share(m.Team, m.run.Sources, func(*record.Source) int64 { return 1 })
	for sources := range slices.Chunk(share, m.filesAtOnce()) {
		read := make([]*input.Lender, len(sources))
		err := parallel.Each(len(sources), len(sources), func(i int) error {
			if sources[i].IsBad() {
				return nil
			}
			lender, err := input.ReadLender(ctx, sources[i].Location, input.Options{Recover: m.run.Selection.Recover})
			if job.IsAccessError(err) {
				return err
			}
			read[i] = lender
			return ctx.Err()
		})
		if err != nil {
			return nil, err
		}
		mine = input.DistinctLenders(append(mine, slices.DeleteFunc(read, func(l *input.Lender) bool { return l == nil })...))
	}
	return ranks.Pool(ctx, m.Team, mine)
}

func (s survey) lacksDescriptions() bool {
	if s.Source.Store != "" {
		return false // a conversion is decoded as far as it will be
	}
	for _, t := range s.Trees {
		for _, p := range t.Schema.Products {
			for _, part := range p.Type.All() {
				if rootio.LacksDescription(part) {
					return true
				}
			}
		}
	}
	return s.NeedsLenders
}
