// Package expr is the language of cuts and of plotted quantities, which docs/cuts.md describes.
//
// An expression is parsed, checked against a tree, and becomes a tree of nodes, each of which works on
// a whole column. A [Condition] says which events pass, and a [Quantity] gives numbers. Both are safe for concurrent
// use, and must be made again if the tree's types change.
package expr

import (
	"fmt"
	"strings"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/pool"
	"example.org/root2h5/schema"
)

// Expression is what a [Condition] and a [Quantity] have in common.
//
// Both are evaluated on columns: one for each of Products, with the values of some entries. An operand takes 16 bytes
// for each number in it, so a few thousand entries at a time are best. An error names the entry.
type Expression struct {
	// Products are the indices in the tree of the products that the expression reads.
	Products []int
	// Parts are the members that it reads, for [events.Prune].
	Parts events.Parts

	source source
	root   *node
}

func compile(s source, tree *schema.Tree) (Expression, error) {
	parsed, err := s.parse(0)
	if err != nil {
		return Expression{}, err
	}
	c := &checker{
		source: s, tree: tree, indices: map[string]int{}, parts: events.Parts{}, functions: functions(),
		names: schema.UniqueNames(tree.Products, func(p schema.Product) string { return p.Name }),
	}
	for i, name := range c.names {
		c.indices[name] = i
	}
	root, err := c.check(parsed, 0)
	return Expression{Products: c.used, Parts: c.parts, source: s, root: root}, err
}

// evaluate calls use with the value, and with a number for each event that is 0 unless the event has failed.
func (e *Expression) evaluate(columns []*events.Column, entries events.Range, use func(v value, failed []int64)) error {
	r := &run{source: e.source, columns: columns, first: entries.Start, idle: pool.Int64s.Get(int(entries.Len()))}
	clear(r.idle)
	v := r.evaluate(e.root)
	if r.err == nil {
		use(v, r.idle)
	}
	itemPool.Put(v.items)
	pool.Int64s.Put(r.idle)
	r.recycle(0, nil)
	return r.err
}

// Condition is an expression that is true or false for each event.
type Condition struct{ Expression }

// NewCondition parses a cut and checks it against a tree. An error in the text gives its position.
func NewCondition(expression string, tree *schema.Tree) (*Condition, error) {
	e, err := compile(source(expression), tree)
	if err != nil {
		return nil, err
	}
	t := e.root.typ
	if t.kind == boolean && t.depth == 0 {
		return &Condition{e}, nil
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

// Test sets one byte of passes for each entry: 1 if it passes, and otherwise 0.
func (c *Condition) Test(passes []byte, columns []*events.Column, entries events.Range) error {
	return c.evaluate(columns, entries, func(v value, failed []int64) {
		for event, a := range v.items {
			passes[event] = byte(a.low)
			if failed[event] != 0 {
				passes[event] = 0
			}
		}
	})
}

// Quantity is an expression that gives a number, or lists of them, for each event.
type Quantity struct{ Expression }

// NewQuantity parses an expression and checks it against a tree. An error in the text gives its position.
func NewQuantity(expression string, tree *schema.Tree) (*Quantity, error) {
	e, err := compile(source(expression), tree)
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
	err := q.evaluate(columns, entries, func(v value, failed []int64) {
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
