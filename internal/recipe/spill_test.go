package recipe

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/recipe/shape"
	"example.org/root2h5/internal/recipe/steps"
)

func TestMasksThatDoNotFitGoToDisk(t *testing.T) {
	spill := NewSpill(300, t.TempDir())
	var plans []*Plan
	for first := range int64(5) {
		kept := shape.KeepAll(events.Range{Start: first, End: first + 1000}, 2000)
		plans = append(plans, &Plan{Masks: &Masks{Rows: &steps.Measurement{Levels: []steps.Level{{Kept: kept}}}}})
		require.NoError(t, spill.Add(plans[first]))
	}
	for range 2 {
		for first, p := range plans {
			assert.Equal(t, first >= 2, p.Masks == nil)
			assert.EqualValues(t, first+7, p.EntryOf(7, events.All))
			assert.EqualValues(t, 10-first, p.RowsBefore(10, events.All))
		}
		runtime.GC()
	}
	require.NoError(t, spill.Err())
}
