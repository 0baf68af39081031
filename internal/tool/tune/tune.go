// Package tune measures how some layouts, codecs and chunk sizes do on a sample of an input, and recommends one.
package tune

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"example.org/root2h5/convert"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/dataset"
	"example.org/root2h5/internal/job/input"
	"example.org/root2h5/internal/job/record"
	"example.org/root2h5/internal/tool/figure"
	"example.org/root2h5/internal/tool/plot"
)

// Options say what to try formats on. Of the Resources, ranks are not used.
type Options struct {
	convert.Selection
	convert.Resources
	// Plot, if not empty, is a .png, .svg or .pdf file to draw the results in.
	Plot string
	// Force lets the plot replace a file, though never the input.
	Force bool
}

// Tuning is how some formats did on a sample.
type Tuning struct {
	// Events are in the sample, and Bytes is its size as columns in memory.
	Events, Bytes int64
	// Trials starts with the default format, and Best is the index of the one to use.
	Trials []Trial
	Best   int
}

// Trial is how one format did.
type Trial struct {
	// Flags choose the format. They are empty for the default.
	Flags string
	// Needs is what a reader needs, beyond h5py, to get at the values.
	Needs string
	// Refusal says why the sample could not be stored so. Then nothing was measured.
	Refusal error
	Bytes   int64
	// Write is the time of the whole conversion, Scan that to read it all, and Random that to read one event.
	Write, Scan, Random time.Duration
	// Score is 1 for the default, and more for a better format.
	Score float64
}

// Name returns the flags, or a word for none.
func (t Trial) Name() string { return cmp.Or(t.Flags, "(default)") }

// Rate returns the megabytes of the sample that a pass of some length handles in a second.
func (t *Tuning) Rate(pass time.Duration) float64 { return float64(t.Bytes) / 1e6 / pass.Seconds() }

// Tune converts a sample of an input in several formats, in a temporary directory, and measures each.
// The sample is the selection's entries or, without any, the first sampleBytes of the event trees.
func Tune(ctx context.Context, name string, o Options) (t *Tuning, err error) {
	if o.Plot == "" {
		return tune(ctx, name, o)
	}
	err = plot.WritePicture(ctx, o.Plot, []string{name}, o.Force, func(format figure.Format) ([]byte, error) {
		t, err = tune(ctx, name, o)
		if err != nil {
			return nil, err
		}
		return t.draw(format)
	})
	return t, err
}

func tune(ctx context.Context, name string, o Options) (*Tuning, error) {
	dir, err := os.MkdirTemp("", "root2h5-tune-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	o.Entries, err = chooseSample(ctx, name, o.Selection)
	if err != nil {
		return nil, err
	}
	b := &bench{Options: o, input: name, output: filepath.Join(dir, "sample.h5")}
	t := new(Tuning)
	formats := formatsToTry()
	// This first run finds the faults of the input, and leaves the caches as warm for the default as for the rest.
	t.Events, t.Bytes, err = b.warmUp(ctx)
	if err != nil {
		return nil, err
	}
	for i, f := range formats {
		trial, err := b.try(ctx, f)
		if err != nil || i == 0 && trial.Refusal != nil {
			return nil, cmp.Or(err, trial.Refusal)
		}
		t.Trials = append(t.Trials, trial)
		if o.Progress != nil {
			o.Progress(t.Bytes*int64(i+1), t.Bytes*int64(len(formats)))
		}
	}
	t.judge()
	return t, nil
}

const sampleBytes = 32 << 20

func chooseSample(ctx context.Context, name string, s convert.Selection) (*events.Range, error) {
	d, err := dataset.Describe(ctx, []string{name}, record.Reading{Selection: input.Selection(s)}, dataset.Options{OnlyEvents: true})
	if err != nil {
		return nil, err
	}
	defer d.Close()
	entries, bytes := sizeOfEvents(d)
	switch {
	case entries == 0 || bytes == 0:
		return nil, fmt.Errorf("%s: there are no events to try formats on", d.Runs[0].Sources[0].Name)
	case s.Entries != nil:
		return s.Entries, nil
	}
	return &events.Range{End: int64(math.Ceil(float64(entries) * min(1, sampleBytes/float64(bytes))))}, nil
}

// sizeOfEvents returns the entries of the longest event tree, and the uncompressed bytes of them all.
func sizeOfEvents(d *dataset.Dataset) (entries, bytes int64) {
	for _, t := range d.Trees {
		if !t.HasEvents() {
			continue
		}
		entries = max(entries, t.Schema().Entries)
		for segment := range input.Segments(t) {
			bytes += segment.Bytes
		}
	}
	return entries, bytes
}

// The gains for which it is worth leaving the default, and asking more of readers than h5py.
const (
	gainOverDefault = 1.1
	gainOverPlain   = 1.5
)

// judge scores the trials by a geometric mean in which size weighs as much as the three times together.
func (t *Tuning) judge() {
	base := t.Trials[0]
	for i, trial := range t.Trials {
		if trial.Refusal == nil {
			speed := float64(base.Write) / float64(trial.Write) * float64(base.Scan) / float64(trial.Scan) *
				float64(base.Random) / float64(trial.Random)
			t.Trials[i].Score = math.Sqrt(float64(base.Bytes) / float64(trial.Bytes) * math.Cbrt(speed))
		}
	}
	consider := func(plain bool, gain float64) {
		bar := t.Trials[t.Best].Score * gain
		for i, trial := range t.Trials {
			if (trial.Needs == "") == plain && trial.Score >= bar {
				t.Best = i
				bar = trial.Score
			}
		}
	}
	consider(true, gainOverDefault)
	consider(false, gainOverPlain)
}

func (t *Tuning) draw(format figure.Format) ([]byte, error) {
	done := slices.DeleteFunc(slices.Clone(t.Trials), func(trial Trial) bool { return trial.Refusal != nil })
	names := job.Map(done, Trial.Name)
	return figure.Bars(names, slices.Index(names, t.Trials[t.Best].Name()), []figure.Measure{
		{Name: "size, MB", Values: job.Map(done, func(trial Trial) float64 { return float64(trial.Bytes) / 1e6 })},
		{Name: "write, MB/s", Values: job.Map(done, func(trial Trial) float64 { return t.Rate(trial.Write) })},
		{Name: "scan, MB/s", Values: job.Map(done, func(trial Trial) float64 { return t.Rate(trial.Scan) })},
		{Name: "one event at random, ms", Values: job.Map(done, func(trial Trial) float64 { return trial.Random.Seconds() * 1e3 })},
	}, format)
}
