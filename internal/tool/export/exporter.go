//go:build !(windows && arm64)

package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"example.org/root2h5/batch"
	"example.org/root2h5/convert"
	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/dataset"
	"example.org/root2h5/internal/job/input"
	"example.org/root2h5/internal/root/ttree"
	"example.org/root2h5/internal/store/wholefile"
)

func export(ctx context.Context, inputs []string, name string, o Options) (*Summary, error) {
	e := &exporter{pipeline: o.Pipeline()}
	e.pipeline.Memory = o.Eighths(1)
	e.Output = name
	err := job.WriteFile(ctx, name, inputs, o.Force, func(file *wholefile.File) error {
		d, err := dataset.Open(ctx, inputs, o.Reading, dataset.Options{Resources: o.Resources})
		if err != nil {
			return err
		}
		defer d.Close()
		e.describeInputs(d)
		err = e.plan(ctx, d.Trees)
		if err == nil {
			err = e.write(ctx, file.Temporary.Name())
		}
		if err := cmp.Or(ctx.Err(), d.CheckInputs(), err); err != nil {
			return err
		}
		e.OutputBytes, err = file.Size()
		return err
	})
	return &e.Summary, err
}

type exporter struct {
	Summary
	pipeline batch.Options
	// plans has one for each of the summary's trees.
	plans []*ttree.Plan
}

func (e *exporter) describeInputs(d *dataset.Dataset) {
	for _, s := range d.Runs[0].Sources {
		e.Inputs = append(e.Inputs, s.Name)
		e.InputBytes += s.Size
		for _, key := range s.Skipped {
			if !slices.Contains(e.Skipped, convert.SkippedKey(key)) {
				e.Skipped = append(e.Skipped, convert.SkippedKey(key))
			}
		}
	}
	for _, o := range d.Objects {
		e.Skipped = append(e.Skipped, convert.SkippedKey{Path: input.JoinPath(o.Path), Class: o.Class, Reason: "only trees are exported"})
	}
}

// plan checks every tree before any is written.
func (e *exporter) plan(ctx context.Context, trees []*dataset.Tree) error {
	for _, t := range trees {
		s := t.Schema()
		if len(s.Products) == 0 {
			e.Skipped = append(e.Skipped, convert.SkippedKey{Path: t.Path(), Class: "TTree", Reason: "it has no products"})
			continue
		}
		plan, err := ttree.NewPlan(ctx, t, e.pipeline)
		if err != nil {
			return aboutExport(e.Inputs[0], t.Path(), err)
		}
		e.plans = append(e.plans, plan)
		summary := convert.TreeSummary{
			Path: t.Path(), Entries: s.Entries, Products: len(s.Products), AllProducts: len(s.Products) + len(t.LeftOut.Unselected),
		}
		for _, p := range t.Parts {
			summary.AllEntries += p.AllEntries
		}
		e.Trees = append(e.Trees, summary)
		for _, name := range plan.Added {
			e.Counters = append(e.Counters, t.Path()+"/"+name)
		}
	}
	if len(e.plans) == 0 {
		return fmt.Errorf("%s: there is no tree with products to export", e.Inputs[0])
	}
	return nil
}

func (e *exporter) write(ctx context.Context, path string) error {
	file, err := ttree.Create(path, filepath.Base(e.Output))
	if err != nil {
		return wholefile.About(e.Output, err)
	}
	for i, plan := range e.plans {
		if err := file.Write(ctx, plan, e.pipeline); err != nil {
			file.Close()
			return aboutExport(e.Inputs[0]+" -> "+e.Output, e.Trees[i].Path, err)
		}
	}
	if err := file.Close(); err != nil {
		return wholefile.About(e.Output, err)
	}
	return nil
}

// aboutExport says where an error is from, and how to get past products that do not fit.
func aboutExport(file, tree string, err error) error {
	unfit, ok := errors.AsType[*ttree.UnfitError](err)
	if !ok {
		return wholefile.About(file+": "+tree, err)
	}
	const mostNamed = 8
	others := slices.Clone(unfit.Products[1:])
	if len(others) == 0 {
		return fmt.Errorf("%s: %s/%w; Options.Drop leaves it out", file, tree, err)
	}
	if len(others) > mostNamed {
		others = append(others[:mostNamed], fmt.Sprintf("%d more", len(others)-mostNamed))
	}
	return fmt.Errorf("%s: %s/%w; nor can %s; Options.Drop leaves them out", file, tree, err, strings.Join(others, ", "))
}
