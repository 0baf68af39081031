//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/internal/testing/oracle"
)

// pipeStream makes a stream the standard input of the next command, and returns the directory of its temporary files.
func pipeStream(t *testing.T, stream string) string {
	r, w, err := os.Pipe()
	require.NoError(t, err)
	go func() {
		_, _ = w.WriteString(stream)
		w.Close()
	}()
	before := os.Stdin
	os.Stdin = r
	t.Cleanup(func() {
		os.Stdin = before
		r.Close()
	})
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	return temporary
}

func TestArrowStreamConvertsToTheSameEvents(t *testing.T) {
	for _, name := range []string{"nano.root", "cms_model.root", "values.root"} {
		t.Run(name, func(t *testing.T) {
			output := filepath.Join(t.TempDir(), "out.h5")
			stream := succeed(t, "dump", testdata+name, "--format", "arrow", "--batch", "7")
			temporary := pipeStream(t, stream)
			succeed(t, "convert", "-", "-o", output, "--verify")
			assert.Equal(t, succeed(t, "dump", testdata+name), succeed(t, "dump", output))
			assert.Empty(t, namesIn(t, temporary))
		})
	}
}

func TestArrowFilesAreInputsOfEveryCommand(t *testing.T) {
	dir := t.TempDir()
	inputs := []string{filepath.Join(dir, "a.arrows"), filepath.Join(dir, "b.arrows")}
	for i, entries := range []string{":20", "20:"} {
		stream := succeed(t, "dump", testdata+"nano.root", "--format", "arrow", "--entries", entries)
		require.NoError(t, os.WriteFile(inputs[i], []byte(stream), 0o600))
	}
	output := filepath.Join(dir, "out.h5")
	succeed(t, "convert", inputs[0], "-o", output, "--ranks", "2")
	succeed(t, "convert", inputs[1], "-o", output, "--append")
	succeed(t, "verify", inputs[0], inputs[1], output)
	assert.Equal(t, succeed(t, "dump", testdata+"nano.root"), succeed(t, "dump", output))
	assert.Contains(t, succeed(t, "ls", inputs[0]), "a.arrows: Arrow, ")
}

func TestArrowStreamThatIsCutShortLeavesNoOutput(t *testing.T) {
	stream := succeed(t, "dump", testdata+"nano.root", "--format", "arrow", "--keep", "Muon_pt", "--batch", "10")
	const marker = 8
	for length, want := range map[int]string{0: "is empty", len(stream) / 2: "cut short", len(stream) - marker: "cut short"} {
		dir := t.TempDir()
		pipeStream(t, stream[:length])
		_, stderr, code := command(t, "convert", "-", "-o", filepath.Join(dir, "out.h5"))
		assert.Equal(t, exitTrouble, code)
		assert.Contains(t, stderr, "standard input")
		assert.Contains(t, stderr, want)
		assert.Empty(t, namesIn(t, dir))
	}
}

func TestSinglePassAsksToStartOver(t *testing.T) {
	_, stderr, code := command(t, "dump", testdata+"values.root", "--format", "arrow", "--single-pass")
	assert.Equal(t, exitTypesChanged, code)
	assert.Contains(t, stderr, "cString")
}

func TestTableNeedsOneTree(t *testing.T) {
	dir := t.TempDir()
	_, stderr, code := command(t, "export", testdata+"versions.root", "-o", filepath.Join(dir, "out.parquet"))
	assert.Equal(t, exitTrouble, code)
	assert.Contains(t, stderr, "choose with --tree among Both, Old, New")
	assert.Empty(t, namesIn(t, dir))
}

// values.root has a string that is not UTF-8, for which the export starts over.
func TestParquetEqualsTheStream(t *testing.T) {
	dir := t.TempDir()
	for name, flags := range map[string][]string{"nano": {"--cut", "nMuon > 0", "--keep", "Muon_*"}, "values": {"--keep", "cString"}} {
		stem := filepath.Join(dir, name)
		succeed(t, append([]string{"export", testdata + name + ".root", "-o", stem + ".parquet"}, flags...)...)
		stream := succeed(t, append([]string{"dump", testdata + name + ".root", "--format", "arrow"}, flags...)...)
		require.NoError(t, os.WriteFile(stem+".arrows", []byte(stream), 0o600))
	}
	oracle.Awkward(t, `
import sys, pyarrow as pa, pyarrow.parquet as pq
for stem in sys.argv[1:]:
    table = pq.ParquetFile(stem + ".parquet").read()
    assert table.num_rows > 0 and table.equals(pa.ipc.open_stream(stem + ".arrows").read_all()), stem
`, filepath.Join(dir, "nano"), filepath.Join(dir, "values"))
}

func TestNullsAfterTheFirstBatchBecomeOptionals(t *testing.T) {
	pipeStream(t, oracle.Awkward(t, `
import sys, pyarrow as pa
schema = pa.schema({"n": pa.int32(), "met": pa.float32(), "jets": pa.list_(pa.struct({"btag": pa.float32()}))})
with pa.ipc.new_stream(sys.stdout.buffer, schema) as writer:
    for row in [(0, 1.5, [(0.5,)]), (1, None, []), (2, 2.5, [(None,)])]:
        writer.write_batch(pa.record_batch([[value] for value in row], schema=schema))
`))
	//nolint:testifylint // lines of JSON are no JSON
	assert.Equal(t, `{"@tree":"Events","@entry":0,"n":0,"met":[1.5],"jets":[{"btag":[0.5]}]}
{"@tree":"Events","@entry":1,"n":1,"met":[],"jets":[]}
{"@tree":"Events","@entry":2,"n":2,"met":[2.5],"jets":[{"btag":[]}]}
`, succeed(t, "dump", "-"))
}

func TestCppFrameworkWritesThroughConvert(t *testing.T) {
	oracle.Slow(t)
	// conda-forge's pyarrow comes with Arrow's headers and library, and its ROOT with the compiler that they need.
	prefix := strings.TrimSpace(oracle.Awkward(t, "import sys; print(sys.prefix)"))
	program := filepath.Join(t.TempDir(), "framework")
	oracle.Run(t, prefix+"/bin/g++", "-std=c++20", "testdata/framework.cxx", "-o", program,
		"-I"+prefix+"/include", "-L"+prefix+"/lib", "-Wl,-rpath,"+prefix+"/lib", "-larrow")
	output := filepath.Join(t.TempDir(), "events.h5")
	pipeStream(t, oracle.Run(t, program))
	succeed(t, "convert", "-", "-o", output, "--verify")
	oracle.Python(t, `
import sys, h5py, numpy as np
events = h5py.File(sys.argv[1])["Events"]
i = np.arange(1000)
assert np.array_equal(events["event"], i)
assert np.array_equal(events["hits/channel/flattened_data"], [c for e in i for c in range(e % 3)])
assert np.array_equal(events["hits/energy/flattened_data"], np.repeat(i + 0.5, i % 3))
assert np.array_equal(events["hits/energy/cumulative_length"], np.cumsum(i % 3))
assert np.array_equal(events["raw/flattened_data"], np.repeat(i % 256, i % 4))
`, output)
	assert.Contains(t, oracle.Run(t, "h5dump", "-A", output), "GeV")
}
