//go:build !(windows && arm64)

package convert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"example.org/root2h5/batch"
	"example.org/root2h5/internal/root/ttree"
)

func export(ctx context.Context, input, output string, o ExportOptions) (*Exported, error) {
	file, err := createOutput([]string{input}, output, o.Force)
	if err != nil {
		return nil, err
	}
	defer file.Discard()
	in, c, err := o.open(ctx, input)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	e := &exporter{ExportOptions: o, in: in, Exported: Exported{Summary: Summary{
		Inputs: []string{in.name}, InputBytes: in.size, Output: output, Skipped: c.skipped,
	}}}
	for _, object := range c.objects {
		e.Skipped = append(e.Skipped, SkippedKey{pathOf(object.Path), object.Class, "only trees are exported"})
	}
	if err := e.plan(ctx, c.trees); err != nil {
		return nil, cmp.Or(ctx.Err(), in.conclude(err))
	}
	if err := in.conclude(e.write(ctx, file.Temporary.Name())); err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	e.OutputBytes, err = file.Size()
	if err != nil {
		return nil, err
	}
	return &e.Exported, commitUnlessStopped(ctx, file)
}

type exporter struct {
	ExportOptions
	Exported
	in *input
	// plans has one for each of the summary's trees.
	plans []*ttree.Plan
}

func (e *exporter) pipeline() batch.Options {
	options := e.Resources.pipeline()
	options.Memory = e.eighths(1)
	return options
}

// plan checks every tree before any is written.
func (e *exporter) plan(ctx context.Context, trees []*tree) error {
	for _, t := range trees {
		if len(t.products) == 0 {
			e.Skipped = append(e.Skipped, SkippedKey{t.path(), "TTree", "it has no products"})
			continue
		}
		e.in.prefetch(t.source())
		if err := t.settleForGood(ctx, e.Resources); err != nil {
			return err
		}
		plan, err := ttree.NewPlan(ctx, t.source(), e.pipeline())
		if err != nil {
			return aboutExport(e.in.name, t.path(), err)
		}
		whole := t.whole.Schema()
		e.plans = append(e.plans, plan)
		e.Exported.Trees = append(e.Exported.Trees, TreeSummary{
			Path: t.path(), Entries: t.source().Schema().Entries, AllEntries: whole.Entries,
			Products: len(t.products), AllProducts: len(whole.Products),
		})
		for _, name := range plan.Added {
			e.Counters = append(e.Counters, t.path()+"/"+name)
		}
	}
	if len(e.plans) == 0 {
		return fmt.Errorf("%s: there is no tree with products to export", e.in.name)
	}
	return nil
}

func (e *exporter) write(ctx context.Context, path string) error {
	file, err := ttree.Create(path, filepath.Base(e.Output))
	if err != nil {
		return aboutFile(e.Output, err)
	}
	for i, plan := range e.plans {
		if err := file.Write(ctx, plan, e.pipeline()); err != nil {
			file.Close()
			return aboutExport(e.in.name+" -> "+e.Output, e.Exported.Trees[i].Path, err)
		}
	}
	if err := file.Close(); err != nil {
		return aboutFile(e.Output, err)
	}
	return nil
}

// aboutExport says where an error is from, and how to get past products that do not fit.
func aboutExport(file, tree string, err error) error {
	unfit, ok := errors.AsType[*ttree.UnfitError](err)
	if !ok {
		return aboutFile(file+": "+tree, err)
	}
	const mostNamed = 8
	others := slices.Clone(unfit.Products[1:])
	if len(others) == 0 {
		return fmt.Errorf("%s: %s/%w; --drop leaves it out", file, tree, err)
	}
	if len(others) > mostNamed {
		others = append(others[:mostNamed], fmt.Sprintf("%d more", len(others)-mostNamed))
	}
	return fmt.Errorf("%s: %s/%w; nor can %s; --drop leaves them out", file, tree, err, strings.Join(others, ", "))
}
