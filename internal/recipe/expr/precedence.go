package expr

// precedence says how tightly a binary operator binds. A power binds tighter than all of these.
type precedence uint8

const (
	orPrecedence precedence = iota + 1
	andPrecedence
	comparisonPrecedence
	sumPrecedence
	productPrecedence
)

// precedenceOf returns 0 for a token that is not a binary operator.
func precedenceOf(t token) precedence {
	if t.isWord("in") || t.isSign("not") {
		return comparisonPrecedence
	}
	if t.kind != signToken {
		return 0
	}
	switch t.text {
	case "||":
		return orPrecedence
	case "&&":
		return andPrecedence
	case "==", "!=", "<", "<=", ">", ">=":
		return comparisonPrecedence
	case "+", "-", "|":
		return sumPrecedence
	case "*", "/", "%", "&", "<<", ">>":
		return productPrecedence
	}
	return 0
}

// family groups the binary operators by what they do.
type family uint8

const (
	logicFamily family = iota + 1
	comparisonFamily
	arithmeticFamily
	bitFamily
	powerFamily
)

var families = map[string]family{
	"&&": logicFamily, "||": logicFamily,
	"==": comparisonFamily, "!=": comparisonFamily, "<": comparisonFamily, "<=": comparisonFamily, ">": comparisonFamily, ">=": comparisonFamily,
	"+": arithmeticFamily, "-": arithmeticFamily, "*": arithmeticFamily, "/": arithmeticFamily, "%": arithmeticFamily,
	"&": bitFamily, "|": bitFamily, "<<": bitFamily, ">>": bitFamily,
	"**": powerFamily, "in": comparisonFamily,
}

// family returns the family of a binary operator outside parentheses, and 0 for any other term.
func (t *term) family() family {
	if t.form != binaryForm || t.grouped {
		return 0
	}
	return families[t.text]
}

// refuseAmbiguous refuses an operation that C, Python and ROOT would each read in their own way.
func (s source) refuseAmbiguous(t *term) error {
	outer := t.family()
	for i, arg := range t.args {
		inner := arg.family()
		if outer == comparisonFamily && inner == comparisonFamily {
			return s.errorAt(t.at, "comparisons cannot be chained; join them with && or ||, or put each in parentheses")
		}
		mixed := min(outer, inner) >= arithmeticFamily && max(outer, inner) == bitFamily && t.text != arg.text
		agreed := inner == bitFamily && (t.text == "|" || t.text == "&" && i == 0)
		if mixed && !agreed {
			return s.errorAt(t.at, "use parentheses to say whether %s or %s comes first", arg.text, t.text)
		}
	}
	return nil
}
