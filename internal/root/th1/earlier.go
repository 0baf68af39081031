package th1

import (
	"math"
	"slices"

	"example.org/root2h5/events"
)

// settings are the members that the first release did not store.
var settings = []string{extendableName, rangeName, flowInSumsName, isAverageName, errorOptionName, normFactorName}

// AsStoredEarlier returns a histogram in the form of a stored one that the first release wrote, or began to sum.
// If the stored histogram is right, it equals the result. Neither argument is changed.
func AsStoredEarlier(want, stored *events.Column) events.Column {
	result := withMembersOf(want, stored)
	wanted, err := Parse(want)
	if err != nil {
		return result
	}
	got, err := Parse(stored)
	if err != nil || len(got.Sums) != len(wanted.Sums) || len(got.Sums) == 0 {
		return result
	}
	// The first release kept the sums as they were in the file, even where ROOT computes them from the bins.
	// An append computes them from bins that are summed already, which rounds in another way.
	raw := got.Sums[0] == 0 || wanted.hasRange() && !got.hasRange()
	rounded := slices.EqualFunc(wanted.Sums, got.Sums, func(x, y float64) bool {
		return math.Abs(x-y) <= 1e-10*(math.Abs(x)+math.Abs(wanted.Sums[0]))
	})
	if sums := member(&result, "sums"); (raw || rounded) && sums.Type.Equal(member(stored, "sums").Type) {
		*sums = *member(stored, "sums")
	}
	return result
}

// withMembersOf returns a record with its members in the order of the stored one, and without the settings that
// the stored one lacks.
func withMembersOf(want, stored *events.Column) events.Column {
	if len(want.Type.Fields) == 0 {
		return *want
	}
	r := newRecord(want.Type.Class, len(want.Children))
	for i, f := range stored.Type.Fields {
		if c := member(want, f.Name); c != nil {
			r.add(f.Name, new(withMembersOf(c, &stored.Children[i])))
		}
	}
	for i, f := range want.Type.Fields {
		if member(stored, f.Name) == nil && !slices.Contains(settings, f.Name) {
			r.add(f.Name, &want.Children[i])
		}
	}
	return r.Column
}
