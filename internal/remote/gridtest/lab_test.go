//go:build linux

// Package gridtest converts through real XRootD and nginx servers. They run in namespaces that have only loopback.
package gridtest

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go-hep.org/x/hep/groot"
	"go-hep.org/x/hep/groot/rtree"

	"example.org/root2h5/internal/remote/remotetest"
	"example.org/root2h5/internal/testing/oracle"
)

// labVariable names the lab's directory, in the copy of the test that runs inside the namespaces.
const labVariable = "ROOT2H5_TEST_LAB"

// lab is a directory with the program, an input and credentials, in which servers run.
type lab struct {
	*testing.T
	dir string
}

// enterLab runs the calling test again inside new namespaces, and reports whether this is that second run.
// The end of the namespaces ends every server.
func enterLab(t *testing.T) (l lab, inside bool) {
	if dir := os.Getenv(labVariable); dir != "" {
		l = lab{t, dir}
		l.setUp()
		return l, true
	}
	oracle.Slow(t)
	dir, err := os.MkdirTemp("", "lab") //nolint:usetesting // the path of a server's socket has to be short
	require.NoError(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	oracle.Run(t, "go", "build", "-o", dir, "example.org/root2h5/cmd/root2h5")
	path := filepath.Dir(cmp.Or(os.Getenv("ROOT2H5_XROOTD"), "/usr/bin/xrootd")) + ":" + os.Getenv("PATH") + ":/usr/sbin"
	t.Log(oracle.Run(t, "env", "-i", "PATH="+path, "HOME="+dir, labVariable+"="+dir,
		"unshare", "--map-root-user", "--net", "--uts", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc",
		os.Args[0], "-test.v", "-test.parallel=16", "-test.timeout=70s", "-test.run="+runPattern(t)))
	return l, false
}

// runPattern keeps a choice of subtests.
func runPattern(t *testing.T) string {
	for _, arg := range os.Args {
		if pattern, ok := strings.CutPrefix(arg, "-test.run="); ok {
			return pattern
		}
	}
	return t.Name()
}

func (l lab) setUp() {
	l.write("hosts", "127.0.0.1 localhost\n10.9.0.1 a.test\n10.9.0.2 b.test\n")
	oracle.Run(l, "sh", "-ec", `ip link set lo up; ip addr add 10.9.0.1/32 dev lo; ip addr add 10.9.0.2/32 dev lo
		hostname localhost; mount --bind "$0" /etc/hosts`, l.path("hosts"))

	authority := remotetest.NewAuthority(l)
	l.write("ca/authority.pem", string(authority.PEM()))
	oracle.Run(l, "openssl", "rehash", l.path("ca"))
	l.write("host.pem", string(authority.Issue(l, "localhost", "a.test", "b.test").WithKey()))
	l.write("proxy.pem", string(authority.Issue(l, "physicist").Proxy(l, time.Hour).WithKey()))

	input, err := os.ReadFile(fixture)
	require.NoError(l, err)
	l.write("data/store/in.root", string(input))
	l.writeLargeInput("data/store/large.root")
}

// writeLargeInput writes 16 MB, which take several requests.
func (l lab) writeLargeInput(name string) {
	file, err := groot.Create(l.path(name))
	require.NoError(l, err)
	var values [100]float64
	tree, err := rtree.NewWriter(file, "Events", []rtree.WriteVar{{Name: "x", Value: &values}}, rtree.WithoutCompression())
	require.NoError(l, err)
	for entry := range 20_000 {
		values[entry%len(values)] = float64(entry)
		_, err = tree.Write()
		require.NoError(l, err)
	}
	require.NoError(l, tree.Close())
	require.NoError(l, file.Close())
}

func (l lab) path(name string) string { return filepath.Join(l.dir, name) }

func (l lab) write(name, text string) {
	require.NoError(l, os.MkdirAll(filepath.Dir(l.path(name)), 0o700))
	require.NoError(l, os.WriteFile(l.path(name), []byte(text), 0o600))
}

func (l lab) read(name string) string {
	text, _ := os.ReadFile(l.path(name))
	return string(text)
}

// start runs a server on a host of its own name, and not as root, which XRootD refuses. It returns a way to kill it.
func (l lab) start(host, log string, command ...string) (kill func()) {
	const script = `hostname "$0" && exec unshare --map-user=1 --map-group=1 "$@"`
	server := exec.CommandContext(l.Context(), "unshare", append([]string{"--uts", "sh", "-c", script, host}, command...)...)
	output, err := os.Create(l.path(log))
	require.NoError(l, err)
	defer output.Close()
	server.Stdout = output
	server.Stderr = output
	server.Dir = l.dir
	require.NoError(l, server.Start())
	kill = sync.OnceFunc(func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	})
	l.Cleanup(func() {
		kill()
		if text := l.read(log); l.Failed() {
			l.Logf("%s ends:\n%s", log, text[max(0, len(text)-2000):])
		}
	})
	return kill
}

