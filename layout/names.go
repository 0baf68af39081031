package layout

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.org/root2h5/schema"
)

// The names that the format gives a meaning.
const (
	ownGroup       = "_root2h5"
	catalogName    = "catalog"
	checksumsGroup = "checksums"
	metaGroup      = "meta"
	endsName       = "cumulative_length"
	itemsName      = "flattened_data"

	versionAttr  = "root2h5_format"
	entriesAttr  = "entries"
	titleAttr    = "title"
	classAttr    = "cpp_type"
	datatypeAttr = "datatype"
	stringAttr   = "string"
	opaqueAttr   = "opaque"
	checksumAttr = "crc32c"
)

// percentEncode encodes the bytes of s that are not UTF-8, and those of each character that is special.
func percentEncode(s string, special func(rune) bool) string {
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

// escapeName makes a name fit for a link and for an LH5 datatype. A name that is reserved has its first letter encoded.
func escapeName(name string, reserved ...string) string {
	for _, word := range append(reserved, ".") {
		if name == word {
			return fmt.Sprintf("%%%02X%s", name[0], name[1:])
		}
	}
	return percentEncode(name, func(r rune) bool { return unicode.IsControl(r) || strings.ContainsRune("%/,~{}", r) })
}

// numbered returns the link for the nth use of an escaped name. The empty name needs its number from the first.
func numbered(escaped string, n int) string {
	if n == 1 && escaped != "" {
		return escaped
	}
	return fmt.Sprintf("%s~%d", escaped, n)
}

// linkNames returns a distinct link for each of the children of a group.
func linkNames[T any](children []T, name func(T) string, reserved ...string) []string {
	links := schema.UniqueNames(children, func(child T) string { return escapeName(name(child), reserved...) })
	for i, link := range links {
		links[i] = numbered(link, 1)
	}
	return links
}

// attrText makes text fit for an HDF5 string. It is for people; the catalog has the exact bytes.
func attrText(s string) string { return percentEncode(s, func(r rune) bool { return r == 0 }) }
