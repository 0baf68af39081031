package remote

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go-hep.org/x/hep/xrootd"
	"go-hep.org/x/hep/xrootd/xrdfs"
	"go-hep.org/x/hep/xrootd/xrdproto"
	"go-hep.org/x/hep/xrootd/xrdproto/login"
	xrdopen "go-hep.org/x/hep/xrootd/xrdproto/open"
	"go-hep.org/x/hep/xrootd/xrdproto/protocol"
	"go-hep.org/x/hep/xrootd/xrdproto/read"

	"example.org/root2h5/internal/remote/remotetest"
)

func addressOf(base string) string { return strings.Trim(strings.TrimPrefix(base, "root:"), "/") }

// startProxy passes on limit bytes of each connection's replies. Then it calls atLimit and hangs up.
func startProxy(t *testing.T, base string, limit int64, atLimit func()) (url string, passed *atomic.Int64) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	passed = new(atomic.Int64)
	relay := func(client net.Conn) {
		defer client.Close()
		server, err := net.Dial("tcp", addressOf(base))
		if err != nil {
			return
		}
		go func() {
			_, _ = io.Copy(server, client)
			server.Close()
		}()
		n, err := io.CopyN(client, server, limit)
		passed.Add(n)
		if err == nil {
			atLimit()
		}
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go relay(client)
		}
	}()
	return "root://" + listener.Addr().String() + "//f", passed
}

func TestXRootDReconnectsAndResumes(t *testing.T) {
	base := remotetest.ServeXRootD(t, contentDir(t))
	for name, atLimit := range map[string]func(){"dropped": func() {}, "stalled": func() { <-t.Context().Done() }} {
		t.Run(name, func(t *testing.T) {
			url, passed := startProxy(t, base, 1_500_000, atLimit)
			f := mustOpen(t, url, Options{StallTimeout: impatient.StallTimeout})
			f.Prefetch(everything())
			checkExtents(t, f, everything()...)
			assert.Greater(t, passed.Load(), int64(1_500_000))
			assert.Less(t, passed.Load(), int64(len(content)+20_000))
		})
	}
}

func TestXRootDGivesUp(t *testing.T) {
	base := remotetest.ServeXRootD(t, contentDir(t))
	for _, limit := range []int64{0, 5, 20, 50, 1000} {
		url, _ := startProxy(t, base, limit, func() {})
		_, err := Open(t.Context(), url, Options{Retries: -1})
		require.Error(t, err, limit)
	}
	ctx, cancel := context.WithCancel(t.Context())
	url, _ := startProxy(t, base, 1000, func() {
		cancel()
		<-t.Context().Done()
	})
	_, err := Open(ctx, url, Options{StallTimeout: time.Hour})
	require.ErrorIs(t, err, context.Canceled)
}

func TestXRootDNoticesAChange(t *testing.T) {
	dir := contentDir(t)
	f := mustOpen(t, remotetest.ServeXRootD(t, dir)+"/f", Options{})
	require.NoError(t, os.Chtimes(filepath.Join(dir, "f"), time.Time{}, time.Unix(1e9, 0)))
	require.NoError(t, readByte(f, readBlock))
	require.NoError(t, f.CheckUnchanged())
	require.NoError(t, os.WriteFile(filepath.Join(dir, "f"), slices.Concat(content[1:], content[:1]), 0o600))
	require.ErrorContains(t, readByte(f, 2*readBlock), "changed")
}

// door answers each login with an offer of authentication, and each open with a number and a text.
type door struct {
	xrootd.Handler
	offer    string
	status   xrdproto.ResponseStatus
	number   int
	text     string
	path     atomic.Value // of the first open
	lastPath atomic.Value
}

func (d *door) start(t *testing.T) string {
	d.Handler = xrootd.Default()
	return remotetest.ServeXRootDHandler(t, d)
}

func (d *door) Login([16]byte, *login.Request) (xrdproto.Marshaler, xrdproto.ResponseStatus) {
	return login.Response{SecurityInformation: []byte(d.offer)}, xrdproto.Ok
}

func (d *door) Open(_ [16]byte, request *xrdopen.Request) (xrdproto.Marshaler, xrdproto.ResponseStatus) {
	d.path.CompareAndSwap(nil, request.Path)
	d.lastPath.Store(request.Path)
	return read.Response{Data: append(binary.BigEndian.AppendUint32(nil, uint32(d.number)), d.text...)}, d.status
}

func redirectTo(t *testing.T, base, query string) *door {
	address, err := net.ResolveTCPAddr("tcp", addressOf(base))
	require.NoError(t, err)
	return &door{status: xrdproto.Redirect, number: address.Port, text: "127.0.0.1" + query}
}

func TestXRootDRedirect(t *testing.T) {
	f := mustOpen(t, redirectTo(t, remotetest.ServeXRootD(t, contentDir(t)), "").start(t)+"/f", Options{})
	checkExtents(t, f, everything()...)

	last := &door{status: xrdproto.Error, number: int(xrdproto.NotFound)}
	_, err := Open(t.Context(), redirectTo(t, last.start(t), "?b=2").start(t)+"/f?tried=a", Options{})
	require.ErrorIs(t, err, fs.ErrNotExist)
	assert.Equal(t, "/f?tried=a&b=2", last.path.Load())
	assert.Equal(t, "/f?b=2&tried=a,127.0.0.1&triedrc=enoent", last.lastPath.Load())
}

