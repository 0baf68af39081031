package hdf5io

import (
	"slices"
	"strings"
)

// named is a map that remembers the order of its names. The zero value is empty.
type named[T any] struct {
	names  []string
	values []T
	index  map[string]int // nil while there are so few names that a linear search is as quick
}

func (n *named[T]) position(name string) (int, bool) {
	if n.index == nil {
		i := slices.Index(n.names, name)
		return i, i >= 0
	}
	i, ok := n.index[name]
	return i, ok
}

func (n *named[T]) get(name string) (value T, ok bool) {
	i, ok := n.position(name)
	if ok {
		value = n.values[i]
	}
	return value, ok
}

// set reports whether the name is new.
func (n *named[T]) set(name string, value T) bool {
	const longestSearch = 8
	if i, ok := n.position(name); ok {
		n.values[i] = value
		return false
	}
	n.names = append(n.names, name)
	n.values = append(n.values, value)
	if len(n.names) > longestSearch {
		if n.index == nil {
			n.index = map[string]int{}
		}
		for i := len(n.index); i < len(n.names); i++ {
			n.index[n.names[i]] = i
		}
	}
	return true
}

// sorted returns a copy that is in the order of the names.
func (n *named[T]) sorted() (sorted named[T]) {
	for _, name := range slices.Sorted(slices.Values(n.names)) {
		value, _ := n.get(name)
		sorted.set(name, value)
	}
	return sorted
}

// childPath differs from path.Join in that ".." is a name like any other.
func childPath(parent, name string) string {
	return strings.TrimSuffix(parent, "/") + "/" + name
}
