package expr

import (
	"fmt"
	"slices"
)

// Limits of an expression.
const (
	maxLength  = 64 << 10
	maxNesting = 64
)

// term is a node of the syntax tree.
type term struct {
	form form
	// text is the literal, the name, the member, the function or the operator.
	text string
	args []*term
	// at is the position, in bytes, of what an error points to.
	at      int
	grouped bool // by parentheses
}

type form uint8

const (
	numberForm form = iota
	stringForm
	nameForm
	memberForm
	indexForm
	callForm
	unaryForm
	binaryForm
)

func (t *term) isTotal() bool { return t.form == callForm && t.text == "total" }

// Names returns the bare names that an expression refers to, sorted and each once. Strings, the names of functions
// and members after a dot are not among them.
func Names(text string) ([]string, error) {
	root, err := source(text).parse(0)
	if err != nil {
		return nil, err
	}
	names := root.appendNames(nil)
	slices.Sort(names)
	return slices.Compact(names), nil
}

func (t *term) appendNames(names []string) []string {
	if t.form == nameForm {
		return append(names, t.text)
	}
	if t.isTotal() {
		return names
	}
	for _, arg := range t.args {
		names = arg.appendNames(names)
	}
	return names
}

// parser reads an expression by recursive descent.
type parser struct {
	source
	// next is the first token that has not been used.
	next token
}

// parse reads the text from a byte position to its end.
func (s source) parse(from int) (*term, error) {
	if len(s) > maxLength {
		return nil, fmt.Errorf("the expression has %d bytes, and the limit is %d", len(s), maxLength)
	}
	p := &parser{source: s, next: s.scan(from)}
	root, err := p.expression(orPrecedence)
	if err != nil {
		return nil, err
	}
	if p.next.kind != endToken {
		return nil, p.unexpected(p.next.at)
	}
	return root, nil
}

// take returns the next token, and moves past it.
func (p *parser) take() token {
	taken := p.next
	p.next = p.scan(taken.end)
	return taken
}

func (p *parser) expect(sign string) error {
	if !p.next.isSign(sign) {
		return p.unexpected(p.next.at)
	}
	p.take()
	return nil
}

// expression reads operands that are joined by operators of at least some precedence.
func (p *parser) expression(loosest precedence) (*term, error) {
	left, err := p.negation(loosest)
	for err == nil && precedenceOf(p.next) >= loosest {
		left, err = p.operation(left)
	}
	return left, err
}

// operation reads a binary operator and its right operand.
func (p *parser) operation(left *term) (*term, error) {
	operator := p.take()
	if operator.text == "in" || operator.text == "not" {
		return p.membership(left, operator)
	}
	right, err := p.expression(precedenceOf(operator) + 1)
	if err != nil {
		return nil, err
	}
	t := &term{form: binaryForm, text: operator.text, at: operator.at, args: []*term{left, right}}
	return t, p.refuseAmbiguous(t)
}

// membership reads what follows the first word of "in [a, b]" or "not in [a, b]".
func (p *parser) membership(left *term, operator token) (*term, error) {
	if operator.text == "not" && !p.take().isWord("in") {
		return nil, p.unexpected(operator.at)
	}
	if !p.next.isSign("[") {
		return nil, p.errorAt(p.next.at, "in takes a list in brackets, as in x in [1, 2]")
	}
	p.take()
	choices, err := p.list("]")
	if err != nil {
		return nil, err
	}
	if next := precedenceOf(p.next); next >= comparisonPrecedence {
		return nil, p.errorAt(p.next.at, "use parentheses to say whether in or %s comes first", p.next.text)
	}
	t := &term{form: binaryForm, text: "in", at: operator.at, args: append([]*term{left}, choices...)}
	if operator.text == "not" {
		return &term{form: unaryForm, text: "not", at: operator.at, args: []*term{t}}, p.refuseAmbiguous(t)
	}
	return t, p.refuseAmbiguous(t)
}

// negation reads an operand that may start with "not", which takes all up to the next "and" or "or".
func (p *parser) negation(loosest precedence) (*term, error) {
	if !p.next.isSign("not") {
		return p.unary(p.power)
	}
	operator := p.take()
	operand, err := p.expression(max(loosest, comparisonPrecedence))
	return &term{form: unaryForm, text: operator.text, at: operator.at, args: []*term{operand}}, err
}

// unary reads any unary operators, and then their operand.
func (p *parser) unary(readOperand func() (*term, error)) (*term, error) {
	if !slices.ContainsFunc([]string{"+", "-", "!", "~", "not"}, p.next.isSign) {
		return readOperand()
	}
	operator := p.take()
	operand, err := p.unary(readOperand)
	return &term{form: unaryForm, text: operator.text, at: operator.at, args: []*term{operand}}, err
}

func (p *parser) power() (*term, error) {
	base, err := p.postfix()
	if err != nil || !p.next.isSign("**") {
		return base, err
	}
	operator := p.take()
	exponent, err := p.unary(p.postfix)
	if err != nil {
		return nil, err
	}
	if p.next.isSign("**") {
		return nil, p.errorAt(p.next.at, "use parentheses to say which ** comes first")
	}
	return &term{form: binaryForm, text: operator.text, at: operator.at, args: []*term{base, exponent}}, nil
}

// postfix reads an operand with its members and indices.
func (p *parser) postfix() (*term, error) {
	t, err := p.operand()
	for err == nil {
		switch {
		case p.next.isSign("."):
			p.take()
			t, err = p.name(memberForm, t)
		case p.next.isSign("["):
			t, err = p.index(t)
		default:
			return t, nil
		}
	}
	return nil, err
}

func (p *parser) index(list *term) (*term, error) {
	bracket := p.take()
	by, err := p.expression(orPrecedence)
	if p.next.isSign(":") {
		return nil, p.unexpected(bracket.at) // there are no slices
	}
	if err != nil {
		return nil, err
	}
	return &term{form: indexForm, at: bracket.at, args: []*term{list, by}}, p.expect("]")
}

func (p *parser) operand() (*term, error) {
	switch {
	case p.next.kind == numberToken:
		literal := p.take()
		return &term{form: numberForm, text: literal.text, at: literal.at}, nil
	case p.next.kind == stringToken:
		literal := p.take()
		return &term{form: stringForm, text: literal.text, at: literal.at}, nil
	case p.next.isSign("("):
		p.take()
		t, err := p.expression(orPrecedence)
		if err != nil {
			return nil, err
		}
		t.grouped = true
		return t, p.expect(")")
	}
	t, err := p.name(nameForm)
	if err != nil || !p.next.isSign("(") {
		return t, err
	}
	p.take()
	t.form = callForm
	t.args, err = p.list(")")
	return t, err
}

func (p *parser) name(f form, args ...*term) (*term, error) {
	if !p.next.isName() {
		return nil, p.unexpected(p.next.at)
	}
	name := p.take()
	if p.next.isName() && p.next.at == name.end {
		return nil, p.errorAt(name.at, "put the whole name in backquotes")
	}
	return &term{form: f, text: name.text, at: name.at, args: args}, nil
}

// list reads expressions between commas, and the bracket that closes them.
func (p *parser) list(closing string) ([]*term, error) {
	var terms []*term
	for !p.next.isSign(closing) {
		t, err := p.expression(orPrecedence)
		if err != nil {
			return nil, err
		}
		terms = append(terms, t)
		if !p.next.isSign(",") {
			break
		}
		p.take()
	}
	return terms, p.expect(closing)
}
