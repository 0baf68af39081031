// Package write ends a dataset in a store.
//
// [Run] does one rank's part of a conversion. It claims the output from a [Store], finds out what there is to append to or
// to resume, surveys the inputs, writes the objects and then the trees, and commits. The trees are written a window of
// steps at a time. Between windows the ranks compare notes, and may take a checkpoint: they close the output, which is
// then complete as far as it goes, and open it again exactly as an append does.
//
// A new store is a row of the table in store.go.
package write

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.org/root2h5/connector"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/dataset"
	"example.org/root2h5/internal/job/input"
	"example.org/root2h5/internal/job/record"
	"example.org/root2h5/internal/job/verify"
	"example.org/root2h5/internal/ranks"
	rootwrite "example.org/root2h5/internal/root/write"
	"example.org/root2h5/internal/store/output"
	"example.org/root2h5/internal/store/wholefile"
	"example.org/root2h5/layout"
	"example.org/root2h5/serialize/tbuffer"
)

// Options say how to convert. convert.Options describes the fields.
type Options struct {
	record.Settings
	job.Resources
	SkipBadFiles, Append, Resume, Force, Verify, SkipStages bool
	Checkpoint                                              time.Duration
	ROOT                                                    ROOTOptions
	// Intercept lets a test stand between the writer and an HDF5 file.
	Intercept func(hdf5io.Storage) hdf5io.Storage
}

// Check refuses a job that cannot be meant, before anything is opened.
func (o Options) Check(inputs []string, name string) error {
	store, isKnown := Stores[o.Store]
	var err error
	switch {
	case len(inputs) == 0:
		err = errors.New("there is no input")
	case !isKnown:
		err = fmt.Errorf("unknown store %q", o.Store)
	case o.Checkpoint < 0:
		err = errors.New("Options.Checkpoint cannot be negative")
	case o.Append && o.Force:
		err = errors.New("Options.Append keeps the output and Options.Force replaces it: choose one")
	default:
		read := slices.Concat(inputs, o.Selection.StreamersFrom)
		err = cmp.Or(o.Reading.Check(), o.Shaping.CheckInputs(len(inputs)),
			o.Compression.Validate(), o.CheckRecordable(), store.check(o), o.checkOutputs(name, read))
	}
	return cmp.Or(job.Mark(job.ErrBadOption, err), dataset.CheckDistinct(inputs))
}

// splitMark stands for the name of a split in the name of the outputs.
const splitMark = "{split}"

// splitNames returns a name for each output. A job without splits has one output, with the empty name.
func (o Options) splitNames() []string {
	names, _ := o.Shaping.SplitNames() // Check has refused any that are wrong
	if len(names) == 0 {
		return []string{""}
	}
	return names
}

func outputName(pattern, split string) string {
	if split == "" {
		return pattern
	}
	return strings.ReplaceAll(pattern, splitMark, split)
}

func (o Options) checkOutputs(pattern string, inputs []string) error {
	if _, err := o.Shaping.SplitNames(); err != nil {
		return err
	}
	switch {
	case o.Append && o.Arranges():
		return errors.New("Options.Shuffle and Options.Split take all the inputs at once, so they cannot go with Options.Append")
	case len(o.Shaping.Split) > 0 && !strings.Contains(pattern, splitMark):
		return fmt.Errorf("Options.Split makes several outputs, so their name needs %s in it, as in jets_%[1]s.h5", splitMark)
	}
	for _, split := range o.splitNames() {
		name := outputName(pattern, split)
		if err := job.CheckNotInput(name, inputs, wholefile.PartialName(wholefile.Target(name, o.intent()))); err != nil {
			return err
		}
	}
	return nil
}

func (o Options) intent() wholefile.Intent {
	switch {
	case o.Append:
		return wholefile.Extend
	case o.Force:
		return wholefile.Replace
	}
	return wholefile.Keep
}

// Result is what a conversion did.
type Result struct {
	verify.Result
	// Resumed says that it went on from a checkpoint, and FinishedBefore that there was nothing left to do.
	Resumed, FinishedBefore bool
	Stages                  []connector.Stage
	// HEPCCE has what HEP-CCE's reader cannot take of the event tree, by that tree's index, if the output is for that reader.
	HEPCCE map[int]HEPCCEObstacles
	// Exported is set for a ROOT file.
	Exported *rootwrite.Report
}

