// Package verify ends a dataset in a comparison.
//
// [Against] surveys the inputs of an output again, with the options in its record, and then calls [Compare], which reads
// both sides and compares every value. Package write calls Compare too, before it commits. [Alone] needs no inputs: it
// reads an output against its own checksums. A difference is an error that matches job.ErrDifferent, and all ranks get it.
package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/dustin/go-humanize/english"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/dataset"
	"example.org/root2h5/internal/job/input"
	"example.org/root2h5/internal/job/record"
	"example.org/root2h5/internal/ranks"
	"example.org/root2h5/internal/remote"
	"example.org/root2h5/internal/spelling"
)

// Result is a dataset, and the output that holds it.
type Result struct {
	Dataset *dataset.Dataset
	// Runs are those of the dataset that the job was about.
	Runs        []*record.Run
	Output      string
	OutputBytes int64
	Compression hdf5io.Compression
}

// NewResult returns the result for an output that is open.
func NewResult(d *dataset.Dataset, output *input.File) *Result {
	return &Result{d, d.Runs, output.Name, output.Size, output.Conversion.Compression}
}

func differ(format string, args ...any) error { return job.Errorf(job.ErrDifferent, format, args...) }

// Against compares an output with its inputs. If the one input is a conversion that the output was not made from, the
// two are compared as they are. So are any inputs and a ROOT file.
func Against(ctx context.Context, team ranks.Team, resources job.Resources, inputs []string, name string) (*Result, error) {
	output, err := open(ctx, name)
	if errors.Is(err, input.ErrNotConversion) {
		return againstROOT(ctx, team, resources, inputs, name)
	}
	if err != nil {
		return nil, err
	}
	defer output.Close()
	return AgainstOpen(ctx, team, resources, inputs, output)
}

// AgainstOpen is Against for a conversion that is open already, as one is that the job has claimed.
func AgainstOpen(ctx context.Context, team ranks.Team, resources job.Resources, inputs []string, output *input.File) (*Result, error) {
	recorded, err := recordToRepeat(ctx, inputs, output)
	if err != nil {
		return nil, err
	}
	var result *Result
	switch {
	case !recorded.Runs[0].Arranges():
		result, err = repeat(ctx, team, resources, recorded, output)
	case team.IsLeader(): // the sorted rows are in a file that only one rank has
		result, err = repeat(ctx, ranks.Team{}, resources, recorded, output)
	}
	if err != nil && !errors.Is(err, job.ErrDifferent) {
		return nil, err
	}
	return result, cmp.Or(err, team.Wait(ctx))
}

// repeat makes the dataset that a record describes, and compares the output with it.
func repeat(ctx context.Context, team ranks.Team, resources job.Resources, recorded *record.Record, output *input.File) (*Result, error) {
	runs := recorded.Runs
	splits, err := runs[0].Shaping.SplitNames()
	if err != nil {
		return nil, err
	}
	declined := declinedKeys(runs)
	loader := dataset.NewLoader(ctx, dataset.Options{Resources: resources, Team: team, NeedsIdentity: true})
	defer loader.Close()
	// A file that holds the same values in another way may need a closer look than the recorded one did.
	closer := new(record.Run)
	var d *dataset.Dataset
	err = loader.Retry(closer, func() error {
		d = loader.New()
		if err := addRuns(ctx, d, runs, closer.Scrutiny, output.Name); err != nil {
			return err
		}
		arrangement, err := d.Arrange(ctx, runs[0], "")
		if err != nil {
			return d.Agree(ctx, closer, 0, err)
		}
		defer arrangement.Close()
		d = arrangement.Outputs[max(0, slices.Index(splits, recorded.SplitName))]
		err = compare(ctx, d, closer, output.Storage, declined)
		return cmp.Or(d.CheckInputs(), err)
	})
	if err != nil {
		return nil, err
	}
	return NewResult(d, output), nil
}

func open(ctx context.Context, name string) (*input.File, error) {
	output, err := input.OpenConversion(ctx, name)
	if errors.Is(err, input.ErrNotConversion) {
		err = errNotLast(name)
	}
	return output, err
}

func errNotLast(name string) error {
	return fmt.Errorf("%s: %w; the conversion comes last, after its inputs", remote.Redact(name), input.ErrNotConversion)
}

