//go:build linux

package gridtest

import (
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/internal/remote"
)

const (
	fixture = "../../../testdata/leaves_none.root"
	// token has the form of a JSON Web Token.
	token     = "eyJ0eXAiOiJKV1QiLCJhbGciOiJub25lIn0.eyJzdWIiOiJwaHlzaWNpc3QifQ.c2lnbmF0dXJl"
	withToken = "BEARER_TOKEN=" + token

	tlsConfig      = "xrd.tls LAB/host.pem LAB/host.pem\nxrd.tlsca certdir LAB/ca\n"
	securityConfig = "xrootd.seclib libXrdSec.so\n"
	ztnConfig      = "sec.protocol ztn -tokenlib none\n"
	gsiConfig      = "sec.protocol gsi -certdir:LAB/ca -cert:LAB/host.crt -key:LAB/host.key -crl:0 -gmapopt:0 -vomsat:0\n"
)

func TestRealServers(t *testing.T) {
	l, inside := enterLab(t)
	if !inside {
		return
	}
	for name, scenario := range map[string]func(lab){
		"TLS":            overTLS,
		"token":          withZTN,
		"plain":          nothingSecretInClearText,
		"proxy":          withProxyCertificate,
		"GSI":            withGSI,
		"cache":          throughColdCache,
		"staging":        afterStaging,
		"throttled":      throughThrottle,
		"missingReplica": withOneReplicaMissing,
		"killedReplica":  withOneReplicaKilled,
		"nginxToken":     withTokenOverHTTPS,
		"nginxLimit":     withTwoConnections,
		"nginxBasic":     withBasicAfterRedirect,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scenario(lab{t, l.dir})
		})
	}
}

func overTLS(l lab) {
	l.xrootd(site{port: 2100, config: tlsConfig + "xrootd.tls all"})
	l.converts("roots://localhost:2100//store/in.root")
	l.converts("root://localhost:2100//store/in.root")
	l.refuses("root://localhost:2100//store/in.root", "X509_CERT_DIR", "X509_CERT_DIR="+l.TempDir())
}

func withZTN(l lab) {
	l.xrootd(site{port: 2110, config: tlsConfig + securityConfig + ztnConfig})
	var wire tap
	l.forward(2111, 2110, &wire)
	const url = "root://localhost:2111//store/in.root"
	l.converts(url, withToken)
	l.write("token", token+"\n")
	l.converts(url+"?authz="+token, "BEARER_TOKEN_FILE="+l.path("token"))
	l.refuses(url, "no bearer token was found")
	assert.NotEmpty(l, wire.String())
	assert.NotContains(l, wire.String(), token)
}

// nothingSecretInClearText offers a client that has every credential the chance to send one without TLS.
func nothingSecretInClearText(l lab) {
	l.write("nobody.db", "u nobody /store rl\n")
	l.xrootd(site{port: 2120, config: "xrd.protocol http:2120 libXrdHttp.so"})
	l.xrootd(site{port: 2121, config: "xrd.protocol http:2121 libXrdHttp.so\nofs.authorize\nacc.authdb LAB/nobody.db"})
	l.nginx(2122, "listen 127.0.0.1:2122 ssl; if ($http_authorization = '') { return 401; } return 302 http://localhost:2126$uri;")
	var wire tap
	l.forward(2125, 2120, &wire)
	l.forward(2126, 2121, &wire)
	credentials := []string{withToken, "X509_USER_PROXY=" + l.path("proxy.pem")}
	l.converts("root://localhost:2125//store/in.root", credentials...)
	l.converts("dav://localhost:2125/store/in.root", credentials...)
	l.refuses("root://localhost:2125//store/in.root?authz="+token, "does not offer TLS", credentials...)
	l.refuses("root://localhost:2126//store/in.root", "3010", credentials...)
	l.refuses("http://localhost:2126/store/in.root", "only over https", credentials...)
	l.refuses("https://localhost:2122/store/in.root", "only over https", credentials...)
	assert.Contains(l, wire.String(), "/store/in.root")
	assert.NotContains(l, wire.String(), token)
	assert.NotContains(l, wire.String(), "physicist")
}

