package convert_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/convert"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/testing/oracle"
)

const (
	older = testdata + "dataset_old.root"
	newer = testdata + "dataset_new.root"
	empty = testdata + "dataset_empty.root"
)

var (
	everything = convert.Selection{Trees: []string{"*"}}
	// mergeable leaves out the one product of the dataset whose values do not fit its merged type.
	mergeable = convert.Selection{Drop: []string{"misfit"}}
)

// copies returns n files with the events of one, each with a UUID of its own.
func copies(t *testing.T, original string, n int) []string {
	const uuidAt = 47
	data, err := os.ReadFile(original)
	require.NoError(t, err)
	dir, names := t.TempDir(), make([]string, n)
	for i := range names {
		binary.BigEndian.PutUint32(data[uuidAt:], uint32(i))
		names[i] = filepath.Join(dir, fmt.Sprintf("%d.root", i))
		require.NoError(t, os.WriteFile(names[i], data, 0o600))
	}
	return names
}

// merged converts and verifies some inputs.
func merged(t *testing.T, options convert.Options, inputs ...string) (string, *convert.Summary) {
	t.Helper()
	output := filepath.Join(t.TempDir(), "out.h5")
	summary, err := convert.Convert(t.Context(), inputs, output, options)
	require.NoError(t, err)
	_, err = convert.Verify(t.Context(), inputs, output, options.Resources)
	require.NoError(t, err)
	return output, summary
}

func refusal(t *testing.T, options convert.Options, inputs ...string) string {
	t.Helper()
	dir := t.TempDir()
	_, err := convert.Convert(t.Context(), inputs, filepath.Join(dir, "out.h5"), options)
	require.Error(t, err)
	requireFiles(t, dir)
	return err.Error()
}

const recordInPython = `
import json, sys, h5py, numpy
f = h5py.File(sys.argv[1])
e, record = f["Events"], json.loads(f["_root2h5/meta/conversion"][...].tobytes())
def same(got, want): assert numpy.array_equal(got, want, equal_nan=numpy.asarray(want).dtype.kind == "f"), (got[...], want)
`

func TestFilesOfOneDatasetMerge(t *testing.T) {
	output, summary := merged(t, convert.Options{Selection: mergeable, Missing: convert.MissingFill}, empty, older, newer)
	assert.Equal(t, []string{"HLT_New", "HLT_Old", "Jet_tagger"}, summary.Trees[0].Filled)
	assert.Equal(t, []string{"Jet_muonIdx", "filterBits", "nJet"}, summary.Trees[0].Widened)
	oracle.Python(t, recordInPython+`
same(e["event"], [*range(100, 110), *range(200, 206)])
assert [str(e[n].dtype) for n in ("nJet", "Jet_muonIdx/flattened_data", "filterBits")] == ["int64", "int32", "uint64"]
same(e["HLT_Old"], [True] * 10 + [False] * 6)
same(e["HLT_New"], [False] * 10 + [True] * 6)
assert "HLT_Never" not in e
same(e["Jet_tagger/flattened_data"], [numpy.nan] * 9 + [0.5, 0.5, 0.25] * 2)
assert e["Jet_tagger/cumulative_length"] == e["Jet_pt/cumulative_length"]
same(f["Runs/genEventSumw"], [0, 10, 30])
same(f["sumOfWeights"], [0, 10, 30])
same(f["cutflow/weights"], [20, 20])
same(f["cutflow/sumw2_with_flow"], [0, 80, 80, 0])
same(f["profile/weights"], [2.5])
assert record["trees"][0]["absent"]["HLT_Old"] == [{"start": 10, "end": 16}]
rows = [source["trees"][0]["rows"] for source in record["runs"][0]["sources"]]
assert [(r["start"], r["end"]) for r in rows] == [(0, 0), (0, 10), (10, 16)]
`, output)

	_, err := convert.Verify(t.Context(), []string{empty, newer, older}, output, convert.Resources{})
	require.ErrorIs(t, err, convert.ErrDifferent)
	_, err = convert.Verify(t.Context(), []string{older, newer}, output, convert.Resources{})
	require.ErrorContains(t, err, "made from 3 files, not 2")
}

func TestSelectionSpansFiles(t *testing.T) {
	output, summary := merged(t, convert.Options{Selection: mergeable, Missing: convert.MissingDrop}, older, newer)
	assert.Equal(t, []string{"Jet_tagger"}, summary.Trees[0].Dropped)
	assert.NotContains(t, dumped(t, output, convert.Selection{}), "Jet_tagger")

	output, _ = merged(t, convert.Options{Selection: convert.Selection{
		Keep: []string{"event", "HLT_New"}, Entries: &events.Range{Start: 9, End: 11},
	}}, older, newer)
	assert.Regexp(t, `^.*"event":109,"HLT_New":false}\n.*"event":200,"HLT_New":true}\n$`, dumped(t, output, convert.Selection{}))
}

