package main

import (
	"bytes"
	"image/png"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/internal/testing/oracle"
)

func countsIn(plot string) string {
	var counts []string
	for _, found := range regexp.MustCompile(`(\S+) │`).FindAllStringSubmatch(plot, -1) {
		counts = append(counts, found[1])
	}
	return strings.Join(counts, " ")
}

func TestPlotCountsAsNumpyDoes(t *testing.T) {
	h5 := filepath.Join(t.TempDir(), "nano.h5")
	succeed(t, "convert", testdata+"nano.root", "-o", h5)
	want := oracle.Awkward(t, `
import sys, uproot, awkward as ak, numpy as np
e = uproot.open(sys.argv[1])["Events"].arrays()[10:]
eta = ak.flatten(e[e.nMuon >= 2].Jet_eta)
print(*np.histogram(eta.to_numpy(), 8, (-2, 2))[0], end="\n%d in all, %d below, %d above" % (len(eta), ak.sum(eta < -2), ak.sum(eta > 2)))
`, testdata+"nano.root")
	counts, caption, _ := strings.Cut(want, "\n")
	plot := succeed(t, "plot", testdata+"nano.root", h5, "Jet_eta", "--cut", "nMuon >= 2", "--entries", "10:", "--bins", "8", "--range", "-2:2")
	assert.Equal(t, counts+" "+counts, countsIn(plot))
	assert.Contains(t, plot, "nano.root: "+caption)
	assert.Contains(t, plot, "nano.h5: "+caption)
}

func TestPlotFindsItsQuantities(t *testing.T) {
	assert.Equal(t, "100 60 25", countsIn(succeed(t, "plot", testdata+"beside.root", "cutflow")))
	assert.Contains(t, succeed(t, "plot", testdata+"nano.root", "genEventCount"), "1 in all")
	assert.Contains(t, succeed(t, "plot", testdata+"nano.root", "MET_pt * 0 / 0"), "100 NaN")
	assert.Regexp(t, `(?s)MET_pt: 100 in all.*MET_phi: 100 in all`, succeed(t, "plot", testdata+"nano.root", "MET_*", "--overlay"))
}

func TestPictures(t *testing.T) {
	dir := t.TempDir()
	odd := filepath.Join(dir, `$\frac{<a>$`+"\x1b.h5")
	succeed(t, "convert", testdata+"nano.root", "-o", odd)
	picture := func(name string) []byte {
		succeed(t, "plot", testdata+"nano.root", odd, "nJet", "Jet_pt", "--log", "-o", filepath.Join(dir, name))
		data, err := os.ReadFile(filepath.Join(dir, name))
		require.NoError(t, err)
		return data
	}
	image, err := png.Decode(bytes.NewReader(picture("a.png")))
	require.NoError(t, err)
	assert.Greater(t, image.Bounds().Dx(), 2*image.Bounds().Dy(), "two panels")
	assert.True(t, bytes.HasPrefix(picture("a.pdf"), []byte("%PDF")))
	assert.Contains(t, string(picture("a.svg")), `$\frac{&lt;a&gt;$\x1b.h5: 100 in all`)
}

func TestPlotRefusals(t *testing.T) {
	nano, dir := testdata+"nano.root", t.TempDir()
	for want, args := range map[string][]string{
		"did you mean Jet_pt": {nano, "Jet_ptt", "-o", filepath.Join(dir, "a.png")},
		".png, .svg or .pdf":  {nano, "nJet", "-o", filepath.Join(dir, "a.gif")},
		"and then a product":  {nano},
		"want a range":        {nano, "nJet", "--range", "3:1"},
		"one dimension":       {testdata + "beside.root", "plots/plane"},
		"cannot apply":        {testdata + "beside.root", "regular", "--bins", "2"},
		"--tree chooses":      {testdata + "directories.root", "id"},
	} {
		_, stderr, code := command(t, append([]string{"plot"}, args...)...)
		assert.Equal(t, exitTrouble, code)
		assert.Contains(t, stderr, want)
	}
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, left)
}
