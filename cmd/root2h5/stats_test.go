package main

import (
	"path/filepath"
	"testing"

	"github.com/dustin/go-humanize"
	"github.com/stretchr/testify/assert"

	"example.org/root2h5/internal/testing/oracle"
)

func TestStatsAgreeWithNumpyAndLeaveOutPadding(t *testing.T) {
	output := newOutput(t)
	succeed(t, "convert", testdata+"nano.root", "-o", output, "--keep", "event,nMuon,Jet_*,Muon_pt", "--pad", "Jet_*=3", "--fill", "-99")
	for _, keep := range []string{"*", "event,Jet_pt,Muon_pt"} {
		printed := save(t, filepath.Join(t.TempDir(), "stats.json"), []byte(succeed(t, "stats", output, "--by", "nMuon", "--json", "--keep", keep)))
		oracle.Python(t, `
import json, sys, h5py, numpy
e, (tree,) = h5py.File(sys.argv[1])["Events"], json.load(open(sys.argv[2]))["trees"]
columns = {c["name"]: c for c in tree["columns"]}
assert sys.argv[3] == "*" or list(columns) == [n for n in columns if n in sys.argv[3].split(",")]
for name, x in {"event": e["event"][:], "Jet_pt": e["Jet_pt"][:][e["Jet_valid"][:]], "Muon_pt": e["Muon_pt/flattened_data"][:]}.items():
    c, x = columns[name], x.astype(float)
    assert numpy.allclose([c[k] for k in ("count", "mean", "std", "min", "max", "nan")], [len(x), x.mean(), x.std(), x.min(), x.max(), 0], 1e-12), c
values, rows = numpy.unique(e["nMuon"][:], return_counts=True)
assert [(c["value"], c["rows"]) for c in tree["by"]] == list(zip(values, rows))
`, output, printed, keep)
	}
	assert.Regexp(t, `(?m)^  f32 +\d .* 3 +2$`, succeed(t, "stats", testdata+"values.root", "--keep", "f32"))
	assert.Contains(t, refused(t, "stats", output, "--by", "nMoun"), "did you mean nMuon")
	assert.Contains(t, refused(t, "stats", output, "--by", "Muon_pt"), "one number or string in each row")
}

func TestPlotWeighsEveryValueOfAnEvent(t *testing.T) {
	flags := []string{"--bins", "1", "--range", "0:1e9"}
	plot := func(args ...string) string {
		return succeed(t, append(append([]string{"plot", testdata + "nano.root"}, args...), flags...)...)
	}
	var jets, weighted int64
	for _, n := range valuesOf[int64](t, testdata+"nano.root", "Events", "nJet") {
		jets += n
		weighted += n * n
	}
	assert.Contains(t, plot("Jet_pt"), humanize.Comma(jets)+" in all")
	assert.Contains(t, plot("Jet_pt", "--weight", "nJet"), humanize.Comma(weighted)+" in all")
	assert.Contains(t, plot("MET_pt", "--weight", "0.5"), "50 in all")
}
