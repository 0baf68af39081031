package hdf5io

import "fmt"

// Specification IV.A.2.d, "The Datatype Message".

// Datatype is the type of the elements of a dataset or attribute. Datatypes compare with ==.
type Datatype struct {
	class   class
	padding uint8 // of a fixed-length string
	size    int
	encoded string // the message of a compound
	slots   slotTable
}

type class uint8

const (
	classInt class = iota + 1
	classUint
	classFloat
	classBool
	classVarBytes
	classVarString
	classFixedString
	classCompound
)

// The datatypes. Numbers are little-endian in memory, whatever their order in the file.
// A file may also have strings of a fixed length, which can be read and not written.
var (
	Int8    = Datatype{class: classInt, size: 1}
	Int16   = Datatype{class: classInt, size: 2}
	Int32   = Datatype{class: classInt, size: 4}
	Int64   = Datatype{class: classInt, size: 8}
	Uint8   = Datatype{class: classUint, size: 1}
	Uint16  = Datatype{class: classUint, size: 2}
	Uint32  = Datatype{class: classUint, size: 4}
	Uint64  = Datatype{class: classUint, size: 8}
	Float32 = Datatype{class: classFloat, size: 4}
	Float64 = Datatype{class: classFloat, size: 8}
	// Bool is one byte, 0 or 1: the enumeration that h5py reads as bool.
	Bool = Datatype{class: classBool, size: 1}
	// VarBytes is a variable-length sequence of uint8.
	VarBytes = Datatype{class: classVarBytes, size: heapRefSize, slots: wholeSlot}
	// VarString is a variable-length UTF-8 string. It cannot hold a NUL.
	VarString = Datatype{class: classVarString, size: heapRefSize, slots: wholeSlot}
)

// Size returns the bytes that one element takes in a dataset.
// A variable-length element is a reference to bytes that are kept elsewhere.
func (t Datatype) Size() int { return t.size }

// IsVarLen reports whether t is VarBytes, VarString or a compound with a variable-length member.
func (t Datatype) IsVarLen() bool { return t.slots != "" }

// IsString reports whether t is VarString, or a string that is padded to Size bytes.
func (t Datatype) IsString() bool { return t.class == classVarString || t.class == classFixedString }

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
	case classFixedString:
		return fmt.Sprintf("string[%d]", t.size)
	case classCompound:
		return t.compoundString()
	}
	return "no type"
}

// The classes as the file numbers them, and the bits that qualify them.
const (
	storedInteger  = 0
	storedFloat    = 1
	storedString   = 3
	storedCompound = 6
	storedEnum     = 8
	storedVarLen   = 9
	storedArray    = 10

	typeBigEndian     = 0x01
	integerSigned     = 0x08
	floatImpliedBit   = 0x20
	stringPaddingMask = 0x0f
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
		return appendTypePrefix(b, stored, version, qualifiers, t.size)
	}
	switch t.class {
	case classCompound:
		return append(b, t.encoded...)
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
	exponent := byte(8)
	mantissa := byte(23)
	if t == Float64 {
		exponent = 11
		mantissa = 52
	}
	b = append(t.appendPrecision(b), mantissa, exponent, 0, mantissa)
	return append32(b, 1<<(exponent-1)-1)
}