// recordToRepeat returns the record whose runs should give the output, with the inputs as their sources.
func recordToRepeat(ctx context.Context, inputs []string, output *input.File) (*record.Record, error) {
	recorded, err := record.ReadFinished(output)
	if len(inputs) == 1 && (err == nil || errors.Is(err, fs.ErrNotExist)) && isOtherConversion(ctx, inputs[0], recorded) {
		return &record.Record{Runs: []*record.Run{record.NewRun(inputs, record.Reading{})}}, nil
	}
	if err != nil {
		return nil, err
	}
	sources := record.SourcesOf(recorded.Runs)
	if len(inputs) != len(sources) {
		sources = slices.DeleteFunc(sources, (*record.Source).IsBad)
	}
	if len(inputs) != len(sources) {
		return nil, differ("%s was made from %s, not %d", output.Name, english.Plural(len(sources), "file", ""), len(inputs))
	}
	for i, s := range sources {
		s.Name = remote.Redact(inputs[i])
		s.Location = inputs[i]
	}
	return recorded, nil
}

// isOtherConversion reports whether a file is a conversion, and is not among the sources of a record, which may be nil.
func isOtherConversion(ctx context.Context, name string, recorded *record.Record) bool {
	f, err := input.OpenConversion(ctx, name)
	if err != nil {
		return false
	}
	defer f.Close()
	if recorded == nil {
		return true
	}
	id, err := f.Identity()
	// A conversion keeps its digest when another program repacks it.
	return err == nil && !slices.ContainsFunc(record.SourcesOf(recorded.Runs), func(s *record.Source) bool { return s.Digest == id.Digest })
}

// declinedKeys returns, by path, the keys that some runs say that they did not convert.
func declinedKeys(runs []*record.Run) map[string]input.SkippedKey {
	declined := map[string]input.SkippedKey{}
	for _, s := range record.SourcesOf(runs) {
		for _, key := range s.Skipped {
			declined[key.Path] = key
		}
	}
	return declined
}

func addRuns(ctx context.Context, d *dataset.Dataset, runs []*record.Run, scrutiny record.Scrutiny, output string) error {
	for _, run := range runs {
		run.Scrutiny = max(run.Scrutiny, scrutiny)
		switch err := d.Add(ctx, run); {
		case errors.As(err, new(spelling.NoMatchError)):
			return differ("%s was not made from these inputs: %w", output, err)
		case errors.Is(err, job.ErrConflict):
			return differ("%s cannot be the conversion of these inputs: %w", output, err)
		case err != nil:
			return err
		}
	}
	return nil
}

// Alone reads all of an output, and checks it against the checksums and structure that it records.
func Alone(ctx context.Context, team ranks.Team, resources job.Resources, name string) (*Result, error) {
	output, err := open(ctx, name)
	if err != nil {
		return nil, err
	}
	defer output.Close()
	loader := dataset.NewLoader(ctx, dataset.Options{Resources: resources, Team: team})
	run := new(record.Run)
	err = loader.AgreeWithLeader(ctx, run, func() error { return job.DifferentIfAltered(output.Name, output.Conversion.Check()) })
	if err != nil {
		return nil, err
	}
	recorded, err := record.ReadFinished(output)
	if errors.Is(err, job.ErrDifferent) || errors.Is(err, errors.ErrUnsupported) {
		return nil, err
	}
	if err != nil {
		recorded = new(record.Record) // a file that the library wrote has none
	}
	d, err := loader.Existing(output, recorded)
	if err != nil {
		return nil, err
	}
	err = loader.AgreeWithLeader(ctx, run, func() error { return d.EachObject(ctx, func(*events.Object) error { return nil }) })
	if err != nil {
		return nil, err
	}
	err = eachStep(ctx, d, run, output.Name, func(_ int, _ dataset.Step, rows events.Source, options batch.Options) error {
		return batch.Scan(ctx, options, func([]*events.Batch) error { return nil }, rows)
	})
	if err != nil {
		return nil, err
	}
	return NewResult(d, output), nil
}

// stepChecker checks the rows of one step of a tree.
type stepChecker func(tree int, step dataset.Step, rows events.Source, options batch.Options) error

// eachStep has each rank check its share of every tree, and gives all ranks the first difference that any finds.
func eachStep(ctx context.Context, d *dataset.Dataset, run *record.Run, output string, check stepChecker) error {
	meter := d.NewMeter()
	for i, t := range d.Trees {
		for _, step := range dataset.Share(d.Team, t.Steps()) {
			err := t.Read(ctx, step, func(rows events.Source) error { return check(i, step, rows, meter.Pipeline(step)) })
			if err != nil && !errors.Is(err, job.ErrBadInput) {
				err = job.DifferentIfAltered(output, err)
			}
			if err != nil {
				return d.Agree(ctx, run, i, err)
			}
		}
	}
	return d.Agree(ctx, run, 0, nil)
}
