package wire

import (
	"bytes"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

type collectionKind uint8

const (
	plainCollection collectionKind = iota + 1
	arrayCollection                // has a lower bound
	listCollection                 // has an option string for each item
	mapCollection                  // holds pairs
)

var collectionKinds = map[string]collectionKind{
	"TObjArray": arrayCollection, "TList": listCollection, "THashList": listCollection, "TMap": mapCollection,
	"TOrdCollection": plainCollection, "THashTable": plainCollection,
}

// collectionHead reads the start of any TCollection.
func (c *Cursor) collectionHead() (h header, bits uint32, name []byte) {
	h = c.header()
	if h.version > 2 {
		bits = c.skipTObject()
	}
	if h.version > 1 {
		name = c.Text()
	}
	return h, bits, name
}

// collection returns the plan for one of ROOT's collections of pointers. Its name and its items' options become
// companions of the list if they are ever not empty.
func (k *Compiler) collection(kind collectionKind, at site) Plan {
	d := &collection{kind: kind, at: at, pointer: k.pointer(), labelled: k.facts.hasExtra(at, labels)}
	item := d.pointer.Type
	if kind == mapCollection {
		item = schema.RecordOf("", schema.Field{Name: "first", Type: item}, schema.Field{Name: "second", Type: item})
	}
	t := schema.ListOf(item)
	if d.labelled {
		t = schema.WithCompanions(t,
			schema.Field{Name: "fName", Type: Text.Type}, schema.Field{Name: "fOptions", Type: schema.ListOf(Text.Type)})
	}
	return Plan{Type: t, Codec: oneByOne{d.decodeOne, d.encodeOne}}
}

const labels = "labels"

type collection struct {
	kind     collectionKind
	at       site
	pointer  Plan
	labelled bool
}

func (d *collection) decodeOne(c *Cursor, col *events.Column) {
	h, _, name := c.collectionHead()
	count := c.Count()
	if d.kind == arrayCollection {
		c.U32()
	}
	var options *events.Column
	if d.labelled {
		col.Children[1].AppendBytes(name)
		options = &col.Children[2]
		col = &col.Children[0]
		options.End(count)
	}
	hasLabel := len(name) > 0
	col.End(count)
	for ; count > 0 && c.err == nil; count-- {
		option := d.decodeItem(c, col.Items(), h.version)
		hasLabel = hasLabel || len(option) > 0
		if d.labelled {
			options.Items().AppendBytes(option)
		}
	}
	if hasLabel && !d.labelled {
		c.teachExtra(d.at, labels)
	}
	c.finish(h, d.at)
}

func (d *collection) decodeItem(c *Cursor, item *events.Column, version int) (option []byte) {
	if d.kind == mapCollection {
		d.pointer.Decode(c, &item.Children[0], 1)
		item = &item.Children[1]
	}
	d.pointer.Decode(c, item, 1)
	if d.kind == listCollection && version > 3 {
		return c.Text()
	}
	return nil
}

// clones returns the plan for a TClonesArray: a list of the one class that the data names.
// If it ever has an empty slot, each item is optional.
func (k *Compiler) clones(at site) Plan {
	k.dependsOnData = true
	d := &clones{at: at, sparse: k.facts.hasExtra(at, emptySlots)}
	item := Plan{Type: schema.RecordOf("")}
	if class, known := k.facts.first(clonesOf, at); known {
		defer k.enter("")()
		item = k.item(class, at)
		d.class = class
	}
	d.item = item.Codec
	if d.sparse {
		item.Type = schema.ListOf(item.Type)
	} else {
		d.memberwise = k.memberwise(d.item, "", at)
	}
	return Plan{Type: schema.ListOf(item.Type), Codec: oneByOne{d.decodeOne, d.encodeOne}}
}

const emptySlots = "empty slots"

type clones struct {
	at     site
	class  string
	item   Codec
	sparse bool
	// memberwise is set if the items are encoded so.
	memberwise *object
}

func (d *clones) decodeOne(c *Cursor, col *events.Column) {
	h, bits, _ := c.collectionHead()
	class, version, _ := bytes.Cut(c.Text(), []byte(";"))
	count := c.I32()
	count = max(count, -count)
	c.U32() // the lower bound
	memberwiseBit := uint32(1) << 12
	if h.version == 3 {
		memberwiseBit = 1 << 14
	}
	switch {
	case d.item == nil && len(class) > 0:
		c.teach(lesson{subject: subject{clonesOf, d.at}, detail: string(class)})
	case count == 0:
		col.End(0)
		c.pos = max(c.pos, h.end) // past the headers that members have even for no objects
	case d.item == nil || string(class) != d.class:
		c.Failf("it holds %s here and %s elsewhere", class, d.class)
	case bits&memberwiseBit != 0:
		c.observe(d.at, seenMemberwise)
		d.decodeMemberwise(c, col, version, count)
	default:
		c.observe(d.at, seenWhole)
		d.decodeSlots(c, col, count)
	}
	c.finish(h, d.at)
}

func (d *clones) decodeMemberwise(c *Cursor, col *events.Column, digits []byte, count int) {
	var l *layout
	if items, ok := d.item.(*object); ok {
		version := 0
		for _, digit := range digits {
			version = 10*version + int(digit-'0')
		}
		l = items.choose(c, version, false)
	}
	if d.sparse {
		c.Failf("it is written both member-wise and with empty slots")
	}
	decodeMemberwise(c, col, d.item, l, count)
}

func (d *clones) decodeSlots(c *Cursor, col *events.Column, count int) {
	col.End(count)
	for ; count > 0 && c.err == nil; count-- {
		filled := int(min(c.U8(), 1))
		items := col.Items()
		if d.sparse {
			items.End(filled)
			items = items.Items()
		} else if filled == 0 {
			c.teachExtra(d.at, emptySlots)
		}
		d.item.Decode(c, items, filled)
	}
}

// clonesPointer returns the plan for a TClonesArray* member. A split tree stores such a member as a list, so its
// type is a list here too, unless the pointer is ever null or shared.
func (k *Compiler) clonesPointer(at site) Plan {
	const sharing = "null or shared"
	if k.facts.hasExtra(at, sharing) {
		return k.pointer()
	}
	array := k.value("TClonesArray", at)
	return Plan{Type: array.Type, Codec: oneByOne{func(c *Cursor, col *events.Column) {
		if c.byteCount() == noEnd || string(c.classTag()) != "TClonesArray" {
			c.teachExtra(at, sharing)
		}
		array.Decode(c, col, 1)
	}, func(w *writer, col *events.Column, row int) {
		start := w.open()
		w.classTag("TClonesArray")
		array.Encode(w, col, row, 1)
		w.close(start)
	}}}
}
