package spelling

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Suggest returns the few names that are most like a pattern, or like its text up to a star.
func Suggest(pattern string, names []string) []string {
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
			distance[name] = d
			near = append(near, name)
		}
	}
	slices.SortStableFunc(near, func(a, b string) int { return cmp.Compare(distance[a], distance[b]) })
	return near[:min(len(near), most)]
}
