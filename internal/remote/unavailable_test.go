package remote

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go-hep.org/x/hep/xrootd"
	"go-hep.org/x/hep/xrootd/xrdproto"
	"go-hep.org/x/hep/xrootd/xrdproto/protocol"
	"go-hep.org/x/hep/xrootd/xrdproto/stat"

	"example.org/root2h5/internal/remote/remotetest"
)

func openError(t *testing.T, url string, options Options) error {
	t.Helper()
	_, err := Open(t.Context(), url, options)
	require.Error(t, err)
	return fmt.Errorf("wrapped: %w", err)
}

func TestOnlyAnAbsentFileIsAtFault(t *testing.T) {
	once := Options{Retries: -1}
	overHTTP := func(handler http.HandlerFunc) string { return startHTTP(t, handler).url }
	overXRootD := func(code int) string { return (&door{status: xrdproto.Error, number: code}).start(t) + "/f" }
	for _, url := range []string{
		overHTTP(status(404)), overHTTP(status(410)), overXRootD(3011), overXRootD(3015), overXRootD(3016),
		remotetest.ServeXRootD(t, t.TempDir()) + "/",
	} {
		require.NotErrorIs(t, openError(t, url, once), ErrUnavailable)
	}
	for _, url := range []string{
		overHTTP(status(400)), overHTTP(status(401)), overHTTP(status(403)), overHTTP(status(429)), overHTTP(status(503)),
		overHTTP(drop), overXRootD(3005), overXRootD(3007), overXRootD(3010), overXRootD(3014), overXRootD(3024), "root:///f",
	} {
		require.ErrorIs(t, openError(t, url, once), ErrUnavailable)
	}
	require.ErrorIs(t, openError(t, overHTTP(stall), Options{StallTimeout: 10 * time.Millisecond, Retries: -1}), ErrUnavailable)

	removed := mustOpen(t, startHTTP(t, serve, serve, status(404)).url, once)
	require.ErrorIs(t, readByte(removed, readBlock), ErrUnavailable)
	require.ErrorIs(t, removed.CheckUnchanged(), ErrUnavailable)
}

func TestTemporaryFileIsNotTheInputsFault(t *testing.T) {
	url := startHTTP(t, serve).url
	f := mustOpen(t, url, Options{})
	require.NoError(t, f.spool.file.Close())
	require.ErrorIs(t, readByte(f, 0), ErrUnavailable)

	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "absent"))
	err := openError(t, url, Options{})
	require.ErrorIs(t, err, ErrUnavailable)
	require.NotErrorIs(t, err, fs.ErrNotExist)
}

func TestChangeAfterTheLastRead(t *testing.T) {
	then := time.Unix(1e9, 0)
	write := func(name string, data []byte, modified time.Time) {
		require.NoError(t, os.WriteFile(name, data, 0o600))
		require.NoError(t, os.Chtimes(name, modified, modified))
	}
	original := content[:2000]
	otherEnd := slices.Concat(content[:1999], []byte{^content[1999]})
	dir := t.TempDir()
	name := filepath.Join(dir, "f")
	for _, base := range []string{remotetest.ServeHTTP(t, dir), remotetest.ServeXRootD(t, dir)} {
		for what, change := range map[string]func(){
			"updated":                 func() { write(name, otherEnd, then.Add(time.Second)) },
			"grown":                   func() { write(name, content[:2001], then) },
			"emptied":                 func() { write(name, nil, then) },
			"overwritten in a second": func() { write(name, content[1:2001], then) },
			"replaced": func() {
				write(name+".new", otherEnd, then.Add(time.Second))
				require.NoError(t, os.Rename(name+".new", name))
			},
		} {
			write(name, original, then)
			f := mustOpen(t, base+"/f", Options{})
			assert.NotEmpty(t, f.Version())
			require.NoError(t, f.CheckUnchanged())
			change()
			err := f.CheckUnchanged()
			require.ErrorContains(t, err, "changed", "%s: %s", base, what)
			require.ErrorIs(t, err, ErrUnavailable)
		}
	}
}

func TestLastReadOverXRootDCarriesTheCheck(t *testing.T) {
	dir := contentDir(t)
	name := filepath.Join(dir, "f")
	server := &statCounter{Handler: xrootd.NewFSHandler(dir)}
	f := mustOpen(t, remotetest.ServeXRootDHandler(t, server)+"/f", Options{})
	require.NoError(t, readByte(f, readBlock))
	asked := server.stats.Load()
	require.NoError(t, f.CheckUnchanged())
	assert.Equal(t, asked, server.stats.Load())

	// The handle stays with the old file, so this read succeeds, but it vouches for nothing.
	require.NoError(t, os.WriteFile(name+".new", content[1:], 0o600))
	require.NoError(t, os.Rename(name+".new", name))
	require.NoError(t, readByte(f, 4*readBlock))
	require.ErrorContains(t, f.CheckUnchanged(), "changed")
}

type statCounter struct {
	xrootd.Handler
	stats atomic.Int32
}

func (s *statCounter) Stat(session [16]byte, request *stat.Request) (xrdproto.Marshaler, xrdproto.ResponseStatus) {
	s.stats.Add(1)
	return s.Handler.Stat(session, request)
}

func TestLastCheckNeedsNoAnswer(t *testing.T) {
	for _, last := range []http.HandlerFunc{status(403), drop, ignoreRange} {
		f := mustOpen(t, startHTTP(t, serve, serve, last).url, Options{})
		assert.Empty(t, f.Version())
		require.NoError(t, f.CheckUnchanged())
	}
}

// cache is a server that calls itself one.
type cache struct{ xrootd.Handler }

func (cache) Protocol([16]byte, *protocol.Request) (xrdproto.Marshaler, xrdproto.ResponseStatus) {
	return &protocol.Response{Flags: protocol.IsServer | flagCache}, xrdproto.Ok
}

func TestTheTimeOfACacheIsNoChange(t *testing.T) {
	dir := contentDir(t)
	f := mustOpen(t, remotetest.ServeXRootDHandler(t, cache{xrootd.NewFSHandler(dir)})+"/f", Options{})
	require.NoError(t, os.Chtimes(filepath.Join(dir, "f"), time.Time{}, time.Unix(1e9, 0)))
	require.NoError(t, readByte(f, readBlock))
	require.NoError(t, f.CheckUnchanged())
}
