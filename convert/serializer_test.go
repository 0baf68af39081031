package convert_test

import (
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/convert"
	"example.org/root2h5/internal/testing/oracle"
	"example.org/root2h5/layout"
)

const cmsModel = testdata + "cms_model.root"

func asROOT(l layout.Layout) convert.Options {
	return convert.Options{Layout: l, Serializer: convert.ROOT}
}

func bareIn(s *convert.Summary) map[string]string {
	bare := map[string]string{}
	for _, tree := range s.Trees {
		for _, p := range tree.Bare {
			bare[p.Name] = p.Reason
		}
	}
	return bare
}

func TestEveryFixtureVerifiesAsROOTRows(t *testing.T) {
	require.NoError(t, fs.WalkDir(os.DirFS(testdata), ".", func(name string, _ fs.DirEntry, err error) error {
		if !strings.HasSuffix(name, ".root") || name == "unsaved.root" {
			return err
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, l := range []layout.Layout{layout.Products, layout.Packed} {
				options := asROOT(l)
				options.Selection = convert.Selection{Trees: everything.Trees, Recover: true}
				merged(t, options, testdata+name)
			}
		})
		return nil
	}))
}

func TestROOTRowsInTheFileAreROOTs(t *testing.T) {
	inputs, options := copies(t, cmsModel, 3), asROOT(layout.Packed)
	options.Ranks = 2
	output, summary := merged(t, options, inputs[:2]...)
	assert.Empty(t, bareIn(summary))
	_, err := convert.Convert(t.Context(), inputs[2:], output, convert.Options{Append: true, Verify: true})
	require.NoError(t, err)
	oracle.Python(t, `
import collections, gzip, sys, h5py
want = collections.defaultdict(bytes)
for name, _, data in map(str.split, gzip.open(sys.argv[2], "rt")):
    want[name] += bytes.fromhex(data)
assert len(want) == 7
for name, data in want.items():
    assert h5py.File(sys.argv[1])["Events"][name][...].tobytes() == 3 * data, name
`, output, testdata+"cms_model.buffers.gz")
}

func TestProductsThatAreNoClassesAreBigEndian(t *testing.T) {
	options := asROOT(layout.Products)
	options.Set = []string{"label=ab"}
	output, summary := merged(t, options, older)
	assert.Empty(t, bareIn(summary))
	oracle.Python(t, `
import struct, sys, h5py
row = lambda name: h5py.File(sys.argv[1])["Events"][name][2, 0].tobytes()
assert row("event") == struct.pack(">Q", 102)
assert row("Jet_pt") == struct.pack(">i2f", 2, 2, 2)
assert row("label") == b"\2ab"
`, output)
}

func TestSplitAndUnsplitInputsShareAForm(t *testing.T) {
	_, summary := merged(t, asROOT(layout.Packed), testdata+"classes_split0.root", testdata+"classes_split99.root", testdata+"classes_objectwise.root")
	assert.Empty(t, bareIn(summary))
}

func TestObjectsThatCannotKeepTheirClassAreNamed(t *testing.T) {
	options := asROOT(layout.Packed)
	options.Trees = []string{"Pointers"}
	inputs := []string{testdata + "pointers_split0.root", testdata + "pointers_split99.root"}
	output, summary := merged(t, options, inputs[0])
	assert.Empty(t, bareIn(summary))
	options.Append = true
	summary, err := convert.Convert(t.Context(), inputs[1:], output, options)
	require.NoError(t, err)
	assert.Equal(t, "it has pointers, and the inputs store them in different orders", bareIn(summary)["pointers."])
	assert.NotContains(t, bareIn(summary), "arrows.")
	_, err = convert.Verify(t.Context(), inputs, output, convert.Resources{})
	require.NoError(t, err)

	options = asROOT(layout.Products)
	options.Pad = []string{"vector_int=2"}
	_, summary = merged(t, options, testdata+"containers.root")
	assert.Equal(t, map[string]string{"vector_int": "it is padded"}, bareIn(summary))

	options = asROOT(layout.Products)
	options.Missing, options.Trees = convert.MissingFill, []string{"Events"}
	_, summary = merged(t, options, cmsModel, older)
	assert.Equal(t, "it is filled where inputs lack it", bareIn(summary)["EventAuxiliary"])
}

func TestSerializerIsRefusedWhereItCannotApply(t *testing.T) {
	assert.Contains(t, refusal(t, asROOT(layout.Columns), cmsModel), "needs Options.Layout products or packed")
	assert.Contains(t, refusal(t, convert.Options{Layout: layout.Packed, Serializer: "json"}, cmsModel), "msgpack or root")
	inputs, options := copies(t, cmsModel, 2), asROOT(layout.Packed)
	output, _ := merged(t, convert.Options{Layout: layout.Packed}, inputs[0])
	options.Append = true
	_, err := convert.Convert(t.Context(), inputs[1:], output, options)
	assert.ErrorContains(t, err, "has the serializer msgpack")
}
