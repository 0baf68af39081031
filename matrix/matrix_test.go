package matrix_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"example.org/root2h5"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/matrix"
	"example.org/root2h5/schema"
)

type values = []any

func sample() *eventstest.Source {
	floats := schema.ListOf(schema.Of(schema.Float32))
	muon := schema.RecordOf("", schema.Field{Name: "tight", Type: schema.Of(schema.Bool)}, schema.Field{Name: "id", Type: schema.Of(schema.Int64)})
	s := eventstest.NewSource("Events", 2)
	s.Add("event", schema.Of(schema.Uint64), 7, uint64(1<<63))
	s.Add("charge", schema.Of(schema.Int8), -1, 1)
	s.Add("hash", schema.Of(schema.Int64), math.MinInt64, -(1<<53 + 1))
	s.Add("muons", schema.ListOf(muon), values{values{true, -4}, values{false, 5}}, values{values{true, 6}})
	s.Add("Muon_pt", floats, values{1.5, 2.5}, values{3.5})
	s.Add("Jet_pt", floats, values{10}, values{20, 30})
	s.Add("cov", schema.Of(schema.Float32, 2, 2), values{1, 2, 3, 4}, values{5, 6, 7, 8})
	s.Add("label", schema.Of(schema.String), "a", "b")
	return s
}

func TestVector(t *testing.T) {
	for path, want := range map[string][]float64{"event": {7, 1 << 63}, "charge": {-1, 1}, "muons/tight": {1, 0, 1}, "Jet_pt": {10, 20, 30}} {
		got, err := matrix.Vector(t.Context(), sample(), path)
		require.NoError(t, err)
		assert.Equal(t, want, got.RawVector().Data)
	}
	for path, want := range map[string]string{"hash": "row 1 is -9007199254740993", "label": "string", "cov": "float32[2][2]", "evnt": "no product"} {
		_, err := matrix.Vector(t.Context(), sample(), path)
		require.ErrorContains(t, err, want)
	}
}

func TestDense(t *testing.T) {
	got, err := matrix.Dense(t.Context(), sample(), []string{"Muon_pt", "muons/id"})
	require.NoError(t, err)
	assert.Equal(t, mat.NewDense(3, 2, []float64{1.5, -4, 2.5, 5, 3.5, 6}), got)
	for _, other := range []string{"Jet_pt", "charge"} {
		_, err = matrix.Dense(t.Context(), sample(), []string{"Muon_pt", other})
		require.ErrorContains(t, err, "have different rows")
	}
}

func TestArrays(t *testing.T) {
	got, err := matrix.Arrays[[2][2]float64](t.Context(), sample(), "cov", root2h5.Entries(1, 2))
	require.NoError(t, err)
	assert.Equal(t, mat.NewDense(1, 4, []float64{5, 6, 7, 8}), got)
	_, err = matrix.Arrays[[2][2]float32](t.Context(), sample(), "cov")
	require.ErrorContains(t, err, "an array of float64")
}

func TestNoRows(t *testing.T) {
	none := root2h5.Entries(0, 0)
	vector, err := matrix.Vector(t.Context(), sample(), "event", none)
	require.NoError(t, err)
	dense, err := matrix.Dense(t.Context(), sample(), []string{"event", "charge"}, none)
	require.NoError(t, err)
	arrays, err := matrix.Arrays[[2][2]float64](t.Context(), sample(), "cov", none)
	require.NoError(t, err)
	assert.True(t, vector.IsEmpty() && dense.IsEmpty() && arrays.IsEmpty())
}
