package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/internal/testing/oracle"
	"example.org/root2h5/layout"
)

const recordInPython = `
import json, sys, h5py
f = h5py.File(sys.argv[1])
record = json.loads(f["_root2h5/meta/conversion"][...].tobytes())
`

func everythingIn(t *testing.T, args ...string) string {
	return succeed(t, append([]string{"dump", "--tree", "*"}, args...)...)
}

func TestAnOutputOfAnyKindIsAnInput(t *testing.T) {
	for _, fixture := range []string{"cms_model.root", "beside.root", "pointers_split0.root", "ragged.root"} {
		input, dir := testdata+fixture, t.TempDir()
		for _, step := range [][]string{
			{"a.h5", "--layout", "products", "--serializer", "root"}, {"b.h5", "--layout", "packed", "--serializer", "root", "--compress", "zstd"},
			{"c.npy", "--store", "npy"}, {"d.h5", "--layout", "compound"}, {"e.h5", "--ranks", "2"},
		} {
			output := filepath.Join(dir, step[0])
			succeed(t, append([]string{"convert", input, "-o", output}, step[1:]...)...)
			succeed(t, "verify", input, output)
			input = output
		}
		assert.Equal(t, everythingIn(t, testdata+fixture), everythingIn(t, input), fixture)
		succeed(t, "verify", filepath.Join(dir, "a.h5"), input)
	}
}

func TestOutputsMergeAndSkimWithTheirRecords(t *testing.T) {
	dir := t.TempDir()
	files := []string{sample(t, dir, "plain.root", 0), sample(t, dir, "trigger.root", 1), sample(t, dir, "plain.root", 2)}
	first, second, merged, skim := dir+"/first.h5", dir+"/second.npy", dir+"/merged.h5", dir+"/skim.h5"
	succeed(t, "convert", files[0], files[1], "-o", first, "--cut", "id % 2 == 0")
	succeed(t, "convert", files[2], "-o", second, "--cut", "id % 2 == 0", "--store", "npy")
	succeed(t, "convert", first, second, "-o", merged)
	assert.Contains(t, succeed(t, "convert", merged, "-o", skim, "--cut", "id > 5", "--verify"), "converted before")
	assert.Contains(t, succeed(t, "verify", merged, skim), "whatever 1 earlier conversion had left out")

	assert.Equal(t, []int{6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28}, idsOf(t, skim))
	assert.Equal(t, []int{6, 8, 0, 2, 4, 6, 8, 0, 2, 4, 6, 8}, valuesOf[int](t, skim, "Events", "source_entry"))
	assert.Equal(t, 30, fillsOf(t, skim, "count"))
	oracle.Python(t, recordInPython+`
source = record["runs"][0]["sources"][0]
rows = [(o["name"][-6:], o["rows"]["Events"]["start"], o["rows"]["Events"]["end"]) for o in source["origins"]]
assert rows == [("0.root", 0, 2), ("1.root", 2, 7), ("2.root", 7, 12)], rows
assert all(o["streamers"] in f["_root2h5/meta"] for o in source["origins"])
assert record["trees"][0]["absent"]["HLT_aaaa"] == [{"start": 0, "end": 2}, {"start": 7, "end": 12}]
assert source["record"]["runs"][0]["sources"][0]["record"]["runs"][0]["shaping"]["cut"] == "id % 2 == 0"
assert list(f["xsec"]) == [1.5] * 3
`, skim)

	for _, twice := range [][]string{{first, files[0]}, {files[2], skim}, {second, skim}} {
		assert.Contains(t, refused(t, "convert", twice[0], twice[1], "-o", newOutput(t), "--missing", "fill"), "counted twice")
	}
	assert.Contains(t, refused(t, "convert", files[1], "-o", skim, "--append", "--cut", "id > 5"), "counted twice")
}

func TestWhatAConversionLeftOutIsNotFilled(t *testing.T) {
	dir := t.TempDir()
	narrow := dir + "/narrow.h5"
	succeed(t, "convert", sample(t, dir, "trigger.root", 0), "-o", narrow, "--keep", "id")
	assert.Contains(t, refused(t, "convert", narrow, sample(t, dir, "trigger.root", 1), "-o", newOutput(t)), "hide real values")
}

func TestFriendsStayTogetherInASkimOfAConversion(t *testing.T) {
	whole, skim := newOutput(t), newOutput(t)
	succeed(t, "convert", jobs+"friends.root", "-o", whole)
	succeed(t, "convert", whole, "-o", skim, "--cut", "x > 6")
	assert.Equal(t, span(7, 10), valuesOf[int](t, skim, "Weights", "w"))
	assert.Equal(t, span(0, 10), valuesOf[int](t, skim, "Unrelated", "u"))
}

