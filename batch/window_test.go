package batch

import (
	"errors"
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/schema"
)

func indices(tree *schema.Tree) []int {
	products := make([]int, len(tree.Products))
	for i := range products {
		products[i] = i
	}
	return products
}

// requireWindow compares a window with its source, whose products may end anywhere.
func requireWindow(t *rapid.T, source *eventstest.Source, products []int, w *Window) {
	for i, p := range products {
		want, entries := events.NewColumn(source.Columns[p].Type), source.Tree.Products[p].Entries
		want.AppendRows(&source.Columns[p], int(min(w.Start, entries)), int(min(w.End, entries)))
		eventstest.RequireEqual(t, []events.Column{want}, []events.Column{*w.Columns[i]})
	}
}

func TestOrderedAndSeekerReadAnyProducts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		source := eventstest.Tree(t)
		products := rapid.Permutation(indices(source.Tree)).Draw(t, "products")
		options := Options{Memory: rapid.Int64Range(0, 3000).Draw(t, "memory"), Threads: rapid.IntRange(1, 4).Draw(t, "threads")}
		next := rapid.Int64Range(0, source.Tree.Entries).Draw(t, "start")
		for w, err := range Ordered(t.Context(), segmented{source, 1, 1}, products, events.Range{Start: next, End: source.Tree.Entries}, options) {
			require.NoError(t, err)
			require.Equal(t, next, w.Start)
			requireWindow(t, source, products, w)
			next = w.End
		}
		require.Equal(t, source.Tree.Entries, next)

		seeker := NewSeeker(segmented{source, 1, 10_000}, products)
		defer seeker.Close()
		for _, entry := range rapid.SliceOf(rapid.Int64Range(0, source.Tree.Entries)).Draw(t, "entries") {
			w, err := seeker.Around(entry)
			require.NoError(t, err)
			require.True(t, w.Start <= entry && entry < w.End)
			requireWindow(t, source, products, w)
		}
	})
}

// watched counts its reads and its open readers, and fails at one entry.
type watched struct {
	events.Source
	broken      int64
	reads, open atomic.Int64
}

type watchedReader struct {
	events.Reader
	source *watched
}

var errBrokenEntry = errors.New("broken entry")

func (s *watched) NewReader(products []int) events.Reader {
	s.open.Add(1)
	return watchedReader{s.Source.NewReader(products), s}
}

func (r watchedReader) Read(b *events.Batch) error {
	if r.source.reads.Add(1); b.Start <= r.source.broken && r.source.broken < b.End {
		return errBrokenEntry
	}
	return r.Reader.Read(b)
}

func (r watchedReader) Close() { r.source.open.Add(-1) }

func TestOrderedFailsInOrder(t *testing.T) {
	source := &watched{Source: segmented{counting(100), 1, 8}, broken: 42}
	var got []string
	for w, err := range Ordered(t.Context(), source, []int{0}, events.Range{Start: 20, End: 100}, Options{Events: 10, Threads: 3}) {
		got = append(got, fmt.Sprint(w.Range, err))
	}
	assert.Equal(t, []string{"{20 30} <nil>", "{30 40} <nil>", "{40 50} broken entry"}, got)
	assert.Zero(t, source.open.Load())
}

func TestSeekerReadsNeighboursOnce(t *testing.T) {
	source := &watched{Source: counting(1000), broken: -1}
	seeker := NewSeeker(source, []int{0})
	defer seeker.Close()
	for entry := int64(999); entry >= 0; entry-- {
		_, err := seeker.Around(entry)
		require.NoError(t, err)
	}
	assert.EqualValues(t, 4, source.reads.Load())
}

func TestThousandsOfProductsStayInTheBudget(t *testing.T) {
	const products, entries = 3000, 300
	source, options := counting(entries), Options{Memory: 2 << 20, Threads: 3}
	for range products - 1 {
		source.Tree.Products, source.Columns = append(source.Tree.Products, source.Tree.Products[0]), append(source.Columns, source.Columns[0])
	}
	sink := newCollector(source.Tree)
	a := NewAccumulator(sink, source.Tree, options)
	for w, err := range Ordered(t.Context(), source, indices(source.Tree), events.Range{End: entries}, options) {
		require.NoError(t, err)
		require.Less(t, w.bytes()*int64(options.windows()), options.Memory)
		for row := range int(w.Len()) {
			for i, c := range a.Columns() {
				c.AppendRows(w.Columns[i], row, row+1)
			}
			require.NoError(t, a.Added(8*products))
		}
	}
	require.NoError(t, a.Close())
	assert.Less(t, 8*products*sink.longest*int64(options.windows()), options.Memory)
	eventstest.RequireEqual(t, source.Columns, sink.columns)
}
