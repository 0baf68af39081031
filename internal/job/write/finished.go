package write

import (
	"context"
	"errors"
	"fmt"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/input"
	"example.org/root2h5/internal/job/record"
	"example.org/root2h5/internal/job/verify"
	"example.org/root2h5/internal/ranks"
)

// finishedAlready returns a result if the job that is to be resumed was killed only after it had done its work.
func (c *conversion) finishedAlready(ctx context.Context) (*Result, error) {
	if !c.Resume || c.existing == nil {
		return nil, nil
	}
	finished, err := ranks.FromLeader(ctx, c.team, func() (bool, error) { return c.findOwnRun(ctx) })
	if !finished || err != nil {
		return nil, err
	}
	d, err := c.loader.Existing(c.existing, c.history)
	if err != nil {
		return nil, err
	}
	return &Result{Result: *verify.NewResult(d, c.existing), FinishedBefore: true}, nil
}

// findOwnRun reports whether the output has this run. Unless the job may append, it is an error if not.
func (c *conversion) findOwnRun(ctx context.Context) (bool, error) {
	refusal := fmt.Errorf("%s is finished, and was made with other inputs or options; %s replaces it", c.name, forceOption)
	for _, run := range c.history.Runs {
		if len(run.Sources) != len(c.run.Sources) || c.history.SettingsOf(run).Key() != c.Key() {
			continue
		}
		other, err := c.firstOtherInput(ctx, run)
		if err != nil || other < 0 {
			return err == nil, err
		}
		if name := run.Sources[other].Name; name == c.run.Sources[other].Name {
			refusal = job.Errorf(job.ErrInputChanged, "%s is finished, and its input %s has changed since; %s replaces it", c.name, name, forceOption)
		}
	}
	if c.Append {
		return false, nil
	}
	return false, refusal
}

// firstOtherInput returns the index of an input that has other content than a recorded run's had, or -1.
func (c *conversion) firstOtherInput(ctx context.Context, run *record.Run) (int, error) {
	var uncertain []int
	for i, recorded := range run.Sources {
		same, certain, err := c.compareInput(ctx, recorded, c.run.Sources[i])
		if !same || err != nil {
			return i, err
		}
		if !certain {
			uncertain = append(uncertain, i)
		}
	}
	if len(uncertain) > 0 && len(c.history.Runs) == 1 {
		inputs := job.Map(c.run.Sources, func(s *record.Source) string { return s.Location })
		_, err := verify.AgainstOpen(ctx, ranks.Team{}, c.Resources, inputs, c.existing)
		if errors.Is(err, job.ErrDifferent) {
			return uncertain[0], nil
		}
		return -1, err
	}
	// The inputs of the other runs are not at hand, so only this run's events can be compared.
	for _, i := range uncertain {
		found, err := c.loader.CompareWithRows(ctx, c.run.Sources[i].Location, c.existing, run.Sources[i], events.All.End)
		if found.Different > 0 || err != nil {
			return i, err
		}
	}
	return -1, nil
}

// compareInput compares a file with the record of one. That is not certain if the file has been written to or copied
// since, and its identity leaves out some of its bytes.
func (c *conversion) compareInput(ctx context.Context, recorded, given *record.Source) (same, certain bool, err error) {
	if recorded.IsStillBad(given) {
		return true, true, nil
	}
	f, err := input.Open(ctx, given.Location, input.Options{Recover: c.Selection.Recover})
	if job.IsAccessError(err) {
		return false, false, err
	}
	if err != nil {
		return recorded.IsBad() && recorded.Name == given.Name, true, nil
	}
	defer f.Close()
	id, err := f.Identity()
	untouched := recorded.Stamp != "" && recorded.Stamp == f.Stamp
	return recorded.Matches(id), untouched || recorded.IsConclusive(), err
}
