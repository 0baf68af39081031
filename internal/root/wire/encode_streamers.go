package wire

import (
	"fmt"
	"slices"
)

// StreamerList collects the streamer infos of a file that is being written: those of its inputs, each exactly as
// ROOT wrote it, and those of the writer's own classes. The zero value is empty.
type StreamerList struct {
	streamers []*Streamer
	infos     []*Instance
	// rules are the texts of the rules for schema evolution.
	rules []string
	known map[streamerIdentity]bool
}

type streamerIdentity struct {
	class string
	classIdentity
}

// AddRecord adds the list of an input, whose record has a key of keyLen bytes.
func (l *StreamerList) AddRecord(record []byte, keyLen int) error {
	list, err := Decode(NewCatalog(), "TList", record, keyLen)
	if err != nil {
		return fmt.Errorf("streamer infos: %w", err)
	}
	c := &Cursor{}
	c.Reset(record, 0, len(record), keyLen)
	encoded := c.encodedItems(listCollection)
	for i, item := range slices.Collect(list.Items()) {
		switch object := item.Deref(); {
		case object.Class() == "TList":
			l.addRules(object)
		case object.Class() == "TStreamerInfo" && i < len(encoded) && encoded[i].end != noEnd:
			c.Reset(record, encoded[i].start, encoded[i].end, keyLen)
			l.add(parseStreamer(object), c.streamerInfo(object))
		}
		if c.err != nil {
			return fmt.Errorf("streamer infos: %w", c.err)
		}
	}
	return list.Err()
}

func (l *StreamerList) addRules(list Value) {
	for item := range list.Items() {
		rule := item.Deref()
		if rule.Has("fString") && !slices.Contains(l.rules, rule.Get("fString").Text()) {
			l.rules = append(l.rules, rule.Get("fString").Text())
		}
	}
}

func (l *StreamerList) add(s *Streamer, info *Instance) {
	id := streamerIdentity{s.Name, classIdentity{s.Version, s.Checksum}}
	if l.known[id] {
		return
	}
	if l.known == nil {
		l.known = map[streamerIdentity]bool{}
	}
	l.known[id] = true
	l.streamers = append(l.streamers, s)
	l.infos = append(l.infos, info)
}

// AddClass adds the class of an [Instance], with the classes of its bases and members.
func (l *StreamerList) AddClass(class string) {
	s := writtenClasses()[class]
	if s == nil {
		return
	}
	l.add(s, describe(s))
	for _, e := range s.Elements {
		if e.IsBase || e.IsObject() {
			l.AddClass(e.Class())
		}
	}
}

// Catalog returns the descriptions that have been added so far.
func (l *StreamerList) Catalog() *Catalog {
	unrevised := NewCatalog(l.streamers...)
	catalog := unrevised.Revised(nil)
	catalog.unrevised = unrevised
	return catalog
}

// List returns the object of the key "StreamerInfo".
func (l *StreamerList) List() *Instance {
	list := &Instance{Class: "TList", Items: slices.Clone(l.infos)}
	if len(l.rules) == 0 {
		return list
	}
	rules := &Instance{Class: "TList", Members: Members{"fName": "listOfRules"}}
	for _, rule := range l.rules {
		rules.Items = append(rules.Items, &Instance{Class: "TObjString", Members: Members{"fString": rule}})
	}
	list.Items = append(list.Items, rules)
	return list
}

// encodedObject is where an object behind a pointer lies in a cursor's buffer. For a null pointer, or one that
// refers to an earlier object, the end is noEnd.
type encodedObject struct {
	class      string
	start, end int
}

// encodedPointer reads a pointer, and leaves the cursor at the start of its object.
func (c *Cursor) encodedPointer() encodedObject {
	end := c.byteCount()
	if end == noEnd || end-c.pos == 4 {
		c.U32()
		return encodedObject{end: noEnd}
	}
	class := c.classTag()
	return encodedObject{string(class), c.pos, end}
}

// encodedItems finds the items of a TList or TObjArray without decoding them.
func (c *Cursor) encodedItems(kind collectionKind) (items []encodedObject) {
	h, _, _ := c.collectionHead()
	count := c.Count()
	if kind == arrayCollection {
		c.U32() // the lower bound
	}
	for ; count > 0 && c.err == nil; count-- {
		item := c.encodedPointer()
		c.Take(max(0, item.end-c.pos))
		items = append(items, item)
		if kind == listCollection && h.version > 3 {
			c.Text() // the item's option
		}
	}
	return items
}

// streamerInfo reads a TStreamerInfo that has also been decoded. Its elements hold no pointers, so their bytes can
// be copied to any place in another list.
func (c *Cursor) streamerInfo(decoded Value) *Instance {
	h := c.header()
	named := c.header()
	c.Take(max(0, named.end-c.pos) + 8) // the rest of the TNamed, the checksum and the version
	elements := &Instance{Class: "TObjArray"}
	if c.encodedPointer().end != noEnd {
		for _, item := range c.encodedItems(arrayCollection) {
			if item.start < item.end && c.err == nil {
				elements.Items = append(elements.Items, &Instance{Class: item.class, encoded: c.buf[item.start:item.end]})
			}
		}
	}
	const isReferenced = isReferencedBit | hasUUIDBit
	return &Instance{Class: "TStreamerInfo", version: h.version, Members: Members{
		"fName": decoded.Get("fName").Text(), "fTitle": decoded.Get("fTitle").Text(),
		"fBits": decoded.Get("fBits").Int() &^ isReferenced, "fCheckSum": decoded.Get("fCheckSum").Int(),
		"fClassVersion": decoded.Get("fClassVersion").Int(), "fElements": elements,
	}}
}

// Describes reports whether the file itself describes a class.
func (cat *Catalog) Describes(class string) bool { return len(cat.described(classKey(class))) > 0 }
