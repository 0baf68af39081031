package connector

import (
	"example.org/root2h5/events"
	"example.org/root2h5/internal/store/columnar"
	"example.org/root2h5/schema"
)

// Buffer returns a store that gathers small batches, in at most budget bytes, and passes them on as larger ones.
// That pays where each write has a price, as in an npy directory. A failure may show only in a later call.
func Buffer(store events.StoreWriter, budget int64) events.StoreWriter { return buffer{store, budget} }

type buffer struct {
	events.StoreWriter
	budget int64
}

func (b buffer) AddTree(tree *schema.Tree) (events.Sink, error) {
	sink, err := b.StoreWriter.AddTree(tree)
	if err != nil {
		return nil, err
	}
	return BufferSink(sink, tree, b.budget)
}

// BufferSink is [Buffer] for the sink of one tree.
func BufferSink(sink events.Sink, tree *schema.Tree, budget int64) (events.Sink, error) {
	ledger, err := columnar.NewLedger(tree)
	if err != nil {
		return nil, err
	}
	// A column's storage may be twice what it holds.
	share := budget / 2 / int64(max(1, len(tree.Groups())))
	return &bufferSink{sink, ledger, share, make([]*events.Batch, len(tree.Products))}, nil
}

type bufferSink struct {
	inner  events.Sink
	ledger *columnar.Ledger
	// share is the most bytes that one group holds back.
	share int64
	// held has, for the first product of each group, nil or the entries that have not been passed on.
	held []*events.Batch
}

func (s *bufferSink) Append(b *events.Batch) (func() error, error) {
	if err := s.ledger.Count(b); err != nil {
		return nil, err
	}
	held := &s.held[b.Products[0]]
	if *held == nil {
		if size(b.Columns) >= s.share {
			return s.inner.Append(b)
		}
		*held = events.NewBatch(s.ledger.Tree, append([]int(nil), b.Products...))
		(*held).Range = events.Range{Start: b.Start, End: b.Start}
	}
	gathered := *held
	if size(gathered.Columns)+size(b.Columns) < s.share {
		for i := range b.Columns {
			gathered.Columns[i].AppendRows(&b.Columns[i], 0, int(b.Len()))
		}
		gathered.End += b.Len()
		return func() error { return nil }, nil
	}
	*held = nil
	store, err := appendBoth(s.inner, gathered, s.inner, b)
	if err != nil {
		return nil, err
	}
	return func() error {
		defer gathered.Release()
		return store()
	}, nil
}

func (s *bufferSink) Close(entries int64) error {
	if first, err := s.ledger.Close(entries); !first {
		return err
	}
	for _, b := range s.held {
		if b != nil {
			if err := events.Write(s.inner, b); err != nil {
				return err
			}
			b.Release()
		}
	}
	return s.inner.Close(entries)
}
