package convert

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"

	"example.org/root2h5/connector"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/store/eventid"
	"example.org/root2h5/internal/store/wholefile"
	"example.org/root2h5/layout"
)

// Convert writes ROOT files, given by path or URL, as one HDF5 file or npy directory, with their events in order.
// The output appears whole or not at all. Of several ranks, each calls it alike, and only rank 0 gets the summary.
func Convert(ctx context.Context, inputs []string, output string, options Options) (*Summary, error) {
	if err := options.check(inputs, output); err != nil {
		return nil, err
	}
	return onRanks(ctx, options.Resources, func(ctx context.Context, t team, r Resources) (*Summary, error) {
		c := &converter{
			Options: options, job: &job{Resources: r, team: t, skipBad: options.SkipBadFiles, lifetime: ctx},
			output: output, current: newRun(inputs, options),
		}
		c.Resources = r
		summary, err := c.convert(ctx)
		if cause, ok := errors.AsType[wholefile.WriteError](err); ok {
			err = cause.Unwrap()
		}
		if err != nil && c.saved {
			err = ResumableError{err}
		}
		return summary, err
	})
}

// ResumableError is the failure of a conversion that has left a checkpoint.
type ResumableError struct{ Err error }

func (e ResumableError) Error() string {
	return e.Err.Error() + "; the same command with --resume continues from the last checkpoint"
}

func (e ResumableError) Unwrap() error { return e.Err }

// converter is one rank's state during Convert.
type converter struct {
	Options
	job    *job
	output string
	// record is what the output is to say, and current is its last run.
	record  record
	current *run
	// existing is the output, if this run appends to it or may have finished it already, and history its record.
	existing *input
	history  *record
	// resumed is the record of the checkpoint to continue from, until that has been tried.
	resumed *record
	// claim is rank 0's hold on an HDF5 output. keepPartial says that its partial file is an earlier run's.
	claim       *wholefile.Claim
	keepPartial bool
	out         destination
	// mustCompare says that an input of the resumed job may have changed in a way that only its values show.
	mustCompare bool
	// eventTree is the path of the first tree of events.
	eventTree []string
	stepIDs   eventid.Reader // of the step that is being written
	lossy     []layout.LossyProduct
	// midTree says that the tree that is being written has more to come after the next checkpoint.
	midTree bool
	// saved says that the unfinished output has a checkpoint that is worth keeping.
	saved bool
	// wasResumed says that it went on from one.
	wasResumed bool
	trace      connector.Trace
}

func (c *converter) convert(ctx context.Context) (summary *Summary, err error) {
	defer c.release()
	if err := c.lookAtOutput(ctx); err != nil {
		return nil, err
	}
	if err := c.chooseSerializer(); err != nil {
		return nil, err
	}
	if finished, err := c.finishedAlready(ctx); finished != nil || err != nil {
		return finished, err
	}
	err = c.job.persevere(c.current, func() (err error) {
		summary, err = c.attempt(ctx)
		return err
	})
	return summary, err
}

func (c *converter) release() {
	if c.out != nil {
		c.out.release()
	}
	if c.existing != nil {
		c.existing.Close()
	}
	if c.claim != nil {
		c.claim.Release(c.saved || c.keepPartial)
	}
}

func (c *converter) attempt(ctx context.Context) (*Summary, error) {
	d, err := c.startingPoint()
	if err != nil {
		return nil, err
	}
	if err := c.job.surveyRun(ctx, d, c.current); err != nil {
		return nil, err
	}
	if err := c.planLosses(d); err != nil {
		return nil, err
	}
	if err := c.arrange(d); err != nil {
		return nil, err
	}
	c.record.Job = c.digest(d)
	c.eventTree = d.eventTree()
	w := &writing{converter: c, dataset: d}
	if err := w.begin(ctx); err != nil {
		return nil, err
	}
	if err := w.run(ctx); err != nil {
		return nil, err
	}
	written, err := c.out.written(ctx)
	if err != nil {
		return nil, err
	}
	if err := c.checkWritten(ctx, d, written); err != nil {
		return nil, err
	}
	summary := d.summarize(written, c.current)
	if err := c.noteHEPCCE(summary, written); err != nil {
		return nil, err
	}
	summary.Stages = c.trace.Stages()
	summary.Resumed = c.wasResumed
	err = c.commit(ctx)
	c.saved = c.saved && err != nil
	return summary, err
}

