package main

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5"
	"example.org/root2h5/schema"
)

func TestListShowsAttributes(t *testing.T) {
	type event struct {
		MET float32 `units:"GeV"`
	}
	path := filepath.Join(t.TempDir(), "toy.h5")
	f, err := root2h5.CreateFile(path)
	require.NoError(t, err)
	require.NoError(t, f.SetAttributes(schema.Attributes{"generator": "toy\x1b", "seed": 7}))
	_, err = root2h5.AddTree[event](f, "Events", root2h5.Attributes(schema.Attributes{"xsec": 1.5}))
	require.NoError(t, err)
	require.NoError(t, f.Close())

	listing := succeed(t, "ls", path)
	assert.Regexp(t, `\(generator: toy\S+, seed: 7\)\nEvents: .* \(xsec: 1.5\)\n  MET .* \(units: GeV\)\n`, listing)
	assert.NotContains(t, listing, "\x1b")
	assert.Contains(t, succeed(t, "ls", path, "--json"), `"units": "GeV"`)
}
