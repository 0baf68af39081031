package wire

import (
	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// writtenGraph is a writer's state while it follows the pointers of one entry.
type writtenGraph struct {
	tables []events.Column
	entry  int
	// objects and classes hold the tags by which later pointers refer to what has been written.
	objects map[target]uint32
	classes map[string]uint32
}

func (g *writtenGraph) begin(tables []events.Column, entry int) {
	if g.objects == nil {
		g.objects = map[target]uint32{}
		g.classes = map[string]uint32{}
	}
	g.tables = tables
	g.entry = entry
	clear(g.objects)
	clear(g.classes)
}

// unreached counts the entry's objects that no pointer has led to.
func (g *writtenGraph) unreached() int {
	total := 0
	for i := range g.tables {
		_, rows := itemsOf(&g.tables[i], g.entry, 1)
		total += rows
	}
	return total - len(g.objects)
}

// tag returns the reference to what is written next.
func (w *writer) tag() uint32 { return uint32(len(w.buf) - w.origin + tagOffset) }

func (t *Tables) encodePointer(w *writer, col *events.Column, row int) {
	g := &w.graph
	to := target{table: int16(get16(&col.Children[0], row)), row: int32(get32(&col.Children[1], row))}
	tag, written := g.objects[to]
	switch {
	case to.table == schema.NullPointer:
		w.u32(nullTag)
	case to.table == schema.ProductPointer:
		w.u32(productTag)
	case written:
		w.u32(tag)
	default:
		t.encodePointee(w, to)
	}
}

func (t *Tables) encodePointee(w *writer, to target) {
	g := &w.graph
	var first, rows int
	if uint(to.table) < uint(len(g.tables)) {
		first, rows = itemsOf(&g.tables[to.table], g.entry, 1)
	}
	if uint(to.row) >= uint(rows) {
		w.failf("a pointer leads to no object")
		return
	}
	g.objects[to] = w.tag()
	start := w.open()
	w.classTag(t.classes[to.table])
	t.codecs[to.table].Encode(w, g.tables[to.table].Items(), first+int(to.row), 1)
	w.close(start)
}

func (w *writer) classTag(class string) {
	if tag, written := w.graph.classes[class]; written {
		w.u32(tag)
		return
	}
	w.graph.classes[class] = w.tag() | classFlag
	w.u32(newClassTag)
	w.buf = append(append(w.buf, class...), 0)
}
