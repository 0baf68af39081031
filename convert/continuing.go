package convert

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/wholefile"
	"example.org/root2h5/schema"
)

// lookAtOutput finds out, before any input is opened, what there is to continue or to refuse to replace.
func (c *converter) lookAtOutput(ctx context.Context) error {
	c.record = record{fileFormat: c.format(), Runs: []*run{c.current}}
	wholefile.DropSecondName(partialName(c.output), c.output)
	info, err := os.Lstat(c.output)
	switch exists := !errors.Is(err, fs.ErrNotExist); {
	case err == nil && info.IsDir() && c.Store == HDF5:
		return fmt.Errorf("%s is a directory; -o names the file to write, as in %s", c.output, filepath.Join(c.output, "out.h5"))
	case exists && (c.Append || c.Resume && !c.Force):
		if err := c.openExisting(ctx); err != nil {
			return err
		}
	case exists && err == nil && !c.Force:
		return wholefile.Exists(c.output, forceFlag)
	}
	if c.Store != HDF5 {
		return nil
	}
	unfinished := readCheckpoint(ctx, partialName(c.output))
	switch {
	case unfinished == nil:
	case c.Resume:
		last := unfinished.Runs[len(unfinished.Runs)-1]
		if len(last.Sources) != len(c.current.Sources) {
			return errChanged(c.output)
		}
		c.resumed, c.current.Scrutiny = unfinished, last.Scrutiny
		for i, s := range last.Sources {
			c.current.Sources[i].Bad = s.Bad
		}
	case unfinished.Checkpoint.hasProgress() && !c.Force:
		return fmt.Errorf("%s was begun and not finished; --resume continues it, and removing %s starts over", c.output, partialName(c.output))
	}
	return nil
}

// readCheckpoint returns the record of an unfinished output, or nil if there is none or it never reached a checkpoint.
func readCheckpoint(ctx context.Context, name string) *record {
	in, err := openOutput(ctx, name)
	if err != nil {
		return nil
	}
	defer in.Close()
	r, err := readRecord(in.stored)
	if err != nil {
		return nil
	}
	if r.Checkpoint == nil { // all was written, and only its name is missing
		r.Checkpoint = &checkpoint{Tree: len(r.Trees)}
	}
	return r
}

func (c *converter) openExisting(ctx context.Context) (err error) {
	if c.existing, err = openOutput(ctx, c.output); err != nil {
		return err
	}
	if c.history, err = c.existing.finishedRecord(); err != nil || !c.Append {
		return err
	}
	if err := c.inheritFormat(); err != nil {
		return err
	}
	c.record = record{fileFormat: c.history.fileFormat, Runs: append(slices.Clone(c.history.Runs), c.current)}
	c.current.Scrutiny = max(c.current.Scrutiny, checkFirstEntries)
	return judge(c.output, c.existing.stored.Check())
}

// finishedRecord returns the record of an output, which must not be a checkpoint.
func (in *input) finishedRecord() (*record, error) {
	r, err := readRecord(in.stored)
	if err != nil {
		return nil, aboutFile(in.name, err)
	}
	if r.Checkpoint != nil {
		return nil, differ("%s is the checkpoint of a conversion that is not finished", in.name)
	}
	return r, nil
}

// finishedAlready returns a summary if the job that is to be resumed was killed only after it had done its work.
func (c *converter) finishedAlready(ctx context.Context) (*Summary, error) {
	if !c.Resume || c.existing == nil {
		return nil, nil
	}
	same := c.existing.stored.layout == c.Layout && c.history.equal(c.format()) &&
		c.existing.stored.serializer.orDefault() == c.Serializer.orDefault()
	done := slices.ContainsFunc(c.history.Runs, func(r *run) bool { return c.isRepeatOf(ctx, r) })
	switch {
	case same && done:
		d, err := datasetOf(c.existing, c.history)
		if err != nil {
			return nil, err
		}
		summary := d.summarize(c.existing.storage, c.history.Runs...)
		summary.FinishedBefore = true
		return summary, nil
	case !c.Append:
		return nil, fmt.Errorf("%s is finished, and was made with other inputs or options; --force replaces it", c.output)
	}
	return nil, nil
}

// isRepeatOf reports whether the current run has the options and the inputs of a recorded one.
func (c *converter) isRepeatOf(ctx context.Context, r *run) bool {
	return r.options() == c.current.options() && slices.EqualFunc(r.Sources, c.current.Sources, func(recorded, given *source) bool {
		if recorded.isBad() {
			return recorded.Name == given.Name
		}
		in, err := openROOT(ctx, given.location, c.Recover)
		if err != nil {
			return false
		}
		defer in.Close()
		return in.identity() == recorded.identity
	})
}

// startingPoint returns the dataset that this run adds to.
func (c *converter) startingPoint() (*dataset, error) {
	if c.existing == nil {
		return newDataset(), nil
	}
	return datasetOf(c.existing, c.history)
}

// datasetOf returns an output as a dataset of one input, itself.
func datasetOf(in *input, r *record) (*dataset, error) {
	d := newDataset()
	for i, stored := range in.stored.Trees() {
		s := stored.Schema()
		t := newMergedTree(s.Path)
		if i < len(r.Trees) {
			t.before = r.Trees[i]
		}
		d.trees = append(d.trees, t)
		p := &part{name: in.name, stored: stored, origin: origin{
			Read: events.All, AllProducts: len(s.Products), AllEntries: s.Entries, Rows: s.Entries, Runs: batch.Runs(stored),
		}}
		p.empty = s.Entries == 0 && t.before.Provisional
		if err := t.add(p, s); err != nil {
			return nil, err
		}
	}
	d.learnFilters(in.stored)
	for _, stored := range in.stored.Objects() {
		object, err := stored.Read()
		if err != nil {
			return nil, judge(in.name, err)
		}
		d.objects = append(d.objects, object)
	}
	for _, earlier := range r.Runs {
		d.noteMadeUp(earlier.Shaping)
	}
	for _, s := range sourcesOf(r.Runs) {
		if s.isBad() {
			continue
		}
		d.names[s.identity] = fmt.Sprintf("%s, which is in %s already", s.Name, in.name)
		if s.Streamers != "" && d.streamers[s.Streamers] == nil {
			var err error
			if d.streamers[s.Streamers], err = in.stored.Meta(s.Streamers); err != nil {
				return nil, aboutFile(in.name, err)
			}
		}
	}
	return d, nil
}

// fitsExisting reports whether the existing output has the merged products, so that it can grow where it is.
// Otherwise it is written anew, with its old rows widened and filled.
func (d *dataset) fitsExisting() bool {
	return !slices.ContainsFunc(d.trees, func(t *mergedTree) bool {
		return t.parts[0].source == nil && !slices.EqualFunc(t.schema.Products, t.parts[0].stored.Schema().Products,
			func(a, b schema.Product) bool {
				return a.Name == b.Name && a.Counter == b.Counter && a.Compound == b.Compound && a.Form == b.Form && a.Type.Equal(b.Type)
			})
	})
}

// skipExisting counts the existing output as written.
func (d *dataset) skipExisting() {
	for _, t := range d.trees {
		t.parts[0].written = t.parts[0].source == nil
	}
}
