package convert_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/convert"
	"example.org/root2h5/internal/testing/oracle"
	"example.org/root2h5/layout"
)

func TestVerifyNamesWhatChanged(t *testing.T) {
	const things = "edmtestThings_Thing__TESTOUTPUT."
	for _, c := range []struct {
		name, input string
		layout      layout.Layout
		edit, want  string
	}{
		{"number", nano, layout.Columns, `e["luminosityBlock"][41] = 999`,
			`^Events/luminosityBlock: entry 41: ROOT has \d+, HDF5 has 999$`},
		{"the first of two", nano, layout.Columns, `e["run"][90] = 0; e["MET_pt"][12] = -1.5`,
			`^Events/MET_pt: entry 12: ROOT has [\d.]+, HDF5 has -1.5$`},
		{"member", model, layout.Columns,
			`a = e["` + things + `/obj/a"]; a["flattened_data"][a["cumulative_length"][4] + 1] = -7`,
			`^Events/` + things + `: entry 5 at .obj\[1\].a: ROOT has \d+, HDF5 has -7$`},
		{"length", model, layout.Columns, `e["` + things + `/obj/a/cumulative_length"][4] -= 1`,
			`entry 4 at .obj: ROOT has \d+ items, HDF5 has \d+ items$`},
		{"row", nano, layout.Products, `e["MET_pt"][3, 0] = numpy.frombuffer(msgpack.packb(2.5, use_single_float=True), "u1")`,
			`^Events/MET_pt: entry 3: ROOT has [\d.]+, HDF5 has 2.5$`},
		{"NaN payload", testdata + "values.root", layout.Columns,
			`d = next(g["f32"] for g in f.values() if "f32" in g); d[0:1] = numpy.array([0x7fc00001], "u4").view("f4")`,
			`entry 0: ROOT has "NaN" \(0x7fc12345\), HDF5 has "NaN" \(0x7fc00001\)$`},
		{"histogram", testdata + "beside.root", layout.Columns, `f["cutflow/weights"][1] = 61`,
			`^cutflow at .weights\[1\]: ROOT has 60, HDF5 has 61$`},
		{"missing event", nano, layout.Columns, `e["MET_pt"].resize((99,))`, `/Events/MET_pt.*99 rows, and had 100`},
		{"extra event", nano, layout.Products, `e["MET_pt"].resize((101, 1))`, `/Events/MET_pt.*101 rows, and had 100`},
		{"missing product", nano, layout.Columns, `del e["Jet_eta"]`, `/Events/Jet_eta.*missing`},
		{"extra product", nano, layout.Columns, `e["bonus"] = [1]`, `"bonus" was added`},
		{"missing tree", nano, layout.Columns, `del f["Runs"]`, `/Runs.*missing`},
		{"checksum alone", nano, layout.Columns, `f["_root2h5/checksums/0"][0] ^= 1`, `do not match their checksum`},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			output := converted(t, c.input, convert.Options{Layout: c.layout})
			oracle.Python(t, "import sys, h5py, msgpack, numpy\nwith h5py.File(sys.argv[1], 'r+') as f:\n e = f.get('Events'); "+c.edit, output)
			err := verify(t, c.input, output)
			require.ErrorIs(t, err, convert.ErrDifferent)
			assert.Regexp(t, c.want, err.Error())
			_, err = convert.Check(t.Context(), output, convert.Resources{})
			require.ErrorIs(t, err, convert.ErrDifferent)
		})
	}
}

func TestVerifyAgainstAnotherInput(t *testing.T) {
	for want, inputs := range map[string][2]string{
		"the tree Runs is in the HDF5 file, and not in the ROOT file": {model, nano},
		"the tree Runs is missing from the HDF5 file":                 {nano, model},
		"the product Events/":                                         {model, testdata + "opaque.root"},
	} {
		err := verify(t, inputs[0], converted(t, inputs[1], convert.Options{}))
		require.ErrorIs(t, err, convert.ErrDifferent)
		require.ErrorContains(t, err, want)
	}
	// The values count, not how they were stored.
	require.NoError(t, verify(t, testdata+"leaves_lzma.root", converted(t, testdata+"leaves_zstd.root", convert.Options{})))
	require.NoError(t, verify(t, testdata+"classes_split0.root", converted(t, testdata+"classes_split99.root", convert.Options{})))
}

func TestVerifyTellsTroubleFromDifference(t *testing.T) {
	output := converted(t, nano, convert.Options{})
	for _, files := range [][2]string{{"absent.root", output}, {nano, "absent.h5"}} {
		err := verify(t, files[0], files[1])
		require.Error(t, err)
		require.NotErrorIs(t, err, convert.ErrDifferent)
	}
	require.NoError(t, os.Truncate(output, 2000))
	require.Error(t, verify(t, nano, output))
}
