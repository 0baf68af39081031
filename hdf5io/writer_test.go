package hdf5io

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"pgregory.net/rapid"
)

func drawSpec(t *rapid.T, types []Datatype) DatasetSpec {
	return DatasetSpec{
		Type:      rapid.SampledFrom(types).Draw(t, "type"),
		Dims:      rapid.SliceOfN(rapid.Int64Range(1, 3), 0, 2).Draw(t, "dims"),
		ChunkRows: rapid.Int64Range(1, 300).Draw(t, "chunk rows"),
		Filters: Filters{
			Shuffle:     rapid.Bool().Draw(t, "shuffle"),
			Compression: rapid.SampledFrom([]Compression{{}, {Deflate, 1}, {Deflate, 1}, {Deflate, 4}, {Zstd, 3}, {LZ4, 0}}).Draw(t, "codec"),
			Fletcher32:  rapid.Bool().Draw(t, "fletcher32"),
		},
	}
}

// drawWrites reserves some runs of rows, and returns them in any order.
func drawWrites(t *rapid.T, d *DatasetWriter, longest int64) []span {
	var writes []span
	for _, rows := range rapid.SliceOfN(rapid.Int64Range(0, longest), 0, 12).Draw(t, "rows") {
		start := d.Extend(rows)
		writes = append(writes, span{start, start + rows})
	}
	return rapid.Permutation(writes).Draw(t, "order")
}

func concurrently(spans []span, do func(span) error) error {
	var group errgroup.Group
	for _, s := range spans {
		group.Go(func() error { return do(s) })
	}
	return group.Wait()
}

func TestConcurrentWritesAndReads(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		spec := drawSpec(t, numberTypes)
		var hooked sync.Map
		spec.OnChunk = func(index int64, rows []byte) {
			_, again := hooked.Swap(index, bytes.Clone(rows))
			assert.False(t, again)
		}
		var data []byte
		var writes []span
		m := build(t, func(root *GroupWriter) {
			d := must(root.CreateDataset("d", spec))
			writes = drawWrites(t, d, 400)
			values := rapid.IntRange(1, 256).Draw(t, "values")
			data = sequence(int(d.rows*d.rowSize), func(int) byte { return byte(random.IntN(values)) })
			require.NoError(t, concurrently(writes, func(s span) error {
				return d.WriteAt(s.start, data[s.start*d.rowSize:s.end*d.rowSize])
			}))
		})

		d := must(m.root().Dataset("d"))
		require.Equal(t, spec.Filters, d.Filters())
		got := make([]byte, d.Rows()*d.RowSize())
		require.NoError(t, concurrently(writes, func(s span) error {
			return d.ReadAt(s.start, got[s.start*d.RowSize():s.end*d.RowSize()])
		}))
		require.Equal(t, data, got)

		got = got[:0]
		for i := int64(0); i*spec.ChunkRows < d.Rows(); i++ {
			rows, _ := hooked.Load(i)
			got = append(got, rows.([]byte)...)
		}
		require.Equal(t, data, got)
	})
}

func TestConcurrentVarLenWritesAndReads(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		var elements []string
		var writes []span
		var perRow int64
		m := build(t, func(root *GroupWriter) {
			d := must(root.CreateDataset("d", drawSpec(t, []Datatype{VarBytes, VarString})))
			writes, perRow = drawWrites(t, d, 10), d.rowSize/heapRefSize
			elements = sequence(int(d.rows*perRow), func(i int) string {
				return strings.Repeat(string(rune('a'+i%26)), random.IntN(1<<(random.IntN(20)*random.IntN(20)/19)))
			})
			require.NoError(t, concurrently(writes, func(s span) error {
				data, ends := flatten(elements[s.start*perRow : s.end*perRow])
				return d.WriteVarLenAt(s.start, data, ends)
			}))
		})
		d := must(m.root().Dataset("d"))
		require.Equal(t, elements, must(readVarLen(d, 0, d.Rows())))
		require.NoError(t, concurrently(writes, func(s span) error {
			got, err := readVarLen(d, s.start, s.end-s.start)
			assert.Equal(t, elements[s.start*perRow:s.end*perRow], got)
			return err
		}))
	})
}

