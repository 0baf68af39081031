package hdf5io

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
)

// addSealed adds a group with a dataset of each kind, and seals it. The index of its chunks has several levels.
func addSealed(t *testing.T, parent *GroupWriter, name string) *GroupWriter {
	g := must(parent.CreateGroup(name))
	require.NoError(t, must(g.CreateDataset("ramp", rampSpec)).Append(encode(ramp(1000))))
	require.NoError(t, must(g.WriteDataset("text", name)).SetAttr("unit", "GeV"))
	require.NoError(t, parent.Seal(name))
	return g
}

// libhdf5 writes whole nodes of an index, so it damages their neighbours unless all have the file's K.
func TestSealedObjectsStayAndShareTheFilesK(t *testing.T) {
	for _, sealFirst := range []bool{true, false} {
		var m image
		w := NewWriter(&m)
		require.NoError(t, must(w.Root().CreateDataset("long", rampSpec)).Append(encode(ramp(7*64*64))))
		if sealFirst {
			addSealed(t, w.Root(), "a")
		} else {
			a := must(w.Root().CreateGroup("a"))
			require.NoError(t, must(a.CreateDataset("ramp", rampSpec)).Append(encode(ramp(1000))))
		}
		require.NoError(t, w.Close())
		open := func() *File { return must(Open(&m, int64(len(m.data)))) }
		before, sealed := open(), map[string]bool{"/a": true}
		require.Equal(t, sealFirst, before.k == smallestK)
		require.NoError(t, before.CheckReopen(sealed))

		w = must(ReopenSealed(&m, int64(len(m.data)), sealed))
		addSealed(t, w.Root(), "b")
		require.NoError(t, w.Close())
		require.Equal(t, before.k, open().k)
		require.Equal(t, must(before.Root().Open("a")).Address(), must(open().Root().Open("a")).Address())
		h5py(t, m.save(t), `
path = f.filename
f.close()
with h5py.File(path, "r+") as f:
    for name in "a/ramp", "b/ramp":
        f[name].resize(3000, 0)
        f[name][...] = range(3000, 0, -1)
with h5py.File(path, "r") as f:
    assert f["a/ramp"][...].tolist() == f["b/ramp"][...].tolist() == list(range(3000, 0, -1))
    assert f["long"][...].tolist() == list(range(7 * 64 * 64)) and f["b/text"].attrs["unit"] == "GeV"`)
	}
}

func TestWhatIsSealedCannotChange(t *testing.T) {
	var m image
	w := NewWriter(&m)
	root := w.Root()
	g := addSealed(t, root, "a")
	_, err := g.CreateGroup("more")
	for _, err := range []error{err, g.SetAttr("n", 1), g.Remove("ramp"), root.Link("b", g), must(root.Child("a")).SetAttr("n", 1)} {
		require.ErrorIs(t, err, errSealed)
	}
	shared := must(root.CreateGroup("shared"))
	require.NoError(t, root.Link("alias", must(shared.WriteDataset("x", 1))))
	require.ErrorContains(t, root.Seal("shared"), "/shared/x: an object with 2 links")
	require.NoError(t, errors.Join(root.Remove("a"), w.Close()))

	f := must(Open(&m, int64(len(m.data))))
	require.Equal(t, []string{"shared", "alias"}, f.Root().Names())
	require.NoError(t, f.CheckReopen(nil))
	require.ErrorIs(t, f.CheckReopen(map[string]bool{"/shared": true}), errors.ErrUnsupported)
}
