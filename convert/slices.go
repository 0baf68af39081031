package convert

import (
	"cmp"
	"maps"
	"slices"
)

func mapped[T, U any](items []T, f func(T) U) []U {
	results := make([]U, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}

func masked[T any](items []T, keep []bool) []T {
	kept := items[:0]
	for i, item := range items {
		if keep[i] {
			kept = append(kept, item)
		}
	}
	return kept
}

func union[T cmp.Ordered](a, b []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
