package expr

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// source is the text of an expression.
type source string

// PositionError is a mistake at one place in an expression.
type PositionError struct {
	// Character is the position in the text. The first character is 1.
	Character int
	Problem   string
}

func (e *PositionError) Error() string {
	return fmt.Sprintf("character %d: %s", e.Character, e.Problem)
}

// errorAt returns an error about the text at a byte position.
func (s source) errorAt(at int, format string, args ...any) error {
	return &PositionError{Character: 1 + utf8.RuneCountInString(string(s[:at])), Problem: fmt.Sprintf(format, args...)}
}

// unexpected returns the error for text that does not belong at a byte position.
func (s source) unexpected(at int) error {
	if at >= len(s) {
		return s.errorAt(len(s), "the expression ends too soon")
	}
	hint := ""
	switch s[at] {
	case '^':
		return s.errorAt(at, "^ is not an operator; a power is **")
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

type tokenKind uint8

const (
	endToken tokenKind = iota
	numberToken
	stringToken
	wordToken       // a name, or a word such as "in" that is an operator only after an operand
	quotedNameToken // a name in backquotes
	signToken       // an operator, a bracket, or any character that starts no other token
)

// token is a piece of the text.
type token struct {
	kind tokenKind
	// text is without quotes.
	text string
	// at and end are positions in bytes.
	at, end int
}

func (t token) isSign(text string) bool { return t.kind == signToken && t.text == text }
func (t token) isWord(text string) bool { return t.kind == wordToken && t.text == text }
func (t token) isName() bool            { return t.kind == wordToken || t.kind == quotedNameToken }

// pairs are the signs of two characters. The last three are no operators, and are refused whole.
var pairs = []string{"**", "&&", "||", "==", "!=", "<=", ">=", "<<", ">>", "//", "/*", "++"}

// wordSigns are the operators that are written as words, and can never be names.
var wordSigns = map[string]string{"and": "&&", "or": "||", "not": "not"}

// scan returns the first token from a byte position on.
func (s source) scan(from int) token {
	rest := strings.TrimLeft(string(s[from:]), " \t\r\n\f")
	at := len(s) - len(rest)
	found := func(kind tokenKind, text string, length int) token {
		return token{kind: kind, text: text, at: at, end: at + length}
	}
	first, size := utf8.DecodeRuneInString(rest)
	switch {
	case rest == "":
		return found(endToken, "", 0)
	case isDigit(rest[0]) || first == '.' && len(rest) > 1 && isDigit(rest[1]):
		n := numberLength(rest)
		return found(numberToken, rest[:n], n)
	case isNamePart(first) && !unicode.IsDigit(first):
		word := rest[:len(rest)-len(strings.TrimLeftFunc(rest, isNamePart))]
		if sign, ok := wordSigns[word]; ok {
			return found(signToken, sign, len(word))
		}
		return found(wordToken, word, len(word))
	case first == '"' || first == '\'':
		if text, _, ok := strings.Cut(rest[1:], rest[:1]); ok {
			return found(stringToken, text, len(text)+2)
		}
	case first == '`':
		if n := quotedNameLength(rest); n > 0 {
			return found(quotedNameToken, strings.ReplaceAll(rest[1:n-1], "``", "`"), n)
		}
	}
	for _, pair := range pairs {
		if strings.HasPrefix(rest, pair) {
			return found(signToken, pair, len(pair))
		}
	}
	return found(signToken, rest[:size], size)
}

func isDigit(c byte) bool    { return '0' <= c && c <= '9' }
func isNamePart(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// isPlainName reports whether a name can be written without backquotes.
func isPlainName(name string) bool {
	t := source(name).scan(0)
	return t.isWord(name)
}

// numberLength takes all that may belong to a number, so that 2x is refused as one word.
func numberLength(text string) int {
	exponents := "eE"
	if strings.HasPrefix(text, "0x") || strings.HasPrefix(text, "0X") {
		exponents = "pP"
	}
	for i, r := range text {
		isExponentSign := (r == '+' || r == '-') && strings.Contains(exponents, text[i-1:i])
		if !isNamePart(r) && r != '.' && !isExponentSign {
			return i
		}
	}
	return len(text)
}

// quotedNameLength returns the length of a name with its backquotes, or 0 if they are not closed.
func quotedNameLength(text string) (length int) {
	for strings.HasPrefix(text[length:], "`") {
		inside := strings.IndexByte(text[length+1:], '`')
		if inside < 0 {
			break
		}
		length += inside + 2
	}
	return length
}
