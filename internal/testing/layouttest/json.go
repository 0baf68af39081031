package layouttest

import (
	"encoding/binary"
	"regexp"
	"strings"
)

var (
	jsonScalar = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[-+.\w]+`)
	oddScalars = strings.Fields(`0 1 2 3 -1 1000 16777216 2147483647 4294967296 1152921504606846976 9223372036854775807 1e300 null true
		"" "/" ".." "list" "record" "string" "opaque" "bool" "float64" "products" "packed" "compound" "counter" "inline" [] {} [0] [65536,16384]`)
)

// EditJSON lets a fuzzer change the keys and values of a text without breaking its syntax.
// Each edit is four bytes: which scalar to replace, and which other scalar, or odd one, replaces it.
func EditJSON(text string, edits []byte) string {
	const mostEdits, editSize = 8, 4
	places := jsonScalar.FindAllStringIndex(text, -1)
	scalars := make([]string, len(places))
	for i, place := range places {
		scalars[i] = text[place[0]:place[1]]
	}
	edits = edits[:min(len(edits), mostEdits*editSize)]
	for ; len(edits) >= editSize && len(scalars) > 0; edits = edits[editSize:] {
		choices := scalars
		choice := int(binary.LittleEndian.Uint16(edits[2:]))
		if choice%2 == 0 {
			choices = oddScalars
		}
		scalars[int(binary.LittleEndian.Uint16(edits))%len(scalars)] = choices[choice/2%len(choices)]
	}
	var edited []byte
	done := 0
	for i, place := range places {
		edited = append(append(edited, text[done:place[0]]...), scalars[i]...)
		done = place[1]
	}
	return string(edited) + text[done:]
}