// site is one XRootD server. LAB in its configuration stands for the lab's directory.
type site struct {
	port               int
	host, root, config string
}

func (l lab) xrootd(s site) (kill func()) {
	name := fmt.Sprint("s", s.port)
	config := fmt.Sprintf("all.export /store\nall.adminpath LAB\nall.pidpath LAB\noss.localroot LAB/%s\nif exec xrootd\nxrd.port %d\nfi\n%s\n",
		cmp.Or(s.root, "data"), s.port, s.config)
	l.write(name+".cfg", strings.ReplaceAll(config, "LAB", l.dir))
	require.NoError(l, os.MkdirAll(l.path(cmp.Or(s.root, "data")+"/store"), 0o700))
	host := cmp.Or(s.host, "localhost")
	// An xrootd that does not find its cmsd is slow to try again.
	if strings.Contains(s.config, "all.role") {
		l.start(host, name+".cmsd.log", "cmsd", "-I", "v4", "-n", name, "-c", l.path(name+".cfg"))
		l.awaitLog(name+".cmsd.log", "------ cmsd "+name)
	}
	kill = l.start(host, name+".log", "xrootd", "-I", "v4", "-n", name, "-c", l.path(name+".cfg"))
	l.awaitLog(name+".log", fmt.Sprintf(":%d initialization completed", s.port))
	return kill
}

func (l lab) awaitLog(log, text string) {
	require.Eventually(l, func() bool { return strings.Contains(l.read(log), text) }, 30*time.Second, 20*time.Millisecond, text)
}

func (l lab) nginx(port int, directives string) {
	name := fmt.Sprint("n", port)
	l.write(name+".cfg", strings.ReplaceAll(fmt.Sprintf(`daemon off; master_process off; pid LAB/%[1]s.pid; events {}
		http {
			access_log LAB/%[1]s.access; limit_conn_zone $server_port zone=all:1m;
			client_body_temp_path LAB; proxy_temp_path LAB; fastcgi_temp_path LAB; uwsgi_temp_path LAB; scgi_temp_path LAB;
			server { root LAB/data; ssl_certificate LAB/host.pem; ssl_certificate_key LAB/host.pem; %[2]s }
		}`, name, directives), "LAB", l.dir))
	l.start("localhost", name+".log", "nginx", "-e", "stderr", "-c", l.path(name+".cfg"))
	require.Eventually(l, func() bool { return l.read(name+".pid") != "" }, 30*time.Second, 20*time.Millisecond)
}

// run runs root2h5 with some more variables in its environment, and returns all that it prints.
func (l lab) run(environment []string, args ...string) (string, error) {
	command := exec.CommandContext(l.Context(), l.path("root2h5"), args...)
	command.Env = append(os.Environ(), "X509_CERT_DIR="+l.path("ca"), "X509_USER_PROXY="+l.path("absent"))
	command.Env = append(command.Env, environment...)
	out, err := command.CombinedOutput()
	return string(out), err
}

// converts requires that a URL gives the values of the local input.
func (l lab) converts(url string, environment ...string) {
	l.Helper()
	output := filepath.Join(l.TempDir(), "out.h5")
	printed, err := l.run(environment, "convert", url, "-o", output)
	require.NoError(l, err, printed)
	local := "data/store/in.root"
	if strings.HasSuffix(url, "large.root") {
		local = "data/store/large.root"
	}
	printed, err = l.run(nil, "verify", l.path(local), output)
	require.NoError(l, err, printed)
}

func (l lab) refuses(url, message string, environment ...string) {
	l.Helper()
	printed, err := l.run(environment, "convert", url, "-o", filepath.Join(l.TempDir(), "out.h5"))
	require.Error(l, err, printed)
	require.Contains(l, printed, message)
	require.NotContains(l, printed, token)
}

// tap forwards a port, and records what clients send, as anyone on the network would see it.
type tap struct {
	mu   sync.Mutex // guards sent
	sent bytes.Buffer
}

func (t *tap) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.sent.Write(p)
}

func (t *tap) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.sent.String()
}

// forward passes connections from one port on to another.
func (l lab) forward(from, to int, sent io.Writer) {
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", from))
	require.NoError(l, err)
	l.Cleanup(func() { listener.Close() })
	relay := func(client net.Conn) {
		defer client.Close()
		server, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", to))
		if err != nil {
			return
		}
		go func() {
			_, _ = io.Copy(server, io.TeeReader(client, sent))
			server.Close()
		}()
		_, _ = io.Copy(client, server)
	}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go relay(client)
		}
	}()
}
