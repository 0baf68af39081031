package main

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/internal/testing/oracle"
)

func TestWaitingIsShownAndEndsAtTheTimeout(t *testing.T) {
	t.Parallel()
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1) > 3 {
			http.ServeFile(w, r, testdata+"nano.root")
			return
		}
		w.Header().Set("Retry-After", "2")
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	defer server.Close()
	url := server.URL + "/nano.root"

	_, stderr, code := command(t, "ls", url, "--timeout", "10ms")
	assert.Equal(t, exitTrouble, code)
	assert.Contains(t, stderr, "gave up after 10ms")

	_, stderr, code = command(t, "ls", url+"?token=hush")
	assert.Zero(t, code)
	assert.Equal(t, "root2h5: waiting for "+url+": HTTP 503 Service Unavailable\n", stderr)
}

func TestFileURLs(t *testing.T) {
	input, err := filepath.Abs(testdata + "nano.root")
	require.NoError(t, err)
	output := filepath.Join(t.TempDir(), "out.h5")
	succeed(t, "convert", "file:"+testdata+"nano.root", "-o", output, "--keep", "nJet")
	succeed(t, "verify", "file://"+filepath.ToSlash(input), "file:"+output)
	succeed(t, "ls", "file://"+filepath.ToSlash(input))
}

func TestReadersHeedTheLockOfLibHDF5(t *testing.T) {
	oracle.Python(t, "")
	enterWorkshop(t)
	succeed(t, "convert", "testdata/nano.root", "-o", "out.h5", "--keep", "nJet")
	t.Setenv("HDF5_USE_FILE_LOCKING", "TRUE")
	printed := oracle.Python(t, `
import h5py, os, subprocess
def ls(**variables):
    return subprocess.run(["root2h5", "ls", "out.h5"], env=os.environ | variables, capture_output=True, text=True).stderr
with h5py.File("out.h5", "r"):
    print("reading:", ls())
with h5py.File("out.h5", "r+"):
    print("writing:", ls())
    print("unlocked:", "in use" in ls(HDF5_USE_FILE_LOCKING="FALSE"))
`)
	assert.Regexp(t, "^reading: \nwriting: root2h5: out.h5 is in use by another program.*\n\nunlocked: False\n$", printed)
}
