package parallel

import (
	"io"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEachCallsOnceForEveryIndex(t *testing.T) {
	for _, threads := range []int{4, 0, -1} {
		calls := make([]int, 1000)
		require.NoError(t, Each(threads, len(calls), func(i int) error { calls[i]++; return nil }))
		require.Equal(t, slices.Repeat([]int{1}, len(calls)), calls)
	}
}

func TestEachStopsAtAnError(t *testing.T) {
	calls := 0
	require.ErrorIs(t, Each(1, 10, func(int) error { calls++; return io.EOF }), io.EOF)
	require.Equal(t, 1, calls)
}
