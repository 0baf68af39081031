// Package remotetest serves directories on loopback until a test ends.
// Each function returns a URL to which "/" and a file's name can be appended.
package remotetest

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go-hep.org/x/hep/xrootd"
	"go-hep.org/x/hep/xrootd/xrdproto"
	"go-hep.org/x/hep/xrootd/xrdproto/open"
)

// ServeHTTP serves dir over http://.
func ServeHTTP(t testing.TB, dir string) string {
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	t.Cleanup(server.Close)
	return server.URL
}

// ServeXRootD serves dir over root://.
func ServeXRootD(t testing.TB, dir string) string {
	return ServeXRootDHandler(t, queryIgnorer{xrootd.NewFSHandler(dir)})
}

// ServeXRootDHandler answers root:// requests with a handler.
func ServeXRootDHandler(t testing.TB, handler xrootd.Handler) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	server := xrootd.NewServer(handler, nil)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() {
		_ = server.Shutdown(context.Background())
		listener.Close() // in case Serve has not begun
	})
	return "root://" + listener.Addr().String() + "/"
}

// queryIgnorer keeps go-hep's handler from taking a query for part of the file's name.
type queryIgnorer struct{ xrootd.Handler }

func (h queryIgnorer) Open(session [16]byte, request *open.Request) (xrdproto.Marshaler, xrdproto.ResponseStatus) {
	request.Path, _, _ = strings.Cut(request.Path, "?")
	return h.Handler.Open(session, request)
}
