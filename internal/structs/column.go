package structs

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// Flat collects the values of one product or member, outside all the lists that enclose them.
type Flat[V any] struct {
	Values []V
	// Offsets has, for each of those lists, outermost first, 0 and then where each list ends.
	Offsets [][]int64

	route  []int
	decode decoder
}

// Bind finds the member at a path, which is a product's name and then members' names, with slashes between.
// It may be called again when the schema has changed.
func (f *Flat[V]) Bind(tree *schema.Tree, path string) (Binding, error) {
	s, targets, err := compileProduct(reflect.TypeFor[V](), path)
	if err != nil {
		return Binding{}, err
	}
	if len(targets) > 0 {
		return Binding{}, s.errorf("a column of %v, which has pointers: %w", s.goType, errors.ErrUnsupported)
	}
	index, rest, err := findProduct(tree, path)
	if err != nil {
		return Binding{}, err
	}
	b := Binding{Products: []int{index}, Parts: events.Parts{}}
	if err := f.bindMember(s, tree.Products[index].Type.Hoist(), rest, b.Parts.Add(index)); err != nil {
		return b, &MismatchError{index, fmt.Errorf("product %q: %w", tree.Products[index].Name, err)}
	}
	return b, nil
}

func findProduct(tree *schema.Tree, path string) (index int, rest []string, err error) {
	// The usual case needs no table of names, which for thousands of columns would take longer to build than they to read.
	index = slices.IndexFunc(tree.Products, func(p schema.Product) bool { return p.Name == path })
	if index >= 0 && !strings.Contains(path, "~") {
		return index, nil, nil
	}
	return newNames(tree.Products, func(p schema.Product) string { return p.Name }).findStart(path, noProduct)
}

// findStart finds the longest name that a path starts with, since a name may hold slashes, and returns the steps after it.
func (n names) findStart(path, lacks string) (index int, rest []string, err error) {
	steps := strings.Split(path, "/")
	for end := len(steps); end > 1; end-- {
		if index, found := n.indices[strings.Join(steps[:end], "/")]; found {
			return index, steps[end:], nil
		}
	}
	index, err = n.find(steps[0], lacks)
	return index, steps[1:], err
}

func (f *Flat[V]) bindMember(s *shape, h schema.Hoisted, path []string, parts events.Parts) (err error) {
	for len(path) > 0 {
		var member int
		names := newNames(h.Members, func(h schema.Hoisted) string { return h.Name })
		member, path, err = names.findStart(strings.Join(path, "/"), "it has no member")
		if err != nil {
			return err
		}
		h = h.Members[member]
	}
	if f.Offsets != nil && len(f.Offsets) != h.Lists {
		return s.errorf("it was within %d lists, and is now within %d", len(f.Offsets), h.Lists)
	}
	for _, step := range h.Route {
		parts = parts.Add(step)
	}
	f.decode, err = binder{absent: new([]string)}.bind(s, h.Type, parts)
	if err != nil {
		return err
	}
	f.route = h.Route
	for len(f.Offsets) < h.Lists {
		f.Offsets = append(f.Offsets, []int64{0})
	}
	return nil
}

// Append adds all n rows of the product's column. With these rows, share is the fraction of all rows that has been added.
func (f *Flat[V]) Append(c *events.Column, n int, share float64) error {
	level := 0
	for _, step := range f.route {
		if c.Type.Kind == schema.List {
			start := len(f.Offsets[level])
			offsets := extend(f.Offsets[level], n, share)
			base := offsets[start-1]
			added := offsets[start:]
			for i, end := range c.Ends {
				added[i] = base + end
			}
			f.Offsets[level] = offsets
			level++
			n = int(c.Total())
		}
		c = &c.Children[step]
	}
	if n == 0 {
		return nil
	}
	f.Values = extend(f.Values, n, share)
	first := &f.Values[len(f.Values)-n]
	return f.decode(c, 0, run{unsafe.Pointer(first), n, unsafe.Sizeof(*first)})
}

// Trim frees the capacity that was reserved and not used.
func (f *Flat[V]) Trim() {
	f.Values = trim(f.Values)
	for i, offsets := range f.Offsets {
		f.Offsets[i] = trim(offsets)
	}
}

func trim[T any](s []T) []T {
	if cap(s) > 2*len(s) {
		return slices.Clone(s)
	}
	return s
}

// extend lengthens a slice by n zeros, which brings it to a fraction, share, of its final length.
// If the slice must be reallocated, it gets the capacity for the final length.
func extend[T any](s []T, n int, share float64) []T {
	// The share rests on what a file claims, and later lists may be shorter, so it is trusted only so far.
	const leastGrowth, mostGrowth, margin, mostSpareBytes = 1.25, 64, 1.05, 1 << 30
	length := len(s) + n
	if length <= cap(s) {
		return s[:length]
	}
	room := length
	if share < 1 {
		room = int(float64(length) * min(max(leastGrowth, margin/share), mostGrowth))
		room = min(room, length+max(length, mostSpareBytes/max(1, int(unsafe.Sizeof(s[0])))))
	}
	grown := make([]T, length, room)
	copy(grown, s)
	return grown
}