func TestVerifyComparesTwoOutputs(t *testing.T) {
	dir := t.TempDir()
	a, b, c := dir+"/a.h5", dir+"/b.npy", dir+"/c.h5"
	succeed(t, "convert", jobs+"plain.root", "-o", a, "--layout", "packed")
	succeed(t, "convert", jobs+"plain.root", "-o", b, "--store", "npy")
	succeed(t, "convert", save(t, dir+"/c.root", withID(t, contents(t, jobs+"plain.root"), 7, 99)), "-o", c)
	assert.Contains(t, succeed(t, "verify", a, b), "holds the same values as "+a+"\n")
	_, stderr, code := command(t, "verify", b, c)
	assert.Equal(t, exitDifferent, code)
	assert.Contains(t, stderr, "Events/id: entry 7: "+b+" has 1515847687, "+c+" has 99")
}

func TestEveryCommandTakesManyInputsAndACut(t *testing.T) {
	dir, other := t.TempDir(), t.TempDir()
	sample(t, dir, "plain.root", 0)
	sample(t, dir, "trigger.root", 1)
	converted, merged, exported := other+"/2.h5", other+"/merged.h5", other+"/merged.root"
	succeed(t, "convert", sample(t, other, "plain.root", 2), "-o", converted)
	const cut = "id % 3 == 0 || HLT_aaaa"
	succeed(t, "convert", dir, converted, "--cut", cut, "-o", merged)

	places := regexp.MustCompile(`,"@file":"[^"]*"|,"@entry":\d+`)
	want := places.ReplaceAllString(succeed(t, "dump", merged), "")
	assert.Equal(t, 17, strings.Count(want, "\n"))
	assert.Equal(t, want, places.ReplaceAllString(succeed(t, "dump", dir, converted, "--cut", cut), ""))

	succeed(t, "export", dir, converted, "--cut", cut, "-o", exported)
	assert.Equal(t, want, places.ReplaceAllString(succeed(t, "dump", exported), ""))

	listing := succeed(t, "ls", dir, converted, "--cut", cut)
	assert.Contains(t, listing, "3 files: HDF5 and ROOT")
	assert.Contains(t, listing, "Events: 17 events, 3 products")

	whole := other + "/whole.h5"
	succeed(t, "convert", dir, "-o", whole)
	assert.Equal(t, succeed(t, "plot", whole, "id", "--cut", cut), succeed(t, "plot", dir, "id", "--cut", cut))
	assert.Equal(t, succeed(t, "plot", whole, "count"), succeed(t, "plot", dir, "count"))
}

func TestDumpFindsAnEvent(t *testing.T) {
	dir := t.TempDir()
	sample(t, dir, "plain.root", 0)
	second := sample(t, dir, "plain.root", 1)
	assert.JSONEq(t, `{"@tree":"Events","@file":"`+second+`","@entry":13,"id":13,"source_entry":3}`, succeed(t, "dump", dir, "--cut", "id == 13"))
	assert.JSONEq(t, `{"@tree":"Events","@entry":3,"id":13,"source_entry":3}`, succeed(t, "dump", second, "--cut", "id == 13"))
}

func TestListShowsTheShapeOfEveryProduct(t *testing.T) {
	flags := []string{"--keep", "Jet_pt", "--cut", "nJet > 0", "--pad", "Jet_*=4", "--set", "label=1"}
	output := newOutput(t)
	succeed(t, append([]string{"convert", testdata + "nano.root", "-o", output}, flags...)...)
	for _, listing := range []string{succeed(t, "ls", output), succeed(t, append([]string{"ls", testdata + "nano.root"}, flags...)...)} {
		for _, line := range []string{`Jet_pt .* float32\[4\]`, `Jet_valid .* bool\[4\]`, `source_entry .* int64`, `label .* int64`} {
			assert.Regexp(t, line, listing)
		}
	}
}

func TestARecordOfALaterVersionSaysSo(t *testing.T) {
	for _, edit := range []func(map[string]any){
		func(record map[string]any) { record["needs"] = []string{"time travel"} },
		func(record map[string]any) {
			record["runs"].([]any)[0].(map[string]any)["shaping"] = map[string]any{"smear": "Jet_pt"}
		},
	} {
		output := newOutput(t)
		succeed(t, "convert", jobs+"plain.root", "-o", output)
		editRecord(t, output, edit)
		other := sample(t, t.TempDir(), "plain.root", 1)
		for _, args := range [][]string{
			{"verify", jobs + "plain.root", output}, {"verify", output}, {"convert", other, "-o", output, "--append"}, {"convert", output, "-o", newOutput(t)},
		} {
			assert.Contains(t, refused(t, args...), "needs a newer root2h5")
		}
		assert.Len(t, idsOf(t, output), 10)
	}
}

func editRecord(t *testing.T, output string, edit func(map[string]any)) {
	data := contents(t, output)
	file, err := layout.Open(bytes.NewReader(data), int64(len(data)), layout.ReadOptions{})
	require.NoError(t, err)
	text, err := file.Meta("conversion")
	require.NoError(t, err)
	var record map[string]any
	require.NoError(t, json.Unmarshal(text, &record))
	edit(record)
	text, err = json.Marshal(record)
	require.NoError(t, err)

	f, err := os.OpenFile(output, os.O_RDWR, 0)
	require.NoError(t, err)
	defer f.Close()
	w, err := layout.Reopen(f, int64(len(data)), layout.Options{})
	require.NoError(t, err)
	w.SetMeta("conversion", text)
	require.NoError(t, w.Close())
}
