package plot

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/dataset"
	"example.org/root2h5/internal/recipe/expr"
	"example.org/root2h5/schema"
)

// scan evaluates quantities on the rows of one tree of one sample.
type scan struct {
	// described is the tree with all its chosen products, and no cut.
	described *dataset.Tree
	series    []*series

	// rows is a dataset of that tree alone, cut, with just the products that the quantities read.
	rows   *dataset.Dataset
	hasCut bool
	// quantities has one for each series, and products is all that they read, in order.
	quantities []*expr.Quantity
	products   []int
}

// compile checks the quantities against a schema.
func (s *scan) compile(tree *schema.Tree) error {
	s.quantities = nil
	s.products = nil
	for _, one := range s.series {
		q, err := newQuantity(one.quantity, tree)
		if err != nil {
			return err
		}
		s.quantities = append(s.quantities, q)
		s.products = job.Union(s.products, q.Products)
	}
	return nil
}

func (s *scan) open(ctx context.Context, sample Sample, o Options) (err error) {
	if err := s.compile(s.described.Schema()); err != nil {
		return err
	}
	reading := o.Reading
	reading.Selection.Trees = []string{s.described.Path()}
	reading.Selection.Drop = nil
	reading.Selection.Keep = job.Map(s.products, func(i int) string { return s.described.Schema().Products[i].Name })
	if !s.described.Parts[0].FollowsEvents {
		reading.Selection.Entries = nil
	}
	s.hasCut = reading.Shaping.Cut != ""
	options := dataset.Options{Resources: o.Resources}
	if len(s.series) == 1 && len(sample.Inputs) == 1 {
		options.Prune = s.usedParts
	}
	s.rows, err = dataset.Open(ctx, sample.Inputs, reading, options)
	if err != nil {
		return err
	}
	return s.compile(s.rows.Trees[0].Schema())
}

// usedParts returns the members that the only quantity reads. The tree is one in which it has been found.
func (s *scan) usedParts(tree *schema.Tree) events.Parts {
	q, err := newQuantity(s.series[0].quantity, tree)
	if err != nil {
		return events.Parts{} // its type has changed with the data, which compile reports
	}
	return q.Parts
}

func (s *scan) close() {
	if s.rows != nil {
		s.rows.Close()
	}
}

// run gives visit all the values of each series, some at a time.
func (s *scan) run(ctx context.Context, visit func(*series, []float64)) error {
	t := s.rows.Trees[0]
	for _, step := range t.WholeParts() {
		if err := t.Read(ctx, step, func(rows events.Source) error { return s.evaluate(ctx, step.Part, rows, visit) }); err != nil {
			return cmp.Or(s.rows.CheckInputs(), err)
		}
	}
	return s.rows.CheckInputs()
}

func (s *scan) evaluate(ctx context.Context, part *dataset.Part, rows events.Source, visit func(*series, []float64)) error {
	const eventsAtOnce = 4096
	options := s.rows.Pipeline()
	options.Events = cmp.Or(options.Events, eventsAtOnce)
	var values []float64
	for window, err := range batch.Ordered(ctx, rows, s.products, events.Range{End: rows.Schema().Entries}, options) {
		if err != nil {
			return err
		}
		// An error names an entry of the input if it can.
		entries := window.Range
		if !s.hasCut {
			entries = events.Range{Start: part.EntryOf(window.Start), End: part.EntryOf(window.End)}
		}
		for i, q := range s.quantities {
			columns := job.Map(q.Products, func(product int) *events.Column { return window.Columns[slices.Index(s.products, product)] })
			values, err = q.Append(values[:0], columns, entries)
			if err != nil && s.hasCut {
				return fmt.Errorf("%s: %s, counting only the events that pass the cut: %w", part.Name, s.series[i].quantity, err)
			}
			if err != nil {
				return fmt.Errorf("%s: %s: %w", part.Name, s.series[i].quantity, err)
			}
			visit(s.series[i], values)
		}
	}
	return nil
}
