package hdf5io

import (
	"bytes"
	"fmt"
	"maps"
)

// Specification IV.A.2.d, "The Datatype Message".

// Datatype is the type of the elements of a dataset or attribute. Datatypes compare with ==.
type Datatype struct {
	class class
	size  int
}

type class uint8

const (
	classInt class = iota + 1
	classUint
	classFloat
	classBool
	classVarBytes
	classVarString
)

// The datatypes. Numbers are little-endian.
var (
	Int8    = Datatype{classInt, 1}
	Int16   = Datatype{classInt, 2}
	Int32   = Datatype{classInt, 4}
	Int64   = Datatype{classInt, 8}
	Uint8   = Datatype{classUint, 1}
	Uint16  = Datatype{classUint, 2}
	Uint32  = Datatype{classUint, 4}
	Uint64  = Datatype{classUint, 8}
	Float32 = Datatype{classFloat, 4}
	Float64 = Datatype{classFloat, 8}
	// Bool is one byte, 0 or 1: the enumeration that h5py reads as bool.
	Bool = Datatype{classBool, 1}
	// VarBytes is a variable-length sequence of uint8.
	VarBytes = Datatype{classVarBytes, heapRefSize}
	// VarString is a variable-length UTF-8 string. It cannot hold a NUL.
	VarString = Datatype{classVarString, heapRefSize}
)

// Size returns the bytes that one element takes in a dataset.
// A variable-length element is a reference to bytes that are kept elsewhere.
func (t Datatype) Size() int { return t.size }

// IsVarLen reports whether t is VarBytes or VarString.
func (t Datatype) IsVarLen() bool { return t.class == classVarBytes || t.class == classVarString }

func (t Datatype) String() string {
	switch t.class {
	case classInt:
		return fmt.Sprint("int", 8*t.size)
	case classUint:
		return fmt.Sprint("uint", 8*t.size)
	case classFloat:
		return fmt.Sprint("float", 8*t.size)
	case classBool:
		return "bool"
	case classVarBytes:
		return "bytes"
	case classVarString:
		return "string"
	}
	return "no type"
}

// The classes as the file numbers them, and the bits that qualify them.
const (
	storedInteger = 0
	storedFloat   = 1
	storedEnum    = 8
	storedVarLen  = 9

	typeBigEndian     = 0x01
	integerSigned     = 0x08
	floatImpliedBit   = 0x20
	varLenKindMask    = 0x0f
	varLenString      = 0x01
	varLenCharsetUTF8 = 0x100
)

var storedClassNames = [16]string{
	"integer", "floating-point", "time", "fixed-length string", "bit field", "opaque",
	"compound", "reference", "enumeration", "variable-length", "array", "complex",
	"class 12", "class 13", "class 14", "class 15",
}

func (t Datatype) append(b []byte) []byte {
	start := func(stored, qualifiers int) []byte {
		const version = 1
		return append32(append32(b, stored|version<<4|qualifiers<<8), t.size)
	}
	switch t.class {
	case classInt:
		return t.appendPrecision(start(storedInteger, integerSigned))
	case classUint:
		return t.appendPrecision(start(storedInteger, 0))
	case classFloat:
		return t.appendFloatFields(start(storedFloat, t.floatQualifiers()))
	case classBool:
		return append(Int8.append(start(storedEnum, 2)), "FALSE\x00\x00\x00TRUE\x00\x00\x00\x00\x00\x01"...)
	case classVarBytes:
		return Uint8.append(start(storedVarLen, 0))
	default:
		return Uint8.append(start(storedVarLen, varLenString|varLenCharsetUTF8))
	}
}

func (t Datatype) appendPrecision(b []byte) []byte {
	return append16(append16(b, 0), 8*t.size)
}

func (t Datatype) floatQualifiers() int {
	signBit := 8*t.size - 1
	return floatImpliedBit | signBit<<8
}

func (t Datatype) appendFloatFields(b []byte) []byte {
	exponent, mantissa := byte(8), byte(23)
	if t == Float64 {
		exponent, mantissa = 11, 52
	}
	b = append(t.appendPrecision(b), mantissa, exponent, 0, mantissa)
	return append32(b, 1<<(exponent-1)-1)
}

// typePrefix is the part of a datatype message that all classes share.
type typePrefix struct{ stored, version, qualifiers, size int }

func decodeTypePrefix(c *cursor) typePrefix {
	word := c.u32()
	return typePrefix{stored: word & 15, version: word >> 4 & 15, qualifiers: word >> 8, size: c.u32()}
}

func decodeDatatype(c *cursor) Datatype {
	switch p := decodeTypePrefix(c); p.stored {
	case storedEnum:
		return p.decodeBool(c)
	case storedVarLen:
		return p.decodeVarLen(c)
	default:
		return p.decodeNumber(c)
	}
}

func (p typePrefix) decodeNumber(c *cursor) Datatype {
	t := Datatype{classUint, p.size}
	standard := p.size == 4 || p.size == 8
	var fields []byte
	switch p.stored {
	case storedInteger:
		if p.qualifiers&integerSigned != 0 {
			t.class = classInt
		}
		standard = standard || p.size == 1 || p.size == 2
		fields = t.appendPrecision(nil)
	case storedFloat:
		t.class = classFloat
		standard = standard && p.qualifiers&^typeBigEndian == t.floatQualifiers()
		fields = t.appendFloatFields(nil)
	default:
		c.fail(unsupported("%s datatype", storedClassNames[p.stored]))
	}
	if !standard || !bytes.Equal(c.take(len(fields)), fields) {
		c.fail(unsupported("non-standard %s datatype of %d bytes", storedClassNames[p.stored], p.size))
	}
	if p.qualifiers&typeBigEndian != 0 && p.size > 1 {
		c.fail(unsupported("big-endian numbers"))
	}
	return t
}

func (p typePrefix) decodeBool(c *cursor) Datatype {
	base := decodeTypePrefix(c).decodeNumber(c)
	members := map[string]int{}
	if p.qualifiers == 2 && p.size == 1 && base.size == 1 {
		first, second := p.decodeMemberName(c), p.decodeMemberName(c)
		members[first], members[second] = c.u8(), c.u8()
	}
	if !maps.Equal(members, map[string]int{"FALSE": 0, "TRUE": 1}) {
		c.fail(unsupported("enumeration other than bool"))
	}
	return Bool
}

func (p typePrefix) decodeMemberName(c *cursor) string {
	name := c.cString()
	if n := len(name) + 1; p.version < 3 {
		c.take(padTo8(n) - n)
	}
	return name
}

func (p typePrefix) decodeVarLen(c *cursor) Datatype {
	if p.size != heapRefSize {
		c.fail(malformed("variable-length datatype of %d bytes", p.size))
	}
	if p.qualifiers&varLenKindMask == varLenString {
		return VarString
	}
	if item := decodeTypePrefix(c).decodeNumber(c); item != Uint8 {
		c.fail(unsupported("variable-length sequence of %v", item))
	}
	return VarBytes
}
