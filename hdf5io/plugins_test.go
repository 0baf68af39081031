package hdf5io

import (
	"bytes"
	"fmt"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/internal/testing/fuzzing"
	"example.org/root2h5/internal/testing/oracle"
	"example.org/root2h5/zfp"
)

func waves(n int) []float64 {
	return sequence(n, func(i int) float64 { return 100 * math.Sin(float64(i)/30) })
}

func readAll(t *testing.T, d *Dataset) []byte {
	data := make([]byte, d.Rows()*d.RowSize())
	require.NoError(t, d.ReadAt(0, data))
	return data
}

func masksOf(t *testing.T, d *Dataset) []uint32 {
	return sequence(len(d.chunks), func(i int) uint32 {
		_, mask, err := d.ReadChunk(nil, int64(i))
		require.NoError(t, err)
		return mask
	})
}

func TestCompressionAsText(t *testing.T) {
	for text, want := range map[string]string{"deflate": "deflate:1", "zstd": "zstd:3", "zstd:22": "zstd:22", "lz4": "lz4", "none": "none"} {
		assert.Equal(t, want, must(ParseCompression(text)).String())
	}
	for _, text := range []string{"", ":0", "gzip", "deflate:0", "deflate:", "zstd:23", "lz4:1", "none:x"} {
		_, err := ParseCompression(text)
		assert.ErrorContains(t, err, "is not none, lz4", text)
	}
}

// noisyThenFlat has chunks that no codec can shrink, and chunks that shrink more than deflate ever could.
func noisyThenFlat() []byte {
	data := make([]byte, 5<<19+40)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data[:1<<20])
	return data
}

func TestOthersReadOurCodecs(t *testing.T) {
	data := noisyThenFlat()
	m := build(t, func(root *GroupWriter) {
		for _, c := range []Compression{{LZ4, 0}, {Zstd, 1}, {Zstd, 3}, {Zstd, 7}, {Zstd, 19}} {
			filters := Filters{Shuffle: true, Compression: c, Fletcher32: true}
			require.NoError(t, must(root.CreateDataset(c.String(), DatasetSpec{Type: Int32, ChunkRows: 1 << 18, Filters: filters})).Append(data))
		}
	})
	for _, name := range m.root().Names() {
		d := must(m.root().Dataset(name))
		assert.Equal(t, name, d.Filters().Compression.String())
		assert.True(t, bytes.Equal(data, readAll(t, d)), name)
	}
	// Debian has no plugin for zstd, so its chunks go through the reference program.
	oracle.Run(t, "zstd", "--version")
	path := m.save(t)
	require.NoError(t, os.WriteFile(path+".raw", data, 0o600))
	oracle.Plugins(t, `
import subprocess, sys, h5py, numpy as np
want, size = open(sys.argv[1] + ".raw", "rb").read(), 1 << 20
for name, d in h5py.File(sys.argv[1]).items():
    if name == "lz4":
        assert d[:].tobytes() == want
        continue
    assert d.id.get_create_plist().get_filter(1)[::2] == (32015, (int(name[5:]),))
    got = b""
    for row in range(0, len(d), size // 4):
        frame = d.id.read_direct_chunk((row,))[1][:-4]
        assert frame[4] & 0xe0, "the frame gives its size"
        planes = subprocess.run(["zstd", "-d"], input=frame, capture_output=True, check=True).stdout
        got += np.frombuffer(planes, "u1").reshape(4, -1).T.tobytes()
    assert got[:len(want)] == want, name
`, path)
}

