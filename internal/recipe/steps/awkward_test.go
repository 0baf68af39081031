package steps_test

import (
	"encoding/json"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/internal/recipe/steps"
	"example.org/root2h5/internal/testing/oracle"
	"example.org/root2h5/schema"
)

func TestRandomRecipesAgreeWithAwkward(t *testing.T) { compareWithAwkward(t, 1, 60) }

func TestManyRandomRecipesAgreeWithAwkward(t *testing.T) {
	oracle.Slow(t)
	compareWithAwkward(t, 2, 600)
}

func compareWithAwkward(t *testing.T, seed, count int) {
	script, err := os.ReadFile("testdata/recipes.py")
	require.NoError(t, err)
	var cases []struct {
		Input, Output map[string][]any
		Steps         []steps.Step
		CutFlow       []int64
	}
	require.NoError(t, json.Unmarshal([]byte(oracle.Awkward(t, string(script), strconv.Itoa(seed), strconv.Itoa(count))), &cases))
	types := map[string]*schema.Type{
		"event": schema.Of(schema.Int64), "x": f64, "nJet": i32, "Jet_pt": list(f32), "Jet_eta": list(f64), "Jet_id": list(i32),
		"Jet_hits": list(list(i32)), "Muon_pt": list(f32), "Muon_jetIdx": list(i32),
	}
	for i, c := range cases {
		source := eventstest.NewSource("Events", int64(len(c.Input["event"])))
		for _, name := range strings.Fields("event x nJet Jet_hits Jet_pt Jet_eta Jet_id Muon_pt Muon_jetIdx") {
			p := source.Add(name, types[name], withFloats(c.Input[name]).([]any)...)
			if i%2 == 0 && p.Type.Kind == schema.List {
				p.Counter = "n" + schema.Prefix(name)
			}
		}
		got, err := run(t, source, c.Steps...)
		require.NoError(t, err, "%v", c.Steps)
		require.Equal(t, c.CutFlow, got.measurement.CutFlow, "%v", c.Steps)
		c.Output["source_entry"] = c.Output["event"]
		require.Len(t, got.values, len(c.Output), "%v", c.Steps)
		for name, want := range c.Output {
			require.Equal(t, text(withFloats(want)), got.values[name], "%s after %v", name, c.Steps)
		}
	}
}

// withFloats reads the floats that JSON has as strings.
func withFloats(value any) any {
	switch value := value.(type) {
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = withFloats(item)
		}
		return items
	case string:
		return map[string]float64{"nan": math.NaN(), "inf": math.Inf(1), "-inf": math.Inf(-1)}[value]
	}
	return value
}
