package expr

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"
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

// source is the text of an expression.
type source string

// errorAt returns an error about the text at a byte position.
func (s source) errorAt(at int, format string, args ...any) error {
	return fmt.Errorf("character %d: %s", 1+utf8.RuneCountInString(string(s[:at])), fmt.Sprintf(format, args...))
}

// pieces matches quoted text, words, and the pairs of signs that Go would take as one.
var pieces = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("(?:`[^`]*`)+" + `|"[^"]*"|'[^']*'|[\w[:^ascii:]]+|<-|--|/[/*]|\s`)
})

// asGo respells the text as a Go expression in which everything keeps its position.
// Names, strings and operators are later taken from the original.
func (s source) asGo() string {
	return pieces().ReplaceAllStringFunc(string(s), func(piece string) string {
		switch piece {
		case "and":
			return "&& "
		case "or":
			return "||"
		case "not":
			return "!  "
		case "<-", "--":
			return piece[:1] + "^"
		case "//", "/*":
			return "??" // not a comment, but an error
		case "\n", "\f":
			return " "
		}
		switch {
		case piece[0] == '"' || piece[0] == '\'':
			return `"` + strings.Repeat("_", len(piece)-2) + `"`
		case piece[0] == '`' || token.IsKeyword(piece):
			return strings.Repeat("_", len(piece))
		}
		return piece
	})
}

func (s source) parse() (*term, error) {
	if len(s) > maxLength {
		return nil, fmt.Errorf("the expression has %d bytes, and the limit is %d", len(s), maxLength)
	}
	tree, err := parser.ParseExprFrom(token.NewFileSet(), "", s.asGo(), parser.SkipObjectResolution)
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		return nil, s.unexpected(list[0].Pos.Offset)
	} else if err != nil {
		return nil, err
	}
	return s.convert(tree)
}

func (s source) unexpected(at int) error {
	if at >= len(s) {
		return s.errorAt(len(s), "the expression ends too soon")
	}
	hint := ""
	switch s[at] {
	case '=':
		hint = "; equality is =="
	case '"', '\'', '`':
		if !strings.Contains(string(s[at+1:]), string(s[at:at+1])) {
			hint = "; the quote is not closed"
		}
	case ':', '@', '$', '#':
		hint = "; write an odd name in `backquotes`"
	}
	return s.errorAt(at, "unexpected %.20q%s", string(s[at:]), hint)
}

// offset converts a position in a file set of one file.
func offset(p token.Pos) int { return int(p) - 1 }

func (s source) textOf(e ast.Node) string { return string(s[offset(e.Pos()):offset(e.End())]) }

func (s source) convert(e ast.Expr) (*term, error) {
	at := offset(e.Pos())
	switch e := e.(type) {
	case *ast.BasicLit:
		text := s.textOf(e)
		if e.Kind == token.STRING {
			return &term{form: stringForm, text: text[1 : len(text)-1], at: at}, nil
		}
		return &term{form: numberForm, text: text, at: at}, nil
	case *ast.Ident:
		return s.named(nameForm, e)
	case *ast.SelectorExpr:
		return s.named(memberForm, e.Sel, e.X)
	case *ast.CallExpr:
		if function, ok := e.Fun.(*ast.Ident); ok && !e.Ellipsis.IsValid() {
			return s.named(callForm, function, e.Args...)
		}
		at = offset(e.Lparen)
	case *ast.IndexExpr:
		return s.withArgs(&term{form: indexForm, at: offset(e.Lbrack)}, e.X, e.Index)
	case *ast.SliceExpr:
		at = offset(e.Lbrack)
	case *ast.ParenExpr:
		t, err := s.convert(e.X)
		if err == nil {
			t.grouped = true
		}
		return t, err
	case *ast.UnaryExpr:
		if op := string(s[at : at+1]); op == "n" {
			return s.withArgs(&term{form: unaryForm, text: "not", at: at}, e.X)
		} else if strings.ContainsAny(op, "+-!~") {
			return s.withArgs(&term{form: unaryForm, text: op, at: at}, e.X)
		}
	case *ast.BinaryExpr:
		return s.binary(e)
	}
	return nil, s.unexpected(at)
}

func (s source) named(f form, name *ast.Ident, args ...ast.Expr) (*term, error) {
	t := &term{form: f, text: s.textOf(name), at: offset(name.Pos())}
	if strings.Contains(t.text, "`") {
		if pieces().FindString(t.text) != t.text {
			return nil, s.errorAt(t.at, "put the whole name in backquotes")
		}
		t.text = strings.ReplaceAll(t.text[1:len(t.text)-1], "``", "`")
	}
	return s.withArgs(t, args...)
}

func (s source) withArgs(t *term, args ...ast.Expr) (*term, error) {
	for _, arg := range args {
		converted, err := s.convert(arg)
		if err != nil {
			return nil, err
		}
		t.args = append(t.args, converted)
	}
	return t, nil
}
