package convert_test

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/convert"
	"example.org/root2h5/events"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/input"
	"example.org/root2h5/internal/job/record"
	"example.org/root2h5/internal/remote/remotetest"
	"example.org/root2h5/internal/testing/oracle"
	"example.org/root2h5/internal/tool/inspect"
	"example.org/root2h5/layout"
)

const (
	testdata = "../testdata/"
	model    = testdata + "cms_model.root"
	nano     = testdata + "nano.root"
)

var layouts = []layout.Layout{layout.Columns, layout.Products, layout.Packed, layout.Compound}

func converted(t *testing.T, input string, options convert.Options) string {
	t.Helper()
	output := filepath.Join(t.TempDir(), "out.h5")
	_, err := convert.Convert(t.Context(), []string{input}, output, options)
	require.NoError(t, err)
	return output
}

func dumped(t *testing.T, file string, s convert.Selection) string {
	t.Helper()
	var lines bytes.Buffer
	require.NoError(t, inspect.Dump(t.Context(), &lines, []string{file}, record.Reading{Selection: input.Selection(s)}, job.Resources{}))
	return lines.String()
}

func verify(t *testing.T, input, output string) error {
	_, err := convert.Verify(t.Context(), []string{input}, output, convert.Resources{})
	return err
}

func TestEveryFixtureConvertsAndVerifies(t *testing.T) {
	everything := convert.Selection{Trees: everything.Trees, Recover: true}
	require.NoError(t, fs.WalkDir(os.DirFS(testdata), ".", func(name string, _ fs.DirEntry, err error) error {
		if !strings.HasSuffix(name, ".root") || name == "unsaved.root" {
			return err
		}
		for _, l := range layouts {
			t.Run(name+"/"+l.String(), func(t *testing.T) {
				t.Parallel()
				output := converted(t, testdata+name, convert.Options{Layout: l, Selection: everything})
				require.NoError(t, verify(t, testdata+name, output))
				_, err := convert.Check(t.Context(), output, convert.Resources{})
				require.NoError(t, err)
				assert.Equal(t, dumped(t, testdata+name, everything), dumped(t, output, everything))
				if l == layout.Columns {
					assert.Contains(t, oracle.Run(t, "h5dump", output), "root2h5_format")
				}
			})
		}
		return err
	}))
}

func TestCountsAroundTheBatchSize(t *testing.T) {
	const batch = 7
	for _, l := range layouts {
		for _, n := range []int64{0, 1, batch - 1, batch, batch + 1, 2 * batch} {
			selection := convert.Selection{Entries: &events.Range{End: n}}
			output := converted(t, model, convert.Options{Layout: l, Selection: selection, Resources: convert.Resources{Batch: batch}})
			require.NoError(t, verify(t, model, output))
			lines := dumped(t, output, convert.Selection{})
			assert.EqualValues(t, n, strings.Count(lines, "\n"))
			assert.Equal(t, dumped(t, model, selection), lines)
		}
	}
}

func TestResourcesDoNotChangeTheValues(t *testing.T) {
	want := dumped(t, nano, convert.Selection{})
	for _, options := range []convert.Options{
		{Resources: convert.Resources{Batch: 1, Threads: 8}},
		{Resources: convert.Resources{Batch: 33, Threads: 1}, Chunk: 1},
		{Resources: convert.Resources{Memory: 1, Threads: 3}}, // every event is larger than the budget
		{Compression: hdf5io.Compression{Codec: hdf5io.None}, Chunk: 100},
		{Compression: hdf5io.Compression{Codec: hdf5io.Deflate, Level: 9}},
		{Compression: hdf5io.Compression{Codec: hdf5io.Zstd, Level: 3}},
		{Compression: hdf5io.Compression{Codec: hdf5io.LZ4}},
	} {
		assert.Equal(t, want, dumped(t, converted(t, nano, options), convert.Selection{}), "%+v", options)
	}
}

func TestModelFileAsProducts(t *testing.T) {
	output := converted(t, model, convert.Options{Layout: layout.Products, Resources: convert.Resources{Batch: 7}})
	assert.Equal(t, 7, strings.Count(oracle.Run(t, "h5ls", output+"/Events"), "Dataset {20/Inf, 1}"))
	assert.Equal(t, "140\n", oracle.Python(t, `
import gzip, json, sys, h5py, msgpack

def matches(got, want):
    """Compares a row, in which lists of records are records of lists, with the value that went in."""
    if isinstance(got, dict):
        member = lambda value, name: [member(v, name) for v in value] if isinstance(value, list) else value[name]
        return (isinstance(want, list) or got.keys() == want.keys()) and all(matches(got[k], member(want, k)) for k in got)
    if isinstance(got, list):
        return len(got) == len(want) and all(map(matches, got, want))
    return got == want or isinstance(got, bytes) and got.hex() == want["hex"]

events, rows = h5py.File(sys.argv[1])["Events"], 0
for product in json.load(gzip.open(sys.argv[2]))["Events"]:
    for row, want in zip(events[product["name"]][:, 0], product["rows"], strict=True):
        assert matches(msgpack.unpackb(row.tobytes()), want), product["name"]
        rows += 1
print(rows)`, output, testdata+"cms_model.json.gz"))
}