func TestReadsWhatThePluginsWrote(t *testing.T) {
	path := filepath.Join(t.TempDir(), "plugins.h5")
	oracle.Plugins(t, `
import sys, h5py, numpy as np
wave = lambda *shape: 1000 * np.sin(np.arange(np.prod(shape)) / 30).reshape(shape)
accuracy = (3, 0, *np.array([0.01]).view("u4").tolist())
with h5py.File(sys.argv[1], "w") as f:
    zfp = lambda name, data, chunks, options, **more: f.create_dataset(
        "got/" + name, data=data, chunks=chunks, compression=32013, compression_opts=options, **more)
    zfp("accuracy", wave(1001), (64,), accuracy, fletcher32=True)
    zfp("precision", wave(30, 11).astype("f4"), (8, 4), (2, 0, 14))
    zfp("six axes", wave(5, 2, 6, 3, 5, 4).astype("i4"), (4, 1, 4, 1, 4, 4), (5, 0))
    zfp("expert", wave(9, 9, 9).astype("i8"), (4, 8, 4), (4, 0, 10, 900, 60, 2**32 - 1074))
    f.create_dataset("got/lz4", data=wave(9000).round(), chunks=(4000,), shuffle=True, compression=32004, compression_opts=(5000,))
with h5py.File(sys.argv[1], "a") as f:
    for name, d in f["got"].items():
        assert d.id.read_direct_chunk((0,) * d.ndim)[0] == 0, name
        f["want/" + name] = d[...]
`, path)
	root := rootOf(path)
	names := must(root.Group("want")).Names()
	require.Len(t, names, 5)
	for _, name := range names {
		assert.Equal(t, readAll(t, must(root.Dataset("want/"+name))), readAll(t, must(root.Dataset("got/"+name))), name)
	}
}

// A big-endian machine writes the same stream, under a big-endian type and with the bytes of each parameter reversed.
func TestReadsZFPOfBigEndianWriters(t *testing.T) {
	values := encode(waves(8))
	m := build(t, func(root *GroupWriter) {
		d := must(root.CreateDataset("d", DatasetSpec{Type: Float64, ChunkRows: 8, Filters: Filters{ZFP: zfp.Reversible()}}))
		require.NoError(t, d.Append(values))
	})
	d := must(m.root().Dataset("d"))
	parameters := encode(d.ZFP().CDValues())
	for word := range slices.Chunk(parameters[4:], 4) {
		slices.Reverse(word)
	}
	d.datatype.bigEndian, d.pipeline[0].zfp = true, decodeZFPStage(parameters)
	require.Equal(t, []uint32{skipShuffle}, masksOf(t, d))
	assert.Equal(t, values, readAll(t, d))
}

func TestPluginReadsOurZFP(t *testing.T) {
	var mu sync.Mutex // guards seen, for datasets are finished in parallel
	seen := map[string][]byte{}
	m := build(t, func(root *GroupWriter) {
		for i, mode := range []zfp.Mode{zfp.Accuracy(0.01), zfp.Precision(20), zfp.Rate(12), zfp.Reversible()} {
			for _, dims := range [][]int64{nil, {3}, {4, 1, 5}, {2, 3, 4}, {2, 3, 2, 3, 2}} {
				for _, rows := range []int{1, 6, 41} {
					size, _ := byteSize(Uint8, dims)
					values := waves(rows * int(size))
					if rows > 16 {
						values[16*size] = math.NaN()
					}
					spec := DatasetSpec{Type: Float64, Dims: dims, ChunkRows: 16, Filters: allFilters}
					if spec.Filters.ZFP = mode; i%2 == 1 {
						spec.Filters.Compression = Compression{}
					}
					name := fmt.Sprint(i, dims, rows)
					spec.OnChunk = func(_ int64, rows []byte) {
						mu.Lock()
						defer mu.Unlock()
						seen[name] = append(seen[name], rows...)
					}
					require.NoError(t, must(root.CreateDataset(name, spec)).Append(encode(values)))
				}
			}
		}
	})
	path := m.save(t)
	oracle.Plugins(t, `
import sys, h5py, numpy as np
with h5py.File(sys.argv[1] + ".plain", "w") as plain:
    for name, d in h5py.File(sys.argv[1]).items():
        plain[name] = got = d[...]
        want = (100 * np.sin(np.arange(d.size) / 30)).reshape(d.shape)
        assert d.chunks[0] % 4 == 0 and np.nanmax(abs(got - want)) < [0.01, 0.1, 2, 1e-9][int(name[0])], name
        assert np.isnan(got).sum() == (len(d) > 16), name
        skips_zfp = [d.id.read_direct_chunk((row,) + (0,) * (d.ndim - 1))[0] & 1 for row in range(0, len(d), 16)]
        assert skips_zfp == [0, 1, 0][:len(skips_zfp)], name
`, path)
	ours, plain := m.root(), rootOf(path+".plain")
	for name, rows := range seen {
		assert.Equal(t, rows, readAll(t, must(ours.Dataset(name))), name)
		assert.Equal(t, rows, readAll(t, must(plain.Dataset(name))), name)
	}
}

