package expr

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"example.org/root2h5/internal/recipe/array"
	"example.org/root2h5/schema"
)

// kind is the sort of item that an expression gives. The kinds up to double are numbers.
type kind uint8

const (
	boolean kind = iota
	integer
	single // a float32, held as the float64 of the same value
	double
	text
	record // or anything else that has no items
)

func (k kind) isFloat() bool { return k == single || k == double }

// typ is the type of an expression.
type typ struct {
	kind kind
	// depth counts the lists around each item. Each axis of a fixed array is one.
	depth int
	// yields marks a number that takes the precision of a float32 beside it, as in numpy:
	// a constant, a boolean, or an integer of at most 16 bits.
	yields bool
	// constant says that no product is involved.
	constant bool
	// counter, if not empty, is shared by the values whose outermost lists are sure to have the same lengths.
	counter string
	// integerKind is how an integer is stored, if it comes from a product or a cast.
	integerKind schema.Kind
}

func (t typ) String() string {
	name := [...]string{"boolean", "integer", "float", "float", "string", "record"}[t.kind]
	switch {
	case t.depth > 0:
		return "a list of " + strings.Repeat("lists of ", t.depth-1) + name + "s"
	case t.kind == integer:
		return "an integer"
	}
	return "a " + name
}

// node is a term that has been checked.
type node struct {
	typ
	evaluate func(*run) value
	// operands are the nodes that this node evaluates.
	operands []*node

	// array, which products and their members and items have, gives the values without copying them.
	array func(*run, *array.Arena) array.Array
	// storedAs is the type of that array. A group of products has none.
	storedAs *schema.Type
	// use is what the node itself reads. If that is one member, read only for its lengths, wholeUse is the record.
	use, wholeUse *Use
	// matching, which some masks have, gives the items where the mask is true without evaluating it.
	matching func(*run, *array.Arena) *array.Selection

	// members are the names in a record, and member returns the node of one of them.
	members []string
	member  func(*term) (*node, error)
	// list says where a stored list of records is. If the node is the name of a collection, that is collection.
	list       *List
	collection *Collection
}

// uses returns all that a node and its operands read.
func (n *node) uses() (uses []Use) {
	seen := map[*node]bool{}
	var visit func(*node)
	visit = func(n *node) {
		if seen[n] {
			return
		}
		seen[n] = true
		if n.use != nil {
			uses = append(uses, *n.use)
		}
		for _, operand := range n.operands {
			visit(operand)
		}
	}
	visit(n)
	return uses
}

// checker turns the terms of one text into nodes.
type checker struct {
	source
	*Scope
}

func (s *Scope) checker(text string) *checker { return &checker{source(text), s} }

// checkFrom parses and checks the text from a byte position on.
func (c *checker) checkFrom(start int) (*node, error) {
	root, err := c.parse(start)
	if err != nil {
		return nil, err
	}
	return c.check(root, 0)
}

func (c *checker) check(t *term, nesting int) (*node, error) {
	if nesting > maxNesting {
		return nil, c.errorAt(t.at, "the expression is nested more than %d deep", maxNesting)
	}
	if path := t.path(); path != nil {
		return c.resolve(path)
	}
	if t.isTotal() {
		return c.total(t)
	}
	args := make([]*node, len(t.args))
	for i, arg := range t.args {
		inner := nesting + 1
		if t.form == binaryForm && i == 0 {
			inner = nesting // a || b || c is a chain, and takes no more memory for being long
		}
		var err error
		args[i], err = c.check(arg, inner)
		if err != nil {
			return nil, err
		}
	}
	n, err := c.combine(t, args)
	if err != nil {
		return nil, err
	}
	// A node evaluates its arguments, unless it says that it evaluates only some of their members.
	if n.operands == nil && n.use == nil && !slices.Contains(args, n) {
		n.operands = args
	}
	return n, nil
}

// combine returns the node of a term whose arguments have been checked.
func (c *checker) combine(t *term, args []*node) (*node, error) {
	switch t.form {
	case numberForm:
		return c.number(t)
	case stringForm:
		return constant(text, item{high: int64(len(t.text))}, []byte(t.text)), nil
	case memberForm:
		return c.member(args[0], t)
	case indexForm:
		return c.index(t, args[0], args[1])
	case callForm:
		return c.call(t, args)
	case unaryForm:
		return c.unary(t, args[0])
	}
	if t.text == "in" {
		return c.in(t, args[0], args[1:])
	}
	return c.binary(t, args[0], args[1])
}

func (c *checker) number(t *term) (*node, error) {
	if len(t.text) > 1 && t.text[0] == '0' && strings.Trim(t.text, "0123456789_") == "" {
		return nil, c.errorAt(t.at, "an integer cannot start with 0")
	}
	if whole, ok := new(big.Int).SetString(t.text, 0); ok {
		if !whole.IsUint64() {
			return nil, c.errorAt(t.at, "the integer has more than 64 bits")
		}
		return constant(integer, item{low: whole.Uint64()}, nil), nil
	}
	f, err := strconv.ParseFloat(t.text, 64)
	if err != nil {
		return nil, c.errorAt(t.at, "%.40q is not a number that a float64 can hold", t.text)
	}
	return constant(double, ofFloat(f), nil), nil
}

// namedConstant returns nil if there is none of that name.
func namedConstant(name string) *node {
	switch name {
	case "true", "True":
		return constant(boolean, ofBool(true), nil)
	case "false", "False":
		return constant(boolean, ofBool(false), nil)
	case "pi":
		return constant(double, ofFloat(math.Pi), nil)
	}
	return nil
}

func constant(k kind, one item, bytes []byte) *node {
	return &node{typ: typ{kind: k, yields: true, constant: true}, evaluate: func(r *run) value {
		items := itemPool.Get(r.Rows)
		for i := range items {
			items[i] = one
		}
		return value{items: items, bytes: bytes}
	}}
}

// need reports the first operand whose kind comes after the last that an operator or function takes.
func (c *checker) need(t *term, last kind, operands ...*node) error {
	for _, n := range operands {
		if n.kind <= last {
			continue
		}
		wanted := "numbers"
		hint := ""
		switch last {
		case text:
			wanted = "numbers or strings"
		case integer:
			wanted = "integers"
		case boolean:
			wanted = "booleans"
			if n.kind <= double {
				hint = "; compare it, as in x != 0"
			}
		}
		return c.errorAt(t.at, "%s takes %s, not %v%s", t.text, wanted, n.typ, hint)
	}
	return nil
}
