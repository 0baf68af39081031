package hdf5io

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// undefined is the address of nothing, and the length of an unlimited axis.
const undefined = -1

var le = binary.LittleEndian

func append16(b []byte, v int) []byte   { return le.AppendUint16(b, uint16(v)) }
func append32(b []byte, v int) []byte   { return le.AppendUint32(b, uint32(v)) }
func append64(b []byte, v int64) []byte { return le.AppendUint64(b, uint64(v)) }

// widthCode returns the least c for which n fits in 1<<c bytes.
func widthCode(n int) byte {
	return byte(bits.Len(uint(max(bits.Len(uint(n))-1, 0) / 8)))
}

// appendSized appends n in 1<<code bytes.
func appendSized(b []byte, n int, code byte) []byte {
	return append64(b, int64(n))[:len(b)+1<<code]
}

func padTo8(n int) int { return (n + 7) &^ 7 }

// cursor decodes a structure field by field. It keeps its first error, after which fields read as zero.
type cursor struct {
	rest []byte
	err  error
}

// newCursor takes the results of a read.
func newCursor(b []byte, err error) cursor {
	if err != nil {
		return cursor{err: err}
	}
	return cursor{rest: b}
}

func (c *cursor) fail(err error) {
	if c.err == nil {
		c.err = err
	}
	c.rest = nil
}

// take returns the next n bytes, or nil if there are fewer.
func (c *cursor) take(n int) []byte {
	if n < 0 || n > len(c.rest) {
		c.fail(malformed("a field of %d bytes where %d are left", n, len(c.rest)))
		return nil
	}
	field := c.rest[:n:n]
	c.rest = c.rest[n:]
	return field
}

func (c *cursor) number(width int) int64 {
	var field [8]byte
	copy(field[:], c.take(width))
	return int64(le.Uint64(field[:]))
}

func (c *cursor) u8() int    { return int(c.number(1)) }
func (c *cursor) u16() int   { return int(c.number(2)) }
func (c *cursor) u32() int   { return int(c.number(4)) }
func (c *cursor) i64() int64 { return c.number(8) }

// sized reads a length of 1<<code bytes.
func (c *cursor) sized(code int) int { return int(c.number(1 << code)) }

// cString reads text up to and including a NUL.
func (c *cursor) cString() string {
	text := c.take(bytes.IndexByte(c.rest, 0))
	c.take(1)
	return string(text)
}

func (c *cursor) signature(want string) {
	if string(c.take(len(want))) != want {
		c.fail(malformed("no %q signature", want))
	}
}

// version reads the version of a structure, which must be from lowest to highest.
func (c *cursor) version(structure string, lowest, highest int) int {
	v := c.u8()
	if v < lowest || v > highest {
		c.fail(unsupported("%s version %d", structure, v))
	}
	return v
}
