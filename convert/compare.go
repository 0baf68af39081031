package convert

import (
	"cmp"
	"fmt"
	"sync"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/schema"
	"example.org/root2h5/serialize"
)

// mismatch is a value that differs.
type mismatch struct {
	entry   int64
	product int
	text    string
}

// compareValues reports the lowest entry that differs, and in it the first product.
// The sources have equal schemas.
func (c *comparison) compareValues(t *tree, stored events.Source, options batch.Options) error {
	var (
		mu    sync.Mutex // guards first
		first *mismatch
	)
	err := batch.Scan(c.ctx, options, func(batches []*events.Batch) error {
		got, want := batches[0], batches[1]
		for i := range want.Columns {
			if want.Columns[i].Equal(&got.Columns[i]) {
				continue
			}
			m := c.locate(&want.Columns[i], &got.Columns[i], want.Range)
			m.product = want.Products[i]
			mu.Lock()
			if first == nil || cmp.Or(cmp.Compare(m.entry, first.entry), cmp.Compare(m.product, first.product)) < 0 {
				first = m
			}
			mu.Unlock()
		}
		return nil
	}, stored, t.source())
	if err != nil || first == nil {
		return err
	}
	name := stored.Schema().Products[first.product].Name
	if t.entries.Start > 0 {
		return differ("%s/%s: entry %d (ROOT's %d)%s", t.path(), name, first.entry, first.entry+t.entries.Start, first.text)
	}
	return differ("%s/%s: entry %d%s", t.path(), name, first.entry, first.text)
}

// locate finds the first row in which two unequal columns differ.
func (c *comparison) locate(want, got *events.Column, entries events.Range) *mismatch {
	for row := range int(entries.Len()) {
		if text, differs := c.describe(events.Cell{Column: want, Row: row}, events.Cell{Column: got, Row: row}); differs {
			return &mismatch{entry: entries.Start + int64(row), text: text}
		}
	}
	return &mismatch{entry: entries.End - 1, text: ": the columns differ after it"}
}

// describe says where two values differ and how, in words that follow the name of the whole.
func (c *comparison) describe(want, got events.Cell) (text string, differs bool) {
	path, want, got, differs := events.Diff(want, got)
	if !differs {
		return "", false
	}
	a, b := show(want), show(got)
	if a == b && want.Column.Type.Kind.IsNumber() {
		a, b = fmt.Sprintf("%s (%#x)", a, want.Column.Bits(want.Row)), fmt.Sprintf("%s (%#x)", b, got.Column.Bits(got.Row))
	}
	if path != "" {
		path = " at " + path
	}
	return fmt.Sprintf("%s: ROOT has %s, %s has %s", path, a, c.out.format, b), true
}

func show(c events.Cell) string {
	if c.Column.Type.Kind == schema.List {
		return fmt.Sprintf("%d items", c.Len())
	}
	return fmt.Sprintf("%.200s", serialize.AppendJSON(nil, c.Column, c.Row))
}

func (c *comparison) compareObjects(want, got *events.Object) error {
	path := pathOf(want.Path)
	if want.Class != got.Class || !want.Value.Type.Equal(got.Value.Type) {
		return differ("%s: ROOT has a %s of %v, %s has a %s of %v", path, want.Class, want.Value.Type, c.out.format, got.Class, got.Value.Type)
	}
	if text, differs := c.describe(events.Cell{Column: &want.Value}, events.Cell{Column: &got.Value}); differs {
		return differ("%s%s", path, text)
	}
	return nil
}