func TestInputsThatDoNotMerge(t *testing.T) {
	fill := convert.Options{Missing: convert.MissingFill}
	twin := filepath.Join(t.TempDir(), "twin.root")
	data, err := os.ReadFile(older)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(twin, data, 0o600))
	for want, got := range map[string]string{
		"dataset_old.root lacks Events/Jet_tagger, which .*dataset_new.root has; Options.Missing fill or Options.Missing drop": refusal(t, convert.Options{}, older, newer),
		"dataset_old.root: Events/misfit: entry 0: -1 does not fit in uint64":                                                  refusal(t, fill, newer, older),
		"^gopher://localhost/a.root: not a valid":                                                                              refusal(t, fill, "gopher://me:hunter2@localhost/a.root?authz=hunter2"),
		"is the same file as":                    refusal(t, fill, older, newer, testdata+"../testdata/dataset_old.root"),
		"twin.root is the same file as":          refusal(t, fill, older, twin),
		"cms_model.root has no tree Runs":        refusal(t, convert.Options{Selection: convert.Selection{Keep: []string{"Runs/*"}}}, nano, model),
		"Uneven/more has 9 entries and its tree": refusal(t, fill, copies(t, testdata+"ragged.root", 2)...),
		`"HLT_Nope" matches nothing`:             refusal(t, convert.Options{Selection: convert.Selection{Keep: []string{"HLT_Nope"}}}, older, newer),
	} {
		assert.Regexp(t, want, got)
	}
}

func TestBadFilesAreLeftOutWhole(t *testing.T) {
	inputs := copies(t, nano, 7)
	for _, i := range []int{1, 4, 5} {
		data, err := os.ReadFile(inputs[i])
		require.NoError(t, err)
		data[bytes.LastIndex(data, []byte("TBasket\x06Jet_pt\x06Events"))] ^= 0xFF
		require.NoError(t, os.WriteFile(inputs[i], data, 0o600))
	}
	require.NoError(t, os.Truncate(inputs[2], 500))
	assert.Contains(t, refusal(t, convert.Options{}, inputs...), "2.root: the file is incomplete")
	assert.Contains(t, refusal(t, convert.Options{}, inputs[:2]...), "1.root: Events/Jet_pt: basket 5")
	assert.Contains(t, refusal(t, convert.Options{SkipBadFiles: true}, inputs[1:3]...), "no input can be read")

	want, _ := merged(t, convert.Options{}, inputs[0], inputs[3], inputs[6])
	for _, ranks := range []int{1, 3} {
		output, summary := merged(t, convert.Options{SkipBadFiles: true, Resources: convert.Resources{Ranks: ranks}}, inputs...)
		assert.Len(t, summary.Bad, 4)
		assert.Equal(t, dumped(t, want, everything), dumped(t, output, everything))
		oracle.Python(t, recordInPython+`assert ["trees" in s for s in record["runs"][0]["sources"]] == [1, 0, 0, 1, 0, 0, 1]`, output)
		_, err := convert.Verify(t.Context(), summary.Inputs, output, convert.Resources{})
		require.NoError(t, err)
	}
}

func TestRanksGiveTheSerialResult(t *testing.T) {
	for name, c := range map[string]struct {
		inputs  []string
		options convert.Options
	}{
		"dataset":   {[]string{older, empty, newer}, convert.Options{Selection: mergeable, Missing: convert.MissingFill}},
		"pointers":  {copies(t, testdata+"irregular.root", 2), convert.Options{}},
		"uneven":    {[]string{testdata + "ragged.root"}, convert.Options{}},
		"windows":   {copies(t, nano, 3), convert.Options{Checkpoint: 1, Chunk: 100}},
		"one event": {[]string{model}, convert.Options{Selection: convert.Selection{Entries: &events.Range{End: 1}}}},
		"training":  {copies(t, nano, 2), convert.Options{Shaping: convert.Shaping{Cut: "nJet > 2", Pad: []string{"Jet_*=3"}}}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, l := range layouts {
				c.options.Layout, c.options.Ranks = l, 0
				serial, _ := merged(t, c.options, c.inputs...)
				for _, c.options.Ranks = range []int{2, 7} {
					output, _ := merged(t, c.options, c.inputs...)
					require.Equal(t, dumped(t, serial, everything), dumped(t, output, everything))
					_, err := convert.Check(t.Context(), output, c.options.Resources)
					require.NoError(t, err)
				}
			}
		})
	}
}

func TestThousandRanks(t *testing.T) {
	inputs := copies(t, older, 20)
	serial, _ := merged(t, convert.Options{}, inputs...)
	output, _ := merged(t, convert.Options{Resources: convert.Resources{Ranks: 1024}}, inputs...)
	assert.Equal(t, dumped(t, serial, everything), dumped(t, output, everything))
}

