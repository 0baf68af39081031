package spelling

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gobwas/glob"
)

// Match returns the indices of the names that a pattern stands for. A name that is spelt exactly so comes first,
// for names may hold brackets and stars.
func Match(pattern string, names []string) []int {
	test := func(name string) bool { return name == pattern }
	if !slices.Contains(names, pattern) {
		compiled, err := glob.Compile(pattern)
		if err != nil {
			return nil // it is reported as a name that is not there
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

// NoMatchError is a glob or name that matches nothing.
type NoMatchError struct {
	// Option is the name of the option that has the glob, such as Options.Keep.
	Option string
	Glob   string
	// Among says what was searched, if that was not everything.
	Among       string
	Suggestions []string
}

// NoMatch returns the error for a glob that matches none of some names.
func NoMatch(option, pattern string, names []string) NoMatchError {
	return NoMatchError{Option: option, Glob: pattern, Suggestions: Suggest(pattern, names)}
}

// SameGlob reports whether two errors are about one glob of one option.
func (e NoMatchError) SameGlob(other NoMatchError) bool {
	return e.Option == other.Option && e.Glob == other.Glob
}

func (e NoMatchError) Error() string {
	text := strings.TrimSpace(fmt.Sprintf("%s %q matches nothing %s", e.Option, e.Glob, e.Among))
	if len(e.Suggestions) == 0 {
		return text + "; root2h5 ls shows the names"
	}
	return text + "; did you mean " + strings.Join(e.Suggestions, ", ") + "?"
}

// MatchAll calls try with each pattern, and try reports whether that matched. A pattern that does not match as a whole
// is a list of patterns, with commas between.
func MatchAll(option string, patterns, names []string, try func(pattern string) bool) (misses []NoMatchError) {
	for _, pattern := range patterns {
		if try(pattern) {
			continue
		}
		for _, part := range SplitGlobs(pattern) {
			if !try(part) {
				misses = append(misses, NoMatch(option, part, names))
			}
		}
	}
	return misses
}

// SplitGlobs splits a list at the commas that are not within braces or brackets.
func SplitGlobs(list string) (globs []string) {
	var start, depth int
	for i, c := range list {
		switch {
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth = max(0, depth-1)
		case c == ',' && depth == 0:
			globs = append(globs, strings.TrimSpace(list[start:i]))
			start = i + 1
		}
	}
	return append(globs, strings.TrimSpace(list[start:]))
}

// Products is the products of some trees, for globs that may name one as PRODUCT or as TREE/PRODUCT.
// T is whatever the caller needs to know of a product that matches.
type Products[T any] struct {
	Items        []T
	Names, Paths []string
}

// Add appends one product.
func (p *Products[T]) Add(tree, name string, item T) {
	p.Items = append(p.Items, item)
	p.Names = append(p.Names, name)
	p.Paths = append(p.Paths, tree+"/"+name)
}

// Match tries a pattern on the names of the products, and then on their paths.
func (p *Products[T]) Match(pattern string) []int {
	if found := Match(pattern, p.Names); len(found) > 0 {
		return found
	}
	return Match(pattern, p.Paths)
}

// Each calls found with the index of every product that one of some patterns matches.
func (p *Products[T]) Each(option string, patterns []string, found func(int)) []NoMatchError {
	return MatchAll(option, patterns, p.Names, func(pattern string) bool {
		matches := p.Match(pattern)
		for _, i := range matches {
			found(i)
		}
		return len(matches) > 0
	})
}
