package rootio_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestObjectsBesideTheTrees(t *testing.T) {
	f := openFixture(t, "beside.root")
	for path, want := range map[string]string{
		"regular:weights":                  "[1,2,0,1]",
		"regular:weights_with_flow":        "[1,1,2,0,1,3]",
		"regular:binning:axis_0:binedges":  "[0,0.5,1,1.5,2]",
		"weighted:binning:axis_0:binedges": "[0,1,10,100]",
		"weighted:weights":                 "[5,0,-0.5]",
		"weighted:sumw2_with_flow":         "[0,13,0,0.25,0]",
		"counts:weights":                   "[16777217,-3]",
		"cutflow:weights":                  "[100,60,25]",
		"cutflow:binning:axis_0:labels":    `["all","trigger","pT > 20"]`,
		"plots/plane:weights":              "[[11,12,13],[21,22,23]]",
		"plots/volume:weights": "[[[111,112,113,114],[121,122,123,124],[131,132,133,134]]," +
			"[[211,212,213,214],[221,222,223,224],[231,232,233,234]]]",
		"plots/profile:weights":        "[2,10]",
		"plots/profile:sumw_with_flow": "[0,2,0.5,0]",
		"sumOfWeights":                 "1234.5",
		"generated":                    "9007199254740993",
		"isData":                       "true",
		"release":                      `"v1.2.3"`,
		"config":                       `"{\"cut\": 20}"`,
	} {
		names := strings.Split(path, ":")
		key := keyOf(t, f, names[0])
		require.True(t, f.IsObject(key), path)
		object, err := f.Object(key)
		require.NoError(t, err)
		assert.Equal(t, want, jsonOf(member(t, &object.Value, names[1:]...), 0), path)
	}
	assert.False(t, f.IsObject(keyOf(t, f, "plots/graph")))
}