// checkWritten makes sure that the inputs are still what was read and, if need be, compares every value.
func (c *converter) checkWritten(ctx context.Context, d *dataset, written *storage) (err error) {
	if c.Verify || c.mustCompare {
		err = c.job.compare(ctx, d, c.current, written)
	}
	if errors.Is(err, ErrDifferent) {
		c.saved = false
		if c.mustCompare {
			err = fmt.Errorf("an input has changed since the checkpoint of %s, which is now removed: %s", c.output, err.Error())
		}
	}
	if changed := c.job.checkInputs(); changed != nil {
		c.saved = false
		return changed
	}
	return err
}

// commit gives the output its name, once no other handle is open on it or on the file that it replaces, as Windows needs.
// Whatever happens after that, the job has succeeded.
func (c *converter) commit(ctx context.Context) error {
	if c.existing != nil {
		c.existing.Close()
	}
	if !c.job.team.leads() {
		c.out.release()
	}
	if err := c.job.team.lead(ctx, c.out.sync); err != nil {
		return err
	}
	committed := false
	err := c.job.team.lead(ctx, func() error {
		if err := ctx.Err(); err != nil {
			return err
		}
		err := c.out.commit()
		committed = err == nil
		return err
	})
	if committed {
		return nil
	}
	return err
}

// begin opens the store: anew, at the end of the existing output, or at the checkpoint that is being resumed.
func (w *writing) begin(ctx context.Context) (err error) {
	resumed := w.resumed
	if resumed != nil && resumed.Job != w.record.Job {
		return w.errOtherJob()
	}
	if resumed != nil && resumed.Extends != w.record.Extends {
		resumed = nil // it has copied an output that has been edited since
	}
	grows := w.Append && w.existing != nil && w.dataset.fitsExisting()
	if err := w.chooseDestination(ctx, grows); err != nil {
		return err
	}
	w.resumed = nil
	w.saved = false
	w.wasResumed = false
	w.keepPartial = false
	w.mustCompare = false
	if grows {
		w.dataset.skipExisting()
	}
	if resumed == nil || !w.out.canCheckpoint() {
		w.store, err = w.traced(w.out.start(ctx))
		return err
	}
	w.at = *resumed.Checkpoint
	if w.at.hasProgress() {
		w.saved = true
		w.wasResumed = true
		w.mustCompare = w.adoptCheckpoint(resumed)
	}
	w.store, err = w.traced(w.out.reopen(ctx))
	return err
}

func (c *converter) errOtherJob() error {
	return fmt.Errorf("%s was begun with other inputs or options, so it cannot be resumed; removing %s starts over",
		c.output, c.partialName(c.output))
}

func (c *converter) traced(store events.StoreWriter, err error) (events.StoreWriter, error) {
	if err != nil || c.SkipStages {
		return store, err
	}
	return c.trace.Writer("write", store), nil
}

// digest stands for all that decides what the output holds, and where its steps are.
func (c *converter) digest(d *dataset) string {
	sum := sha256.New()
	// Nothing here can fail to be encoded.
	_ = json.NewEncoder(sum).Encode([]any{
		c.current.options(), c.SkipBadFiles, c.Compounds, c.layout().Layout, c.layout().Compression, c.Chunk, c.Lossy,
		c.Serializer.orDefault(),
		mapped(sourcesOf(c.record.Runs), func(s *source) identity { return s.identity }),
		mapped(d.trees, func(t *mergedTree) int { return len(t.steps()) }),
	})
	return fmt.Sprintf("%x", sum.Sum(nil))
}
