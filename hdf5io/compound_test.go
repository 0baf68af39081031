package hdf5io_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/testing/oracle"
)

func TestCompoundsOfH5pyAreReadAndWrittenBack(t *testing.T) {
	t.Parallel()
	theirs, ours := filepath.Join(t.TempDir(), "theirs.h5"), filepath.Join(t.TempDir(), "ours.h5")
	oracle.Python(t, `
import h5py, numpy as np, sys
t = np.dtype([("n", "u1"), ("xy", "i2", (2,)), ("in", [("ok", "?"), ("pt", h5py.vlen_dtype("i2"))])])
with h5py.File(sys.argv[1], "w") as f:
    f["rows"] = np.array([(1, [2, 3], (True, np.array([4, 5], "i2"))), (6, [7, 8], (False, np.array([], "i2")))], t)
    f["plain"] = np.array([(1, 2)], np.dtype("u1,u2", align=True))`, theirs)
	image, err := os.ReadFile(theirs)
	require.NoError(t, err)
	f, err := hdf5io.Open(bytes.NewReader(image), int64(len(image)))
	require.NoError(t, err)
	plain, err := f.Root().Dataset("plain")
	require.NoError(t, err)
	value, err := plain.Value()
	require.NoError(t, err)
	require.IsType(t, hdf5io.Array{}, value)
	assert.Equal(t, []byte{2, 0}, value.(hdf5io.Array).Data[2:], "after a byte of padding")

	d, err := f.Root().Dataset("rows")
	require.NoError(t, err)
	assert.Equal(t, "{n: uint8, xy: int16[2], in: {ok: bool, pt: list<int16>}}", d.Type().String())
	data, ends, err := d.ReadVarLen(0, 2, nil, nil)
	require.NoError(t, err)
	assert.Equal(t, []byte{4, 0, 5, 0}, data[d.Type().Size():ends[0]])

	out, err := os.Create(ours)
	require.NoError(t, err)
	defer out.Close()
	w := hdf5io.NewWriter(out)
	rows, err := w.Root().CreateDataset("rows", hdf5io.DatasetSpec{Type: d.Type(), ChunkRows: 8})
	require.NoError(t, err)
	require.ErrorContains(t, rows.WriteVarLenAt(rows.Extend(2), data, []int64{ends[0] - 1, ends[1]}), "not what its members need")
	require.NoError(t, rows.WriteVarLenAt(0, data, ends))
	require.NoError(t, w.Close())
	oracle.Python(t, `
import h5py, sys
a, b = (repr(h5py.File(path)["rows"][...].tolist()) for path in sys.argv[1:])
assert a == b, (a, b)`, theirs, ours)
}

func TestImpossibleCompounds(t *testing.T) {
	list := hdf5io.Member{Name: "a", Type: hdf5io.Int8, VarLen: true}
	inner, err := hdf5io.CompoundOf(list)
	require.NoError(t, err)
	_, err = hdf5io.CompoundOf(hdf5io.Member{Name: "b", Type: inner, VarLen: true})
	require.ErrorIs(t, err, errors.ErrUnsupported)
	for _, members := range [][]hdf5io.Member{
		nil, {list, list}, {{Type: hdf5io.Int8}}, {{Name: "a"}},
		{{Name: "a", Type: hdf5io.Int8, Dims: []int64{0}}}, {{Name: "a", Type: hdf5io.Int64, Dims: []int64{1 << 40, 1 << 40}}},
	} {
		_, err := hdf5io.CompoundOf(members...)
		require.Error(t, err, "%v", members)
	}
}
