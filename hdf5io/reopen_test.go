package hdf5io

import (
	"bytes"
	"errors"
	"io/fs"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func (m *image) ReadAt(b []byte, offset int64) (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return bytes.NewReader(m.data).ReadAt(b, offset)
}

func (m *image) Sync() error { return nil }

func (m *image) reopen() *Writer { return must(Reopen(m, int64(len(m.data)))) }

var rampSpec = DatasetSpec{Type: Int32, ChunkRows: 7, Filters: allFilters}

func TestReopenKeepsEverything(t *testing.T) {
	m := sample(t, 100)
	want := requireSameAsH5py(t, m.save(t))
	require.NoError(t, m.reopen().Close())
	require.Equal(t, want, requireSameAsH5py(t, m.save(t)))
}

func TestContinueAndRemove(t *testing.T) {
	m := sample(t, 100)
	w := m.reopen()
	g := must(w.Root().Group("grüppe"))
	d := must(g.ContinueDataset("ramp", rampSpec, func(index int64, rows []byte) error {
		require.EqualValues(t, 14, index)
		require.Equal(t, encode(ramp(100)[98:]), rows)
		return nil
	}))
	require.NoError(t, d.Append(encode(ramp(120)[100:])))
	short := must(g.ContinueDataset("short", DatasetSpec{Type: Bool, ChunkRows: 4, Filters: Filters{Fletcher32: true}}, nil))
	require.NoError(t, short.Append([]byte{1, 1}))
	require.NoError(t, appendVarLen(must(w.Root().ContinueDataset("words", DatasetSpec{Type: VarString, ChunkRows: 2}, nil)), "four"))
	require.NoError(t, g.Remove("ramp"))
	require.NoError(t, w.Root().Remove("pi"))
	must(w.Root().WriteDataset("pi", 3))
	require.NoError(t, w.Close())
	h5py(t, m.save(t), `
assert f["alias"][...].tolist() == list(range(120)) and f["alias"].attrs["unit"] == "GeV" and "ramp" not in f["grüppe"]
assert h5py.h5o.get_info(f["alias"].id).rc == 1 and h5py.h5o.get_info(f.id).rc == 2
assert f["grüppe/short"][...].tolist() == [1, 0, 1, 1, 1] and f["grüppe/short"].chunks == (4,)
assert f["words"].asstr()[...].tolist() == ["één", "", "three", "four"] and f["pi"][()] == 3`)
}

func TestEditsThatCannotBeMade(t *testing.T) {
	m := sample(t, 100)
	root := m.reopen().Root()
	require.ErrorIs(t, root.Remove("absent"), fs.ErrNotExist)
	_, err := root.Group("alias")
	require.ErrorContains(t, err, "/alias is not a group")
	_, err = root.ContinueDataset("pi", rampSpec, nil)
	require.ErrorContains(t, err, "/pi is not a chunked dataset")
	d := must(root.ContinueDataset("alias", rampSpec, nil))
	_, err = root.ContinueDataset("alias", rampSpec, nil)
	require.ErrorContains(t, err, "continued already")
	require.ErrorContains(t, d.Adopt(7, make([]Chunk, 1)), "from row 100")
	require.NoError(t, errors.Join(root.Remove("alias"), root.Remove("grüppe")))
	require.ErrorContains(t, root.Link("back", d), "removed")

	for _, spec := range []DatasetSpec{{Type: Uint32, ChunkRows: 7, Filters: allFilters}, {Type: Int32, ChunkRows: 8, Filters: allFilters}, {Type: Int32, ChunkRows: 7}} {
		w := m.reopen()
		_, err := w.Root().ContinueDataset("alias", spec, nil)
		require.ErrorContains(t, err, "another type, shape of chunk or filters")
		require.Error(t, w.Close())
	}
}

// A partial chunk that skipped its filters is adopted with its mask, and read back by it.
func TestPartsAndMasks(t *testing.T) {
	var m, apart image
	w, part := NewWriter(&m), NewWriter(&apart)
	d := must(w.Root().CreateDataset("ramp", rampSpec))
	require.NoError(t, d.Append(encode(ramp(7))))
	middle := must(part.Root().CreateDataset("middle", rampSpec))
	require.NoError(t, errors.Join(middle.Append(encode(ramp(21)[7:])), middle.Finish()))
	require.NoError(t, part.Close())
	size, raw := int64(len(apart.data)), encode(ramp(28)[21:])
	address := w.Claim(size + int64(len(raw)))
	must(m.WriteAt(slices.Concat(apart.data, raw), address))
	chunks := append(middle.Chunks(), Chunk{Address: size, Size: uint32(len(raw)), Mask: 7})
	for i := range chunks {
		chunks[i].Address += address
	}
	require.ErrorContains(t, d.Adopt(14, chunks), "3 chunks of 7 rows cannot hold 14")
	require.NoError(t, errors.Join(d.Adopt(17, chunks), w.Close()))
	require.NoError(t, m.reopen().Close())
	h5py(t, m.save(t), `assert f["ramp"][...].tolist() == list(range(24)) and f["ramp"].id.get_chunk_info(3).filter_mask == 7`)

	w = m.reopen()
	require.NoError(t, errors.Join(must(w.Root().ContinueDataset("ramp", rampSpec, nil)).Append(encode(ramp(30)[24:])), w.Close()))
	h5py(t, m.save(t), `assert f["ramp"][...].tolist() == list(range(30)) and f["ramp"].id.get_chunk_info(3).filter_mask == 0`)
}
