package layout_test

import (
	"bytes"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/internal/testing/layouttest"
	"example.org/root2h5/internal/testing/oracle"
	"example.org/root2h5/layout"
	"example.org/root2h5/schema"
)

// counts returns an object with members of each kind, whose numbers are of the given kind.
func counts(kind schema.Kind, n int, path ...string) *events.Object {
	inner := schema.RecordOf("", field("labels", schema.ListOf(schema.Of(schema.String))))
	return parameter(schema.RecordOf("", field("a", schema.Of(kind)), field("b", inner)), values{n, values{values{"x", "\x00"}}}, path...)
}

func addObjects(t require.TestingT, w events.StoreWriter, objects ...*events.Object) {
	for _, o := range objects {
		require.NoError(t, w.AddObject(o))
	}
}

// annotated returns a file after h5py has run a script on it, as f.
func annotated(t *testing.T, file []byte, script string) []byte {
	path := save(t, file)
	oracle.Python(t, "import h5py, numpy as np, sys\nf = h5py.File(sys.argv[1], 'r+')\n"+script+"\nf.close()", path)
	return load(t, path)
}

// noteEverything gives each group and dataset that can keep them attributes of many types, and adds two groups.
const noteEverything = `
names = ["/"]
f.visit(names.append)
for name in names:
    if name == "_root2h5/catalog" or name.startswith("_root2h5/checksums/") and "_" not in name[1:]: continue
    a = f[name].attrs
    a["note"], a["scale"], a["tag"] = name, np.arange(6, dtype=">f4").reshape(2, 3), np.bytes_("fixed")
    a["texts"], a["pair"] = ["", "é", name * 500], np.array((1, 2.5), "i2, f8")
f["d/p/a"].attrs["title"] = "not ours here"
for parent in "_root2h5", "d/p/b": f[parent].create_group("mine/inner").attrs["n"] = 1
`

// requireSameNotes has h5py look in the second file for the attributes that noteEverything gave the first.
const requireSameNotes = `
import h5py, numpy as np, sys
old, new = (h5py.File(path, "r") for path in sys.argv[1:])
def walk(a, b):
    for name in {"note", "scale", "tag", "texts", "pair", "n"} & set(a.attrs):
        assert a.attrs.get_id(name).get_type() == b.attrs.get_id(name).get_type(), (a.name, name)
        assert np.array_equal(a.attrs[name], b.attrs[name]), (a.name, name)
    if isinstance(a, h5py.Group):
        for link in a:
            if a.name != "/_root2h5/checksums": walk(a[link], b[link])
walk(old, new)
notes = lambda f: sorted(d.attrs.get("note", "") for d in f["_root2h5/checksums"].values() if "note" in d.attrs)
assert notes(old) == notes(new) and new["d/p/a"].attrs["title"] == "not ours here"
assert "Lumi" not in old or new["Lumi"].attrs["note"] == old["Lumi"].attrs["note"]
`

// widened returns the sample with a new first product, a wider type, and lists that no longer share their counter.
func widened() *eventstest.Source {
	old, s := sample(), eventstest.NewSource("Events", 3)
	s.Add("new", schema.Of(schema.Bool), true, false, true)
	s.Add("event", schema.Of(schema.Float64), 1, 2, 3)
	s.Tree.Products = append(s.Tree.Products, old.Tree.Products[1:]...)
	s.Columns = append(s.Columns, old.Columns[1:]...)
	s.Tree.Products[2].Counter = ""
	return s
}

