package columnar

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.org/root2h5/schema"
)

const (
	// OwnName is the link, at the top of a store, to all that is not a tree or an object.
	OwnName = "_root2h5"
	// EndsName is the offsets of a list.
	EndsName = "cumulative_length"
	// ItemsName is its items.
	ItemsName = "flattened_data"
)

// PercentEncode encodes the bytes of s that are not UTF-8, and those of each character that is special.
func PercentEncode(s string, special func(rune) bool) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, special) {
		return s
	}
	var encoded []byte
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if special(r) || r == utf8.RuneError && size == 1 {
			for _, b := range []byte(s[:size]) {
				encoded = fmt.Appendf(encoded, "%%%02X", b)
			}
		} else {
			encoded = append(encoded, s[:size]...)
		}
		s = s[size:]
	}
	return string(encoded)
}

// EscapeName makes a name fit for a link and for an LH5 datatype. A name that is reserved has its first letter encoded.
func EscapeName(name string, reserved ...string) string {
	for _, word := range append(reserved, ".") {
		if name == word {
			return fmt.Sprintf("%%%02X%s", name[0], name[1:])
		}
	}
	return PercentEncode(name, func(r rune) bool { return unicode.IsControl(r) || strings.ContainsRune("%/,~{}", r) })
}

// Numbered returns the link for the nth use of an escaped name. The empty name needs its number from the first.
func Numbered(escaped string, n int) string {
	if n == 1 && escaped != "" {
		return escaped
	}
	return fmt.Sprintf("%s~%d", escaped, n)
}

// LinkNames returns a distinct link for each of the children of a group.
func LinkNames[T any](children []T, name func(T) string, reserved ...string) []string {
	links := schema.UniqueNames(children, func(child T) string { return EscapeName(name(child), reserved...) })
	for i, link := range links {
		links[i] = Numbered(link, 1)
	}
	return links
}
