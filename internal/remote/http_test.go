package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// httpServer records the ranges that it is asked for.
type httpServer struct {
	url     string
	mu      sync.Mutex
	ranges  []interval // the first of each request
	headers []string
}

// startHTTP answers the nth request with the nth handler, and the rest with the last.
func startHTTP(t *testing.T, handlers ...http.HandlerFunc) *httpServer {
	s := new(httpServer)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		handler := handlers[min(len(s.ranges), len(handlers)-1)]
		s.ranges = append(s.ranges, rangeOf(r))
		s.headers = append(s.headers, r.Header.Get("Range"))
		s.mu.Unlock()
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	s.url = server.URL + "/f"
	return s
}

func (s *httpServer) requests() []interval {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.ranges)
}

func rangeOf(r *http.Request) (asked interval) {
	_, _ = fmt.Sscanf(r.Header.Get("Range"), "bytes=%d-%d", &asked.at, &asked.end)
	asked.end++
	return asked
}

func serve(w http.ResponseWriter, r *http.Request) {
	http.ServeContent(w, r, "f", time.Time{}, bytes.NewReader(content))
}

// serveOther serves another file of the same size.
func serveOther(w http.ResponseWriter, r *http.Request) {
	http.ServeContent(w, r, "f", time.Time{}, bytes.NewReader(slices.Concat(content[1:], content[:1])))
}

func ignoringRange(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		r.Header.Del("Range")
		next(w, r)
	}
}

func ignoreRange(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(content) }

func stall(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func drop(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

func withHeader(name, value string, next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set(name, value)
		next(w, r)
	}
}

// partial promises the whole range, sends 1000 bytes of it and goes on to then.
func partial(then http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		asked := rangeOf(r)
		w.Header().Set("Content-Range", fmt.Sprintf("bytes %d-%d/%d", asked.at, asked.end-1, len(content)))
		w.WriteHeader(http.StatusPartialContent)
		_, _ = w.Write(content[asked.at:][:1000])
		w.(http.Flusher).Flush()
		then(w, r)
	}
}

func TestBlockThatIsReadNextComesWithTheTail(t *testing.T) {
	size := int64(len(content))
	for _, at := range []int64{-1, 0, readBlock, 1_000_000, endsOf(size)[1].at - 10, size - 1, size} {
		server := startHTTP(t, serve)
		f := mustOpen(t, server.url, Options{ReadsNext: func(head []byte, _ int64) int64 {
			assert.Equal(t, content[:readBlock], head)
			return at
		}})
		checkExtents(t, f, Extent{min(max(0, at), size-100), 100})
		assert.Len(t, server.requests(), 2, at)
	}
}

func TestOnlySelectedBytesAreFetchedInMergedRequests(t *testing.T) {
	server := startHTTP(t, serve)
	f := mustOpen(t, server.url, Options{})
	extents := append(baskets(100_000, 3_100_000, 900, 1000), baskets(4_000_000, 4_200_000, 500, 100_000)...)
	for range 2 {
		f.Prefetch(extents)
		checkExtents(t, f, extents...)
	}
	checkExtents(t, f, baskets(150*readBlock+5, 150*readBlock+readBlock/2, 10, 100)...)
	assert.Equal(t, []string{
		"bytes=0-32767", rangeHeader([]interval{tail}),
		"bytes=100000-3099899,4000000-4000499,4100000-4100499",
		rangeHeader([]interval{{150 * readBlock, 151 * readBlock}}),
	}, server.headers)
}

func TestHTTPRetryResumes(t *testing.T) {
	for name, c := range map[string]struct {
		fault   http.HandlerFunc
		arrives int64
	}{
		"dropped":         {drop, 0},
		"dropped in body": {partial(drop), 1000},
		"short body":      {partial(func(http.ResponseWriter, *http.Request) {}), 1000},
		"stalled":         {stall, 0},
		"stalled in body": {partial(stall), 1000},
		"503":             {status(503), 0},
		"429":             {withHeader("Retry-After", "3600", status(429)), 0},
		"smaller range": {func(w http.ResponseWriter, r *http.Request) {
			r.Header.Set("Range", "bytes=0-999")
			serve(w, r)
		}, 1000},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := startHTTP(t, c.fault, serve)
			checkExtents(t, mustOpen(t, server.url, impatient), Extent{0, readBlock})
			assert.Equal(t, []interval{{0, readBlock}, {c.arrives, readBlock}, tail}, server.requests())
		})
	}
}

