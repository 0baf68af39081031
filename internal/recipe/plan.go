package recipe

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/recipe/shape"
	"example.org/root2h5/internal/recipe/steps"
	"example.org/root2h5/internal/spelling"
	"example.org/root2h5/schema"
)

// Plan is all that it takes to shape one tree of one input. A nil plan leaves the tree as it is.
type Plan struct {
	// Shapes says that the shaping applies to the tree, and RunsSteps that its steps do too.
	Shapes, RunsSteps bool
	// Follows says that the tree keeps the rows that tree number Leader of its input keeps.
	Follows bool
	Leader  int
	// Made names the chosen products that the steps make. Added are those of them that replace none.
	Made, Added []string
	// Members has the members that are kept, for each product that loses some. Pads is by product too.
	Members map[string][]string
	Pads    map[string]shape.Pad
	Set     []string
	// Reads are the products that the steps need, whether or not they are chosen.
	Reads []int
	// Shared names the products that are best read together, since they share the work of some step.
	Shared []string
	// Triggers are the trigger bits that the steps name and this input has, and Assumed those that it lacks.
	Triggers []string
	Assumed  []spelling.NoMatchError
	// Renumbered names the indices that the steps keep right, and Unresolved those whose target they cannot tell.
	Renumbered, Unresolved []string

	// The rest is set by Measure. CutFlow counts the rows after each step.
	Masks   *Masks
	CutFlow []int64
	// Tally is nil if Padded is counted as the view is read.
	Tally  shape.Tally
	Padded []shape.Collection

	// spilled stands for Masks once those are on disk.
	spilled *spilledMasks
}

// Masks says which rows a tree gives, and which of them are in each split.
type Masks struct {
	Rows   *steps.Measurement
	Splits []*shape.Mask
}

// IsShaped reports whether the shaping applies to the tree, or to a friend of it.
func (p *Plan) IsShaped() bool { return p != nil && (p.Shapes || p.Follows) }

// MeasureOptions say how to measure.
type MeasureOptions struct {
	Batch batch.Options
	// Prefetch, if not nil, is called with whatever is about to be read.
	Prefetch func(events.Source)
	// Seen has the keys of the rows that came before. Only a Unique step needs it.
	Seen *Seen
	// ReadsOnce promises that this process will read each row once before it looks at Plan.Padded. What padding cuts off
	// can then be counted on the way, which saves a pass.
	ReadsOnce bool
}

func (o MeasureOptions) prefetch(source events.Source) {
	if o.Prefetch != nil {
		o.Prefetch(source)
	}
}

// Measure reads what the plan has to know of the data. A tree that follows another is measured after it.
// The plans are those of all the input's trees.
func (p *Plan) Measure(ctx context.Context, t Tree, plans []*Plan, options MeasureOptions) (err error) {
	switch {
	case p == nil:
		return nil
	case p.Follows:
		p.Masks = plans[p.Leader].Masks
	case p.RunsSteps:
		if err := p.measureSteps(ctx, t, options); err != nil {
			return fmt.Errorf("%s: %w", t.Path, err)
		}
	case p.Shapes && t.Shaping.ChangesRows(): // the tree has no entries
		p.Masks = &Masks{Rows: &steps.Measurement{Levels: []steps.Level{{Kept: new(shape.Mask)}}}}
	}
	if len(p.Pads) == 0 {
		return nil
	}
	t.Explain = nil // the caller explains all errors of this call
	rows, err := p.rows(t, p.Masks)
	if err != nil {
		return err
	}
	padding, err := p.padding(rows)
	if err != nil {
		return err
	}
	if options.ReadsOnce && !padding.NeedsSurvey() {
		p.Padded = padding.Collections()
		return nil
	}
	options.prefetch(rows)
	p.Tally, err = padding.Survey(ctx, events.All, options.Batch)
	if err == nil {
		_, p.Padded = padding.Apply(p.Tally)
	}
	return err
}

func (p *Plan) measureSteps(ctx context.Context, t Tree, options MeasureOptions) error {
	c, err := t.check(t.Shaping.StepsOf(t.Sample), p.Assumed)
	if err != nil {
		return err
	}
	options.prefetch(events.Select(c.source, c.Measured(), t.Entries))
	keepFirst := func(step int, before events.Source) (*shape.Mask, error) {
		return options.Seen.keepFirst(ctx, t.Path, c.list[:step+1], before, options)
	}
	m, err := c.Measure(ctx, c.source, t.Entries, steps.MeasureOptions{Batch: options.Batch, Mask: keepFirst})
	if err != nil {
		return nameStep(c.list, err)
	}
	splits, err := c.measureSplits(ctx, t.Shaping, m, options)
	if err != nil {
		return err
	}
	p.Masks = &Masks{Rows: m, Splits: splits}
	p.CutFlow = m.CutFlow
	return nil
}

