package connectortest

import (
	"math/rand/v2"
	"slices"

	"github.com/stretchr/testify/require"

	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/schema"
)

// CheckSource checks that a source has the schema and the values of another, however it is read: in batches of any
// size, in any ranges of any products, and by several goroutines at once. It returns the first fault.
// The source must have been settled, if it needs that, and must fit in memory.
func CheckSource(source, want events.Source) error {
	return attempt("source", func(t *run) {
		loaded, err := eventstest.Load(want, events.All.End)
		require.NoError(t, err)
		checkSource(t, source, loaded)
	})
}

func checkSource(t *run, source events.Source, want *eventstest.Source) {
	// Concurrent readers come first, to meet whatever the source does only once.
	require.Equal(t, normal(want.Tree), normal(source.Schema()), "the schema")
	concurrently(4, func(t *run, i int) {
		checkStreams(t, source)
		checkRanges(t, source, want, rand.New(rand.NewPCG(uint64(i), 0)))
	})
	for _, batch := range []int64{want.Tree.Entries/50 + 1, want.Tree.Entries/3 + 1, events.All.End} {
		got, err := eventstest.Load(source, batch)
		require.NoError(t, err)
		requireSame(t, want.Columns, got.Columns)
	}
	checkBadRanges(t, source)
}

// normal returns a schema in which no products are the same as nil products.
func normal(tree *schema.Tree) schema.Tree {
	copied := *tree
	copied.Products = append([]schema.Product{}, tree.Products...)
	return copied
}

func requireSame(t *run, want, got []events.Column) {
	for i := range want {
		require.True(t, want[i].Type.Equal(got[i].Type), "column %d is %v, not %v", i, got[i].Type, want[i].Type)
		require.True(t, want[i].Equal(&got[i]), "column %d, of %v, has other values", i, want[i].Type)
	}
}

func checkStreams(t *run, source events.Source) {
	for p, product := range source.Schema().Products {
		for _, stream := range source.Streams(p) {
			end := int64(0)
			for _, segment := range stream {
				require.True(t, end <= segment.End && segment.End <= product.Entries && segment.Bytes >= 0 && segment.Stored >= 0,
					"product %q has %d entries, and after %d comes the segment %+v", product.Name, product.Entries, end, segment)
				end = segment.End
			}
		}
	}
}

// checkRanges has one reader of some products, in any order, jump about. Some ranges are empty.
func checkRanges(t *run, source events.Source, want *eventstest.Source, random *rand.Rand) {
	products := random.Perm(len(want.Columns))
	products = products[:min(len(products), 1+random.IntN(len(products)+1))]
	entries := want.Tree.Entries
	for _, p := range products {
		entries = min(entries, want.Tree.Products[p].Entries)
	}
	reader := source.NewReader(slices.Clone(products))
	reference := want.NewReader(products)
	defer reader.Close()
	got := events.NewBatch(source.Schema(), products)
	wanted := events.NewBatch(want.Tree, products)
	var r events.Range
	for range 10 {
		if random.IntN(4) > 0 { // and otherwise the same range again
			r.Start = random.Int64N(entries + 1)
			r.End = r.Start + random.Int64N(entries-r.Start+1)
		}
		got.Reset(r)
		wanted.Reset(r)
		require.NoError(t, reference.Read(wanted))
		require.NoError(t, reader.Read(got), "entries %v of products %v", r, products)
		requireSame(t, wanted.Columns, got.Columns)
		overwrite(got.Columns)
	}
}

// overwrite clears columns, which exposes a connector that still uses their storage.
func overwrite(columns []events.Column) {
	for i := range columns {
		clear(columns[i].Data)
		clear(columns[i].Ends)
		overwrite(columns[i].Children)
	}
}

func checkBadRanges(t *run, source events.Source) {
	for p, product := range source.Schema().Products {
		for _, r := range []events.Range{{End: product.Entries + 1}, {Start: -1}, {Start: 1}} {
			reader := source.NewReader([]int{p})
			b := events.NewBatch(source.Schema(), []int{p})
			b.Range = r
			require.Error(t, reader.Read(b), "entries %v of %q, which has %d", r, product.Name, product.Entries)
			reader.Close()
		}
	}
}
