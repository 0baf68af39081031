package zfp

import (
	"encoding/binary"
	"fmt"
	"unsafe"
)

// Type is the type of an array's values.
type Type uint8

// The types, in the order in which a header numbers them.
const (
	Int32 Type = iota + 1
	Int64
	Float32
	Float64
)

// Size returns the number of bytes in a value.
func (t Type) Size() int {
	if t == Int32 || t == Float32 {
		return 4
	}
	return 8
}

func (t Type) String() string {
	if !t.valid() {
		return fmt.Sprintf("Type(%d)", uint8(t))
	}
	return [...]string{Int32: "int32", Int64: "int64", Float32: "float32", Float64: "float64"}[t]
}

func (t Type) valid() bool   { return t >= Int32 && t <= Float64 }
func (t Type) bits() int     { return 8 * t.Size() }
func (t Type) isFloat() bool { return t >= Float32 }

func (t Type) exponentBits() int {
	if !t.isFloat() {
		return 0
	}
	return exponentBits(t.bits())
}

// A word holds an integer, or the bits of a float of the same width.
type word interface{ int32 | int64 }

// width is the number of bits in W. It is a constant in each instantiation.
func width[W word]() int { return 8 * int(unsafe.Sizeof(W(0))) }

// signBit is the most negative W.
func signBit[W word]() W { return W(1) << (width[W]() - 1) }

var le = binary.LittleEndian

func load[W word](values []byte, i int) W {
	if width[W]() == 32 {
		return W(le.Uint32(values[4*i:]))
	}
	return W(le.Uint64(values[8*i:]))
}

func store[W word](values []byte, i int, v W) {
	if width[W]() == 32 {
		le.PutUint32(values[4*i:], uint32(v))
	} else {
		le.PutUint64(values[8*i:], uint64(v))
	}
}
