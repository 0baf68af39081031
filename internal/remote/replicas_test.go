package remote

import (
	"fmt"
	"io/fs"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// inTurn is a load balancer.
func inTurn(backends ...http.HandlerFunc) http.HandlerFunc {
	var requests atomic.Int32
	return func(w http.ResponseWriter, r *http.Request) { backends[int(requests.Add(1)-1)%len(backends)](w, r) }
}

func TestReplicasHaveTheirOwnStamps(t *testing.T) {
	a := withHeader("ETag", `"a"`, serve)
	f := mustOpen(t, startHTTP(t, inTurn(a, withHeader("ETag", `"b"`, serve), withHeader("ETag", `"c"`, serve))).url, Options{})
	checkExtents(t, f, baskets(0, f.Size(), 100, 1<<20)...)
	require.NoError(t, f.CheckUnchanged())

	f = mustOpen(t, startHTTP(t, inTurn(a, a, withHeader("ETag", `"b"`, serveOther))).url, Options{})
	require.ErrorContains(t, readByte(f, readBlock), "changed")
}

// redirector sends a client to the first replica, unless the client has tried one. With no second, it says "not found".
func redirector(t *testing.T, reason string, replicas ...string) string {
	return startHTTP(t, withHeader("Server", "XrootD/v5", func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.FormValue("tried") == "":
			http.Redirect(w, r, replicas[0], http.StatusFound)
		case !assert.Equal(t, "tried=127.0.0.1&triedrc="+reason, r.URL.RawQuery) || len(replicas) == 1:
			http.NotFound(w, r)
		default:
			http.Redirect(w, r, replicas[1], http.StatusFound)
		}
	})).url
}

func TestAnotherReplicaTakesOver(t *testing.T) {
	once := Options{Retries: -1}
	good, missing, broken := startHTTP(t, serve).url, startHTTP(t, status(404)).url, startHTTP(t, status(500)).url
	mustOpen(t, redirector(t, "enoent", missing, good), once)
	mustOpen(t, redirector(t, "srverr", broken, good), once)
	dying := startHTTP(t, serve, serve, partial(drop)).url
	checkExtents(t, mustOpen(t, redirector(t, "srverr", dying, good), oneRetry), Extent{readBlock, readBlock})

	require.ErrorIs(t, openError(t, redirector(t, "enoent", missing), once), fs.ErrNotExist)
	require.ErrorIs(t, openError(t, redirector(t, "srverr", broken), once), ErrUnavailable)
}

func TestServersWithoutSeveralRanges(t *testing.T) {
	rewriting := func(rewrite func(ranges []string) string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			r.Header.Set("Range", "bytes="+rewrite(strings.Split(strings.TrimPrefix(r.Header.Get("Range"), "bytes="), ",")))
			serve(w, r)
		}
	}
	for name, several := range map[string]http.HandlerFunc{
		"whole": ignoreRange, "400": status(400), "416": status(416),
		"first":   rewriting(func(ranges []string) string { return ranges[0] }),
		"swapped": rewriting(func(ranges []string) string { return ranges[1] + "," + ranges[0] }),
		"joined": rewriting(func(ranges []string) string {
			return fmt.Sprint(strings.Split(ranges[0], "-")[0], "-", strings.Split(ranges[len(ranges)-1], "-")[1])
		}),
	} {
		t.Run(name, func(t *testing.T) {
			f := mustOpen(t, startHTTP(t, func(w http.ResponseWriter, r *http.Request) {
				if strings.Contains(r.Header.Get("Range"), ",") {
					several(w, r)
				} else {
					serve(w, r)
				}
			}).url, Options{Retries: -1})
			extents := baskets(100_000, 600_000, 700, 50_000)
			f.Prefetch(extents)
			checkExtents(t, f, extents...)
			assert.False(t, f.spool.whole.Load())
		})
	}
}
