package expr

import (
	"errors"
	"slices"
	"strings"

	"example.org/root2h5/internal/recipe/array"
	"example.org/root2h5/schema"
)

// Definition is NAME = EXPR. It gives one product, or one for each member of a collection or record.
type Definition struct {
	Name string
	// IsRecord says that the outputs are the members of a record, and IsCollection that it is in a list.
	IsRecord, IsCollection bool
	Outputs                []Output

	source source
	at     int
}

// Output is one product of a definition.
type Output struct {
	// Name is the definition's, or NAME_member.
	Name string
	Type *schema.Type
	Uses []Use
	// SharesLengths says that a member of a collection is sure to be as long as the other members that have it set.
	SharesLengths bool

	node *node
}

// AsLongAs reports whether the output is sure to be as long as the lists that have a counter.
func (o *Output) AsLongAs(counter string) bool { return counter != "" && o.node.counter == counter }

// IsSubsetOf reports whether the output is what a mask has left of a list that has a counter.
func (o *Output) IsSubsetOf(counter string) bool { return o.node.counter == subsetOf+counter }

// head reads the name that a text starts with, and a sign or word after the name. It returns where the rest starts.
func (s source) head(separator, example string) (name *term, rest int, err error) {
	p := &parser{source: s, next: s.scan(0)}
	name, err = p.postfix()
	if err != nil {
		return nil, 0, err
	}
	if name.path() == nil || !p.next.isSign(separator) && !p.next.isWord(separator) {
		return nil, 0, s.errorAt(p.next.at, "want a name and then %q, as in %s", separator, example)
	}
	return name, p.next.end, nil
}

// Definition parses and checks NAME = EXPR. Members that could not be decoded give no output.
func (s *Scope) Definition(text string) (*Definition, error) {
	c := s.checker(text)
	name, rest, err := c.head("=", "HT = sum(Jet_pt)")
	if err != nil {
		return nil, err
	}
	root, err := c.checkFrom(rest)
	if err != nil {
		return nil, err
	}
	d := &Definition{Name: dotted(name.path()), IsRecord: root.kind == record, source: c.source, at: c.scan(rest).at}
	if d.Name == "" {
		return nil, c.errorAt(name.at, "the name is empty")
	}
	if !d.IsRecord {
		d.Outputs = []Output{outputOf(d.Name, root)}
		return d, nil
	}
	d.IsCollection = root.depth > 0
	for _, member := range root.members {
		n, err := root.member(&term{text: member, at: d.at})
		if _, undecoded := errors.AsType[undecodedError](err); undecoded {
			continue
		} else if err != nil {
			return nil, err
		}
		output := outputOf(d.Name+"_"+member, n)
		// An index checks the lengths. Without one, the products have to promise them.
		output.SharesLengths = n.use == nil || root.use != nil && n.use.Product == root.use.Product || output.AsLongAs(root.counter)
		d.Outputs = append(d.Outputs, output)
	}
	if len(d.Outputs) == 0 {
		return nil, c.errorAt(d.at, "this is %v without members", root.typ)
	}
	return d, nil
}

func outputOf(name string, n *node) Output {
	if n.array == nil {
		return Output{Name: name, Type: nested(schema.Of(n.itemKind()), n.depth), Uses: n.uses(), node: n}
	}
	o := Output{Name: name, Type: n.storedAs, Uses: n.uses(), node: n}
	o.Uses = append(o.Uses, n.wholeOfStored())
	return o
}

// wholeOfStored returns all of the part of a product that a node with an array has its values from.
func (n *node) wholeOfStored() Use {
	// What is indexed is the first operand.
	for n.use == nil {
		n = n.operands[0]
	}
	whole := *n.use
	if n.wholeUse != nil {
		whole = *n.wholeUse
	}
	whole.Whole = true
	return whole
}

// Evaluation makes the outputs of a definition for some rows. What they have in common is done once.
type Evaluation struct {
	definition *Definition
	run        *run
}

// Start returns the evaluation of a definition on an input. A row that would fail a cut is an error here.
func (d *Definition) Start(in Input) *Evaluation {
	r := newRun(d.source, in)
	r.strict = true
	return &Evaluation{d, r}
}

// Output returns the values of one of the outputs. The input has to have the products that this output uses.
func (e *Evaluation) Output(i int) (array.Array, error) {
	values := e.run.arrayOf(e.definition.Outputs[i].node, e.definition.at, e.run.Arena)
	e.run.recycle(0, nil)
	return values, e.run.err
}

// Totals returns the arguments of total in an expression, a definition or a selector, such as Runs.genEventSumw.
// It passes over mistakes.
func Totals(text string) (names []string) {
	s := source(text)
	for t := s.scan(0); t.kind != endToken; t = s.scan(t.end) {
		if open := s.scan(t.end); t.isName() && t.text == "total" && open.isSign("(") {
			p := &parser{source: s, next: s.scan(open.end)}
			if name, err := p.postfix(); err == nil && name.path() != nil {
				names = append(names, dotted(name.path()))
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// total checks a call of total, whose argument is not in the tree.
func (c *checker) total(t *term) (*node, error) {
	switch {
	case len(t.args) != 1 || t.args[0].path() == nil || !strings.Contains(dotted(t.args[0].path()), "."):
		return nil, c.errorAt(t.at, "total takes a tree and its product, as in total(Runs.genEventSumw)")
	case c.Total == nil:
		return nil, c.errorAt(t.at, "total can be used only in a recipe")
	}
	sum, err := c.Total(dotted(t.args[0].path()))
	if err != nil {
		return nil, c.errorAt(t.at, "%v", err)
	}
	n := constant(double, ofFloat(sum), nil)
	n.typ = typ{kind: double}
	return n, nil
}

// Mentions returns the bare names that a definition, a selector or any other text reads, sorted and each once.
// Unlike [Names], it passes over mistakes, and may have words of the language too.
func Mentions(text string) (names []string) {
	s := source(text)
	var previous token
	for t := s.scan(0); t.kind != endToken; t = s.scan(t.end) {
		next := s.scan(t.end)
		if t.isName() && !previous.isSign(".") && !next.isSign("(") && !next.isSign("=") {
			names = append(names, t.text)
		}
		previous = t
	}
	slices.Sort(names)
	return slices.Compact(names)
}
