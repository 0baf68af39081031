package remote

import (
	"bytes"
	"crypto/tls"
	"encoding/binary"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go-hep.org/x/hep/xrootd/xrdproto"
	"go-hep.org/x/hep/xrootd/xrdproto/login"
	xrdopen "go-hep.org/x/hep/xrootd/xrdproto/open"
	"go-hep.org/x/hep/xrootd/xrdproto/protocol"
	"go-hep.org/x/hep/xrootd/xrdproto/read"
)

// startHTTPS starts a server whose certificate is in X509_CERT_DIR, under a name as openssl rehash makes it.
func startHTTPS(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewTLSServer(handler)
	t.Cleanup(server.Close)
	dir := t.TempDir()
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	require.NoError(t, os.WriteFile(filepath.Join(dir, "1a2b3c4d.0"), certificate, 0o600))
	t.Setenv("X509_CERT_DIR", dir)
	return server
}

// tlsDoor is an XRootD server of content, which notes how the secret reached it.
type tlsDoor struct {
	config *tls.Config // nil if it has no TLS
	// demandsAt is the request that it refuses without TLS.
	demandsAt uint16
	// redirect, if set, is the body of its answer to every open.
	redirect string

	secretInClear, secretUnderTLS atomic.Bool
}

func (d *tlsDoor) start(t *testing.T) *net.TCPAddr {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go d.serve(conn)
		}
	}()
	return listener.Addr().(*net.TCPAddr)
}

func (d *tlsDoor) url(t *testing.T, scheme, query string) string {
	return fmt.Sprintf("%s://%v//f%s", scheme, d.start(t), query)
}

func word(n int) string { return string(binary.BigEndian.AppendUint32(nil, uint32(n))) }

func (d *tlsDoor) serve(conn net.Conn) {
	defer conn.Close()
	_, _ = io.CopyN(io.Discard, conn, 20)
	_, _ = conn.Write(frame(0, xrdproto.Ok, word(0x511)+word(1)))
	for {
		var request struct {
			Stream, ID uint16
			Parameters [16]byte
			Length     uint32
		}
		if binary.Read(conn, binary.BigEndian, &request) != nil {
			return
		}
		data, _ := io.ReadAll(io.LimitReader(conn, int64(request.Length)))
		_, encrypted := conn.(*tls.Conn)
		if bytes.Contains(data, []byte(secret)) {
			d.secretInClear.CompareAndSwap(false, !encrypted)
			d.secretUnderTLS.CompareAndSwap(false, encrypted)
		}
		status, body := d.answer(request.ID, request.Parameters[:])
		if request.ID == d.demandsAt && !encrypted {
			status, body = xrdproto.Error, word(3028)+"TLS required"
		}
		_, _ = conn.Write(frame(request.Stream, status, body))
		if request.ID == protocol.RequestID && d.switches(request.Parameters[:]) {
			conn = tls.Server(conn, d.config)
		}
	}
}

func (d *tlsDoor) switches(parameters []byte) bool { return d.config != nil && parameters[4]&4 != 0 }

func (d *tlsDoor) answer(id uint16, parameters []byte) (xrdproto.ResponseStatus, string) {
	status := fmt.Sprint("1 ", len(content), " 16 1000")
	switch {
	case id == protocol.RequestID && d.switches(parameters):
		return xrdproto.Ok, word(0x511) + "\xc0\x00\x00\x01"
	case id == protocol.RequestID:
		return xrdproto.Ok, word(0x511) + word(1)
	case id == login.RequestID:
		return xrdproto.Ok, string(make([]byte, 16))
	case id == xrdopen.RequestID && d.redirect != "":
		return xrdproto.Redirect, d.redirect
	case id == xrdopen.RequestID:
		return xrdproto.Ok, string(make([]byte, 12)) + status
	case id == read.RequestID:
		at, length := binary.BigEndian.Uint64(parameters[4:]), binary.BigEndian.Uint32(parameters[12:])
		return xrdproto.Ok, string(content[at:][:length])
	}
	return xrdproto.Ok, status
}

