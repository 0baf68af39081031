package zfp_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.org/root2h5/zfp"
)

func TestOrdinaryValuesMeetTheBound(t *testing.T) {
	forEachArray(t, [][]int{{2001}, {41, 43}, {13, 14, 15}, {9, 6, 7, 8}}, func(t *testing.T, typ zfp.Type, shape []int) {
		random := rand.New(rand.NewPCG(3, 4))
		noise := make([]float64, count(shape))
		for i := range noise {
			noise[i] = math.Ldexp(2*random.Float64()-1, 14)
		}
		modes := []zfp.Mode{zfp.Reversible(), zfp.Rate(1), zfp.Rate(12), zfp.Rate(28), zfp.Precision(5), zfp.Precision(26)}
		if isFloat(typ) {
			modes = append(modes, zfp.Accuracy(0.1), zfp.Accuracy(500))
		}
		for _, mode := range modes {
			for _, values := range [][]byte{wave(typ, shape), pack(typ, noise...)} {
				c := newCodec(t, typ, shape, mode)
				_, decoded := roundTrip(t, c, values)
				worst, ok := c.Check(values, decoded)
				assert.True(t, ok, "%v: error %g", mode, worst)
			}
		}
	})
}

func TestBoundIsWhereItIsDocumented(t *testing.T) {
	for _, test := range []struct {
		typ   zfp.Type
		mode  zfp.Mode
		bound float64
	}{
		{zfp.Float32, zfp.Accuracy(3), 2},
		{zfp.Int64, zfp.Accuracy(4), 4},
		{zfp.Float64, zfp.Accuracy(0), 0},
		{zfp.Float32, zfp.Precision(11), 1 << (10 - 11 + 4)},
		{zfp.Int32, zfp.Precision(29), 1 << (30 - 29 + 4)},
		{zfp.Float32, zfp.Rate(12), 1 << (10 - (48-9-3)/4 + 4)},
		{zfp.Int32, zfp.Reversible(), 0},
	} {
		c := newCodec(t, test.typ, []int{5}, test.mode)
		// The huge value is in another block, and must not loosen the bound of the first.
		original := pack(test.typ, 1000, 0, 0, 0, 1e9)
		for miss, want := range map[float64]bool{test.bound: true, test.bound + 1: false} {
			worst, ok := c.Check(original, pack(test.typ, 1000, -miss, 0, 0, 1e9))
			assert.Equal(t, miss, worst, "%+v", test)
			assert.Equal(t, want, ok, "%+v", test)
		}
	}
}

func TestCheckCatchesSilentFailures(t *testing.T) {
	for name, test := range map[string]struct {
		typ     zfp.Type
		mode    zfp.Mode
		numbers []float64
	}{
		"NaN":            {zfp.Float32, zfp.Rate(1), []float64{1, math.NaN(), 3, 4}},
		"Inf":            {zfp.Float64, zfp.Accuracy(1), []float64{1, math.Inf(-1), 3, 4}},
		"reversible NaN": {zfp.Float64, zfp.Reversible(), []float64{1, math.NaN(), 3, 4}},
		"huge range":     {zfp.Float32, zfp.Accuracy(0.1), []float64{1e30, 1, 2, 3}},
		"tiny values":    {zfp.Float32, zfp.Precision(20), []float64{1e-35, 2e-35, 3e-35, 4e-35}},
		"large integers": {zfp.Int32, zfp.Precision(20), []float64{math.MaxInt32, math.MaxInt32, math.MaxInt32, math.MaxInt32}},
	} {
		c, values := newCodec(t, test.typ, []int{4}, test.mode), pack(test.typ, test.numbers...)
		_, decoded := roundTrip(t, c, values)
		_, ok := c.Check(values, decoded)
		assert.False(t, ok, name)
	}
}

func TestCheckIsExact(t *testing.T) {
	c := newCodec(t, zfp.Int64, []int{1}, zfp.Accuracy(0.5))
	worst, ok := c.Check(le.AppendUint64(nil, 1<<60), le.AppendUint64(nil, 1<<60+1))
	assert.Equal(t, 1.0, worst)
	assert.False(t, ok)

	c = newCodec(t, zfp.Float32, []int{1}, zfp.Reversible())
	_, ok = c.Check(pack(zfp.Float32, 0), pack(zfp.Float32, math.Copysign(0, -1)))
	assert.False(t, ok, "the sign of zero")
	_, ok = c.Check(pack(zfp.Float32, 0), nil)
	assert.False(t, ok, "a missing value")
}
