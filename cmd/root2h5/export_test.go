package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/convert"
	"example.org/root2h5/internal/testing/oracle"
	"example.org/root2h5/internal/tool/inspect"
)

func productsOf(t *testing.T, file string) (products []inspect.Product) {
	var listing inspect.Listing
	require.NoError(t, json.Unmarshal([]byte(succeed(t, "ls", "--json", file)), &listing))
	for _, tree := range listing.Trees {
		for _, p := range tree.Products {
			p.Name, p.Stored, p.Bytes = tree.Path+"/"+p.Name, 0, 0
			products = append(products, p)
		}
	}
	return products
}

func TestNanoAODComesBack(t *testing.T) {
	dir := t.TempDir()
	first, back, second := filepath.Join(dir, "a.h5"), filepath.Join(dir, "b.root"), filepath.Join(dir, "c.h5")
	succeed(t, "convert", testdata+"nano.root", "-o", first)
	assert.NotContains(t, succeed(t, "export", first, "-o", back), "new counters")
	succeed(t, "convert", back, "-o", second)
	assert.Equal(t, productsOf(t, first), productsOf(t, second))
	assert.Equal(t, succeed(t, "dump", first, "--tree", "*"), succeed(t, "dump", second, "--tree", "*"))
	oracle.Awkward(t, `
import sys, uproot
for tree in "Events", "Runs":
    a, b = (uproot.open(name)[tree].arrays() for name in sys.argv[1:])
    assert a.type == b.type and a.to_list() == b.to_list()
`, testdata+"nano.root", back)
}

func TestExportOfAPart(t *testing.T) {
	out := filepath.Join(t.TempDir(), "out.root")
	assert.Contains(t, succeed(t, "export", testdata+"nano.root", "-o", out, "--keep", "Jet_*", "--entries", "7:30"), "new counters: Events/nJet")
	want := succeed(t, "dump", testdata+"nano.root", "--keep", "nJet,Jet_*", "--entries", "29:30")
	assert.Equal(t, strings.Replace(want, `"@entry":29`, `"@entry":22`, 1), succeed(t, "dump", out, "--entries", "22:"))
}

func TestExportKeepsDirectories(t *testing.T) {
	out := filepath.Join(t.TempDir(), "out.root")
	succeed(t, "export", testdata+"directories.root", "-o", out)
	for _, tree := range []string{"Cycles", "outer/Events", "outer/inner/Events", "NoEntries"} {
		assert.Equal(t, succeed(t, "dump", testdata+"directories.root", "--tree", tree), succeed(t, "dump", out, "--tree", tree))
	}
}

func TestExportRefusals(t *testing.T) {
	dir := t.TempDir()
	in, out := filepath.Join(dir, "in.h5"), filepath.Join(dir, "out.root")
	succeed(t, "convert", testdata+"nano.root", "-o", in)
	root := filepath.Join(t.TempDir(), "in.root")
	succeed(t, "export", in, "-o", root)
	for want, args := range map[string][]string{
		"lzma with a level": {in, "-o", out, "--compress", "brotli"},
		"never replaced":    {root, "-o", root, "--force"},
		"--force":           {in, "-o", root},
		"needs -o":          {in},
	} {
		_, stderr, code := command(t, append([]string{"export"}, args...)...)
		assert.Equal(t, exitTrouble, code)
		assert.Contains(t, stderr, want)
	}
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, left, 1)
}

func TestExportNeverReplacesPartOfItsInput(t *testing.T) {
	input := filepath.Join(t.TempDir(), "in.npy")
	succeed(t, "convert", testdata+"nano.root", "--store", "npy", "-o", input)
	_, err := convert.Convert(t.Context(), []string{input}, filepath.Join(input, "_root2h5", "manifest.json"), convert.Options{Store: convert.TTree, Force: true})
	require.ErrorContains(t, err, "never replaced")
	succeed(t, "verify", input)
}

func TestExportCallsItselfByItsFinalName(t *testing.T) {
	out := filepath.Join(t.TempDir(), "final.root")
	succeed(t, "export", testdata+"nano.root", "-o", out)
	data, err := os.ReadFile(out)
	require.NoError(t, err)
	assert.NotContains(t, string(data), ".part")
	assert.Equal(t, "final.root\n", oracle.Awkward(t, `
import sys, uproot
file = uproot.open(sys.argv[1]).file
print(uproot.reading.ReadOnlyKey(file.chunk(0, 400), uproot.Cursor(file.fBEGIN), {}, file, None, read_strings=True).fName)
`, out))
}

func TestExportGivesACollectionOneCounter(t *testing.T) {
	for _, flags := range [][]string{
		{"--layout", "columns"}, {"--layout", "products"}, {"--layout", "packed"}, {"--layout", "compound"}, {"--store", "npy"},
	} {
		in, out := filepath.Join(t.TempDir(), "in"), filepath.Join(t.TempDir(), "out.root")
		succeed(t, append([]string{"convert", testdata + "nano.root", "-o", in, "--keep", "event,Jet_*"}, flags...)...)
		assert.Regexp(t, `new counters: Events/nJet\b[^,]`, succeed(t, "export", in, "-o", out), flags)
	}
}
