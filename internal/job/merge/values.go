package merge

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// nan is the same number whether or not it has been through a float32, which math.NaN is not.
var nan = math.Float64frombits(0x7ff8 << 48)

// Filler has, for some kinds of number, the bytes of the value that marks a missing number, in place of NaN or 0.
type Filler map[schema.Kind]string

// fill appends n missing values.
func (f Filler) fill(c *events.Column, n int) {
	t := c.Type
	number := f[t.Kind]
	switch {
	case number != "":
		for place := range slices.Chunk(c.Grow(n*t.Width()), len(number)) {
			copy(place, number)
		}
	case t.Kind.IsFloat():
		for range n * t.Count() {
			putFloat(c, nan)
		}
	case t.Kind.IsNumber():
		clear(c.Grow(n * t.Width()))
	case isPointer(t):
		for range n {
			putBits(&c.Children[0], math.MaxUint64) // -1 is null, in both members
			putBits(&c.Children[1], math.MaxUint64)
		}
	case t.Kind == schema.Record:
		for i := range c.Children {
			f.fill(&c.Children[i], n)
		}
	default:
		for range n {
			c.End(0)
		}
	}
}

func isPointer(t *schema.Type) bool {
	return t.Class == schema.Pointer.Class && t.Equal(schema.Pointer)
}

func putBits(c *events.Column, bits uint64) {
	var all [8]byte
	binary.LittleEndian.PutUint64(all[:], bits)
	copy(c.Grow(c.Type.Kind.Size()), all[:])
}

func putFloat(c *events.Column, x float64) {
	if c.Type.Kind == schema.Float32 {
		putBits(c, uint64(math.Float32bits(float32(x))))
	} else {
		putBits(c, math.Float64bits(x))
	}
}

// converter fills an empty column with the n values of a column of a narrower type.
type converter func(dst, src *events.Column, n int) *misfit

type misfit struct {
	row    int
	reason string
}

// conversion makes the converters of one product.
type conversion struct {
	// tables has the new number of each table of the product's pointers.
	tables []int
	// filler is for the members that the source lacks.
	filler Filler
}

func convertProduct(to, from *schema.Type, filler Filler) converter {
	c := conversion{filler: filler}
	if last := len(from.Fields) - 1; last >= 0 && from.Fields[last].Name == schema.TablesName {
		c.tables = schema.MatchFields(from.Fields[last].Type, to.Fields[len(to.Fields)-1].Type)
	}
	return c.converter(to, from)
}

func (c conversion) converter(to, from *schema.Type) converter {
	switch {
	case to.Wraps(from):
		return present(c.converter(to.Elem, from))
	case to.HasCompanions() && !from.HasCompanions():
		wrapped := c.records(to, schema.WithCompanions(from))
		return func(dst, src *events.Column, n int) *misfit {
			return wrapped(dst, &events.Column{Children: []events.Column{*src}}, n)
		}
	case isPointer(from):
		return c.convertPointers
	case to.Kind == schema.Record:
		return c.records(to, from)
	case from.IsPlaceholder() && !to.IsPlaceholder():
		return convertPlaceholder
	case to.Kind == schema.List:
		return lists(c.converter(to.Elem, from.Elem))
	case to.Kind == from.Kind:
		return copyValues
	}
	return widen
}

func copyValues(dst, src *events.Column, n int) *misfit {
	dst.AppendRows(src, 0, n)
	return nil
}

func widen(dst, src *events.Column, n int) *misfit {
	to := dst.Type.Kind
	from := src.Type.Kind
	count := src.Type.Count()
	for i := range n * count {
		if to.IsFloat() {
			if from.Size() == 8 && !from.IsFloat() && !isExactFloat(src, i) {
				return &misfit{i / count, fmt.Sprintf("an integer near %g does not fit in %v, which other files have", src.Float(i), to)}
			}
			putFloat(dst, src.Float(i))
			continue
		}
		value := src.Int(i)
		if value < 0 && from.IsSigned() && !to.IsSigned() {
			return &misfit{i / count, fmt.Sprintf("%d does not fit in %v, which other files have", value, to)}
		}
		putBits(dst, uint64(value))
	}
	return nil
}

// isExactFloat reports whether a float64 has every bit of an integer.
func isExactFloat(c *events.Column, i int) bool {
	const mantissaBits = 53
	magnitude := c.Bits(i)
	if c.Type.Kind.IsSigned() && c.Int(i) < 0 {
		magnitude = -magnitude
	}
	return bits.Len64(magnitude)-bits.TrailingZeros64(magnitude) <= mantissaBits
}

func lists(items converter) converter {
	return func(dst, src *events.Column, n int) *misfit {
		copy(dst.GrowEnds(n), src.Ends)
		bad := items(dst.Items(), src.Items(), int(src.Total()))
		if bad != nil {
			bad.row, _ = slices.BinarySearch(src.Ends, int64(bad.row)+1)
		}
		return bad
	}
}

// present wraps each value in an optional.
func present(value converter) converter {
	return func(dst, src *events.Column, n int) *misfit {
		for range n {
			dst.End(1)
		}
		return value(dst.Items(), src, n)
	}
}

func convertPlaceholder(dst, src *events.Column, n int) *misfit {
	if row := slices.IndexFunc(src.Ends, func(end int64) bool { return end > 0 }); row >= 0 {
		return &misfit{row, "a list has items without the members that they have in other files"}
	}
	Filler(nil).fill(dst, n)
	return nil
}

func (c conversion) records(to, from *schema.Type) converter {
	sources := schema.MatchFields(to, from)
	members := make([]converter, len(sources))
	for i, j := range sources {
		if j >= 0 {
			members[i] = c.converter(to.Fields[i].Type, from.Fields[j].Type)
		}
	}
	return func(dst, src *events.Column, n int) *misfit {
		for i, j := range sources {
			if j < 0 {
				c.filler.fill(&dst.Children[i], n) // a missing member, or a table with no objects
			} else if bad := members[i](&dst.Children[i], &src.Children[j], n); bad != nil {
				return bad
			}
		}
		return nil
	}
}

func (c conversion) convertPointers(dst, src *events.Column, n int) *misfit {
	for i := range n {
		table := src.Children[0].Int(i)
		if 0 <= table && table < int64(len(c.tables)) {
			table = int64(c.tables[table])
		}
		putBits(&dst.Children[0], uint64(table))
	}
	return copyValues(&dst.Children[1], &src.Children[1], n)
}