func TestLargeAppendAfterAFragment(t *testing.T) {
	values := ramp(500_000)
	m := build(t, func(root *GroupWriter) {
		d := must(root.CreateDataset("d", DatasetSpec{Type: Int32, ChunkRows: 9999, Filters: allFilters}))
		require.NoError(t, d.Append(encode(values[:5])))
		require.NoError(t, d.Append(encode(values[5:])))
	})
	d := must(m.root().Dataset("d"))
	assert.Equal(t, values, must(d.Value()))
	assert.Equal(t, []int64{9999}, d.ChunkShape())
	assert.InDelta(t, len(m.data), d.StoredSize(), 3000)
}

func TestEachWriteFailsInTurn(t *testing.T) {
	const rows = 300
	write := func(m *image) (during, atClose error) {
		w := NewWriter(m)
		large := must(w.Root().CreateDataset("large", DatasetSpec{Type: VarBytes, ChunkRows: 1}))
		during = errors.Join(appendVarLen(large, strings.Repeat("x", maxCollectionSize+1)), writeSample(w.Root(), rows))
		for _, chunkRows := range []int64{1000, 5000} { // chunks that are gathered into one write, and that are not
			if d, err := w.Root().CreateDataset(fmt.Sprint(chunkRows), DatasetSpec{Type: Int32, ChunkRows: chunkRows}); err == nil {
				during = errors.Join(during, d.Append(encode(ramp(200_000))))
			}
		}
		return during, w.Close()
	}
	for failAt := 1; ; failAt++ {
		m := &image{failAt: failAt}
		during, atClose := write(m)
		if m.writes < failAt {
			require.NoError(t, errors.Join(during, atClose))
			require.Greater(t, failAt, 50)
			return
		}
		require.ErrorIs(t, atClose, errDiskFull, "write %d", failAt)
		if during != nil {
			require.ErrorIs(t, during, errDiskFull)
		}
		_, err := openBytes(m.data)
		require.ErrorIs(t, err, ErrMalformed, "a failed file must not open")
	}
}

func TestSmallChunksShareWrites(t *testing.T) {
	values := ramp(200_000)
	m := build(t, func(root *GroupWriter) {
		require.NoError(t, must(root.CreateDataset("d", DatasetSpec{Type: Int32, ChunkRows: 100})).Append(encode(values)))
	})
	assert.Less(t, m.writes, 10)
	assert.Equal(t, values, must(must(m.root().Dataset("d")).Value()))
}

type writerFunc func(b []byte) int

func (f writerFunc) WriteAt(b []byte, _ int64) (int, error) { return f(b), nil }

func TestShortWriteIsAnError(t *testing.T) {
	require.ErrorIs(t, NewWriter(writerFunc(func(b []byte) int { return len(b) - 1 })).Close(), io.ErrShortWrite)
}

