package hdf5io

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/internal/testing/oracle"
)

func TestH5pyReadsWhatWasWritten(t *testing.T) {
	t.Parallel()
	path := sample(t, sampleRows).save(t)
	h5py(t, path, `
a, g = f.attrs, f["grüppe"]
assert (a["text"], a["empty"], a["long"], a["größe"], a["ratio"]) == ("μ→e", "", "ab" * 50000, 7, 0.5)
assert a["flag"] is np.True_ and a["list"].tolist() == [1, 2, 3] and a["grid"].tolist() == [[1, 2], [3, 4]]
assert a["none"].shape == (0,)
d = g["ramp"]
assert (d[:] == np.arange(5000)).all() and d.attrs["unit"] == "GeV"
assert all(d[i] == i for i in range(0, 5000, 13))
assert (d.maxshape, d.chunks, d.shuffle, d.compression_opts, d.fletcher32) == ((None,), (7,), True, 1, True)
assert f["alias"] == d and g["up"] == f["/"]
assert [h5py.h5o.get_info(o.id).rc for o in (d, f["/"], g)] == [2, 2, 1]
assert [f.id.links.get_info(n.encode()).cset for n in ("grüppe", "pi")] == [h5py.h5t.CSET_UTF8, h5py.h5t.CSET_ASCII]
assert (g["cube"][:] == np.arange(60).reshape(10, 2, 3)).all() and g["cube"].maxshape == (None, 2, 3)
assert g["short"].dtype == bool and g["short"][:].tolist() == [True, False, True] and g["short"].chunks == (3,)
assert g["empty"].shape == (0,) and g["empty"].chunks == (16,)
assert [bytes(b) for b in f["blobs"][:, 0]] == [b"", b"a\0b", b"x" * 300001, b"y" * 5000, b"", b"z"]
assert f["words"].asstr()[:].tolist() == ["één", "", "three"]
assert f["pi"][()] == 3.25 and f["title"].asstr()[()] == "Z→μμ" and (f["bins"][:] == np.arange(5000)).all()
assert f["nothing"].shape == (0, 3)`)
	requireSameAsH5py(t, path)
}

func TestEveryNumberType(t *testing.T) {
	t.Parallel()
	path := build(t, func(root *GroupWriter) {
		for _, datatype := range numberTypes {
			d := must(root.CreateDataset(datatype.String(), DatasetSpec{Type: datatype, ChunkRows: 2, Filters: allFilters}))
			require.NoError(t, d.Append(sequence(3*datatype.Size(), func(i int) byte { return byte(i % 2) })))
		}
	}).save(t)
	h5py(t, path, `
assert len(f) == 11
for name, d in f.items():
    assert d.dtype == np.dtype(name) and d[:].tobytes() == bytes(i % 2 for i in range(d.nbytes))
    d.attrs["one"] = np.ones((), name)
    d.attrs["two"] = np.ones(2, name)`)
	requireSameAsH5py(t, path)
}

func TestToolsAcceptTheFile(t *testing.T) {
	t.Parallel()
	path := sample(t, sampleRows).save(t)
	dump := oracle.Run(t, "h5dump", "-p", path)
	for _, want := range []string{"4999", "H5S_UNLIMITED", "FLETCHER32", `"three"`, "HARDLINK", "(97, 0, 98)"} {
		assert.Contains(t, dump, want)
	}
	want := requireSameAsH5py(t, path)
	for _, options := range [][]string{
		nil, {"-f", "bins,blobs:GZIP=4"}, {"-f", "NONE"}, {"-m", "1", "-l", "grüppe/ramp:CONTI"},
		{"-m", "1", "-l", "grüppe/cube:CHUNK=3x1x2", "-f", "grüppe/cube:GZIP=9"},
	} {
		repacked := filepath.Join(t.TempDir(), "repacked.h5")
		oracle.Run(t, "h5repack", append(options, path, repacked)...)
		assert.Equal(t, want, requireSameAsH5py(t, repacked), options)
	}
}

