package arrowio

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// nullError is a null where the type has no optional.
type nullError struct {
	// path has the names of the Arrow fields that lead to the null, each after a slash.
	path string
}

func (*nullError) Error() string { return "a value is null" }

// within adds a field to the path of an error that is a nullError.
func within(name string, err error) error {
	if null, ok := errors.AsType[*nullError](err); ok {
		null.path = "/" + name + null.path
	}
	return err
}

var errBadOffsets = errors.New("its offsets or its buffers are damaged")

// decoder appends the values of Arrow arrays to columns whose types fit.
type decoder struct {
	// budget is what is left of limit, the bytes that the decoder may append.
	// Dictionaries and views can make a small batch very large.
	budget, limit int64
}

// decode appends some rows of an array. Arrow checks few offsets when it loads an array, and panics at the others.
func (d *decoder) decode(c *events.Column, a arrow.Array, start, end int) (err error) {
	defer func() {
		if recover() != nil {
			err = errBadOffsets
		}
	}()
	return d.appendRows(c, a, start, end)
}

func (d *decoder) spend(bytes int64) error {
	d.budget -= bytes
	if bytes < 0 || d.budget < 0 {
		return tooLarge(d.limit)
	}
	return nil
}

func (d *decoder) appendRows(c *events.Column, a arrow.Array, start, end int) error {
	switch {
	case start == end:
		return nil
	case start < 0 || start > end || end > a.Len():
		return errBadOffsets
	case isNullable(c.Type):
		return d.appendNullable(c, a, start, end)
	case isEmptyRecord(c.Type):
		return d.spend(int64(end - start))
	}
	if a.NullN() != 0 {
		for row := start; row < end; row++ {
			if a.IsNull(row) {
				return new(nullError)
			}
		}
	}
	return d.appendValid(c, a, start, end)
}

// appendValid appends rows, at least one, that are in range and not null.
func (d *decoder) appendValid(c *events.Column, a arrow.Array, start, end int) error {
	switch a := a.(type) {
	case array.ExtensionArray:
		return d.appendRows(c, a.Storage(), start, end)
	case *array.Dictionary:
		return d.appendLookedUp(c, a, start, end)
	case *array.Struct:
		for i := range c.Children {
			if err := d.appendRows(&c.Children[i], a.Field(i), start, end); err != nil {
				return within(a.DataType().(*arrow.StructType).Field(i).Name, err)
			}
		}
		return nil
	case array.ListLike:
		if err := d.appendLists(c, a, start, end); err != nil {
			return within(a.DataType().(arrow.ListLikeType).ElemField().Name, err)
		}
		return nil
	}
	if c.Type.Kind.IsNumber() {
		return d.appendNumbers(c, a, start, end)
	}
	return d.appendStrings(c, a, start, end)
}

func isNull(a arrow.Array, row int) bool {
	if a.IsNull(row) {
		return true
	}
	switch a := a.(type) {
	case array.ExtensionArray:
		return isNull(a.Storage(), row)
	case *array.Dictionary:
		return isNull(a.Dictionary(), a.GetValueIndex(row))
	}
	return false
}

func (d *decoder) appendNullable(c *events.Column, a arrow.Array, start, end int) error {
	if err := d.spend(8 * int64(end-start)); err != nil {
		return err
	}
	run := start // the first of the valid rows that have not been appended
	for row := start; row < end; row++ {
		if !isNull(a, row) {
			c.End(1)
			continue
		}
		c.End(0)
		if err := d.appendRows(c.Items(), a, run, row); err != nil {
			return err
		}
		run = row + 1
	}
	return d.appendRows(c.Items(), a, run, end)
}

func (d *decoder) appendLookedUp(c *events.Column, a *array.Dictionary, start, end int) error {
	values := a.Dictionary()
	for row := start; row < end; row++ {
		index := a.GetValueIndex(row)
		if err := d.appendRows(c, values, index, index+1); err != nil {
			return err
		}
	}
	return nil
}

