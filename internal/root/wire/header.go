package wire

import "encoding/binary"

const (
	byteCountFlag  = 0x40000000
	memberwiseFlag = 0x4000
	noEnd          = -1
)

// header precedes most objects and containers: a byte count, which may be absent, and a version.
type header struct {
	end     int // where the value ends, or noEnd
	version int
}

// byteCount reads a byte count if one comes next, and returns where the counted bytes end.
func (c *Cursor) byteCount() int {
	if c.end-c.pos < 4 {
		return noEnd
	}
	word := binary.BigEndian.Uint32(c.buf[c.pos:])
	if word&byteCountFlag == 0 {
		return noEnd
	}
	c.pos += 4
	count := int(word &^ byteCountFlag)
	if count > c.end-c.pos {
		c.fail(errShort)
		return noEnd
	}
	return c.pos + count
}

// byteCountAt returns what byteCount would at a position, but neither moves the cursor nor fails.
func (c *Cursor) byteCountAt(pos int) int {
	left := c.end - pos - 4
	if left < 0 {
		return noEnd
	}
	word := binary.BigEndian.Uint32(c.buf[pos:])
	count := word &^ byteCountFlag
	if word&byteCountFlag == 0 || int64(count) > int64(left) {
		return noEnd
	}
	return pos + 4 + int(count)
}

func (c *Cursor) header() header {
	end := c.byteCount()
	return header{end: end, version: int(int16(c.U16()))}
}

// finish checks that a value was decoded without error and ended where its header said. Otherwise the site takes the
// blame, unless a site inside it has. Its values can then be kept as bytes, because the byte count says where they end.
func (c *Cursor) finish(h header, at site) {
	if h.end != noEnd && (c.pos != h.end || c.err != nil) {
		c.mismatch(h, at)
	}
}

func (c *Cursor) mismatch(h header, at site) {
	if c.pos > h.end {
		c.Failf("%d bytes fewer are stored than described", c.pos-h.end)
	}
	c.Failf("%d bytes more are stored than described", h.end-c.pos)
	c.Blame(string(at))
}