func TestDirectChunks(t *testing.T) {
	spec := DatasetSpec{Type: Float64, Dims: []int64{6}, ChunkRows: 8, Filters: allFilters}
	spec.Filters.ZFP = zfp.Rate(16)
	from := must(build(t, func(root *GroupWriter) {
		require.NoError(t, must(root.CreateDataset("d", spec)).Append(encode(waves(6*20))))
	}).root().Dataset("d"))
	values := readAll(t, from)

	copied := build(t, func(root *GroupWriter) {
		to := must(root.CreateDataset("d", spec))
		require.ErrorContains(t, to.AppendChunk(3, []byte{0}, 0), "the first chunk is partial")
		for i, rows := range []int64{8, 8, 4} {
			stored, mask, err := from.ReadChunk(nil, int64(i))
			require.NoError(t, err)
			require.NoError(t, to.AppendChunk(rows, stored, mask))
			assert.Equal(t, values[(i*48+13)*8:][:8], must(from.ZFP().DecodeValue(nil, stored, 13)))
		}
	})
	assert.Equal(t, values, readAll(t, must(copied.root().Dataset("d"))))
	_, _, err := from.ReadChunk(nil, 3)
	assert.ErrorIs(t, err, fs.ErrNotExist)
}

func TestZFPRefusesOtherTypes(t *testing.T) {
	_, err := NewWriter(new(image)).Root().CreateDataset("d", DatasetSpec{Type: Int16, ChunkRows: 4, Filters: Filters{ZFP: zfp.Rate(8)}})
	assert.ErrorContains(t, err, "not int16")
}

func FuzzLZ4(f *testing.F) {
	f.Add(compressLZ4(make([]byte, 100)))
	f.Add(compressLZ4(encode(ramp(25))))
	f.Fuzz(func(t *testing.T, data []byte) {
		_ = decompressLZ4(make([]byte, 100), data)
		got := make([]byte, len(data))
		require.NoError(t, decompressLZ4(got, compressLZ4(data)))
		require.True(t, bytes.Equal(data, got))
	})
}

func FuzzPipeline(f *testing.F) {
	values := encode(waves(16))
	for _, c := range []Compression{{Zstd, 1}, {LZ4, 0}, {Deflate, 1}} {
		p := must(Filters{ZFP: zfp.Rate(8), Compression: c}.pipeline(Float64, []int64{4, 4}))
		stream, _, _ := p[0].zfp.compress(values)
		f.Add(p.encode(), uint32(skipShuffle|skipCodec), stream)
		f.Add(p.encode(), uint32(skipZFP), p.apply(new(stages), values, skipZFP))
	}
	f.Fuzz(func(t *testing.T, message []byte, mask uint32, chunk []byte) {
		fuzzing.LimitAllocation(t, 64<<20)
		c := cursor{rest: message}
		if p := decodePipeline(&c); c.err == nil {
			p.filters()
			_ = p.without(mask, nil).undo(make([]byte, len(values)), chunk)
			_ = p.without(mask, nil).undo(make([]byte, len(values)), le.AppendUint32(slices.Clip(chunk), fletcher32(chunk)))
		}
	})
}
