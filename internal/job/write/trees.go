package write

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/dataset"
	"example.org/root2h5/internal/job/input"
	"example.org/root2h5/internal/job/record"
	"example.org/root2h5/internal/job/verify"
	"example.org/root2h5/internal/recipe/shape"
	"example.org/root2h5/internal/store/eventid"
	"example.org/root2h5/internal/store/output"
	"example.org/root2h5/layout"
)

// writer is one attempt to write a dataset.
type writer struct {
	*conversion
	dataset *dataset.Dataset
	// grows says that the existing output takes the new rows as it is.
	grows bool
	store events.StoreWriter
	meter *dataset.Meter
	// at is how far the writing has got, and midTree says that the tree at the next checkpoint has more rows to come.
	at      record.Checkpoint
	midTree bool
	// due is when the next checkpoint is, and interval the time from the last.
	due      time.Time
	interval time.Duration
	// resumed says that it goes on from a checkpoint. mustCompare says that an input may have changed since, in a way
	// that only its values show.
	resumed, mustCompare bool
	// stepIDs gives HEP-CCE's IDs for the step that is being written.
	stepIDs eventid.Reader
}

// Checkpoints cost time and dead space, so they start early and then grow rarer.
const (
	firstCheckpoint  = 5 * time.Second
	rarestCheckpoint = 2 * time.Minute
	// smallJob is the stored bytes below which not even the start of a job is worth a checkpoint.
	smallJob = 32 << 20
)

// begin opens the store: anew, at the end of the existing output, or at the checkpoint that is being resumed.
func (w *writer) begin(ctx context.Context) error {
	unfinished := w.conversion.resumed
	if unfinished != nil && unfinished.Job != w.record.Job {
		return w.errOtherJob()
	}
	// A checkpoint is of no use if it has copied an output that has been edited since.
	plan := output.Plan{Options: w.fileOptions(), Grows: w.grows, Resumes: unfinished != nil && unfinished.Extends == w.record.Extends}
	if w.existing != nil {
		plan.Existing = w.existing.Conversion.HDF5
	}
	if w.grows {
		w.dataset.SkipExisting()
	}
	w.conversion.resumed = nil
	if !plan.Resumes {
		w.checkpoint = noCheckpoint
	}
	if err := w.use(w.output.Begin(ctx, plan)); err != nil {
		return err
	}
	w.checkpoint = noCheckpoint
	if plan.Resumes && w.output.CanCheckpoint() && unfinished.Checkpoint.HasProgress() {
		w.resume(unfinished)
	}
	return nil
}

// fileOptions returns how an HDF5 file is written.
func (w *writer) fileOptions() layout.Options {
	options := w.layoutOptions()
	options.EventTree = w.dataset.EventTree()
	options.Lossy = lossyProducts(w.dataset)
	if w.isForHEPCCE() {
		options.EventIDs = func(rows events.Range) ([]uint64, eventid.Lumi, error) { return w.stepIDs(rows) }
	}
	// A tree that is being closed may get more rows. Who appends once is likely to again.
	options.WillContinue = func() bool { return w.Append || w.midTree }
	return options
}

// use makes a newly opened store the one to write to.
func (w *writer) use(store events.StoreWriter, err error) error {
	w.store = store
	if file, ok := store.(output.AttributeWriter); ok && err == nil {
		err = file.SetAttributes(w.dataset.Attributes)
	}
	if err == nil && !w.SkipStages {
		w.store = w.trace.Writer("write", store)
	}
	return err
}

// resume takes over the place of a checkpoint, and what its run knew of the inputs.
func (w *writer) resume(unfinished *record.Record) {
	w.at = *unfinished.Checkpoint
	w.resumed = true
	w.checkpoint = ownCheckpoint
	for i, before := range unfinished.Runs[len(unfinished.Runs)-1].Sources {
		s := w.run.Sources[i]
		if !s.IsBad() && s.Stamp != before.Stamp && !s.IsConclusive() {
			w.mustCompare = true
		}
		s.Stamp = before.Stamp // so that the next run to resume knows it too
		s.Skipped = slices.Clone(before.Skipped)
	}
}

func (w *writer) writeAll(ctx context.Context) error {
	w.meter = w.dataset.NewMeter()
	w.interval = cmp.Or(w.Checkpoint, firstCheckpoint)
	w.due = time.Now().Add(w.interval)
	w.record.Trees = w.dataset.Record()
	if !w.resumed {
		if err := w.writeStart(ctx); err != nil {
			return err
		}
	}
	for i, t := range w.dataset.Trees {
		steps := t.Steps()
		if i < w.at.Tree {
			w.meter.Skip(steps)
			continue
		}
		done := min(len(steps), w.at.Step)
		w.meter.Skip(steps[:done])
		if err := w.writeTree(ctx, t, steps[done:]); err != nil {
			return err
		}
		w.at = record.Checkpoint{Tree: i + 1}
	}
	for _, name := range slices.Sorted(maps.Keys(w.dataset.Streamers)) {
		w.store.SetMeta(name, w.dataset.Streamers[name])
	}
	return w.close(nil)
}

// writeStart writes what comes before the trees.
func (w *writer) writeStart(ctx context.Context) error {
	// The first checkpoint holds nothing but the job's digest, by which a run that resumes notices a change.
	if w.output.CanCheckpoint() && (w.meter.Total > smallJob || w.Checkpoint > 0) {
		if err := w.takeCheckpoint(ctx); err != nil {
			return err
		}
	}
	// Objects go first, so that two that cannot be summed end the job before the long work on the trees.
	return w.loader.AgreeWithLeader(ctx, w.run, func() error { return w.dataset.EachObject(ctx, w.store.AddObject) })
}

