package expr

import (
	"fmt"
	"slices"
	"strings"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/recipe/array"
	"example.org/root2h5/schema"
)

// Use is a part of a product that an expression reads.
type Use struct {
	// Product is an index into the tree's products.
	Product int
	// Path has the names that lead to a member, as in a schema.Hoisted.
	Path []string
	// Whole says that all the members within the part are read, and not only the lengths of its lists.
	Whole bool
}

// AddTo adds the part to the parts of its product, which has the given type.
func (u Use) AddTo(parts events.Parts, t *schema.Type) {
	h := t.Hoist()
	for _, name := range u.Path {
		if i := slices.Index(memberNames(h), name); i >= 0 {
			h = h.Members[i]
		}
	}
	for _, step := range h.Route {
		parts = parts.Add(step)
	}
	if u.Whole {
		addAll(parts, h.Type)
	}
}

func addAll(parts events.Parts, t *schema.Type) {
	if t.Kind == schema.List {
		addAll(parts.Add(0), t.Elem)
	}
	for i, f := range t.Fields {
		addAll(parts.Add(i), f.Type)
	}
}

// Input is the rows that an expression is evaluated on.
type Input struct {
	Rows int
	// Product returns the values of a product that the expression uses.
	Product func(index int) array.Array
	// Entry returns the entry that a row comes from, for an error to name.
	Entry func(row int) int64
	// Live, if not nil, is 0 for the rows that are no longer wanted. Those cause no error, and get arbitrary values.
	Live []byte
	// Arena holds the results.
	Arena *array.Arena
}

// Expression is what a [Condition] and a [Quantity] have in common.
//
// Both can be evaluated on columns: one for each of Products, with the values of some entries. An operand takes 16
// bytes for each number in it, so a few thousand entries at a time are best. An error names the entry.
type Expression struct {
	Uses []Use
	// Products are the indices in the tree of the products that the expression reads.
	Products []int
	// Parts are the members that it reads, for [events.Prune].
	Parts events.Parts
	// EntryOf, if a caller sets it, gives the entry that an error names for one of the rows of some columns.
	EntryOf func(row int64) int64

	source source
	root   *node
}

func (s *Scope) compile(text string) (Expression, error) {
	c := s.checker(text)
	root, err := c.checkFrom(0)
	if err != nil {
		return Expression{}, err
	}
	e := Expression{Uses: root.uses(), Parts: events.Parts{}, source: c.source, root: root}
	for _, use := range e.Uses {
		if e.Parts[use.Product] == nil {
			e.Products = append(e.Products, use.Product)
		}
		use.AddTo(e.Parts.Add(use.Product), s.tree.Products[use.Product].Type)
	}
	return e, nil
}

// inputOf returns an input whose arena the caller must release.
func (e *Expression) inputOf(columns []*events.Column, entries events.Range) Input {
	rows := int(entries.Len())
	return Input{
		Rows:    rows,
		Product: func(index int) array.Array { return array.Of(columns[slices.Index(e.Products, index)], rows) },
		Entry: func(row int) int64 {
			if e.EntryOf != nil {
				return e.EntryOf(entries.Start + int64(row))
			}
			return entries.Start + int64(row)
		},
		Arena: &array.Arena{},
	}
}

// evaluate calls use with the value, and with a number for each row that is 0 unless the row has failed.
func (e *Expression) evaluate(in Input, use func(v value, failed []int64)) error {
	r := newRun(e.source, in)
	v := r.evaluate(e.root)
	if r.err == nil {
		use(v, r.idle)
	}
	itemPool.Put(v.items)
	r.recycle(0, nil)
	return r.err
}

// Condition is an expression that is true or false for each row.
type Condition struct{ Expression }

// NewCondition is [Scope.Condition] for a tree alone.
func NewCondition(text string, tree *schema.Tree) (*Condition, error) {
	return NewScope(tree).Condition(text)
}

// Condition parses and checks a cut.
func (s *Scope) Condition(text string) (*Condition, error) {
	e, err := s.compile(text)
	if err != nil {
		return nil, err
	}
	t := e.root.typ
	if t.kind == boolean && t.depth == 0 {
		return &Condition{e}, nil
	}
	if name := strings.TrimSpace(text); t.kind == record && e.root.storedAs == nil && isPlainName(name) {
		return nil, fmt.Errorf("there is no product %.80q, only others whose names start so%s", name, suggest(name, s.names))
	}
	example := "…"
	if t.kind != boolean {
		example = "… > 0"
	}
	hint := "compare it, as in " + example
	if t.depth > 0 {
		example = strings.Repeat("any(", t.depth) + example + strings.Repeat(")", t.depth)
		hint = "use any() or all(), as in " + example
	}
	return nil, fmt.Errorf("a cut must be true or false for each event, and this is %v; %s", t, hint)
}

// Test is [Condition.Evaluate] for columns.
func (c *Condition) Test(passes []byte, columns []*events.Column, entries events.Range) error {
	in := c.inputOf(columns, entries)
	defer in.Arena.Release()
	return c.Evaluate(passes, in)
}

// Evaluate sets one byte of passes for each row: 1 if the row is live and passes, and otherwise 0.
// The passes may be the input's Live.
func (c *Condition) Evaluate(passes []byte, in Input) error {
	return c.evaluate(in, func(v value, failed []int64) {
		for row, a := range v.items {
			passes[row] = byte(a.low)
			if failed[row] != 0 {
				passes[row] = 0
			}
		}
	})
}

// Quantity is an expression that gives a number, or lists of them, for each event.
type Quantity struct{ Expression }

// NewQuantity parses an expression and checks it against a tree.
func NewQuantity(text string, tree *schema.Tree) (*Quantity, error) {
	e, err := NewScope(tree).compile(text)
	if err != nil {
		return nil, err
	}
	if e.root.kind > double {
		return nil, fmt.Errorf("the expression must give numbers, and it is %v", e.root.typ)
	}
	e.root = asFloat(e.root, double)
	return &Quantity{e}, nil
}

// Append appends all the numbers of the entries, in order. A boolean is 0 or 1, and an event that fails gives none.
func (q *Quantity) Append(numbers []float64, columns []*events.Column, entries events.Range) ([]float64, error) {
	in := q.inputOf(columns, entries)
	defer in.Arena.Release()
	err := q.evaluate(in, func(v value, failed []int64) {
		for event := range failed {
			if failed[event] == 0 {
				start, end := span(v.lists, event)
				for _, a := range v.items[start:end] {
					numbers = append(numbers, a.float())
				}
			}
		}
	})
	return numbers, err
}
