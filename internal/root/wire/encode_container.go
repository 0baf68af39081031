package wire

import (
	"strconv"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// streamerInfoVersion is the version in the header of a container: that of TStreamerInfo, as of ROOT 6.38.
const streamerInfoVersion = 10

func (l *list) Encode(w *writer, col *events.Column, from, n int) {
	for row := from; row < from+n; row++ {
		if l.t.Kind != schema.List { // a bitset
			w.count(l.t.Count())
			l.whole.Encode(w, col, row, 1)
			continue
		}
		first, count := itemsOf(col, row, 1)
		w.count(count)
		l.whole.Encode(w, col.Items(), first, count)
	}
}

func (d *containerMember) Encode(w *writer, col *events.Column, from, n int) {
	lists := col
	firstList := from
	listCount := n
	var l *layout
	if d.memberwise != nil {
		for _, length := range d.dims {
			firstList, listCount = w.fixedItems(lists, firstList, listCount, length)
			lists = lists.Items()
		}
		first, count := itemsOf(lists, firstList, listCount)
		l = d.memberwise.layoutOf(lists.Items(), first, count)
	}
	if l == nil {
		start := w.header(streamerInfoVersion)
		d.whole.Encode(w, col, from, n)
		w.close(start)
		return
	}
	start := w.header(streamerInfoVersion | memberwiseFlag)
	w.bytes(l.version)
	for row := firstList; row < firstList+listCount; row++ {
		first, count := itemsOf(lists, row, 1)
		w.count(count)
		if count > 0 {
			l.encodeMemberwise(w, lists.Items(), first, count)
		}
	}
	w.close(start)
}

// collectionHead writes the start of any TCollection.
func (w *writer) collectionHead(version uint16, bits uint32, name []byte) (start int) {
	start = w.header(version)
	w.tobject(0, bits, 0)
	w.text(name)
	return start
}

func (d *collection) encodeOne(w *writer, col *events.Column, row int) {
	var name []byte
	var options *events.Column
	if d.labelled {
		name = col.Children[1].Bytes(row)
		options = &col.Children[2]
		col = &col.Children[0]
	}
	version := uint16(3)
	if d.kind == listCollection {
		version = 5
	}
	start := w.collectionHead(version, 0, name)
	first, count := itemsOf(col, row, 1)
	w.count(count)
	if d.kind == arrayCollection {
		w.u32(0) // the lower bound
	}
	for i := first; i < first+count; i++ {
		item := col.Items()
		if d.kind == mapCollection {
			d.pointer.Encode(w, &item.Children[0], i, 1)
			item = &item.Children[1]
		}
		d.pointer.Encode(w, item, i, 1)
		switch {
		case d.kind != listCollection:
		case d.labelled:
			w.text(options.Items().Bytes(i))
		default:
			w.text(nil)
		}
	}
	w.close(start)
}

func (d *clones) encodeOne(w *writer, col *events.Column, row int) {
	const version, memberwiseBit = 4, 1 << 12
	first, count := itemsOf(col, row, 1)
	var l *layout
	var bits uint32
	if d.memberwise != nil {
		l = d.memberwise.layoutOf(col.Items(), first, count)
		if l != nil {
			bits = memberwiseBit
		}
	}
	var room [128]byte
	name := append(room[:0], d.class...)
	start := w.collectionHead(version, bits, append(name, 's'))
	items, isObject := d.item.(*object)
	if l != nil {
		name = strconv.AppendInt(append(name, ';'), int64(l.streamer.Version), 10)
	} else if isObject {
		name = strconv.AppendInt(append(name, ';'), int64(items.layouts[0].streamer.Version), 10)
	}
	w.text(name)
	w.count(count)
	w.u32(0) // the lower bound
	if l != nil {
		l.encodeMemberwise(w, col.Items(), first, count)
	} else {
		d.encodeSlots(w, col.Items(), first, count)
	}
	w.close(start)
}

func (d *clones) encodeSlots(w *writer, slots *events.Column, from, n int) {
	if n > 0 && d.item == nil {
		w.failf("a TClonesArray of no class has items")
		return
	}
	for row := from; row < from+n; row++ {
		items := slots
		first := row
		filled := 1
		if d.sparse {
			first, filled = itemsOf(slots, row, 1)
			items = slots.Items()
		}
		w.u8(uint8(filled))
		d.item.Encode(w, items, first, filled)
	}
}
