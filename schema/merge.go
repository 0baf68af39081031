package schema

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// Holds reports whether kind k has every number of another kind, exactly.
func (k Kind) Holds(other Kind) bool {
	switch {
	case k == other || !k.IsNumber() || !other.IsNumber():
		return k == other
	case other == Bool:
		return true
	case k.Size() <= other.Size():
		return false
	case other.IsFloat():
		return k.IsFloat()
	}
	return k.IsFloat() || k.IsSigned() || !other.IsSigned()
}

// mergeKinds returns the narrowest kind that holds two others, or 0. For two pairs there is none, and the values decide.
// uint64 and a signed integer give uint64: such columns are bit masks, which grow and are not negative.
// A float and an integer of 64 bits give float64: such columns are mostly small numbers, some of them written whole.
func mergeKinds(a, b Kind) Kind {
	if a == Uint64 && b.IsSigned() || b == Uint64 && a.IsSigned() {
		return Uint64
	}
	for _, k := range []Kind{a, b, Int16, Int32, Int64, Float64} {
		if k.Holds(a) && k.Holds(b) {
			return k
		}
	}
	if a.IsNumber() && b.IsNumber() {
		return Float64
	}
	return 0
}

// Merge returns the type that holds the values of two others, with numbers widened as far as is needed.
// Only a negative number beside a uint64, or a very large integer beside a float, may turn out not to fit.
func Merge(a, b *Type) (*Type, error) {
	switch {
	case a.Wraps(b):
		return mergeOptional(a, b)
	case b.Wraps(a):
		return mergeOptional(b, a)
	case a.Equal(b), b.IsPlaceholder() && a.Kind == List:
		return a, nil
	case a.IsPlaceholder() && b.Kind == List:
		return b, nil
	case a.HasCompanions() && !b.HasCompanions():
		return mergeRecords(a, WithCompanions(b))
	case b.HasCompanions() && !a.HasCompanions():
		return mergeRecords(WithCompanions(a), b)
	case a.Kind == Record && b.Kind == Record:
		return mergeRecords(a, b)
	case a.Kind == List && b.Kind == List:
		elem, err := Merge(a.Elem, b.Elem)
		return &Type{Kind: List, Elem: elem, Optional: a.Optional || b.Optional}, err
	}
	if kind := mergeKinds(a.Kind, b.Kind); kind.IsNumber() && slices.Equal(a.Dims, b.Dims) {
		return Of(kind, a.Dims...), nil
	}
	return nil, fmt.Errorf("no type holds both %.100v and %.100v", a, b)
}

// Wraps reports whether t is an optional that is nested deeper than the other type.
// [Merge] then joins the other type with the optional's value, and not with the optional itself.
func (t *Type) Wraps(other *Type) bool { return t.Optional && t.listDepth() > other.listDepth() }

func (t *Type) listDepth() (depth int) {
	for ; t.Kind == List; t = t.Elem {
		depth++
	}
	return depth
}

func mergeOptional(optional, plain *Type) (*Type, error) {
	// Its tables would have to move out of the optional.
	if slices.ContainsFunc(plain.Fields, func(f Field) bool { return f.Name == TablesName }) {
		return nil, errors.New("it has pointers, and in only one do some entries lack it")
	}
	elem, err := Merge(optional.Elem, plain)
	return OptionalOf(elem), err
}

// IsPlaceholder reports whether t is a list of records without members, which is also the type of a list that is always
// empty, in a file that therefore does not describe its items.
func (t *Type) IsPlaceholder() bool {
	return t.Kind == List && t.Elem.Kind == Record && len(t.Elem.Fields) == 0
}

func mergeRecords(a, b *Type) (*Type, error) {
	merged := RecordOf(cmp.Or(a.Class, b.Class), slices.Clone(a.Fields)...)
	for i, j := range MatchFields(a, b) {
		f := &merged.Fields[i]
		var err error
		switch {
		case j < 0 && f.Name == TablesName:
		case j < 0:
			return nil, fmt.Errorf("only one has the member %s", f.Name)
		case f.Name == TablesName:
			f.Type, err = mergeTables(f.Type, b.Fields[j].Type)
		default:
			f.Type, err = Merge(f.Type, b.Fields[j].Type)
			f.Inline = f.Inline || b.Fields[j].Inline
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.Name, err)
		}
	}
	for j, i := range MatchFields(b, a) {
		if i >= 0 {
			continue
		}
		f := b.Fields[j]
		if f.Name != TablesName {
			return nil, fmt.Errorf("only one has the member %s", f.Name)
		}
		merged.Fields = append(merged.Fields, f)
	}
	return merged, nil
}

// mergeTables adds the classes that only b has after those of a, whose pointers then keep their meaning.
func mergeTables(a, b *Type) (merged *Type, err error) {
	merged = RecordOf("", slices.Clone(a.Fields)...)
	for j, i := range MatchFields(b, a) {
		if i < 0 {
			merged.Fields = append(merged.Fields, b.Fields[j])
			continue
		}
		merged.Fields[i].Type, err = Merge(a.Fields[i].Type, b.Fields[j].Type)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", a.Fields[i].Name, err)
		}
	}
	return merged, nil
}

// MatchFields returns, for each member of record a, the index of the member of b with that name, or -1.
func MatchFields(a, b *Type) []int {
	return Match(a.Fields, b.Fields, func(f Field) string { return f.Name })
}

// MatchProducts returns, for each product of tree a, the index of the product of b with that name, or -1.
func MatchProducts(a, b *Tree) []int {
	return Match(a.Products, b.Products, func(p Product) string { return p.Name })
}

// Match returns, for each item of a, the index of the item of b with that name, or -1.
// A repeated name is matched in order.
func Match[T any](a, b []T, name func(T) string) []int {
	waiting := make(map[string][]int, len(b))
	for j, item := range b {
		waiting[name(item)] = append(waiting[name(item)], j)
	}
	matches := make([]int, len(a))
	for i, item := range a {
		matches[i] = -1
		if queue := waiting[name(item)]; len(queue) > 0 {
			matches[i] = queue[0]
			waiting[name(item)] = queue[1:]
		}
	}
	return matches
}
