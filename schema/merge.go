package schema

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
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
// It refuses records that do not have the same members.
func Merge(a, b *Type) (*Type, error) {
	merged, unshared, err := MergeMembers(a, b, MembersOfEither)
	if err != nil || unshared.IsEmpty() {
		return merged, err
	}
	path := slices.Concat(unshared.OfFirst, unshared.OfSecond)[0]
	last := len(path) - 1
	return nil, errors.New(strings.Join(append(path[:last], "only one has the member "+path[last]), ": "))
}

// Members says which members the merging of two records keeps.
type Members int

// The values of Members.
const (
	MembersOfEither Members = iota
	MembersOfBoth
	MembersOfFirst
)

// Unshared has the members that only one of two types has, each as the names that lead to it.
type Unshared struct{ OfFirst, OfSecond [][]string }

// IsEmpty reports whether the types have the same members.
func (u Unshared) IsEmpty() bool { return len(u.OfFirst)+len(u.OfSecond) == 0 }

// MergeMembers is [Merge] for types whose records may differ in their members, as long as they have one in common.
func MergeMembers(a, b *Type, keep Members) (*Type, Unshared, error) {
	var unshared Unshared
	merged, err := merger{keep: keep, unshared: &unshared}.merge(a, b)
	return merged, unshared, err
}

// merger merges the parts of two types that some names lead to.
type merger struct {
	keep     Members
	unshared *Unshared
	path     []string
}

func (m merger) within(f Field) merger {
	if !f.Inline {
		m.path = m.pathOf(f)
	}
	return m
}

func (m merger) pathOf(f Field) []string { return append(slices.Clip(m.path), f.Name) }

func (m merger) merge(a, b *Type) (*Type, error) {
	switch {
	case a.Wraps(b):
		return m.mergeOptional(a.Elem, b, b)
	case b.Wraps(a):
		return m.mergeOptional(a, b.Elem, a)
	case a.Equal(b), b.IsPlaceholder() && a.Kind == List:
		return a, nil
	case a.IsPlaceholder() && b.Kind == List:
		return b, nil
	case a.HasCompanions() && !b.HasCompanions():
		return m.mergeRecords(a, WithCompanions(b))
	case b.HasCompanions() && !a.HasCompanions():
		return m.mergeRecords(WithCompanions(a), b)
	case a.Kind == Record && b.Kind == Record:
		return m.mergeRecords(a, b)
	case a.Kind == List && b.Kind == List:
		elem, err := m.merge(a.Elem, b.Elem)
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

// mergeOptional merges the value of an optional with a plain type, which is a or b.
func (m merger) mergeOptional(a, b, plain *Type) (*Type, error) {
	// Its tables would have to move out of the optional.
	if slices.ContainsFunc(plain.Fields, func(f Field) bool { return f.Name == TablesName }) {
		return nil, errors.New("it has pointers, and in only one do some entries lack it")
	}
	elem, err := m.merge(a, b)
	return OptionalOf(elem), err
}

// IsPlaceholder reports whether t is a list of records without members, which is also the type of a list that is always
// empty, in a file that therefore does not describe its items.
func (t *Type) IsPlaceholder() bool {
	return t.Kind == List && t.Elem.Kind == Record && len(t.Elem.Fields) == 0
}

func (m merger) mergeRecords(a, b *Type) (*Type, error) {
	inB := MatchFields(a, b)
	hasCommon := slices.ContainsFunc(inB, func(j int) bool { return j >= 0 })
	// note records a member that only one has. Without a member in common, the records are of unrelated classes.
	// Companions cannot be left out, since the value would then be stored in another shape.
	note := func(members *[][]string, f Field, isKept bool) error {
		if !hasCommon || !isKept && (a.HasCompanions() || b.HasCompanions()) {
			return fmt.Errorf("only one has the member %s", f.Name)
		}
		*members = append(*members, m.pathOf(f))
		return nil
	}
	merged := RecordOf(cmp.Or(a.Class, b.Class))
	for i, f := range a.Fields {
		isKept := inB[i] >= 0 || f.Name == TablesName || m.keep != MembersOfBoth
		var err error
		if inB[i] >= 0 {
			f, err = m.mergeFields(f, b.Fields[inB[i]])
		} else if f.Name != TablesName {
			err = note(&m.unshared.OfFirst, f, isKept)
		}
		if err != nil {
			return nil, err
		}
		if isKept {
			merged.Fields = append(merged.Fields, f)
		}
	}
	for j, i := range MatchFields(b, a) {
		f := b.Fields[j]
		isKept := f.Name == TablesName || m.keep == MembersOfEither
		if i < 0 && f.Name != TablesName {
			if err := note(&m.unshared.OfSecond, f, isKept); err != nil {
				return nil, err
			}
		}
		if i < 0 && isKept {
			merged.addField(f)
		}
	}
	return merged, nil
}

// addField adds a member to a record that is being made. The tables of pointers stay last.
func (t *Type) addField(f Field) {
	at := len(t.Fields)
	if at > 0 && t.Fields[at-1].Name == TablesName {
		at--
	}
	t.Fields = slices.Insert(t.Fields, at, f)
}

func (m merger) mergeFields(a, b Field) (merged Field, err error) {
	merged = Field{Name: a.Name, Inline: a.Inline || b.Inline}
	if a.Name == TablesName {
		merged.Type, err = m.within(merged).mergeTables(a.Type, b.Type)
	} else {
		merged.Type, err = m.within(merged).merge(a.Type, b.Type)
	}
	if err != nil {
		return merged, fmt.Errorf("%s: %w", a.Name, err)
	}
	return merged, nil
}

// mergeTables adds the classes that only b has after those of a, whose pointers then keep their meaning.
func (m merger) mergeTables(a, b *Type) (merged *Type, err error) {
	merged = RecordOf("", slices.Clone(a.Fields)...)
	for j, i := range MatchFields(b, a) {
		if i < 0 {
			merged.Fields = append(merged.Fields, b.Fields[j])
			continue
		}
		merged.Fields[i].Type, err = m.within(a.Fields[i]).merge(a.Fields[i].Type, b.Fields[j].Type)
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
