package connectortest

import (
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
)

// Store is a new, empty place to write to.
type Store struct {
	Writer events.StoreWriter
	// Open is called at most once, after Writer is closed. If the reader is an io.Closer, it is closed after its use.
	Open func() (events.StoreReader, error)
}

// CheckStore checks a connector that writes and reads, and returns a fault for each check that fails, after its name.
// It calls create a few dozen times. Some writers are never closed, so create should arrange to clean up after them.
func CheckStore(create func() (Store, error)) error {
	var faults []error
	for _, c := range storeChecks {
		faults = append(faults, attempt(c.name, func(t *run) {
			c.check(t, func() Store {
				s, err := create()
				require.NoError(t, err)
				return s
			})
		}))
	}
	return errors.Join(faults...)
}

var storeChecks = []struct {
	name  string
	check func(t *run, create func() Store)
}{
	{"nothing", func(t *run, create func() Store) { roundTrip(t, create(), 1) }},
	{"every shape", func(t *run, create func() Store) {
		for _, batch := range []int64{1, 7, events.All.End} {
			roundTrip(t, create(), batch, shapes(23))
		}
	}},
	{"no entries", func(t *run, create func() Store) {
		roundTrip(t, create(), 1, shapes(0), eventstest.NewSource("bare", 5))
	}},
	{"uneven products", func(t *run, create func() Store) { roundTrip(t, create(), 2, uneven()) }},
	{"shared counters", func(t *run, create func() Store) { roundTrip(t, create(), 2, counted()) }},
	{"products that are read together", func(t *run, create func() Store) { roundTrip(t, create(), 2, compounded()) }},
	{"awkward names", func(t *run, create func() Store) { roundTrip(t, create(), 2, awkward()...) }},
	{"random trees in order", func(t *run, create func() Store) { roundTrip(t, create(), 5, randomTrees(25)...) }},
	{"long columns", func(t *run, create func() Store) { roundTrip(t, create(), 9_001, long()) }},
	{"objects", checkObjects},
	{"meta", checkMeta},
	{"bad schemas", checkBadSchemas},
	{"bad batches", checkBadBatches},
	{"lengths that contradict a counter", checkFalseCounter},
	{"calls out of order", checkOrderOfCalls},
}

func roundTrip(t *run, s Store, batch int64, trees ...*eventstest.Source) {
	for _, tree := range trees {
		writeTree(t, s.Writer, tree, batch)
	}
	read(t, s, func(r events.StoreReader) {
		requireTrees(t, r, trees...)
		require.Empty(t, r.Objects())
	})
}

func requireTrees(t *run, r events.StoreReader, want ...*eventstest.Source) {
	got := r.Trees()
	require.Len(t, got, len(want), "the trees")
	for i := range want {
		checkSource(t, got[i], want[i])
	}
}

// read closes the writer, and calls use on the reader.
func read(t *run, s Store, use func(events.StoreReader)) {
	require.NoError(t, s.Writer.Close())
	reopen(t, s, use)
}

func reopen(t *run, s Store, use func(events.StoreReader)) {
	r, err := s.Open()
	require.NoError(t, err)
	if closer, ok := r.(io.Closer); ok {
		defer closer.Close()
	}
	use(r)
	require.NoError(t, r.Check())
}

// writeTree appends the groups concurrently, and stores each one's batches concurrently, the last first.
// The schema that it declares has the wrong numbers of entries, which a sink ignores.
func writeTree(t *run, w events.StoreWriter, source *eventstest.Source, batch int64) {
	declared := normal(source.Tree)
	declared.Entries = 99
	for i := range declared.Products {
		declared.Products[i].Entries = 77
	}
	before := normal(&declared)
	sink, err := w.AddTree(&declared)
	require.NoError(t, err)
	groups := source.Tree.Groups()
	concurrently(len(groups), func(t *run, g int) {
		stores := appendGroup(t, sink, source, groups[g], batch)
		slices.Reverse(stores)
		concurrently(2, func(t *run, first int) {
			for i := first; i < len(stores); i += 2 {
				stores[i](t)
			}
		})
	})
	require.NoError(t, sink.Close(source.Tree.Entries))
	require.Equal(t, before, declared, "the caller's schema")
}

// appendGroup appends an empty batch and then all entries, and returns the functions that store them.
func appendGroup(t *run, sink events.Sink, source *eventstest.Source, group []int, batch int64) (stores []func(*run)) {
	entries := source.Tree.Products[group[0]].Entries
	for r := (events.Range{}); r.Start < entries || stores == nil; r = (events.Range{Start: r.End, End: r.End + min(batch, entries-r.End)}) {
		b := batchOf(t, source, group, r)
		original := batchOf(t, source, group, r)
		b.Range = events.Range{Start: 1000, End: 1000 + r.Len()} // rows follow one another, whatever their Start
		store, err := sink.Append(b)
		require.NoError(t, err)
		stores = append(stores, func(t *run) {
			require.NoError(t, store())
			requireSame(t, original.Columns, b.Columns)
			overwrite(b.Columns)
		})
	}
	return stores
}

func batchOf(t *run, source *eventstest.Source, products []int, r events.Range) *events.Batch {
	b := events.NewBatch(source.Tree, products)
	b.Range = r
	require.NoError(t, source.NewReader(products).Read(b))
	return b
}

func checkObjects(t *run, create func() Store) {
	s := create()
	tree := uneven()
	for i, o := range objects() {
		if i == 2 {
			writeTree(t, s.Writer, tree, 2)
		}
		require.NoError(t, s.Writer.AddObject(o))
		overwrite([]events.Column{o.Value})
	}
	read(t, s, func(r events.StoreReader) {
		requireTrees(t, r, tree)
		want := objects()
		stored := r.Objects()
		require.Len(t, stored, len(want), "the objects")
		concurrently(len(want), func(t *run, i int) {
			got, err := stored[i].Read()
			require.NoError(t, err)
			require.Equal(t, []any{want[i].Path, want[i].Path, want[i].Class, want[i].Class, want[i].Title, want[i].Value.Type},
				[]any{stored[i].Path, got.Path, stored[i].Class, got.Class, got.Title, got.Value.Type})
			requireSame(t, []events.Column{want[i].Value}, []events.Column{got.Value})
		})
	})
}

func checkMeta(t *run, create func() Store) {
	s := create()
	want := map[string]string{"empty": "", "long": strings.Repeat("0123456789", 200_000)}
	for _, name := range awkwardNames {
		want[name] = "\x00\xff of " + name
	}
	s.Writer.SetMeta("long", []byte("replaced"))
	for name, text := range want {
		data := []byte(text)
		s.Writer.SetMeta(name, data)
		clear(data)
	}
	read(t, s, func(r events.StoreReader) {
		for name, text := range want {
			got, err := r.Meta(name)
			require.NoError(t, err, "%q", name)
			require.Equal(t, []byte(text), append([]byte{}, got...), "%q", name)
		}
		_, err := r.Meta("absent")
		require.ErrorIs(t, err, fs.ErrNotExist)
	})
}
