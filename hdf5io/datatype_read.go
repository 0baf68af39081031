package hdf5io

import (
	"bytes"
	"maps"
	"slices"

	"example.org/root2h5/internal/codec/simd"
	"example.org/root2h5/internal/pool"
)

// storedType is a datatype with the byte order that it has in the file.
type storedType struct {
	Datatype
	bigEndian bool
}

// toLittleEndian converts stored elements in place.
func (t storedType) toLittleEndian(data []byte) {
	if !t.bigEndian {
		return
	}
	scratch := pool.Bytes.Get(8 << 10)
	defer pool.Bytes.Put(scratch)
	for piece := range slices.Chunk(data, len(scratch)) {
		simd.Swap(piece, scratch[:copy(scratch, piece)], t.size)
	}
}

// typePrefix is the part of a datatype message that all classes share.
type typePrefix struct{ stored, version, qualifiers, size int }

func decodeTypePrefix(c *cursor) typePrefix {
	const newestVersion = 5
	word := c.u32()
	p := typePrefix{stored: word & 15, version: word >> 4 & 15, qualifiers: word >> 8, size: c.u32()}
	if p.version < 1 || p.version > newestVersion {
		c.fail(unsupported("datatype version %d", p.version))
	}
	return p
}

func decodeDatatype(c *cursor) storedType { return decodeTypePrefix(c).decode(c, 0) }

// decode reads the rest of a type that lies within depth compounds.
func (p typePrefix) decode(c *cursor, depth int) (t storedType) {
	switch p.stored {
	case storedCompound:
		t.Datatype = p.decodeCompound(c, depth)
	case storedEnum:
		t.Datatype = p.decodeBool(c)
	case storedVarLen:
		t.Datatype = p.decodeVarLen(c)
	case storedString:
		t.Datatype = p.decodeFixedString(c)
	default:
		t = storedType{p.decodeNumber(c), p.qualifiers&typeBigEndian != 0 && p.size > 1}
	}
	return t
}

func (p typePrefix) decodeFixedString(c *cursor) Datatype {
	padding := uint8(p.qualifiers & stringPaddingMask)
	if p.size == 0 || padding > paddedWithSpaces {
		c.fail(malformed("string datatype of %d bytes with padding %d", p.size, padding))
	}
	return Datatype{class: classFixedString, size: p.size, padding: padding}
}

func (p typePrefix) decodeNumber(c *cursor) Datatype {
	t := Datatype{class: classUint, size: p.size}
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
	return t
}

func (p typePrefix) decodeBool(c *cursor) Datatype {
	base := decodeTypePrefix(c).decodeNumber(c)
	members := map[string]int{}
	if p.qualifiers == 2 && p.size == 1 && base.size == 1 {
		first := p.decodeMemberName(c)
		second := p.decodeMemberName(c)
		members[first] = c.u8()
		members[second] = c.u8()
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
	kind := p.qualifiers & varLenKindMask
	if kind == varLenString {
		return VarString // without reading the type of a character
	}
	if kind > varLenString {
		c.fail(unsupported("variable-length type %d", kind))
	}
	if item := decodeTypePrefix(c).decodeNumber(c); item != Uint8 {
		c.fail(unsupported("variable-length sequence of %v", item))
	}
	return VarBytes
}
