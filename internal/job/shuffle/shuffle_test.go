package shuffle_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/job/shuffle"
	"example.org/root2h5/schema"
)

// textOf is the second product of a row, whose first is its number.
func textOf(row int64, length int) []byte { return slices.Repeat([]byte{byte(row)}, length+int(row%3)) }

const rows = 60_000

func newSorter(t *testing.T, tree *schema.Tree, options shuffle.Options) *shuffle.Sorter {
	store := shuffle.NewStore(options)
	t.Cleanup(store.Close)
	sorter, err := store.NewSorter(tree)
	require.NoError(t, err)
	return sorter
}

// sorted returns the row numbers in each pile. A row is in the pile of its number modulo the piles and one, or in none.
func sorted(t *testing.T, length int, step int64, options shuffle.Options) (piles [][]int64) {
	tree := &schema.Tree{Entries: rows, Products: []schema.Product{
		{Name: "number", Type: schema.Of(schema.Int64)}, {Name: "texts", Type: schema.ListOf(schema.Of(schema.String))},
	}}
	options.Dir = t.TempDir()
	sorter := newSorter(t, tree, options)
	b := events.NewBatch(tree, []int{0, 1})
	for end := int64(rows); end > 0; end -= step {
		b.Reset(events.Range{Start: max(0, end-step), End: end})
		var ids []byte
		for row := b.Start; row < b.End; row++ {
			binary.LittleEndian.PutUint64(b.Columns[0].Grow(8), uint64(row))
			b.Columns[1].Items().AppendBytes(textOf(row, length))
			b.Columns[1].End(1)
			ids = append(ids, byte(row%int64(options.Piles+1)-1))
		}
		require.NoError(t, sorter.Add(b.Range, b.Columns, ids))
	}
	for pile := range options.Piles {
		blocks, err := sorter.Blocks(t.Context(), pile)
		require.NoError(t, err)
		var numbers []int64
		for _, block := range blocks {
			require.LessOrEqual(t, block.Bytes, int64(8<<20))
			source, free, err := block.Load()
			require.NoError(t, err)
			b.Reset(events.Range{End: block.Rows})
			require.NoError(t, source.NewReader(b.Products).Read(b))
			for i := range int(block.Rows) {
				numbers = append(numbers, b.Columns[0].Int(i))
				if !slices.Equal(textOf(b.Columns[0].Int(i), length), b.Columns[1].Items().Bytes(i)) {
					require.Fail(t, "a row has another's text")
				}
			}
			free()
		}
		piles = append(piles, numbers)
	}
	return piles
}

func TestOrderDependsOnTheSeedAlone(t *testing.T) {
	want := sorted(t, 0, 1000, shuffle.Options{Piles: 2, Seed: new(int64(1)), Memory: 32 << 20})
	assert.Equal(t, want, sorted(t, 300, 77, shuffle.Options{Piles: 2, Seed: new(int64(1)), Memory: 2 << 20}))
	assert.NotEqual(t, want, sorted(t, 0, 1000, shuffle.Options{Piles: 2, Seed: new(int64(2)), Memory: 32 << 20}))

	inOrder := sorted(t, 0, 77, shuffle.Options{Piles: 2, Memory: 1 << 20})
	for pile, numbers := range want {
		require.Len(t, numbers, rows/3)
		assert.Equal(t, inOrder[pile], slices.Sorted(slices.Values(numbers)))
		assert.EqualValues(t, pile+1, inOrder[pile][0])
		// Two rows at random lie a third of the way apart.
		var distance float64
		for i := 1; i < len(numbers); i++ {
			distance += math.Abs(float64(numbers[i] - numbers[i-1]))
		}
		assert.InDelta(t, 1./3, distance/float64(len(numbers))/rows, 0.01)
	}
}

func TestLargeBucketsAreDivided(t *testing.T) {
	// The rows are the first of very many, so they all fall in one bucket.
	tree := &schema.Tree{Entries: 1 << 30, Products: []schema.Product{{Name: "x", Type: schema.Of(schema.Uint8, 1<<20)}}}
	sorter := newSorter(t, tree, shuffle.Options{Piles: 1, Memory: 1 << 20, Dir: t.TempDir()})
	b := events.NewBatch(tree, []int{0})
	const rows = 12
	for row := int64(rows - 1); row >= 0; row-- {
		b.Reset(events.Range{Start: row << 16, End: row<<16 + 1})
		b.Columns[0].Grow(1 << 20)[0] = byte(row)
		require.NoError(t, sorter.Add(b.Range, b.Columns, nil))
	}
	blocks, err := sorter.Blocks(t.Context(), 0)
	require.NoError(t, err)
	assert.Greater(t, len(blocks), 1)
	var got []byte
	for _, block := range blocks {
		source, free, err := block.Load()
		require.NoError(t, err)
		b.Reset(events.Range{End: block.Rows})
		require.NoError(t, source.NewReader(b.Products).Read(b))
		for row := range block.Rows {
			got = append(got, b.Columns[0].Data[row<<20])
		}
		free()
	}
	assert.Equal(t, []byte{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}, got)
}

