package shuffle

import (
	"cmp"
	"encoding/binary"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/pool"
	"example.org/root2h5/schema"
)

// Block is some consecutive rows of a pile.
type Block struct {
	Rows int64
	// Bytes is about what the rows take when they are loaded.
	Bytes int64

	sorter  *Sorter
	buckets []*bucket
	// saved is the bytes of the rows in the buckets.
	saved int64
}

func (b *Block) add(more *bucket) {
	b.buckets = append(b.buckets, more)
	b.Rows += more.rows
	b.Bytes += b.sorter.loadedSize(more)
	b.saved += more.size
}

// Load returns the rows of the block in their order, and a function that frees them.
func (b *Block) Load() (rows events.Source, free func(), err error) {
	data := pool.Bytes.Get(int(b.saved))[:0]
	defer pool.Bytes.Put(data)
	for _, bucket := range b.buckets {
		data, err = bucket.appendRows(data, b.sorter.Store)
		if err != nil {
			return nil, nil, err
		}
	}
	loaded := newTable(b.sorter.tree, b.Rows)
	b.sorter.codec.decode(loaded.batch.Columns, data, sortRows(data, b.Rows))
	return loaded, loaded.batch.Release, nil
}

// place is where a row starts in some data.
type place struct {
	key uint64
	at  int
}

func sortRows(data []byte, n int64) []place {
	places := make([]place, 0, n)
	at := 0
	for row := range rowsIn(data) {
		places = append(places, place{binary.LittleEndian.Uint64(row), at})
		at += len(row)
	}
	slices.SortFunc(places, func(a, b place) int { return cmp.Compare(a.key, b.key) })
	return places
}

// table is rows in memory, as a source.
type table struct {
	tree  schema.Tree
	batch *events.Batch
}

func newTable(tree *schema.Tree, rows int64) *table {
	t := &table{tree: *tree}
	t.tree.Entries = rows
	t.tree.Products = slices.Clone(tree.Products)
	for i := range t.tree.Products {
		t.tree.Products[i].Entries = rows
	}
	t.batch = events.NewBatch(&t.tree, events.AllProducts(t))
	return t
}

func (t *table) Schema() *schema.Tree { return &t.tree }

func (t *table) Streams(product int) []events.Stream {
	return []events.Stream{{{End: t.tree.Entries, Bytes: t.batch.Columns[product].Size()}}}
}

func (t *table) NewReader(products []int) events.Reader { return tableReader{t, products} }

type tableReader struct {
	*table
	products []int
}

func (r tableReader) Read(b *events.Batch) error {
	for i, product := range r.products {
		b.Columns[i].AppendRows(&r.batch.Columns[product], int(b.Start), int(b.End))
	}
	return nil
}

func (tableReader) Close() {}
