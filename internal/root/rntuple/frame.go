package rntuple

import (
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"math"
)

var le = binary.LittleEndian

var errShort = errors.New("a frame is shorter than its contents")

// frame reads the contents of an envelope or of a frame in it ("Basic Types", "Frames"). All frames of an envelope
// share its first error, after which every read gives zero.
type frame struct {
	data []byte
	err  *error
}

func (f *frame) fail(err error) {
	if *f.err == nil {
		*f.err = err
	}
}

// take returns the next n bytes, or nil if there are fewer.
func (f *frame) take(n int64) []byte {
	if n < 0 || n > int64(len(f.data)) {
		f.fail(errShort)
	}
	if *f.err != nil {
		return nil
	}
	taken := f.data[:n]
	f.data = f.data[n:]
	return taken
}

func (f *frame) unsigned(size int64) uint64 {
	var word [8]byte
	copy(word[:], f.take(size))
	return le.Uint64(word[:])
}

func (f *frame) u16() int     { return int(f.unsigned(2)) }
func (f *frame) u32() int64   { return int64(f.unsigned(4)) }
func (f *frame) i32() int64   { return int64(int32(f.unsigned(4))) }
func (f *frame) u64() uint64  { return f.unsigned(8) }
func (f *frame) i64() int64   { return int64(f.u64()) }
func (f *frame) f64() float64 { return math.Float64frombits(f.u64()) }
func (f *frame) text() string { return string(f.take(f.u32())) }

// A frame's size counts itself, and is negative for a list.
const frameSizeSize = 8

func (f *frame) record() frame { return frame{f.take(f.i64() - frameSizeSize), f.err} }

// list returns the contents of a list frame and the number of its items, which each take at least 8 bytes.
func (f *frame) list() (items frame, count int) {
	items = frame{f.take(-f.i64() - frameSizeSize), f.err}
	n := items.u32()
	if n > int64(len(items.data))/8 {
		f.fail(errShort)
		return items, 0
	}
	return items, int(n)
}

// records yields the items of a list frame of record frames.
func (f *frame) records() iter.Seq[frame] {
	return func(yield func(frame) bool) {
		items, count := f.list()
		for range count {
			if item := items.record(); *f.err != nil || !yield(item) {
				return
			}
		}
	}
}

// locator is the place of a blob in the file ("Locators and Envelope Links").
type locator struct{ at, stored int64 }

// extent returns the bytes that the blob takes, with its checksum if it is sealed.
func (l locator) extent(sealed bool) int64 {
	if sealed {
		return l.stored + checksumSize
	}
	return l.stored
}

func (f *frame) locator() locator {
	const large, headSize = 1, 4
	head := f.i32()
	if head >= 0 {
		return locator{stored: head, at: f.i64()}
	}
	payload := frame{f.take(-head&0xffff - headSize), f.err}
	if kind := -head >> 24; kind != large {
		f.fail(fmt.Errorf("a locator of type %d, which leads outside the file: %w", kind, errors.ErrUnsupported))
	}
	return locator{stored: payload.i64(), at: payload.i64()}
}

// link is the place of an envelope, and its uncompressed size.
type link struct {
	locator
	size int64
}

func (f *frame) link() link { return link{size: f.i64(), locator: f.locator()} }
