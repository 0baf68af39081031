package convert

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/store/wholefile"
)

// finishedAlready returns a summary if the job that is to be resumed was killed only after it had done its work.
func (c *converter) finishedAlready(ctx context.Context) (*Summary, error) {
	if !c.Resume || c.existing == nil {
		return nil, nil
	}
	finished, err := fromLeader(ctx, c.job.team, func() (bool, error) { return c.findOwnRun(ctx) })
	if !finished || err != nil {
		return nil, err
	}
	d, err := datasetOf(c.existing, c.history)
	if err != nil {
		return nil, err
	}
	summary := d.summarize(c.existing.storage, c.history.Runs...)
	summary.FinishedBefore = true
	return summary, nil
}

// findOwnRun reports whether the output has this run. Unless the job may append, it is an error if not.
func (c *converter) findOwnRun(ctx context.Context) (bool, error) {
	sameFormat := c.existing.stored.layout == c.Layout && c.history.equal(c.format()) &&
		c.existing.stored.serializer.orDefault() == c.Serializer.orDefault()
	refusal := fmt.Errorf("%s is finished, and was made with other inputs or options; --force replaces it", c.output)
	for _, r := range c.history.Runs {
		if !sameFormat || r.options() != c.current.options() || len(r.Sources) != len(c.current.Sources) {
			continue
		}
		other, err := c.firstOtherInput(ctx, r)
		if err != nil || other < 0 {
			return err == nil, err
		}
		if name := r.Sources[other].Name; name == c.current.Sources[other].Name {
			refusal = fmt.Errorf("%s is finished, and its input %s has changed since; --force replaces it", c.output, name)
		}
	}
	if c.Append {
		return false, nil
	}
	return false, refusal
}

// firstOtherInput returns the index of an input that has other content than a recorded run's had, or -1.
func (c *converter) firstOtherInput(ctx context.Context, r *run) (int, error) {
	var uncertain []int
	for i, recorded := range r.Sources {
		same, certain, err := c.compareInput(ctx, recorded, c.current.Sources[i])
		if !same || err != nil {
			return i, err
		}
		if !certain {
			uncertain = append(uncertain, i)
		}
	}
	if len(uncertain) > 0 && len(c.history.Runs) == 1 {
		inputs := mapped(c.current.Sources, func(s *source) string { return s.location })
		_, err := Verify(ctx, inputs, c.output, Resources{Memory: c.Memory, Threads: c.Threads})
		if errors.Is(err, ErrDifferent) {
			return uncertain[0], nil
		}
		return -1, err
	}
	// The inputs of the other runs are not at hand, so only this run's events can be compared.
	for _, i := range uncertain {
		found, err := c.job.findRows(ctx, c.existing, r.Sources[i], c.current.Sources[i].location, events.All.End)
		if found.different > 0 || err != nil {
			return i, err
		}
	}
	return -1, nil
}

// compareInput compares a file with the record of one. That is not certain if the file has been written to or copied
// since, and its identity leaves out some of its bytes.
func (c *converter) compareInput(ctx context.Context, recorded, given *source) (same, certain bool, err error) {
	if recorded.isBad() && recorded.isAsItWas(given) {
		return true, true, nil
	}
	in, err := openROOT(ctx, given.location, c.Recover)
	if _, isAccess := errors.AsType[accessError](err); isAccess {
		return false, false, err
	}
	if err != nil {
		return recorded.isBad() && recorded.Name == given.Name, true, nil
	}
	defer in.Close()
	id, err := in.identity()
	untouched := recorded.Stamp != "" && recorded.Stamp == in.stamp
	return recorded.admits(id), untouched || recorded.coversAllBytes(), err
}

// isAsItWas reports whether nobody has mended a bad file since it was recorded, as far as its stamp tells.
func (s *source) isAsItWas(given *source) bool {
	return s.Name == given.Name && (s.run.isOfFirstRevision() || s.Stamp == wholefile.Stamp(given.location))
}

// adoptCheckpoint takes over what the run that is being resumed knew of its inputs. It reports whether one of them has
// been written to or copied since, so that only their values can show that they are the same.
func (c *converter) adoptCheckpoint(resumed *record) (uncertain bool) {
	for i, before := range resumed.Runs[len(resumed.Runs)-1].Sources {
		s := c.current.Sources[i]
		uncertain = uncertain || !s.isBad() && s.Stamp != before.Stamp && !s.coversAllBytes()
		s.Stamp = before.Stamp // so that the next run to resume knows it too
		s.Skipped = slices.Clone(before.Skipped)
	}
	return uncertain
}
