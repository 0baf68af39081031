package arrowio

import (
	"context"
	"fmt"
	"iter"
	"sync/atomic"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/store/columnar"
	"example.org/root2h5/schema"
)

// Options says how a source is written. The zero value suits most uses.
type Options struct {
	// Batch bounds the memory and the threads. Its Events is the number of rows in each record batch,
	// and its Progress is called after each. Its Share is not used.
	Batch batch.Options
	// BinaryStrings gives all strings Arrow's type for binary data. Without it, the products that hold strings are read
	// twice: first to find the strings that are not UTF-8, since only those need that type.
	BinaryStrings bool
	// AssumeUTF8 also saves that reading, for a caller that can start over. A string that is not UTF-8 is then an error
	// that matches events.ErrStaleSchema.
	AssumeUTF8 bool
}

// table is a source as Arrow and Parquet see it: columns that all have the same number of rows.
type table struct {
	source  events.Source
	tree    *schema.Tree
	options batch.Options
	rows    int64
	columns []*node
	schema  *arrow.Schema
	// unchecked has the columns with strings that are only assumed to be UTF-8.
	unchecked []int
	groups    [][]int
}

// node is a type at one place in a column. It has a child for each child of an events.Column of that type.
type node struct {
	*schema.Type
	children []*node
	// isBinary marks bytes that are not all UTF-8.
	isBinary atomic.Bool
	// dataType is Arrow's type. It is set once isBinary is known.
	dataType arrow.DataType
}

// Each record batch has a price, here and for its reader, that grows with the number of its arrays.
// So a record batch gets leastBatchBytes, and bytesPerLeaf for each leaf, as far as the memory allows.
const leastBatchBytes, bytesPerLeaf = 2 << 20, 16 << 10

func newTable(ctx context.Context, source events.Source, options Options) (*table, error) {
	tree := source.Schema()
	if err := tree.Validate(); err != nil {
		return nil, err
	}
	options.Batch.WindowBytes = max(options.Batch.WindowBytes, leastBatchBytes)
	t := &table{source: source, tree: tree, options: options.Batch, rows: rowsOf(tree), groups: tree.Groups()}
	for _, p := range tree.Products {
		t.columns = append(t.columns, newNode(withPlainCompanions(p.Type), options.BinaryStrings))
	}
	if !options.BinaryStrings && !options.AssumeUTF8 {
		if err := t.findBinaryStrings(ctx); err != nil {
			return nil, err
		}
	}
	for i, p := range tree.Products {
		if options.AssumeUTF8 && t.columns[i].stringParts() != nil {
			t.unchecked = append(t.unchecked, i)
		}
		t.options.WindowBytes += bytesPerLeaf * int64(t.columns[i].leaves())
		if p.Entries < t.rows {
			t.columns[i] = &node{Type: schema.OptionalOf(p.Type), children: []*node{t.columns[i]}}
		}
	}
	return t, t.describe()
}

func newNode(t *schema.Type, binaryStrings bool) *node {
	n := &node{Type: t}
	n.isBinary.Store(binaryStrings || t.Kind == schema.Opaque)
	if t.Kind == schema.List {
		n.children = []*node{newNode(t.Elem, binaryStrings)}
	}
	for _, f := range t.Fields {
		n.children = append(n.children, newNode(f.Type, binaryStrings))
	}
	return n
}

// findBinaryStrings reads all strings, since a column's type has to be known before its first row is written.
func (t *table) findBinaryStrings(ctx context.Context) error {
	var products []int
	parts := events.Parts{}
	for i, n := range t.columns {
		if strings := n.stringParts(); strings != nil {
			products = append(products, i)
			parts[i] = strings
		}
	}
	options := batch.Options{Memory: t.options.Memory, Threads: t.options.Threads}
	return batch.Scan(ctx, options, func(batches []*events.Batch) error {
		b := batches[0]
		for i, selected := range b.Products {
			t.columns[products[selected]].markBinary(&b.Columns[i])
		}
		return nil
	}, events.Select(events.Prune(t.source, parts), products, events.All))
}

// stringParts returns the parts that lead to strings, or nil if the node holds none.
func (n *node) stringParts() events.Parts {
	parts := events.Parts{}
	for i, child := range n.children {
		if inner := child.stringParts(); inner != nil {
			parts[i] = inner
		}
	}
	if len(parts) == 0 && n.Kind != schema.String {
		return nil
	}
	return parts
}

