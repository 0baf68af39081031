package hdf5io

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/internal/testing/oracle"
)

func requireUnsupported(t *testing.T, err error, feature string) {
	t.Helper()
	require.ErrorIs(t, err, errors.ErrUnsupported)
	require.ErrorContains(t, err, feature)
}

// The new value is in the image alone, and the old one is still in the object header.
func TestCacheImageIsRefused(t *testing.T) {
	t.Parallel()
	path, _ := h5pyWrites(t, `libver="latest"`, `
import ctypes
f.create_dataset("d", data=[1], dcpl=compact())
f.close()
access = h5p.create(h5p.FILE_ACCESS)
access.set_libver_bounds(h5f.LIBVER_LATEST, h5f.LIBVER_LATEST)
version, generate, keep_sizes, age_out = 1, 1, 0, -1
config = np.array((version, generate, keep_sizes, age_out), np.dtype("i4,u1,u1,i4", align=True))
assert ctypes.CDLL(h5p.__file__).H5Pset_mdc_image_config(ctypes.c_int64(access.id), config.ctypes) == 0
with h5py.File(h5f.open(sys.argv[1].encode(), h5f.ACC_RDWR, access)) as f:
    f["d"][0] = 2
f = h5py.File(sys.argv[1])
assert f["d"][0] == 2`)
	requireUnsupported(t, second(OpenFile(path)), "cache image")

	oracle.Run(t, "h5clear", "-m", path)
	assert.Equal(t, []int64{2}, must(must(rootOf(path).Dataset("d")).Value()))
}

func TestFilesInSeveralPartsAreRefused(t *testing.T) {
	t.Parallel()
	path, _ := h5pyWrites(t, "", `
for name, libver in ("old", "earliest"), ("new", "v108"):
    for suffix, driver in ("%d", dict(driver="family", memb_size=4096)), ("", dict(driver="split")):
        with h5py.File(sys.argv[1] + name + suffix, "w", libver=(libver, "v108"), **driver) as parts:
            parts["d"] = np.arange(1000)`)
	for _, part := range []string{"old0", "new0", "old-m.h5", "new-m.h5"} {
		t.Run(part, func(t *testing.T) { requireUnsupported(t, second(OpenFile(path+part)), "several files") })
	}
}

// Only superblock 3 says so, and libhdf5 refuses such a file too.
func TestFileOpenForWritingIsRefused(t *testing.T) {
	t.Parallel()
	path, _ := h5pyWrites(t, `libver="latest"`, `
import shutil
f["d"] = 1
f.flush()
shutil.copy(sys.argv[1], sys.argv[1] + ".open")
try:
    h5py.File(sys.argv[1] + ".open")
    sys.exit("libhdf5 opened it")
except OSError:
    pass`)
	requireUnsupported(t, second(OpenFile(path+".open")), "open for writing")

	oracle.Run(t, "h5clear", "-s", path+".open")
	requireSameAsH5py(t, path+".open")
}

func TestSettingsThatChangeNoValue(t *testing.T) {
	t.Parallel()
	path, _ := h5pyWrites(t, `fs_strategy="page", fs_persist=True`, "n = 20"+foreignScript+`
early, backwards = h5p.create(h5p.DATASET_CREATE), h5p.create(h5p.DATASET_CREATE)
early.set_alloc_time(h5py.h5d.ALLOC_TIME_EARLY)
f.create_dataset("early", (7, 3), ">i4", chunks=(2, 2), fillvalue=9, compression="gzip", dcpl=early)[3] = 1
backwards.set_chunk((5,))
backwards.set_fletcher32(); backwards.set_deflate(1); backwards.set_shuffle()
d = h5py.h5d.create(f.id, b"backwards", h5t.IEEE_F64BE, h5py.h5s.create_simple((12,)), backwards)
h5py.Dataset(d)[...] = np.arange(12)
f.create_dataset("shuffled text", data=["a", "bc", ""], chunks=(2,), shuffle=True, compression="gzip")
del f["holes"]`)
	requireSameAsH5py(t, path)
}

// patched returns the path of a copy of a file in which the one occurrence of old is replaced.
func patched(t *testing.T, path, old, replacement string) string {
	t.Helper()
	data := must(os.ReadFile(path))
	require.Equal(t, 1, bytes.Count(data, []byte(old)))
	return (&image{data: bytes.Replace(data, []byte(old), []byte(replacement), 1)}).save(t)
}

func TestOldFillValue(t *testing.T) {
	t.Parallel()
	path, _ := h5pyWrites(t, "", `f.create_dataset("d", (3,), ">i2", chunks=(1,), fillvalue=7)[1] = 1`)
	// libhdf5 writes both forms of the message, and the new one becomes a gap.
	path = patched(t, path, "\x05\x00\x10\x00\x01", "\x00\x00\x10\x00\x00")
	requireSameAsH5py(t, path)
	assert.Equal(t, []int16{7, 1, 7}, must(must(rootOf(path).Dataset("d")).Value()))
}

// The format has room for these, and libhdf5 writes none of them.
func TestUnusedFieldsAreRefused(t *testing.T) {
	t.Parallel()
	path, _ := h5pyWrites(t, "", `f.create_dataset("d", (77, 2), h5py.vlen_dtype("u1"))`)
	const space = "\x00\x00\x00\x00\x4d"
	for feature, change := range map[string][2]string{
		"permuted axes":          {"\x01\x02\x01\x00" + space, "\x01\x02\x03\x00" + space},
		"dataspace of type 3":    {"\x01\x02\x01\x00" + space, "\x02\x02\x01\x03" + space},
		"variable-length type 2": {"\x19\x00\x00\x00\x10", "\x19\x02\x00\x00\x10"},
	} {
		t.Run(feature, func(t *testing.T) {
			requireUnsupported(t, second(rootOf(patched(t, path, change[0], change[1])).Open("d")), feature)
		})
	}
}

func TestValidObjectsAreNotCalledMalformed(t *testing.T) {
	t.Parallel()
	for _, arguments := range []string{"", format18} {
		path, _ := h5pyWrites(t, arguments, `
f.create_dataset("string in a compound", (1,), [("s", h5py.string_dtype()), ("n", "i4"), ("x", "f8")])
f.create_group("link name")["x" * 70000] = f`)
		for _, name := range []string{"string in a compound", "link name"} {
			t.Run(name, func(t *testing.T) {
				_, err := rootOf(path).Open(name)
				require.ErrorIs(t, err, errors.ErrUnsupported)
				assert.Contains(t, strings.TrimPrefix(err.Error(), "/"+name), name)
			})
		}
	}
}
