package remote

import (
	"bytes"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const secret = "s3cr3t-t0ken"

var (
	content = randomBytes(5<<20 + 123)
	// impatient is for tests that wait out a time-out. The others keep the default, which a busy machine cannot trip.
	impatient = Options{StallTimeout: 500 * time.Millisecond, Timeout: 500 * time.Millisecond, Retries: 2}
	oneRetry  = Options{Retries: 1}
)

// TestMain hides the user's own credentials and xrdcp from the tests.
func TestMain(m *testing.M) {
	for _, name := range []string{"BEARER_TOKEN", "BEARER_TOKEN_FILE", "XDG_RUNTIME_DIR", "X509_USER_PROXY", "PATH"} {
		os.Unsetenv(name)
	}
	sharedTemp = "no such directory"
	os.Exit(m.Run())
}

// tail is what Open fetches of content after the first block.
var tail = endsOf(int64(len(content)))[1]

func randomBytes(n int) []byte {
	b := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(b)
	return b
}

// contentDir returns a directory with the files "f", which holds content, "small" and "empty".
func contentDir(t *testing.T) string {
	dir := t.TempDir()
	for name, data := range map[string][]byte{"f": content, "small": content[:10], "empty": nil} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	return dir
}

func mustOpen(t *testing.T, url string, options Options) *File {
	t.Helper()
	f, err := Open(t.Context(), url, options)
	require.NoError(t, err)
	t.Cleanup(func() { f.Close() })
	return f
}

func readByte(f *File, at int64) error {
	_, err := f.ReadAt(make([]byte, 1), at)
	return err
}

// checkExtents reads extents from several goroutines and compares them with content.
func checkExtents(t *testing.T, f *File, extents ...Extent) {
	t.Helper()
	const readers = 8
	var group sync.WaitGroup
	for first := range readers {
		group.Go(func() {
			for i := first; i < len(extents); i += readers {
				e := extents[i]
				got, err := io.ReadAll(io.NewSectionReader(f, e.At, e.Size))
				if !assert.True(t, bytes.Equal(content[e.At:e.At+e.Size], got), "%v: error %v", e, err) {
					return
				}
			}
		})
	}
	group.Wait()
}

// baskets returns shuffled extents of size bytes, one every stride bytes from at to end.
func baskets(at, end, size, stride int64) (extents []Extent) {
	for ; at+size <= end; at += stride {
		extents = append(extents, Extent{at, size})
	}
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(extents), func(i, j int) { extents[i], extents[j] = extents[j], extents[i] })
	return extents
}

func everything() []Extent { return baskets(123, int64(len(content)), 8<<10, 8<<10) }
