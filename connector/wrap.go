package connector

import (
	"context"

	"example.org/root2h5/events"
)

// withSettler returns outer, as an [events.Settler] if inner is one. It calls settled after each Settle,
// before any reader goes on.
func withSettler(outer, inner events.Source, settled func()) events.Source {
	if settler, ok := inner.(events.Settler); ok {
		return events.NewGuard(outer, notifyingSettler{settler, settled})
	}
	return outer
}

type notifyingSettler struct {
	inner   events.Settler
	settled func()
}

func (s notifyingSettler) Settle(ctx context.Context, products []int, entries events.Range, threads int) error {
	defer s.settled()
	return s.inner.Settle(ctx, products, entries, threads)
}

// wrapReader returns a store whose trees have each been through wrap, once.
func wrapReader(store events.StoreReader, wrap func(events.Source) events.Source) events.StoreReader {
	wrapped := wrappedReader{StoreReader: store}
	for _, tree := range store.Trees() {
		wrapped.trees = append(wrapped.trees, wrap(tree))
	}
	return wrapped
}

type wrappedReader struct {
	events.StoreReader
	trees []events.Source
}

func (r wrappedReader) Trees() []events.Source { return append([]events.Source(nil), r.trees...) }

// size returns the bytes in some columns.
func size(columns []events.Column) (bytes int64) {
	for i := range columns {
		bytes += columns[i].Size()
	}
	return bytes
}
