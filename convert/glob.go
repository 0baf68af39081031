package convert

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"example.org/root2h5/internal/near"
)

var errNoMatch = errors.New("matches nothing")

// match returns the indices of the names that a pattern stands for. A name that is spelt exactly so comes first,
// for names may hold brackets and stars.
func match(pattern string, names []string) []int {
	test := func(name string) bool { return name == pattern }
	if !slices.Contains(names, pattern) {
		compiled, err := glob.Compile(pattern)
		if err != nil {
			return nil // reported as a name that is not there
		}
		test = compiled.Match
	}
	var found []int
	for i, name := range names {
		if test(name) {
			found = append(found, i)
		}
	}
	return found
}

// matchAll calls try with each pattern, which reports whether it matched. A pattern that does not, and has commas,
// is a list of patterns.
func matchAll(flag string, patterns, names []string, try func(pattern string) bool) error {
	for _, pattern := range patterns {
		if try(pattern) {
			continue
		}
		parts := strings.Split(pattern, ",")
		if len(parts) == 1 || strings.Contains(pattern, "{") {
			return noMatch(flag, pattern, names)
		}
		for _, part := range parts {
			if part = strings.TrimSpace(part); !try(part) {
				return noMatch(flag, part, names)
			}
		}
	}
	return nil
}

func noMatch(flag, pattern string, names []string) error {
	similar := near.Names(pattern, names)
	if len(similar) == 0 {
		return fmt.Errorf("%s %q %w; root2h5 ls shows the names", flag, pattern, errNoMatch)
	}
	return fmt.Errorf("%s %q %w; did you mean %s?", flag, pattern, errNoMatch, strings.Join(similar, ", "))
}
