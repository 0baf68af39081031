package layout_test

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/testing/oracle"
	"example.org/root2h5/layout"
	"example.org/root2h5/schema"
)

// edit returns one copy of the sample for each line of Python, which finds the file in f and the tree in t.
func edit(t *testing.T, l layout.Layout, lines ...string) (edited [][]byte) {
	nested := &eventstest.Source{Tree: &schema.Tree{Path: []string{"dir", "Runs"}}}
	data := write(t, layout.Options{Layout: l, Compression: layout.DefaultCompression}, 2, sample(), nested)
	var args []string
	for _, line := range lines {
		args = append(args, save(t, data), line)
	}
	oracle.Python(t, `
import h5py, msgpack, numpy as np, sys
def replace(path, new):
    del t[path]
    t[path] = new
def row(value): return np.frombuffer(msgpack.packb(value), "u1")
for path, line in zip(sys.argv[1::2], sys.argv[2::2]):
    with h5py.File(path, "r+") as f:
        t = f["Events"]
        exec(line)
`, args...)
	for i := range lines {
		edited = append(edited, load(t, args[2*i]))
	}
	return edited
}

func TestStructuralEditsAreNamed(t *testing.T) {
	common := map[string]string{
		`del t["label"]`:                            "/Events/label: altered since it was written: it is missing",
		`t["extra"] = [1]`:                          `/Events: altered since it was written: "extra" was added`,
		`t["event"].resize(2, axis=0)`:              "/Events/event: .* 2 rows, and had 3",
		`t["event"].resize(4, axis=0)`:              "/Events/event: .* 4 rows, and had 3",
		`t.attrs["entries"] = 2`:                    `/Events: .* entries is "2", and was "3"`,
		`del t.attrs["entries"]`:                    "/Events: .* entries is missing",
		`t["event"].attrs["cpp_type"] = "int"`:      "/Events/event: .* cpp_type",
		`replace("event", np.ones(3, "i4"))`:        "/Events/event: .* type is int32",
		`replace("event", np.ones(3, "c8"))`:        "/Events/event: ",
		`replace("event", h5py.SoftLink("cov"))`:    "/Events/event: ",
		`del t["event"]; t.create_group("event")`:   "/Events/event: ",
		`del f["Events"]`:                           "/Events: .* missing",
		`del f["dir"]`:                              "/dir: .* missing",
		`del f["dir"]; f["dir"] = [1]`:              "/dir",
		`f.copy("Events", "More")`:                  `"More" was added`,
		`f.create_group("dir/More")`:                `/dir: .* "More" was added`,
		`for i in range(40): t[f"extra{i}"] = [i] `: "/Events: ",
	}
	columns := map[string]string{
		`del t["tracks./hits/id"]`:                           "/Events/tracks./hits/id: .* missing",
		`t["tracks./hits/more"] = [1]`:                       `/Events/tracks./hits: .* "more" was added`,
		`t["Jet_pt/flattened_data"].resize(4, axis=0)`:       "Jet_pt/flattened_data: .* 4 rows",
		`replace("vertex", np.ones((3, 3)))`:                 `vertex: .* shape is \[3 3\], and was \[3 2\]`,
		`replace("Jet_eta/cumulative_length", [1, 2, 3])`:    "Jet_eta/cumulative_length: .* same dataset as /Events/Jet_pt/",
		`replace("tracks./hits/ok/cumulative_length", [1]) `: "hits/ok/cumulative_length: .* same dataset",
		`t["Jet_pt/cumulative_length"][1] = 1`:               "Jet_pt/cumulative_length: .* an offset falls",
		`t["Jet_pt/cumulative_length"][0] = -1`:              "Jet_pt/cumulative_length: .* an offset falls",
		`t["Jet_pt/cumulative_length"][2] = 2**62`:           "Jet_pt/flattened_data: .* are called for",
	}
	products := map[string]string{
		`t["Jet_pt"][1, 0] = row("text")`: "/Events/Jet_pt: .* entry 1: MessagePack",
	}
	for l, edits := range map[layout.Layout]map[string]string{layout.Columns: columns, layout.Products: products} {
		maps.Copy(edits, common)
		lines := slices.Collect(maps.Keys(edits))
		for i, data := range edit(t, l, lines...) {
			_, err := check(data, layout.ReadOptions{SkipChecksums: true})
			if assert.ErrorIs(t, err, layout.ErrAltered, "%v: %s", l, lines[i]) {
				assert.Regexp(t, edits[lines[i]], err.Error(), "%v: %s", l, lines[i])
			}
		}
	}
}

func TestChangedValueFailsItsChecksumOrIsReturned(t *testing.T) {
	want := sample()
	want.Columns[1] = eventstest.ColumnOf(want.Columns[1].Type, values{50, 30.5}, values{}, values{21})
	for l, line := range map[layout.Layout]string{
		layout.Columns:  `t["Jet_pt/flattened_data"][2] = 21`,
		layout.Products: `t["Jet_pt"][2, 0] = row([21.0])`,
	} {
		data := edit(t, l, line+`; t.attrs["note"] = "mine"`)[0]
		_, err := check(data, layout.ReadOptions{})
		require.ErrorIs(t, err, layout.ErrChecksum)
		require.ErrorContains(t, err, "/Events/Jet_pt")

		got, err := check(data, layout.ReadOptions{SkipChecksums: true})
		require.NoError(t, err)
		eventstest.RequireEqual(t, want.Columns, got[0].Columns)
	}
}

func TestChecksumsSurviveOtherChunks(t *testing.T) {
	data := edit(t, layout.Columns, `
old = t.pop("event")
t.create_dataset("event", data=old, chunks=(2,), maxshape=(None,)).attrs.update(old.attrs)`)[0]
	got, err := check(data, layout.ReadOptions{})
	require.NoError(t, err)
	eventstest.RequireEqual(t, sample().Columns, got[0].Columns)
}

func TestFilesOfOthersAndOfTheFuture(t *testing.T) {
	edited := edit(t, layout.Columns,
		`f.attrs["root2h5_format"] = 2`,
		`f.attrs["root2h5_format"] = "one"`,
		`f["_root2h5/catalog"][3] = 0`,
		`f.close(); h5py.File(path, "w").close()`)
	_, err := check(edited[0], layout.ReadOptions{})
	require.ErrorIs(t, err, errors.ErrUnsupported)
	require.ErrorContains(t, err, "format version 2, which needs a newer root2h5")
	_, err = check(edited[1], layout.ReadOptions{})
	require.ErrorContains(t, err, "not a format version")
	_, err = check(edited[2], layout.ReadOptions{})
	require.ErrorIs(t, err, layout.ErrChecksum)
	_, err = check(edited[3], layout.ReadOptions{})
	require.ErrorContains(t, err, "root2h5")

	var plain image
	require.NoError(t, hdf5io.NewWriter(&plain).Close())
	_, err = check(plain.data, layout.ReadOptions{})
	require.ErrorContains(t, err, "not written by root2h5")
}

func TestDamageNeverGivesWrongValues(t *testing.T) {
	want := sample()
	want.Tree.Products, want.Columns = want.Tree.Products[:3], want.Columns[:3]
	for _, l := range layouts {
		data := write(t, layout.Options{Layout: l, ChunkBytes: 16}, 2, want)
		for i := 0; i < len(data); i += 3 {
			damaged := bytes.Clone(data)
			damaged[i] ^= 1 << (i % 8)
			if got, err := check(damaged, layout.ReadOptions{}); err == nil {
				require.Equal(t, want.Tree, got[0].Tree)
				eventstest.RequireEqual(t, want.Columns, got[0].Columns)
			}
		}
	}
}
