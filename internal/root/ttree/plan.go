package ttree

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// Plan says which branches hold a source.
type Plan struct {
	source events.Source
	tree   *schema.Tree
	// counterOf has the counter of each product that is a list.
	counterOf map[int]*counter
	// Added names the counters that are not among the products.
	Added []string
}

// UnfitError names products that no branch can hold.
type UnfitError struct {
	Products []string
	// Reason is about the first of them.
	Reason string
}

func (e *UnfitError) Error() string { return e.Products[0] + " cannot be exported: " + e.Reason }

func (e *UnfitError) Unwrap() error { return errors.ErrUnsupported }

// NewPlan checks that all of a source can be written. It reads the strings, and enough to check the counters.
func NewPlan(ctx context.Context, source events.Source, options batch.Options) (*Plan, error) {
	p := &Plan{source: source, tree: source.Schema(), counterOf: map[int]*counter{}}
	for _, name := range p.tree.Path {
		if name == "" || strings.ContainsAny(name, "/;\x00") {
			return nil, fmt.Errorf("a ROOT key cannot be called %q; choose other trees with Options.Trees: %w", name, errors.ErrUnsupported)
		}
	}
	named, err := p.checkProducts()
	if err != nil {
		return nil, err
	}
	collections, err := p.survey(ctx, p.proposeCollections(named), options)
	if err != nil {
		return nil, err
	}
	p.assignCounters(collections, named)
	return p, nil
}

// checkProducts returns the index of each product by its name.
func (p *Plan) checkProducts() (map[string]int, error) {
	named := map[string]int{}
	var unfit UnfitError
	for i, product := range p.tree.Products {
		_, repeated := named[product.Name]
		named[product.Name] = i
		if reason := p.objection(product, repeated); reason != "" {
			unfit.Products = append(unfit.Products, product.Name)
			if unfit.Reason == "" {
				unfit.Reason = reason
			}
		}
	}
	if unfit.Products != nil {
		return nil, &unfit
	}
	return named, nil
}

func (p *Plan) objection(product schema.Product, repeated bool) string {
	t := product.Type
	isFlatList := t.Kind == schema.List && t.Elem.Kind.IsNumber() && len(t.Elem.Dims) == 0
	switch {
	case !t.Kind.IsNumber() && t.Kind != schema.String && !isFlatList:
		return "it is not a number, a string, a fixed array or a list of single numbers"
	case !isLeafName(product.Name):
		return "the name of a leaf cannot be empty or hold [ ] / : or NUL"
	case repeated:
		return "two products have this name"
	case product.Entries != p.tree.Entries:
		return fmt.Sprintf("it has %d entries, and its tree %d", product.Entries, p.tree.Entries)
	}
	return ""
}

func isLeafName(name string) bool { return name != "" && !strings.ContainsAny(name, "[]/:\x00") }

// survey refuses strings that would not survive, and returns the collections as the data has them.
func (p *Plan) survey(ctx context.Context, collections []*collection, options batch.Options) ([]*collection, error) {
	var texts []int
	for i, product := range p.tree.Products {
		if product.Type.Kind == schema.String {
			texts = append(texts, i)
		}
	}
	products := slices.Clone(texts)
	for _, c := range collections {
		products = append(products, c.inDoubt()...)
	}
	slices.Sort(products)
	products = slices.Compact(products)
	if len(products) == 0 {
		return collections, nil
	}
	for window, err := range batch.Ordered(ctx, p.source, products, events.Range{End: p.tree.Entries}, options) {
		if err != nil {
			return nil, err
		}
		column := func(product int) *events.Column {
			i, _ := slices.BinarySearch(products, product)
			return window.Columns[i]
		}
		for _, i := range texts {
			if bytes.IndexByte(column(i).Data, 0) >= 0 {
				return nil, &UnfitError{[]string{p.tree.Products[i].Name}, "a string holds a NUL, where ROOT would end it"}
			}
		}
		var checked []*collection
		for _, c := range collections {
			checked = append(checked, c.check(column)...)
		}
		collections = checked
	}
	return collections, nil
}
