package hdf5io

// Specification IV.A.2.i, "The Data Layout Message", version 3.

const (
	layoutCompact    = 0
	layoutContiguous = 1
	layoutChunked    = 2
)

// layout says where the elements of a dataset are.
type layout struct {
	class int
	data  []byte  // compact: the elements
	place extent  // contiguous: the elements; chunked: the address of the B-tree
	chunk []int64 // chunked: the shape of a chunk, then the size of an element
}

func (l layout) encode() []byte {
	b := []byte{3, byte(l.class)}
	switch l.class {
	case layoutCompact:
		return append(append16(b, len(l.data)), l.data...)
	case layoutContiguous:
		return append64(append64(b, l.place.address), l.place.size)
	}
	b = append64(append(b, byte(len(l.chunk))), l.place.address)
	for _, n := range l.chunk {
		b = append32(b, int(n))
	}
	return b
}

func decodeLayout(c *cursor) layout {
	version := c.version("data layout", 3, 4)
	l := layout{class: c.u8()}
	switch {
	case l.class == layoutCompact:
		l.data = c.take(c.u16())
	case l.class == layoutContiguous:
		l.place = extent{c.i64(), c.i64()}
	case l.class == layoutChunked && version == 3:
		l.chunk = make([]int64, c.u8())
		l.place.address = c.i64()
		for i := range l.chunk {
			l.chunk[i] = int64(c.u32())
		}
	case l.class == layoutChunked:
		c.fail(unsupported("chunk index of the HDF5 1.10 format (data layout version 4)"))
	default:
		c.fail(unsupported("virtual dataset"))
	}
	return l
}
