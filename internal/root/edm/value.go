package edm

import (
	"context"
	"errors"
	"iter"
	"slices"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// value is one value in a column. A member that a release lacks is the zero value, which reads as 0 or as empty.
type value struct {
	column *events.Column
	row    int
}

func (v value) is(kind schema.Kind) bool { return v.column != nil && v.column.Type.Kind == kind }

// member follows some names through records.
func (v value) member(names ...string) value {
	for _, name := range names {
		v.column = memberColumn(v.column, name)
	}
	return v
}

// memberColumn returns nil if the column is nil or has no such member.
func memberColumn(c *events.Column, name string) *events.Column {
	if c == nil {
		return nil
	}
	if i := fieldIndex(c.Type, name); i >= 0 {
		return &c.Children[i]
	}
	return nil
}

func fieldIndex(t *schema.Type, name string) int {
	return slices.IndexFunc(t.Fields, func(f schema.Field) bool { return f.Name == name })
}

func (v value) len() int {
	if !v.is(schema.List) {
		return 0
	}
	return int(v.column.Ends[v.row] - v.column.Offset(v.row))
}

// item returns the zero value if the list has no such item.
func (v value) item(i int) value {
	if i < 0 || i >= v.len() {
		return value{}
	}
	return value{v.column.Items(), int(v.column.Offset(v.row)) + i}
}

func (v value) items() iter.Seq[value] {
	return func(yield func(value) bool) {
		for i := range v.len() {
			if !yield(v.item(i)) {
				return
			}
		}
	}
}

func (v value) int() int64 {
	if v.column == nil || !v.column.Type.Kind.IsNumber() || len(v.column.Data) == 0 {
		return 0
	}
	return v.column.Int(v.row)
}

func (v value) text() string {
	if !v.is(schema.String) {
		return ""
	}
	return string(v.column.Bytes(v.row))
}

// productIndex returns the index of a tree's product, or -1.
func productIndex(tree events.Source, name string) int {
	return slices.IndexFunc(tree.Schema().Products, func(p schema.Product) bool { return p.Name == name })
}

// blockEntries is how many entries are read at once.
const blockEntries = 1024

// eachBlock reads some entries of one product in order. The column is valid during the call.
func eachBlock(ctx context.Context, tree events.Source, product int, entries events.Range, visit func(*events.Column, events.Range) error) error {
	reader := tree.NewReader([]int{product})
	defer reader.Close()
	b := events.NewBatch(tree.Schema(), []int{product})
	defer b.Release()
	end := min(entries.End, tree.Schema().Products[product].Entries)
	for start := entries.Start; start < end; start += blockEntries {
		b.Reset(events.Range{Start: start, End: min(end, start+blockEntries)})
		if err := errors.Join(ctx.Err(), reader.Read(b)); err != nil {
			return err
		}
		if err := visit(&b.Columns[0], b.Range); err != nil {
			return err
		}
	}
	return nil
}

// eachRow reads all of one product in order. The value is valid during the call.
func eachRow(ctx context.Context, tree events.Source, product int, visit func(value)) error {
	return eachBlock(ctx, tree, product, events.All, func(c *events.Column, entries events.Range) error {
		for row := range int(entries.Len()) {
			visit(value{c, row})
		}
		return nil
	})
}

// settling repeats an attempt to read a product until the product's type fits its data.
func settling(ctx context.Context, tree events.Source, product int, attempt func() error) error {
	return batch.Retry(attempt, func(stale error) error {
		settler, canSettle := tree.(events.Settler)
		if !canSettle {
			return stale
		}
		return settler.Settle(ctx, []int{product}, events.All, 1)
	})
}

// collect returns what a function makes of each row of a product. A tree that is nil or lacks the product has no rows.
func collect[T any](ctx context.Context, tree events.Source, name string, convert func(value) T) (all []T, err error) {
	if tree == nil || productIndex(tree, name) < 0 {
		return nil, nil
	}
	product := productIndex(tree, name)
	err = settling(ctx, tree, product, func() error {
		all = nil
		return eachRow(ctx, tree, product, func(v value) { all = append(all, convert(v)) })
	})
	return all, err
}
