package rootio_test

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/rootio"
)

func TestIncompleteFilesNeedRecover(t *testing.T) {
	whole := readFixture(t, "nano.root")
	for name, data := range map[string][]byte{
		"unclosed": readFixture(t, "unclosed.root"), "unsaved": readFixture(t, "unsaved.root"),
		"one byte short": whole[:len(whole)-1], "half": whole[:len(whole)/2],
	} {
		_, err := openBytes(data, rootio.Options{})
		require.ErrorIs(t, err, rootio.ErrIncomplete, name)
	}
	_, err := openBytes(readFixture(t, "unsaved.root"), rootio.Options{Recover: true})
	require.ErrorContains(t, err, "nothing can be recovered")

	f, err := openBytes(whole, rootio.Options{Recover: true})
	require.NoError(t, err)
	assert.False(t, f.Recovered)
}

func TestRecoveryKeepsEveryCompleteEntry(t *testing.T) {
	data := readFixture(t, "unclosed.root")
	all := openFixture(t, "unclosed.root")
	want := loadTree(t, all, all.Keys[0].String())
	var counts []int64
	for size := len(data); size > 100; size -= 37 {
		f, err := openBytes(data[:size], rootio.Options{Recover: true})
		if err != nil {
			require.ErrorContains(t, err, "nothing can be recovered")
			continue
		}
		assert.True(t, f.Recovered)
		got := loadTree(t, f, all.Keys[0].String())
		counts = append(counts, got.Tree.Entries)
		for i := range got.Columns {
			assert.Equal(t, rows(&want.Columns[i], got.Tree.Entries), rows(&got.Columns[i], got.Tree.Products[i].Entries))
		}
	}
	assert.Equal(t, []int64{50, 40, 30}, slices.Compact(counts))
}

func TestRecoveryFindsBasketsAnywhere(t *testing.T) {
	f := openFixture(t, "autosaved.root")
	require.Len(t, f.Keys, 2)
	for path, entries := range map[string]int{"run/run/Often": 110, "Early": 100} {
		tree := loadTree(t, f, path)
		require.EqualValues(t, entries, tree.Tree.Entries, path)
		for i := range entries {
			require.EqualValues(t, i, tree.Columns[0].Int(i), path)
		}
	}
}

func TestShortBranchDoesNotHoldRecoveryBack(t *testing.T) {
	data := readFixture(t, "corners.root")
	f, err := openBytes(data[:len(data)-1], rootio.Options{Recover: true})
	require.NoError(t, err)
	tree := loadTree(t, f, "Events").Tree
	assert.EqualValues(t, 3, tree.Entries)
	assert.EqualValues(t, 3, tree.Products[0].Entries)
	assert.EqualValues(t, 1, tree.Products[2].Entries)
}

func TestCutOffDownloadKeepsDirectories(t *testing.T) {
	data := readFixture(t, "directories.root")
	f, err := openBytes(data[:len(data)-1], rootio.Options{Recover: true})
	require.NoError(t, err)
	assert.Len(t, f.Keys, len(openFixture(t, "directories.root").Keys))
	requireValues(t, f, expectedFor(t, "directories.root"))
}

func TestFilesWithoutStreamerInfos(t *testing.T) {
	for _, name := range []string{"nano.root", "leaves_zlib.root", "beside.root"} {
		data := readFixture(t, name)
		const streamersAt = 37
		binary.BigEndian.PutUint32(data[streamersAt:], 0)
		f, err := openBytes(data, rootio.Options{})
		require.NoError(t, err)
		trees := expectedFor(t, name)
		requireValues(t, f, trees)
		if name == "beside.root" {
			_, err := f.Object(keyOf(t, f, "cutflow"))
			require.NoError(t, err)
		}
	}
}

func TestChecksumsOfBasketsAreChecked(t *testing.T) {
	for _, codec := range []string{"zlib", "lzma", "lz4"} {
		data := readFixture(t, "leaves_"+codec+".root")
		f, err := openBytes(data, rootio.Options{})
		require.NoError(t, err)
		source, err := f.Tree(f.Keys[0])
		require.NoError(t, err)
		damaged := 0
		for product, p := range source.Schema().Products {
			basket := source.Streams(product)[0][0]
			if !bytes.Contains(data[basket.At:][:basket.Stored], map[string][]byte{"zlib": []byte("ZL\x08"), "lzma": []byte("XZ\x00"), "lz4": []byte("L4\x01")}[codec]) {
				continue // too small to be compressed
			}
			damaged++
			data[basket.At+basket.Stored-2] ^= 1
			_, err := eventstest.Load(source, 100)
			require.ErrorContains(t, err, "test.root: "+f.Keys[0].String()+"/"+p.Name+": basket 0 at byte")
			data[basket.At+basket.Stored-2] ^= 1
		}
		assert.Positive(t, damaged, codec)
	}
}
