package wire

import (
	"encoding/binary"
	"math"
	"strconv"
	"strings"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// packedFloat decodes Double32_t and Float16_t, which have three forms: an integer that spans a range, a float with
// a shortened mantissa, and (Double32_t only) a whole float. A comment such as "[0,2*pi,12]" chooses.
type packedFloat struct {
	count    int // numbers in one value
	isDouble bool
	// low and factor map an integer onto the range, when factor is not 0.
	low, factor float64
	// mantissa is the number of bits kept, or 0 for a whole float.
	mantissa int
}

const defaultFloat16Mantissa = 12

func newPackedFloat(t *schema.Type, title string) *packedFloat {
	d := &packedFloat{count: t.Count(), isDouble: t.Kind == schema.Float64}
	low, high, bits := parseRange(title)
	switch {
	case low < high:
		d.low = low
		d.factor = float64(min(uint64(1)<<bits, math.MaxUint32)) / (high - low)
	case bits < 15:
		d.mantissa = bits
	case 1 <= low && low < 23:
		d.mantissa = int(low) // ROOT keeps the bit count in the lower bound, and takes whatever it finds there
	case !d.isDouble:
		d.mantissa = defaultFloat16Mantissa
	}
	return d
}

// parseRange looks for a range in the first brackets of a comment or, as those may name a counter, in the second.
func parseRange(title string) (low, high float64, bits int) {
	bits = 32
	brackets := strings.Split(title, "[")
	for _, bracket := range brackets[1:min(3, len(brackets))] {
		inside, _, closed := strings.Cut(bracket, "]")
		parts := strings.Split(strings.ToLower(strings.ReplaceAll(inside, " ", "")), ",")
		if !closed || len(parts) < 2 {
			continue
		}
		if len(parts) > 2 {
			if n := int(leadingNumber(parts[2])); 2 <= n && n <= 32 {
				bits = n
			}
		}
		return parseBound(parts[0]), parseBound(parts[1]), bits
	}
	return 0, 0, bits
}

func parseBound(text string) float64 {
	if !strings.Contains(text, "pi") {
		return leadingNumber(text)
	}
	bound := math.Pi
	switch {
	case strings.Contains(text, "2pi"), strings.Contains(text, "2*pi"), strings.Contains(text, "twopi"):
		bound *= 2
	case strings.Contains(text, "pi/2"):
		bound /= 2
	case strings.Contains(text, "pi/4"):
		bound /= 4
	}
	if strings.Contains(text, "-") {
		return -bound
	}
	return bound
}

// leadingNumber reads as much of text as is a number, as C's scanf does: "1.5f" is 1.5.
func leadingNumber(text string) float64 {
	const longestNumber = 64
	for end := min(len(text), longestNumber); end > 0; end-- {
		if x, err := strconv.ParseFloat(text[:end], 64); err == nil {
			return x
		}
	}
	return 0
}

func (d *packedFloat) wireSize() int {
	if d.mantissa != 0 {
		return 3
	}
	return 4
}

func (d *packedFloat) Decode(c *Cursor, col *events.Column, n int) {
	if n > c.Left() {
		c.fail(errShort)
		return
	}
	size := d.wireSize()
	src := c.Take(n * d.count * size)
	n = len(src) / size
	if d.isDouble {
		dst := col.Grow(8 * n)
		for i := range n {
			binary.LittleEndian.PutUint64(dst[8*i:], math.Float64bits(d.unpack(src[size*i:])))
		}
		return
	}
	dst := col.Grow(4 * n)
	for i := range n {
		binary.LittleEndian.PutUint32(dst[4*i:], math.Float32bits(float32(d.unpack(src[size*i:]))))
	}
}

func (d *packedFloat) unpack(src []byte) float64 {
	switch {
	case d.factor != 0:
		return float64(binary.BigEndian.Uint32(src))/d.factor + d.low
	case d.mantissa == 0:
		return float64(math.Float32frombits(binary.BigEndian.Uint32(src)))
	}
	exponent := uint32(src[0])
	rest := uint32(binary.BigEndian.Uint16(src[1:]))
	signBit := uint32(1) << (d.mantissa + 1)
	x := float64(math.Float32frombits(exponent<<23 | rest&(signBit-1)<<(23-d.mantissa)))
	if rest&signBit != 0 {
		return -x
	}
	return x
}