func TestReplacesKeepsWhatWasAdded(t *testing.T) {
	for _, l := range append(layouts, layout.Compound) {
		options := layout.Options{Layout: l, EventTree: []string{"Events"}, Compression: layout.DefaultCompression}
		runs := layouttest.Arranged(l, at(wide(1, 2), "e", "Runs"))
		var first, second layouttest.Disk
		w := layout.NewWriter(&first, options)
		addObjects(t, w, counts(schema.Int32, 1, "d", "p"), counts(schema.Int32, 2, "d", "p"))
		require.NoError(t, layouttest.Write(w, layouttest.Arranged(l, sample()), runs))
		old := annotated(t, first.Bytes(), noteEverything)
		options.Replaces = open(t, old)
		require.NoError(t, options.Replaces.CheckContinuable())

		// Each of three writers adds a part, as in a job with checkpoints.
		tree := layouttest.Arranged(l, widened())
		w = layout.NewWriter(&second, options)
		addObjects(t, w, counts(schema.Int64, 3, "d", "p"))
		require.NoError(t, layouttest.Write(w, layouttest.Slice(tree, 0, 1)))
		w, err := layout.Reopen(&second, second.Size(), options)
		require.NoError(t, err)
		addObjects(t, w, counts(schema.Int64, 4, "d", "p"), counts(schema.Int64, 5, "d", "p"))
		require.NoError(t, layouttest.Write(w, layouttest.Slice(tree, 1, 3)))
		w, err = layout.Reopen(&second, second.Size(), options)
		require.NoError(t, err)
		require.NoError(t, layouttest.Write(w, runs))

		require.NoError(t, open(t, second.Bytes()).CheckContinuable())
		oracle.Python(t, requireSameNotes, save(t, old), save(t, second.Bytes()))
	}
}

func TestAdditionsWithoutAPlaceAreRefused(t *testing.T) {
	var disk layouttest.Disk
	w := layout.NewWriter(&disk, layout.Options{})
	addObjects(t, w, counts(schema.Int32, 1, "p"))
	require.NoError(t, layouttest.Write(w, sample()))
	fewer := sample()
	fewer.Tree.Products = fewer.Tree.Products[:1]
	for line, want := range map[string]string{
		`f["Events/label/flattened_data"].attrs["mine"] = 1`: `/Events/label/flattened_data: `,
		`f["p/b"].attrs["mine"] = 1`:                         `/p/b: `,
		`f["p/b"].create_group("mine")`:                      `/p/b: `,
		`f["_root2h5/mine"] = f["Events/event"]`:             `/_root2h5: `,
		`f["_root2h5/mine"] = f["_root2h5"]`:                 `/_root2h5/mine/`,
	} {
		w := layout.NewWriter(new(layouttest.Disk), layout.Options{Replaces: open(t, annotated(t, disk.Bytes(), line))})
		err := errors.Join(w.AddObject(parameter(schema.Of(schema.Int32), 1, "p")), layouttest.Write(w, fewer))
		require.ErrorIs(t, err, layout.ErrAltered, line)
		require.ErrorContains(t, err, want)
		require.ErrorContains(t, err, "was added, and would be lost")
	}
}

func TestCheckContinuableRefusesWhatReopenDoes(t *testing.T) {
	for _, file := range edit(t, layout.Columns, `f["mine"] = [1]`, `f["_root2h5/catalog"].attrs["note"] = 1`, `t.attrs["to"] = t.ref`) {
		refusal := open(t, file).CheckContinuable()
		require.Error(t, refusal)
		require.EqualError(t, extend(layouttest.NewDisk(file)), refusal.Error())
	}
}

func TestStartingOverLeavesOldOrNew(t *testing.T) {
	old := layouttest.File(t, layout.Options{}, sample())
	options := layout.Options{Layout: layout.Packed, Compression: layout.DefaultCompression}
	before, after := layouttest.Content(t, old), layouttest.Content(t, layouttest.File(t, options, widened()))
	disk := layouttest.NewDisk(old)
	replaced, err := layout.Open(disk, disk.Size(), layout.ReadOptions{})
	require.NoError(t, err)
	options.StartOver, options.Replaces = true, replaced
	w, err := layout.Reopen(disk, disk.Size(), options)
	require.NoError(t, err)
	require.NoError(t, layouttest.Write(w, widened()))
	var last []byte
	for last = range disk.Crashes() {
		want := after
		if bytes.HasPrefix(last, old) {
			want = before
		}
		require.Equal(t, want, layouttest.Content(t, last))
	}
	layouttest.RequireSameInLibhdf5(t, layouttest.File(t, layout.Options{Layout: options.Layout, Compression: options.Compression}, widened()), last)
}

func TestObjectsAreDescribedWithoutBeingRead(t *testing.T) {
	var disk layouttest.Disk
	w, o := layout.NewWriter(&disk, layout.Options{}), counts(schema.Int32, 1, "p")
	o.Title = "100% \xff"
	addObjects(t, w, o)
	require.NoError(t, w.Close())
	stored := open(t, disk.Bytes()).Objects()[0]
	require.Equal(t, o.Title, stored.Title)
	require.EqualValues(t, 4+2, stored.Bytes)
}
