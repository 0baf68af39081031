package layout_test

import (
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/testing/layouttest"
	"example.org/root2h5/layout"
	"example.org/root2h5/schema"
)

func drawOptions(t *rapid.T) layout.Options {
	return layout.Options{
		Layout: rapid.SampledFrom(layouts).Draw(t, "layout"),
		Compression: rapid.SampledFrom([]hdf5io.Compression{{}, layout.DefaultCompression, {Codec: hdf5io.Zstd, Level: 1}, {Codec: hdf5io.LZ4}}).
			Draw(t, "compression"),
		ChunkBytes: rapid.SampledFrom([]int64{0, 24, 100}).Draw(t, "chunk"),
	}
}

func TestRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := eventstest.WithDistinctPaths(rapid.SliceOfN(rapid.Custom(layouttest.Tree), 0, 4).Draw(t, "trees"))
		options := drawOptions(t)
		data := write(t, options, rapid.Int64Range(1, 50).Draw(t, "batch"), want...)
		require.Equal(t, options.Layout, open(t, data).Layout)

		got, err := check(data, layout.ReadOptions{})
		require.NoError(t, err)
		require.Len(t, got, len(want))
		for i := range want {
			require.Equal(t, want[i].Tree, got[i].Tree)
			eventstest.RequireEqual(t, want[i].Columns, got[i].Columns)
		}
	})
}

func TestAnyRangesOfAnyProducts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		source := layouttest.Tree(t)
		tree := open(t, write(t, drawOptions(t), 9, source)).Trees()[0]
		var products []int
		entries := source.Tree.Entries
		for p, product := range slices.Backward(source.Tree.Products) {
			if rapid.IntRange(0, 3).Draw(t, "keep") < 3 {
				products, entries = append(products, p), min(entries, product.Entries)
			}
		}
		reader := tree.NewReader(products)
		defer reader.Close()
		want, got := events.NewBatch(source.Tree, products), events.NewBatch(source.Tree, products)
		for range 8 {
			start := rapid.Int64Range(0, entries).Draw(t, "start")
			want.Reset(events.Range{Start: start, End: rapid.Int64Range(start, entries).Draw(t, "end")})
			got.Reset(want.Range)
			require.NoError(t, source.NewReader(products).Read(want))
			require.NoError(t, reader.Read(got))
			eventstest.RequireEqual(t, want.Columns, got.Columns)
		}
	})
}

// large returns a tree with more rows and bytes than any one buffer takes.
func large() *eventstest.Source {
	const entries = 20_000
	texts := slices.Repeat(values{strings.Repeat("x", 100)}, entries)
	texts[5] = strings.Repeat("y", 3<<20)
	numbers := make(values, entries)
	for i := range numbers {
		numbers[i] = i
	}
	s := eventstest.NewSource("T", entries)
	s.Add("text", schema.Of(schema.String), texts...)
	s.Add("number", schema.Of(schema.Int32), numbers...)
	return s
}

func TestLargeBatchesAndStreams(t *testing.T) {
	want := large()
	for _, l := range layouts {
		data := write(t, layout.Options{Layout: l, Compression: layout.DefaultCompression}, want.Tree.Entries, want)
		tree := open(t, data).Trees()[0]
		got, err := eventstest.Load(tree, want.Tree.Entries)
		require.NoError(t, err)
		eventstest.RequireEqual(t, want.Columns, got.Columns)

		var size, stored int64
		for _, stream := range tree.Streams(0) {
			assert.Equal(t, want.Tree.Entries, stream[len(stream)-1].End)
			for _, segment := range stream {
				assert.LessOrEqual(t, segment.Bytes, int64(300<<10))
				size, stored = size+segment.Bytes, stored+segment.Stored
			}
		}
		assert.InEpsilon(t, len(want.Columns[0].Data), size, 0.1)
		assert.Positive(t, stored)
		assert.Less(t, stored, int64(len(data)))
	}
}

func TestSmallRangesReadEachChunkOnce(t *testing.T) {
	for _, l := range layouts {
		data := write(t, layout.Options{Layout: l}, 5000, large())
		counted := &countingReader{data: data}
		f, err := layout.Open(counted, int64(len(data)), layout.ReadOptions{})
		require.NoError(t, err)
		_, err = eventstest.Load(f.Trees()[0], 3)
		require.NoError(t, err)
		assert.Less(t, counted.bytes, map[layout.Layout]int{layout.Columns: 2, layout.Products: 4, layout.Packed: 2}[l]*len(data))
	}
}

type countingReader struct {
	data  []byte
	bytes int
}

func (r *countingReader) ReadAt(p []byte, offset int64) (int, error) {
	r.bytes += len(p)
	return copy(p, r.data[offset:]), nil
}

func TestMeta(t *testing.T) {
	var file image
	w := layout.NewWriter(&file, layout.Options{})
	blobs := map[string]string{"options": "{}", "empty": "", "a/b": "\x00\xff", "catalog": strings.Repeat("long", 1<<19)}
	w.SetMeta("options", []byte("replaced"))
	for name, blob := range blobs {
		w.SetMeta(name, []byte(blob))
	}
	require.NoError(t, w.Close())

	f := open(t, file.data)
	for name, want := range blobs {
		got, err := f.Meta(name)
		require.NoError(t, err)
		assert.Equal(t, want, string(got))
	}
	_, err := f.Meta("absent")
	require.ErrorIs(t, err, fs.ErrNotExist)
}
