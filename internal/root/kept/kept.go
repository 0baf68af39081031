// Package kept has the form of the objects that keep ROOT's bytes: all but plain histograms, parameters and texts.
//
// Such an object is a record. [New] starts it with the bytes, and a reader then adds whatever members it can decode.
// When inputs differ, every member becomes a list with an item for each distinct value. The classes that hadd sums are
// the exception: only their bytes are listed, and [Sum] adds up their other members. docs/objects.md describes the records.
package kept

import (
	"encoding/binary"
	"math"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// The members that come before the decoded ones.
const (
	// Bytes is the object as ROOT streamed it. Its references count from KeyLength bytes before it.
	Bytes     = "@bytes"
	KeyLength = "@key_length"
	// Inputs counts the inputs that have these bytes. Only a sum has it.
	Inputs = "@inputs"
	// Class is the C++ type of each value. An object has it only if they differ.
	Class = "@class"
)

// The members of a plain histogram that are kept objects, if it has them.
const (
	// Functions is the list of its fits and other functions.
	Functions = "@fFunctions"
	// Whole is all its bytes, which are kept if parts of that list are opaque. It also names such a copy of a tree or collection.
	Whole = "@whole"
)

// IsOwnMember reports whether a member is one of those that come before the decoded ones.
func IsOwnMember(name string) bool {
	return name == Bytes || name == KeyLength || name == Inputs || name == Class
}

// Is reports whether a type is that of a kept object.
func Is(t *schema.Type) bool { return len(t.Fields) > 0 && t.Fields[0].Name == Bytes }

// New returns a record of an object's bytes, which it takes over.
func New(class string, bytes []byte, keyLength int) events.Column {
	r := Record(class)
	Add(&r, Bytes, events.Column{Type: schema.OpaqueBecause("ROOT's bytes"), Data: bytes, Ends: []int64{int64(len(bytes))}})
	Add(&r, KeyLength, events.Column{Type: schema.Of(schema.Int32), Data: binary.LittleEndian.AppendUint32(nil, uint32(keyLength))})
	if IsSummed(class) {
		Add(&r, Inputs, Int(1))
	}
	return r
}

// Record returns a record without members.
func Record(class string) events.Column { return events.Column{Type: schema.RecordOf(class)} }

// Add adds a member to a record. The record gets a new type, since the old one may be shared.
func Add(record *events.Column, name string, member events.Column) {
	fields := append(slices.Clip(record.Type.Fields), schema.Field{Name: name, Type: member.Type})
	record.Type = schema.RecordOf(record.Type.Class, fields...)
	record.Children = append(record.Children, member)
}

// Member returns a member of a record, or nil.
func Member(record *events.Column, name string) *events.Column {
	i := slices.IndexFunc(record.Type.Fields, func(f schema.Field) bool { return f.Name == name })
	if i < 0 {
		return nil
	}
	return &record.Children[i]
}

// Int returns a column of one integer.
func Int(n int64) events.Column {
	return events.Column{Type: schema.Of(schema.Int64), Data: binary.LittleEndian.AppendUint64(nil, uint64(n))}
}

// Floats returns a column of numbers, or with dims of fixed arrays.
func Floats(numbers []float64, dims ...int) events.Column {
	data := make([]byte, 0, 8*len(numbers))
	for _, x := range numbers {
		data = binary.LittleEndian.AppendUint64(data, math.Float64bits(x))
	}
	return events.Column{Type: schema.Of(schema.Float64, dims...), Data: data}
}

// List returns a column of one list, which has the n rows of items.
func List(items events.Column, n int) events.Column {
	return events.Column{Type: schema.ListOf(items.Type), Ends: []int64{int64(n)}, Children: []events.Column{items}}
}
