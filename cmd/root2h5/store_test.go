package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestStoreNPYWithStats(t *testing.T) {
	input, err := filepath.Abs(testdata + "cms_model.root")
	require.NoError(t, err)
	t.Chdir(t.TempDir())
	assert.Regexp(t, `\nstage +time on all threads +batches +bytes +rate\nread +[\d.]+ s +\d+ +[\d.]+ kB .*\nwrite .*\nwrite \(close\) +[\d.]+ s\n$`,
		succeed(t, "convert", input, "--store", "npy", "--stats"))
	assert.Contains(t, succeed(t, "ls", "cms_model.npy/"), "npy, columns layout")
	assert.Contains(t, succeed(t, "verify", input, "cms_model.npy"), "holds the same values")
	assert.Contains(t, succeed(t, "verify", "cms_model.npy"), "matches its checksums")
	_, stderr, _ := command(t, "ls", ".")
	assert.Contains(t, stderr, "it names no ROOT file")
}

func TestStoreNPYNeedsFewDescriptors(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs ulimit")
	}
	cmd := exec.CommandContext(t.Context(), "sh", "-c", `ulimit -n 40; exec "$@"`, "sh", os.Args[0],
		"convert", testdata+"cms_model.root", "--store", "npy", "--verify", "--threads", "64", "-o", filepath.Join(t.TempDir(), "out"))
	cmd.Env = append(os.Environ(), "ROOT2H5_TEST_MAIN=1")
	text, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", text)
}
