package schema

import (
	"fmt"
	"slices"
)

// Kind says what sort of value a Type describes.
type Kind uint8

// The kinds up to Float64 are numbers.
const (
	Bool Kind = iota + 1
	Int8
	Int16
	Int32
	Int64
	Uint8
	Uint16
	Uint32
	Uint64
	Float32
	Float64
	// String is a sequence of bytes, which need not be UTF-8.
	String
	// Opaque is the stored bytes of a value that could not be decoded.
	Opaque
	// List is a sequence of values of one type.
	List
	// Record is a fixed set of named members.
	Record
)

var kindNames = []string{
	Bool: "bool", Int8: "int8", Int16: "int16", Int32: "int32", Int64: "int64",
	Uint8: "uint8", Uint16: "uint16", Uint32: "uint32", Uint64: "uint64", Float32: "float32", Float64: "float64",
	String: "string", Opaque: "opaque", List: "list", Record: "record",
}

var kindSizes = [...]uint8{
	Bool: 1, Int8: 1, Int16: 2, Int32: 4, Int64: 8, Uint8: 1, Uint16: 2, Uint32: 4, Uint64: 8, Float32: 4, Float64: 8,
	String: 1, Opaque: 1, Record: 0,
}

// IsNumber reports whether k is bool, an integer or a float.
func (k Kind) IsNumber() bool { return Bool <= k && k <= Float64 }

// IsSigned reports whether k is a signed integer.
func (k Kind) IsSigned() bool { return Int8 <= k && k <= Int64 }

// IsFloat reports whether k is Float32 or Float64.
func (k Kind) IsFloat() bool { return k == Float32 || k == Float64 }

// IsBytes reports whether k is String or Opaque.
func (k Kind) IsBytes() bool { return k == String || k == Opaque }

// Size returns the bytes in one number of kind k: 1 for String and Opaque, 0 for List and Record.
func (k Kind) Size() int { return int(kindSizes[k]) }

func (k Kind) String() string {
	if k == 0 || k > Record {
		return fmt.Sprintf("kind(%d)", uint8(k))
	}
	return kindNames[k]
}

// MarshalText returns the kind's name.
func (k Kind) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText sets the kind from its name.
func (k *Kind) UnmarshalText(name []byte) error {
	i := slices.Index(kindNames, string(name))
	if i <= 0 {
		return fmt.Errorf("unknown kind %q", name)
	}
	*k = Kind(i)
	return nil
}
