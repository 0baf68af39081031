package layout

import (
	"math"
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"example.org/root2h5/schema"
)

func round32(x uint32, keep int) uint32 {
	data := le.AppendUint32(nil, x)
	roundFloats(data, data, schema.Float32, keep)
	return le.Uint32(data)
}

func round64(x uint64, keep int) uint64 {
	data := le.AppendUint64(nil, x)
	roundFloats(data, data, schema.Float64, keep)
	return le.Uint64(data)
}

func TestRoundingEqualsThatOfBigFloats(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		keep := rapid.IntRange(1, 52).Draw(t, "keep")
		exact := func(x float64) *big.Float { return new(big.Float).SetPrec(uint(keep + 1)).SetFloat64(x) }
		sign := rapid.SampledFrom([]float64{-1, 1}).Draw(t, "sign")

		wide := sign * rapid.Float64Range(0x1p-1022, 0x1p1023).Draw(t, "float64")
		want, _ := exact(wide).Float64()
		require.Equal(t, math.Float64bits(want), round64(math.Float64bits(wide), keep))

		narrow := float32(sign) * rapid.Float32Range(0x1p-126, 0x1p127).Draw(t, "float32")
		wantNarrow, _ := exact(float64(narrow)).Float32()
		require.Equal(t, math.Float32bits(wantNarrow), round32(math.Float32bits(narrow), keep))
	})
}

func TestRoundingKeepsSpecialValues(t *testing.T) {
	// Zero, subnormals, the greatest number, Inf and NaNs.
	for sign := range uint32(2) {
		for _, x := range []uint32{0, 1, 0x007fffff, 0x7f7fffff, 0x7f800000, 0x7f800001, 0x7fffffff} {
			assert.Equal(t, x|sign<<31, round32(x|sign<<31, 3))
		}
		for _, x := range []uint64{0, 1, 1<<52 - 1, 0x7ff<<52 - 1, 0x7ff << 52, 0x7ff<<52 + 1, 1<<63 - 1} {
			assert.Equal(t, x|uint64(sign)<<63, round64(x|uint64(sign)<<63, 3))
		}
	}
}

func FuzzParseLoss(f *testing.F) {
	for _, text := range []string{"bits:10", "zfp:accuracy=1e-3", "zfp:precision=12", "zfp:rate=8.5", "zfp:reversible", "zfp:rate=NaN"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if loss, err := ParseLoss(text); err == nil {
			again, err := ParseLoss(loss.String())
			require.NoError(t, err)
			require.Equal(t, loss, again)
		}
	})
}
