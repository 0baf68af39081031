package hdf5io

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/internal/testing/oracle"
)

// h5pyWrites runs a script in which f is a new file, made with the given arguments, and returns its path and the output.
func h5pyWrites(t testing.TB, arguments, script string) (path, output string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "h5py.h5")
	return path, oracle.Python(t, `
import sys, h5py, numpy as np
from h5py import h5f, h5p, h5t
def compact():
    plist = h5p.create(h5p.DATASET_CREATE)
    plist.set_layout(h5py.h5d.COMPACT)
    return plist
f = h5py.File(sys.argv[1], "w", `+arguments+")\n"+script+"\nf.close()", path)
}

const (
	format18 = `libver=("v108", "v108")`

	// foreignScript writes one of everything. It needs n, which scales the larger parts.
	foreignScript = `
g = f.create_group("grüppe")
g["up"], g["relative"], f["absolute"] = f["/"], h5py.SoftLink("./up/tiles"), h5py.SoftLink("/grüppe/relative")
f.create_dataset("tiles", data=np.arange(n * 15, dtype=">i2").reshape(n, 5, 3), chunks=(2, 2, 2), compression="gzip", shuffle=True)
f.create_dataset("holes", (9, 9), ">f4", chunks=(4, 5), fillvalue=2.5)[5, 5] = 1
f.create_dataset("compact", data=np.arange(6).reshape(2, 3), dcpl=compact())
f["fixed"], f["words"] = np.array([b"ab", b"", b"cde"]), [["één", ""], ["three", "4"]]
f.attrs.update(big=np.array([1, 2], ">u4"), fixed=np.bytes_("abc"), words=["a", "", "μ"], grid=np.array([[b"a"], [b"bc"]]))
f.attrs["large"] = np.arange(520.0)
for i in range(n):
    g[f"link {i * 7919 % n}"] = f["fixed"]
    g.attrs[f"attribute {i}"] = i
`
)

func TestReadsH5pyFiles(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		arguments  string
		superblock byte
	}{{"", 0}, {"track_order=True", 0}, {"userblock_size=2048", 0}, {format18, 2}, {format18 + ", userblock_size=512", 2}} {
		t.Run(c.arguments, func(t *testing.T) {
			t.Parallel()
			path, _ := h5pyWrites(t, c.arguments, "n = 300"+foreignScript+`
for t in "i1 u1 i2 u2 i4 u4 i8 u8 f4 f8".split():
    for order in "<>":
        f[order + t] = np.arange(5000).astype(order + t)
        f[order + t].attrs["scalar"] = np.array(100, order + t)
f["flags"], f["scalar"], f["text"], f["empty"] = [True, False], 1.5, "text", np.zeros((0, 3))
f.create_group("nothing")
f.create_dataset("unwritten", (5, 2), ">i2", fillvalue=-3)
f.create_dataset("guessed", data=np.arange(90000.0).reshape(300, 300), compression="gzip", fletcher32=True)
d = f.create_dataset("resized", (30, 30), "i4", chunks=(2, 3), maxshape=(None, None))
for i in np.random.default_rng(1).permutation(900):
    d[i // 30, i % 30] = i
d.resize((21, 20)); d.resize((25, 40)); d[24, 39] = 1
for i in range(0, n, 3):
    del g[f"link {i}"], g.attrs[f"attribute {i}"]`)
			assert.Equal(t, c.superblock, superblockVersion(path))
			assert.Contains(t, requireSameAsH5py(t, path), "/tiles is /absolute")
		})
	}
}

func superblockVersion(path string) byte {
	_, rest, _ := strings.Cut(string(must(os.ReadFile(path))), fileSignature)
	return rest[0]
}

func TestOtherSuperblocks(t *testing.T) {
	t.Parallel()
	latest, _ := h5pyWrites(t, `libver="latest"`, `f["a/b"] = np.arange(5)`)
	assert.EqualValues(t, 3, superblockVersion(latest))
	want := requireSameAsH5py(t, latest)

	// Version 1 is version 0 with a K for chunks, which h5py cannot set. The root's header moves to make room.
	path, _ := h5pyWrites(t, "", `f["a/b"] = np.arange(5)`)
	old := must(os.ReadFile(path))
	const rootAddress, endField, rootField = 96, 40, 64
	data := slices.Concat(old, old[rootAddress:][:oldHeaderPrefix+le.Uint32(old[rootAddress+8:])])
	le.PutUint64(data[endField:], uint64(len(data)))
	le.PutUint64(data[rootField:], uint64(len(old)))
	copy(data[28:], data[24:rootAddress])
	data[8] = 1
	le.PutUint32(data[24:], defaultK)
	assert.Equal(t, want, requireSameAsH5py(t, (&image{data: data}).save(t)))

	// A user block that was put in front later leaves the superblock unchanged.
	assert.Equal(t, want, requireSameAsH5py(t, (&image{data: append(make([]byte, 1024), old...)}).save(t)))
}

// So many links and attributes need B-trees of three levels, and indirect blocks below the root of the heap.
func TestLargeDenseStorage(t *testing.T) {
	t.Parallel()
	const members = 3000
	path, _ := h5pyWrites(t, format18, fmt.Sprint("n = ", members, `
d = f.create_dataset("d", data=1)
for g in f.create_group("sorted"), f.create_group("ordered", track_order=True):
    for i in reversed(range(n)):
        g[f"{i:0200}"] = d
        g.attrs[f"{i:0200}"] = i
for i in range(9):
    f["long" * 2000 + str(i)] = h5py.SoftLink("d")`))
	root := rootOf(path)
	names := sequence(members, func(i int) string { return fmt.Sprintf("%0200d", i) })
	for _, name := range []string{"sorted", "ordered"} {
		g := must(root.Group(name))
		require.Equal(t, names, g.Names())
		require.Equal(t, names, g.AttrNames())
		assert.Equal(t, int64(77), must(g.Attr(fmt.Sprintf("%0200d", 77))))
		slices.Reverse(names)
	}
	assert.Equal(t, int64(1), must(must(root.Dataset(strings.Repeat("long", 2000)+"8")).Value()))
}