func TestRanksAgreeOnTheFirstDifference(t *testing.T) {
	inputs := copies(t, nano, 3)
	output, _ := merged(t, convert.Options{}, inputs...)
	oracle.Python(t, `import sys, h5py
with h5py.File(sys.argv[1], "r+") as f: f["Events/MET_pt"][[142, 290]] = -1`, output)
	_, err := convert.Verify(t.Context(), inputs, output, convert.Resources{Ranks: 3})
	require.ErrorIs(t, err, convert.ErrDifferent)
	assert.Regexp(t, `^Events/MET_pt: entry 142 \(42 of .*1.root\): ROOT has`, err.Error())
}

func TestCutsAcrossFilesAndRuns(t *testing.T) {
	keep := convert.Selection{Keep: []string{"event"}}
	cutting := func(cut string) convert.Options {
		return convert.Options{Selection: keep, Shaping: convert.Shaping{Cut: cut}, SkipBadFiles: true, Append: true}
	}
	assert.Regexp(t, "dataset_old.root: Events: Options.Cut: entry 0: .* by zero", refusal(t, cutting("event % nJet == 0"), older, newer))

	// An output that a cut has left empty still has its products, and a later run may lack a trigger that it has.
	options := cutting("event < 0")
	options.Keep = []string{"event", "HLT_*"}
	output, _ := merged(t, options, newer)
	options.Cut = "HLT_New || event == 101"
	_, err := convert.Convert(t.Context(), []string{older}, output, options)
	require.NoError(t, err)
	_, err = convert.Verify(t.Context(), []string{newer, older}, output, convert.Resources{})
	require.NoError(t, err)
	assert.Contains(t, dumped(t, output, convert.Selection{}), `"event":101,"HLT_New":false`)

	options.Cut, options.Missing = "", convert.MissingFill
	_, err = convert.Convert(t.Context(), copies(t, older, 1), output, options)
	require.ErrorContains(t, err, "source_entry comes from Options.Cut")
}

func TestTrainingSet(t *testing.T) {
	options := convert.Options{
		Selection: convert.Selection{Keep: []string{"event", "Jet_pt", "Jet_muonIdx"}},
		Shaping: convert.Shaping{
			Cut: "nJet > 0 && (HLT_New || event > 105)", Pad: []string{"Jet_*=1"}, Fill: []string{"Jet_muonIdx=-9"}, Set: []string{"label=1"},
		},
	}
	output, summary := merged(t, options, older, empty, newer)
	assert.EqualValues(t, 10, summary.Trees[0].Failed)
	assert.Equal(t, []convert.Padded{{Valid: "Jet_valid", Length: 1, CutOff: 3}}, summary.Trees[0].Padded)

	background := copies(t, older, 1)
	options.Append, options.Cut, options.Set = true, "event <= 101", []string{"label=0"}
	_, err := convert.Convert(t.Context(), background, output, options)
	require.NoError(t, err)
	_, err = convert.Verify(t.Context(), []string{older, empty, newer, background[0]}, output, convert.Resources{})
	require.NoError(t, err)
	oracle.Python(t, recordInPython+`
same(e["event"], [107, 108, 201, 202, 204, 205, 100, 101])
same(e["source_entry"], [7, 8, 1, 2, 4, 5, 0, 1])
same(e["label"], [1] * 6 + [0] * 2)
same(e["Jet_pt"], [[7], [8], [1], [2], [4], [5], [numpy.nan], [1]])
same(e["Jet_muonIdx"][6:], [[-9], [-1]])
same(e["Jet_valid"][6:], [[False], [True]])
same(f["Runs/genEventSumw"], [10, 0, 30, 10])
first = record["runs"][0]["sources"][0]["trees"][0]
assert (first["entries"]["end"], first["rows"]["end"], first["padded"][0]["cut_off"]) == (10, 2, 1)
`, output)

	for want, shaping := range map[string]convert.Shaping{
		"Jet_pt":                         {Cut: "any(Jet_pT > 3)"},
		`"HLT_Nwe" matches nothing`:      {Cut: "HLT_Nwe"},
		`"nJet" matches nothing`:         {Pad: []string{"nJet=3"}},
		"any padded product can hold":    {Pad: []string{"Jet_*=2"}, Fill: []string{"zero"}},
		"want GLOB=N":                    {Pad: []string{"Jet_*"}},
		"has no use without Options.Pad": {Fill: []string{"0"}},
		"Options.Set: .*event":           {Set: []string{"event=1"}},
	} {
		assert.Regexp(t, want, refusal(t, convert.Options{Shaping: shaping, SkipBadFiles: true, Selection: options.Selection}, older, newer))
	}
}
