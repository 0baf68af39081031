package convert

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/recipe/expr"
	"example.org/root2h5/internal/recipe/shape"
	"example.org/root2h5/schema"
)

// newQuantity takes a text for a product's name, however odd, before it takes it for an expression.
func newQuantity(text string, tree *schema.Tree) (*expr.Quantity, error) {
	if slices.ContainsFunc(tree.Products, func(p schema.Product) bool { return p.Name == text }) {
		text = "`" + strings.ReplaceAll(text, "`", "``") + "`"
	}
	return expr.NewQuantity(text, tree)
}

// expand replaces each quantity that is nothing but a glob by the products of the event trees that it matches.
func (c *chosen) expand(quantities []string) (all []string) {
	var names []string
	for _, t := range c.trees {
		for _, i := range t.products {
			if name := t.whole.Schema().Products[i].Name; t.hasEvents && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	for _, quantity := range quantities {
		found := match(quantity, names)
		if _, err := c.treeOf(quantity); err == nil || len(found) == 0 {
			all = append(all, quantity)
			continue
		}
		all = append(all, mapped(found, func(i int) string { return names[i] })...)
	}
	return all
}

// treeOf returns the one event tree that has a quantity or, failing that, the one other tree.
func (c *chosen) treeOf(quantity string) (*tree, error) {
	var failure error
	for _, hasEvents := range []bool{true, false} {
		var found []*tree
		for _, t := range c.trees {
			if t.hasEvents != hasEvents {
				continue
			}
			_, err := newQuantity(quantity, t.source().Schema())
			failure = cmp.Or(failure, err)
			if err == nil {
				found = append(found, t)
			}
		}
		if len(found) > 1 {
			return nil, fmt.Errorf("%s is in both %s and %s; --tree chooses", quantity, found[0].path(), found[1].path())
		}
		if len(found) == 1 {
			return found[0], nil
		}
	}
	return nil, cmp.Or(failure, fmt.Errorf("there is no tree, and no histogram called %s", quantity))
}

// scan evaluates quantities on the chosen entries of one tree that pass a cut.
type scan struct {
	in     *input
	tree   *tree
	series []*series

	source events.Source
	// entries are those to read. They count the events that passed, if there is a cut.
	entries events.Range
	hasCut  bool
	// quantities has one for each series, and products is all that they read, in order.
	quantities []*expr.Quantity
	products   []int
}

// compile checks the expressions against the types that the tree has now, and returns all the products that they read.
func (s *scan) compile(text string) (condition *expr.Condition, products []int, err error) {
	whole := s.tree.whole.Schema()
	s.quantities = nil
	s.products = nil
	for _, one := range s.series {
		q, err := newQuantity(one.quantity, whole)
		if err != nil {
			return nil, nil, aboutFile(s.in.name, err)
		}
		s.quantities, s.products = append(s.quantities, q), union(s.products, q.Products)
	}
	s.hasCut = text != ""
	if !s.hasCut {
		return nil, s.products, nil
	}
	condition, err = expr.NewCondition(text, whole)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: --cut on %s: %w", s.in.name, s.tree.path(), err)
	}
	return condition, union(s.products, condition.Products), nil
}

// prepare settles the types of what is to be read, and applies the cut.
func (s *scan) prepare(ctx context.Context, text string, r Resources) error {
	_, products, err := s.compile(text)
	if err != nil {
		return err
	}
	used := &tree{whole: s.tree.whole, products: products, entries: s.tree.entries}
	s.in.prefetch(used.source())
	if err := used.settleForGood(ctx, r); err != nil {
		return err
	}
	condition, _, err := s.compile(text)
	if err != nil {
		return err
	}
	s.source = used.whole
	if len(s.quantities) == 1 {
		s.source = events.Prune(s.source, s.quantities[0].Parts)
	}
	all := s.source.Schema().Entries
	s.entries = events.Range{Start: min(used.entries.Start, all), End: min(used.entries.End, all)}
	if !s.hasCut {
		return nil
	}
	mask, err := shape.Evaluate(ctx, used.whole, condition, s.entries, r.pipeline())
	if err != nil {
		return s.in.about(err)
	}
	s.source = shape.Filter(s.source, mask)
	s.entries = events.Range{End: s.source.Schema().Entries}
	return nil
}

// run gives visit all the values of each series, some at a time.
func (s *scan) run(ctx context.Context, options batch.Options, visit func(*series, []float64)) error {
	const eventsAtOnce = 4096
	options.Events = cmp.Or(options.Events, eventsAtOnce)
	s.in.prefetch(events.Select(s.source, s.products, s.entries))
	var values []float64
	for window, err := range batch.Ordered(ctx, s.source, s.products, s.entries, options) {
		if err != nil {
			return s.in.about(err)
		}
		for i, q := range s.quantities {
			columns := mapped(q.Products, func(product int) *events.Column { return window.Columns[slices.Index(s.products, product)] })
			values, err = q.Append(values[:0], columns, window.Range)
			if err != nil && s.hasCut {
				return fmt.Errorf("%s: %s, counting only the events that pass the cut: %w", s.in.name, s.series[i].quantity, err)
			} else if err != nil {
				return fmt.Errorf("%s: %s: %w", s.in.name, s.series[i].quantity, err)
			}
			visit(s.series[i], values)
		}
	}
	return nil
}
