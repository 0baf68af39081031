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
	"slices"
	"strings"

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
	t, err := onlyTree(d)
	if err != nil {
		return err
	}
	err = write(d, t)
	if singlePass && errors.Is(err, events.ErrStaleSchema) {
		err = fmt.Errorf("%w: %w", ErrTypesChanged, err)
	}
	return cmp.Or(ctx.Err(), d.CheckInputs(), err)
}

// onlyTree returns the one tree of a dataset, or the one that the selection leaves products of.
func onlyTree(d *dataset.Dataset) (*dataset.Tree, error) {
	const mostNamed = 8
	withProducts := slices.DeleteFunc(slices.Clone(d.Trees), func(t *dataset.Tree) bool { return len(t.Schema().Products) == 0 })
	if len(withProducts) == 1 {
		return withProducts[0], nil
	}
	if len(d.Trees) == 1 {
		return d.Trees[0], nil
	}
	name := d.Runs[0].Sources[0].Name
	if len(d.Trees) == 0 {
		return nil, job.Errorf(job.ErrBadOption, "%s: there is no tree to make a table of", name)
	}
	paths := job.Map(d.Trees, (*dataset.Tree).Path)
	if len(paths) > mostNamed {
		paths = append(paths[:mostNamed], "…")
	}
	return nil, job.Errorf(job.ErrBadOption, "%s: a table holds one tree, so choose with Options.Trees among %s", name, strings.Join(paths, ", "))
}
