package batch

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/schema"
)

// segmented claims that every product is stored in segments of so many entries and bytes.
type segmented struct {
	events.Source
	entries, bytes int64
}

func (s segmented) Streams(product int) []events.Stream {
	var stream events.Stream
	for end, n := int64(0), s.Schema().Products[product].Entries; end < n; {
		end = min(n, end+s.entries)
		stream = append(stream, events.Segment{End: end, Bytes: s.bytes})
	}
	return []events.Stream{stream}
}

// collector is a sink that keeps what it is given.
type collector struct {
	mu      sync.Mutex
	columns []events.Column
	longest int64
	store   func() error
}

func newCollector(tree *schema.Tree) *collector {
	c := &collector{store: func() error { return nil }}
	for _, p := range tree.Products {
		c.columns = append(c.columns, events.NewColumn(p.Type))
	}
	return c
}

func (c *collector) Append(b *events.Batch) (func() error, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i, p := range b.Products {
		c.columns[p].AppendRows(&b.Columns[i], 0, int(b.Len()))
	}
	c.longest = max(c.longest, b.Len())
	return c.store, nil
}

func (c *collector) Close(int64) error { return nil }

func counting(entries int) *eventstest.Source {
	source := eventstest.NewSource("t", int64(entries))
	values := make([]any, entries)
	for i := range values {
		values[i] = int64(i)
	}
	source.Add("i", schema.Of(schema.Int64), values...)
	return source
}

func TestCopyIsTheSameForAnyOptions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tree := eventstest.Tree(t)
		source := segmented{tree, rapid.Int64Range(1, 9).Draw(t, "entries"), 1 << rapid.IntRange(0, 30).Draw(t, "bytes")}
		options := Options{
			Events: rapid.Int64Range(0, 8).Draw(t, "batch"), Memory: 1 << rapid.IntRange(0, 32).Draw(t, "memory"),
			Threads: rapid.IntRange(1, 8).Draw(t, "threads"),
		}
		sink := newCollector(tree.Schema())
		require.NoError(t, Copy(context.Background(), sink, source, options))
		eventstest.RequireEqual(t, tree.Columns, sink.columns)
		if options.Events > 0 {
			require.LessOrEqual(t, sink.longest, options.Events)
		}
	})
}

func TestEventsLargerThanTheBudgetGoAlone(t *testing.T) {
	source := segmented{counting(20), 1, 1 << 30}
	sink := newCollector(source.Schema())
	var active, overlaps atomic.Int32
	sink.store = func() error {
		defer active.Add(-1)
		overlaps.Add(active.Add(1) - 1)
		return nil
	}
	require.NoError(t, Copy(t.Context(), sink, source, Options{Memory: 1 << 20, Threads: 8}))
	assert.Len(t, sink.columns[0].Data, 20*8)
	assert.Zero(t, overlaps.Load())
}

func TestOneProductIsStoredByManyThreads(t *testing.T) {
	source := segmented{counting(4), 1, pieceBytes}
	sink := newCollector(source.Schema())
	var arrived sync.WaitGroup
	arrived.Add(4)
	sink.store = func() error { // returns only if all four run at once
		arrived.Done()
		arrived.Wait()
		return nil
	}
	require.NoError(t, Copy(t.Context(), sink, source, Options{Threads: 4}))
}

func TestFailureAndCancellationStopTheJob(t *testing.T) {
	source := segmented{counting(1000), 1, pieceBytes}
	failure := errors.New("disk on fire")
	sink := newCollector(source.Schema())
	sink.store = func() error { return failure }
	require.ErrorIs(t, Copy(t.Context(), sink, source, Options{Threads: 4}), failure)
	assert.Less(t, len(sink.columns[0].Data), 100*8)

	ctx, cancel := context.WithCancel(t.Context())
	sink = newCollector(source.Schema())
	sink.store = func() error { cancel(); return nil }
	require.ErrorIs(t, Copy(ctx, sink, source, Options{Threads: 4}), context.Canceled)
}

func TestProgressAddsUpToOne(t *testing.T) {
	var sum float64
	options := Options{Events: 3, Threads: 1, Progress: func(share float64) { sum += share }}
	require.NoError(t, Scan(t.Context(), options, func([]*events.Batch) error { return nil }, segmented{counting(50), 7, 1 << 20}))
	assert.InDelta(t, 1, sum, 1e-9)
}

func TestPiecesEndWhereAllStreamsDo(t *testing.T) {
	const size = pieceBytes
	streams := []events.Stream{
		{{End: 10, Bytes: size}, {End: 20, Bytes: size}, {End: 30, Bytes: size}, {End: 40, Bytes: size}},
		{{End: 13, Bytes: size / 2}, {End: 20, Bytes: size / 2}, {End: 33, Bytes: size / 2}, {End: 40, Bytes: size / 2}},
	}
	small := cut(streams, 40)
	pieces := balance(small, len(small))
	require.Len(t, pieces, 2)
	assert.Equal(t, events.Range{Start: 20, End: 40}, pieces[1].Range)
	assert.EqualValues(t, 3*size, pieces[1].bytes)
}
