package convert_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/convert"
	"example.org/root2h5/internal/testing/oracle"
)

func filling(keep string, fill ...string) convert.Options {
	return convert.Options{
		Selection: convert.Selection{Keep: []string{keep}}, Missing: convert.MissingFill, Shaping: convert.Shaping{Fill: fill},
	}
}

func TestFillReachesWhatAnInputLacks(t *testing.T) {
	options := filling("Jet_*,HLT_*", "1")
	output, _ := merged(t, options, older, newer)
	oracle.Python(t, recordInPython+`
same(e["Jet_tagger/flattened_data"][:11], [1] * 9 + [0.5, 0.5])
same(e["HLT_New"], [False] * 10 + [True] * 6)
`, output)

	options.Pad, options.Fill = []string{"Jet_*=2"}, []string{"Jet_tagger=-7", "HLT_New=true"}
	output, _ = merged(t, options, older, newer)
	oracle.Python(t, recordInPython+`
same(e["Jet_tagger"][8:12], [[-7, -7], [-7, -7], [-7, -7], [0.5, -7]])
same(e["Jet_pt"][1], [1, numpy.nan])
same(e["HLT_New"], [True] * 16)
`, output)

	assert.Contains(t, refusal(t, filling("Jet_*", "Jet_taggr=1"), older, newer), "did you mean Jet_tagger")
	assert.Contains(t, refusal(t, filling("Jet_*", "Jet_muonIdx=0.5"), older, newer), "is not a number that any")
	assert.Contains(t, refusal(t, filling("Jet_*", "none"), older, newer), "is not a number that any")
}

func TestAppendsKeepWhatWasFilledIn(t *testing.T) {
	inputs := append(copies(t, older, 1), newer)
	inputs = append(inputs, copies(t, older, 3)[1:]...)
	output, _ := merged(t, filling("event,Jet_*"), inputs[0])
	for i, value := range []string{"99999", "5", "6"} {
		options := filling("event,Jet_*", value)
		options.Append = true
		_, err := convert.Convert(t.Context(), inputs[i+1:i+2], output, options)
		require.NoError(t, err)
		_, err = convert.Verify(t.Context(), inputs[:i+2], output, convert.Resources{})
		require.NoError(t, err)
	}
	oracle.Python(t, recordInPython+`
same(e["Jet_tagger/flattened_data"], [99999] * 9 + [0.5, 0.5, 0.25] * 2 + [5] * 9 + [6] * 9)
`, output)
}

func TestAnAppendWidensWhatWasFilledIn(t *testing.T) {
	dir := t.TempDir()
	oracle.Awkward(t, `
import sys, numpy, uproot
for name, types in ("a", {}), ("b", {"x": "i2"}), ("c", {"x": "f4"}):
    with uproot.recreate(f"{sys.argv[1]}/{name}.root") as file:
        types["event"] = "i4"
        file.mktree("Events", types).extend({branch: numpy.array([7], kind) for branch, kind in types.items()})
`, dir)
	inputs := []string{dir + "/a.root", dir + "/b.root", dir + "/c.root"}
	// The first event is filled while x is an int16, which holds neither NaN nor 99999.
	for _, options := range []convert.Options{filling("*"), filling("*", "99999")} {
		output, _ := merged(t, options, inputs[0])
		options.Append = true
		for _, input := range inputs[1:] {
			_, err := convert.Convert(t.Context(), []string{input}, output, options)
			require.NoError(t, err)
		}
		_, err := convert.Verify(t.Context(), inputs, output, convert.Resources{})
		require.NoError(t, err)
		oracle.Python(t, recordInPython+`same(e["x"], [0, 7, 7])`, output)
	}
}
