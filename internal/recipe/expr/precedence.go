package expr

import (
	"go/ast"
	"go/token"
)

// level groups the binary operators, from the loosest.
type level uint8

const (
	logicLevel level = iota + 1
	comparisonLevel
	arithmeticLevel
	bitLevel
	powerLevel
)

var levels = map[string]level{
	"&&": logicLevel, "||": logicLevel,
	"==": comparisonLevel, "!=": comparisonLevel, "<": comparisonLevel, "<=": comparisonLevel, ">": comparisonLevel, ">=": comparisonLevel,
	"+": arithmeticLevel, "-": arithmeticLevel, "*": arithmeticLevel, "/": arithmeticLevel, "%": arithmeticLevel,
	"&": bitLevel, "|": bitLevel, "<<": bitLevel, ">>": bitLevel,
	"**": powerLevel,
}

// level returns that of a binary operator outside parentheses, and 0 for anything else.
func (t *term) level() level {
	if t.form != binaryForm || t.grouped {
		return 0
	}
	return levels[t.text]
}

// binary converts an operation, and regroups it where Go's precedence is not ours.
func (s source) binary(e *ast.BinaryExpr) (*term, error) {
	t := &term{form: binaryForm, text: e.Op.String(), at: offset(e.OpPos)}
	right := e.Y
	if star, ok := right.(*ast.StarExpr); ok && e.Op == token.MUL && star.Star == e.OpPos+1 {
		t.text = "**"
		right = star.X
	}
	if e.Op == token.XOR {
		return nil, s.errorAt(t.at, "^ is not an operator; a power is **")
	} else if t.level() == 0 {
		return nil, s.unexpected(t.at)
	}
	if _, err := s.withArgs(t, e.X, right); err != nil {
		return nil, err
	}
	// "not" takes all that follows it, up to the next "and" or "or".
	top := t
	operand := &t.args[0]
	for t.level() != logicLevel && (*operand).isNot() {
		top = t.args[0]
		operand = &(*operand).args[0]
	}
	if top == t {
		return s.regroup(t)
	}
	t.args[0] = *operand
	var err error
	*operand, err = s.regroup(t)
	return top, err
}

func (t *term) isNot() bool { return t.form == unaryForm && t.text == "not" && !t.grouped }

// regroup refuses what C, Python and ROOT would each read in their own way.
func (s source) regroup(t *term) (*term, error) {
	if t.level() == powerLevel {
		return s.raise(t)
	}
	for i, arg := range t.args {
		outer := t.level()
		inner := arg.level()
		if outer == comparisonLevel && inner == comparisonLevel {
			return nil, s.errorAt(t.at, "comparisons cannot be chained; join them with && or ||, or put each in parentheses")
		}
		mixed := min(outer, inner) >= arithmeticLevel && max(outer, inner) == bitLevel && t.text != arg.text
		agreed := inner == bitLevel && (t.text == "|" || t.text == "&" && i == 0)
		if mixed && !agreed {
			return nil, s.errorAt(t.at, "use parentheses to say whether %s or %s comes first", arg.text, t.text)
		}
	}
	return t, nil
}

// raise moves a power, which Go has read as a product, down to the operand just before it.
func (s source) raise(power *term) (*term, error) {
	top := power.args[0]
	base := &top
	for t := top; !t.grouped && (t.form == unaryForm || t.form == binaryForm); t = *base {
		if t.level() == powerLevel {
			return nil, s.errorAt(power.at, "use parentheses to say which ** comes first")
		}
		base = &t.args[len(t.args)-1]
	}
	power.args[0], *base = *base, power
	return top, nil
}
