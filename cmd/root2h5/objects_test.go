package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/internal/testing/oracle"
)

const (
	firstObjects  = testdata + "objects_0.root"
	secondObjects = testdata + "objects_1.root"
)

// dumpedObjects returns the value of each object in some inputs, by path.
func dumpedObjects(t *testing.T, inputs ...string) map[string]any {
	objects := map[string]any{}
	for line := range strings.Lines(succeed(t, append([]string{"dump", "--tree", "*"}, inputs...)...)) {
		var dumped struct {
			Path  string `json:"@object"`
			Value any
		}
		require.NoError(t, json.Unmarshal([]byte(line), &dumped))
		if dumped.Path != "" {
			objects[dumped.Path] = dumped.Value
		}
	}
	return objects
}

// assertMembers compares members of objects with JSON. Each is named by its object's path, and its own after spaces.
func assertMembers(t *testing.T, objects map[string]any, want map[string]string) {
	for names, text := range want {
		var value any = objects
		for name := range strings.FieldsSeq(names) {
			require.Contains(t, value, name, names)
			value = value.(map[string]any)[name]
		}
		got, err := json.Marshal(value)
		require.NoError(t, err)
		assert.JSONEq(t, text, string(got), names)
	}
}

func TestEveryKeyIsConverted(t *testing.T) {
	output := filepath.Join(t.TempDir(), "out.h5")
	summary := succeed(t, "convert", firstObjects, "-o", output)
	assert.Contains(t, summary, "\n  output/rows: 1 event, 1 product\n  Events: 4 events, 1 product\n  Events;1: 3 events, 1 product\n  beside")
	objects := dumpedObjects(t, output)
	assertMembers(t, objects, map[string]string{
		"same y": "[2,4]", "errors ey_high": "[0.4]", "surface z": "[7,8]",
		"vector elements": "[1,2,3]", "matrix elements": "[[1,2,3],[4,5,6]]", "symmetric elements": "[[1,2],[2,3]]",
		"momentum fP fZ": "3", "counts value": "[3,0]", "counts @bytes base64": `"AAAAAgAAAAMAAAAA"`, "counts @key_length": "46",
		"efficiency passed weights": "[1,0]", "efficiency total weights": "[1,1]",
		"dense weights_with_flow": "[[0,0,0],[0,0,0],[0,1,0],[0,0,0]]",
		"sparse bins":             "[[6,300,14],[0,301,1],[1,101,8]]", "sparse weights": "[2,2,2]", "sparse sumw2": "[4,4,4]",
		"polygons binning x": "[[0,0,1,1,0],[2,3,2]]", "polygons weights": "[0,3]", "polygons sumw2": "[0,9]",
		"polygons flow":           "[0,0,0,0,0,2,0,0,0]",
		"output/spectrum weights": "[1,0]", "output/inner/twin y": "[3,6]", "output/inner/twin#1 y": "[4,8]", "output/inner/2": `"word"`,
		"folder/empty fName": `"empty"`, "folder/year": "2024", "map/tune": `"CP5"`,
		"note": `"final"`, "note;1": `"draft"`, "Events@fWeight value": "0.5", "fitted @fFunctions @key_length": "44",
	})
	assert.NotContains(t, objects, "note;2", "it is the same as the last")
	for _, attached := range []string{"fAliases", "fUserInfo", "fTreeIndex", "fBranchRef"} {
		assert.Contains(t, objects["Events@"+attached], "@bytes", attached)
	}
	assert.Len(t, objects["Events@fBranchRef"].(map[string]any)["entries"], 4)
	assert.Equal(t, 1, strings.Count(succeed(t, "dump", firstObjects, "--tree", "Events@fWeight"), "\n"))
	assert.NotContains(t, succeed(t, "dump", firstObjects), "Events;1")
}

func TestSoundFilesLackNothing(t *testing.T) {
	for _, name := range []string{"objects_0", "beside", "directories", "unruly", "opaque"} {
		input := testdata + name + ".root"
		output := filepath.Join(t.TempDir(), "out.h5")
		assert.NotContains(t, succeed(t, "convert", input, "-o", output), "not converted", name)
		assert.Contains(t, succeed(t, "verify", input, output), "lacks no event, product or key", name)
		assert.Contains(t, succeed(t, "verify", output), "lacks no event, product or key", name)
	}
}