// View returns what a measured tree gives: the chosen products after the steps, padded, and with constants.
func (p *Plan) View(t Tree) (events.Source, error) {
	if p == nil {
		return t.chosen(), nil
	}
	masks, err := p.masks()
	if err != nil {
		return nil, err
	}
	view, err := p.rows(t, masks)
	if err != nil {
		return nil, err
	}
	if len(p.Pads) > 0 {
		padding, err := p.padding(view)
		if err != nil {
			return nil, err
		}
		if p.Tally == nil {
			view = padding.ApplyCounting(p.Padded)
		} else {
			view, _ = padding.Apply(p.Tally)
		}
	}
	for _, setting := range p.Set {
		view, err = shape.WithConstant(view, setting)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", SetOption, err)
		}
	}
	if len(t.Shaping.Split) > 0 && p.Shapes {
		return shape.WithMaskIndex(view, masks.Splits, SplitProduct)
	}
	return view, nil
}

// rows returns the chosen products and members after the steps.
func (p *Plan) rows(t Tree, masks *Masks) (view events.Source, err error) {
	switch {
	case masks == nil:
		view = t.chosen()
	case p.RunsSteps:
		view, err = p.runSteps(t, masks.Rows)
	default:
		chosen := events.Select(t.Whole, t.Products, events.All)
		var needsEntry bool
		needsEntry, err = p.needsSourceEntry(t, chosen.Schema().Products)
		if err != nil {
			return nil, err
		}
		view, err = masks.Rows.Follow(chosen, needsEntry)
	}
	if err != nil {
		return nil, err
	}
	return p.narrow(view), nil
}

func (p *Plan) runSteps(t Tree, m *steps.Measurement) (events.Source, error) {
	c, err := t.check(t.Shaping.StepsOf(t.Sample), p.Assumed)
	if err != nil {
		return nil, err
	}
	var outputs []int
	var products []schema.Product
	for i, product := range c.Tree.Products {
		_, isChosen := slices.BinarySearch(t.Products, c.Origin(i))
		if isChosen || c.Origin(i) < 0 && slices.Contains(p.Made, product.Name) {
			outputs = append(outputs, i)
			products = append(products, product)
		}
	}
	needsEntry, err := p.needsSourceEntry(t, products)
	if err != nil {
		return nil, err
	}
	if needsEntry {
		outputs = append(outputs, steps.SourceEntry)
	}
	view, err := c.Apply(c.source, m, outputs)
	return explained{view, func(err error) error {
		err = fmt.Errorf("%s: %w", t.Path, nameStep(c.list, err))
		if t.Explain != nil {
			return t.Explain(err)
		}
		return err
	}}, err
}

// needsSourceEntry reports whether SourceEntry has to be added to the chosen products. After an earlier cut, they have it
// already. It then leads to the original file, which is of more use than the row in that file's conversion.
func (p *Plan) needsSourceEntry(t Tree, chosen []schema.Product) (bool, error) {
	if !p.Shapes || !t.Shaping.ChangesRows() {
		return false, nil
	}
	i := slices.IndexFunc(chosen, func(p schema.Product) bool { return p.Name == SourceEntry })
	if i >= 0 && chosen[i].Class != "" {
		return false, fmt.Errorf("%s: there is a product named %q already", t.Shaping.Additions()[SourceEntry], SourceEntry)
	}
	return i < 0, nil
}

// narrow leaves out the members that are not kept.
func (p *Plan) narrow(source events.Source) events.Source {
	if len(p.Members) == 0 {
		return source
	}
	members := map[int][]string{}
	for i, product := range source.Schema().Products {
		if kept, isNarrowed := p.Members[product.Name]; isNarrowed {
			members[i] = kept
		}
	}
	return shape.KeepMembers(source, members)
}

// Rows returns other products of a measured tree, as its input has them, for the rows that its view has.
func (p *Plan) Rows(t Tree, products []int) (events.Source, error) {
	masks, err := p.masks()
	if masks == nil {
		return events.Select(t.Whole, products, t.Entries), err
	}
	return masks.Rows.Follow(events.Select(t.Whole, products, events.All), false)
}

// EntryOf returns the entry of the tree that a row of its view comes from. read is the range that was chosen.
func (p *Plan) EntryOf(row int64, read events.Range) int64 {
	if masks, _ := p.masks(); masks != nil && row < masks.Rows.Rows() { // Spill.Err has the error
		return masks.Rows.EntryOf(row)
	}
	return read.Start + row
}

// RowsBefore returns how many rows of the view come from entries before one.
func (p *Plan) RowsBefore(entry int64, read events.Range) int64 {
	if masks, _ := p.masks(); masks != nil { // Spill.Err has the error
		return masks.Rows.RowsBefore(entry)
	}
	return max(0, min(entry, read.End)-read.Start)
}

// explained is a view of some steps, whose errors say which step they are about.
type explained struct {
	events.Source
	explain func(error) error
}

func (e explained) Prune(parts events.Parts) events.Source {
	return explained{events.Prune(e.Source, parts), e.explain}
}

func (e explained) NewReader(products []int) events.Reader {
	return explainedReader{e.Source.NewReader(products), e.explain}
}

type explainedReader struct {
	events.Reader
	explain func(error) error
}

func (r explainedReader) Read(b *events.Batch) error {
	err := r.Reader.Read(b)
	if errors.As(err, new(*steps.Error)) {
		return r.explain(err)
	}
	return err
}
