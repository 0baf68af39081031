package main

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSummaryNamesLossesAndPlugins(t *testing.T) {
	input, output := testdata+"dataset_old.root", filepath.Join(t.TempDir(), "out.h5")
	summary := succeed(t, "convert", input, "-o", output, "--lossy", "Jet_*=bits:1", "--compress", "zstd")
	assert.Contains(t, summary, "    lossy, bits:1: Jet_pt\n")
	assert.Contains(t, summary, "readers need a plugin for zstd: in Python, import hdf5plugin")
	// A pt of 5 is stored as 4.
	assert.Contains(t, succeed(t, "verify", input, output), "worst relative error 0.2 of 0.25 allowed, in Jet_pt")
}