// Run converts inputs whose options have been checked, and returns a result for each output. All ranks of the team call it alike.
func Run(ctx context.Context, team ranks.Team, inputs []string, name string, options Options) (results []*Result, err error) {
	if options.Arranges() && team.Size() > 1 {
		// The sorted rows are in a file that only one rank has.
		err = team.Lead(ctx, func() (err error) {
			results, err = Run(ctx, ranks.Team{}, inputs, name, options)
			return err
		})
		if results != nil {
			return results, nil
		}
		return nil, err
	}
	run := record.NewRun(inputs, options.Reading)
	var outputs []*conversion
	for i, split := range options.splitNames() {
		c := &conversion{Options: options, team: team, name: outputName(name, split), index: i, run: run}
		c.SplitName = split
		outputs = append(outputs, c)
	}
	results, err = convertAll(ctx, outputs)
	if cause, ok := errors.AsType[wholefile.WriteError](err); ok {
		err = cause.Unwrap()
	}
	if err != nil && slices.ContainsFunc(outputs, func(c *conversion) bool { return c.checkpoint == ownCheckpoint }) {
		err = job.ResumableError{Err: err}
	}
	return results, err
}

// conversion is one rank's state for one output.
type conversion struct {
	Options
	team ranks.Team
	name string
	// index is that of the output among the splits of the run.
	index  int
	result *Result
	output output.Output
	loader *dataset.Loader
	// record is what the output is to say, and run is its last run.
	record record.Record
	run    *record.Run
	// existing is the output, if this run appends to it or may have finished it already, and history is its record.
	existing *input.File
	history  *record.Record
	// resumed is the record of the checkpoint to continue from, until an attempt has begun to write.
	resumed    *record.Record
	checkpoint checkpointState
	trace      connector.Trace
}

// checkpointState says what the unfinished output holds, and so whether it outlives a failure.
type checkpointState int

const (
	// foreignCheckpoint is whatever an earlier run has left, which this one has not touched.
	foreignCheckpoint checkpointState = iota
	noCheckpoint
	// ownCheckpoint has rows of this job.
	ownCheckpoint
)

// convertAll writes the outputs of one run, which are several only if it has splits.
func convertAll(ctx context.Context, outputs []*conversion) (_ []*Result, err error) {
	for _, c := range outputs {
		c.output, err = Stores[c.Store].claim(ctx, c.team, c.name, c.Options)
		if err != nil {
			return nil, err
		}
		defer c.release()
		if err := c.lookAtOutput(ctx); err != nil {
			return nil, err
		}
	}
	loader := dataset.NewLoader(ctx, outputs[0].loaderOptions())
	defer loader.Close()
	var unfinished []*conversion
	for _, c := range outputs {
		c.loader = loader
		c.result, err = c.finishedAlready(ctx)
		if err != nil {
			return nil, err
		}
		if c.result == nil {
			unfinished = append(unfinished, c)
		}
	}
	if len(unfinished) > 0 {
		if err := loader.Retry(outputs[0].run, func() error { return attempt(ctx, unfinished) }); err != nil {
			return nil, err
		}
	}
	return job.Map(outputs, func(c *conversion) *Result { return c.result }), nil
}

func (c *conversion) loaderOptions() dataset.Options {
	return dataset.Options{
		Resources: c.Resources, Team: c.team, SkipBadFiles: c.SkipBadFiles, NeedsForms: c.Serializer == record.ROOT, NeedsIdentity: true,
		OmitsSideTrees: !Stores[c.Store].holdsSideTrees(), ScratchDir: wholefile.ScratchDir(c.name),
	}
}

func (c *conversion) release() {
	if c.existing != nil {
		c.existing.Close()
	}
	c.output.Release(c.checkpoint != noCheckpoint)
}