func (n *node) markBinary(c *events.Column) {
	if n.Kind == schema.String && !isUTF8(c) {
		n.isBinary.Store(true)
	}
	for i, child := range n.children {
		child.markBinary(&c.Children[i])
	}
}

// checkStrings fails if a column has bytes that are not UTF-8 where Arrow's type says that they are.
func (n *node) checkStrings(c *events.Column) error {
	if n.Kind == schema.String && !n.isBinary.Load() && !isUTF8(c) {
		return fmt.Errorf("a string is not UTF-8%.0w", events.ErrStaleSchema)
	}
	for i, child := range n.children {
		if err := child.checkStrings(&c.Children[i]); err != nil {
			return err
		}
	}
	return nil
}

// isUTF8 reports whether each string of a column is valid UTF-8.
func isUTF8(c *events.Column) bool {
	for _, end := range c.Ends {
		if end < int64(len(c.Data)) && !utf8.RuneStart(c.Data[end]) {
			return false
		}
	}
	return utf8.Valid(c.Data)
}

// depth returns the levels of Arrow fields that a node takes, or a few more if it has optionals.
func (n *node) depth() int {
	below := len(n.Dims)
	for _, child := range n.children {
		below = max(below, child.depth())
	}
	return 1 + below
}

// describe makes the Arrow schema.
func (t *table) describe() error {
	encoded := columnar.EncodeSchema(t.tree)
	fields := make([]arrow.Field, len(t.columns))
	for i, name := range columnNames(t.tree.Products, func(p schema.Product) string { return p.Name }) {
		var err error
		p := encoded.Products[i]
		if t.columns[i].depth() > deepestField {
			return t.about(i, fmt.Errorf("its type is nested more than %d deep, which Arrow does not allow", deepestField))
		}
		fields[i] = t.columns[i].field(name)
		fields[i].Metadata, err = encodeNote(productNote{Product: p, Padded: p.Entries < t.rows})
		if err != nil {
			return err
		}
	}
	metadata, err := encodeNote(treeNote{Tree: *encoded, Rows: t.rows})
	t.schema = arrow.NewSchema(fields, &metadata)
	return err
}

// rows is some consecutive rows of a table. Each column has the type of its node.
type rows struct {
	count   int
	columns []*events.Column
}

// all yields the rows in order, while other goroutines read the rows that follow.
// The columns are valid until the next rows are asked for.
func (t *table) all(ctx context.Context) iter.Seq2[rows, error] {
	products := make([]int, len(t.columns))
	for i := range products {
		products[i] = i
	}
	return func(yield func(rows, error) bool) {
		for w, err := range batch.Ordered(ctx, t.source, products, events.Range{End: t.rows}, t.options) {
			if err != nil {
				yield(rows{}, err)
				return
			}
			r := t.rowsIn(w)
			if err := t.check(r); err != nil {
				yield(rows{}, err)
				return
			}
			if !yield(r, nil) {
				return
			}
			if t.options.Progress != nil {
				t.options.Progress(float64(w.Len()) / float64(t.rows))
			}
		}
	}
}

// check fails if some rows contradict the schema. The source cannot compare the lists that are read on different threads.
func (t *table) check(r rows) error {
	for _, i := range t.unchecked {
		if err := t.columns[i].checkStrings(r.columns[i]); err != nil {
			return t.about(i, err)
		}
	}
	for _, group := range t.groups {
		for _, i := range group[1:] {
			if p := &t.tree.Products[i]; p.SharesLengths() && !r.columns[i].SameEnds(r.columns[group[0]]) {
				return t.about(i, fmt.Errorf("its lengths differ from those of other lists that %q counts%.0w", p.Counter, events.ErrStaleSchema))
			}
		}
	}
	return nil
}

// rowsIn turns the products that are shorter than the table into optionals.
func (t *table) rowsIn(w *batch.Window) rows {
	r := rows{count: int(w.Len())}
	for i, c := range w.Columns {
		if entries := t.tree.Products[i].Entries; entries < t.rows {
			c = &events.Column{Type: t.columns[i].Type, Ends: make([]int64, r.count), Children: []events.Column{*c}}
			present := max(0, entries-w.Start)
			for row := range c.Ends {
				c.Ends[row] = min(int64(row+1), present)
			}
		}
		r.columns = append(r.columns, c)
	}
	return r
}

// about names a column in an error.
func (t *table) about(column int, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("product %q: %w", t.tree.Products[column].Name, err)
}
