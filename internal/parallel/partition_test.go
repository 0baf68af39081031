package parallel

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestPartition(t *testing.T) {
	assert.Equal(t, []int{0, 2, 4, 6}, Partition([]int64{1, 1, 1, 1, 1, 1}, 3))
	assert.Equal(t, []int{0, 1, 4}, Partition([]int64{9, 3, 3, 3}, 2))
	assert.Equal(t, []int{0, 0, 1, 1}, Partition([]int64{5}, 3))
	assert.Equal(t, []int{0, 0, 0}, Partition(nil, 2))
	assert.Equal(t, []int{0, 2, 4}, Partition([]int64{1 << 62, 1 << 62, 1 << 62, 1 << 62}, 2))
}

func TestPartitionCoversAndBalances(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		weights := rapid.SliceOf(rapid.Int64Range(0, 1<<40)).Draw(t, "weights")
		parts := rapid.IntRange(1, 50).Draw(t, "parts")
		bounds := Partition(weights, parts)
		require.Len(t, bounds, parts+1)
		require.Zero(t, bounds[0])
		require.Equal(t, len(weights), bounds[parts])
		require.True(t, slices.IsSorted(bounds))

		sum := func(run []int64) (total float64) {
			for _, w := range run {
				total += float64(w)
			}
			return total
		}
		heaviest := slices.Max(append([]int64{0}, weights...))
		for i := range parts {
			require.InDelta(t, sum(weights)/float64(parts), sum(weights[bounds[i]:bounds[i+1]]), float64(heaviest)+0.1)
		}
	})
}
