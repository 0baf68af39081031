package convert_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/convert"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/testing/oracle"
	"example.org/root2h5/layout"
)

func lossy(items ...string) convert.Options { return convert.Options{Lossy: items, Chunk: 256} }

func TestLossesKeepTheirBoundsInH5py(t *testing.T) {
	options := lossy("*=bits:5", "Jet_*=zfp:accuracy=0.1", "Jet_eta,Jet_phi=zfp:rate=12", "Muon_*=zfp:reversible")
	options.Compression, options.Verify = hdf5io.Compression{Codec: hdf5io.LZ4}, true
	output, summary := merged(t, options, nano)
	assert.Equal(t, []string{"lz4", "zfp"}, summary.Plugins)
	assert.Empty(t, summary.Trees[1].Lossy, "Runs is not an event tree")
	require.Len(t, summary.Trees[0].Lossy, 4)
	for _, l := range summary.Trees[0].Lossy {
		assert.Equal(t, l.Loss.IsReversible(), l.Worst == 0, l.Loss)
		assert.LessOrEqual(t, l.Worst, l.Limit)
	}
	_, err := convert.Check(t.Context(), output, convert.Resources{})
	require.NoError(t, err)
	oracle.Plugins(t, `
import sys, h5py, numpy as np
ours, exact = (h5py.File(name)["Events"] for name in sys.argv[1:])
changed = set()
for name, product in ours.items():
    loss, d, want = product.attrs.get("lossy"), product, exact[name]
    if isinstance(product, h5py.Group):
        assert np.array_equal(d["cumulative_length"], want["cumulative_length"])
        d, want = d["flattened_data"], want["flattened_data"]
    got, want = d[...], want[...]
    if got.tobytes() == want.tobytes():
        continue
    assert got.dtype.kind == "f", name
    limit = {"bits:5": abs(want) / 64, "zfp:accuracy=0.1": 0.1, "zfp:rate=12": d.attrs.get("worst_error")}[loss]
    assert (abs(got.astype("f8") - want) <= limit).all(), name
    changed.add(loss)
assert len(changed) == 3
`, output, converted(t, nano, convert.Options{}))
}

func TestLossyValuesDoNotDependOnRanksOrCheckpoints(t *testing.T) {
	inputs, options := copies(t, nano, 4), lossy("Jet_*=zfp:precision=10", "MET_*=bits:4")
	options.Keep, options.Verify = []string{"Jet_*", "MET_*"}, true
	serial, want := merged(t, options, inputs...)
	for _, ranks := range []int{1, 3} {
		options.Ranks, options.Batch, options.Checkpoint = ranks, 7, time.Nanosecond
		output, got := merged(t, options, inputs...)
		assert.Equal(t, dumped(t, serial, convert.Selection{}), dumped(t, output, convert.Selection{}))
		assert.Equal(t, want.Trees[0].Lossy, got.Trees[0].Lossy)
	}
}

func TestAppendKeepsTheLosses(t *testing.T) {
	inputs, options := copies(t, nano, 3), lossy("Jet_*=zfp:accuracy=0.5")
	output, _ := merged(t, options, inputs[0])
	for i, input := range inputs[1:] {
		summary, err := convert.Convert(t.Context(), []string{input}, output, convert.Options{Append: true, Resources: convert.Resources{Ranks: 1 + i}})
		require.NoError(t, err)
		assert.Len(t, summary.Trees[0].Lossy, 1)
	}
	_, err := convert.Verify(t.Context(), inputs, output, convert.Resources{})
	require.NoError(t, err)
	_, err = convert.Convert(t.Context(), []string{nano}, output, convert.Options{Append: true, Lossy: []string{"Jet_*=bits:3"}})
	require.ErrorContains(t, err, "gets the Options.Lossy that it was made with")
}

func TestAppendThatRewritesTheOutput(t *testing.T) {
	appendNewer := func(loss string) (string, error) {
		output, _ := merged(t, convert.Options{Selection: mergeable, Lossy: []string{"Jet_*=" + loss}}, older)
		_, err := convert.Convert(t.Context(), []string{newer}, output, convert.Options{Selection: mergeable, Append: true, Missing: convert.MissingFill})
		return output, err
	}
	_, err := appendNewer("zfp:rate=8")
	require.ErrorContains(t, err, "ZFP would add to its errors")
	output, err := appendNewer("bits:1")
	require.NoError(t, err)
	summary, err := convert.Verify(t.Context(), []string{older, newer}, output, convert.Resources{})
	require.NoError(t, err)
	assert.Equal(t, []string{"Jet_pt", "Jet_tagger"}, summary.Trees[0].Lossy[0].Products)
}

