package edm

import (
	"cmp"
	"context"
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

// eachBatch reads some entries of some products in order, so many at a time. The batch is valid during the call.
func eachBatch(ctx context.Context, tree events.Source, products []int, entries events.Range, size int64, visit func(*events.Batch) error) error {
	reader := tree.NewReader(products)
	defer reader.Close()
	b := events.NewBatch(tree.Schema(), products)
	defer b.Release()
	for _, product := range products {
		entries.End = min(entries.End, tree.Schema().Products[product].Entries)
	}
	for start := entries.Start; start < entries.End; start += size {
		b.Reset(events.Range{Start: start, End: min(entries.End, start+size)})
		if err := cmp.Or(ctx.Err(), reader.Read(b)); err != nil {
			return err
		}
		if err := visit(b); err != nil {
			return err
		}
	}
	return nil
}

// eachRow reads all of one product in order. The value is valid during the call.
func eachRow(ctx context.Context, tree events.Source, product int, visit func(value)) error {
	const rowsAtOnce = 64 // a row of MetaData can have megabytes
	return eachBatch(ctx, tree, []int{product}, events.All, rowsAtOnce, func(b *events.Batch) error {
		for row := range int(b.Len()) {
			visit(value{&b.Columns[0], row})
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
func collect[T any](f *File, tree events.Source, name string, convert func(value) T) (all []T, err error) {
	if tree == nil || productIndex(tree, name) < 0 {
		return nil, nil
	}
	product := productIndex(tree, name)
	f.prefetch(tree, product)
	err = settling(f.lifetime, tree, product, func() error {
		all = nil
		return eachRow(f.lifetime, tree, product, func(v value) { all = append(all, convert(v)) })
	})
	return all, err
}
