package convert

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/gobwas/glob"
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
	near := nearNames(pattern, names)
	if len(near) == 0 {
		return fmt.Errorf("%s %q %w; root2h5 ls shows the names", flag, pattern, errNoMatch)
	}
	return fmt.Errorf("%s %q %w; did you mean %s?", flag, pattern, errNoMatch, strings.Join(near, ", "))
}

// nearNames returns the few names that are most like a pattern, or like its text up to a star.
func nearNames(pattern string, names []string) []string {
	const most, longest = 3, 256
	wanted := strings.ToLower(strings.Trim(pattern[:min(len(pattern), longest)], "*"))
	wanted, _, _ = strings.Cut(wanted, "*")
	distance := map[string]int{}
	var near []string
	for _, name := range names {
		lower := strings.ToLower(name[:min(len(name), longest)])
		if strings.Contains(pattern, "*") {
			lower = lower[:min(len(lower), len(wanted))]
		}
		d := levenshtein.ComputeDistance(wanted, lower)
		if strings.Contains(strings.ToLower(name), wanted) {
			d = min(d, 1)
		}
		if _, seen := distance[name]; !seen && d <= len(wanted)/3+1 {
			distance[name], near = d, append(near, name)
		}
	}
	slices.SortStableFunc(near, func(a, b string) int { return cmp.Compare(distance[a], distance[b]) })
	return near[:min(len(near), most)]
}
