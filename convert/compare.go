package convert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/job/merge"
	"example.org/root2h5/layout"
	"example.org/root2h5/schema"
	"example.org/root2h5/serialize"
)

// compare compares a dataset, whose parts know their rows, with an output. It trusts nothing that fails its checksum.
// But a checksum cannot say which value has changed, so when one fails, the values are compared without.
func (j *job) compare(ctx context.Context, d *dataset, r *run, out *storage) error {
	compare := func(skipChecksums bool) error {
		stored, err := out.openConversion(skipChecksums)
		if err != nil {
			return err
		}
		defer stored.Close()
		c := &comparison{in: d, out: stored, scrutiny: r.Scrutiny, worst: map[[2]int]float64{}}
		if err := j.agreeWithLeader(ctx, r, func() error { return judge(out.name, c.compareDescriptions()) }); err != nil {
			return err
		}
		if err := j.agreeWithLeader(ctx, r, func() error { return judge(out.name, c.compareObjects(ctx, j)) }); err != nil {
			return err
		}
		defer func() { c.current.close() }()
		d.learnFilters(stored)
		err = j.inspect(ctx, d, r, out.name, func(tree int, s step, source events.Source, options batch.Options) error {
			if !c.keepsChunksOpen(tree) {
				options.Memory += j.eighths(2)
			}
			return c.compareValues(ctx, tree, s, source, options)
		})
		if err != nil {
			return err
		}
		return c.poolErrors(ctx, j.team)
	}
	err := compare(false)
	if errors.Is(err, layout.ErrChecksum) {
		return cmp.Or(compare(true), err)
	}
	return err
}

type comparison struct {
	in       *dataset
	out      *conversion
	scrutiny scrutiny
	// current is the tree of the output that is being compared with several inputs.
	current     *lingering
	currentTree int

	mu    sync.Mutex // guards worst, which has the largest error so far by tree and product
	worst map[[2]int]float64
}

// compareDescriptions compares the trees, but for their values.
func (c *comparison) compareDescriptions() error {
	trees := c.out.Trees()
	err := cmp.Or(
		c.sameNames("the tree ", mapped(c.in.trees, (*mergedTree).path),
			mapped(trees, func(t events.Source) string { return pathOf(t.Schema().Path) })),
		c.out.Check())
	for i := 0; err == nil && i < len(trees); i++ {
		err = c.compareSchemas(c.in.trees[i], trees[i].Schema())
	}
	return err
}

// sameNames reports the first name that only one side has.
func (c *comparison) sameNames(prefix string, inROOT, inOutput []string) error {
	same := func(name string) string { return name }
	if i := slices.Index(schema.Match(inROOT, inOutput, same), -1); i >= 0 {
		return differ("%s%s is missing from %s", prefix, inROOT[i], c.out.noun)
	}
	if i := slices.Index(schema.Match(inOutput, inROOT, same), -1); i >= 0 {
		return differ("%s%s is in %s, and not in the ROOT file", prefix, inOutput[i], c.out.noun)
	}
	for i := range inROOT {
		if inROOT[i] != inOutput[i] {
			return differ("%s%s stands where %s has %s", prefix, inROOT[i], c.out.noun, inOutput[i])
		}
	}
	return nil
}

func (c *comparison) compareSchemas(t *mergedTree, got *schema.Tree) error {
	productName := func(p schema.Product) string { return p.Name }
	if err := c.sameNames("the product "+t.path()+"/", mapped(t.schema.Products, productName), mapped(got.Products, productName)); err != nil {
		return err
	}
	if t.rows() != got.Entries {
		return differ("%s: ROOT has %d entries, %s has %d", t.path(), t.rows(), c.out.format, got.Entries)
	}
	for i, p := range t.schema.Products {
		if rows := t.rowsOf(p); rows != got.Products[i].Entries {
			return differ("%s/%s: ROOT has %d entries, %s has %d", t.path(), p.Name, rows, c.out.format, got.Products[i].Entries)
		}
		if p.Type.Equal(got.Products[i].Type) {
			continue
		}
		err := differ("%s/%s: ROOT has the type %v, %s has %v", t.path(), p.Name, p.Type, c.out.format, got.Products[i].Type)
		if c.scrutiny < checkAllEntries && (!p.Type.Kind.IsNumber() || !got.Products[i].Type.Kind.IsNumber()) {
			return &setback{Stale: true, Reason: err.Error()} // the data may yet show that the types are the same
		}
		return err
	}
	return nil
}

// mismatch is a value that differs.
type mismatch struct {
	entry   int64
	product int
	text    string
}

