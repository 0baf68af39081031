package zfp

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"
)

// FilterID is the number under which HDF5 knows the H5Z-ZFP plugin.
const FilterID = 32013

// filterVersions opens the filter's parameters: zfp 1.0.0, the codec, and H5Z-ZFP 1.1.0.
const filterVersions = 0x1000<<16 | codecVersion<<12 | 0x110

// ForChunk returns the codec that the plugin uses for HDF5 chunks of a shape.
// Sides of 1 are left out, and 1 to 4 others must remain.
func ForChunk(t Type, chunk []int, mode Mode) (*Codec, error) {
	shape := slices.DeleteFunc(slices.Clone(chunk), func(side int) bool { return side == 1 })
	if len(shape) < 1 || len(shape) > maxDims {
		return nil, fmt.Errorf("zfp: chunk %v has %d sides above 1, not 1 to %d", chunk, len(shape), maxDims)
	}
	return New(t, shape, mode)
}

// CDValues returns the filter's parameters as the plugin stores them in a file: its versions,
// then a header. They are not the ones that a program passes to H5Pset_filter.
func (c *Codec) CDValues() []uint32 {
	var w bitWriter
	c.writeHeader(&w)
	w.pad(-w.position() & 31)
	values := []uint32{filterVersions}
	for quad := range slices.Chunk(w.finish(), 4) {
		values = append(values, le.Uint32(quad))
	}
	return values
}

// ParseCDValues returns the codec for a filter's stored parameters, and whether a big-endian
// machine wrote them. Streams have no byte order, so the codec decodes to little-endian values
// either way, but such a writer's dataset has a big-endian type: swap the values to match it.
func ParseCDValues(values []uint32) (c *Codec, bigEndian bool, err error) {
	if len(values) < 2 {
		return nil, false, malformed("%d filter parameters hold no header", len(values))
	}
	// The plugin reads the header's bytes as integers of its own machine.
	var order binary.AppendByteOrder = le
	bigEndian = bits.ReverseBytes32(values[1])&0xffffff == magic
	if bigEndian {
		order = binary.BigEndian
	}
	var header []byte
	for _, v := range values[1:] {
		header = order.AppendUint32(header, v)
	}
	c, err = ParseHeader(header)
	return c, bigEndian, err
}
