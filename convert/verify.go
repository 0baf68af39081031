package convert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/remote"
	"example.org/root2h5/layout"
)

// ErrDifferent marks the errors which say that an output does not hold what it should,
// as opposed to those which say that this could not be found out.
var ErrDifferent = errors.New("different")

type difference struct{ error }

func (d difference) Unwrap() []error { return []error{d.error, ErrDifferent} }

func differ(format string, args ...any) error { return difference{fmt.Errorf(format, args...)} }

// judge names the output in an error that says that it is not as it was written, and makes that a difference.
func judge(name string, err error) error {
	if errors.Is(err, layout.ErrAltered) || errors.Is(err, layout.ErrChecksum) || errors.Is(err, hdf5io.ErrMalformed) {
		return difference{aboutFile(name, err)}
	}
	return err
}

// Verify reads ROOT files and their conversion, and compares every value bit for bit or, in a lossy product, with its
// bound. It repeats the options that the output records.
// The inputs are those of the conversion and then of each append, with or without any that were bad.
func Verify(ctx context.Context, inputs []string, output string, r Resources) (*Summary, error) {
	return onRanks(ctx, r, func(ctx context.Context, t team, r Resources) (summary *Summary, err error) {
		out, err := openToVerify(ctx, output)
		if err != nil {
			return nil, err
		}
		defer out.Close()
		recorded, err := out.finishedRecord()
		if err != nil {
			return nil, err
		}
		recorded.noteDeclined()
		if err := recorded.assign(inputs, out.name); err != nil {
			return nil, err
		}
		j := &job{Resources: r, team: t, lifetime: ctx}
		// A file that holds the same values in another way may need a closer look than the recorded one did.
		closer := &run{}
		err = j.persevere(closer, func() (err error) {
			summary, err = j.verify(ctx, recorded, closer, out.storage)
			return err
		})
		return summary, err
	})
}

func openToVerify(ctx context.Context, output string) (*input, error) {
	out, err := openOutput(ctx, output)
	if errors.Is(err, errNotHDF5) {
		err = fmt.Errorf("%w; the conversion comes last, after any ROOT files", err)
	}
	return out, err
}

// noteDeclined keeps the keys that were not converted, before verify surveys the sources anew.
func (r *record) noteDeclined() {
	r.declined = map[string]SkippedKey{}
	for _, s := range sourcesOf(r.Runs) {
		for _, key := range s.Skipped {
			r.declined[key.Path] = key
		}
	}
}

// assign gives the recorded sources the inputs that stand for them.
func (r *record) assign(inputs []string, output string) error {
	sources := sourcesOf(r.Runs)
	if len(inputs) != len(sources) {
		sources = slices.DeleteFunc(sources, (*source).isBad)
	}
	if len(inputs) != len(sources) {
		return differ("%s was made from %s, not %d", output, english.Plural(len(sources), "file", ""), len(inputs))
	}
	for i, s := range sources {
		s.Name = remote.Redact(inputs[i])
		s.location = inputs[i]
	}
	return nil
}

func (j *job) verify(ctx context.Context, recorded *record, closer *run, out *storage) (*Summary, error) {
	d := newDataset()
	d.declined = recorded.declined
	for _, r := range recorded.Runs {
		r.Scrutiny = max(r.Scrutiny, closer.Scrutiny)
		err := j.surveyRun(ctx, d, r)
		if _, isMiss := errors.AsType[miss](err); isMiss {
			return nil, differ("%s was not made from these inputs: %w", out.name, err)
		} else if errors.As(err, new(conflict)) {
			return nil, differ("%s cannot be the conversion of these inputs: %w", out.name, err)
		} else if err != nil {
			return nil, err
		}
	}
	err := j.compare(ctx, d, closer, out)
	if err := cmp.Or(j.checkInputs(), err); err != nil {
		return nil, err
	}
	if err := j.team.wait(ctx); err != nil {
		return nil, err
	}
	return d.summarize(out, recorded.Runs...), nil
}

// Check reads all of an output, and checks it against the checksums and structure that it records.
// The summary has the inputs, and what was left out of them, as the output's record gives them.
func Check(ctx context.Context, output string, r Resources) (*Summary, error) {
	return onRanks(ctx, r, func(ctx context.Context, t team, r Resources) (*Summary, error) {
		out, err := openToVerify(ctx, output)
		if err != nil {
			return nil, err
		}
		defer out.Close()
		j := &job{Resources: r, team: t, lifetime: ctx}
		if err := j.agreeWithLeader(ctx, &run{}, func() error { return judge(out.name, out.stored.Check()) }); err != nil {
			return nil, err
		}
		recorded, err := out.finishedRecord()
		if errors.Is(err, ErrDifferent) {
			return nil, err
		} else if err != nil {
			recorded = &record{} // a file that the library wrote has none
		}
		d, err := datasetOf(out, recorded)
		if err != nil {
			return nil, err
		}
		err = j.agreeWithLeader(ctx, &run{}, func() error { return j.eachObject(ctx, d, func(*events.Object) error { return nil }) })
		if err != nil {
			return nil, err
		}
		err = j.inspect(ctx, d, &run{}, out.name, func(_ int, _ step, source events.Source, options batch.Options) error {
			return batch.Scan(ctx, options, func([]*events.Batch) error { return nil }, source)
		})
		if err != nil {
			return nil, err
		}
		return d.summarize(out.storage, recorded.Runs...), nil
	})
}

// inspect has each rank look at its share of every tree, and gives all ranks the first difference that any finds.
func (j *job) inspect(ctx context.Context, d *dataset, r *run, output string,
	look func(tree int, s step, source events.Source, options batch.Options) error,
) error {
	progress := j.newMeter(d)
	for i, t := range d.trees {
		for _, s := range j.team.myShare(t.steps()) {
			if err := j.read(ctx, t, s, func(source events.Source) error { return look(i, s, source, progress.during(s)) }); err != nil {
				return j.agree(ctx, r, i, judge(output, err))
			}
		}
	}
	return j.agree(ctx, r, 0, nil)
}

// finding is the first thing that one rank found wrong.
type finding struct {
	Tree     int
	Text     string
	Checksum bool
	Setback  *setback
}

// agree takes what this rank found in a tree, and returns the first difference or setback of any rank.
func (j *job) agree(ctx context.Context, r *run, tree int, found error) error {
	var mine []finding
	switch back, err := j.setbackFor(ctx, r, found); {
	case back != nil:
		mine = []finding{{Tree: tree, Setback: back}}
	case errors.Is(err, ErrDifferent):
		mine = []finding{{Tree: tree, Text: err.Error(), Checksum: errors.Is(err, layout.ErrChecksum)}}
	case err != nil:
		return err
	}
	all, err := pool(ctx, j.team, mine)
	if err != nil || len(all) == 0 {
		return err
	}
	first := slices.MinFunc(all, func(a, b finding) int { return a.Tree - b.Tree })
	if first.Setback != nil {
		return first.Setback
	}
	return difference{first}
}

// agreeWithLeader has rank 0 alone make a check that would be the same on all.
func (j *job) agreeWithLeader(ctx context.Context, r *run, check func() error) (found error) {
	if j.team.leads() {
		found = check()
	}
	return j.agree(ctx, r, 0, found)
}

func (f finding) Error() string { return f.Text }

func (f finding) Is(target error) bool { return f.Checksum && target == layout.ErrChecksum }
