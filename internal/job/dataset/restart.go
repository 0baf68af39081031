package dataset

import (
	"context"
	"errors"
	"slices"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/record"
	"example.org/root2h5/internal/ranks"
	"example.org/root2h5/internal/store/wholefile"
	"example.org/root2h5/layout"
)

// inputError is a failure to read one input.
type inputError struct {
	source *record.Source
	// scrutiny is that of the tree that was being read.
	scrutiny record.Scrutiny
	error
}

func (e inputError) Unwrap() error { return e.error }

func (e inputError) Is(target error) bool {
	return target == job.ErrBadInput && !job.IsAccessError(e.error)
}

// attributed is a source whose errors are inputErrors, which tells them from those of a sink or a recipe.
type attributed struct {
	events.Source
	to       *record.Source
	scrutiny record.Scrutiny
}

func (a attributed) NewReader(products []int) events.Reader {
	return attributedReader{a.Source.NewReader(products), a.to, a.scrutiny}
}

func (a attributed) Prune(parts events.Parts) events.Source {
	return attributed{events.Prune(a.Source, parts), a.to, a.scrutiny}
}

type attributedReader struct {
	events.Reader
	to       *record.Source
	scrutiny record.Scrutiny
}

func (r attributedReader) Read(b *events.Batch) error {
	err := r.Reader.Read(b)
	if err == nil {
		return nil
	}
	if r.to.Store != "" { // only the reader of a ROOT file names the file itself
		err = wholefile.About(r.to.Name, err)
	}
	return inputError{r.to, r.scrutiny, err}
}

// restartError is a reason for all ranks to start over: an input is bad, or its types were too narrow or not described.
type restartError struct {
	// Source is the index of the input in its run.
	Source int
	Stale  bool
	// Scrutiny is what the stale types had, which may be more than their run's.
	Scrutiny record.Scrutiny
	// HasLenders says that no input is at fault, and that the run has gained class descriptions.
	HasLenders bool
	Reason     string
}

func (e *restartError) Error() string { return e.Reason }

func (e *restartError) Is(target error) bool { return e.Stale && target == events.ErrStaleSchema }

// LookCloser returns the error by which a job asks Retry to read more of the data before it takes the types as certain.
func LookCloser(reason error) error { return &restartError{Stale: true, Reason: reason.Error()} }

// Retry repeats an attempt at a run until that needs no restart. Each time, it leaves out the input that was bad, or
// raises the run's scrutiny.
func (l *Loader) Retry(run *record.Run, attempt func() error) error {
	afresh := func() error {
		l.Close()
		return attempt()
	}
	lookCloser := func(stale error) error {
		restart, ok := errors.AsType[*restartError](stale)
		if !ok {
			return stale // only this rank knows of it
		}
		run.Scrutiny = max(run.Scrutiny, min(restart.Scrutiny, record.CheckFirstEntries))
		return raise(&run.Scrutiny, stale)
	}
	for bad := 0; ; {
		err := batch.Retry(afresh, lookCloser)
		restart, ok := errors.AsType[*restartError](err)
		if !ok || restart.Stale {
			return err
		}
		if restart.HasLenders {
			continue
		}
		bad++
		run.Sources[restart.Source].LeaveOut(restart.Reason)
		// Reading everything first finds all the other bad files at the cost of one more attempt.
		if bad > 1 {
			run.Scrutiny = record.CheckAllEntries
		}
	}
}

// raise goes on to the next level of scrutiny. If there is none, it returns the error that asked for it.
func raise(level *record.Scrutiny, stale error) error {
	if *level == record.CheckAllEntries {
		return stale
	}
	*level++
	return nil
}

// finding is a restart or a difference that one rank has found.
type finding struct {
	Order    int
	Restart  *restartError
	Text     string
	Checksum bool
}

func (f finding) Error() string { return f.Text }

func (f finding) Is(target error) bool {
	return target == job.ErrDifferent || f.Checksum && target == layout.ErrChecksum
}

// Agree takes the outcome of this rank's work on a run. If any rank has found a difference or a reason to start over,
// all get the one with the lowest order. Any other error is returned at once, and ends the job.
func (l *Loader) Agree(ctx context.Context, run *record.Run, order int, outcome error) error {
	var mine []finding
	switch restart, err := l.restartFor(ctx, run, outcome); {
	case restart != nil:
		mine = []finding{{Order: order, Restart: restart}}
	case errors.Is(err, job.ErrDifferent):
		mine = []finding{{Order: order, Text: err.Error(), Checksum: errors.Is(err, layout.ErrChecksum)}}
	case err != nil:
		return err
	}
	all, err := ranks.Pool(ctx, l.Team, mine)
	if err != nil || len(all) == 0 {
		return err
	}
	first := slices.MinFunc(all, func(a, b finding) int { return a.Order - b.Order })
	if first.Restart != nil {
		return first.Restart
	}
	return first
}

// AgreeWithLeader is Agree for work that rank 0 does alone.
func (l *Loader) AgreeWithLeader(ctx context.Context, run *record.Run, work func() error) error {
	var outcome error
	if l.Team.IsLeader() {
		outcome = work()
	}
	return l.Agree(ctx, run, 0, outcome)
}

// restartFor returns the restart that an error calls for, or else nil and the error.
func (l *Loader) restartFor(ctx context.Context, run *record.Run, err error) (*restartError, error) {
	if restart, ok := errors.AsType[*restartError](err); ok {
		return restart, nil
	}
	if err == nil || job.IsAccessError(err) || ctx.Err() != nil {
		return nil, err
	}
	if unstable := l.CheckOpenInputs(); unstable != nil {
		return nil, unstable // which explains whatever else went wrong
	}
	failed, isOfInput := errors.AsType[inputError](err)
	stale := errors.Is(err, events.ErrStaleSchema)
	if isOfInput && (stale || l.SkipBadFiles) {
		index := slices.Index(run.Sources, failed.source)
		return &restartError{Source: index, Stale: stale, Scrutiny: failed.scrutiny, Reason: err.Error()}, nil
	}
	return nil, err
}
