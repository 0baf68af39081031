package wire

import (
	"encoding/binary"
	"sort"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// Entries encodes the entries of one branch. It is safe for concurrent use.
type Entries struct {
	value  Plan
	tables *Tables
	// itemWidth is set if each entry is an array of numbers without a count, and lists then leads to their lengths.
	itemWidth int
	lists     *place
	// isPart says that the branch is one of several that hold a product.
	isPart bool
}

// Basket is the buffer of a basket that is being filled.
type Basket struct {
	// Data starts with room for the basket's key, because references between objects count from there.
	Data []byte
	// Starts has the position of each entry in Data as a big-endian int32, unless all entries have one [Entries.Width].
	Starts []byte
}

// LeafEntries returns the entries of a plain branch, given the plan of each leaf: a [Number] or [Text].
// The type is that of the one leaf, or a record with a field for each. A counted leaf is a list.
func LeafEntries(t *schema.Type, leaves []Plan) *Entries {
	if t.Kind == schema.List {
		items := &partCodec{place: place{inList: true}, member: &Member{field: wholeRecord, codec: leaves[0].Codec}}
		return &Entries{value: Plan{Codec: items}, itemWidth: leaves[0].Width, lists: &items.place}
	}
	if t.Kind != schema.Record {
		return &Entries{value: leaves[0]}
	}
	l := &layout{}
	width := 0
	isFixed := true
	for i, leaf := range leaves {
		codec := leaf.Codec
		isCounted := t.Fields[i].Type.Kind == schema.List
		if isCounted {
			codec = oneByOne{encode: func(w *writer, col *events.Column, row int) {
				first, count := itemsOf(col, row, 1)
				leaf.Encode(w, col.Items(), first, count)
			}}
		}
		l.members = append(l.members, &Member{field: i, codec: codec})
		width += leaf.Width
		isFixed = isFixed && !isCounted && leaf.Width > 0
	}
	if !isFixed {
		width = 0
	}
	return &Entries{value: Plan{Type: t, Codec: oneByOne{encode: l.encodeOne}, Width: width}}
}

// Width returns the bytes that every entry takes, or 0 if they vary.
func (e *Entries) Width() int { return e.value.Width }

// Append adds rows to a basket, starting at from, until it reaches the row to or the basket has about limit bytes.
// It adds at least one row, and returns the first that it has not added.
func (e *Entries) Append(b *Basket, col *events.Column, from, to, limit int) (next int, err error) {
	w := writers.Get().(*writer)
	defer writers.Put(w)
	w.buf = b.Data
	w.origin = 0
	w.err = nil
	room := max(0, limit-len(b.Data)-len(b.Starts))
	switch {
	case e.value.Width > 0:
		next = min(to, from+room/e.value.Width+1)
		e.value.Encode(w, e.tables.Value(col), from, next-from)
	case e.itemWidth > 0:
		next = e.appendArrays(w, b, e.tables.Value(col), from, to, room)
	default:
		next = e.appendObjects(w, b, col, from, to, limit)
	}
	b.Data = w.buf
	w.buf = nil
	w.graph.tables = nil
	return next, w.err
}

func (e *Entries) appendArrays(w *writer, b *Basket, col *events.Column, from, to, room int) (next int) {
	lists, _ := e.lists.lists(col)
	width := int64(e.itemWidth)
	first := lists.Offset(from)
	rows := 1 + sort.Search(to-from-1, func(i int) bool { return (lists.Ends[from+i]-first)*width+4*int64(i) >= int64(room) })
	origin := int64(len(w.buf)) - first*width
	end := first
	for _, following := range lists.Ends[from : from+rows] {
		b.Starts = binary.BigEndian.AppendUint32(b.Starts, uint32(origin+end*width))
		end = following
	}
	e.value.Encode(w, col, from, rows)
	return from + rows
}

func (e *Entries) appendObjects(w *writer, b *Basket, col *events.Column, from, to, limit int) (next int) {
	tables := e.tables.columns(col)
	value := e.tables.Value(col)
	for row := from; row < to; row++ {
		b.Starts = binary.BigEndian.AppendUint32(b.Starts, uint32(len(w.buf)))
		w.graph.begin(tables, row)
		e.value.Encode(w, value, row, 1)
		if len(tables) > 0 && !e.isPart && w.graph.unreached() > 0 {
			w.failf("no pointer leads to %d of its objects", w.graph.unreached())
		}
		if w.err != nil || len(w.buf)+len(b.Starts) >= limit {
			return row + 1
		}
	}
	return to
}
