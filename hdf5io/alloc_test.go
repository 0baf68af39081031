//go:build !race

// The race detector makes pools drop what they are given.

package hdf5io

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestChunksAllocateNothing(t *testing.T) {
	for name, a := range physicsColumns() {
		spec := columnSpec(a)
		spec.Filters = allFilters
		w := discardingDataset(spec)
		w.chunks = make([]chunk, 0, 100)
		data := a.Data[:2*testChunkSize]
		assert.Zero(t, testing.AllocsPerRun(10, func() {
			start, fragment := w.Extend(2*spec.ChunkRows), 100*a.Type.Size()
			require.NoError(t, w.WriteAt(start+100, data[fragment:]))
			require.NoError(t, w.WriteAt(start, data[:fragment]))
		}), name)

		d := must(build(t, func(root *GroupWriter) {
			require.NoError(t, must(root.CreateDataset("d", spec)).Append(data))
		}).root().Dataset("d"))
		assert.Zero(t, testing.AllocsPerRun(10, func() { require.NoError(t, d.ReadAt(100, data[:testChunkSize])) }), name)
		slab := Slab{Start: []int64{1}, Count: []int64{spec.ChunkRows}, Stride: []int64{2}}
		assert.Zero(t, testing.AllocsPerRun(10, func() { require.NoError(t, d.ReadSlab(slab, data[:testChunkSize])) }), name)
	}
}

func TestVarLenRowsAllocateNothing(t *testing.T) {
	spec := DatasetSpec{Type: VarBytes, ChunkRows: 100}
	elements := sequence(30000, func(int) string { return "row" })
	data, ends := flatten(elements)
	w := discardingDataset(spec)
	w.chunks = make([]chunk, 0, 10000)
	assert.Zero(t, testing.AllocsPerRun(10, func() { require.NoError(t, w.WriteVarLenAt(w.Extend(30000), data, ends)) }))

	d := must(build(t, func(root *GroupWriter) {
		require.NoError(t, appendVarLen(must(root.CreateDataset("d", spec)), elements...))
	}).root().Dataset("d"))
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		_, _, err := d.ReadVarLen(0, d.Rows(), data[:0], ends[:0])
		require.NoError(t, err)
	}))
}
