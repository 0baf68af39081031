package zfp_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	_ "example.org/root2h5/internal/testing/seeded"
	"example.org/root2h5/zfp"
)

var (
	le    = binary.LittleEndian
	types = []zfp.Type{zfp.Int32, zfp.Int64, zfp.Float32, zfp.Float64}
)

func isFloat(typ zfp.Type) bool { return typ == zfp.Float32 || typ == zfp.Float64 }

func newCodec(t require.TestingT, typ zfp.Type, shape []int, mode zfp.Mode) *zfp.Codec {
	c, err := zfp.New(typ, shape, mode)
	require.NoError(t, err)
	return c
}

func roundTrip(t require.TestingT, c *zfp.Codec, values []byte) (stream, decoded []byte) {
	stream, err := c.Encode(nil, values)
	require.NoError(t, err)
	decoded, err = c.Decode(nil, stream)
	require.NoError(t, err)
	return stream, decoded
}

func pack(typ zfp.Type, numbers ...float64) []byte {
	var values []byte
	for _, v := range numbers {
		switch typ {
		case zfp.Int32:
			values = le.AppendUint32(values, uint32(int64(v)))
		case zfp.Int64:
			values = le.AppendUint64(values, uint64(int64(v)))
		case zfp.Float32:
			values = le.AppendUint32(values, math.Float32bits(float32(v)))
		case zfp.Float64:
			values = le.AppendUint64(values, math.Float64bits(v))
		}
	}
	return values
}

func count(shape []int) int {
	n := 1
	for _, side := range shape {
		n *= side
	}
	return n
}

// wave returns a smooth curve with a little noise.
func wave(typ zfp.Type, shape []int) []byte {
	random := rand.New(rand.NewPCG(1, 2))
	numbers := make([]float64, count(shape))
	for i := range numbers {
		numbers[i] = 1000*math.Sin(float64(i)/50) + random.NormFloat64()
	}
	return pack(typ, numbers...)
}

// awkward returns values whose character changes with every four steps along the slowest side,
// so that each kind fills whole blocks.
func awkward(typ zfp.Type, shape []int) []byte {
	random := rand.New(rand.NewPCG(uint64(typ), uint64(len(shape))))
	lowest, highest := 0, 8*typ.Size()-2
	switch typ {
	case zfp.Float32:
		lowest, highest = -149, 128
	case zfp.Float64:
		lowest, highest = -1074, 1024
	}
	below := func(exponent int) float64 { return math.Ldexp(2*random.Float64()-1, exponent) }
	oneOf := func(v ...float64) float64 { return v[random.IntN(len(v))] }
	kinds := []func(i int) float64{
		func(i int) float64 { return 1000 * math.Sin(float64(i)/50) },
		func(int) float64 { return 0 },
		func(int) float64 { return 7 },
		func(int) float64 { return float64(random.IntN(200) - 100) },
		func(i int) float64 { return float64(1 - i%2*2) },
		func(int) float64 { return oneOf(0, 0, 0, 0, 0, 0, below(5)) },
		func(int) float64 { return below(lowest + random.IntN(highest-lowest)) },
		func(int) float64 { return below(highest) },
		func(int) float64 { return below(lowest + 10) },
		func(int) float64 { return below(lowest + 26) },
		func(int) float64 { return oneOf(0, math.Copysign(0, -1)) },
		func(int) float64 { return below(20) },
	}
	if isFloat(typ) {
		// Below this exponent the scale to fixed point overflows.
		edge := 8*typ.Size() - 1 - highest
		kinds = append(kinds,
			func(int) float64 { return below(edge) },
			func(int) float64 { return below(edge - 1) },
			func(int) float64 { return math.NaN() },
			func(int) float64 { return oneOf(math.NaN(), below(3), below(3)) },
			func(int) float64 { return oneOf(math.Inf(1), math.Inf(-1), below(3), below(0)) },
		)
	}
	var values []byte
	for i := range count(shape) {
		if kind := i / (4 * count(shape[1:])) % (len(kinds) + 1); kind < len(kinds) {
			values = append(values, pack(typ, kinds[kind](i))...)
		} else {
			values = le.AppendUint64(values, random.Uint64())[:len(values)+typ.Size()]
		}
	}
	return values
}

func forEachArray(t *testing.T, shapes [][]int, test func(t *testing.T, typ zfp.Type, shape []int)) {
	for _, typ := range types {
		for _, shape := range shapes {
			t.Run(fmt.Sprint(typ, shape), func(t *testing.T) { test(t, typ, shape) })
		}
	}
}