func (w *writer) close(at *record.Checkpoint) error {
	w.record.Checkpoint = at
	if err := w.record.Write(w.store); err != nil {
		return err
	}
	return w.store.Close()
}

// takeCheckpoint completes the file as far as it goes, and opens it again.
func (w *writer) takeCheckpoint(ctx context.Context) error {
	if err := w.loader.CheckOpenInputs(); err != nil {
		return err
	}
	if err := w.close(&w.at); err != nil {
		return err
	}
	if w.at.HasProgress() {
		w.checkpoint = ownCheckpoint
		w.interval = cmp.Or(w.Checkpoint, min(2*w.interval, rarestCheckpoint))
	}
	err := w.use(w.output.Continue(ctx))
	w.due = time.Now().Add(w.interval)
	return err
}

// writeTree writes steps a window at a time, with a checkpoint whenever one is due.
func (w *writer) writeTree(ctx context.Context, t *dataset.Tree, steps []dataset.Step) error {
	for {
		sink, err := w.store.AddTree(t.Schema())
		if err != nil {
			return err
		}
		var rows int64
		for due := false; !due && len(steps) > 0; {
			n := w.windowLength(steps)
			added, err := w.writeWindow(ctx, t, sink, steps[:n])
			if err != nil {
				return err
			}
			rows += added
			steps = steps[n:]
			w.at.Step += n
			// The rows of a sink are in rank order, so ranks cannot put a second window in it.
			due = w.team.Size() > 1 || time.Now().After(w.due)
		}
		w.midTree = len(steps) > 0
		if err := sink.Close(rows); err != nil || len(steps) == 0 {
			return err
		}
		if err := w.takeCheckpoint(ctx); err != nil {
			return err
		}
	}
}

// windowLength returns how many steps to take at once: about a second's work for each few seconds between checkpoints.
// Ranks keep their share of a window in a spool, and so need it bounded.
func (w *writer) windowLength(steps []dataset.Step) int {
	const bytesEachSecond, largestSpool = 128 << 20, 1 << 30
	if !w.output.CanCheckpoint() {
		return len(steps)
	}
	// Only what all ranks agree on may count here, which their threads are not.
	room := min(largestSpool, w.interval.Seconds()*bytesEachSecond) * float64(w.team.Size())
	if w.team.Size() == 1 { // it has no spool, and all its threads wait at the end of a window
		room = w.interval.Seconds() * bytesEachSecond * float64(max(1, w.ThreadCount()/2))
	}
	n := 0
	for n < len(steps) && (room > 0 || n < w.team.Size()) {
		room -= float64(steps[n].Bytes)
		n++
	}
	return n
}

// writeWindow writes this rank's share of some steps, and returns its number of rows.
func (w *writer) writeWindow(ctx context.Context, t *dataset.Tree, sink events.Sink, window []dataset.Step) (int64, error) {
	var rows atomic.Int64
	var err error
	bundles := t.Bundles()
	_, sink = shape.Bundle(t, sink, bundles)
	for steps := range slices.Chunk(dataset.ExactShare(w.team, window), w.stepsAtOnce()) {
		err = batch.CopyLinks(ctx, sink, len(steps), func(i int) (batch.Link, error) {
			link, err := w.openStep(ctx, t, steps[i])
			if err != nil {
				return link, err
			}
			link.Source, _ = shape.Bundle(link.Source, nil, bundles)
			if steps[i].Share.From == 0 { // of the ranks that divide a step, the first counts it
				rows.Add(link.Source.Schema().Entries)
			}
			return link, nil
		}, w.Pipeline())
		if err != nil {
			break
		}
	}
	return rows.Load(), w.loader.Agree(ctx, w.run, 0, err)
}

// stepsAtOnce returns how many steps may overlap. The IDs for HEP-CCE's reader are those of one step at a time.
func (w *writer) stepsAtOnce() int {
	if w.isForHEPCCE() {
		return 1
	}
	return math.MaxInt
}

func (w *writer) openStep(ctx context.Context, t *dataset.Tree, step dataset.Step) (batch.Link, error) {
	link, err := t.Link(ctx, step, w.meter)
	if err != nil {
		return link, err
	}
	if err := w.identifyStep(ctx, t, step, link.Source); err != nil {
		link.Close()
		return link, err
	}
	if !w.SkipStages {
		link.Source = w.trace.Source("read", link.Source)
	}
	return link, nil
}

// checkWritten makes sure that the inputs are still what was read and, if need be, compares every value.
func (w *writer) checkWritten(ctx context.Context, written *input.Storage) (err error) {
	if w.Verify || w.mustCompare {
		err = verify.Compare(ctx, w.dataset, w.run, written)
	}
	if w.mustCompare && errors.Is(err, job.ErrDifferent) {
		err = job.Errorf(job.ErrInputChanged, "an input has changed since the checkpoint of %s, which is now removed: %s", w.name, err.Error())
	}
	err = cmp.Or(w.loader.CheckInputs(), err)
	if errors.Is(err, job.ErrDifferent) || errors.Is(err, job.ErrInputChanged) {
		w.checkpoint = noCheckpoint // it has wrong values
	}
	return err
}
