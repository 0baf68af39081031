package hdf5io

import "math"

// Specification IV.A.1.b, "Version 2 Data Object Header Prefix", and IV.A.2.q,
// "The Object Header Continuation Message".

type messageType uint8

const (
	msgNil           messageType = 0x00
	msgDataspace     messageType = 0x01
	msgLinkInfo      messageType = 0x02
	msgDatatype      messageType = 0x03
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
	msgAttributeInfo messageType = 0x15
	msgRefCount      messageType = 0x16
	msgLastDefined   messageType = 0x18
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
)

// messages is the body of an object header, being encoded.
type messages []byte

// add appends a message, whose body is at most maxMessageSize bytes.
func (m *messages) add(kind messageType, body []byte) {
	b := append16(append(*m, byte(kind)), len(body))
	*m = append(append(b, 0), body...)
}

// appendPhaseChange appends limits under which libhdf5, when it edits the file,
// keeps links or attributes in the object header, where this package can read them.
func appendPhaseChange(b []byte) []byte {
	const maxCompact, minDense = math.MaxUint16, math.MaxUint16 - 1
	return append16(append16(b, maxCompact), minDense)
}

func appendHeader(b []byte, body messages) []byte {
	start, width := len(b), widthCode(len(body))
	b = append(append(b, "OHDR"...), 2, headerPhaseChange|width)
	b = appendPhaseChange(b)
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

// extent is a range of bytes in the file.
type extent struct{ address, size int64 }

// headerReader gathers the messages in the blocks of one object header.
type headerReader struct {
	file     *File
	flags    int
	messages header
	blocks   []extent // the continuation blocks found so far
}

func (f *File) readHeader(address int64) (header, error) {
	r := headerReader{file: f}
	err := r.readFirstBlock(address)
	seen, total := map[int64]bool{}, int64(0)
	for i := 0; err == nil && i < len(r.blocks); i++ {
		block := r.blocks[i]
		if total += block.size; seen[block.address] || total > f.size {
			err = malformed("continuation blocks overlap")
			break
		}
		seen[block.address] = true
		err = r.readBlock(block, "OCHK", 0)
	}
	return r.messages, at("object header", address, err)
}

func (r *headerReader) readFirstBlock(address int64) error {
	prefix, err := r.file.read(extent{address, min(maxHeaderPrefix, max(r.file.size-address, 1))})
	if err != nil {
		return err
	}
	if prefix[0] == 1 {
		return unsupported("object header version 1")
	}
	c := cursor{rest: prefix}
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
	used := len(prefix) - len(c.rest)
	return r.readBlock(extent{address, int64(used + size + checksumSize)}, "OHDR", used-len("OHDR"))
}

// readBlock reads a block in which skip bytes lie between the signature and the messages.
func (r *headerReader) readBlock(block extent, signature string, skip int) error {
	b, err := r.file.read(block)
	if err != nil {
		return err
	}
	if b, err = stripChecksum(b, lookup3); err != nil {
		return err
	}
	c := cursor{rest: b}
	c.signature(signature)
	c.take(skip)
	orderSize := 0
	if r.flags&headerCreationOrder != 0 {
		orderSize = 2
	}
	// A block may end in a gap too small for a message.
	for len(c.rest) >= 4+orderSize {
		kind, size, flags := messageType(c.u8()), c.u16(), c.u8()
		c.take(orderSize)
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
		return unsupported("shared header message")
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