// appendLists appends lists of any sort. It takes the items of adjacent lists in one step.
func (d *decoder) appendLists(c *events.Column, a array.ListLike, start, end int) error {
	if c.Type.Kind.IsNumber() { // a fixed array, whose numbers lie end to end
		first, _ := a.ValueOffsets(start)
		_, last := a.ValueOffsets(end - 1)
		return d.appendRows(c, a.ListValues(), int(first), int(last))
	}
	if err := d.spend(8 * int64(end-start)); err != nil {
		return err
	}
	total := c.Total()
	ends := c.GrowEnds(end - start)
	var run events.Range // of the items that have not been appended
	for i := range ends {
		first, last := a.ValueOffsets(start + i)
		if first < 0 || last < first {
			return errBadOffsets
		}
		if first != run.End {
			if err := d.appendRows(c.Items(), a.ListValues(), int(run.Start), int(run.End)); err != nil {
				return err
			}
			run.Start = first
		}
		run.End = last
		total += last - first
		ends[i] = total
	}
	return d.appendRows(c.Items(), a.ListValues(), int(run.Start), int(run.End))
}

func (d *decoder) appendStrings(c *events.Column, a arrow.Array, start, end int) error {
	holder := c
	if c.Type.Kind == schema.List {
		holder = c.Items()
	}
	texts, isText := a.(interface{ Value(row int) string })
	blobs, _ := a.(interface{ Value(row int) []byte })
	for row := start; row < end; row++ {
		var err error
		if isText {
			err = appendString(d, c, holder, texts.Value(row))
		} else {
			err = appendString(d, c, holder, blobs.Value(row))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// appendString ends a value in one column, and puts its bytes in another or the same.
func appendString[S string | []byte](d *decoder, c, holder *events.Column, value S) error {
	if err := d.spend(8 + int64(len(value))); err != nil {
		return err
	}
	copy(holder.Grow(len(value)), value)
	c.End(len(value))
	return nil
}

func (d *decoder) appendNumbers(c *events.Column, a arrow.Array, start, end int) error {
	width := a.DataType().(arrow.FixedWidthDataType).Bytes()
	if err := d.spend(int64(end-start) * int64(max(width, c.Type.Kind.Size()))); err != nil {
		return err
	}
	switch a := a.(type) {
	case *array.Boolean:
		bools := c.Grow(end - start)
		clear(bools)
		for i := range bools {
			if a.Value(start + i) {
				bools[i] = 1
			}
		}
		return nil
	case *array.Float16:
		for _, half := range a.Values()[start:end] {
			binary.LittleEndian.PutUint32(c.Grow(4), math.Float32bits(widenHalf(half.Uint16())))
		}
		return nil
	}
	offset := a.Data().Offset()
	values := a.Data().Buffers()[1].Bytes()
	if (offset+end)*width > len(values) {
		return errBadOffsets
	}
	values = values[(offset+start)*width : (offset+end)*width]
	if unit := nanosecondsIn(a.DataType()); unit > 1 {
		return appendTimes(c, values, width, unit)
	}
	copy(c.Grow(len(values)), values)
	return nil
}

// widenHalf returns the value of a half-precision float. Arrow's own conversion misreads the subnormal ones.
func widenHalf(bits uint16) float32 {
	const exponentBits, magnitudeBits, shift = 0x7c00, 0x7fff, 13
	sign := uint32(bits>>15) << 31
	magnitude := uint32(bits&magnitudeBits) << shift
	if bits&exponentBits == exponentBits { // infinity or NaN
		return math.Float32frombits(sign | magnitude | 0xff<<23)
	}
	return math.Float32frombits(sign|magnitude) * 0x1p112 // the difference between the two biases
}

// appendTimes appends integers of some width, which count a unit, as nanoseconds.
func appendTimes(c *events.Column, values []byte, width int, unit int64) error {
	counts := events.Column{Type: schema.Of(schema.Int64), Data: values}
	if width == 4 {
		counts.Type = schema.Of(schema.Int32)
	}
	for i := range len(values) / width {
		count := counts.Int(i)
		if count > math.MaxInt64/unit || count < math.MinInt64/unit {
			return fmt.Errorf("the time %d does not fit in 64 bits as nanoseconds; cast the column to an integer", count)
		}
		binary.LittleEndian.PutUint64(c.Grow(8), uint64(count*unit))
	}
	return nil
}
