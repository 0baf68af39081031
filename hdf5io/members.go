package hdf5io

// Specification IV.A.2.c, "The Link Info Message", and IV.A.2.v, "The Attribute Info Message".
// Links and attributes are messages: in the object header, or in dense storage, a fractal heap with an index.

const (
	orderTracked = 0x01
	orderIndexed = 0x02
)

// compactInfo is a link info or attribute info message that says all are in the object header:
// there is neither a fractal heap nor an index of names.
var compactInfo = append64(append64([]byte{0, 0}, undefined), undefined)

// memberKind is what differs between links and attributes.
type memberKind[T any] struct {
	what            string
	info, message   messageType
	counterSize     int
	byName, byOrder recordType
	heapID          func(record *cursor) []byte
	decode          func(*cursor) (name string, member T)
}

var linkKind = memberKind[link]{
	what: "link", info: msgLinkInfo, message: msgLink, counterSize: 8,
	byName: recordType{5, 11}, byOrder: recordType{6, 15},
	heapID: func(record *cursor) []byte { return record.rest[len(record.rest)-7:] },
	decode: func(c *cursor) (string, link) {
		l := decodeLink(c)
		return l.name, l
	},
}

var attributeKind = memberKind[attribute]{
	what: "attribute", info: msgAttributeInfo, message: msgAttribute, counterSize: 2,
	byName: recordType{8, 17}, byOrder: recordType{9, 13},
	heapID: func(record *cursor) []byte {
		id := record.take(8)
		if record.u8()&messageShared != 0 {
			record.fail(errSharedMessage)
		}
		return id
	},
	decode: func(c *cursor) (string, attribute) {
		a := decodeAttribute(c)
		return a.name, a
	},
}

// denseStorage says where the members are. The heap is undefined if they are in the header.
type denseStorage struct {
	heap, index int64
	records     recordType
}

func (k *memberKind[T]) findDense(h header) (denseStorage, error) {
	c, ok := h.find(k.info)
	if !ok {
		return denseStorage{heap: undefined}, nil
	}
	c.version(k.what+" info", 0, 0)
	flags := c.u8()
	if flags&orderTracked != 0 {
		c.take(k.counterSize)
	}
	dense := denseStorage{c.i64(), c.i64(), k.byName}
	if flags&orderIndexed != 0 {
		index := c.i64()
		if index != undefined {
			dense.index = index
			dense.records = k.byOrder
		}
	}
	return dense, c.err
}

// read decodes all the members of an object.
func (k *memberKind[T]) read(f *File, h header) (members named[T], err error) {
	dense, err := k.findDense(h)
	if err == nil && dense.heap != undefined {
		h, err = k.readDense(f, dense)
	}
	c := cursor{err: err}
	for _, m := range h {
		if m.kind == k.message && c.err == nil {
			c.rest = m.body
			name, member := k.decode(&c)
			addDistinct(&c, &members, name, member)
		}
	}
	if dense.heap != undefined && dense.records == k.byName {
		members = members.sorted() // that index is in the order of hashes
	}
	return members, c.err
}

func (k *memberKind[T]) readDense(f *File, dense denseStorage) (header, error) {
	heap, err := f.readFractalHeap(dense.heap)
	if err != nil {
		return nil, err
	}
	records, err := f.readRecords(dense.index, dense.records)
	if err != nil {
		return nil, err
	}
	messages := make(header, len(records))
	var c cursor
	for i := 0; c.err == nil && i < len(records); i++ {
		c.rest = records[i]
		id := k.heapID(&c)
		if c.err == nil {
			messages[i].kind = k.message
			messages[i].body, c.err = heap.object(id)
		}
	}
	return messages, c.err
}

// addDistinct adds a member that c has decoded, or fails c if the name is taken.
func addDistinct[T any](c *cursor, members *named[T], name string, member T) {
	if !members.set(name, member) {
		c.fail(malformed("the name %q is used twice", name))
	}
}
