package tune

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"time"

	"example.org/root2h5/batch"
	"example.org/root2h5/convert"
	"example.org/root2h5/events"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/dataset"
	"example.org/root2h5/internal/job/record"
	"example.org/root2h5/layout"
)

// trialFormat is a way to store events, in the words of convert's flags. What is left out is the default.
type trialFormat struct {
	layout   layout.Layout
	compress string
	chunkKiB int64
}

// formatsToTry varies the codec and the chunks of the default layout, and then the layout.
func formatsToTry() []trialFormat {
	formats := []trialFormat{
		{}, {compress: "none"}, {compress: "deflate:6"}, {compress: "lz4"}, {compress: "zstd"},
		{chunkKiB: 16}, {chunkKiB: 64}, {chunkKiB: 1024}, {compress: "zstd", chunkKiB: 16},
	}
	for _, l := range layout.All()[1:] {
		formats = append(formats, trialFormat{layout: l})
		if l != layout.Products { // whose rows no codec reaches
			formats = append(formats, trialFormat{layout: l, compress: "zstd"})
		}
	}
	return formats
}

func (f trialFormat) compression() hdf5io.Compression {
	c, _ := hdf5io.ParseCompression(f.compress) // only the empty text fails, and gives the default
	return c
}

func (f trialFormat) describe() Trial {
	var flags, needs []string
	if f.layout != layout.Columns {
		flags = append(flags, fmt.Sprint("--layout ", f.layout))
	}
	if f.compress != "" {
		flags = append(flags, "--compress "+f.compress)
	}
	if f.chunkKiB != 0 {
		flags = append(flags, fmt.Sprintf("--chunk %dKiB", f.chunkKiB))
	}
	if f.layout.IsSerialized() {
		needs = append(needs, "msgpack")
	}
	if f.compression().NeedsPlugin() {
		needs = append(needs, "hdf5plugin")
	}
	return Trial{Flags: strings.Join(flags, " "), Needs: strings.Join(needs, ", ")}
}

// bench converts one sample again and again.
type bench struct {
	Options
	input, output string
}

func (b *bench) resources() convert.Resources {
	return convert.Resources{Batch: b.Batch, Memory: b.Memory, Threads: b.Threads}
}

func (b *bench) convert(ctx context.Context, f trialFormat) (*convert.Summary, error) {
	return convert.Convert(ctx, []string{b.input}, b.output, convert.Options{
		Selection: b.Selection, Resources: b.resources(), Layout: f.layout, Compression: f.compression(), Chunk: f.chunkKiB << 10,
	})
}

// read gives the trees of the conversion to a function, and then removes it.
func (b *bench) read(ctx context.Context, use func(*dataset.Dataset) error) error {
	defer os.Remove(b.output)
	d, err := dataset.Open(ctx, []string{b.output}, record.Reading{}, dataset.Options{})
	if err != nil {
		return err
	}
	defer d.Close()
	return use(d)
}

func (b *bench) warmUp(ctx context.Context) (entries, bytes int64, err error) {
	if _, err := b.convert(ctx, trialFormat{}); err != nil {
		return 0, 0, err
	}
	err = b.read(ctx, func(d *dataset.Dataset) error {
		entries, bytes = sizeOfEvents(d)
		_, err := b.timeScan(ctx, d.Trees)
		return err
	})
	return entries, bytes, err
}

func (b *bench) try(ctx context.Context, f trialFormat) (Trial, error) {
	trial := f.describe()
	start := time.Now()
	summary, err := b.convert(ctx, f)
	trial.Refusal = err
	if err != nil {
		return trial, ctx.Err()
	}
	trial.Write = time.Since(start)
	trial.Bytes = summary.OutputBytes
	err = b.read(ctx, func(d *dataset.Dataset) (err error) {
		trial.Scan, err = b.timeScan(ctx, d.Trees)
		if err != nil {
			return err
		}
		trial.Random, err = timeRandomRead(d.Trees)
		return err
	})
	return trial, err
}

// timeScan returns the shortest of a few.
func (b *bench) timeScan(ctx context.Context, trees []*dataset.Tree) (time.Duration, error) {
	times, err := repeat(3, func() error {
		for _, t := range trees {
			if err := batch.Scan(ctx, job.Resources(b.resources()).Pipeline(), func([]*events.Batch) error { return nil }, t); err != nil {
				return err
			}
		}
		return nil
	})
	return times[0], err
}

// timeRandomRead returns the median time to read every product of an event, with no chunk at hand.
func timeRandomRead(trees []*dataset.Tree) (time.Duration, error) {
	random := rand.New(rand.NewPCG(0, 0))
	times, err := repeat(21, func() error {
		for _, t := range trees {
			if s := t.Schema(); t.HasEvents() && s.Entries > 0 {
				if err := readEvent(t, random.Int64N(s.Entries)); err != nil {
					return err
				}
			}
		}
		return nil
	})
	return times[len(times)/2], err
}

func readEvent(source events.Source, entry int64) error {
	s := source.Schema()
	products := slices.DeleteFunc(events.AllProducts(source), func(i int) bool { return entry >= s.Products[i].Entries })
	reader := source.NewReader(products)
	b := events.NewBatch(s, products)
	defer reader.Close()
	defer b.Release()
	b.Reset(events.Range{Start: entry, End: entry + 1})
	return reader.Read(b)
}

// repeat times some work at least once, and up to so many times if it is quick. The times are sorted.
func repeat(most int, work func() error) (times []time.Duration, err error) {
	const enough = 150 * time.Millisecond
	for spent := time.Duration(0); err == nil && len(times) < most && spent < enough; spent += times[len(times)-1] {
		start := time.Now()
		err = work()
		times = append(times, max(1, time.Since(start)))
	}
	slices.Sort(times)
	return times, err
}
