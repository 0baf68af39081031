package connectortest

import (
	"github.com/stretchr/testify/require"

	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/schema"
)

func checkBadSchemas(t *run, create func() Store) {
	of := func(p schema.Product) *schema.Tree {
		return &schema.Tree{Path: []string{"T"}, Products: []schema.Product{p}}
	}
	for what, tree := range map[string]*schema.Tree{
		"no name":                 {},
		"no type":                 of(schema.Product{}),
		"a number with a counter": of(schema.Product{Type: schema.Of(schema.Int8), Counter: "n"}),
	} {
		_, err := create().Writer.AddTree(tree)
		require.Error(t, err, "a tree with %s", what)
	}
}

// start returns a store with an open tree.
func start(t *run, create func() Store, source *eventstest.Source) (Store, events.Sink) {
	s := create()
	sink, err := s.Writer.AddTree(source.Tree)
	require.NoError(t, err)
	return s, sink
}

func checkBadBatches(t *run, create func() Store) {
	source := counted()
	all := events.Range{End: 3}
	for what, corrupt := range map[string]func(b *events.Batch){
		"no products": func(b *events.Batch) {
			b.Products = nil
			b.Columns = nil
		},
		"part of a group": func(b *events.Batch) {
			b.Products = b.Products[:1]
			b.Columns = b.Columns[:1]
		},
		"an unknown product": func(b *events.Batch) { b.Products = []int{99, 100} },
		"too few columns":    func(b *events.Batch) { b.Columns = b.Columns[:1] },
		"too few rows":       func(b *events.Batch) { b.End++ },
		"too few items":      func(b *events.Batch) { b.Columns[0].Items().Reset() },
		"another type":       func(b *events.Batch) { b.Columns[0] = b.Columns[1] },
	} {
		_, sink := start(t, create, source)
		b := batchOf(t, source, source.Tree.Groups()[0], all)
		corrupt(b)
		require.Error(t, events.Write(sink, b), "a batch with %s", what)
	}
}

// checkFalseCounter lets a store refuse such lists or keep them, but not change them.
func checkFalseCounter(t *run, create func() Store) {
	source := counted()
	source.Columns[0].Ends[0]--
	s, sink := start(t, create, source)
	for _, group := range source.Tree.Groups() {
		if events.Write(sink, batchOf(t, source, group, events.Range{End: source.Tree.Entries})) != nil {
			return
		}
	}
	if sink.Close(source.Tree.Entries) == nil && s.Writer.Close() == nil {
		reopen(t, s, func(r events.StoreReader) { requireTrees(t, r, source) })
	}
}

func checkOrderOfCalls(t *run, create func() Store) {
	source := uneven()
	for what, misuse := range map[string]func(events.StoreWriter, events.Sink) error{
		"AddTree while a tree is open": func(w events.StoreWriter, _ events.Sink) error {
			_, err := w.AddTree(source.Tree)
			return err
		},
		"AddObject while a tree is open": func(w events.StoreWriter, _ events.Sink) error { return w.AddObject(objects()[0]) },
		"Close while a tree is open":     func(w events.StoreWriter, _ events.Sink) error { return w.Close() },
		"a negative number of entries":   func(_ events.StoreWriter, sink events.Sink) error { return sink.Close(-1) },
		"closing a sink twice": func(_ events.StoreWriter, sink events.Sink) error {
			require.NoError(t, sink.Close(0))
			return sink.Close(0)
		},
		"Append after Close": func(_ events.StoreWriter, sink events.Sink) error {
			require.NoError(t, sink.Close(0))
			return events.Write(sink, batchOf(t, source, []int{0}, events.Range{End: 1}))
		},
		"AddTree after Close": func(w events.StoreWriter, sink events.Sink) error {
			require.NoError(t, sink.Close(0))
			require.NoError(t, w.Close())
			_, err := w.AddTree(source.Tree)
			return err
		},
	} {
		s, sink := start(t, create, source)
		require.Error(t, misuse(s.Writer, sink), what)
	}
}
