package convert_test

import (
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

func TestHDF5ToolsAcceptEveryLayout(t *testing.T) {
	oracle.Plugins(t, "")
	jets := fewEvents("event", "Jet_pt", "Jet_eta")
	var outputs []string
	for _, test := range []struct {
		input   string
		options convert.Options
	}{
		{testdata + "beside.root", convert.Options{}},
		{model, convert.Options{Layout: layout.Products}},
		{model, convert.Options{Layout: layout.Packed, Serializer: convert.ROOT}},
		{model, convert.Options{Layout: layout.Compound}},
		{nano, convert.Options{Selection: jets, Compression: hdf5io.Compression{Codec: hdf5io.LZ4}}},
		{nano, convert.Options{Selection: jets, Lossy: []string{"Jet_pt=zfp:accuracy=0.1"}}},
		{nano, convert.Options{Selection: jets, Shaping: convert.Shaping{Pad: []string{"Jet_*=2"}}, Compounds: []string{"jets=Jet_*"}}},
	} {
		output := converted(t, test.input, test.options)
		outputs = append(outputs, output)
		assert.Contains(t, oracle.Run(t, "h5dump", output), "root2h5_format")
		for _, flags := range []string{"", "--minimum=1 --filter=SHUF --filter=GZIP=6", "--latest"} {
			repacked := filepath.Join(t.TempDir(), "repacked.h5")
			oracle.Run(t, "h5repack", append(strings.Fields(flags), output, repacked)...)
			require.NoError(t, verify(t, test.input, repacked), "%+v %s", test.options, flags)
		}
	}
	reindexed := filepath.Join(t.TempDir(), "reindexed.h5")
	oracle.Run(t, "h5repack", "--latest", "--minimum=1", "--filter=GZIP=6", outputs[0], reindexed)
	require.ErrorContains(t, verify(t, testdata+"beside.root", reindexed), "rewritten by another program")

	oracle.Awkward(t, `
import h5py, hdf5plugin, sys
def read(name, o):
    dict(o.attrs)
    if isinstance(o, h5py.Dataset): o[...]
for name in sys.argv[1:]: h5py.File(name).visititems(read)`, outputs...)
}
