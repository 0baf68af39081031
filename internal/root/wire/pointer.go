package wire

import (
	"bytes"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// A pointer is written as 0 (null), as the object that it leads to (a byte count, a class tag and the object), or as
// the offset at which that object was first written. So an object's offset is its identity, and it can be decoded
// from there at any time. Objects are queued when first met and decoded later, which keeps the rows of each table
// whole and needs no recursion, however long a chain is.
const (
	nullTag     = 0
	productTag  = 1
	newClassTag = 0xFFFFFFFF
	classFlag   = 0x80000000
	tagOffset   = 2 // added to every offset, to keep it apart from the two tags above
)

// Limits on the pointers of one product.
const (
	maxTables = 4096
	// maxOverlap is how often, on average, the bytes of an entry may be decoded. Only an object inside one that is
	// kept opaque is decoded twice.
	maxOverlap = 16
)

// Tables holds the objects that a product's pointers lead to: one list for each class, with one value an entry.
type Tables struct {
	index   map[string]int
	classes []string
	codecs  []Codec
	// wrapped says that the product is not a record, so that it was put in one to stand beside its tables.
	wrapped bool
}

// target is where a pointer leads.
type target struct {
	table int16
	row   int32
}

// graph is a cursor's state while it follows pointers.
type graph struct {
	seen    map[int]target // by position in the buffer
	pending []pendingObject
	rows    []int // in each table, in this entry
	// skipped counts the bytes that were passed over, as objects that are written where their pointer is.
	skipped int
	// While noting, pointers are only listed.
	noting bool
	noted  []branchPointer
}

type pendingObject struct{ table, start, end int }

func (k *Compiler) pointer() Plan {
	k.dependsOnData = true
	if k.tables == nil {
		k.tables = &Tables{index: map[string]int{}}
	}
	tables := k.tables
	branch := k.branch
	decode := func(c *Cursor, col *events.Column) { tables.decodePointer(c, col, branch) }
	return Plan{Type: schema.Pointer, Codec: oneByOne{decode, tables.encodePointer}}
}

// Finish returns the type of the whole product, and its tables, which are nil if it has no pointers.
func (k *Compiler) Finish(product *schema.Type) (*schema.Type, *Tables) {
	classes := k.facts.pointees()
	if k.tables == nil || len(classes) == 0 {
		return product, k.tables
	}
	var r Record
	for _, class := range classes[:min(len(classes), maxTables)] {
		plan := k.pointee(class)
		k.tables.index[class] = r.Add(class, schema.ListOf(plan.Type))
		k.tables.classes = append(k.tables.classes, class)
		k.tables.codecs = append(k.tables.codecs, plan.Codec)
	}
	tables := schema.Field{Name: schema.TablesName, Type: r.Type("")}
	if product.Kind == schema.Record {
		return schema.RecordOf(product.Class, append(slices.Clone(product.Fields), tables)...), k.tables
	}
	k.tables.wrapped = true
	return schema.WithCompanions(product, tables), k.tables
}

// pointee returns the plan for the objects of one table. The pointer gives their size, so even a class without a
// header can be kept as bytes.
func (k *Compiler) pointee(class string) Plan {
	at := site("*" + class)
	if reason, is := k.unusable(class, at); is {
		return Rest(reason)
	}
	if k.isUnknown(class) {
		return Rest(notDescribed(class))
	}
	plan := k.value(class, at)
	return Plan{Type: plan.Type, Codec: oneByOne{func(c *Cursor, col *events.Column) {
		plan.Decode(c, col, 1)
		c.ExpectEnd()
		c.Blame(string(at))
	}, func(w *writer, col *events.Column, row int) { plan.Encode(w, col, row, 1) }}}
}

// Value returns the column of the product without its tables.
func (t *Tables) Value(product *events.Column) *events.Column {
	if t != nil && t.wrapped {
		return &product.Children[0]
	}
	return product
}

func (t *Tables) columns(product *events.Column) []events.Column {
	if t == nil || len(t.codecs) == 0 {
		return nil
	}
	return product.Children[len(product.Children)-1].Children
}

func (t *Tables) decodePointer(c *Cursor, col *events.Column, branch int) {
	to := target{table: schema.NullPointer, row: -1}
	start := c.pos
	// go-hep puts a byte count before a lone offset, too. Only a class without members has as few bytes.
	end := c.byteCount()
	if end != noEnd && (end-c.pos != 4 || c.buf[c.pos]&(classFlag>>24) != 0) {
		to = t.meet(c, start, branch)
		c.pos = end
		c.graph.skipped += end - start
	} else {
		tag := c.U32()
		if tag == productTag {
			to.table = schema.ProductPointer
		} else if tag != nullTag {
			to = t.meet(c, int(tag)-tagOffset-c.origin, branch)
		}
	}
	put16(&col.Children[0], uint16(to.table))
	put32(&col.Children[1], uint32(to.row))
	if c.err != nil {
		c.pos = c.end
	}
}

// meet returns the target of a pointer to the object at a position, or only lists the pointer while the graph is noting.
func (t *Tables) meet(c *Cursor, position, branch int) target {
	if g := &c.graph; g.noting {
		g.noted = append(g.noted, branchPointer{branch, position})
		return target{}
	}
	return t.locate(c, position)
}

// locate returns the row of the object that is written at a position, and queues it if it is new.
func (t *Tables) locate(c *Cursor, position int) target {
	g := &c.graph
	to, seen := g.seen[position]
	if seen {
		return to
	}
	at := c.at(position)
	end := at.byteCount()
	class := at.classTag()
	if at.err != nil || end < at.pos {
		c.Failf("a pointer leads to no object")
		return to
	}
	if g.seen == nil {
		g.seen = map[int]target{}
	}
	if table, known := t.index[string(class)]; known {
		for len(g.rows) <= table {
			g.rows = append(g.rows, 0)
		}
		to = target{table: int16(table), row: int32(g.rows[table])}
		g.rows[table]++
		g.pending = append(g.pending, pendingObject{table, at.pos, end})
	} else {
		c.meetClass(class)
	}
	g.seen[position] = to
	return to
}

// meetClass leaves the lesson that a pointer leads to a class. Decoding goes on, to meet others in the same pass.
func (c *Cursor) meetClass(class []byte) {
	const classesInOnePass = 64
	if slices.ContainsFunc(c.lessons, func(l lesson) bool { return l.detail == string(class) }) {
		return
	}
	c.lessons = append(c.lessons, lesson{subject: subject{topic: pointsTo}, detail: string(class)})
	if len(c.lessons) >= classesInOnePass {
		c.fail(errLesson)
	}
}

// at returns a cursor over the same buffer, from a position to its end.
func (c *Cursor) at(position int) Cursor {
	other := Cursor{buf: c.buf, pos: position, end: len(c.buf), origin: c.origin}
	if position < 0 || position > len(c.buf) {
		other.fail(errShort)
	}
	return other
}

// classTag reads a class name, which is spelt out the first time and is an offset to that afterwards.
func (c *Cursor) classTag() []byte {
	tag := c.U32()
	if tag == newClassTag {
		return c.className()
	}
	first := c.at(int(tag&^classFlag) - tagOffset - c.origin)
	if tag&classFlag == 0 || first.U32() != newClassTag {
		c.Failf("a bad class tag")
		return nil
	}
	return first.className()
}

func (c *Cursor) className() []byte {
	name := c.Take(bytes.IndexByte(c.buf[c.pos:min(c.end, c.pos+maxName+1)], 0))
	c.U8()
	return name
}

// Follow decodes the objects behind the pointers that the cursor has read, and behind theirs.
// Call it before the cursor leaves its entry.
func (t *Tables) Follow(c *Cursor, product *events.Column) {
	t.drain(c, product, maxOverlap*(c.end-c.start))
	clear(c.graph.seen)
}

// drain decodes the objects that are queued. It returns what is left of a budget of bytes.
func (t *Tables) drain(c *Cursor, product *events.Column, budget int) int {
	g := &c.graph
	tables := t.columns(product)
	for i := 0; i < len(g.pending) && c.err == nil; i++ {
		p := g.pending[i]
		c.pos = p.start
		c.end = p.end
		g.skipped = 0
		t.codecs[p.table].Decode(c, tables[p.table].Items(), 1)
		budget -= p.end - p.start - g.skipped
		if budget < 0 {
			c.Failf("its pointers lead to objects that overlap")
		}
	}
	g.pending = g.pending[:0]
	return budget
}

// EndEntry closes one entry in every table.
func (t *Tables) EndEntry(c *Cursor, product *events.Column) {
	tables := t.columns(product)
	for i := range tables {
		rows := 0
		if i < len(c.graph.rows) {
			rows = c.graph.rows[i]
		}
		tables[i].End(rows)
	}
	clear(c.graph.rows)
}
