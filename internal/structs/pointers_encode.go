package structs

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"unsafe"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// graph is an encoder's state while it follows pointers. An object gets its row when it is first met, and is encoded
// later, so no chain of pointers is too long for the stack.
type graph struct {
	product *product
	self    unsafe.Pointer // the product's value
	tables  []table
	// extents has the memory that the current event's slices and pointers lead to.
	extents []extent
}

// table has the objects of one type that the current product leads to.
type table struct {
	rows    map[unsafe.Pointer]int32
	objects []unsafe.Pointer
	encoded int
}

func (e *Encoder) encodeLinked(p *product, c *events.Column, value unsafe.Pointer) {
	e.product = p
	e.self = value
	for len(e.tables) < len(p.targets) {
		e.tables = append(e.tables, table{rows: map[unsafe.Pointer]int32{}})
	}
	lists := c.Children[len(c.Children)-1].Children
	if p.form != record {
		c = &c.Children[0]
	}
	e.encodeOne(p.shape, c, value)
	for more := true; more; {
		more = false
		for i, target := range p.targets {
			for t := &e.tables[i]; t.encoded < len(t.objects); t.encoded++ {
				e.encodeOne(target, lists[i].Items(), t.objects[t.encoded])
				more = true
			}
		}
	}
	for i := range p.targets {
		e.end(&lists[i], len(e.tables[i].objects))
		e.tables[i].reset()
	}
}

func (t *table) reset() {
	// The time to clear a map grows with the largest size that the map has had.
	const mostKept = 1 << 10
	if len(t.rows) > mostKept {
		*t = table{rows: map[unsafe.Pointer]int32{}}
	}
	clear(t.rows)
	clear(t.objects)
	t.objects = t.objects[:0]
	t.encoded = 0
}

func (e *Encoder) encodePointer(s *shape, c *events.Column, object unsafe.Pointer) {
	table := s.table
	row := int32(-1)
	switch {
	case object == nil:
		table = schema.NullPointer
	case object == e.self && e.product.targets[table].goType == e.product.goType:
		table = schema.ProductPointer
	default:
		row = e.rowOf(s, object)
	}
	binary.LittleEndian.PutUint16(c.Children[0].Grow(2), uint16(table))
	binary.LittleEndian.PutUint32(c.Children[1].Grow(4), uint32(row))
	e.bytes += 6
}

func (e *Encoder) rowOf(s *shape, object unsafe.Pointer) int32 {
	t := &e.tables[s.table]
	row, seen := t.rows[object]
	if seen {
		return row
	}
	if len(t.objects) == math.MaxInt32 {
		e.fail(s.errorf("it leads to more than %d objects", math.MaxInt32))
		return row
	}
	row = int32(len(t.objects))
	t.rows[object] = row
	t.objects = append(t.objects, object)
	e.note(s, object, e.product.targets[s.table].size)
	return row
}

// extent is memory that is stored.
type extent struct {
	start, end uintptr
	// by is the slice or the pointer that leads to it, and nil for the event.
	by *shape
}

// isObject reports whether x has a row in a table.
func (x extent) isObject() bool { return x.by != nil && x.by.form == pointer }

func (e *Encoder) note(by *shape, start unsafe.Pointer, size uintptr) {
	if size > 0 {
		e.extents = append(e.extents, extent{uintptr(start), uintptr(start) + size, by})
	}
}

// checkExtents refuses an object that is also stored elsewhere, since it would be read back as two.
func (e *Encoder) checkExtents(event unsafe.Pointer) {
	e.note(nil, event, e.plan.size)
	slices.SortFunc(e.extents, func(a, b extent) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end)) })
	var furthest, object extent // of those so far, the one that ends last, and the last object
	for _, x := range e.extents {
		if x.isObject() && x.start < furthest.end {
			e.fail(x.overlapError(furthest))
			break
		}
		if x.start < object.end {
			e.fail(object.overlapError(x))
			break
		}
		if x.end > furthest.end {
			furthest = x
		}
		if x.isObject() {
			object = x
		}
	}
	e.extents = e.extents[:0]
}

func (x extent) overlapError(other extent) error {
	const why = "which would be read back as a copy"
	switch {
	case other.by == nil:
		return x.by.errorf("it points into the event, %s; of the event's own memory, a pointer can lead only to the whole field that it is in", why)
	case !other.isObject():
		return x.by.errorf("it points at memory that the slice %s holds, %s; store an index, or a slice of pointers", other.by.path, why)
	case x.start == other.start && x.by.goType.Elem() == other.by.goType.Elem():
		return x.by.errorf("it shares an object with %s, %s; objects are shared only within one field of the event, so put both in one struct", other.by.path, why)
	}
	return x.by.errorf("it points inside an object that %s leads to, %s", other.by.path, why)
}
