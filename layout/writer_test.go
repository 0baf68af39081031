package layout_test

import (
	"bytes"
	"errors"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/layout"
	"example.org/root2h5/schema"
)

func TestLayoutText(t *testing.T) {
	var l layout.Layout
	require.NoError(t, l.UnmarshalText([]byte("products")))
	text, err := l.MarshalText()
	require.NoError(t, err)
	assert.Equal(t, "products", string(text))
	require.ErrorContains(t, l.UnmarshalText([]byte("rows")), "use columns, products, packed or compound")
}

// wide returns a tree of so many products of one byte.
func wide(products int, entries ...any) *eventstest.Source {
	s := eventstest.NewSource("T", int64(len(entries)))
	for i := range products {
		s.Add("HLT_"+strconv.Itoa(i), schema.Of(schema.Uint8), entries...).Class = "UChar_t"
	}
	return s
}

func TestChunkSize(t *testing.T) {
	for want, options := range map[int64]layout.Options{
		128 << 10: {},
		64 << 10:  {OpenChunkBytes: 1 << 20},
		4 << 10:   {OpenChunkBytes: 1},
		1000:      {OpenChunkBytes: 1, ChunkBytes: 1000},
	} {
		data := write(t, options, 1, wide(10))
		f, err := hdf5io.Open(bytes.NewReader(data), int64(len(data)))
		require.NoError(t, err)
		d, err := f.Root().Dataset("T/HLT_0")
		require.NoError(t, err)
		assert.Equal(t, []int64{want}, d.ChunkShape())
	}
}

func TestWriterRefusesMisuse(t *testing.T) {
	batch := func(products []int, entries int64, columns ...events.Column) *events.Batch {
		return &events.Batch{Range: events.Range{End: entries}, Products: products, Columns: columns}
	}
	for _, l := range layouts {
		source := sample()
		w := layout.NewWriter(new(image), layout.Options{Layout: l})
		_, err := w.AddTree(&schema.Tree{})
		require.ErrorContains(t, err, "no name")
		sink, err := w.AddTree(source.Tree)
		require.NoError(t, err)
		_, err = w.AddTree(source.Tree)
		require.ErrorContains(t, err, "has not been closed")
		require.ErrorContains(t, w.Close(), "has not been closed")

		_, err = sink.Append(batch([]int{1}, 3, source.Columns[1]))
		require.ErrorContains(t, err, "not one of the tree's groups")
		_, err = sink.Append(batch([]int{0}, 2, source.Columns[0]))
		require.ErrorContains(t, err, `"event": the column is not 2 values of uint64`)
		_, err = sink.Append(batch([]int{0}, 3, source.Columns[5]))
		require.ErrorContains(t, err, "the column is not 3 values")

		require.ErrorContains(t, sink.Close(-1), "has -1 entries")
		require.ErrorContains(t, w.Close(), "has -1 entries")
		_, err = sink.Append(batch([]int{0}, 3, source.Columns[0]))
		require.ErrorContains(t, err, "the tree is closed")
	}
}

func TestEntriesAreCounted(t *testing.T) {
	for _, l := range layouts {
		var file image
		source, w := wide(2, 1, 2), layout.NewWriter(&file, layout.Options{Layout: l})
		source.Tree.Products[0].Entries = 1
		sink, err := w.AddTree(source.Tree)
		require.NoError(t, err)
		store, err := sink.Append(&events.Batch{Range: events.Range{End: 2}, Products: []int{0}, Columns: source.Columns[:1]})
		require.NoError(t, err)
		require.NoError(t, errors.Join(store(), sink.Close(5), w.Close()))

		trees, err := check(file.data, layout.ReadOptions{})
		require.NoError(t, err)
		got := trees[0].Tree
		assert.Equal(t, []int64{5, 2, 0}, []int64{got.Entries, got.Products[0].Entries, got.Products[1].Entries})
		assert.EqualValues(t, 1, source.Tree.Products[0].Entries, "the caller's schema is left alone")
	}
}

func TestCounterThatDisagrees(t *testing.T) {
	source := sample()
	source.Columns[2].Ends[0] = 1
	err := writeTree(layout.NewWriter(new(image), layout.Options{}), source, 3)
	require.ErrorContains(t, err, `"Jet_pt" and "Jet_eta" share the counter "nJet", but their lengths differ`)
}

var errFull = errors.New("disk full")

// failing fails one write, after so many have succeeded.
type failing struct{ left atomic.Int64 }

func (f *failing) WriteAt(p []byte, _ int64) (int, error) {
	if f.left.Add(-1) == -1 {
		return 0, errFull
	}
	return len(p), nil
}

func TestEveryFailedWriteIsReported(t *testing.T) {
	for _, l := range layouts {
		for n := int64(0); ; n++ {
			var file failing
			file.left.Store(n)
			w := layout.NewWriter(&file, layout.Options{Layout: l, ChunkBytes: 16})
			err := writeTree(w, sample(), 2)
			if err == nil {
				err = w.Close()
			}
			if file.left.Load() >= 0 {
				require.NoError(t, err)
				break
			}
			require.ErrorIs(t, err, errFull)
		}
	}
}

func BenchmarkWideTree(b *testing.B) {
	source, options := wide(2700, 1, 0, 1), layout.Options{Compression: layout.DefaultCompression}
	data := write(b, options, 3, source)
	b.Run("write", func(b *testing.B) {
		for b.Loop() {
			write(b, options, 3, source)
		}
		b.ReportMetric(float64(len(data)), "file-bytes")
	})
	b.Run("open", func(b *testing.B) {
		for b.Loop() {
			open(b, data)
		}
	})
	b.Run("check", func(b *testing.B) {
		for b.Loop() {
			_, err := check(data, layout.ReadOptions{})
			require.NoError(b, err)
		}
	})
}
