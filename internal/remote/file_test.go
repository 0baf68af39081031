package remote

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/internal/remote/remotetest"
)

func TestBothProtocols(t *testing.T) {
	dir := contentDir(t)
	for _, base := range []string{remotetest.ServeHTTP(t, dir), remotetest.ServeXRootD(t, dir)} {
		t.Run(base[:4], func(t *testing.T) {
			f := mustOpen(t, base+"/f?svcClass="+secret, Options{})
			require.EqualValues(t, len(content), f.Size())
			f.Prefetch(everything()[:200])
			checkExtents(t, f, everything()...)

			n, err := f.ReadAt(make([]byte, 10), f.Size()-4)
			assert.Equal(t, 4, n)
			require.ErrorIs(t, err, io.EOF)
			require.Error(t, readByte(f, -1))
			require.NoError(t, f.Close())
			require.ErrorIs(t, readByte(f, 0), fs.ErrClosed)

			small := mustOpen(t, base+"/small", Options{})
			require.NoError(t, iotest.TestReader(io.NewSectionReader(small, 0, small.Size()), content[:10]))
			assert.Zero(t, mustOpen(t, base+"/empty", Options{}).Size())

			_, err = Open(t.Context(), strings.Replace(base, "//", "//me:"+secret+"@", 1)+"/missing?svcClass="+secret, oneRetry)
			require.ErrorContains(t, err, base+"/missing: ")
			assertPublic(t, err)
		})
	}
}

func assertPublic(t *testing.T, err error) {
	t.Helper()
	for ; err != nil; err = errors.Unwrap(err) {
		assert.NotContains(t, fmt.Sprintf("%v %#v", err, err), secret)
		assert.NotContains(t, err.Error(), "\n")
	}
}

func TestNoTemporaryFileRemains(t *testing.T) {
	base, temp := remotetest.ServeHTTP(t, contentDir(t)), t.TempDir()
	t.Setenv("TMPDIR", temp)
	assertEmpty := func() {
		entries, err := os.ReadDir(temp)
		require.NoError(t, err)
		assert.Empty(t, entries)
	}
	f := mustOpen(t, base+"/f", Options{})
	if runtime.GOOS != "windows" {
		assertEmpty()
	}
	f.Prefetch(everything())
	require.NoError(t, f.Close())
	assertEmpty()
}

func TestRedact(t *testing.T) {
	for name, want := range map[string]string{
		"https://me:pw@host:8443/a/b.root?token=x#y": "https://host:8443/a/b.root",
		"root://me@host//store/100%.root?authz=x":    "root://host//store/100%.root",
		"XROOT://[::1]:1094//a@b.root#x?y":           "xroot://[::1]:1094//a@b.root",
		"http://me:p@ss@host?x":                      "http://host",
		"http://me:pa/ss@host/f":                     "http://...",
		"http://me:pa?ss@host/f":                     "http://...",
		"HTTP:/me:pw@host/f":                         "http://...",
		"c:/what?.root":                              "c:/what?.root",
		"http://":                                    "http://...",
		"what?.root":                                 "what?.root",
		"dir/http://x?y":                             "dir/http://x?y",
	} {
		assert.Equal(t, want, Redact(name))
		assert.Equal(t, !strings.Contains(want, "?"), IsURL(name), name)
	}
}

func TestInvalidURL(t *testing.T) {
	for _, url := range []string{"http://me:x" + secret + "/@127.0.0.1/f", "root:///f", "f.root"} {
		_, err := Open(t.Context(), url, Options{})
		require.ErrorContains(t, err, "not a valid")
		assertPublic(t, err)
	}
}

func FuzzRedact(f *testing.F) {
	f.Add("me:pw@host:1/path")
	f.Fuzz(func(t *testing.T, middle string) {
		if !strings.Contains(middle, secret) {
			assert.NotContains(t, Redact("https://"+middle+"?"+secret), secret)
		}
	})
}
