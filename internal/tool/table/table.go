// Package table ends a dataset in one table for other programs: [WriteArrow] gives an Arrow IPC stream, and
// [WriteParquet] a Parquet file.
//
// Both formats begin with the types of the columns, and a late entry of a ROOT file can need a wider type than the first
// entries did. So a table is either written in a single pass, which may have to be given up, or after a pass for the types.
package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"example.org/root2h5/connector/arrowio"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/dataset"
	"example.org/root2h5/internal/job/record"
)

// Options say which table to write. The table is the event tree, or the one tree that the selection names.
type Options struct {
	record.Reading
	job.Resources
}

// ErrTypesChanged is the failure of a single pass. What it wrote is incomplete, but the inputs can be read in two passes.
var ErrTypesChanged = errors.New("a later entry needs another type than the first entries did")

// WriteArrow writes an Arrow IPC stream. With singlePass, it reads the inputs once, and may fail with [ErrTypesChanged].
func WriteArrow(ctx context.Context, w io.Writer, inputs []string, o Options, singlePass bool) error {
	return o.read(ctx, inputs, singlePass, func(_ *dataset.Dataset, t *dataset.Tree) error {
		return arrowio.Write(ctx, w, t, arrowio.Options{Batch: o.Pipeline(), AssumeUTF8: singlePass})
	})
}

// read opens the inputs, and hands their table to write.
func (o Options) read(ctx context.Context, inputs []string, singlePass bool, write func(*dataset.Dataset, *dataset.Tree) error) error {
	open := dataset.Open
	if singlePass {
		open = dataset.Describe
	}
	d, err := open(ctx, inputs, o.Reading, dataset.Options{Resources: o.Resources, OnlyEvents: len(o.Selection.Trees) == 0})
	if err != nil {
		return err
	}
	defer d.Close()
	t, err := d.OnlyTree()
	if err != nil {
		return err
	}
	err = write(d, t)
	if singlePass && errors.Is(err, events.ErrStaleSchema) {
		err = fmt.Errorf("%w: %w", ErrTypesChanged, err)
	}
	return cmp.Or(ctx.Err(), d.CheckInputs(), err)
}
