package histogram_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	_ "example.org/root2h5/internal/testing/seeded"
	"example.org/root2h5/internal/tool/histogram"
)

func binned(t require.TestingT, b histogram.Binning, values ...float64) *histogram.Histogram {
	var survey histogram.Survey
	survey.Add(values)
	edges, err := b.Edges(&survey, 20)
	require.NoError(t, err)
	h := new(histogram.Histogram)
	h.SetEdges(edges)
	h.Fill(values)
	return h
}

func TestGivenBinsAreExact(t *testing.T) {
	h := binned(t, histogram.Binning{Bins: 2, Range: &histogram.Range{High: 4}}, -1, 0, 1, 2, 4, 5, math.Inf(1), math.NaN())
	assert.Equal(t, &histogram.Histogram{Edges: []float64{0, 2, 4}, Counts: []float64{2, 2}, Below: 1, Above: 2, NaN: 1}, h)
}

func TestIntegersGetWholeBins(t *testing.T) {
	assert.Equal(t, []float64{-1.5, -0.5, 0.5, 1.5}, binned(t, histogram.Binning{}, -1, 1).Edges)
	assert.Equal(t, []float64{-0.5, 3.5, 7.5, 11.5}, binned(t, histogram.Binning{Bins: 3}, 0, 10).Edges)
}

func TestOutliersDoNotSetTheRange(t *testing.T) {
	values := []float64{-999, 1e30}
	for i := range 100_000 {
		values = append(values, float64(i)/100_000)
	}
	h := binned(t, histogram.Binning{}, values...)
	assert.Equal(t, []float64{0, 0.05, 0.1, 0.15}, h.Edges[:4])
	assert.Equal(t, []float64{1, 1, 20}, []float64{h.Below, h.Above, float64(len(h.Counts))})
}

func TestFewValuesAreAllInRange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.Float64Range(-1e300, 1e300), 0, 5).Draw(t, "values")
		h := binned(t, histogram.Binning{}, values...)
		assert.Zero(t, h.Below+h.Above)
		assert.Equal(t, len(values), int(h.Total()))
		assert.LessOrEqual(t, len(h.Counts), 22)
	})
}
