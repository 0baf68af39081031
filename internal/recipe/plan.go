package recipe

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/job/merge"
	"example.org/root2h5/internal/recipe/expr"
	"example.org/root2h5/internal/recipe/shape"
	"example.org/root2h5/internal/spelling"
	"example.org/root2h5/schema"
)

// Plan is all that it takes to shape one tree of one input. A nil plan leaves the tree as it is.
type Plan struct {
	Cut  string
	Set  []string
	Pads []shape.Pad
	// Reads are the products that the cut needs, whether or not they are chosen.
	Reads []int
	// Triggers are the trigger bits that the cut names and this input has, and Assumed those that it lacks.
	Triggers []string
	Assumed  []spelling.NoMatchError
	// Follows says that the tree keeps the entries that tree number Leader of its input keeps.
	// OnlyRows says that nothing else is done to it.
	Follows, OnlyRows bool
	Leader            int

	// The rest is set by Measure.
	Mask   *shape.Mask
	Tally  shape.Tally
	Padded []shape.Collection
}

func (p *Plan) condition(whole events.Source) (events.Source, *expr.Condition, error) {
	source := whole
	if len(p.Assumed) > 0 {
		products := slices.Clone(whole.Schema().Products)
		for _, assumed := range p.Assumed {
			products = append(products, schema.Product{Name: assumed.Glob, Type: schema.Of(schema.Bool)})
		}
		var err error
		source, err = merge.Adapt(whole, products, nil)
		if err != nil {
			return nil, nil, err
		}
	}
	condition, err := expr.NewCondition(p.Cut, source.Schema())
	return source, condition, err
}

// Measure reads what the plan has to know of the data. It first calls prefetch with whatever it is about to read.
// A tree that follows another is measured after it. The plans are those of all the input's trees.
func (p *Plan) Measure(ctx context.Context, t Tree, plans []*Plan, prefetch func(events.Source), options batch.Options) error {
	if p == nil {
		return nil
	}
	if p.Follows {
		p.Mask = plans[p.Leader].Mask
	} else if err := p.measureCut(ctx, t, prefetch, options); err != nil {
		return fmt.Errorf("%s: %s: %w", t.Path, CutOption, err)
	}
	if len(p.Pads) == 0 {
		return nil
	}
	rows, err := p.cut(t)
	if err != nil {
		return err
	}
	padding, err := p.padding(rows)
	if err != nil {
		return err
	}
	prefetch(rows)
	p.Tally, err = padding.Survey(ctx, events.All, options)
	if err == nil {
		_, p.Padded = padding.Apply(p.Tally)
	}
	return err
}

func (p *Plan) measureCut(ctx context.Context, t Tree, prefetch func(events.Source), options batch.Options) error {
	if p.Cut == "" || t.Whole.Schema().Entries == 0 {
		return nil
	}
	source, condition, err := p.condition(t.Whole)
	if err != nil {
		return err
	}
	prefetch(events.Select(source, condition.Products, t.Entries))
	p.Mask, err = shape.Evaluate(ctx, source, condition, t.Entries, options)
	return err
}

// View returns what a measured tree gives: its chosen part, cut, padded and with constants.
func (p *Plan) View(t Tree) (events.Source, error) {
	if p == nil {
		return t.chosen(), nil
	}
	view, err := p.cut(t)
	if err != nil {
		return nil, err
	}
	if len(p.Pads) > 0 {
		padding, err := p.padding(view)
		if err != nil {
			return nil, err
		}
		view, _ = padding.Apply(p.Tally)
	}
	for _, setting := range p.Set {
		view, err = shape.WithConstant(view, setting)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", SetOption, err)
		}
	}
	return view, nil
}

func (p *Plan) padding(rows events.Source) (*shape.Padding, error) {
	padding, err := shape.NewPadding(rows, p.Pads)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", PadOption, err)
	}
	return padding, nil
}

func (p *Plan) cut(t Tree) (events.Source, error) {
	if p.Cut == "" {
		return t.chosen(), nil
	}
	mask := cmp.Or(p.Mask, new(shape.Mask)) // a tree without entries has none
	// The mask counts entries as the whole tree does, and keeps none outside those that are read.
	kept := shape.Filter(events.Select(t.Whole, t.Products, events.All), mask)
	// After an earlier cut, the product leads to the original file, which is of more use than the row in its conversion.
	isTraced := slices.ContainsFunc(kept.Schema().Products, func(p schema.Product) bool { return p.Name == SourceEntry && p.Class == "" })
	if p.OnlyRows || isTraced {
		return kept, nil
	}
	traced, err := shape.WithSourceEntry(kept, mask, SourceEntry)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", CutOption, err)
	}
	return traced, nil
}

// Rows returns other products of a measured tree, for the rows that its view has.
func (p *Plan) Rows(t Tree, products []int) events.Source {
	if p == nil || p.Mask == nil {
		return events.Select(t.Whole, products, t.Entries)
	}
	return shape.Filter(events.Select(t.Whole, products, events.All), p.Mask)
}

// EntryOf returns the entry of the tree that a row of its view comes from. read is the range that was chosen.
func (p *Plan) EntryOf(row int64, read events.Range) int64 {
	if p != nil && p.Mask != nil && row < p.Mask.Kept() {
		return p.Mask.Select(row)
	}
	return read.Start + row
}

// RowsBefore returns how many rows of the view come from entries before one.
func (p *Plan) RowsBefore(entry int64, read events.Range) int64 {
	if p != nil && p.Mask != nil {
		return p.Mask.Rank(entry)
	}
	return max(0, min(entry, read.End)-read.Start)
}