func withProxyCertificate(l lab) {
	l.write("gridmap", `"/O=Test/CN=physicist" alice`+"\n")
	l.write("alice.db", "u alice /store rl\n")
	l.xrootd(site{port: 2130, config: tlsConfig +
		"xrd.protocol http:2130 libXrdHttp.so\nhttp.gridmap LAB/gridmap\nofs.authorize\nacc.authdb LAB/alice.db"})
	l.converts("davs://localhost:2130/store/in.root", "X509_USER_PROXY="+l.path("proxy.pem"))
	l.refuses("davs://localhost:2130/store/in.root", "no X.509 proxy was found")

	// nginx asks for a certificate, needs none, and does not understand a proxy.
	l.nginx(2131, "listen 127.0.0.1:2131 ssl; ssl_verify_client optional; ssl_client_certificate LAB/ca/authority.pem;")
	l.converts("https://localhost:2131/store/in.root", "X509_USER_PROXY="+l.path("proxy.pem"))
}

func withGSI(l lab) {
	certificate, key, _ := strings.Cut(l.read("host.pem"), "-----BEGIN RSA")
	l.write("host.crt", certificate)
	l.write("host.key", "-----BEGIN RSA"+key)
	proxy := "X509_USER_PROXY=" + l.path("proxy.pem")
	l.xrootd(site{port: 2140, config: securityConfig + gsiConfig})
	l.converts("root://localhost:2140//store/in.root", proxy)
	l.refuses("root://localhost:2140//store/in.root", "xrdcp, which is not on PATH", proxy, "PATH=")
	l.refuses("root://localhost:2140//store/in.root", "xrdcp failed")
	l.refuses("root://localhost:2140//store/absent.root", "3011", proxy)

	l.xrootd(site{port: 2141, config: tlsConfig + securityConfig + gsiConfig + ztnConfig})
	l.converts("root://localhost:2141//store/in.root", withToken, "PATH=")
	l.converts("root://localhost:2141//store/in.root", proxy)

	l.xrootd(site{port: 2142, config: securityConfig + "sec.protocol unix\nsec.level all standard force"})
	l.converts("root://localhost:2142//store/in.root")
}

func throughColdCache(l lab) {
	l.xrootd(site{port: 2150})
	l.xrootd(site{port: 2151, root: "cache", config: "ofs.osslib libXrdPss.so\npss.cachelib libXrdPfc.so\npss.origin localhost:2150\n" +
		"pfc.diskusage 0.98 0.99"})
	l.converts("root://localhost:2151//store/large.root")
	assert.FileExists(l, l.path("cache/store/large.root.cinfo"))
}

func afterStaging(l lab) {
	l.write("stage.sh", fmt.Sprintf("#!/bin/sh\nsleep 3; cp %s $2.part; mv $2.part $2\n", l.path("data/store/in.root")))
	require.NoError(l, os.Chmod(l.path("stage.sh"), 0o700))
	l.xrootd(site{port: 2160, root: "tape", config: "all.export /store stage nodread nocheck\noss.stagecmd sync LAB/stage.sh\noss.xfr 2 1g 1"})
	_, err := remote.Open(l.Context(), "root://localhost:2160//store/other.root", remote.Options{Timeout: time.Second})
	require.ErrorContains(l, err, "gave up after 1s")
	l.converts("root://localhost:2160//store/in.root")
}

func throughThrottle(l lab) {
	l.xrootd(site{port: 2170, config: "xrootd.fslib throttle default\nthrottle.max_open_files 2"})
	l.converts("root://localhost:2170//store/large.root")
}