// attempt takes a job from the survey to the commits, unless it has to start over.
func attempt(ctx context.Context, outputs []*conversion) error {
	first := outputs[0]
	d, err := first.survey(ctx)
	if err != nil {
		return err
	}
	arrangement, err := d.Arrange(ctx, first.run, wholefile.ScratchDir(first.name))
	if err != nil {
		return d.Agree(ctx, first.run, 0, err)
	}
	defer arrangement.Close()
	for _, c := range outputs {
		c.result, err = c.write(ctx, arrangement.Outputs[c.index])
		if err != nil {
			return err
		}
	}
	for _, c := range outputs {
		if c.existing != nil {
			c.existing.Close() // Windows cannot replace a file that is open
		}
		if err := c.output.Commit(ctx); err != nil {
			return err
		}
		c.checkpoint = noCheckpoint
		ctx = context.WithoutCancel(ctx) // a signal must not part the splits of one job
	}
	return nil
}

// survey returns the dataset of the inputs, after the existing output's rows if there are any.
func (c *conversion) survey(ctx context.Context) (d *dataset.Dataset, err error) {
	d = c.loader.New()
	if c.existing != nil {
		d, err = c.loader.Existing(c.existing, c.history)
		if err != nil {
			return nil, err
		}
	}
	return d, d.Add(ctx, c.run)
}

// write completes the output of a dataset, and checks it. It leaves the commit to its caller.
func (c *conversion) write(ctx context.Context, d *dataset.Dataset) (*Result, error) {
	w, err := c.plan(d)
	if err != nil {
		return nil, err
	}
	whole, seesDataset := c.output.(datasetOutput)
	if seesDataset {
		whole.prepare(w.dataset)
	}
	if err := w.begin(ctx); err != nil {
		return nil, err
	}
	if err := w.writeAll(ctx); err != nil {
		return nil, err
	}
	var exported *rootwrite.Report
	if seesDataset {
		exported = whole.finish()
	}
	content, err := c.output.Written(ctx)
	if err != nil {
		return nil, err
	}
	written := input.NewStorage(c.name, content.Reader, content.Size, content.Directory)
	if err := w.checkWritten(ctx, written); err != nil {
		return nil, err
	}
	result := &Result{Resumed: w.resumed, Stages: c.trace.Stages(), Exported: exported}
	result.Result = verify.Result{Dataset: w.dataset, Runs: []*record.Run{c.run}, Output: c.name, OutputBytes: content.Size, Compression: c.Compression}
	result.HEPCCE, err = c.findHEPCCEObstacles(written)
	return result, err
}

// plan decides how each product is stored.
func (c *conversion) plan(d *dataset.Dataset) (*writer, error) {
	w := &writer{conversion: c, dataset: d}
	if err := arrange(w.dataset, c.Format); err != nil {
		return nil, job.Mark(job.ErrBadOption, err)
	}
	w.grows = w.dataset.FitsExisting()
	if err := w.planLosses(); err != nil {
		return nil, job.Mark(job.ErrBadOption, err)
	}
	c.record.Job = c.digest(w.dataset)
	return w, nil
}

// digest stands for all that decides what the output holds, and where its steps are.
func (c *conversion) digest(d *dataset.Dataset) string {
	sum := sha256.New()
	// Nothing here can fail to be encoded.
	_ = json.NewEncoder(sum).Encode([]any{
		c.Key(),
		job.Map(c.run.Lenders, func(l *input.Lender) string { return l.Streamers }),
		job.Map(record.SourcesOf(c.record.Runs), func(s *record.Source) input.Identity { return s.Identity }),
		job.Map(d.Trees, func(t *dataset.Tree) int { return len(t.Steps()) }),
	})
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// layoutOptions returns how an HDF5 file is written, as far as that does not depend on the inputs.
func (o Options) layoutOptions() layout.Options {
	options := layout.Options{
		Layout: o.Layout, Compression: cmp.Or(o.Compression, layout.DefaultCompression),
		AtRoot: o.AtRoot, ChunkBytes: o.Chunk, OpenChunkBytes: o.Eighths(2), Threads: o.ThreadCount(),
	}
	if o.Serializer == record.ROOT {
		options.Serializer = tbuffer.Serializer{}
	}
	return options
}
