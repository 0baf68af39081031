package events

import (
	"encoding/binary"
	"math"

	"example.org/root2h5/schema"
)

// Bits returns number i of a column of numbers as it is stored, widened with zeros.
// Each number of a fixed array has its own index.
func (c *Column) Bits(i int) uint64 {
	switch c.Type.Kind.Size() {
	case 1:
		return uint64(c.Data[i])
	case 2:
		return uint64(binary.LittleEndian.Uint16(c.Data[2*i:]))
	case 4:
		return uint64(binary.LittleEndian.Uint32(c.Data[4*i:]))
	}
	return binary.LittleEndian.Uint64(c.Data[8*i:])
}

// Int returns number i, converted to an int64.
func (c *Column) Int(i int) int64 {
	switch kind := c.Type.Kind; {
	case kind.IsFloat():
		return int64(c.Float(i))
	case kind.IsSigned():
		spare := 64 - 8*kind.Size()
		return int64(c.Bits(i)) << spare >> spare
	}
	return int64(c.Bits(i))
}

// Float returns number i, converted to a float64.
func (c *Column) Float(i int) float64 {
	switch c.Type.Kind {
	case schema.Float32:
		return float64(math.Float32frombits(uint32(c.Bits(i))))
	case schema.Float64:
		return math.Float64frombits(c.Bits(i))
	case schema.Uint64:
		return float64(c.Bits(i))
	}
	return float64(c.Int(i))
}

// AppendRows appends values start to end of another column of the same type.
func (c *Column) AppendRows(src *Column, start, end int) {
	switch kind := c.Type.Kind; {
	case kind == schema.Record:
		for i := range c.Children {
			c.Children[i].AppendRows(&src.Children[i], start, end)
		}
	case kind.IsNumber():
		width := c.Type.Width()
		copy(c.Grow((end-start)*width), src.Data[start*width:])
	default:
		from := src.Offset(start)
		to := src.Offset(end)
		shift := c.Total() - from
		ends := c.GrowEnds(end - start)
		for i := range ends {
			ends[i] = src.Ends[start+i] + shift
		}
		if kind == schema.List {
			c.Items().AppendRows(src.Items(), int(from), int(to))
		} else {
			copy(c.Grow(int(to-from)), src.Data[from:])
		}
	}
}