// replicas starts a redirector on a port, and two servers. Each has the input, with a time of its own.
func (l lab) replicas(port int, config string) (kill map[string]func()) {
	l.xrootd(site{port: port, config: fmt.Sprintf("all.role manager\nall.manager localhost:%d\ncms.delay startup 1 servers 1 lookup 1\n"+
		"if exec xrootd\nxrd.protocol http:%d libXrdHttp.so\nfi", port+5, port)})
	kill = map[string]func(){}
	for i, host := range []string{"a.test", "b.test"} {
		root := fmt.Sprint(host, port)
		l.write(root+"/store/in.root", l.read("data/store/in.root"))
		l.write(root+"/store/large.root", l.read("data/store/large.root"))
		require.NoError(l, os.Chtimes(l.path(root+"/store/large.root"), time.Time{}, time.Unix(1e9+int64(i), 0)))
		kill[host] = l.xrootd(site{port: port + 1 + i, host: host, root: root, config: fmt.Sprintf(
			"all.role server\nall.manager %s:%d\ncms.space min 1m 2m\nxrootd.trace fsio\n"+
				"if exec xrootd\nxrd.protocol http:%d libXrdHttp.so\nfi\n%s", host, port+5, port+1+i, config)})
		l.awaitLog(fmt.Sprint("s", port, ".cmsd.log"), fmt.Sprintf("%s:%d logged in", host, port+1+i))
	}
	return kill
}

func withOneReplicaMissing(l lab) {
	l.replicas(2180, "")
	const url = "root://localhost:2180//store/in.root"
	for _, url := range []string{url, "http://localhost:2180/store/in.root"} {
		l.write("a.test2180/store/in.root", l.read("data/store/in.root"))
		l.converts(url) // now the redirector believes that both have the file
		require.NoError(l, os.Remove(l.path("a.test2180/store/in.root")))
		l.converts(url)
		l.converts(url)
	}
	require.NoError(l, os.Remove(l.path("b.test2180/store/in.root")))
	_, err := remote.Open(l.Context(), url, remote.Options{Timeout: 20 * time.Second})
	require.ErrorIs(l, err, os.ErrNotExist)
}

func withOneReplicaKilled(l lab) {
	kill := l.replicas(2190, "xrootd.fslib throttle default\nthrottle.throttle data 8m")
	hosts := map[string]string{"a.test": "s2191.log", "b.test": "s2192.log"}
	var killed atomic.Bool
	go func() {
		for l.Context().Err() == nil {
			for host, log := range hosts {
				if strings.Contains(l.read(log), "@32768") { // the first baskets are being read
					killed.Store(true)
					kill[host]()
					return
				}
			}
			time.Sleep(time.Millisecond)
		}
	}()
	l.converts("root://localhost:2190//store/large.root")
	assert.True(l, killed.Load())
	for _, log := range hosts {
		assert.Contains(l, l.read(log), " read ")
	}
}

func withTokenOverHTTPS(l lab) {
	l.nginx(2200, "listen 127.0.0.1:2200 ssl; add_header WWW-Authenticate Bearer always;"+
		"if ($http_authorization != 'Bearer "+token+"') { return 401; }")
	l.converts("davs://localhost:2200/store/in.root", withToken)
	l.refuses("davs://localhost:2200/store/in.root", "did not accept the bearer token", "BEARER_TOKEN=another")
}

func withTwoConnections(l lab) {
	l.nginx(2210, "listen 127.0.0.1:2210; limit_conn all 2; limit_rate 4m;")
	l.converts("http://localhost:2210/store/large.root")
	assert.Contains(l, l.read("n2210.access"), `" 503 `)
}

func withBasicAfterRedirect(l lab) {
	l.write("passwords", "me:{PLAIN}password\n")
	l.nginx(2220, "listen 127.0.0.1:2220; auth_basic store; auth_basic_user_file LAB/passwords;"+
		"location /old { return 302 http://localhost:2220/store/in.root; }")
	l.converts("http://me:password@localhost:2220/old")
}
