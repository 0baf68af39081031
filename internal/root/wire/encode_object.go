package wire

import (
	"encoding/binary"
	"slices"

	"example.org/root2h5/events"
)

// encode writes the member of n objects that are written member-wise. The column is the record's.
func (m *Member) encode(w *writer, record *events.Column, from, n int) {
	if m.base != nil {
		m.base.layouts[0].encodeMemberwise(w, record, from, n)
		return
	}
	m.codec.Encode(w, m.column(record), from, n)
}

func (l *layout) encodeOne(w *writer, record *events.Column, row int) {
	for _, m := range l.members {
		m.codec.Encode(w, m.column(record), row, 1)
	}
}

func (l *layout) encodeMemberwise(w *writer, record *events.Column, from, n int) {
	if l.merge != nil {
		own := l.merge.extract(w, record, from, n)
		defer own.Release()
		record = &own
		from = 0
	}
	for i := 0; i < len(l.members) && w.err == nil; i++ {
		l.members[i].encode(w, record, from, n)
	}
}

func (o *object) Encode(w *writer, record *events.Column, from, n int) {
	if n > 0 && o.isFlat() {
		size := o.layouts[0].size
		dst := w.grow(n * size)
		o.scatter(dst, record, size, from, n)
		return
	}
	for row := from; row < from+n && w.err == nil; row++ {
		l := o.layoutOf(record, row, 1)
		start := w.open()
		switch {
		case l == nil:
			w.failf("no version of %s has the members of an object", o.class)
		case l.merge != nil:
			own := l.merge.extract(w, record, row, 1)
			w.bytes(l.version)
			l.encodeOne(w, &own, 0)
			own.Release()
		default:
			w.bytes(l.version)
			l.encodeOne(w, record, row)
		}
		w.close(start)
	}
}

// layoutOf returns the newest version that has the members of all n objects, or nil.
func (o *object) layoutOf(record *events.Column, from, n int) *layout {
	for _, l := range o.layouts {
		if l.merge == nil || l.merge.fits(record, from, n) {
			return l
		}
	}
	return nil
}

// scatter encodes n flat objects stride bytes apart, a member at a time.
func (o *object) scatter(dst []byte, record *events.Column, stride, from, n int) {
	l := o.layouts[0]
	count := uint32(l.size-4) | byteCountFlag
	version := binary.BigEndian.Uint16(l.version)
	if len(l.version) == 2 {
		for i := range n {
			header := dst[i*stride:][:6]
			binary.BigEndian.PutUint32(header, count)
			binary.BigEndian.PutUint16(header[4:], version)
		}
	} else {
		checksum := binary.BigEndian.Uint32(l.version[2:])
		for i := range n {
			header := dst[i*stride:][:10]
			binary.BigEndian.PutUint32(header, count)
			binary.BigEndian.PutUint16(header[4:], version)
			binary.BigEndian.PutUint32(header[6:], checksum)
		}
	}
	dst = dst[4+len(l.version):]
	for _, m := range l.members {
		switch d := m.codec.(type) {
		case *object:
			d.scatter(dst, m.column(record), stride, from, n)
			dst = dst[d.layouts[0].size:]
		case *number:
			d.scatter(dst, m.column(record), stride, from, n)
			dst = dst[d.width:]
		}
	}
}

// fits reports whether n objects have just the optional members that this version has.
func (m *merge) fits(record *events.Column, from, n int) bool {
	return !slices.ContainsFunc(m.targets, func(t mergeTarget) bool {
		if !t.optional {
			return false
		}
		_, present := itemsOf(&record.Children[t.field], from, n)
		return present != n*min(t.source+1, 1)
	})
}

// extract copies n objects into a column of the version's own type, which the caller releases.
func (m *merge) extract(w *writer, record *events.Column, from, n int) events.Column {
	own := events.NewColumn(m.own)
	if !m.fits(record, from, n) {
		w.failf("objects of %s that are written together differ in version", m.own.Class)
		return own
	}
	for _, t := range m.targets {
		col := &record.Children[t.field]
		first := from
		if t.optional {
			first = int(col.Offset(from))
			col = col.Items()
		}
		if t.source >= 0 {
			own.Children[t.source].AppendRows(col, first, first+n)
		}
	}
	return own
}

// itemsOf returns where the items of n lists start, and how many they are.
func itemsOf(lists *events.Column, from, n int) (first, count int) {
	first = int(lists.Offset(from))
	return first, int(lists.Offset(from+n)) - first
}

// fixedItems is itemsOf for lists that stand for arrays of one length. Any other length is a failure, and gives no items.
func (w *writer) fixedItems(lists *events.Column, from, n, length int) (first, count int) {
	for row := from; row < from+n; row++ {
		if _, count := itemsOf(lists, row, 1); count != length {
			w.failf("%d items in an array of %d", count, length)
			return 0, 0
		}
	}
	return itemsOf(lists, from, n)
}

func (d *frame) Encode(w *writer, col *events.Column, from, n int) {
	start := w.header(d.version)
	d.inner.Encode(w, col, from, n)
	w.close(start)
}

func (d onlyOne) Encode(w *writer, col *events.Column, from, n int) {
	if n != 1 {
		w.failf("%s", d.reason)
	}
	d.inner.Encode(w, col, from, n)
}

func (d unexplored) Encode(w *writer, _ *events.Column, _, n int) {
	if n > 0 {
		w.failf("a list that was always empty has items")
	}
}

func (d *countedArrays) Encode(w *writer, record *events.Column, from, n int) {
	for row := from; row < from+n && w.err == nil; row++ {
		if d.counter < 0 {
			w.failf("the counter %s is not stored before its array", d.counterName)
			return
		}
		lists := &record.Children[d.field]
		first := row
		arrays := 1
		if d.nested {
			first, arrays = w.fixedItems(lists, row, 1, d.arrays)
			lists = lists.Items()
		}
		_, stored := itemsOf(lists, first, arrays)
		item := d.item
		switch {
		case d.flagged && stored == 0:
			w.u8(0)
			continue
		case d.wide != nil:
			w.u8(2)
			item = d.wide
		case d.flagged:
			w.u8(1)
		}
		first, stored = w.fixedItems(lists, first, arrays, int(max(0, record.Children[d.counter].Int(row))))
		item.Encode(w, lists.Items(), first, stored)
	}
}
