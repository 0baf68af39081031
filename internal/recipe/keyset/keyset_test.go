package keyset

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSetAgreesWithAMap(t *testing.T) {
	for _, memory := range []int64{100 << 10, 64 << 20} {
		random := rand.New(rand.NewPCG(1, 2))
		set := New(memory, t.TempDir())
		committed := map[Key]bool{}
		for round := range 12 {
			var got, want []byte
			seen := maps.Clone(committed)
			filter := set.Filter(func(isNew []byte) { got = append(got, isNew...) })
			for range random.IntN(5000) {
				key := Key{random.Uint64N(3), 0, random.Uint64N(9000) << 50}
				want = append(want, map[bool]byte{false: 1}[seen[key]])
				seen[key] = true
				require.NoError(t, filter.Add(key))
			}
			require.NoError(t, filter.Flush())
			require.Equal(t, want, got)
			if round%4 == 3 {
				set.Rollback()
				continue
			}
			require.NoError(t, set.Commit())
			committed = seen
		}
		assert.Equal(t, memory < 1<<20, slices.ContainsFunc(set.committed, func(r *run) bool { return r.file != nil }))
		set.Close()
	}
}
