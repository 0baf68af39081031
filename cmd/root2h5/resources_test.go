//go:build linux

package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/internal/testing/oracle"
)

func TestOnlyAFilesOwnFaultSkipsIt(t *testing.T) {
	dir := t.TempDir()
	for k := range 40 {
		sample(t, dir, "plain.root", k)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/expired.root" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		http.FileServer(http.Dir(jobs)).ServeHTTP(w, r)
	}))
	defer server.Close()
	skipping := func(setup string, more ...string) (string, error) {
		args := []string{"-c", setup + `; exec "$@"`, "sh", os.Args[0], "convert", dir, "--skip-bad-files", "-o", newOutput(t)}
		text, err := process(t, "sh", append(args, more...)...).CombinedOutput()
		return string(text), err
	}
	text, err := skipping("true", server.URL+"/absent.root", server.URL+"/plain.root", dir+"/absent.root")
	require.NoError(t, err, text)
	assert.Equal(t, 2, strings.Count(text, "left out:"), text)
	assert.Contains(t, text, "Events: 410 events")

	_, err = skipping("true", server.URL+"/expired.root")
	require.Error(t, err)
	_, err = skipping("export TMPDIR="+dir+"/absent", server.URL+"/plain.root")
	require.Error(t, err)
	for limit := 6; limit < 14; limit++ {
		if text, err := skipping(fmt.Sprint("ulimit -n ", limit), "--threads", "8"); err == nil {
			assert.Contains(t, text, "Events: 400 events")
		}
	}
}

// peakMemory runs a command under GNU time, and returns its largest resident size in MiB.
func peakMemory(t *testing.T, args ...string) int {
	report := filepath.Join(t.TempDir(), "peak")
	oracle.Run(t, "time", append([]string{"-f", "%M", "-o", report, "env", "ROOT2H5_TEST_MAIN=1", os.Args[0]}, args...)...)
	kibibytes, err := strconv.Atoi(strings.TrimSpace(string(contents(t, report))))
	require.NoError(t, err)
	return kibibytes >> 10
}

func TestHistogramsAreStreamed(t *testing.T) {
	inputs, output := dataset(t, "jobs/maps.root", 3, 0), newOutput(t)
	for _, args := range [][]string{
		{"convert", inputs, "-o", output, "--ranks", "2"}, {"verify", inputs, output}, {"verify", output}, {"ls", jobs + "maps.root"},
	} {
		assert.LessOrEqual(t, peakMemory(t, args...), 256, args)
	}
	assert.Less(t, len(contents(t, output)), 1<<20, "the values take 200 MB")
	assert.Equal(t, 3, fillsOf(t, output, "map23"))
}
