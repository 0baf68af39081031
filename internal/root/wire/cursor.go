package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
)

var errShort = errors.New("the data ends too early")

// Cursor reads big-endian values from part of a buffer. It keeps its first error, after which every read gives zero,
// so a decoder reads like the format and checks once.
type Cursor struct {
	buf             []byte
	start, pos, end int
	// origin is where buf[0] lay in the buffer that ROOT wrote. References are offsets into that buffer.
	origin  int
	err     error
	lessons []lesson
	graph   graph
	// doubt is the last value that may have been written in another way than it was read.
	doubt *doubt
	// observed, if not nil, takes what the decoders observe.
	observed *Facts
}

// NewCursor returns a cursor over all of buf.
func NewCursor(buf []byte) *Cursor { return &Cursor{buf: buf, end: len(buf)} }

// Reset points the cursor at buf[start:end] and clears its error. When ROOT wrote it, buf began at offset origin.
func (c *Cursor) Reset(buf []byte, start, end, origin int) {
	c.buf = buf
	c.start = start
	c.pos = start
	c.end = end
	c.origin = origin
	c.err = nil
}

// Err returns the first error.
func (c *Cursor) Err() error { return c.err }

// Left returns the number of unread bytes.
func (c *Cursor) Left() int { return c.end - c.pos }

func (c *Cursor) fail(err error) {
	if c.err == nil {
		c.err = err
	}
	c.pos = c.end
}

// Failf sets the error, unless there is one.
func (c *Cursor) Failf(format string, args ...any) {
	if c.err == nil {
		c.fail(fmt.Errorf(format, args...))
	}
}

// Take returns the next n bytes, which point into the buffer, or nil if there are fewer.
func (c *Cursor) Take(n int) []byte {
	if uint(n) > uint(c.end-c.pos) {
		c.fail(errShort)
		return nil
	}
	c.pos += n
	return c.buf[c.pos-n : c.pos]
}

// U8 reads one byte.
func (c *Cursor) U8() uint8 {
	if b := c.Take(1); b != nil {
		return b[0]
	}
	return 0
}

// U16 reads an unsigned 16-bit integer.
func (c *Cursor) U16() uint16 {
	if b := c.Take(2); b != nil {
		return binary.BigEndian.Uint16(b)
	}
	return 0
}

// U32 reads an unsigned 32-bit integer.
func (c *Cursor) U32() uint32 {
	if c.end-c.pos < 4 {
		c.fail(errShort)
		return 0
	}
	c.pos += 4
	return binary.BigEndian.Uint32(c.buf[c.pos-4:])
}

// I32 reads a signed 32-bit integer.
func (c *Cursor) I32() int { return int(int32(c.U32())) }

// Offset reads a file position, of 64 bits if wide and of 32 otherwise.
func (c *Cursor) Offset(wide bool) int64 {
	if wide {
		return int64(c.U32())<<32 | int64(c.U32())
	}
	return int64(c.U32())
}

// longText, as the length of a string, says that the true one follows.
const longText = 255

// Text reads a TString or std::string. It points into the buffer.
func (c *Cursor) Text() []byte {
	n := int(c.U8())
	if n == longText {
		n = c.I32()
	}
	return c.Take(n)
}

// Count reads a number of items, which cannot be negative.
func (c *Cursor) Count() int {
	n := c.I32()
	if n < 0 {
		c.Failf("a count of %d", n)
		return 0
	}
	return n
}

// ExpectEnd fails unless every byte has been read.
func (c *Cursor) ExpectEnd() {
	if c.pos != c.end {
		c.Failf("%d bytes are left over", c.end-c.pos)
	}
}
