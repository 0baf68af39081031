package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go-hep.org/x/hep/groot"
	"go-hep.org/x/hep/groot/rtree"

	"example.org/root2h5/internal/testing/oracle"
)

// roundTrip converts a fixture with some flags, and returns the export of that and its summary.
func roundTrip(t *testing.T, fixture string, flags ...string) (exported, summary string) {
	converted := filepath.Join(t.TempDir(), "converted")
	exported = filepath.Join(t.TempDir(), "exported.root")
	succeed(t, append([]string{"convert", testdata + fixture, "-o", converted}, flags...)...)
	return exported, succeed(t, "export", converted, "-o", exported)
}

func TestProductsGoBackAsTheyWere(t *testing.T) {
	for fixture, flags := range map[string][]string{
		"leaves_zlib.root":        {"--layout", "compound"},
		"containers.root":         {"--store", "npy"},
		"cms_model.root":          {"--layout", "packed", "--serializer", "root"},
		"classes_split99.root":    {"--layout", "products"},
		"pointers_split0.root":    nil,
		"rootclasses_split0.root": nil,
		"opaque.root":             nil,
	} {
		exported, summary := roundTrip(t, fixture, flags...)
		assert.NotContains(t, summary, "flattened", fixture)
		assert.Equal(t, productsOf(t, testdata+fixture), productsOf(t, exported), fixture)
		assert.Contains(t, succeed(t, "verify", testdata+fixture, exported), "holds the same values", fixture)
	}
}

func TestVerifyComparesROOTFiles(t *testing.T) {
	succeed(t, "verify", testdata+"leaves_zlib.root", testdata+"leaves_zstd.root")
	succeed(t, "verify", testdata+"pointers_split0.root", testdata+"pointers_split0.root")
	export := func(flags ...string) string {
		out := filepath.Join(t.TempDir(), "out.root")
		succeed(t, append([]string{"export", testdata + "nano.root", "-o", out, "--tree", "Events"}, flags...)...)
		return out
	}
	original := export("--keep", "event,Jet_pt", "--entries", ":5")
	for want, other := range map[string]string{
		"Events/event: entry 0":           export("--keep", "event,Jet_pt", "--entries", "1:6"),
		"has 5 entries":                   export("--keep", "event,Jet_pt", "--entries", ":6"),
		"Events/event is missing":         export("--keep", "Jet_pt", "--entries", ":5"),
		"the product Events/run is in":    export("--keep", "run,event,Jet_pt", "--entries", ":5"),
		"the tree Events is missing from": testdata + "leaves_zlib.root",
	} {
		stdout, stderr, code := command(t, "verify", original, other)
		assert.Equal(t, 1, code, want)
		assert.Contains(t, stdout+stderr, want)
	}
}

func TestFlatExportHasNoClasses(t *testing.T) {
	out := filepath.Join(t.TempDir(), "out.root")
	succeed(t, "export", testdata+"containers.root", "-o", out, "--flat", "--verify", "--keep", "string,vector_float,vector_pair,vector_vector_float")
	var branches []string
	for _, p := range productsOf(t, out) {
		branches = append(branches, p.Class+" "+strings.TrimPrefix(p.Name, "Containers/"))
	}
	assert.Equal(t, []string{
		"char* string", "int nvector", "float[nvector] vector_float", "vector<vector<float> > vector_vector_float",
		"int nvector_pair", "int[nvector_pair] vector_pair_first", "float[nvector_pair] vector_pair_second",
	}, branches)
}

func TestOtherReadersTakeEveryCodec(t *testing.T) {
	var names []string
	for _, codec := range []string{"none", "zlib", "zlib:9", "zstd", "lz4", "lz4:9", "lzma"} {
		out := filepath.Join(t.TempDir(), "out.root")
		names = append(names, out)
		succeed(t, "export", testdata+"leaves_zlib.root", "-o", out, "--compress", codec, "--keep", "n,i8_counted", "--verify")
		assert.Equal(t, sumWithGoHEP(t, testdata+"leaves_zlib.root"), sumWithGoHEP(t, out), codec)
	}
	oracle.Awkward(t, `
import sys, uproot
want, *others = (uproot.open(name)["Leaves/i8_counted"].array().to_list() for name in sys.argv[1:])
assert all(got == want for got in others)
`, append([]string{testdata + "leaves_zlib.root"}, names...)...)
}

func sumWithGoHEP(t *testing.T, name string) (sum int) {
	f, err := groot.Open(name)
	require.NoError(t, err)
	defer f.Close()
	tree, err := f.Get("Leaves")
	require.NoError(t, err)
	var values []int8
	r, err := rtree.NewReader(tree.(rtree.Tree), []rtree.ReadVar{{Name: "i8_counted", Value: &values}})
	require.NoError(t, err)
	defer r.Close()
	require.NoError(t, r.Read(func(rtree.RCtx) error {
		for _, x := range values {
			sum = 3*sum + int(x)
		}
		return nil
	}))
	return sum
}

func TestExportKeepsAliasesAndFits(t *testing.T) {
	exported, summary := roundTrip(t, "objects_0.root")
	for _, member := range []string{"fAliases", "fUserInfo", "fWeight", "fFunctions"} {
		assert.NotContains(t, summary, member)
	}
	succeed(t, "verify", testdata+"objects_0.root", exported)
	t.Run("ROOT", func(t *testing.T) {
		oracle.Slow(t)
		assert.Contains(t, inROOT(t, "", fmt.Sprintf(`TFile file(%q); TTree *tree = file.Get<TTree>("Events");`, exported),
			`printf("%s %g %s %g", tree->GetAlias("twice"), tree->GetWeight(), tree->GetUserInfo()->First()->GetName(), `+
				`file.Get<TH1>("fitted")->GetFunction("slope")->Eval(2));`), "2*x 0.5 calibration 6")
	})
}

