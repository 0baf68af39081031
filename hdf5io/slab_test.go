package hdf5io

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// readSlab returns the bytes of the elements, with "|" between those of variable length.
func readSlab(d *Dataset, s Slab) ([]byte, error) {
	if d.Type().IsVarLen() {
		data, ends, err := d.ReadVarLenSlab(s, []byte("kept"), []int64{4})
		return bytes.Join(sequence(len(ends)-1, func(i int) []byte { return data[ends[i]:ends[i+1]] }), []byte("|")), err
	}
	size, _ := byteSize(d.Type(), s.Count)
	data := bytes.Repeat([]byte{0xaa}, int(size))
	return data, d.ReadSlab(s, data)
}

// slabScript writes datasets of random shapes and storage, and prints random slabs of them as h5py reads them.
const slabScript = `
import json, zlib
rng = np.random.default_rng(4)
pick = lambda *options: options[rng.integers(len(options))]
for n in range(150):
    shape = tuple(int(x) for x in rng.integers(1, 12, rng.integers(1, 5)))
    if n < 12:
        shape = [(300000,), (700, 900), (3, 40, 3000)][n % 3]
    dtype = pick("u1", "<i2", ">i4", ">f8", "S3", *[h5py.string_dtype()] * (n >= 12))
    options = {}
    if n % 4:
        options = dict(chunks=tuple(int(rng.integers(1 + x // 20, x + 3)) for x in shape), maxshape=(None,) * len(shape))
        options.update(pick({}, dict(compression="gzip"), dict(compression="gzip", shuffle=True)))
    elif n >= 12 and n % 8 and np.prod(shape) < 4000:
        options["dcpl"] = compact()
    if np.dtype(dtype).kind in "iuf":
        options["fillvalue"] = 77
    d = f.create_dataset(str(n), shape, dtype, **options)
    values = rng.integers(0, 250, shape)
    written = pick(..., ..., tuple(slice(x // 3, x // 2 + 1) for x in shape))
    d[written] = (values.astype("S").astype(dtype) if d.dtype.kind == "O" else values.astype(dtype))[written]
    for _ in range(15):
        start = [pick(0, int(rng.integers(x))) for x in shape]
        stride = [pick(1, 1, 2, int(rng.integers(1, x + 2))) for x in shape]
        most = [len(range(*r)) for r in zip(start, shape, stride)]
        count = [pick(x, int(rng.integers(1, x + 1))) for x in most]
        v = d[tuple(slice(a, a + (c - 1) * s + 1, s) for a, c, s in zip(start, count, stride))]
        b = b"|".join(v.flat) if v.dtype.kind == "O" else v.astype(v.dtype.newbyteorder("<")).tobytes()
        print(json.dumps(dict(Name=str(n), Start=start, Count=count, Stride=stride, Digest=f"{len(b)}:{zlib.crc32(b)}")))`

func TestSlabsMatchH5py(t *testing.T) {
	t.Parallel()
	path, output := h5pyWrites(t, "", slabScript)
	root := rootOf(path)
	lines := strings.Split(strings.TrimSpace(output), "\n")
	require.Len(t, lines, 150*15)
	for _, line := range lines {
		var want struct {
			Slab
			Name, Digest string
		}
		require.NoError(t, json.Unmarshal([]byte(line), &want))
		require.Equal(t, want.Digest, digest(must(readSlab(must(root.Dataset(want.Name)), want.Slab))), line)
	}
}

func TestSlabsReadOnlyWhatTheyTouch(t *testing.T) {
	t.Parallel()
	path, _ := h5pyWrites(t, "", `
f.create_dataset("chunked", data=np.ones((40, 40)), chunks=(4, 4), compression="gzip")
f["contiguous"] = np.ones((40, 2000))`)
	data, reads := must(os.ReadFile(path)), 0
	f := must(Open(&watchedReader{bytes.NewReader(data), func() { reads++ }}, int64(len(data))))
	for _, c := range []struct {
		name  string
		slab  Slab
		reads int
	}{
		{"chunked", Slab{[]int64{3, 3}, []int64{2, 2}, nil}, 4},
		{"chunked", Slab{[]int64{0, 1}, []int64{4, 3}, []int64{1, 16}}, 3},
		{"contiguous", Slab{[]int64{0, 0}, []int64{40, 2000}, nil}, 1},
		{"contiguous", Slab{[]int64{0, 0}, []int64{3, 1000}, []int64{1, 2}}, 1},
		{"contiguous", Slab{[]int64{0, 7}, []int64{5, 1}, nil}, 5},
	} {
		d := must(f.Root().Dataset(c.name))
		reads = 0
		must(readSlab(d, c.slab))
		assert.Equal(t, c.reads, reads, c)
	}
}

func TestSlabBounds(t *testing.T) {
	root := sample(t, 20).root()
	d := must(root.Dataset("alias"))
	slab := func(start, count, stride int64) Slab { return Slab{[]int64{start}, []int64{count}, []int64{stride}} }
	for _, s := range []Slab{
		slab(-1, 1, 1), slab(20, 1, 1), slab(21, 0, 1), slab(0, -1, 1), slab(0, 21, 1), slab(2, 7, 3), slab(0, 1, 0),
		slab(1, 3, math.MaxInt64), slab(math.MaxInt64, math.MaxInt64, 1),
	} {
		require.ErrorContains(t, d.ReadSlab(s, nil), "outside", fmt.Sprint(s))
	}
	require.ErrorContains(t, d.ReadSlab(Slab{}, nil), "axes")
	require.ErrorContains(t, d.ReadSlab(slab(0, 2, 1), make([]byte, 12)), "buffer")
	assert.Empty(t, must(readSlab(d, slab(20, 0, 1))))
	assert.Equal(t, encode(int32(19)), must(readSlab(d, slab(19, 1, math.MaxInt64))))
	assert.Equal(t, encode(3.25), must(readSlab(must(root.Dataset("pi")), Slab{})))
}
