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
	"example.org/root2h5/internal/store/wholefile"
	"example.org/root2h5/schema"
)

// lookAtOutput finds out, before any input is opened, what there is to continue or to refuse to replace.
func (c *converter) lookAtOutput(ctx context.Context) error {
	c.record = record{Revision: currentRevision, fileFormat: c.format(), Runs: []*run{c.current}}
	if err := c.job.team.lead(ctx, c.claimOutput); err != nil {
		return err
	}
	_, err := os.Lstat(c.output)
	switch exists := !errors.Is(err, fs.ErrNotExist); {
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
	unfinished := readCheckpoint(ctx, c.partialName(c.output))
	switch {
	case unfinished == nil:
	case c.Resume:
		last := unfinished.Runs[len(unfinished.Runs)-1]
		if len(last.Sources) != len(c.current.Sources) {
			return c.errOtherJob()
		}
		c.resumed = unfinished
		c.current.Scrutiny = last.Scrutiny
		for i, s := range last.Sources {
			if s.isBad() && s.isAsItWas(c.current.Sources[i]) {
				c.current.Sources[i].leaveOut(s.Bad)
			}
		}
	case unfinished.Checkpoint.hasProgress() && !c.Force:
		return fmt.Errorf("%s was begun and not finished; --resume continues it, and removing %s starts over", c.output, c.partialName(c.output))
	}
	return nil
}

// claimOutput keeps all other jobs from the output, from before its record is read until this one has ended.
func (c *converter) claimOutput() (err error) {
	if c.Store != HDF5 {
		return nil // a directory is never added to, and takes its name in one step
	}
	if info, err := os.Stat(c.output); err == nil && info.IsDir() {
		return fmt.Errorf("%s is a directory; -o names the file to write, as in %s", c.output, filepath.Join(c.output, "out.h5"))
	}
	c.claim, err = wholefile.NewClaim(c.output, c.intent(), forceFlag)
	c.keepPartial = true // whatever an earlier run has left, until this one writes to it
	return err
}

// readCheckpoint returns the record of an unfinished output, or nil if there is none or it never reached a checkpoint.
func readCheckpoint(ctx context.Context, name string) *record {
	in, err := openOutput(ctx, name)
	if err != nil {
		return nil
	}
	defer in.Close()
	r, err := readRecord(in.stored)
	if err != nil || in.stored.checkContinuable() != nil {
		return nil
	}
	if r.Checkpoint == nil && in.size < smallJob && len(r.Runs) > 1 {
		return nil // an append that is quickly done again is no reason to hold up the others
	}
	if r.Checkpoint == nil { // all was written, and only its name is missing
		r.Checkpoint = &checkpoint{Tree: len(r.Trees)}
	}
	return r
}

func (c *converter) openExisting(ctx context.Context) (err error) {
	c.existing, err = openOutput(ctx, c.output)
	if err != nil {
		return err
	}
	c.history, err = c.existing.finishedRecord()
	if err != nil || !c.Append {
		return err
	}
	if err := c.inheritFormat(); err != nil {
		return err
	}
	c.record = record{Revision: c.history.Revision, fileFormat: c.history.fileFormat, Runs: append(slices.Clone(c.history.Runs), c.current)}
	c.current.Selection.firstRevision = c.history.Revision == 0
	c.current.Scrutiny = max(c.current.Scrutiny, checkFirstEntries)
	c.record.Extends, err = fromLeader(ctx, c.job.team, func() (string, error) {
		return wholefile.Stamp(c.output), judge(c.output, c.existing.stored.checkContinuable())
	})
	return err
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
	d.existing = in
	d.runs = slices.Clone(r.Runs)
	for i, stored := range in.stored.Trees() {
		s := stored.Schema()
		t := d.addTree(s.Path)
		if i < len(r.Trees) {
			t.before = r.Trees[i]
		}
		for _, earlier := range r.Runs {
			if earlier.isOfFirstRevision() {
				t.unnamedSelections = append(t.unnamedSelections, earlier.Selection)
			}
		}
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
		o := d.addObject(stored.Path, stored.Class)
		o.stored, o.bytes = &stored, stored.Bytes
	}
	for _, earlier := range r.Runs {
		d.noteMadeUp(earlier.Shaping)
	}
	for _, s := range sourcesOf(r.Runs) {
		if s.isBad() {
			continue
		}
		d.recall(s)
		if s.Streamers != "" && d.streamers[s.Streamers] == nil {
			var err error
			d.streamers[s.Streamers], err = in.stored.Meta(s.Streamers)
			if err != nil {
				return nil, aboutFile(in.name, err)
			}
		}
	}
	return d, nil
}

// recall notes a source that the existing output has.
func (d *dataset) recall(s *source) {
	if !s.Unread {
		d.admitted.add(s)
	}
	hasEvents := false
	for _, c := range s.Trees {
		// A record of the first revision does not say which trees hold events.
		isEventTree := c.HasEvents || s.Digest == "" && !slices.Contains(cmsBookkeepingNames, c.Path)
		hasEvents = hasEvents || isEventTree && max(c.AllEntries, c.Entries.End) > 0
	}
	if hasEvents {
		d.withEvents = append(d.withEvents, s)
	}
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
	for _, o := range d.objects {
		o.written = !o.hasInputs
	}
}