func TestHistogramsFollowLH5(t *testing.T) {
	oracle.Python(t, `
import sys, h5py
f = h5py.File(sys.argv[1])
h = f["plots/plane"]
assert h.attrs["datatype"] == "struct{binning,weights,isdensity}" and h.attrs["cpp_type"] == "TH2F"
assert h["binning"].attrs["datatype"] == "struct{axis_0,axis_1}"
assert h["binning/axis_1"].attrs["datatype"] == "struct{binedges,closedleft}"
assert h["binning/axis_1/binedges"][...].tolist() == [0, 1, 2, 4] and h["binning/axis_1/closedleft"][()]
assert h["weights"].attrs["datatype"] == "array<2>{real}" and h["weights"][1, 2] == 23 and not h["isdensity"][()]
assert f["cutflow/binning/axis_0/labels"].asstr()[...].tolist() == ["all", "trigger", "pT > 20"]
assert f["generated"][()] == 2**53 + 1 and f["release"].asstr()[()] == "v1.2.3"
`, converted(t, testdata+"beside.root", convert.Options{}))
}

func TestSelection(t *testing.T) {
	for _, c := range []struct {
		selection convert.Selection
		want      string
	}{
		{convert.Selection{Keep: []string{"run", "MET_p*"}}, "Events 100 [run MET_pt MET_phi]; Runs whole"},
		{convert.Selection{Keep: []string{"run, event"}}, "Events 100 [run event]; Runs whole"},
		{convert.Selection{Keep: []string{"{Jet,Muon}_pt"}}, "Events 100 [Jet_pt Muon_pt]; Runs whole"},
		{convert.Selection{Keep: []string{"MET_p*"}, Drop: []string{"*phi"}}, "Events 100 [MET_pt]; Runs whole"},
		{convert.Selection{Keep: []string{"event", "Runs/run"}}, "Events 100 [event]; Runs 1 [run]"},
		{convert.Selection{Trees: []string{"Runs"}}, "Runs whole"},
		{convert.Selection{Keep: []string{"event"}, Entries: &events.Range{Start: 90, End: 500}}, "Events 10 [event]; Runs whole"},
	} {
		output := converted(t, nano, convert.Options{Selection: c.selection})
		summary, err := convert.Verify(t.Context(), []string{nano}, output, convert.Resources{})
		require.NoError(t, err)
		listing, err := inspect.List(t.Context(), []string{output}, record.Reading{}, job.Resources{})
		require.NoError(t, err)
		var trees []string
		for i, tree := range listing.Trees {
			var names []string
			for _, p := range tree.Products {
				names = append(names, p.Name)
			}
			if s := summary.Trees[i]; s.Products == s.AllProducts && s.Entries == s.AllEntries {
				trees = append(trees, tree.Path+" whole")
			} else {
				trees = append(trees, fmt.Sprint(tree.Path, " ", tree.Entries, " ", names))
			}
		}
		assert.Equal(t, c.want, strings.Join(trees, "; "))
	}
}

