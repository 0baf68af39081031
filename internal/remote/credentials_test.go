package remote

import (
	"crypto/tls"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/internal/remote/remotetest"
)

func TestTokenDiscovery(t *testing.T) {
	defer func(dir string) { sharedTemp = dir }(sharedTemp)
	sharedTemp = t.TempDir()
	session := t.TempDir()
	name := fmt.Sprint("bt_u", os.Geteuid())
	write := func(path, text string) { require.NoError(t, os.WriteFile(path, []byte(text), 0o600)) }
	finds := func(want string) {
		t.Helper()
		got, err := discoverToken()
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	_, err := discoverToken()
	require.ErrorIs(t, err, errNoToken)

	t.Setenv("BEARER_TOKEN", " \n")
	t.Setenv("BEARER_TOKEN_FILE", filepath.Join(session, "named"))
	t.Setenv("XDG_RUNTIME_DIR", session)
	write(filepath.Join(sharedTemp, name), "shared\n")
	finds("shared")
	require.NoError(t, os.Chmod(filepath.Join(sharedTemp, name), 0o644))
	_, err = discoverToken()
	require.ErrorContains(t, err, "other users have access")

	write(filepath.Join(session, name), "\tsession")
	finds("session")
	write(filepath.Join(session, "named"), "named==\r\n")
	finds("named==")
	t.Setenv("BEARER_TOKEN", "variable")
	finds("variable")
	t.Setenv("BEARER_TOKEN", secret+"\r\nX-Other: header")
	_, err = discoverToken()
	require.ErrorContains(t, err, "$BEARER_TOKEN does not hold a valid")
	assertPublic(t, err)
}

// guarded serves only a request with this Authorization.
func guarded(authorization string, refuse http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == authorization {
			serve(w, r)
		} else {
			refuse(w, r)
		}
	}
}

func TestTokenGoesOnlyToAServerThatAsks(t *testing.T) {
	t.Setenv("BEARER_TOKEN", secret)
	getsNone := func(next http.HandlerFunc) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			assert.NotContains(t, fmt.Sprint(r.URL, r.Header), secret)
			next(w, r)
		}
	}
	challenge := withHeader("WWW-Authenticate", `Bearer realm="x"`, status(401))
	for _, ask := range []http.HandlerFunc{challenge, status(401), withHeader("Server", "XrootD/v5", status(403))} {
		checkExtents(t, mustOpen(t, startHTTPS(t, guarded("Bearer "+secret, ask)).URL, Options{}), Extent{readBlock, 10})
	}
	for _, refuse := range []http.HandlerFunc{status(403), withHeader("WWW-Authenticate", "Basic", status(401))} {
		require.ErrorIs(t, openError(t, startHTTPS(t, getsNone(refuse)).URL, Options{}), fs.ErrPermission)
	}
	require.ErrorContains(t, openError(t, startHTTP(t, getsNone(challenge)).url, Options{}), "only over https")

	for _, target := range []string{startHTTPS(t, getsNone(serve)).URL, startHTTP(t, getsNone(serve)).url} {
		door := startHTTPS(t, func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") == "" {
				challenge(w, r)
			} else {
				http.Redirect(w, r, target, http.StatusFound)
			}
		})
		mustOpen(t, strings.Replace(door.URL, "https", "davs", 1), Options{})
	}
}

func TestZTNNeedsTLS(t *testing.T) {
	t.Setenv("BEARER_TOKEN", secret)
	err := openError(t, (&door{offer: "&P=ztn,0:4096:\x00"}).start(t)+"/f", Options{})
	require.ErrorContains(t, err, "only under TLS")
	assert.Equal(t, "\x00T\x00\x00\x00\x03ab\x00", ztnCredential("ab"))
}

func TestBasicAuthenticationStaysWithItsServer(t *testing.T) {
	const login = "Basic bWU6cGFzc3dvcmQ=" // me:password
	other := startHTTP(t, guarded("", status(400)))
	server := startHTTP(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/f/here":
			http.Redirect(w, r, "http://"+r.Host+"/f", http.StatusFound)
		case "/f/away":
			http.Redirect(w, r, other.url, http.StatusFound)
		default:
			guarded(login, status(401))(w, r)
		}
	})
	for _, path := range []string{"/here", "/away"} {
		f := mustOpen(t, strings.Replace(server.url, "//", "//me:password@", 1)+path, Options{})
		checkExtents(t, f, Extent{readBlock, 10})
	}
}

func TestProxyCertificate(t *testing.T) {
	user := remotetest.NewAuthority(t).Issue(t, "physicist")
	startHTTPS(t, serve) // all test servers have one certificate, which this makes trusted
	start := func(policy tls.ClientAuthType) string {
		server := httptest.NewUnstartedServer(http.HandlerFunc(serve))
		server.Config.ErrorLog = log.New(io.Discard, "", 0)
		server.TLS = &tls.Config{ClientAuth: policy}
		server.StartTLS()
		t.Cleanup(server.Close)
		return server.URL
	}
	path := filepath.Join(t.TempDir(), "proxy")
	t.Setenv("X509_USER_PROXY", path)
	requires := start(tls.RequireAnyClientCert)
	require.ErrorContains(t, openError(t, requires, Options{}), "no X.509 proxy was found")

	require.NoError(t, os.WriteFile(path, user.Proxy(t, -time.Minute).WithKey(), 0o600))
	require.ErrorContains(t, openError(t, requires, Options{}), "expired")

	require.NoError(t, os.WriteFile(path, user.Proxy(t, time.Hour).WithKey(), 0o600))
	mustOpen(t, requires, Options{})
	mustOpen(t, start(tls.VerifyClientCertIfGiven), Options{}) // it rejects the proxy, and needs none
	require.ErrorContains(t, openError(t, start(tls.RequireAndVerifyClientCert), Options{}), "rejected the X.509 proxy")
}

func TestXrdcpFetchesWhatNeedsGSI(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for xrdcp is a shell script")
	}
	url := (&door{offer: "&P=gsi,v:1\x00"}).start(t) + "/f"
	require.ErrorContains(t, openError(t, url, Options{}), "needs XRootD's program xrdcp")

	dir := t.TempDir()
	t.Setenv("PATH", dir)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "xrdcp"), []byte("#!/bin/sh\nprintf %s \"$*\"\n"), 0o700))
	f := mustOpen(t, url, Options{})
	got, err := io.ReadAll(io.NewSectionReader(f, 0, f.Size()))
	require.NoError(t, err)
	assert.Equal(t, "--nopbar "+url+" -", string(got))
}

func TestLocalPath(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("a b.root", nil, 0o600))
	for name, want := range map[string]string{
		"file:x.root": "x.root", "file:/d/x.root": "/d/x.root", "file:///d/100%.root": "/d/100%.root",
		"FILE://localhost/x.root": "/x.root", "file:a%20b.root": "a b.root", "file": "file", "x.root": "x.root",
	} {
		assert.Equal(t, want, LocalPath(name))
		assert.False(t, IsURL(name), name)
	}
	assert.True(t, IsURL("file://elsewhere/x.root"))
}
