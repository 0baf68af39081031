package zfp

import "math"

// A header is the letters "zfp", the codec version, 52 bits for the array and 12 or 64 for the mode.
const (
	magic        = 'z' | 'f'<<8 | 'p'<<16
	codecVersion = 5

	// The 12 bits of a short mode count through these ranges.
	shortModeBits  = 12
	firstPrecision = 2048 // rates come before
	reversibleCode = firstPrecision + 128
	firstAccuracy  = reversibleCode + 1
	longModeCode   = 1<<shortModeBits - 1

	longExponentBias = 16495
)

// sideBits is the room that a header has for each side.
func sideBits(dims int) int { return 48 / dims }

// EncodeWithHeader is Encode with a header in front, from which the codec can be recovered.
func (c *Codec) EncodeWithHeader(dst, values []byte) ([]byte, error) {
	w := &bitWriter{out: dst}
	c.writeHeader(w)
	return c.encode(w, values)
}

// ParseHeader returns the codec of a stream that begins with a header, in any mode,
// zfp's expert mode included.
func ParseHeader(stream []byte) (*Codec, error) { return readHeader(&bitReader{in: stream}) }

// DecodeWithHeader is [Codec.Decode] for a stream that begins with a header.
func DecodeWithHeader(dst, stream []byte) ([]byte, error) {
	r := &bitReader{in: stream}
	c, err := readHeader(r)
	if err != nil {
		return nil, err
	}
	return c.decode(dst, r)
}

func (c *Codec) writeHeader(w *bitWriter) {
	w.write(magic, 24)
	w.write(codecVersion, 8)
	w.write(uint64(c.typ-1), 2)
	w.write(uint64(c.grid.dims-1), 2)
	for _, side := range c.grid.sides[:c.grid.dims] {
		w.write(uint64(side-1), sideBits(c.grid.dims))
	}
	writeLimits(w, c.limits)
}

func readHeader(r *bitReader) (*Codec, error) {
	if r.read(24) != magic {
		return nil, malformed("no header")
	}
	version := r.read(8)
	c := &Codec{typ: Type(r.read(2) + 1)}
	c.grid.dims = int(r.read(2) + 1)
	size := uint64(c.typ.Size())
	for axis := range c.grid.dims {
		side := r.read(sideBits(c.grid.dims)) + 1
		c.grid.sides[axis] = int(side)
		size *= side
	}
	c.limits = readLimits(r)
	switch {
	case r.overran():
		return nil, malformed("the header ends early")
	case version != codecVersion:
		return nil, unsupported("codec version %d", version)
	case size > math.MaxInt:
		return nil, unsupported("an array of %d bytes", size)
	}
	if err := c.limits.validate(c.typ); err != nil {
		return nil, err
	}
	return c, nil
}

func writeLimits(w *bitWriter, l limits) {
	code := shortCode(l)
	w.write(uint64(code), shortModeBits)
	if code == longModeCode {
		w.write(uint64(l.minBits-1), 15)
		w.write(uint64(l.maxBits-1), 15)
		w.write(uint64(l.maxPlanes-1), 7)
		w.write(uint64(l.minExponent+longExponentBias), 15)
	}
}

// shortCode returns longModeCode for limits that have no shorter form.
func shortCode(l limits) int {
	switch {
	case l == unlimited:
		return longModeCode
	case l == unlimited.withBits(l.maxBits) && l.maxBits <= firstPrecision:
		return l.maxBits - 1
	case l == unlimited.withPlanes(l.maxPlanes):
		return firstPrecision + l.maxPlanes - 1
	case l != unlimited.withExponent(l.minExponent):
		return longModeCode
	case l.reversible():
		return reversibleCode
	}
	return min(firstAccuracy+l.minExponent-leastExponent, longModeCode)
}

func readLimits(r *bitReader) limits {
	code := int(r.read(shortModeBits))
	switch {
	case code < firstPrecision:
		return unlimited.withBits(code + 1)
	case code < reversibleCode:
		return unlimited.withPlanes(code - firstPrecision + 1)
	case code == reversibleCode:
		return unlimited.withExponent(leastExponent - 1)
	case code < longModeCode:
		return unlimited.withExponent(code - firstAccuracy + leastExponent)
	}
	return limits{
		minBits:     int(r.read(15)) + 1,
		maxBits:     int(r.read(15)) + 1,
		maxPlanes:   int(r.read(7)) + 1,
		minExponent: int(r.read(15)) - longExponentBias,
	}
}
