package arrowio

import (
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow/ipc"
	flatbuffers "github.com/google/flatbuffers/go"
)

// Arrow's reader trusts the counts and the nesting in a message's header. A false count makes it allocate hundreds of
// gigabytes, and a cycle overflows its stack. Neither can be recovered from, so the header is checked first.

var errDamaged = errors.New("a message of the Arrow stream is damaged")

// The positions of fields in the tables of Arrow's Message.fbs and Schema.fbs.
const (
	messageVersion  = 0
	messageKind     = 1
	messageHeader   = 2
	messageBodySize = 3
	messageMetadata = 4

	schemaFields   = 1
	schemaMetadata = 2

	fieldName     = 0
	fieldKind     = 2
	fieldType     = 3
	fieldEncoding = 4
	fieldChildren = 5
	fieldMetadata = 6

	timestampZone = 1

	pairKey   = 0
	pairValue = 1

	batchRows         = 0
	batchNodes        = 1
	batchBuffers      = 2
	batchBufferCounts = 4

	encodingID = 0

	dictionaryID    = 0
	dictionaryBatch = 1
)

// The values of fieldKind that need a check of their own.
const (
	timestampKind  = 10
	unionKind      = 14
	binaryViewKind = 23
	stringViewKind = 24
)

// deepestField is the nesting that Arrow's reader and writer allow.
const deepestField = 64

// flatTable is a table of FlatBuffers. Its methods panic at an offset that is out of range.
type flatTable struct{ flatbuffers.Table }

func slot(position int) flatbuffers.VOffsetT { return flatbuffers.VOffsetT(4 + 2*position) }

func (t flatTable) offset(position int) flatbuffers.UOffsetT {
	return flatbuffers.UOffsetT(t.Offset(slot(position)))
}

// at returns the table that the offset at some byte points to.
func (t flatTable) at(pointer flatbuffers.UOffsetT) flatTable {
	return flatTable{flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(pointer)}}
}

func (t flatTable) child(position int) flatTable { return t.at(t.Pos + t.offset(position)) }

// headerCheck walks the headers of one stream, and keeps its first error.
type headerCheck struct {
	// budget is what is left of the bytes that the header's vectors and strings may add up to.
	// It ends the walk through a header whose parts share one another over and over.
	budget int64
	// limit bounds the length of an array.
	limit int64
	// views counts the fields of a view type that a record batch has, and dictionaryViews those of each dictionary.
	// Each needs a count of its buffers, which Arrow would otherwise take from beyond the end of the counts.
	views           int
	dictionaryViews map[int64]int
	err             error
}

// check returns the kind of a message and the size of its body, if Arrow can safely decode the header.
func (c *headerCheck) check(header []byte) (kind ipc.MessageType, bodySize int64, err error) {
	defer func() {
		if recover() != nil {
			err = errDamaged
		}
	}()
	// Some writers store a string only once, however many fields have it.
	const mostSharing = 16
	c.budget = mostSharing * int64(len(header))
	message := flatTable{flatbuffers.Table{Bytes: header}}.at(0)
	c.metadata(message, messageMetadata)
	kind = ipc.MessageType(message.GetByteSlot(slot(messageKind), 0))
	content := message.child(messageHeader)
	switch kind {
	case ipc.MessageSchema:
		c.metadata(content, schemaMetadata)
		c.dictionaryViews = map[int64]int{}
		c.views = c.fields(content, schemaFields, 0)
	case ipc.MessageRecordBatch:
		c.batch(content, c.views)
	case ipc.MessageDictionaryBatch:
		c.batch(content.child(dictionaryBatch), c.dictionaryViews[content.GetInt64Slot(slot(dictionaryID), 0)])
	default:
		c.fail(errDamaged)
	}
	bodySize = message.GetInt64Slot(slot(messageBodySize), 0)
	c.length(bodySize)
	return kind, bodySize, c.err
}

func (c *headerCheck) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

// vector returns where the items of a vector or string start, and their number. After an error it returns none.
func (c *headerCheck) vector(t flatTable, position, itemSize int) (start flatbuffers.UOffsetT, count int) {
	offset := t.offset(position)
	if offset == 0 {
		return 0, 0
	}
	count = t.VectorLen(offset)
	c.budget -= int64(count) * int64(itemSize)
	if count < 0 || c.budget < 0 {
		c.fail(errDamaged)
	}
	if c.err != nil {
		return 0, 0
	}
	return t.Vector(offset), count
}

// tables returns the tables in a vector.
func (c *headerCheck) tables(t flatTable, position int) (tables []flatTable) {
	const leastTableSize = 16
	start, count := c.vector(t, position, leastTableSize)
	for i := range flatbuffers.UOffsetT(count) {
		tables = append(tables, t.at(start+i*flatbuffers.SizeUOffsetT))
	}
	return tables
}

func (c *headerCheck) metadata(t flatTable, position int) {
	for _, pair := range c.tables(t, position) {
		c.vector(pair, pairKey, 1)
		c.vector(pair, pairValue, 1)
	}
}

// fields checks a vector of fields, and returns how many views they hold outside their dictionaries.
func (c *headerCheck) fields(t flatTable, position, depth int) (views int) {
	for _, field := range c.tables(t, position) {
		if depth == deepestField {
			c.fail(fmt.Errorf("a column is nested more than %d deep", deepestField))
		}
		inField := c.fields(field, fieldChildren, depth+1)
		switch field.GetByteSlot(slot(fieldKind), 0) {
		case binaryViewKind, stringViewKind:
			inField++
		case timestampKind:
			c.vector(field.child(fieldType), timestampZone, 1)
		case unionKind:
			name := field.ByteVector(field.Pos + field.offset(fieldName))
			c.fail(fmt.Errorf("field %.100q: a union cannot be stored, so make it a struct%.0w", name, errors.ErrUnsupported))
		}
		c.vector(field, fieldName, 1)
		c.metadata(field, fieldMetadata)
		if field.offset(fieldEncoding) == 0 {
			views += inField
			continue
		}
		encoding := field.child(fieldEncoding)
		id := encoding.GetInt64Slot(slot(encodingID), 0)
		c.dictionaryViews[id] = max(c.dictionaryViews[id], inField)
	}
	return views
}

func (c *headerCheck) length(n int64) {
	if n < 0 || n > c.limit {
		c.fail(tooLarge(c.limit))
	}
}

func (c *headerCheck) batch(t flatTable, views int) {
	const nodeSize, bufferSize = 16, 16
	c.length(t.GetInt64Slot(slot(batchRows), 0))
	start, count := c.vector(t, batchNodes, nodeSize)
	for i := range flatbuffers.UOffsetT(count) {
		c.length(t.GetInt64(start + i*nodeSize)) // a node starts with the length of its array
	}
	start, count = c.vector(t, batchBufferCounts, flatbuffers.SizeInt64)
	if count < views {
		c.fail(errDamaged)
	}
	for i := range flatbuffers.UOffsetT(count) {
		buffers := t.GetInt64(start + i*flatbuffers.SizeInt64)
		if buffers < 0 || buffers > int64(len(t.Bytes)/bufferSize) {
			c.fail(errDamaged)
		}
	}
}