func TestPaddedRowsComeBackWhole(t *testing.T) {
	// No width here is a multiple of 8 but the last, and the fill is not zero.
	for _, width := range []int{31, 33, 47, 4096} {
		rowOf := func(row int) []byte {
			value := slices.Repeat([]byte{0xbf, 0x80}, width)[:width]
			for i := range row % (width + 1) {
				value[i] = byte(row + i)
			}
			return value
		}
		const rows = 5000
		tree := &schema.Tree{Entries: rows, Products: []schema.Product{{Name: "x", Type: schema.Of(schema.Uint8, width)}}}
		sorter := newSorter(t, tree, shuffle.Options{Piles: 1, Memory: 1 << 20, Dir: t.TempDir()})
		b := events.NewBatch(tree, []int{0})
		b.Reset(events.Range{End: rows})
		for row := range rows {
			copy(b.Columns[0].Grow(width), rowOf(row))
		}
		want := slices.Clone(b.Columns[0].Data)
		require.NoError(t, sorter.Add(b.Range, b.Columns, nil))
		blocks, err := sorter.Blocks(t.Context(), 0)
		require.NoError(t, err)
		var got []byte
		for _, block := range blocks {
			assert.GreaterOrEqual(t, block.Bytes, block.Rows*int64(width), "a block's size counts its padding")
			source, free, err := block.Load()
			require.NoError(t, err)
			b.Reset(events.Range{End: block.Rows})
			require.NoError(t, source.NewReader(b.Products).Read(b))
			got = append(got, b.Columns[0].Data...)
			free()
		}
		assert.True(t, slices.Equal(want, got), width)
	}
}

func TestRowsThatFitInMemoryNeedNoFile(t *testing.T) {
	tree := &schema.Tree{Entries: 20_000, Products: []schema.Product{{Name: "x", Type: schema.Of(schema.Uint8, 24)}}}
	columns := []events.Column{{Data: make([]byte, 24*tree.Entries)}}
	add := func(memory int64) error {
		sorter := newSorter(t, tree, shuffle.Options{Piles: 1, Memory: memory, Dir: "absent"})
		return sorter.Add(events.Range{End: tree.Entries}, columns, nil)
	}
	require.NoError(t, add(1<<20))
	require.Error(t, add(512<<10))
}

func TestManyTreesShareTheMemory(t *testing.T) {
	const memory = 8 << 20
	heap := func() int64 {
		runtime.GC()
		runtime.GC() // which empties the pools
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	for trees, entries := range map[int]int64{2000: 20, 40: 50_000} {
		tree := &schema.Tree{Entries: entries, Products: []schema.Product{{Name: "texts", Type: schema.Of(schema.String)}}}
		b := events.NewBatch(tree, []int{0})
		b.Reset(events.Range{End: entries})
		for row := range entries {
			b.Columns[0].AppendBytes(fmt.Append(nil, row))
		}
		store := shuffle.NewStore(shuffle.Options{Piles: 1, Memory: memory, Dir: t.TempDir()})
		defer store.Close()
		before := heap()
		var all []*shuffle.Block
		for range trees {
			sorter, err := store.NewSorter(tree)
			require.NoError(t, err)
			require.NoError(t, sorter.Add(b.Range, b.Columns, nil))
			blocks, err := sorter.Blocks(t.Context(), 0)
			require.NoError(t, err)
			all = append(all, blocks...)
		}
		assert.Less(t, heap()-before, int64(2*memory), trees)

		require.Len(t, all, trees)
		loaded := events.NewBatch(tree, []int{0})
		for _, block := range all {
			source, free, err := block.Load()
			require.NoError(t, err)
			loaded.Reset(b.Range)
			require.NoError(t, source.NewReader(b.Products).Read(loaded))
			require.Equal(t, b.Columns[0].Data, loaded.Columns[0].Data)
			free()
		}
	}
}
