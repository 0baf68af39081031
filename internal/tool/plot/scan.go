package plot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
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
	weight string
	// quantities has one for each series, and so has weights if there is a weight. products is all that they read, in order.
	quantities, weights []*expr.Quantity
	products            []int
}

// visitor takes some values of a series, and their weights or nil.
type visitor func(s *series, values, weights []float64)

// compile checks the quantities against a schema.
func (s *scan) compile(tree *schema.Tree) error {
	s.quantities = nil
	s.weights = nil
	s.products = nil
	for _, one := range s.series {
		q, err := newQuantity(one.quantity, tree)
		if err == nil && s.weight != "" {
			q, err = s.addWeight(one.quantity, tree)
		}
		if err != nil {
			return err
		}
		s.quantities = append(s.quantities, q)
		s.products = job.Union(s.products, q.Products)
	}
	return nil
}

// addWeight adds the weights of a quantity, and returns the quantity in a form that has just as many values.
func (s *scan) addWeight(quantity string, tree *schema.Tree) (*expr.Quantity, error) {
	weights, err := newQuantity(s.weight, tree) // alone first, so that an error points into the user's text
	if err == nil {
		weights, err = alongside(s.weight, quantity, tree)
	}
	if err != nil {
		return nil, fmt.Errorf("Options.Weight: %w", err)
	}
	s.weights = append(s.weights, weights)
	return alongside(quantity, s.weight, tree)
}

func (s *scan) open(ctx context.Context, sample Sample, o Options) (err error) {
	s.weight = o.Weight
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
	s.hasCut = reading.Shaping.ChangesRows()
	options := dataset.Options{Resources: o.Resources}
	if len(s.series) == 1 && len(sample.Inputs) == 1 && s.weight == "" && len(reading.Shaping.Steps)+len(reading.Shaping.Samples) == 0 {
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
func (s *scan) run(ctx context.Context, visit visitor) error {
	t := s.rows.Trees[0]
	for _, step := range t.WholeParts() {
		if err := t.Read(ctx, step, func(rows events.Source) error { return s.evaluate(ctx, step.Part, rows, visit) }); err != nil {
			return cmp.Or(s.rows.CheckInputs(), err)
		}
	}
	return s.rows.CheckInputs()
}

func (s *scan) evaluate(ctx context.Context, part *dataset.Part, rows events.Source, visit visitor) error {
	const eventsAtOnce = 4096
	options := s.rows.Pipeline()
	options.Events = cmp.Or(options.Events, eventsAtOnce)
	var values, weights []float64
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
			values, err = q.Append(values[:0], s.columnsOf(q, window), entries)
			if err == nil && s.weights != nil {
				weights, err = s.weights[i].Append(weights[:0], s.columnsOf(s.weights[i], window), entries)
			}
			if slices.ContainsFunc(weights, func(w float64) bool { return math.IsNaN(w) || math.IsInf(w, 0) }) {
				err = errors.New("a weight is not finite")
			}
			if err != nil && s.hasCut {
				return fmt.Errorf("%s: %s, counting only the events that pass the cut: %w", part.Name, s.series[i].quantity, err)
			}
			if err != nil {
				return fmt.Errorf("%s: %s: %w", part.Name, s.series[i].quantity, err)
			}
			visit(s.series[i], values, weights)
		}
	}
	return nil
}

func (s *scan) columnsOf(q *expr.Quantity, window *batch.Window) []*events.Column {
	return job.Map(q.Products, func(product int) *events.Column { return window.Columns[slices.Index(s.products, product)] })
}