func TestROOTOpensAnExportedWorkspace(t *testing.T) {
	oracle.Slow(t)
	dir := t.TempDir()
	original := filepath.Join(dir, "original.root")
	converted := filepath.Join(dir, "converted.h5")
	exported := filepath.Join(dir, "exported.root")
	// ROOT warns about its own dictionaries whenever it writes or reads a workspace.
	inROOT(t, "", "SetErrorHandler(DefaultErrorHandler);",
		`RooWorkspace w("w"); w.factory("Gaussian::g(x[0,10],mean[4,0,10],width[1,0.1,2])");`,
		fmt.Sprintf("w.writeToFile(%q);", original))
	succeed(t, "convert", original, "-o", converted)
	succeed(t, "export", converted, "-o", exported)
	assert.Contains(t, inROOT(t, "", "SetErrorHandler(DefaultErrorHandler);",
		fmt.Sprintf(`TFile file(%q); auto *w = file.Get<RooWorkspace>("w");`, exported),
		`printf("%s has mean %g", w->pdf("g")->ClassName(), w->var("mean")->getVal());`), "RooGaussian has mean 4")
}

func TestExportHasTheDescriptionsThatWereLent(t *testing.T) {
	_, summary := roundTrip(t, "undescribed.root", "--streamers-from", testdata+"lender.root")
	assert.NotContains(t, summary, "Events/cell")
}

// inROOT runs statements in CERN ROOT, with exports.C and with the dictionaries of a fixture's macro, if one is named.
func inROOT(t *testing.T, fixtureMacro string, statements ...string) string {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(testdata+"macros")))
	lines := []string{".x " + dir + "/rootlogon.C"}
	if fixtureMacro != "" {
		lines = append(lines, ".L "+dir+"/"+fixtureMacro+"+")
	}
	lines = slices.Concat(lines, []string{".L " + dir + "/exports.C", "exported::failAtWarnings();"}, statements)
	script := "void check() {\n"
	for _, line := range lines {
		script += fmt.Sprintf("{ int failed = 0; gROOT->ProcessLine(%q, &failed); if (failed) gSystem->Exit(1); }\n", line)
	}
	require.NoError(t, os.WriteFile(dir+"/check.C", []byte(script+"}\n"), 0o600))
	return oracle.ROOT(t, dir+"/check.C")
}

// The macros that wrote the fixtures have checked that ROOT reads from them the values that went in.
func TestROOTReadsExportsWithDictionaries(t *testing.T) {
	oracle.Slow(t)
	for macro, c := range map[string]struct {
		tree     string
		fixtures []string
	}{
		"cms_model.C":   {"Events", []string{"cms_model.root"}},
		"classes.C":     {"Classes", []string{"classes_split0.root", "classes_split1.root", "classes_split99.root"}},
		"pointers.C":    {"Pointers", []string{"pointers_split0.root", "pointers_split99.root"}},
		"rootclasses.C": {"Objects", []string{"rootclasses_split0.root", "rootclasses_split99.root"}},
	} {
		t.Run(macro, func(t *testing.T) {
			t.Parallel()
			var statements []string
			for _, fixture := range c.fixtures {
				exported, _ := roundTrip(t, fixture)
				statements = append(statements, fmt.Sprintf("exported::compareTrees(%q, %q, %q);", testdata+fixture, exported, c.tree))
				if macro == "cms_model.C" {
					statements = append(statements, fmt.Sprintf("exported::compareMerged(%q, %q, %q);", testdata+fixture, exported, c.tree))
				}
			}
			inROOT(t, macro, statements...)
		})
	}
}

func TestROOTReadsLeavesAndKeys(t *testing.T) {
	oracle.Slow(t)
	const leaves = testdata + "leaves_zlib.root"
	var statements []string
	for _, codec := range []string{"zlib", "zstd", "lz4", "lzma", "none"} {
		out := filepath.Join(t.TempDir(), "out.root")
		succeed(t, "export", leaves, "-o", out, "--compress", codec)
		statements = append(statements, fmt.Sprintf(`exported::compareMerged(%q, %q, "Leaves");`, leaves, out))
	}
	fixtures, err := filepath.Glob(testdata + "histograms/*.root")
	require.NoError(t, err)
	for _, fixture := range append(fixtures, testdata+"beside.root") {
		exported, _ := roundTrip(t, strings.TrimPrefix(fixture, testdata))
		statements = append(statements, fmt.Sprintf("exported::compareKeys(%q, %q);", fixture, exported))
	}
	flat := filepath.Join(t.TempDir(), "flat.root")
	succeed(t, "export", testdata+"containers.root", "-o", flat, "--flat", "--keep", "vector_pair,vector_vector_float,vector_string")
	const sum = `printf("%%g\n", *ROOT::RDataFrame("Containers", %q).Define("x", "double(%s)").Sum<double>("x"));`
	statements = append(statements, fmt.Sprintf(sum, flat, "Sum(vector_pair_first) + vector_string.size() + vector_vector_float.size()"))
	inROOT(t, "", statements...)
}
