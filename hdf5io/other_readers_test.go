package hdf5io

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/internal/testing/oracle"
)

// pyfive reads a prefix wherever an object ends before the collection does.
func TestNoCollectionEndsWithEightSpareBytes(t *testing.T) {
	for length := minCollectionSize - 120; length < minCollectionSize; length += 8 {
		for _, before := range []int{0, 1} {
			var m image
			w := NewWriter(&m)
			for range before {
				require.NoError(t, w.Root().SetAttr("short", "text"))
			}
			require.NoError(t, errors.Join(w.Root().SetAttr("long", strings.Repeat("x", length)), w.Close()))
			for _, collection := range bytes.Split(m.data, []byte("GCOL"))[1:] {
				left := int(le.Uint64(collection[4:])) - collectionPrefixSize
				for objects := collection[12:]; left >= heapObjectPrefixSize && le.Uint16(objects) != 0; {
					size := heapObjectSize(int(le.Uint64(objects[8:])))
					objects = objects[size:]
					left -= size
				}
				assert.NotEqual(t, 8, left, "after a string of %d bytes", length)
			}
		}
	}
}

func TestReopenKeepsAttributesThatLibhdf5MadeDense(t *testing.T) {
	var m image
	w := NewWriter(&m)
	require.NoError(t, errors.Join(must(w.Root().CreateDataset("ramp", rampSpec)).SetAttr("ours", "text"), w.Close()))
	path := m.save(t)
	oracle.Python(t, `
import h5py, numpy, sys
with h5py.File(sys.argv[1], "r+") as f:
    f["ramp"].attrs.update({f"a{i}": i for i in range(40)}, large=numpy.arange(4000), note="kept")
`, path)
	edited := image{data: must(os.ReadFile(path))}
	require.Contains(t, string(edited.data), "FRHP")
	require.NoError(t, edited.reopen().Close())
	h5py(t, edited.save(t), `
attrs = f["ramp"].attrs
assert (len(attrs), attrs["a39"], attrs["large"][-1], attrs["note"], attrs["ours"]) == (43, 39, 3999, "kept", "text")
attrs = None`)
}
