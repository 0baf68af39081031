package zfp_test

import (
	"encoding/json"
	"math"
	"math/bits"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/internal/testing/oracle"
	"example.org/root2h5/zfp"
)

// pluginScript stores each case as one chunk through the plugin, and reports what the file holds.
const pluginScript = `
import base64, json, sys, h5py, numpy as np
text = lambda data: base64.b64encode(data).decode()
path, results = sys.argv[1] + ".h5", []
for case in json.load(open(sys.argv[1])):
    values = np.frombuffer(base64.b64decode(case["Values"]), case["Type"]).reshape(case["Chunk"])
    with h5py.File(path, "w") as f:
        f.create_dataset("d", data=values, chunks=values.shape, compression=32013, compression_opts=tuple(case["Options"]))
    with h5py.File(path) as f:
        d = f["d"]
        cd = d.id.get_create_plist().get_filter(0)[2]
        stream, decoded = d.id.read_direct_chunk((0,) * d.ndim)[1], d[...]
    results.append(dict(CD=cd, Stream=text(stream), Decoded=text(decoded.tobytes())))
json.dump(results, sys.stdout)
`

func TestFilterEqualsThePlugin(t *testing.T) {
	if oracle.Python(t, "import h5py; print(h5py.h5z.filter_avail(32013), end='')") != "True" {
		require.Empty(t, os.Getenv("CI"), "CI needs the H5Z-ZFP plugin")
		t.Skip("needs the H5Z-ZFP plugin (Debian: hdf5-filter-plugin-zfp-serial)")
	}
	withFloat := func(mode uint32, v float64) []uint32 {
		return []uint32{mode, 0, uint32(math.Float64bits(v)), uint32(math.Float64bits(v) >> 32)}
	}
	type pluginCase struct {
		Type    string
		Chunk   []int
		Options []uint32
		Values  []byte
		codec   *zfp.Codec
	}
	var cases []pluginCase
	for _, typ := range types {
		for _, chunk := range [][]int{{101}, {1, 8, 1, 6}, {4, 3, 5}, {4, 1, 4, 2, 1, 8}} {
			for mode, options := range map[zfp.Mode][]uint32{
				zfp.Rate(9.5):      withFloat(1, 9.5),
				zfp.Precision(26):  {2, 0, 26},
				zfp.Precision(64):  {2, 0, 64},
				zfp.Accuracy(0.01): withFloat(3, 0.01),
				zfp.Reversible():   {5, 0},
			} {
				c, err := zfp.ForChunk(typ, chunk, mode)
				require.NoError(t, err)
				cases = append(cases, pluginCase{typ.String(), chunk, options, wave(typ, chunk), c})
			}
		}
	}
	request, err := json.Marshal(cases)
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "cases")
	require.NoError(t, os.WriteFile(path, request, 0o600))

	var results []struct {
		CD              []uint32
		Stream, Decoded []byte
	}
	require.NoError(t, json.Unmarshal([]byte(oracle.Python(t, pluginScript, path)), &results))
	require.Len(t, results, len(cases))
	for i, want := range results {
		c := cases[i].codec
		require.Equal(t, want.CD, c.CDValues(), "%s %v %v", cases[i].Type, cases[i].Chunk, cases[i].Options)
		stream, decoded := roundTrip(t, c, cases[i].Values)
		requireSame(t, want.Stream, stream, "stream")
		requireSame(t, want.Decoded, decoded, "values")
		parsed, bigEndian, err := zfp.ParseCDValues(want.CD)
		require.NoError(t, err)
		assert.Equal(t, c, parsed)
		assert.False(t, bigEndian)
	}
}

// H5Z-ZFP 1.1.1 reads datasets with these parameters. Version 1.1.0 refuses them, so it is no oracle here.
func TestCDValuesOfBigEndianWriters(t *testing.T) {
	for mode, values := range map[zfp.Mode][]uint32{
		zfp.Reversible():  {0x10105111, 0x7a667005, 0x72000000, 0x88},
		zfp.Precision(64): {0x10105111, 0x7a667005, 0x72000000, 0xf0ff, 0x8088e0, 0xaf870700},
	} {
		c, bigEndian, err := zfp.ParseCDValues(values)
		require.NoError(t, err)
		assert.Equal(t, newCodec(t, zfp.Float32, []int{8}, mode), c)
		assert.True(t, bigEndian)
	}
}

func TestChunksNeedOneToFourLongSides(t *testing.T) {
	_, err := zfp.ForChunk(zfp.Float32, []int{1, 1}, zfp.Reversible())
	require.ErrorContains(t, err, "0 sides above 1")
	_, err = zfp.ForChunk(zfp.Float32, []int{2, 2, 1, 2, 2, 2}, zfp.Reversible())
	require.ErrorContains(t, err, "5 sides above 1")
}

func TestBadCDValues(t *testing.T) {
	good := newCodec(t, zfp.Float32, []int{8}, zfp.Precision(64)).CDValues()
	for n := range good {
		_, _, err := zfp.ParseCDValues(good[:n])
		require.ErrorIs(t, err, zfp.ErrMalformed, "%d values", n)
	}
	bad := slices.Clone(good)
	bad[1] = bits.RotateLeft32(bad[1], 8)
	_, _, err := zfp.ParseCDValues(bad)
	require.ErrorIs(t, err, zfp.ErrMalformed)
}
