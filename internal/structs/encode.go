package structs

import (
	"time"
	"unsafe"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// Encoder appends events to columns. It belongs to one goroutine.
type Encoder struct {
	plan *Plan
	// bytes counts what the current event has added to the columns.
	bytes int
	err   error
	graph
	pairs map[*shape]*sortedPairs
}

// NewEncoder returns an encoder of the plan's type.
func NewEncoder(plan *Plan) *Encoder { return &Encoder{plan: plan, pairs: map[*shape]*sortedPairs{}} }

// Encode appends an event to the columns of the plan's products, and returns about how many bytes that added.
// After an error, the columns and the encoder are of no more use.
func (e *Encoder) Encode(columns []*events.Column, event unsafe.Pointer) (bytes int, err error) {
	e.bytes = 0
	e.checkCounts(e.plan.counts, event)
	for i := range e.plan.products {
		p := &e.plan.products[i]
		if value := unsafe.Add(event, p.offset); len(p.targets) == 0 {
			e.encodeOne(p.shape, columns[i], value)
		} else {
			e.encodeLinked(p, columns[i], value)
		}
	}
	if e.plan.hasPointers {
		e.checkExtents(event)
	}
	return e.bytes, e.err
}

func (e *Encoder) fail(err error) {
	if e.err == nil {
		e.err = err
	}
}

// encodeOne appends one value, with fast paths for numbers and slices of numbers.
func (e *Encoder) encodeOne(s *shape, c *events.Column, value unsafe.Pointer) {
	switch {
	case s.form == number:
		e.appendBytes(c, value, s.size)
	case s.form == slice && s.elem.form == number && !e.plan.hasPointers:
		items := (*sliceHeader)(value)
		e.end(c, items.len)
		e.appendBytes(c.Items(), items.data, uintptr(items.len)*s.elem.size)
	default:
		e.encode(s, c, run{value, 1, s.size})
	}
}

func (e *Encoder) appendBytes(c *events.Column, from unsafe.Pointer, size uintptr) {
	e.bytes += int(size)
	copy(c.Grow(int(size)), unsafe.Slice((*byte)(from), size))
}

func (e *Encoder) end(c *events.Column, items int) {
	e.bytes += 8
	c.End(items)
}

func (e *Encoder) encode(s *shape, c *events.Column, values run) {
	switch {
	case values.n == 0:
	case s.form == number:
		size := values.n * int(s.size)
		e.bytes += size
		copyNumbers(packed(c.Grow(size), values.n, s.size), values, s.size)
	case s.form == record:
		for i := 0; len(s.counts) > 0 && i < values.n; i++ {
			e.checkCounts(s.counts, values.at(i))
		}
		for i := range s.fields {
			e.encode(s.fields[i].shape, &c.Children[i], values.field(s.fields[i].offset))
		}
	default:
		for i := range values.n {
			e.encodeIndirect(s, c, values.at(i))
		}
	}
}

// encodeIndirect appends a value that is neither numbers nor a record.
func (e *Encoder) encodeIndirect(s *shape, c *events.Column, value unsafe.Pointer) {
	switch s.form {
	case text:
		chars := *(*string)(value)
		e.end(c, len(chars))
		e.appendBytes(c, unsafe.Pointer(unsafe.StringData(chars)), uintptr(len(chars)))
	case slice:
		items := (*sliceHeader)(value)
		if e.plan.hasPointers {
			e.note(s, items.data, uintptr(items.len)*s.elem.size)
		}
		e.end(c, items.len)
		e.encode(s.elem, c.Items(), run{items.data, items.len, s.elem.size})
	case array:
		e.end(c, s.length)
		e.encode(s.elem, c.Items(), run{value, s.length, s.elem.size})
	case instant:
		e.encodeTime(s, c, (*time.Time)(value))
	case mapping:
		e.encodeMap(s, c, value)
	default:
		e.encodePointer(s, c, *(*unsafe.Pointer)(value))
	}
}

func (e *Encoder) checkCounts(counts []count, record unsafe.Pointer) {
	for i := range counts {
		list := &counts[i].list
		by := &counts[i].by
		has := list.count(record)
		want := by.count(record)
		if has != want {
			e.fail(list.errorf("it has %d items, but its counter %q is %d in %s", has, list.counter, want, by.path))
		}
	}
}

// count returns the length of a slice, or the value of an integer.
func (f *field) count(record unsafe.Pointer) int64 {
	value := unsafe.Add(record, f.offset)
	if f.form == slice {
		return int64((*sliceHeader)(value).len)
	}
	if f.stored.Kind == schema.Int32 { // as nearly every counter is
		return int64(*(*int32)(value))
	}
	return f.column(value).Int(0)
}

// column returns a view of the numbers in a value.
func (s *shape) column(value unsafe.Pointer) *events.Column {
	return &events.Column{Type: s.stored, Data: unsafe.Slice((*byte)(value), s.size)}
}