func TestTokenGoesOnlyUnderTLS(t *testing.T) {
	config := startHTTPS(t, serve).TLS
	for _, query := range []string{"?authz=" + secret, "?tried=a&cap.sym=" + secret, "?" + secret, "?tried=a?authz=" + secret} {
		with, without := &tlsDoor{config: config}, new(tlsDoor)
		f := mustOpen(t, with.url(t, "root", query), Options{})
		checkExtents(t, f, Extent{0, 3 * readBlock}, Extent{2 << 20, 100})
		require.NoError(t, f.CheckUnchanged())
		assert.True(t, with.secretUnderTLS.Load())

		err := openError(t, without.url(t, "root", query), Options{})
		require.ErrorContains(t, err, "does not offer TLS, and the URL's query may hold a token")
		require.ErrorIs(t, err, ErrUnavailable)
		assert.False(t, with.secretInClear.Load() || without.secretInClear.Load())
	}
}

func TestXRootDCertificateIsVerified(t *testing.T) {
	d := &tlsDoor{config: startHTTPS(t, serve).TLS}
	url := d.url(t, "root", "")
	otherName := strings.Replace(url, "127.0.0.1", "localhost", 1)
	require.ErrorContains(t, openError(t, otherName+"?authz="+secret, Options{}), "not localhost")

	t.Setenv("X509_CERT_DIR", t.TempDir())
	err := openError(t, url+"?authz="+secret, Options{})
	require.ErrorContains(t, err, "X509_CERT_DIR")
	assert.NotContains(t, err.Error(), "tried")
	assert.False(t, d.secretInClear.Load() || d.secretUnderTLS.Load())
	mustOpen(t, url, Options{}) // an anonymous read needs no trust
}

func TestTLSOnDemand(t *testing.T) {
	config := startHTTPS(t, serve).TLS
	for _, id := range []uint16{login.RequestID, xrdopen.RequestID, read.RequestID} {
		d := &tlsDoor{config: config, demandsAt: id}
		checkExtents(t, mustOpen(t, d.url(t, "root", ""), Options{}), Extent{0, 3 * readBlock})
	}
	mustOpen(t, (&tlsDoor{config: config}).url(t, "roots", ""), Options{})
	require.ErrorContains(t, openError(t, new(tlsDoor).url(t, "roots", ""), Options{}), "does not offer TLS")
}

func TestXRootDRedirectKeepsTokensUnderTLS(t *testing.T) {
	config := startHTTPS(t, serve).TLS
	for _, c := range []struct {
		query, opaque string
		needsTLS      bool
	}{
		{"?authz=" + secret, "", true},
		{"", "?cap.msg=" + secret, true},
		{"", "??" + secret, true},
		{"", "?tried=a", false},
	} {
		for _, target := range []*tlsDoor{{config: config}, {}} {
			first := &tlsDoor{config: config, demandsAt: login.RequestID, redirect: word(target.start(t).Port) + "127.0.0.1" + c.opaque}
			url := first.url(t, "root", c.query)
			if c.needsTLS && target.config == nil {
				require.ErrorContains(t, openError(t, url, Options{}), "never sent in clear text")
			} else {
				mustOpen(t, url, Options{})
				assert.Equal(t, c.needsTLS, target.secretUnderTLS.Load())
			}
			assert.False(t, first.secretInClear.Load() || target.secretInClear.Load())
		}
	}
}

func TestNoCredentialLeavesHTTPS(t *testing.T) {
	plain := startHTTP(t, func(w http.ResponseWriter, r *http.Request) {
		assert.NotContains(t, fmt.Sprint(r.URL, r.Header), secret)
		assert.Empty(t, r.Header.Get("Authorization"))
		serve(w, r)
	})
	for target, isFollowed := range map[string]bool{
		plain.url:                                               true,
		plain.url + "?download=1":                               true,
		plain.url + "?token=" + secret:                          false,
		plain.url + "?signature=its-own":                        false,
		plain.url + "/" + secret:                                false,
		strings.Replace(plain.url, "//", "//me:"+secret+"@", 1): false,
	} {
		door := startHTTPS(t, withHeader("Location", target, status(http.StatusFound)))
		url := strings.Replace(door.URL, "//", "//me:"+secret+"@", 1) + "/f?token=" + secret
		if isFollowed {
			checkExtents(t, mustOpen(t, url, Options{}), Extent{readBlock, 10})
			continue
		}
		err := openError(t, url, Options{})
		require.ErrorContains(t, err, "redirects from https to http")
		assertPublic(t, err)
	}
}
