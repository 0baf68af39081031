package hdf5io

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strings"
)

// Specification IV.A.2.d, "The Datatype Message": the compound, array and variable-length classes.

// Member is one member of a compound type.
type Member struct {
	Name string
	// Type is a number, Bool or a compound. With Dims or VarLen it must have no variable-length member itself.
	Type Datatype
	// Dims, if any, make the member a fixed array of Type.
	Dims []int64
	// VarLen makes it a variable-length sequence of Type, or of those arrays.
	VarLen bool
	// Offset is where it starts in an element. [CompoundOf] ignores it.
	Offset int
}

// ErrTooWide marks a compound type whose description does not fit in the 64 KiB that HDF5 allows.
var ErrTooWide = errors.New("the type is too wide for HDF5")

const (
	// compoundVersion has neither padding nor wide offsets, and so holds the most members.
	compoundVersion = 3
	maxTypeDepth    = 256
)

// CompoundOf returns the type whose elements hold the members end to end.
// If some have a variable length, [DatasetWriter.WriteVarLenAt] says how elements are given.
func CompoundOf(members ...Member) (Datatype, error) {
	members = slices.Clone(members)
	size := 0
	for i := range members {
		members[i].Offset = size
		size += members[i].size()
	}
	return newCompound(members, size)
}

// itemSize returns the size of the Type with the Dims. A size over the limit comes back as the limit plus 1.
func (m Member) itemSize() int {
	if size, ok := byteSize(m.Type, m.Dims); ok && size <= maxChunkSize {
		return int(size)
	}
	return maxChunkSize + 1
}

func (m Member) size() int {
	if m.VarLen {
		return heapRefSize
	}
	return m.itemSize()
}

func (m Member) check() error {
	switch {
	case m.Name == "" || strings.ContainsRune(m.Name, 0):
		return errors.New("its name is empty or holds a NUL")
	case goTypes[m.Type] == nil && !m.Type.IsCompound():
		return unsupported("%v in a compound", m.Type)
	case m.Type.IsVarLen() && (m.VarLen || len(m.Dims) > 0):
		return unsupported("a variable length within an array or another variable length")
	case len(m.Dims) > maxRank || m.itemSize() < 1 || m.itemSize() > maxChunkSize:
		return fmt.Errorf("an array of shape %v is empty or too large", m.Dims)
	}
	return nil
}

// newCompound takes members in the order of their offsets.
func newCompound(members []Member, size int) (Datatype, error) {
	if len(members) == 0 || size > maxChunkSize {
		return Datatype{}, fmt.Errorf("a compound of %d members and %d bytes is empty or too large", len(members), size)
	}
	encoded := appendTypePrefix(nil, storedCompound, compoundVersion, len(members)&0xffff, size)
	var slots []byte
	names := map[string]bool{}
	end := 0
	for _, m := range members {
		if err := m.check(); err != nil {
			return Datatype{}, fmt.Errorf("member %q: %w", m.Name, err)
		}
		if names[m.Name] || m.Offset < end || m.size() > size-m.Offset {
			return Datatype{}, fmt.Errorf("member %q repeats a name, overlaps another or lies outside", m.Name)
		}
		names[m.Name] = true
		end = m.Offset + m.size()
		encoded = append(append(encoded, m.Name...), 0)
		encoded = append32(encoded, m.Offset)[:len(encoded)+offsetWidth(size)]
		encoded = m.appendType(encoded)
		slots = m.appendSlots(slots)
	}
	if len(encoded) > maxMessageSize {
		return Datatype{}, fmt.Errorf("%w: it takes %d bytes to describe, and %d are allowed", ErrTooWide, len(encoded), maxMessageSize)
	}
	return Datatype{class: classCompound, size: size, encoded: string(encoded), slots: slotTable(slots)}, nil
}

func offsetWidth(size int) int { return max(1, (bits.Len(uint(size))+7)/8) }

func appendTypePrefix(b []byte, stored, version, qualifiers, size int) []byte {
	return append32(append32(b, stored|version<<4|qualifiers<<8), size)
}

func (m Member) appendType(b []byte) []byte {
	if m.VarLen {
		b = appendTypePrefix(b, storedVarLen, compoundVersion, 0, heapRefSize)
	}
	if len(m.Dims) > 0 {
		b = append(appendTypePrefix(b, storedArray, compoundVersion, 0, m.itemSize()), byte(len(m.Dims)))
		for _, length := range m.Dims {
			b = append32(b, int(length))
		}
	}
	return m.Type.append(b)
}

// IsCompound reports whether t has [Datatype.Members].
func (t Datatype) IsCompound() bool { return t.class == classCompound }

// Members returns the members of a compound, in the order of their offsets.
func (t Datatype) Members() []Member {
	if !t.IsCompound() {
		return nil
	}
	c := &cursor{rest: []byte(t.encoded)}
	return decodeTypePrefix(c).decodeMembers(c, 0)
}

func (t Datatype) compoundString() string {
	var parts []string
	for _, m := range t.Members() {
		text := m.Type.String()
		for _, length := range m.Dims {
			text += fmt.Sprintf("[%d]", length)
		}
		if m.VarLen {
			text = "list<" + text + ">"
		}
		parts = append(parts, m.Name+": "+text)
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

func (p typePrefix) decodeCompound(c *cursor, depth int) Datatype {
	t, err := newCompound(p.decodeMembers(c, depth), p.size)
	if err != nil {
		c.fail(unsupported("compound datatype: %v", err))
	}
	return t
}

func (p typePrefix) decodeMembers(c *cursor, depth int) (members []Member) {
	if depth > maxTypeDepth {
		c.fail(unsupported("datatypes over %d deep", maxTypeDepth))
	}
	for count := p.qualifiers & 0xffff; len(members) < count && c.err == nil; {
		m := Member{Name: p.decodeMemberName(c)}
		if p.version < compoundVersion {
			m.Offset = c.u32()
		} else {
			m.Offset = int(c.number(offsetWidth(p.size)))
		}
		if p.version == 1 {
			const restOfShape = 27
			rank := c.u8()
			if rank != 0 {
				c.fail(unsupported("array member in the form of HDF5 1.2"))
			}
			c.take(restOfShape)
		}
		m.decodeType(c, depth)
		members = append(members, m)
	}
	slices.SortStableFunc(members, func(a, b Member) int { return cmp.Compare(a.Offset, b.Offset) })
	return members
}

func (m *Member) decodeType(c *cursor, depth int) {
	p := decodeTypePrefix(c)
	m.VarLen = p.stored == storedVarLen && p.qualifiers&varLenKindMask == 0 && p.size == heapRefSize
	if m.VarLen {
		p = decodeTypePrefix(c)
	}
	if p.stored == storedArray {
		m.Dims = p.decodeDims(c)
		p = decodeTypePrefix(c)
	}
	t := p.decode(c, depth+1)
	m.Type = t.Datatype
	if t.bigEndian {
		c.fail(unsupported("big-endian member of a compound"))
	}
	// This cannot wait for the check of all members, as the cursor has stopped short of the next one.
	if m.Type == VarString {
		c.fail(unsupported("string in a compound"))
	}
}

func (p typePrefix) decodeDims(c *cursor) []int64 {
	dims := make([]int64, c.u8())
	if p.version < compoundVersion {
		c.take(3)
	}
	for i := range dims {
		dims[i] = int64(c.u32())
	}
	if p.version < compoundVersion {
		c.take(4 * len(dims)) // a permutation that was never implemented
	}
	return dims
}
