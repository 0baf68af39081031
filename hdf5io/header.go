package hdf5io

import (
	"math"
	"slices"
)

// Specification IV.A.1, "Data Object Header Prefix", and IV.A.2.q,
// "The Object Header Continuation Message". Version 2 is written.

type messageType uint16

const (
	msgNil           messageType = 0x00
	msgDataspace     messageType = 0x01
	msgLinkInfo      messageType = 0x02
	msgDatatype      messageType = 0x03
	msgOldFillValue  messageType = 0x04
	msgFillValue     messageType = 0x05
	msgLink          messageType = 0x06
	msgExternalFiles messageType = 0x07
	msgLayout        messageType = 0x08
	msgGroupInfo     messageType = 0x0a
	msgPipeline      messageType = 0x0b
	msgAttribute     messageType = 0x0c
	msgContinuation  messageType = 0x10
	msgSymbolTable   messageType = 0x11
	msgBTreeK        messageType = 0x13
	msgDriverInfo    messageType = 0x14
	msgAttributeInfo messageType = 0x15
	msgRefCount      messageType = 0x16
	msgCacheImage    messageType = 0x18 // as libhdf5 numbers it, whose file space info is 0x17
	msgLastDefined               = msgCacheImage
)

const (
	headerWidthMask     = 0x03
	headerCreationOrder = 0x04
	headerPhaseChange   = 0x10
	headerTimes         = 0x20

	messageShared   = 0x02
	messageRequired = 0x80

	maxMessageSize  = math.MaxUint16
	maxHeaderPrefix = 34
	oldHeaderPrefix = 16
)

// messages is the body of an object header, being encoded.
type messages []byte

// add appends a message, whose body is at most maxMessageSize bytes.
func (m *messages) add(kind messageType, body []byte) {
	const usualHeader = 256
	b := append16(append(slices.Grow(*m, max(0, usualHeader-len(*m))), byte(kind)), len(body))
	*m = append(append(b, 0), body...)
}

// appendHeader never sets headerPhaseChange, since pyfive and jsfive refuse a header with that flag.
func appendHeader(b []byte, body messages) []byte {
	start := len(b)
	width := widthCode(len(body))
	b = append(append(b, "OHDR"...), 2, width)
	b = appendSized(b, len(body), width)
	return appendChecksum(append(b, body...), start)
}

type message struct {
	kind messageType
	body []byte
}

// header is a decoded object header: its messages in stored order.
type header []message

// find returns a cursor on the first message of a kind.
func (h header) find(kind messageType) (*cursor, bool) {
	for _, m := range h {
		if m.kind == kind {
			return &cursor{rest: m.body}, true
		}
	}
	return &cursor{err: malformed("no header message of type %d", kind)}, false
}

// headerReader gathers the messages in the blocks of one object header.
type headerReader struct {
	structure
	old      bool // version 1, which has no signatures or checksums
	flags    int
	messages header
	blocks   []extent // the continuation blocks found so far
}

func (f *File) readHeader(address int64) (header, error) {
	r := headerReader{structure: f.structure()}
	err := r.readFirstBlock(address)
	for i := 0; err == nil && i < len(r.blocks); i++ {
		if r.old {
			err = r.readOldBlock(r.blocks[i])
		} else {
			err = r.readBlock(r.blocks[i], "OCHK", 0)
		}
		// A cycle would otherwise go on until it had read as much as the file holds.
		if i > 0 && r.blocks[i] == r.blocks[i/2] {
			err = malformed("continuation blocks form a cycle")
		}
	}
	return r.messages, at("object header", address, err)
}

func (r *headerReader) readFirstBlock(address int64) error {
	c := newCursor(r.file.readUpTo(address, maxHeaderPrefix))
	prefixSize := len(c.rest)
	r.old = prefixSize >= oldHeaderPrefix && c.rest[0] == 1
	if r.old {
		c.take(8) // the version, and the counts of messages and of links
		return r.readOldBlock(extent{address + oldHeaderPrefix, int64(c.u32())})
	}
	c.signature("OHDR")
	c.version("object header", 2, 2)
	r.flags = c.u8()
	if r.flags&headerTimes != 0 {
		c.take(16)
	}
	if r.flags&headerPhaseChange != 0 {
		c.take(4)
	}
	size := c.sized(r.flags & headerWidthMask)
	if c.err != nil {
		return c.err
	}
	used := prefixSize - len(c.rest)
	return r.readBlock(extent{address, int64(used + size + checksumSize)}, "OHDR", used-len("OHDR"))
}

// readBlock reads a block in which skip bytes lie between the signature and the messages.
func (r *headerReader) readBlock(block extent, signature string, skip int) error {
	c := r.checked(block, signature)
	c.take(skip)
	orderSize := 0
	if r.flags&headerCreationOrder != 0 {
		orderSize = 2
	}
	return r.decodeMessages(&c, 1, orderSize)
}

func (r *headerReader) readOldBlock(block extent) error {
	c := r.cursor(block)
	return r.decodeMessages(&c, 2, 3)
}

// decodeMessages decodes messages that have a type of typeSize bytes, and spare bytes before the body.
func (r *headerReader) decodeMessages(c *cursor, typeSize, spare int) error {
	// A block may end in a gap too small for a message.
	for len(c.rest) >= typeSize+3+spare {
		kind := messageType(c.number(typeSize))
		size := c.u16()
		flags := c.u8()
		c.take(spare)
		if err := r.accept(message{kind, c.take(size)}, flags); err != nil {
			c.fail(err)
		}
	}
	return c.err
}

func (r *headerReader) accept(m message, flags int) error {
	switch {
	case m.kind == msgNil:
	case flags&messageShared != 0:
		return errSharedMessage
	case m.kind > msgLastDefined && flags&messageRequired != 0:
		return unsupported("header message of type %d", m.kind)
	case m.kind == msgContinuation:
		c := cursor{rest: m.body}
		r.blocks = append(r.blocks, extent{c.i64(), c.i64()})
		return c.err
	default:
		r.messages = append(r.messages, m)
	}
	return nil
}
