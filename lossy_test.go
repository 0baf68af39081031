package root2h5_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5"
)

func TestLossyOption(t *testing.T) {
	type event struct {
		Rounded, Exact float32
		Grid           [2][3][2][2]float64
		ID             int64
	}
	given := event{Rounded: 1.3, Exact: 1.3, ID: 1<<40 + 1}
	given.Grid[1][2][0][1] = 3.14159
	file := stored(t, []event{given}, root2h5.Lossy("bits:2", "Rounded"), root2h5.Lossy("zfp:accuracy=0.1", "Grid"), root2h5.Tree("a/b"))
	got := *readAll[event](t, file)[0]
	assert.InDelta(t, 3.14159, got.Grid[1][2][0][1], 0.1)
	assert.NotEqual(t, given.Grid, got.Grid)
	assert.Equal(t, event{1.25, 1.3, got.Grid, given.ID}, got)

	_, err := writeImage([]event{given}, root2h5.Lossy("bits:2", "ID"))
	require.ErrorContains(t, err, `no product "ID" with numbers that bits:2 applies to`)
}

func TestLossyLeavesCountersExact(t *testing.T) {
	type event struct {
		N  int32
		Pt []float32 `groot:"Pt[N]"`
	}
	given := []event{{1, []float32{2.5}}}
	_, err := writeImage(given, root2h5.Lossy("zfp:rate=4", "N"))
	require.ErrorContains(t, err, `"N" holds the lengths of lists`)
	requireEvents(t, given, stored(t, given, root2h5.Lossy("zfp:reversible", "N")))
}
