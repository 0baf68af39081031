package wire

import (
	"encoding/binary"
	"fmt"
	"slices"
)

// writer appends big-endian values to what ROOT would call one buffer. Like a [Cursor], it keeps its first error.
type writer struct {
	buf []byte
	// origin is where the buffer starts in buf. References count from there.
	origin int
	err    error
	graph  writtenGraph
	// companions is set while a list that has them is written.
	companions companions
}

func (w *writer) failf(format string, args ...any) {
	if w.err == nil {
		w.err = fmt.Errorf(format, args...)
	}
}

// grow lengthens the buffer by n bytes and returns them, for the caller to fill.
func (w *writer) grow(n int) []byte {
	old := len(w.buf)
	w.buf = slices.Grow(w.buf, n)[:old+n]
	return w.buf[old:]
}

func (w *writer) bytes(b []byte) { w.buf = append(w.buf, b...) }
func (w *writer) u8(v uint8)     { w.buf = append(w.buf, v) }
func (w *writer) u16(v uint16)   { w.buf = binary.BigEndian.AppendUint16(w.buf, v) }
func (w *writer) u32(v uint32)   { w.buf = binary.BigEndian.AppendUint32(w.buf, v) }

// count writes a number of items or bytes.
func (w *writer) count(n int) {
	if n != int(int32(n)) {
		w.failf("%d items are more than ROOT can count", n)
	}
	w.u32(uint32(n))
}

// text writes a TString or std::string.
func (w *writer) text(b []byte) {
	w.u8(uint8(min(len(b), longText)))
	if len(b) >= longText {
		w.count(len(b))
	}
	w.bytes(b)
}

// open leaves room for a byte count, and returns where that is.
func (w *writer) open() int {
	w.u32(0)
	return len(w.buf) - 4
}

// header starts a value that has a byte count and a version.
func (w *writer) header(version uint16) int {
	start := w.open()
	w.u16(version)
	return start
}

// close fills in the byte count at start.
func (w *writer) close(start int) {
	n := len(w.buf) - start - 4
	if n >= byteCountFlag-1 {
		w.failf("a value of %d bytes is more than ROOT can count", n)
	}
	binary.BigEndian.PutUint32(w.buf[start:], uint32(n)|byteCountFlag)
}
