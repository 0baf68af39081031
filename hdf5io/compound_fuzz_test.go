package hdf5io

import (
	"testing"

	"github.com/stretchr/testify/require"

	"example.org/root2h5/internal/testing/fuzzing"
)

func FuzzCompoundDatatype(f *testing.F) {
	inner, err := CompoundOf(Member{Name: "ok", Type: Bool}, Member{Name: "xy", Type: Float32, Dims: []int64{2}, VarLen: true})
	require.NoError(f, err)
	outer, err := CompoundOf(Member{Name: "n", Type: Int16, Dims: []int64{3, 1}}, Member{Name: "in", Type: inner})
	require.NoError(f, err)
	f.Add(outer.append(nil))
	f.Fuzz(func(t *testing.T, message []byte) {
		fuzzing.LimitAllocation(t, 64<<20)
		c := &cursor{rest: message}
		decoded := decodeDatatype(c)
		if c.err != nil || !decoded.IsCompound() {
			return
		}
		again := &cursor{rest: decoded.append(nil)}
		require.Equal(t, decoded, decodeDatatype(again))
		require.NoError(t, again.err)
		for offset := range decoded.slots.all() {
			require.LessOrEqual(t, offset+heapRefSize, decoded.size)
		}
	})
}
