package main

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.org/root2h5/internal/testing/oracle"
)

func convertForHEPCCE(t *testing.T, out string, args ...string) (summary string) {
	return succeed(t, append([]string{"convert", "-o", out, "--layout", "packed", "--serializer", "root", "--verify"}, args...)...)
}

// assertIDs compares the run, the block and the event numbers of an output with a Python expression.
func assertIDs(t *testing.T, out, want string) {
	oracle.Python(t, `
import sys, h5py
lumi = h5py.File(sys.argv[1])["Lumi"]
got = lumi.attrs["run"], lumi.attrs["lumisec"], lumi["Event_IDs"][...].tolist()
assert got == eval(sys.argv[2]), got
`, out, want)
}

func TestHEPCCEGetsIDsThatWereDropped(t *testing.T) {
	out := filepath.Join(t.TempDir(), "out.h5")
	summary := convertForHEPCCE(t, out, testdata+"cms_model.root", "--drop", "EventAuxiliary*", "--entries", "12:")
	assertIDs(t, out, "1, 2, list(range(13, 21))")
	assert.NotContains(t, summary, "HEP-CCE")

	for _, ranks := range []string{"1", "3"} {
		summary = convertForHEPCCE(t, out, testdata+"nano.root", "--force", "--keep", "MET_pt,Jet_pt", "--ranks", ranks,
			"--entries", "5:", "--cut", "event > 4294967296", "--batch", "7")
		assertIDs(t, out, "362154, 1, [2**32 - 30 + 3 * i for i in range(11, 100)]")
		assert.Contains(t, summary, "not stored as a class: Jet_pt, MET_pt, source_entry")
		assert.Contains(t, summary, "one luminosity block a file")
		assert.NotContains(t, summary, "made-up IDs")
	}
}

func TestHEPCCEKeepsIDsInAppends(t *testing.T) {
	older, newer := testdata+"dataset_old.root", testdata+"dataset_new.root"
	// The second product is wider in the file that is appended, so the output is written anew.
	for _, keep := range []string{"Jet_pt", "filterBits"} {
		for _, ranks := range []string{"1", "2"} {
			together, appended := filepath.Join(t.TempDir(), "a.h5"), filepath.Join(t.TempDir(), "b.h5")
			convertForHEPCCE(t, together, older, newer, "--keep", keep, "--ranks", ranks)
			convertForHEPCCE(t, appended, older, "--keep", keep, "--ranks", ranks)
			summary := succeed(t, "convert", newer, "-o", appended, "--append", "--keep", keep, "--ranks", ranks)
			assert.Contains(t, summary, "made-up IDs", "these files have no run")
			for _, out := range []string{together, appended} {
				assertIDs(t, out, "0, 0, [*range(100, 110), *range(200, 206)]")
			}
		}
	}
}

func TestHEPCCEGetsRowsWhereThereAreNoIDs(t *testing.T) {
	out := filepath.Join(t.TempDir(), "out.h5")
	summary := convertForHEPCCE(t, out, testdata+"late_never.root", testdata+"late.root", "--tree", "Events", "--keep", "id", "--ranks", "2")
	assertIDs(t, out, "0, 0, list(range(24))")
	assert.Contains(t, summary, "made-up IDs")
}