func TestHTTPFailure(t *testing.T) {
	ranged := func(header string) http.HandlerFunc { return withHeader("Content-Range", header, status(206)) }
	for name, c := range map[string]struct {
		fault    http.HandlerFunc
		message  string
		kind     error
		requests int
	}{
		"404":           {status(404), "removed from the server", nil, 1},
		"403":           {status(403), "HTTP 403 Forbidden", fs.ErrPermission, 1},
		"500":           {status(500), "HTTP 500 Internal Server Error (tried 2 times)", nil, 2},
		"dropped":       {partial(drop), "closed the connection early", nil, 2},
		"gzip":          {withHeader("Content-Encoding", "gzip", serve), `Content-Encoding "gzip"`, errors.ErrUnsupported, 1},
		"new ETag":      {withHeader("ETag", `"2"`, serveOther), "changed", nil, 2},
		"new date":      {withHeader("Last-Modified", "Mon, 02 Jan 2006 15:04:05 GMT", serveOther), "changed", nil, 2},
		"new and whole": {withHeader("ETag", `"2"`, ignoringRange(serveOther)), "changed", nil, 1},
		"shrunk":        {status(416), "changed", nil, 1},
		"grown": {func(w http.ResponseWriter, r *http.Request) {
			http.ServeContent(w, r, "f", time.Time{}, bytes.NewReader(append(slices.Clip(content), 0)))
		}, "changed", nil, 1},
		"other range": {func(w http.ResponseWriter, r *http.Request) {
			r.Header.Set("Range", fmt.Sprintf("bytes=%d-%d", readBlock+1, 2*readBlock-1))
			serve(w, r)
		}, "Content-Range", nil, 1},
		"no range":      {ranged(""), "Content-Range", nil, 1},
		"redirect loop": {withHeader("Location", "/f?t="+secret, status(302)), "more than 10 redirects", nil, 11},
		"bad redirect":  {withHeader("Location", "/%zz?other=x"+secret, status(302)), "Location", nil, 2},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// A fresh connection keeps net/http from repeating a request by itself.
			server := startHTTP(t, serve, withHeader("Connection", "close", serve), c.fault)
			err := readByte(mustOpen(t, server.url, oneRetry), readBlock)
			require.ErrorContains(t, err, c.message)
			assert.Equal(t, c.kind, errors.Unwrap(err))
			assert.Len(t, server.requests(), 2+c.requests)
			assertPublic(t, err)
		})
	}
}

func TestStallTimesOut(t *testing.T) {
	_, err := Open(t.Context(), startHTTP(t, stall).url, Options{StallTimeout: 20 * time.Millisecond, Retries: 2})
	require.ErrorContains(t, err, "the server sent nothing for 20ms (tried 3 times)")
}

func TestIgnoredRangesDownloadOnce(t *testing.T) {
	cutOff := func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write(content[:100_000])
		drop(w, r)
	}
	for name, handlers := range map[string][]http.HandlerFunc{
		"always":       {ignoreRange},
		"with length":  {withHeader("Content-Length", fmt.Sprint(len(content)), ignoreRange)},
		"later":        {serve, ignoreRange},
		"after a drop": {cutOff, ignoreRange},
	} {
		t.Run(name, func(t *testing.T) {
			server := startHTTP(t, handlers...)
			f := mustOpen(t, server.url, Options{})
			require.EqualValues(t, len(content), f.Size())
			require.NoError(t, readByte(f, readBlock))
			f.Prefetch(everything())
			checkExtents(t, f, everything()...)
			assert.Len(t, server.requests(), len(handlers))
		})
	}
}

func TestRedirectIsRememberedUntilItExpires(t *testing.T) {
	var leaked atomic.Bool
	data := startHTTP(t, func(w http.ResponseWriter, r *http.Request) {
		leaked.Store(r.Referer() != "")
		serve(w, r)
	}, serve, serve, status(403), serve)
	door := startHTTP(t, withHeader("Location", data.url, status(307)))
	f := mustOpen(t, door.url+"?t="+secret, Options{Retries: -1})
	checkExtents(t, f, Extent{readBlock, 10})
	assert.Len(t, door.requests(), 1)
	checkExtents(t, f, Extent{2 * readBlock, 10})
	assert.Len(t, door.requests(), 2)
	assert.False(t, leaked.Load())
}

func TestUntrustedCertificateIsNotRetried(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(serve))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	_, err := Open(t.Context(), server.URL, Options{})
	require.ErrorContains(t, err, "certificate")
	assert.NotContains(t, err.Error(), "tried")
}

func TestCancelAndCloseEndAWaitingRead(t *testing.T) {
	for _, want := range []error{context.Canceled, fs.ErrClosed} {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		waiting := make(chan struct{})
		server := startHTTP(t, serve, serve, func(w http.ResponseWriter, r *http.Request) {
			close(waiting)
			stall(w, r)
		})
		f, err := Open(ctx, server.url, Options{StallTimeout: time.Hour})
		require.NoError(t, err)
		result := make(chan error)
		go func() { result <- readByte(f, readBlock) }()
		<-waiting
		if errors.Is(want, context.Canceled) {
			cancel()
			defer f.Close()
		} else {
			require.NoError(t, f.Close())
		}
		require.ErrorIs(t, <-result, want)
	}
}

func FuzzContentRange(f *testing.F) {
	f.Add("bytes 0-9/10")
	f.Fuzz(func(t *testing.T, header string) {
		if sent, size, ok := parseContentRange(header); ok {
			assert.True(t, 0 <= sent.at && sent.at < sent.end && sent.end <= size)
		}
	})
}