func TestStrings(t *testing.T) {
	t.Parallel()
	path, _ := h5pyWrites(t, "", `
for name, padding, stored in ("ended", h5t.STR_NULLTERM, b"a \0x"), ("nuls", h5t.STR_NULLPAD, b"a\0b\0"), ("spaces", h5t.STR_SPACEPAD, b" a  "):
    t = h5t.C_S1.copy()
    t.set_size(4); t.set_strpad(padding)
    h5py.h5d.create(f.id, name.encode(), t, h5py.h5s.create_simple((2,))).write(h5py.h5s.ALL, h5py.h5s.ALL, np.array([stored, b"full"]), t)
f["scalar"], f["grid"] = np.bytes_("abc"), [["a", ""], ["μ", "d"]]
f.create_dataset("none", (0,), h5py.string_dtype())
f.create_dataset("filled", (3,), h5py.string_dtype(), chunks=(1,), fillvalue="-")[1] = "x"`)
	root := rootOf(path)
	for name, want := range map[string]any{
		"ended": []string{"a ", "full"}, "nuls": []string{"a\x00b", "full"}, "spaces": []string{" a", "full"},
		"scalar": "abc", "grid": StringArray{[]int64{2, 2}, []string{"a", "", "μ", "d"}},
		"none": []string{}, "filled": []string{"-", "x", "-"},
	} {
		assert.Equal(t, want, must(must(root.Dataset(name)).Value()), name)
	}
	spec := DatasetSpec{Type: must(root.Dataset("scalar")).Type(), ChunkRows: 1}
	require.ErrorIs(t, second(NewWriter(new(image)).Root().CreateDataset("d", spec)), errors.ErrUnsupported)
}

func TestSoftLinks(t *testing.T) {
	t.Parallel()
	path, _ := h5pyWrites(t, "", `
f["a/b"] = 1
for name, target in dict(group="a", dangling="/a/c", loop="loop/loop").items():
    f[name] = h5py.SoftLink(target)`)
	root := rootOf(path)
	assert.Equal(t, "/group/b", must(root.Dataset("group/b")).Path())
	_, err := root.Open("dangling")
	require.ErrorIs(t, err, fs.ErrNotExist)
	require.EqualError(t, err, `/dangling: /a: no object "c"`)
	require.ErrorContains(t, second(root.Open("loop")), "soft links that loop")
}

func TestUnsupportedFeaturesAreNamed(t *testing.T) {
	t.Parallel()
	path, _ := h5pyWrites(t, "", `
f["compound"] = np.zeros(3, ">i4,f4")
f["non-standard"] = np.zeros(2, "f2")
f["external or"] = h5py.ExternalLink("other.h5", "/")
f["null dataspace"] = h5py.Empty("f4")
f["committed datatype"] = np.dtype("i4")
f.create_dataset("shared", (1,), f["committed datatype"])
f.create_dataset("enumeration", (1,), h5py.enum_dtype({"A": 0, "B": 1}, "i1"))
f.create_dataset("sequence of int32", (1,), h5py.vlen_dtype("i4"))
f.create_dataset("reference", (1,), h5py.ref_dtype)
f.create_dataset("filter 32000", (9,), "i4", compression="lzf")
f.create_dataset("external files", (9,), "i4", external=[("other.bin", 0, 36)])
f.attrs["odd"], f.attrs["plain"] = np.float16(1), 1
f.close()
f = h5py.File(sys.argv[1], "r+", libver="latest")
f.create_dataset("chunk index", (9,), "i4", chunks=(3,))
view = h5py.VirtualLayout((9,), "i4")
view[:] = h5py.VirtualSource(f["chunk index"])
f.create_virtual_dataset("virtual", view)`)
	root := rootOf(path)
	require.Len(t, root.Names(), 13)
	for _, name := range root.Names() {
		_, err := root.Open(name)
		require.ErrorIs(t, err, errors.ErrUnsupported, name)
		assert.Contains(t, strings.TrimPrefix(err.Error(), "/"+name), name)
	}
	require.ErrorIs(t, second(root.Attr("odd")), errors.ErrUnsupported)
	assert.Equal(t, int64(1), must(root.Attr("plain")))
}

// The checks of keys, siblings and heaps have to pass whatever libhdf5 leaves behind.
func TestIndexAndHeapThatLibhdf5HasReworked(t *testing.T) {
	t.Parallel()
	path, _ := h5pyWrites(t, "", `
r = np.random.default_rng(1)
d = f.create_dataset("d", (40, 30), "i2", chunks=(2, 2), maxshape=(None, None))
v = f.create_dataset("v", (20,), h5py.vlen_dtype("u1"), chunks=(7,))
for shape in (40, 30), (25, 9), (40, 30):
    d.resize(shape)
    for _ in range(200):
        d[tuple(r.integers(shape))] = r.integers(1, 99)
    for _ in range(30):
        v[r.integers(20)] = np.ones(r.choice([0, 1, 100, 5000]), "u1")
    f.flush()`)
	requireSameAsH5py(t, path)
}
