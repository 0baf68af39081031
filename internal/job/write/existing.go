package write

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/input"
	"example.org/root2h5/internal/job/record"
	"example.org/root2h5/internal/ranks"
	"example.org/root2h5/internal/store/output"
	"example.org/root2h5/internal/store/wholefile"
)

// lookAtOutput finds out, before any input is opened, what there is to continue or to refuse to replace.
func (c *conversion) lookAtOutput(ctx context.Context) error {
	c.record = record.Record{Revision: record.Revision, Format: c.Format, Runs: []*record.Run{c.run}}
	_, err := os.Lstat(c.name)
	switch exists := !errors.Is(err, fs.ErrNotExist); {
	case exists && (c.Append || c.Resume && !c.Force):
		if err := c.openExisting(ctx); err != nil {
			return err
		}
	case err == nil && !c.Force:
		return wholefile.Exists(c.name, forceOption)
	}
	if err := checkSerializer(c.Format); err != nil {
		return job.Mark(job.ErrBadOption, err)
	}
	return c.lookAtCheckpoint(ctx)
}

func (c *conversion) openExisting(ctx context.Context) (err error) {
	c.existing, err = input.OpenClaimed(ctx, c.name)
	if err != nil {
		return err
	}
	c.history, err = record.ReadFinished(c.existing)
	if err != nil || !c.Append {
		return err
	}
	if c.history.Runs[0].Arranges() {
		return job.Errorf(job.ErrBadOption, "%s is shuffled or split, so nothing can be appended to it; convert all the inputs in one run", c.name)
	}
	if err := c.CheckAppendable(c.name, c.history.Format); err != nil {
		return job.Mark(job.ErrBadOption, err)
	}
	c.Format = c.history.Format
	c.record = record.Record{Revision: c.history.Revision, Format: c.Format, Runs: append(slices.Clone(c.history.Runs), c.run)}
	c.run.FirstRevision = c.history.Revision == 0
	c.run.Scrutiny = max(c.run.Scrutiny, record.CheckFirstEntries)
	c.record.Extends, err = ranks.FromLeader(ctx, c.team, func() (string, error) {
		return wholefile.Stamp(c.name), job.DifferentIfAltered(c.name, c.existing.Conversion.HDF5.CheckContinuable())
	})
	return err
}

func (c *conversion) lookAtCheckpoint(ctx context.Context) error {
	unfinished := readCheckpoint(ctx, c.output.Unfinished())
	switch {
	case unfinished == nil && !c.Force && isLibraryCheckpoint(ctx, c.output.Unfinished()):
		return fmt.Errorf("%s was begun by another program and not finished; removing %s starts over", c.name, c.output.Unfinished())
	case unfinished == nil:
	case c.Resume:
		last := unfinished.Runs[len(unfinished.Runs)-1]
		if len(last.Sources) != len(c.run.Sources) {
			return c.errOtherJob()
		}
		c.resumed = unfinished
		c.run.Scrutiny = last.Scrutiny
		for i, s := range last.Sources {
			if s.IsStillBad(c.run.Sources[i]) {
				c.run.Sources[i].LeaveOut(s.Bad)
			}
		}
	case unfinished.Checkpoint.HasProgress() && !c.Force:
		return fmt.Errorf("%s was begun and not finished; Options.Resume continues it, and removing %s starts over", c.name, c.output.Unfinished())
	}
	return nil
}

// readCheckpoint returns the record of an unfinished output, or nil if there is none or it never reached a checkpoint.
func readCheckpoint(ctx context.Context, name string) *record.Record {
	if name == "" {
		return nil
	}
	f, err := input.OpenClaimed(ctx, name)
	if err != nil {
		return nil
	}
	defer f.Close()
	r, err := record.Read(f)
	if err != nil || f.Conversion.HDF5 == nil || f.Conversion.HDF5.CheckContinuable() != nil {
		return nil
	}
	if r.Checkpoint != nil {
		return r
	}
	// All was written, and only its name is missing.
	if f.Size < smallJob && len(r.Runs) > 1 {
		return nil // an append that is quickly done again is no reason to hold up the others
	}
	r.Checkpoint = &record.Checkpoint{Tree: len(r.Trees)}
	return r
}

// isLibraryCheckpoint reports whether an unfinished output holds work that a user of the library can resume.
func isLibraryCheckpoint(ctx context.Context, name string) bool {
	if name == "" {
		return false
	}
	f, err := input.OpenClaimed(ctx, name)
	if err != nil {
		return false
	}
	defer f.Close()
	_, err = f.Conversion.Meta(output.CheckpointName)
	return err == nil
}

func (c *conversion) errOtherJob() error {
	return fmt.Errorf("%s was begun with other inputs or options, so it cannot be resumed; removing %s starts over", c.name, c.output.Unfinished())
}
