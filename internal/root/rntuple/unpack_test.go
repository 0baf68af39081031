package rntuple

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/internal/codec/simd"
	"example.org/root2h5/schema"
)

func halfValue(bits int) float64 {
	sign, exponent, fraction := 1-2*float64(bits>>15), bits>>10&31, float64(bits&1023)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 31:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return sign * math.Inf(1)
	}
	return math.NaN()
}

func TestEveryHalfFloat(t *testing.T) {
	const count = 1 << 16
	var halves []byte
	for bits := range count {
		halves = le.AppendUint16(halves, uint16(bits))
	}
	planes := make([]byte, len(halves))
	simd.Shuffle(planes, halves, 2)
	for code, page := range map[int][]byte{0x0b: halves, 0x17: planes} {
		p, floats := physicalColumn{bits: 16, encoding: findEncoding(code, 16)}, make([]byte, 4*count)
		require.NoError(t, p.decode(floats, page, schema.Float32))
		for bits := range count {
			want, got := halfValue(bits), float64(math.Float32frombits(le.Uint32(floats[4*bits:])))
			if math.Float64bits(want) != math.Float64bits(got) && (!math.IsNaN(want) || !math.IsNaN(got)) {
				t.Fatalf("%#04x is %v, not %v", bits, got, want)
			}
		}
	}
}

func TestIntegersChangeKindOnlyIfTheyFit(t *testing.T) {
	for _, c := range []struct {
		from, to    schema.Kind
		value, want any // want is nil if the value does not fit
	}{
		{schema.Int16, schema.Int64, -300, -300},
		{schema.Int64, schema.Int8, -128, -128},
		{schema.Uint32, schema.Uint64, uint32(math.MaxUint32), uint32(math.MaxUint32)},
		{schema.Bool, schema.Int32, true, 1},
		{schema.Int16, schema.Bool, 256, true},
		{schema.Int16, schema.Int8, 128, nil},
		{schema.Int8, schema.Uint8, -1, nil},
		{schema.Int8, schema.Uint64, -1, nil},
		{schema.Uint64, schema.Int64, uint64(1 << 63), nil},
	} {
		got := make([]byte, c.to.Size())
		err := convert(got, c.to, eventstest.ColumnOf(schema.Of(c.from), c.value).Data, c.from)
		if c.want == nil {
			require.ErrorContains(t, err, "does not fit", c)
			continue
		}
		require.NoError(t, err)
		assert.Equal(t, eventstest.ColumnOf(schema.Of(c.to), c.want).Data, got, c)
	}
}