func (c *comparison) keepsChunksOpen(tree int) bool {
	return len(c.in.trees[tree].parts) > 1 && c.out.layout == layout.Columns
}

// stored returns a tree of the output. They are asked for in order.
func (c *comparison) stored(tree int) events.Source {
	source := c.out.Trees()[tree]
	if !c.keepsChunksOpen(tree) {
		return source
	}
	if c.current == nil || c.currentTree != tree {
		c.current.close()
		c.current = &lingering{Source: source}
		c.currentTree = tree
	}
	return c.current
}

// compareValues reports the lowest entry of a step that differs, and in it the first product.
func (c *comparison) compareValues(ctx context.Context, tree int, s step, source events.Source, options batch.Options) error {
	t := c.in.trees[tree]
	stored := c.stored(tree)
	rows := events.Range{Start: s.first, End: s.first + s.Len()}
	var (
		mu    sync.Mutex // guards first
		first *mismatch
	)
	err := batch.Scan(ctx, options, func(batches []*events.Batch) error {
		got := batches[0]
		want := batches[1]
		for i := range want.Columns {
			stored := c.forgive(tree, want.Products[i], &want.Columns[i], &got.Columns[i])
			if want.Columns[i].Equal(stored) {
				continue
			}
			m := c.locate(&want.Columns[i], stored, want.Range)
			m.product = want.Products[i]
			mu.Lock()
			if first == nil || cmp.Or(cmp.Compare(m.entry, first.entry), cmp.Compare(m.product, first.product)) < 0 {
				first = m
			}
			mu.Unlock()
		}
		return nil
	}, events.Select(stored, allProducts(stored), rows), source)
	if err != nil || first == nil {
		return err
	}
	where := fmt.Sprintf("entry %d", rows.Start+first.entry)
	if entry := s.part.entryOf(s.Start + first.entry); entry != rows.Start+first.entry || len(t.parts) > 1 {
		where += fmt.Sprintf(" (%d of %s)", entry, s.part.name)
	}
	return differ("%s/%s: %s%s", t.path(), t.schema.Products[first.product].Name, where, first.text+t.describeBound(first.product))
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
	a := show(want)
	b := show(got)
	if a == b && want.Column.Type.Kind.IsNumber() {
		a = fmt.Sprintf("%s (%#x)", a, want.Column.Bits(want.Row))
		b = fmt.Sprintf("%s (%#x)", b, got.Column.Bits(got.Row))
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

// compareObjects compares the objects beside the trees, a few at a time.
func (c *comparison) compareObjects(ctx context.Context, j *job) error {
	all := c.out.Objects()
	unmatched := map[string]events.StoredObject{}
	for _, stored := range all {
		unmatched[pathKey(stored.Path)] = stored
	}
	declined := map[string]bool{}
	err := j.eachObject(ctx, c.in, func(want *events.Object) error {
		stored, isStored := unmatched[pathKey(want.Path)]
		delete(unmatched, pathKey(want.Path))
		if isStored {
			return c.compareObject(want, stored)
		}
		// The version that wrote the output may have converted less, and said so.
		key, isDeclined := c.in.declined[pathOf(want.Path)]
		if !isDeclined {
			return differ("the object %s is missing from %s", pathOf(want.Path), c.out.noun)
		}
		declined[pathKey(want.Path)] = true
		c.in.sources[0].skip([]SkippedKey{key})
		return nil
	})
	if err != nil {
		return err
	}
	for _, stored := range all {
		o := c.in.objectAt[pathKey(stored.Path)]
		if _, isExtra := unmatched[pathKey(stored.Path)]; isExtra && (o == nil || !o.written) {
			return differ("the object %s is in %s, and not in the ROOT file", pathOf(stored.Path), c.out.noun)
		}
	}
	c.in.objects = slices.DeleteFunc(c.in.objects, func(o *mergedObject) bool { return declined[pathKey(o.path)] })
	return nil
}

func (c *comparison) compareObject(want *events.Object, stored events.StoredObject) error {
	got, err := stored.Read()
	if err != nil {
		return err
	}
	if c.in.runs[0].Selection.firstRevision {
		want = merge.AsStoredEarlier(want, got)
	}
	path := pathOf(want.Path)
	if want.Class != got.Class || !want.Value.Type.Equal(got.Value.Type) {
		return differ("%s: ROOT has a %s of %v, %s has a %s of %v", path, want.Class, want.Value.Type, c.out.format, got.Class, got.Value.Type)
	}
	if text, differs := c.describe(events.Cell{Column: &want.Value}, events.Cell{Column: &got.Value}); differs {
		return differ("%s%s", path, text)
	}
	return nil
}
