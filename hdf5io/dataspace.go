package hdf5io

import (
	"math"
	"slices"
)

// Specification IV.A.2.b, "The Dataspace Message".

const (
	maxRank = 32

	spaceScalar = 0
	spaceSimple = 1
	spaceNull   = 2

	spaceHasLimits = 0x01
	spacePermuted  = 0x02
)

// appendDataspace encodes a shape, which is empty for a scalar. If it grows, its first axis is unlimited.
func appendDataspace(b []byte, shape []int64, grows bool) []byte {
	flags := byte(0)
	kind := byte(spaceSimple)
	lengths := shape
	if len(shape) == 0 {
		kind = spaceScalar
	} else if grows {
		flags = spaceHasLimits
		lengths = slices.Concat(shape, []int64{undefined}, shape[1:])
	}
	b = append(b, 2, byte(len(shape)), flags, kind)
	for _, n := range lengths {
		b = append64(b, n)
	}
	return b
}

func decodeDataspace(c *cursor) []int64 {
	version := c.version("dataspace", 1, 2)
	rank := c.u8()
	flags := c.u8()
	kind := c.u8()
	switch {
	case version == 1 && flags&spacePermuted != 0:
		c.fail(unsupported("dataspace with permuted axes"))
	case version == 1:
		c.take(4) // reserved, as is the kind
	case kind == spaceNull:
		c.fail(unsupported("null dataspace"))
	case kind > spaceNull:
		c.fail(unsupported("dataspace of type %d", kind))
	}
	if rank > maxRank {
		c.fail(malformed("%d dimensions", rank))
	}
	var shape []int64
	for range rank {
		shape = append(shape, c.i64())
	}
	return shape
}

// byteSize returns the size of an array, unless a length is negative or those other than 0 overflow.
func byteSize(t Datatype, shape []int64) (size int64, ok bool) {
	size = int64(t.size)
	for _, n := range shape {
		if n < 0 || n > 0 && size > math.MaxInt64/n {
			return 0, false
		}
		size *= max(n, 1)
	}
	if slices.Contains(shape, 0) {
		return 0, true
	}
	return size, true
}
