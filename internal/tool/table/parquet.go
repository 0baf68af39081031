package table

import (
	"context"
	"errors"
	"io"

	"example.org/root2h5/connector/arrowio"
	"example.org/root2h5/convert"
	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/dataset"
	"example.org/root2h5/internal/store/wholefile"
)

// ParquetFile is an output.
type ParquetFile struct {
	Name string
	// Replace lets it replace any file but an input.
	Replace bool
	// Compression and Level are those of [arrowio.ParquetOptions].
	Compression string
	Level       int
}

// WriteParquet writes a Parquet file, which appears whole or not at all.
func WriteParquet(ctx context.Context, output ParquetFile, inputs []string, o Options) (*convert.Summary, error) {
	var summary *convert.Summary
	err := job.WriteFile(ctx, output.Name, inputs, output.Replace, func(file *wholefile.File) error {
		attempt := func(singlePass bool) error {
			if err := file.Temporary.Truncate(0); err != nil {
				return wholefile.About(output.Name, err)
			}
			return o.read(ctx, inputs, singlePass, func(d *dataset.Dataset, t *dataset.Tree) error {
				summary = summarize(d, t, output.Name)
				return arrowio.WriteParquet(ctx, io.NewOffsetWriter(file, 0), t, output.options(o.Resources, singlePass))
			})
		}
		err := attempt(true)
		if errors.Is(err, ErrTypesChanged) {
			err = attempt(false)
		}
		if err != nil {
			return err
		}
		summary.OutputBytes, err = file.Size()
		return err
	})
	return summary, err
}

func (f ParquetFile) options(r job.Resources, singlePass bool) arrowio.ParquetOptions {
	// A row group gets two eighths of the memory, and takes several times the size of its values.
	const overhead, largestGroup = 4, 128 << 20
	options := arrowio.ParquetOptions{Compression: f.Compression, Level: f.Level, RowGroupBytes: min(largestGroup, r.Eighths(2)/overhead)}
	options.Batch = r.Pipeline()
	options.Batch.Memory = r.Eighths(1)
	options.AssumeUTF8 = singlePass
	return options
}

func summarize(d *dataset.Dataset, t *dataset.Tree, output string) *convert.Summary {
	summary := &convert.Summary{Output: output}
	for _, s := range d.Runs[0].Sources {
		summary.Inputs = append(summary.Inputs, s.Name)
		summary.InputBytes += s.Size
	}
	products := len(t.Schema().Products)
	tree := convert.TreeSummary{Path: t.Path(), Entries: t.Schema().Entries, Products: products, AllProducts: products + len(t.LeftOut.Unselected)}
	for _, p := range t.Parts {
		tree.AllEntries += p.AllEntries
	}
	summary.Trees = []convert.TreeSummary{tree}
	return summary
}
