package verify

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/dataset"
	"example.org/root2h5/internal/ranks"
	"example.org/root2h5/internal/recipe/shape"
	"example.org/root2h5/layout"
	"example.org/root2h5/schema"
	"example.org/root2h5/serialize"
)

// mismatch is a value that differs.
type mismatch struct {
	row     int64
	product int
	text    string
}

func (m *mismatch) isBefore(other *mismatch) bool {
	return other == nil || cmp.Or(cmp.Compare(m.row, other.row), cmp.Compare(m.product, other.product)) < 0
}

func (c *comparison) keepsChunksOpen(tree int) bool {
	return len(c.in.Trees[tree].Parts) > 1 && c.out.Layout == layout.Columns
}

// stored returns a tree of the output. They are asked for in order.
func (c *comparison) stored(tree int) events.Source {
	if !c.keepsChunksOpen(tree) {
		return c.trees[tree]
	}
	if c.reused == nil || c.reusedTree != tree {
		c.reused.close()
		c.reused = &readerCache{Source: c.trees[tree]}
		c.reusedTree = tree
	}
	return c.reused
}

// compareValues reports the lowest row of a step that differs, and in it the first product.
func (c *comparison) compareValues(ctx context.Context, tree int, step dataset.Step, rows events.Source, options batch.Options) error {
	if c.bundles == nil {
		c.bundles = job.Map(c.in.Trees, (*dataset.Tree).Bundles)
	}
	rows, _ = shape.Bundle(rows, nil, c.bundles[tree])
	stored, _ := shape.Bundle(rowsOf(c.stored(tree), step), nil, c.bundles[tree])
	first, err := c.firstMismatch(ctx, tree, rows, stored, options)
	if err != nil || first == nil {
		return err
	}
	return report(c.in.Trees[tree], step, first)
}

// rowsOf returns the part of an output's tree that holds a step.
func rowsOf(stored events.Source, step dataset.Step) events.Source {
	return events.Select(stored, events.AllProducts(stored), events.Range{Start: step.FirstRow(), End: step.FirstRow() + step.Len()})
}

// firstMismatch returns nil if two sources of one schema have the same values.
func (c *comparison) firstMismatch(ctx context.Context, tree int, rows, stored events.Source, options batch.Options) (*mismatch, error) {
	var (
		mu    sync.Mutex // guards first
		first *mismatch
	)
	err := batch.Scan(ctx, options, func(batches []*events.Batch) error {
		got := batches[0]
		want := batches[1]
		for i, product := range want.Products {
			column := c.forgive(productIndex{tree, product}, &want.Columns[i], &got.Columns[i])
			if want.Columns[i].Equal(column) {
				continue
			}
			m := c.locate(&want.Columns[i], column, want.Range)
			m.product = product
			mu.Lock()
			if m.isBefore(first) {
				first = m
			}
			mu.Unlock()
		}
		return nil
	}, stored, rows)
	return first, err
}

func report(t *dataset.Tree, step dataset.Step, m *mismatch) error {
	row := step.FirstRow() + m.row
	where := fmt.Sprintf("entry %d", row)
	if entry := step.Part.EntryOf(step.Start + m.row); step.Part.Source != nil && (entry != row || len(t.Parts) > 1) {
		where += fmt.Sprintf(" (%d of %s)", entry, step.Part.Name)
	}
	text := m.text
	if bound, isLossy := t.Bounds[m.product]; isLossy {
		text += fmt.Sprintf(", which %v does not allow", bound.Loss)
	}
	return differ("%s/%s: %s%s", t.Path(), t.Schema().Products[m.product].Name, where, text)
}

// locate finds the first row in which two unequal columns differ.
func (c *comparison) locate(want, got *events.Column, rows events.Range) *mismatch {
	for row := range int(rows.Len()) {
		if text, differs := c.describe(events.Cell{Column: want, Row: row}, events.Cell{Column: got, Row: row}); differs {
			return &mismatch{row: rows.Start + int64(row), text: text}
		}
	}
	return &mismatch{row: rows.End - 1, text: ": the columns differ after it"}
}

// describe says where two values differ and how, in words that follow the name of the whole.
func (c *comparison) describe(want, got events.Cell) (text string, differs bool) {
	path, want, got, differs := events.Diff(want, got)
	if !differs {
		return "", false
	}
	wanted := show(want)
	stored := show(got)
	if wanted == stored && want.Column.Type.Kind.IsNumber() { // as two NaNs are
		wanted += fmt.Sprintf(" (%#x)", want.Column.Bits(want.Row))
		stored += fmt.Sprintf(" (%#x)", got.Column.Bits(got.Row))
	}
	if path != "" {
		path = " at " + path
	}
	return fmt.Sprintf("%s: %s has %s, %s has %s", path, c.want.short, wanted, c.got.short, stored), true
}

func show(c events.Cell) string {
	if c.Column.Type.Kind == schema.List {
		return fmt.Sprintf("%d items", c.Len())
	}
	return fmt.Sprintf("%.200s", serialize.AppendJSON(nil, c.Column, c.Row))
}

type productIndex struct{ Tree, Product int }

// forgive returns the stored values of a product, without the errors that its bound allows.
func (c *comparison) forgive(at productIndex, want, got *events.Column) *events.Column {
	bound, isLossy := c.in.Trees[at.Tree].Bounds[at.Product]
	if !isLossy {
		return got
	}
	forgiven, worst := bound.Forgive(want, got)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.worst[at] = max(c.worst[at], worst)
	return &forgiven
}

// poolErrors gives the trees the worst errors that any rank has found in their lossy products.
func (c *comparison) poolErrors(ctx context.Context) error {
	all, err := ranks.Pool(ctx, c.in.Team, []map[productIndex]float64{c.worst})
	for _, t := range c.in.Trees {
		t.WorstErrors = map[int]float64{}
	}
	for _, ofRank := range all {
		for at, worst := range ofRank {
			known := c.in.Trees[at.Tree].WorstErrors
			known[at.Product] = max(known[at.Product], worst)
		}
	}
	return err
}
