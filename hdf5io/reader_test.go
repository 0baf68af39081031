package hdf5io

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func describeBytes(data []byte) ([]string, error) {
	f, err := openBytes(data)
	if err != nil {
		return nil, err
	}
	return describe(f.Root(), map[int64]string{})
}

func requireFormatError(t *testing.T, err error) {
	t.Helper()
	if !errors.Is(err, errors.ErrUnsupported) {
		require.ErrorIs(t, err, ErrMalformed)
	}
}

func TestLookups(t *testing.T) {
	root := sample(t, 20).root()
	d := must(root.Dataset("/grüppe/up/alias"))
	assert.Equal(t, must(root.Dataset("grüppe/ramp")).Address(), d.Address())
	assert.True(t, root.Has("pi"))
	assert.False(t, root.Has("tau"))
	assert.Nil(t, must(root.Dataset("pi")).ChunkShape())

	_, err := root.Open("grüppe/absent")
	require.ErrorIs(t, err, fs.ErrNotExist)
	_, err = root.Attr("absent")
	require.ErrorIs(t, err, fs.ErrNotExist)
	_, err = root.Open("pi/x")
	require.EqualError(t, err, "/pi is not a group")
	_, err = root.Dataset("grüppe")
	require.EqualError(t, err, "/grüppe is not a dataset")

	require.ErrorContains(t, d.ReadAt(19, make([]byte, 8)), "outside")
	require.ErrorContains(t, d.ReadAt(-1, make([]byte, 4)), "outside")
	require.ErrorContains(t, d.ReadAt(0, make([]byte, 5)), "whole rows")
	_, err = readVarLen(d, 0, 1)
	require.Error(t, err)
	words := must(root.Dataset("words"))
	require.Error(t, words.ReadAt(0, make([]byte, 16)))
	_, err = readVarLen(words, 2, 2)
	require.ErrorContains(t, err, "outside")
}

func TestTruncatedFiles(t *testing.T) {
	data := sample(t, 20).data
	for size := range data {
		_, err := openBytes(data[:size])
		require.ErrorIs(t, err, ErrMalformed)
	}
	_, err := Open(bytes.NewReader(data[:len(data)/2]), int64(len(data)))
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)
}

// With filters that have checksums and no variable-length data, a changed bit must show or do no harm,
// unless it leaves an index that is valid and that no checksum contradicts.
func TestDamageShows(t *testing.T) {
	const chunks = 10
	for _, filters := range []Filters{{Shuffle: true, Compression: Compression{Deflate, 1}}, {Fletcher32: true}} {
		data := build(t, func(root *GroupWriter) {
			// With Fletcher32 a chunk has 16 bytes, so one bit can turn its address into another's.
			d := must(root.CreateDataset("d", DatasetSpec{Type: Int32, ChunkRows: 3, Filters: filters}))
			require.NoError(t, d.Append(encode(ramp(3*chunks-1))))
			require.NoError(t, d.SetAttr("a", 1))
		}).data
		want := must(describeBytes(data))
		passesChecksum := func(c chunk) bool {
			unshuffled := filters.Shuffle && c.mask&1 != 0
			return unshuffled || bytes.Equal(data[c.address:][:c.size], make([]byte, c.size)) // Fletcher32 of zeros is zero
		}
		for bit := range 8 * len(data) {
			data[bit/8] ^= 1 << (bit % 8)
			if got, err := describeBytes(data); err != nil {
				requireFormatError(t, err)
			} else if !slices.Equal(want, got) {
				index := must(must(openBytes(data)).Root().Dataset("d")).chunks
				require.True(t, len(index) < chunks || slices.ContainsFunc(index, passesChecksum), "byte %d", bit/8)
			}
			data[bit/8] ^= 1 << (bit % 8)
		}
	}
}