func TestXRootDRefusal(t *testing.T) {
	for message, c := range map[string]struct {
		door *door
		kind error
	}{
		"error 3010: bad ... for /f":    {&door{status: xrdproto.Error, number: 3010, text: "bad " + secret + "\nfor /f?x=y\x00"}, fs.ErrPermission},
		"wait 0 s; gave up after 10ms":  {&door{status: xrdproto.Wait}, nil},
		"another protocol":              {&door{status: xrdproto.Redirect, number: -1, text: "x"}, errors.ErrUnsupported},
		"authentication by krb5 or gsi": {&door{offer: "&P=krb5,a/b@C&P=gsi,v:1\x00"}, errors.ErrUnsupported},
		"not valid XRootD":              {&door{status: xrdproto.Ok}, nil},
	} {
		_, err := Open(t.Context(), c.door.start(t)+"/f?svcClass="+secret, Options{Retries: 1, Timeout: 10 * time.Millisecond})
		require.ErrorContains(t, err, message)
		assert.Equal(t, c.kind, errors.Unwrap(errors.Unwrap(err)))
		assertPublic(t, err)
	}
}

func frame(stream uint16, status xrdproto.ResponseStatus, body string) []byte {
	b := binary.BigEndian.AppendUint16(nil, stream)
	b = binary.BigEndian.AppendUint16(b, uint16(status))
	return append(binary.BigEndian.AppendUint32(b, uint32(len(body))), body...)
}

// recording is a connection whose replies are fixed.
type recording struct{ io.Reader }

func (recording) Write(p []byte) (int, error) { return len(p), nil }
func (recording) Close() error                { return nil }

func replay(ctx context.Context, replies []byte) (first, second shortReply, err error) {
	err = xrootdConn{recording{bytes.NewReader(replies)}}.exchange(ctx,
		call{request: new(read.Request), reply: &first},
		call{request: new(read.Request), reply: &second, optional: true})
	return first, second, err
}

var tangledReplies = slices.Concat(
	frame(1, statusDeferred, "\x00\x00\x00\x05"),
	frame(0, statusAttention, "\x00\x00\x13\x8aa notice"),
	frame(0, statusAttention, "\x00\x00\x13\x90\x00\x00\x00\x00"+string(frame(1, xrdproto.OkSoFar, "ab"))),
	frame(2, xrdproto.Error, "\x00\x00\x0b\xc5unsupported\x00"),
	frame(1, xrdproto.Ok, "c"),
)

func TestDeferredAndPartialReplies(t *testing.T) {
	first, second, err := replay(t.Context(), tangledReplies)
	require.NoError(t, err)
	assert.Equal(t, "abc", string(first))
	assert.Empty(t, second)
	for n := range tangledReplies {
		_, _, err := replay(t.Context(), tangledReplies[:n])
		require.Error(t, err, n)
	}
}

func FuzzXRootDReplies(f *testing.F) {
	f.Add(tangledReplies)
	f.Add(frame(1, xrdproto.Redirect, "\x00\x00\x00\x01host?a?b"))
	f.Fuzz(func(t *testing.T, replies []byte) {
		first, second, _ := replay(t.Context(), replies)
		assert.LessOrEqual(t, len(first)+len(second), len(replies))
	})
}

// firstHandles is a server for one connection. It gives the file the handle 0, as XRootD does, and notes the reads.
type firstHandles struct {
	xrootd.Handler
	handle xrdfs.FileHandle
	isOpen chan struct{}
	mu     sync.Mutex
	reads  []Extent
}

func (s *firstHandles) Protocol([16]byte, *protocol.Request) (xrdproto.Marshaler, xrdproto.ResponseStatus) {
	return &protocol.Response{Flags: protocol.IsServer}, xrdproto.Ok
}

func (s *firstHandles) Open(session [16]byte, request *xrdopen.Request) (xrdproto.Marshaler, xrdproto.ResponseStatus) {
	reply, status := s.Handler.Open(session, request)
	opened := reply.(xrdopen.Response)
	s.handle = opened.FileHandle
	close(s.isOpen)
	opened.FileHandle = xrdfs.FileHandle{}
	return opened, status
}

func (s *firstHandles) Read(session [16]byte, request *read.Request) (xrdproto.Marshaler, xrdproto.ResponseStatus) {
	<-s.isOpen // go-hep's server takes requests in any order, and XRootD in the order of their arrival
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reads = append(s.reads, Extent{request.Offset, int64(request.Length)})
	request.Handle = s.handle
	return s.Handler.Read(session, request)
}

func TestHeadComesWithTheOpen(t *testing.T) {
	server := &firstHandles{Handler: xrootd.NewFSHandler(contentDir(t)), isOpen: make(chan struct{})}
	next := Extent{31 * readBlock, readBlock}
	f := mustOpen(t, remotetest.ServeXRootDHandler(t, server)+"/f", Options{ReadsNext: func([]byte, int64) int64 { return next.At }})
	server.mu.Lock()
	reads := slices.DeleteFunc(slices.Clone(server.reads), func(e Extent) bool { return e.Size == sampleSize })
	server.mu.Unlock()
	tail := endsOf(int64(len(content)))[1]
	assert.ElementsMatch(t, []Extent{{0, readBlock}, next, {tail.at, tail.size()}}, reads)
	checkExtents(t, f, Extent{0, readBlock}, next)
}
