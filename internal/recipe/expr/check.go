package expr

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// kind is the sort of item that an expression gives. Those up to double are numbers.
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
	// member, which only records have, returns the node of a member.
	member func(*term) (*node, error)
}

// checker turns terms into nodes, and notes what they read.
type checker struct {
	source
	tree *schema.Tree
	// names has those of the tree's products, made unique, and indices their positions.
	names     []string
	indices   map[string]int
	used      []int
	parts     events.Parts
	functions map[string][2]function
}

func (c *checker) check(t *term, nesting int) (*node, error) {
	if nesting > maxNesting {
		return nil, c.errorAt(t.at, "the expression is nested more than %d deep", maxNesting)
	}
	if path := t.path(); path != nil {
		return c.resolve(path)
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
		items := itemPool.Get(len(r.idle))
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
