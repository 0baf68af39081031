package convert

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
)

// checkpoint says how far an unfinished output has got.
type checkpoint struct {
	// Tree is the one that is being written, and Step its first that has not been.
	Tree int `json:"tree"`
	Step int `json:"step"`
}

func (c *checkpoint) hasProgress() bool { return c != nil && c.Tree+c.Step > 0 }

// writing is one attempt to write a dataset.
type writing struct {
	*converter
	dataset *dataset
	store   events.StoreWriter
	meter   *meter
	at      checkpoint
	// due is when the next checkpoint is, and interval the time from the last.
	due      time.Time
	interval time.Duration
}

// Checkpoints cost time and dead space, so they start early and then grow rarer.
const (
	firstCheckpoint  = 5 * time.Second
	rarestCheckpoint = 2 * time.Minute
	// smallJob is the stored bytes below which not even the start of a job is worth a checkpoint.
	smallJob = 32 << 20
)

func (w *writing) run(ctx context.Context) error {
	w.meter, w.interval = w.job.newMeter(w.dataset), cmp.Or(w.Checkpoint, firstCheckpoint)
	w.due, w.record.Trees = time.Now().Add(w.interval), w.dataset.describe()
	// The first checkpoint holds nothing but the job's digest, by which --resume notices a change.
	if !w.at.hasProgress() && w.out.canCheckpoint() && (w.meter.total > smallJob || w.Checkpoint > 0) {
		if err := w.checkpoint(ctx); err != nil {
			return err
		}
	}
	// Objects go first, so that two that cannot be summed end the job before the long work on the trees.
	if !w.at.hasProgress() {
		if err := w.writeObjects(ctx); err != nil {
			return err
		}
	}
	for i, t := range w.dataset.trees {
		steps := t.steps()
		done := len(steps)
		if i == w.at.Tree {
			done = min(done, w.at.Step)
		}
		for _, s := range steps[:done] {
			w.meter.done.Add(s.stored)
		}
		if i < w.at.Tree {
			continue
		}
		if err := w.writeTree(ctx, t, steps[done:]); err != nil {
			return err
		}
		w.at.Tree = i + 1
		w.at.Step = 0
	}
	for _, name := range slices.Sorted(maps.Keys(w.dataset.streamers)) {
		w.store.SetMeta(name, w.dataset.streamers[name])
	}
	return w.close(nil)
}

// writeObjects has rank 0 write the objects. The other ranks know of none.
func (w *writing) writeObjects(ctx context.Context) (err error) {
	if w.job.team.leads() {
		err = w.job.eachObject(ctx, w.dataset, w.store.AddObject)
	}
	return w.agreeOnSetback(ctx, err)
}

// agreeOnSetback takes the outcome of this rank's work, and returns the first setback of any rank.
func (w *writing) agreeOnSetback(ctx context.Context, outcome error) error {
	back, err := w.job.setbackFor(ctx, w.current, outcome)
	if err != nil {
		return err
	}
	var mine []*setback
	if back != nil {
		mine = append(mine, back)
	}
	all, err := pool(ctx, w.job.team, mine)
	if err == nil && len(all) > 0 {
		return all[0]
	}
	return err
}

func (w *writing) close(at *checkpoint) error {
	w.record.Checkpoint = at
	if err := w.record.write(w.store); err != nil {
		return err
	}
	return w.store.Close()
}

// checkpoint completes the file as far as it goes, and opens it again.
func (w *writing) checkpoint(ctx context.Context) (err error) {
	if err := w.job.checkOpen(); err != nil {
		return err
	}
	if err := w.close(&w.at); err != nil {
		return err
	}
	w.saved = w.at.hasProgress()
	if w.saved && w.Checkpoint == 0 {
		w.interval = min(2*w.interval, rarestCheckpoint)
	}
	w.store, err = w.traced(w.out.reopen(ctx))
	w.due = time.Now().Add(w.interval)
	return err
}

// writeTree writes steps a window at a time. After each, the ranks compare notes, and may commit a checkpoint.
func (w *writing) writeTree(ctx context.Context, t *mergedTree, steps []step) error {
	for {
		sink, err := w.store.AddTree(&t.schema)
		if err != nil {
			return err
		}
		var rows int64
		for due := false; !due && len(steps) > 0; {
			window := steps[:w.windowLength(steps)]
			added, err := w.writeWindow(ctx, t, sink, window)
			if err != nil {
				return err
			}
			// The rows of a sink are in rank order, so ranks cannot put a second window in it.
			due = w.job.team.size() > 1 || time.Now().After(w.due)
			rows = rows + added
			steps = steps[len(window):]
			w.at.Step = w.at.Step + len(window)
		}
		w.midTree = len(steps) > 0
		if err := sink.Close(rows); err != nil || len(steps) == 0 {
			return err
		}
		if err := w.checkpoint(ctx); err != nil {
			return err
		}
	}
}

// windowLength returns how many steps to take at once: about a second's work for each few seconds between checkpoints.
// Ranks keep their share of a window in a spool, and so need it bounded.
func (w *writing) windowLength(steps []step) int {
	const bytesEachSecond, largestSpool = 128 << 20, 1 << 30
	if !w.out.canCheckpoint() {
		return len(steps)
	}
	// Only what all ranks agree on may count here, which their threads are not.
	room := min(largestSpool, w.interval.Seconds()*bytesEachSecond) * float64(w.job.team.size())
	n := 0
	for ; n < len(steps) && (room > 0 || n < w.job.team.size()); n++ {
		room -= float64(steps[n].bytes)
	}
	return n
}

func (w *writing) writeWindow(ctx context.Context, t *mergedTree, sink events.Sink, window []step) (rows int64, err error) {
	for _, s := range w.job.team.myExactShare(window) {
		err = w.job.read(ctx, t, s, func(source events.Source) error {
			if s.share.From == 0 { // of the ranks that divide a step, the first counts it
				rows += source.Schema().Entries
			}
			if err := w.identifyStep(ctx, t, s); err != nil {
				return err
			}
			if !w.SkipStages {
				source = w.trace.Source("read", source)
			}
			return batch.Copy(ctx, sink, source, w.meter.during(s))
		})
		if err != nil {
			break
		}
	}
	return rows, w.agreeOnSetback(ctx, err)
}