func TestRoundingReachesMembersInOtherLayouts(t *testing.T) {
	const classes = testdata + "classes_split99.root"
	options := lossy("*=bits:3")
	columns, _ := merged(t, options, classes)
	want := dumped(t, columns, convert.Selection{})
	require.NotEqual(t, want, dumped(t, classes, convert.Selection{}))
	for _, l := range layout.All() {
		if options.Layout = l; l != layout.Products {
			output, _ := merged(t, options, classes)
			assert.Equal(t, want, dumped(t, output, convert.Selection{}), l)
		}
	}
}

func TestLossesInCompounds(t *testing.T) {
	options := lossy("Jet_pt=bits:3")
	options.Compounds = []string{"Jet_pt=Jet_*"}
	output, _ := merged(t, options, older)
	assert.Equal(t, "bits:3\n", oracle.Python(t, `import sys, h5py; print(h5py.File(sys.argv[1])["Events"].attrs["lossy Jet_pt"])`, output))
	options.Lossy = []string{"Jet_pt=zfp:rate=8"}
	assert.Contains(t, refusal(t, options, older), "use bits:N, or leave it out of the compound")
}

func TestZFPLeavesPaddingAndMasksExact(t *testing.T) {
	options := lossy("Jet_*=zfp:precision=6")
	options.Pad = []string{"Jet_*=3"}
	output, _ := merged(t, options, older)
	assert.Contains(t, dumped(t, output, convert.Selection{Keep: []string{"Jet_pt"}}), "NaN")
}

func TestVerifyFindsAValueBeyondItsBound(t *testing.T) {
	output := converted(t, older, lossy("Jet_pt=bits:2"))
	oracle.Python(t, `
import sys, h5py
with h5py.File(sys.argv[1], "a") as f: f["Events/Jet_pt/flattened_data"][0] = 1.25`, output)
	err := verify(t, older, output)
	require.ErrorIs(t, err, convert.ErrDifferent)
	assert.ErrorContains(t, err, "entry 1 at [0]: ROOT has 1, HDF5 has 1.25, which bits:2 does not allow")
}

func TestLossesThatCannotWorkAreRefused(t *testing.T) {
	for item, want := range map[string]string{
		"Jet_pt":                  "want GLOB=bits:N",
		"Jet_pt=bits:0":           "is not bits:N (1 to 52)",
		"Jet_pt=zfp:accuracy=-1":  "is not bits:N",
		"Jet_pz=bits:8":           "did you mean Jet_pt",
		"Jet_pt,HLT_Old=bits:8":   `"HLT_Old" matches no product with floats`,
		"Jet_muon*=zfp:rate=8":    "matches no product with floats",
		"genEventSumw=zfp:rate=8": "Runs/genEventSumw",
	} {
		assert.Contains(t, refusal(t, lossy(item), older), want)
	}
	assert.Contains(t, refusal(t, lossy("nJet=zfp:rate=8"), newer), "matches no product with floats")
	options := lossy("Jet_pt=zfp:rate=8")
	options.Layout = layout.Packed
	assert.Contains(t, refusal(t, options, older), "use bits:N or the columns layout")
	options.Layout = layout.Products
	assert.Contains(t, refusal(t, options, older), "use the columns layout")
	_, err := convert.Convert(t.Context(), []string{older}, filepath.Join(t.TempDir(), "out"), convert.Options{Store: convert.NPY, Lossy: options.Lossy})
	require.ErrorContains(t, err, "Options.Store npy cannot have Options.Lossy")

	_, summary := merged(t, lossy("Jet_muonIdx=zfp:precision=30", "Runs/genEventSumw=bits:8"), older)
	assert.Equal(t, []string{"Jet_muonIdx"}, summary.Trees[0].Lossy[0].Products)
	assert.Equal(t, []string{"genEventSumw"}, summary.Trees[1].Lossy[0].Products)
}