func TestObjectsOfManyInputs(t *testing.T) {
	want := dumpedObjects(t, firstObjects, secondObjects)
	assertMembers(t, want, map[string]string{
		"same y": "[2,4]", "errors y": "[[5],[6,0]]", "symmetric elements": "[[[1,2],[2,3]],[[1,2],[2,4]]]", "momentum fE": "[4,5]",
		"efficiency @inputs": "2", "efficiency passed weights": "[2,0]", "efficiency total weights": "[2,2]",
		"dense @inputs": "[1,1]", "dense weights_with_flow": "[[0,0,0],[0,0,0],[0,4,0],[0,0,0]]",
		"dense sumw2_with_flow": "[[0,0,0],[0,0,0],[0,10,0],[0,0,0]]",
		"sparse bins":           "[[6,300,14],[0,301,1],[1,101,8],[2,101,8]]", "sparse weights": "[4,4,2,2]", "sparse fills": "6",
		"polygons weights": "[2,6]", "polygons sumw2": "[4,18]", "output/spectrum weights": "[1,1]",
		"Events@fAliases @key_length": "42", "Events@fUserInfo @key_length": "[43,43]", "fitted @fFunctions @key_length": "[44,44]",
	})
	for _, flags := range []string{"--store hdf5", "--store npy", "--layout packed", "--ranks 2"} {
		t.Run(flags, func(t *testing.T) {
			t.Setenv("ROOT2H5_TEST_MAIN", "1") // for the ranks
			output := filepath.Join(t.TempDir(), "out")
			succeed(t, append([]string{"convert", firstObjects, secondObjects, "-o", output}, strings.Fields(flags)...)...)
			succeed(t, "verify", firstObjects, secondObjects, output)
			assert.Equal(t, want, dumpedObjects(t, output))
		})
	}
	t.Run("a conversion as an input, and an append", func(t *testing.T) {
		output := filepath.Join(t.TempDir(), "out.h5")
		succeed(t, "convert", firstObjects, "-o", output)
		assert.Equal(t, want, dumpedObjects(t, output, secondObjects))
		succeed(t, "convert", secondObjects, "-o", output, "--append")
		succeed(t, "verify", firstObjects, secondObjects, output)
		assert.Equal(t, want, dumpedObjects(t, output))
	})
}

func TestExportOfObjects(t *testing.T) {
	output := filepath.Join(t.TempDir(), "out.root")
	summary := succeed(t, "export", firstObjects, secondObjects, "-o", output, "--verify")
	for _, leftOut := range []string{"Events;1", "efficiency", "fitted/@fFunctions", "Events@fUserInfo"} {
		assert.Contains(t, summary, leftOut)
	}
	assertMembers(t, dumpedObjects(t, output), map[string]string{"same y": "[2,4]", "output/inner/twin#1 y": "[4,8]"})
}

func TestSummaryHasOneLineForEachReason(t *testing.T) {
	summary := succeed(t, "convert", firstObjects, "-o", filepath.Join(t.TempDir(), "out.h5"), "--tree", "Events")
	assert.Equal(t, 1, strings.Count(summary, "not converted"), summary)
	summary = succeed(t, "convert", testdata+"opaque.root", "-o", filepath.Join(t.TempDir(), "out.h5"))
	assert.Equal(t, 1, strings.Count(summary, "opaque, not decoded"), summary)
}

func TestH5pyReadsObjects(t *testing.T) {
	output := filepath.Join(t.TempDir(), "out.h5")
	succeed(t, "convert", firstObjects, secondObjects, "-o", output)
	assert.Equal(t, "[2.0, 4.0] (2, 3) [1, 3] [5.0, 6.0, 0.0] [3.0, 3.0] (4, 3) uint8\n", oracle.Python(t, `
import sys, h5py
f = h5py.File(sys.argv[1])
values = lambda path: f[path][:].tolist()
print(values("same/y"), f["matrix/elements"].shape, values("errors/y/cumulative_length"), values("errors/y/flattened_data"),
      values("momentum/fP/fZ"), f["sparse/bins"].shape, f["same/@bytes"].dtype)`, output))
}

// The bytes of an item are streamed anew, and an export writes them as they are.
func TestROOTReadsTheBytesOfItems(t *testing.T) {
	oracle.Slow(t)
	dir := t.TempDir()
	output := filepath.Join(dir, "out.root")
	succeed(t, "export", firstObjects, "-o", output)
	macro := filepath.Join(dir, "items.C")
	require.NoError(t, os.WriteFile(macro, []byte(`void items(const char *name) {
  TFile file(name);
  printf("%g %s\n", file.Get<TGraph>("output/inner/twin#1")->GetPointY(1), file.Get<TFolder>("folder/empty")->GetName());
}`), 0o600))
	assert.Contains(t, oracle.ROOT(t, macro+`("`+output+`")`), "8 empty\n")
}
