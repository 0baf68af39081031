package convert

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"example.org/root2h5/internal/spelling"
)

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

// miss is a glob that matches nothing.
type miss struct {
	Flag, Glob string
	Near       []string
}

func newMiss(flag, pattern string, names []string) miss {
	return miss{flag, pattern, spelling.Suggest(pattern, names)}
}

func (m miss) sameGlob(other miss) bool { return m.Flag == other.Flag && m.Glob == other.Glob }

func (m miss) Error() string {
	text := fmt.Sprintf("%s %q matches nothing", m.Flag, m.Glob)
	if m.Flag == "--pad" {
		text += " that is kept and is a list of numbers"
	}
	if len(m.Near) == 0 {
		return text + "; root2h5 ls shows the names"
	}
	return text + "; did you mean " + strings.Join(m.Near, ", ") + "?"
}

// matchAll calls try with each pattern, which reports whether it matched. A pattern that does not, and has commas,
// is a list of patterns.
func matchAll(flag string, patterns, names []string, try func(pattern string) bool) (misses []miss) {
	for _, pattern := range patterns {
		if try(pattern) {
			continue
		}
		for _, part := range splitGlobs(pattern) {
			if !try(part) {
				misses = append(misses, newMiss(flag, part, names))
			}
		}
	}
	return misses
}

// splitGlobs splits a list at the commas that are not within braces or brackets.
func splitGlobs(list string) (globs []string) {
	start := 0
	depth := 0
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

// productList has the products of all trees, one tree after another.
type productList[T interface{ path() string }] struct {
	trees        []T
	indices      []int
	names, paths []string
}

func (all *productList[T]) add(t T, index int, name string) {
	all.trees = append(all.trees, t)
	all.indices = append(all.indices, index)
	all.names, all.paths = append(all.names, name), append(all.paths, t.path()+"/"+name)
}

// each calls found with the place of every product that one of some patterns matches.
func (all *productList[T]) each(flag string, patterns []string, found func(int)) []miss {
	return matchAll(flag, patterns, all.names, func(pattern string) bool {
		matches := all.match(pattern)
		for _, i := range matches {
			found(i)
		}
		return len(matches) > 0
	})
}

// match tries a pattern on the products' names, and then on their paths.
func (all *productList[T]) match(pattern string) []int {
	if found := match(pattern, all.names); len(found) > 0 {
		return found
	}
	return match(pattern, all.paths)
}
