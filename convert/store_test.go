package convert_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/convert"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/testing/oracle"
	"example.org/root2h5/layout"
)

func toNPY(t *testing.T, input string, s convert.Selection) string {
	t.Helper()
	output := filepath.Join(t.TempDir(), "out.npy")
	_, err := convert.Convert(t.Context(), []string{input}, output, convert.Options{Store: convert.NPY, Selection: s, Verify: true})
	require.NoError(t, err)
	left, err := os.ReadDir(filepath.Dir(output))
	require.NoError(t, err)
	require.Len(t, left, 1, "nothing temporary is left, even after starting over")
	return output
}

func TestNPYHoldsWhatHDF5Does(t *testing.T) {
	var pairs []string
	for _, name := range []string{"nano", "cms_model", "beside", "ragged", "opaque", "irregular"} {
		input := testdata + name + ".root"
		output := toNPY(t, input, everything)
		require.NoError(t, verify(t, input, output))
		_, err := convert.Check(t.Context(), output, convert.Resources{})
		require.NoError(t, err)
		assert.Equal(t, dumped(t, input, everything), dumped(t, output, everything))
		pairs = append(pairs, converted(t, input, convert.Options{}), output)
	}
	compared := oracle.Python(t, `
import re, sys, h5py, numpy
def compare(group, path):
    for name, child in group.items():
        name = re.sub("[<>:*]", lambda c: "%%%02X" % ord(c[0]), name)
        if isinstance(child, h5py.Group):
            compare(child, f"{path}/{name}")
        else:
            mapped = numpy.load(f"{path}/{name}.npy", mmap_mode="r")
            assert (mapped.dtype, mapped.shape, mapped.tobytes()) == (child.dtype, child.shape, child[:].tobytes()), child.name
            print(child.name)
for hdf5, npy in zip(sys.argv[1::2], sys.argv[2::2]):
    for name, tree in h5py.File(hdf5).items():
        if "entries" in tree.attrs:
            compare(tree, f"{npy}/{name}")
`, pairs...)
	assert.Contains(t, strings.Fields(compared), "/Events/Jet_pt/flattened_data")
}

func TestVerifyFindsAnEditedNPY(t *testing.T) {
	output := toNPY(t, nano, convert.Selection{Keep: []string{"MET_pt"}})
	oracle.Python(t, `import sys, numpy; numpy.load(sys.argv[1] + "/Events/MET_pt.npy", mmap_mode="r+")[12] = -1.5`, output)
	err := verify(t, nano, output)
	require.ErrorIs(t, err, convert.ErrDifferent)
	assert.Regexp(t, `^Events/MET_pt: entry 12: ROOT has [\d.]+, npy has -1.5$`, err.Error())
	_, err = convert.Check(t.Context(), output, convert.Resources{})
	require.ErrorIs(t, err, convert.ErrDifferent)
}

func TestNPYOptions(t *testing.T) {
	output := toNPY(t, testdata+"ragged.root", convert.Selection{})
	run := func(options convert.Options) error {
		options.Store = convert.NPY
		_, err := convert.Convert(t.Context(), []string{testdata + "ragged.root"}, output, options)
		return err
	}
	require.ErrorContains(t, run(convert.Options{Layout: layout.Products}), "cannot have Options.Layout products")
	require.ErrorContains(t, run(convert.Options{Compression: hdf5io.Compression{Codec: hdf5io.Deflate, Level: 1}}), "cannot have Options.Compression")
	require.ErrorContains(t, run(convert.Options{Chunk: 4096}), "cannot have Options.Chunk")
	require.ErrorIs(t, run(convert.Options{}), fs.ErrExist)
	require.ErrorContains(t, run(convert.Options{}), "Options.Force replaces it")
	require.NoError(t, run(convert.Options{Force: true, Compression: hdf5io.Compression{Codec: hdf5io.None}}))
}
