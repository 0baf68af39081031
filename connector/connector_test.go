package connector_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/batch"
	"example.org/root2h5/connector"
	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/layout"
	"example.org/root2h5/schema"
)

// numbers returns a tree of so many entries, of 8 bytes each.
func numbers(entries int, value int) *eventstest.Source {
	s := eventstest.NewSource("Events", int64(entries))
	s.Add("x", schema.Of(schema.Int64), slices.Repeat([]any{value}, entries)...)
	return s
}

func load(t *testing.T, source events.Source) *eventstest.Source {
	loaded, err := eventstest.Load(source, 100)
	require.NoError(t, err)
	return loaded
}

func TestCacheKeepsToItsBudget(t *testing.T) {
	for budget, wantRead := range map[int64]int64{1 << 20: 80_000, 20_000: 160_000, 0: 160_000} {
		trace, cache := new(connector.Trace), connector.NewCache(budget)
		source := cache.Source(trace.Source("inner", numbers(10_000, 1)))
		load(t, source)
		load(t, source)
		assert.Equal(t, wantRead, trace.Stages()[0].Bytes, "with %d bytes", budget)
		assert.LessOrEqual(t, cache.Bytes(), budget)
	}
}

// settling is a source whose values change when it is settled, and whose last entry is stale until then.
type settling struct {
	*eventstest.Source
	settled bool
	pruned  events.Parts
}

func (s *settling) Settle(context.Context, []int, events.Range, int) error {
	s.Source, s.settled = numbers(1000, 2), true
	return nil
}

func (s *settling) Prune(parts events.Parts) events.Source {
	s.pruned = parts
	return s
}

func (s *settling) NewReader(products []int) events.Reader {
	return staleReader{s.Source.NewReader(products), s}
}

type staleReader struct {
	events.Reader
	source *settling
}

func (r staleReader) Read(b *events.Batch) error {
	if !r.source.settled && b.End == r.source.Tree.Entries {
		return events.ErrStaleSchema
	}
	return r.Reader.Read(b)
}

func TestSettlerPassesThroughAStack(t *testing.T) {
	stack := func(source events.Source) events.Source {
		return new(connector.Trace).Source("outer", connector.NewCache(1<<20).Source(source))
	}
	assert.NotImplements(t, (*events.Settler)(nil), stack(numbers(1, 1)))

	source := stack(&settling{Source: numbers(1000, 1)})
	load(t, events.Select(source, []int{0}, events.Range{End: 999})) // what was not asked for is no fault
	_, err := eventstest.Load(source, 100)
	require.ErrorIs(t, err, events.ErrStaleSchema)
	require.NoError(t, source.(events.Settler).Settle(t.Context(), []int{0}, events.All, 1))
	eventstest.RequireEqual(t, numbers(1000, 2).Columns, load(t, source).Columns)
}

func TestTracePassesPruningThrough(t *testing.T) {
	inner, parts := &settling{Source: numbers(1, 1)}, events.Parts{0: {}}
	events.Prune(new(connector.Trace).Source("read", inner), parts)
	assert.Equal(t, parts, inner.pruned)
}

func TestBufferGathersBatches(t *testing.T) {
	trace, source := new(connector.Trace), numbers(1000, 1)
	w := trace.Writer("above", connector.Buffer(trace.Writer("below", inImage(layout.Columns).Writer), 1600))
	sink, err := w.AddTree(source.Tree)
	require.NoError(t, err)
	require.NoError(t, batch.Copy(t.Context(), sink, source, batch.Options{Events: 1}))
	require.NoError(t, sink.Close(1000))

	stages := trace.Stages()
	assert.Positive(t, stages[0].Time)
	for i := range stages {
		stages[i].Time = 0
	}
	// Each 99 entries are passed on with the one that would have filled the buffer.
	assert.Equal(t, []connector.Stage{
		{Name: "above", Batches: 1000, Bytes: 8000}, {Name: "above (close)"}, {Name: "below", Batches: 20, Bytes: 8000}, {Name: "below (close)"},
	}, stages)
}

var errFull = errors.New("full")

type fullSink struct{}

func (fullSink) Append(*events.Batch) (func() error, error) {
	return func() error { return errFull }, nil
}
func (fullSink) Close(int64) error { return nil }

func TestFailuresComeThrough(t *testing.T) {
	source := numbers(10, 1)
	working := func() events.Sink {
		sink, err := inImage(layout.Columns).Writer.AddTree(source.Tree)
		require.NoError(t, err)
		return sink
	}
	buffered, err := connector.BufferSink(fullSink{}, source.Tree, 1<<20)
	require.NoError(t, err)
	for _, sink := range []events.Sink{
		connector.MirrorSink(fullSink{}, working()), connector.MirrorSink(working(), fullSink{}), new(connector.Trace).Sink("", fullSink{}), buffered,
	} {
		require.ErrorIs(t, errors.Join(batch.Copy(t.Context(), sink, source, batch.Options{}), sink.Close(10)), errFull)
	}
}