// The sizes give the smallest K and a larger one.
func TestReadsAfterH5pyEdits(t *testing.T) {
	t.Parallel()
	for _, rows := range []int{20, sampleRows} {
		path := sample(t, rows).save(t)
		h5py(t, path, `
g = f["grüppe"]
d = g["ramp"]
n = len(d)
d[3:15] = np.arange(12) * 1234567
d.resize((n + 9000,))
for start in np.random.default_rng(1).permutation(np.arange(n, n + 8000, 5)):
    d[start:start + 5] = np.arange(start, start + 5)
d.id.write_direct_chunk((0,), np.arange(7, dtype="i4").tobytes(), filter_mask=0xffffffff)
g["cube"].resize((500, 2, 3)); g["cube"][5:400] = 9; g["cube"].resize((301, 2, 3))
g["short"].resize((100,)); g["short"][50:] = True
g["empty"].resize((40,)); g["empty"][20] = 1.5
f["blobs"].resize((20, 1)); f["blobs"][1, 0] = np.arange(9, dtype="u1"); f["blobs"][9, 0] = np.arange(200, dtype="u1")
f["words"].resize((6,)); f["words"][0] = "changed"; f["words"][4] = "new"
f["pi"][()] = 3; f["bins"][2] = -1
del f["alias"], f["title"], f.attrs["long"], f.attrs["flag"]
f.attrs.modify("text", "other")
for i in range(40):
    d.attrs[f"a{i}"] = "v" * i
    g[f"link{i}"] = g["cube"]
    f.flush()`)
		lines := requireSameAsH5py(t, path)
		values := must(must(rootOf(path).Dataset("grüppe/ramp")).Value()).([]int32)
		assert.Equal(t, ramp(rows + 8000)[15:], values[15:rows+8000])
		assert.Equal(t, make([]int32, 1000), values[rows+8000:])
		assert.Contains(t, lines, "/grüppe/link39 is /grüppe/cube")
		oracle.Run(t, "h5dump", path)
	}
}

func TestReadsWhatH5pyAdds(t *testing.T) {
	t.Parallel()
	path := build(t, func(*GroupWriter) {}).save(t)
	h5py(t, path, `
g = f.create_group("ordered", track_order=True)
g.attrs["x"] = 1.5
g["b"], g["a"] = np.arange(6.0).reshape(2, 3), "text"
f.create_dataset("unwritten", (5,), "i2", fillvalue=-3, track_times=True)
f.create_dataset("holes", (50,), "f4", chunks=(8,), fillvalue=2.5, compression="gzip", shuffle=True)[20] = 1
f.create_dataset("odd", data=np.full(70001, 255, "u1"), chunks=(70001,), fletcher32=True)
plist = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
plist.set_chunk((9,)); plist.set_fletcher32(); plist.set_shuffle(); plist.set_deflate(2)
h5py.h5d.create(f.id, b"reordered", h5py.h5t.NATIVE_INT64, h5py.h5s.create_simple((20,)), plist)
f["reordered"][:] = np.arange(20)`)
	assert.Len(t, requireSameAsH5py(t, path), 7)
	assert.Equal(t, []string{"b", "a"}, must(rootOf(path).Group("ordered")).Names())
}

func TestWideGroupIsSmallAndQuick(t *testing.T) {
	t.Parallel()
	const children = 10000
	names := sequence(children, func(i int) string { return fmt.Sprint("column", children-i) })
	m := build(t, func(root *GroupWriter) {
		for i, name := range names {
			d := must(root.CreateDataset(name, DatasetSpec{Type: Int32, ChunkRows: 1 << 16}))
			require.NoError(t, d.SetAttr("title", name))
			require.NoError(t, d.Append(encode(int32(i))))
		}
	})
	assert.Less(t, len(m.data), 600*children)
	assert.Less(t, m.writes, children+50)

	root := m.root()
	require.Equal(t, names, root.Names())
	for i, name := range names {
		d := must(root.Dataset(name))
		require.Equal(t, name, must(d.Attr("title")))
		require.Equal(t, []int32{int32(i)}, must(d.Value()))
	}
	h5py(t, m.save(t), `assert len(f) == 10000 and f["column1"][0] == 9999 and f["column77"].attrs["title"] == "column77"`)
}

func TestManyVarLenRows(t *testing.T) {
	t.Parallel()
	const together, apart = 70000, 3000 // the first is more than one collection can number
	elements := sequence(together+apart, func(i int) string { return strings.Repeat(string(rune('a'+i%26)), i%9) })
	m := build(t, func(root *GroupWriter) {
		d := must(root.CreateDataset("rows", DatasetSpec{Type: VarString, ChunkRows: 1000}))
		require.NoError(t, appendVarLen(d, elements[:together]...))
		for _, e := range elements[together:] {
			require.NoError(t, appendVarLen(d, e))
		}
	})
	assert.Less(t, len(m.data), 41*len(elements))
	assert.Less(t, m.writes, 120)
	assert.Equal(t, elements, must(readVarLen(must(m.root().Dataset("rows")), 0, together+apart)))
	requireSameAsH5py(t, m.save(t))
}

func TestAddressesBeyond4GiB(t *testing.T) {
	t.Parallel()
	file := must(os.Create(filepath.Join(t.TempDir(), "sparse.h5")))
	defer file.Close()
	w := NewWriter(file)
	w.out.end.Add(5 << 30)
	require.NoError(t, writeSample(w.Root(), 100))
	require.NoError(t, w.Close())
	lines := must(describe(must(Open(file, w.out.end.Load())).Root(), map[int64]string{}))
	assert.Equal(t, must(describeBytes(sample(t, 100).data)), lines)
	assert.Equal(t, strings.Join(lines, "\n")+"\n", oracle.Python(t, describeScript, file.Name()))
}
