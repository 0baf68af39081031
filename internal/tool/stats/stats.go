// Package stats ends a dataset in the mean, spread and range of each of its columns.
package stats

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/dataset"
	"example.org/root2h5/internal/job/record"
	"example.org/root2h5/internal/parallel"
	"example.org/root2h5/internal/spelling"
	"example.org/root2h5/schema"
)

// Options say what to measure.
type Options struct {
	record.Reading
	job.Resources
	// By, if not empty, names a product whose distinct values are counted.
	By string
}

// Tree is the statistics of one tree.
type Tree struct {
	Path    string   `json:"path"`
	Rows    int64    `json:"rows"`
	Columns []Column `json:"columns"`
	// By has the rows with each value of Options.By, in the order of the values.
	By []Class `json:"by,omitempty"`
}

// Measure reads the event trees of some inputs, or the trees that the selection names.
func Measure(ctx context.Context, inputs []string, o Options) ([]Tree, error) {
	options := dataset.Options{Resources: o.Resources, OnlyEvents: true}
	reading, helpers, err := keepHelpers(ctx, inputs, o, options)
	if err != nil {
		return nil, err
	}
	var trees []Tree
	err = dataset.Use(ctx, inputs, reading, options, func(d *dataset.Dataset) (err error) {
		trees, err = measureDataset(ctx, d, helpers, o)
		return err
	})
	return trees, err
}

func measureDataset(ctx context.Context, d *dataset.Dataset, helpers []string, o Options) ([]Tree, error) {
	var names []string
	for _, t := range d.Trees {
		names = append(names, t.Names()...)
	}
	if o.By != "" && !slices.Contains(names, o.By) {
		return nil, spelling.NoMatch("Options.By", o.By, names)
	}
	trees := []Tree{}
	for _, t := range d.Trees {
		measured, err := measureTree(ctx, t, helpers, o)
		if err != nil {
			return nil, err
		}
		trees = append(trees, measured)
	}
	return trees, nil
}

// keepHelpers widens a selection by the products that are needed, though the user may not have asked for them: the masks
// of padded lists, and the one to count by. It also returns those that were not asked for.
func keepHelpers(ctx context.Context, inputs []string, o Options, options dataset.Options) (reading record.Reading, helpers []string, err error) {
	reading = o.Reading
	keep := reading.Selection.Keep
	if len(keep) == 0 {
		return reading, nil, nil
	}
	all := record.Reading{Selection: reading.Selection, Missing: reading.Missing}
	all.Selection.Keep = nil
	all.Selection.Drop = nil
	d, err := dataset.Describe(ctx, inputs, all, options)
	if err != nil {
		return reading, nil, err
	}
	defer d.Close()
	for _, t := range d.Trees {
		for _, p := range t.Schema().Products {
			if isMask(p) {
				helpers = append(helpers, p.Name)
			}
		}
	}
	if o.By != "" {
		helpers = append(helpers, o.By)
	}
	reading.Selection.Keep = slices.Concat(keep, helpers)
	return reading, slices.DeleteFunc(helpers, func(name string) bool { return o.Selection.WouldChoose("", name, true) }), nil
}

const maskEnding = "_valid"

func isMask(p schema.Product) bool {
	return strings.HasSuffix(p.Name, maskEnding) && p.Type.Kind == schema.Bool && len(p.Type.Dims) == 1
}

// maskOf returns the index of the mask that says which items of a padded array are real, or -1.
// A mask is named after the start that the names of its collection share.
func maskOf(products []schema.Product, masks []int, name string, t *schema.Type) int {
	best := -1
	for _, i := range masks {
		mask := products[i]
		fits := len(t.Dims) > 0 && t.Dims[0] == mask.Type.Dims[0] && name != mask.Name &&
			strings.HasPrefix(name, strings.TrimSuffix(mask.Name, maskEnding))
		if fits && (best < 0 || len(mask.Name) > len(products[best].Name)) {
			best = i
		}
	}
	return best
}

// leaf is one column of numbers, somewhere in a product.
type leaf struct {
	name    string
	product int
	// children leads from the product's column to the numbers.
	children []int
	mask     int
	moments  moments
}

func findLeaves(tree *schema.Tree, hidden []string) (leaves []*leaf) {
	masks := slices.DeleteFunc(indices(len(tree.Products)), func(i int) bool { return !isMask(tree.Products[i]) })
	var walk func(product int, name string, t *schema.Type, children []int)
	walk = func(product int, name string, t *schema.Type, children []int) {
		switch {
		case t.Kind.IsNumber():
			leaves = append(leaves, &leaf{name: name, product: product, children: children, mask: maskOf(tree.Products, masks, name, t)})
		case t.Kind == schema.List:
			walk(product, name, t.Elem, append(slices.Clip(children), 0))
		}
		for i, f := range t.Fields {
			walk(product, strings.TrimSuffix(name, ".")+"."+f.Name, f.Type, append(slices.Clip(children), i))
		}
	}
	for i, p := range tree.Products {
		if !slices.Contains(hidden, p.Name) {
			walk(i, p.Name, p.Type, nil)
		}
	}
	return leaves
}

func indices(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

func (l *leaf) add(window *batch.Window) {
	column := window.Columns[l.product]
	for _, child := range l.children {
		column = &column.Children[child]
	}
	var mask []byte
	// Within a list, an array is an item, and not a padded row.
	if l.mask >= 0 && int64(len(column.Data)) == window.Len()*int64(column.Type.Width()) {
		mask = window.Columns[l.mask].Data
	}
	l.moments.addColumn(column, mask)
}

func measureTree(ctx context.Context, t *dataset.Tree, hidden []string, o Options) (Tree, error) {
	s := t.Schema()
	leaves := findLeaves(s, hidden)
	by := slices.Index(t.Names(), o.By)
	if by >= 0 && !isLabel(s.Products[by].Type) {
		return Tree{}, fmt.Errorf("Options.By needs one number or string in each row, and %s is %v", o.By, s.Products[by].Type)
	}
	counts := classes{}
	err := t.EachLink(ctx, func(_ int64, link events.Source) error {
		for window, err := range batch.Ordered(ctx, link, events.AllProducts(link), events.Range{End: link.Schema().Entries}, o.Pipeline()) {
			if err != nil {
				return err
			}
			_ = parallel.Each(o.ThreadCount(), len(leaves), func(i int) error {
				leaves[i].add(window)
				return nil
			})
			if by < 0 {
				continue
			}
			if err := counts.add(window.Columns[by]); err != nil {
				return fmt.Errorf("Options.By %s: %w", o.By, err)
			}
		}
		return nil
	})
	columns := job.Map(leaves, func(l *leaf) Column { return l.moments.describe(l.name) })
	return Tree{Path: t.Path(), Rows: s.Entries, Columns: columns, By: counts.sorted()}, err
}
