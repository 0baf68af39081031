// Package legible makes text from files safe to show.
package legible

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// Text escapes whatever could move the cursor, or hide or fake a line.
func Text(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsGraphic(r) }) {
		return text
	}
	quoted := strconv.QuoteToGraphic(text)
	return quoted[1 : len(quoted)-1]
}