func TestRefusedCallsLeaveTheFileSound(t *testing.T) {
	refused := func(_ any, err error) { t.Helper(); require.Error(t, err) }
	m := build(t, func(root *GroupWriter) {
		d := must(root.CreateDataset("d", DatasetSpec{Type: Int32, ChunkRows: 4}))
		text := must(root.CreateDataset("text", DatasetSpec{Type: VarString, Dims: []int64{2}, ChunkRows: 4}))
		for _, name := range []string{"", ".", "a/b", "a\x00", strings.Repeat("n", maxNameSize+1)} {
			refused(root.CreateGroup(name))
		}
		require.ErrorIs(t, root.Link("d", text), fs.ErrExist)
		require.Error(t, root.Link("other", NewWriter(new(image)).Root()))
		for _, spec := range []DatasetSpec{
			{ChunkRows: 1}, {Type: Int8}, {Type: Int8, ChunkRows: -1}, {Type: Int64, ChunkRows: 1 << 28},
			{Type: Int8, ChunkRows: 1, Dims: []int64{0}}, {Type: Int8, ChunkRows: 1 << 32, Dims: []int64{1 << 32}},
			{Type: Int8, ChunkRows: 1, Filters: Filters{Compression: Compression{Deflate, 10}}},
			{Type: Int8, ChunkRows: 1, Dims: sequence(maxRank, func(int) int64 { return 1 })},
		} {
			refused(root.CreateDataset("bad", spec))
		}
		for _, value := range []any{nil, "a\x00b", []string{"a"}, struct{}{}, Array{Int32, []int64{2}, nil}, Array{VarString, nil, make([]byte, 16)}} {
			require.Error(t, root.SetAttr("bad", value))
			refused(root.WriteDataset("bad", value))
		}
		require.Error(t, root.SetAttr("", 1))
		require.ErrorIs(t, root.SetAttr("bad", make([]byte, 1<<16)), errors.ErrUnsupported)

		d.Extend(2)
		require.NoError(t, d.WriteAt(1, encode(int32(1))))
		require.ErrorContains(t, d.WriteAt(0, make([]byte, 8)), "already written")
		require.ErrorContains(t, d.WriteAt(2, make([]byte, 4)), "outside")
		require.ErrorContains(t, d.WriteAt(-1, make([]byte, 4)), "outside")
		require.ErrorContains(t, d.Append(make([]byte, 3)), "whole rows")
		require.Error(t, d.WriteVarLenAt(0, nil, []int64{0}))
		require.NoError(t, d.WriteAt(0, encode(int32(0))))

		text.Extend(1)
		require.Error(t, text.WriteAt(0, make([]byte, 32)))
		for _, ends := range [][]int64{{1}, {2, 1}, {1, 4}, {-1, 1}, {1, 3}} {
			require.Error(t, text.WriteVarLenAt(0, []byte("ab\x00"), ends))
		}
		require.NoError(t, text.WriteVarLenAt(0, []byte("ab"), []int64{1, 2}))
	})
	assert.Equal(t, []string{"d", "text"}, m.root().Names())
	assert.Empty(t, m.root().AttrNames())
	assert.Equal(t, ramp(2), must(must(m.root().Dataset("d")).Value()))
}

func TestMissingRowsFailTheFile(t *testing.T) {
	for want, misuse := range map[string]func(d *DatasetWriter){
		"row 0 of 3 was reserved and never written": func(d *DatasetWriter) { d.Extend(3) },
		"row 4 of 9":            func(d *DatasetWriter) { _ = d.Append(make([]byte, 4)); d.Extend(4); _ = d.Append([]byte{1}) },
		"cannot extend by -1":   func(d *DatasetWriter) { d.Extend(-1) },
		"after it was finished": func(d *DatasetWriter) { _ = d.Finish(); _ = d.Append([]byte{1}) },
	} {
		w := NewWriter(new(image))
		misuse(must(w.Root().CreateDataset("d", DatasetSpec{Type: Uint8, ChunkRows: 4})))
		require.ErrorContains(t, w.Close(), want)
	}
}

func TestClosedFileRefusesChanges(t *testing.T) {
	w := NewWriter(new(image))
	d := must(w.Root().CreateDataset("d", DatasetSpec{Type: Uint8, ChunkRows: 4}))
	require.NoError(t, w.Close())
	require.ErrorIs(t, w.Close(), errClosed)
	require.ErrorIs(t, d.SetAttr("a", 1), errClosed)
	require.Error(t, d.Append([]byte{1}))
}

func TestValuesKeepTheirTypes(t *testing.T) {
	type level int16
	grid := Array{Float32, []int64{1, 2}, encode([]float32{1, 2})}
	for _, c := range [][2]any{
		{7, int64(7)}, {uint(7), uint64(7)}, {[]int{-1}, []int64{-1}}, {level(3), int16(3)}, {true, true}, {"", ""},
		{[]bool{true, false}, []bool{true, false}}, {[]byte{}, []byte{}}, {1.5, 1.5}, {grid, grid},
	} {
		root := build(t, func(root *GroupWriter) {
			require.NoError(t, root.SetAttr("a", "replaced"))
			require.NoError(t, root.SetAttr("a", c[0]))
			must(root.WriteDataset("d", c[0]))
		}).root()
		assert.Equal(t, c[1], must(root.Attr("a")))
		assert.Equal(t, c[1], must(must(root.Dataset("d")).Value()))
	}
}
