package main

import (
	"bytes"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/layout"
)

// Every credential has this word in it.
const hush = "hush"

// guardedServer serves the files of a directory to those who have the credentials, and returns the URL of a name.
func guardedServer(t *testing.T, dir string) func(name string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		data, err := os.ReadFile(filepath.Join(dir, path.Base(r.URL.Path)))
		switch {
		case user != hush+"user" || password != hush+"word" || r.FormValue("token") != hush+"token":
			w.WriteHeader(http.StatusForbidden)
		case r.URL.Path == "/moved.root":
			http.Redirect(w, r, "/nano.root?signature="+hush+"sign&"+r.URL.RawQuery, http.StatusFound)
		case r.URL.Path == "/echo.root":
			w.Header().Set("Content-Encoding", user+" "+password+" "+r.URL.RawQuery)
		case err != nil:
			http.NotFound(w, r)
		default:
			http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
		}
	}))
	t.Cleanup(server.Close)
	return func(name string) string {
		return "http://" + hush + "user:" + hush + "word@" + server.Listener.Addr().String() + "/" + name + "?token=" + hush + "token#" + hush
	}
}

func TestCredentialsAreNeitherPrintedNorStored(t *testing.T) {
	served := t.TempDir()
	for _, name := range []string{"nano.root", "dataset_old.root", "dataset_new.root", "unclosed.root", "README.md"} {
		data, err := os.ReadFile(testdata + name)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(served, name), data, 0o600))
		const uuidAt = 50
		data[uuidAt]++
		clear(data[len(data)/8 : len(data)/4])
		require.NoError(t, os.WriteFile(filepath.Join(served, "damaged_"+name), data, 0o600))
	}
	succeed(t, "convert", testdata+"nano.root", "-o", filepath.Join(served, "served.h5"))
	url, list := guardedServer(t, served), filepath.Join(served, "list.txt")
	nano, oneSlash := url("nano.root"), strings.Replace(url("nano.root"), "//", "/", 1)
	require.NoError(t, os.WriteFile(list, []byte(nano+"\n"+url("absent.root")+"\n"+url("README.md")), 0o600))
	t.Chdir(t.TempDir())

	for _, c := range []struct {
		code int
		args []string
	}{
		{0, []string{"convert", nano, "--verify", "--stats"}},
		{0, []string{"convert", nano, "--store", "npy"}},
		{0, []string{"convert", url("moved.root"), "--ranks", "2"}},
		{0, []string{"convert", url("unclosed.root"), "--recover"}},
		{0, []string{"convert", "--files-from", list, "--skip-bad-files", "-o", "listed.h5", "--checkpoint", "1ns"}},
		{0, []string{"convert", url("moved.root"), "--append", "-o", "appended.h5"}},
		{0, []string{"convert", url("damaged_nano.root"), url("dataset_old.root"), "--skip-bad-files", "--missing", "fill", "-o", "skipped.h5"}},
		{0, []string{"verify", nano, "nano.h5"}},
		{0, []string{"verify", nano, url("served.h5")}},
		{0, []string{"verify", url("served.h5")}},
		{0, []string{"ls", nano, "--json"}},
		{0, []string{"ls", url("served.h5")}},
		{0, []string{"dump", nano, "--entries", ":1"}},
		{0, []string{"plot", nano, url("served.h5"), "nJet", "-o", "plot.svg"}},
		{0, []string{"tune", nano, "--keep", "nJet"}},
		{0, []string{"export", url("served.h5"), "--keep", "nJet", "-o", "exported.root"}},
		{exitDifferent, []string{"verify", url("dataset_old.root"), "nano.h5"}},
		{exitTrouble, []string{"convert", nano}},
		{exitTrouble, []string{"convert", nano, "--resume", "--keep", "nJet"}},
		{exitTrouble, []string{"convert", nano, nano, "-o", "x.h5"}},
		{exitTrouble, []string{"convert", url("dataset_old.root"), url("dataset_new.root"), "-o", "x.h5"}},
		{exitTrouble, []string{"convert", nano, "-o", url("x.h5")}},
		{exitTrouble, []string{"convert", url("absent.root")}},
		{exitTrouble, []string{"convert", url("echo.root")}},
		{exitTrouble, []string{"convert", url("README.md")}},
		{exitTrouble, []string{"convert", url("damaged_nano.root")}},
		{exitTrouble, []string{"convert", strings.Replace(nano, "word", "wrong", 1), "--force"}},
		{exitTrouble, []string{"convert", strings.Replace(nano, "word", "wo/rd", 1)}},
		{exitTrouble, []string{"convert", strings.Replace(nano, "http", "htp", 1), "--force"}},
		{exitTrouble, []string{"convert", oneSlash, "--force"}},
		{exitTrouble, []string{"convert", "--files-from", url("list.txt")}},
		{exitTrouble, []string{"export", "nano.h5", "-o", url("x.root")}},
		{exitTrouble, []string{"plot", nano, "nJet", "-o", url("x.png")}},
		// A command or the value of a flag was forgotten.
		{exitTrouble, []string{nano}},
		{exitTrouble, []string{"convert", "--threads", nano}},
		{exitTrouble, []string{"convert", "--threads=" + nano}},
		{exitTrouble, []string{"convert", "--keep", nano, nano, "--force"}},
		{exitTrouble, []string{"convert", "--cut", nano, nano, "--force"}},
	} {
		stdout, stderr, code := command(t, c.args...)
		assert.Equal(t, c.code, code, "%v: %s", c.args, stderr)
		assert.NotContains(t, stdout+stderr, hush, c.args)
	}

	// A conversion that fails late leaves its checkpoint.
	_, stderr, _ := command(t, "convert", nano, url("damaged_nano.root"), "-o", "halted.h5", "--checkpoint", "1ns")
	assert.NotContains(t, stderr, hush)
	assert.Contains(t, stderr, "--resume")
	require.NoError(t, fs.WalkDir(os.DirFS("."), ".", func(name string, entry fs.DirEntry, err error) error {
		if assert.NotContains(t, name, hush); !entry.IsDir() {
			assert.False(t, bytes.Contains(storedText(t, name), []byte(hush)), name)
		}
		return err
	}))
	for _, name := range []string{"nano.h5", "listed.h5", "halted.h5.root2h5-partial", "nano.npy/_root2h5/meta/conversion"} {
		assert.True(t, bytes.Contains(storedText(t, name), []byte("http://127.0.0.1")), "%s names its input", name)
	}
}

// storedText returns the bytes of a file and, if it is HDF5, its record of the conversion, which is compressed.
func storedText(t *testing.T, name string) []byte {
	data, err := os.ReadFile(name)
	require.NoError(t, err)
	if !strings.Contains(name, ".h5") {
		return data
	}
	f, err := layout.Open(bytes.NewReader(data), int64(len(data)), layout.ReadOptions{})
	require.NoError(t, err, name)
	record, err := f.Meta("conversion")
	require.NoError(t, err, name)
	return append(data, record...)
}