func TestRefusalsLeaveNothingBehind(t *testing.T) {
	inputs := t.TempDir()
	data, err := os.ReadFile(nano)
	require.NoError(t, err)
	file := func(name string, content []byte) string {
		require.NoError(t, os.WriteFile(filepath.Join(inputs, name), content, 0o600))
		return filepath.Join(inputs, name)
	}
	damaged := bytes.Clone(data)
	damaged[bytes.Index(data, []byte("\x06Jet_pt\x06Events"))+60] ^= 0xFF
	for want, c := range map[string]struct {
		input string
		convert.Selection
	}{
		"absent.root: no such file":                   {input: filepath.Join(inputs, "absent.root")},
		"empty.root: not a ROOT file: it is empty":    {input: file("empty.root", nil)},
		"text.root: not a ROOT file":                  {input: file("text.root", []byte("root:x:0:0:root:/root:/bin/bash\n"+strings.Repeat("#", 99)))},
		"not written by root2h5":                      {input: inputs},
		"cut off at 3000 of":                          {input: file("cut.root", data[:3000])},
		"never closed it; Options.Recover":            {input: testdata + "unclosed.root"},
		"damaged.root: Events/Jet_pt: basket 0 at":    {input: file("damaged.root", damaged)},
		`"jet_pT" matches nothing; did you mean Jet_`: {nano, convert.Selection{Keep: []string{"jet_pT"}}},
		`"Moun_*" matches nothing; did you mean Muon`: {nano, convert.Selection{Drop: []string{"run,Moun_*"}}},
		"did you mean Events?":                        {nano, convert.Selection{Trees: []string{"Event"}}},
		"starts at 100, and there are only 100":       {nano, convert.Selection{Entries: &events.Range{Start: 100, End: 101}}},
	} {
		dir := t.TempDir()
		_, err := convert.Convert(t.Context(), []string{c.input}, filepath.Join(dir, "out.h5"), convert.Options{Selection: c.Selection})
		require.ErrorContains(t, err, want)
		requireFiles(t, dir)
	}
}

func requireFiles(t *testing.T, dir string, want ...string) {
	t.Helper()
	got, err := fs.Glob(os.DirFS(dir), "*")
	require.NoError(t, err)
	require.Equal(t, want, got)
}

func TestOutputIsReplacedOnlyByForce(t *testing.T) {
	dir := t.TempDir()
	data, err := os.ReadFile(nano)
	require.NoError(t, err)
	input, output, alias := filepath.Join(dir, "in.root"), filepath.Join(dir, "out.h5"), filepath.Join(dir, "alias.h5")
	require.NoError(t, os.WriteFile(input, data, 0o600))
	require.NoError(t, os.WriteFile(output, []byte("precious"), 0o600))
	require.NoError(t, os.Symlink(input, alias))

	_, err = convert.Convert(t.Context(), []string{input}, output, convert.Options{})
	require.ErrorContains(t, err, "Options.Force")
	for _, name := range []string{input, alias} {
		_, err = convert.Convert(t.Context(), []string{input}, name, convert.Options{Force: true})
		require.ErrorContains(t, err, "never replaced")
	}
	ctx, cancel := context.WithCancel(t.Context())
	interrupted := convert.Options{Force: true, Resources: convert.Resources{Progress: func(_, _ int64) { cancel() }}}
	_, err = convert.Convert(ctx, []string{input}, output, interrupted)
	require.ErrorIs(t, err, context.Canceled)
	kept, err := os.ReadFile(output)
	require.NoError(t, err)
	assert.Equal(t, "precious", string(kept))

	_, err = convert.Convert(t.Context(), []string{input}, output, convert.Options{Force: true, Verify: true})
	require.NoError(t, err)
	require.NoError(t, verify(t, input, output))
	requireFiles(t, dir, "alias.h5", "in.root", "out.h5")
}

func TestProgressReachesTheEnd(t *testing.T) {
	var done, total atomic.Int64
	converted(t, nano, convert.Options{Resources: convert.Resources{Threads: 1, Progress: func(d, t int64) {
		done.Store(d)
		total.Store(t)
	}}})
	assert.InEpsilon(t, total.Load(), done.Load(), 0.02)
}

func TestRecoveryIsRecorded(t *testing.T) {
	output := converted(t, testdata+"unclosed.root", convert.Options{Selection: convert.Selection{Recover: true}})
	assert.Equal(t, "True 50\n", oracle.Python(t, `
import json, sys, h5py
source = json.loads(h5py.File(sys.argv[1])["_root2h5/meta/conversion"][...].tobytes())["runs"][0]["sources"][0]
print(source["recovered"], source["trees"][0]["entries"]["end"])`, output))
}

func TestRemoteInput(t *testing.T) {
	for server, query := range map[string]string{remotetest.ServeHTTP(t, testdata): "?authz=hunter2", remotetest.ServeXRootD(t, testdata): ""} {
		for _, name := range []string{"cms_model.root", "random/seed1_rntuple.root"} {
			url := server + "/" + name + query
			output := filepath.Join(t.TempDir(), "out.h5")
			summary, err := convert.Convert(t.Context(), []string{url}, output, convert.Options{})
			require.NoError(t, err)
			assert.Equal(t, []string{server + "/" + name}, summary.Inputs)
			assert.Equal(t, filepath.Base(strings.TrimSuffix(name, "root"))+"h5", convert.DefaultOutput(url, convert.HDF5))
			require.NoError(t, verify(t, testdata+name, output))
			require.NoError(t, verify(t, url, output))
		}
	}
}
