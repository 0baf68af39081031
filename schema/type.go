package schema

import (
	"fmt"
	"iter"
	"slices"
	"strings"
)

// MaxDepth is the deepest nesting of lists and records that any reader accepts.
const MaxDepth = 100

// Type describes a value. It is never changed once it is in a Tree, and may be shared.
type Type struct {
	Kind Kind `json:"kind"`
	// Dims makes a number a fixed array, outermost axis first. Each is at least 1.
	Dims []int `json:"dims,omitempty"`
	// Elem is the type of a list's items.
	Elem *Type `json:"elem,omitempty"`
	// Optional marks a list that holds the value where the input has one, and is empty elsewhere. See [OptionalOf].
	Optional bool `json:"optional,omitempty"`
	// Fields are a record's members. There may be none, and names may repeat.
	Fields []Field `json:"fields,omitempty"`
	// Class is a record's C++ class, where it has one.
	Class string `json:"class,omitempty"`
	// Reason says why an Opaque value could not be decoded.
	Reason string `json:"reason,omitempty"`
}

// Field is one member of a record.
type Field struct {
	Name string `json:"name"`
	Type *Type  `json:"type"`
	// Inline marks a list of records whose members are stored as if they were members of the enclosing record.
	// It lets a list have companions, such as the tables that its pointers lead to, without moving its members.
	Inline bool `json:"inline,omitempty"`
}

// Of returns the type of a string, of a number, or, with dims, of a fixed array of numbers.
func Of(kind Kind, dims ...int) *Type { return &Type{Kind: kind, Dims: dims} }

// ListOf returns the type of a list of elem.
func ListOf(elem *Type) *Type { return &Type{Kind: List, Elem: elem} }

// OptionalOf returns the type of a value that some entries lack. It is stored as any list is,
// but [Merge] also joins it with a value that no entry lacks.
func OptionalOf(elem *Type) *Type { return &Type{Kind: List, Elem: elem, Optional: true} }

// RecordOf returns the type of a record. The class may be empty.
func RecordOf(class string, fields ...Field) *Type {
	return &Type{Kind: Record, Class: class, Fields: fields}
}

// OpaqueBecause returns the type of bytes that could not be decoded.
func OpaqueBecause(reason string) *Type { return &Type{Kind: Opaque, Reason: reason} }

// Count returns how many numbers one value of a number type holds.
func (t *Type) Count() int {
	n := 1
	for _, d := range t.Dims {
		n *= d
	}
	return n
}

// Width returns the bytes in one value of a number type.
func (t *Type) Width() int { return t.Count() * t.Kind.Size() }

// Equal reports whether two types have the same shape and member names. Classes, reasons and Optional
// are only notes.
func (t *Type) Equal(u *Type) bool {
	if t.Kind != u.Kind || !slices.Equal(t.Dims, u.Dims) {
		return false
	}
	if t.Kind == List {
		return t.Elem.Equal(u.Elem)
	}
	return slices.EqualFunc(t.Fields, u.Fields, func(a, b Field) bool {
		return a.Name == b.Name && a.Inline == b.Inline && a.Type.Equal(b.Type)
	})
}

// All yields t and every type inside it, parents first, each with the member names that lead to it.
// The path is valid only during the call.
func (t *Type) All() iter.Seq2[[]string, *Type] {
	return func(yield func([]string, *Type) bool) { t.walk(nil, yield) }
}

func (t *Type) walk(path []string, yield func([]string, *Type) bool) bool {
	if !yield(path, t) {
		return false
	}
	if t.Kind == List {
		return t.Elem.walk(path, yield)
	}
	for _, f := range t.Fields {
		inner := path
		if !f.Inline {
			inner = append(inner, f.Name)
		}
		if !f.Type.walk(inner, yield) {
			return false
		}
	}
	return true
}

// String returns a compact form, such as list<{pt: float32, cov: float64[3][3]}>.
func (t *Type) String() string {
	var b strings.Builder
	t.format(&b)
	return b.String()
}

func (t *Type) format(b *strings.Builder) {
	switch t.Kind {
	case List:
		b.WriteString("list<")
		t.Elem.format(b)
		b.WriteString(">")
	case Record:
		b.WriteString("{")
		for i, f := range t.Fields {
			if i > 0 {
				b.WriteString(", ")
			}
			b.WriteString(f.Name + ": ")
			f.Type.format(b)
		}
		b.WriteString("}")
	default:
		b.WriteString(t.Kind.String())
		for _, d := range t.Dims {
			fmt.Fprintf(b, "[%d]", d)
		}
	}
}
