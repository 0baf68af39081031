package convert_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/convert"
	"example.org/root2h5/internal/testing/oracle"
	"example.org/root2h5/layout"
)

func TestPaddedCompound(t *testing.T) {
	output := converted(t, nano, convert.Options{
		Shaping: convert.Shaping{Pad: []string{"Jet_*=10"}}, Compounds: []string{"jets=Jet_*"}, Resources: convert.Resources{Ranks: 3},
	})
	require.NoError(t, verify(t, nano, output))
	assert.Equal(t, "(100, 10) True True\n", oracle.Python(t, `
import h5py, sys
jets, columns = h5py.File(sys.argv[1])["Events/jets"][...], h5py.File(sys.argv[2])["Events"]
print(jets.shape, (jets["valid"].sum(1) == columns["nJet"][...]).all(),
      (jets["Jet_pt"][jets["valid"]] == columns["Jet_pt/flattened_data"][...]).all())`, output, converted(t, nano, convert.Options{})))
}

func TestAppendKeepsLayoutAndCompounds(t *testing.T) {
	inputs := []string{testdata + "dataset_old.root", testdata + "dataset_new.root"}
	for _, options := range []convert.Options{{Layout: layout.Packed}, {Layout: layout.Compound}, {Compounds: []string{"jets=Jet_*"}}} {
		options.Missing, options.Drop = convert.MissingFill, []string{"misfit"}
		atOnce, appended := filepath.Join(t.TempDir(), "once.h5"), converted(t, inputs[0], options)
		_, err := convert.Convert(t.Context(), inputs, atOnce, options)
		require.NoError(t, err)
		_, err = convert.Convert(t.Context(), inputs[1:], appended, convert.Options{Append: true, Compounds: []string{"other=*"}})
		require.ErrorContains(t, err, "cannot have others")
		_, err = convert.Convert(t.Context(), inputs[1:], appended,
			convert.Options{Append: true, Missing: options.Missing, Selection: options.Selection, Verify: true})
		require.NoError(t, err)
		assert.Equal(t, oracle.Run(t, "h5ls", atOnce+"/Events"), oracle.Run(t, "h5ls", appended+"/Events"))
	}
}

func TestCompoundsThatAreRefused(t *testing.T) {
	for want, options := range map[string]convert.Options{
		"want NAME=GLOB":                    {Compounds: []string{"Jet_*"}},
		"matches nothing":                   {Compounds: []string{"jets=Jot_*"}},
		"in both a and b":                   {Compounds: []string{"a=Jet_*", "b=*_pt"}},
		"cannot have Options.Layout packed": {Compounds: []string{"jets=Jet_*"}, Layout: layout.Packed},
	} {
		_, err := convert.Convert(t.Context(), []string{nano}, filepath.Join(t.TempDir(), "out.h5"), options)
		require.ErrorContains(t, err, want)
	}
}
