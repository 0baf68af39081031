package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/user"
	"strings"

	"go-hep.org/x/hep/xrootd/xrdfs"
	"go-hep.org/x/hep/xrootd/xrdproto/auth"
	"go-hep.org/x/hep/xrootd/xrdproto/login"
	xrdopen "go-hep.org/x/hep/xrootd/xrdproto/open"
	"go-hep.org/x/hep/xrootd/xrdproto/read"
	"go-hep.org/x/hep/xrootd/xrdproto/stat"
)

const xrootdPort = "1094"

// xrootdSource reads over connections that each have the file open and serve one request at a time.
type xrootdSource struct {
	user, path, query string
	route             route[xrootdServer]
	id                *identity
	idle              chan *xrootdFile
}

// xrootdServer is where to open a file, and what a redirect said to present there.
type xrootdServer struct {
	address, query, token string
	needsTLS              tlsReason
}

type xrootdFile struct {
	xrootdConn
	server xrootdServer
	handle xrdfs.FileHandle
	size   int64
	// isCached says that the server is a cache, which gives the time of its own copy. That moves as the copy fills.
	isCached bool
}

func newXRootDSource(l location, id *identity) *xrootdSource {
	address := net.JoinHostPort(l.server.Hostname(), cmp.Or(l.server.Port(), xrootdPort))
	return &xrootdSource{
		user:  cmp.Or(l.server.User.Username(), localUser()),
		path:  "/" + strings.TrimLeft(l.path, "/"),
		query: l.query,
		route: route[xrootdServer]{origin: xrootdServer{address: address, needsTLS: tlsReasonOf(l)}},
		id:    id,
		idle:  make(chan *xrootdFile, maxConnections),
	}
}

func localUser() string {
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return "nobody"
}

func (s *xrootdSource) close() {
	for {
		select {
		case file := <-s.idle:
			file.Close()
		default:
			return
		}
	}
}

func (s *xrootdSource) fetch(ctx context.Context, t *transfer) error {
	file, err := s.take(ctx)
	if err != nil {
		return err
	}
	t.progress()
	if err := s.read(ctx, file, t); err != nil {
		file.Close()
		s.close() // the idle connections may be dead too, and each would cost a retry
		return err
	}
	s.idle <- file
	return nil
}

// reread opens the file anew, because an open handle stays with a file that has been replaced.
func (s *xrootdSource) reread(ctx context.Context, head []byte) error {
	file, err := s.dial(ctx)
	if err != nil {
		return err
	}
	defer file.Close()
	reply, err := file.ask(ctx, &read.Request{Handle: file.handle, Length: int32(len(head))})
	if err == nil && copy(head, reply) < len(head) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// take returns an idle connection or a new one.
func (s *xrootdSource) take(ctx context.Context) (*xrootdFile, error) {
	select {
	case file := <-s.idle:
		return file, nil
	default:
		return s.dial(ctx)
	}
}

// dial opens the file over a new connection, following redirects.
func (s *xrootdSource) dial(ctx context.Context) (file *xrootdFile, err error) {
	err = s.route.follow(ctx, func(server xrootdServer) (xrootdServer, error) {
		for range maxRedirects + 1 {
			file, err = s.connect(ctx, server)
			next, ok := s.next(server, err)
			if !ok {
				return server, err
			}
			server = next
		}
		return server, errRedirects
	})
	return file, err
}

// next returns where a server's refusal leads, if it does: to another server, or to the same one under TLS.
//
// TLS is not offered before it is needed. Many servers would then insist on it, and an anonymous read would
// fail wherever the grid's certificate authorities are not installed.
func (s *xrootdSource) next(server xrootdServer, refusal error) (xrootdServer, bool) {
	if errors.As(refusal, new(tlsDemandError)) && server.needsTLS == "" {
		server.needsTLS = forServer
		return server, true
	}
	redirect, ok := errors.AsType[redirectError](refusal)
	to := redirect.to
	to.needsTLS = s.route.origin.needsTLS
	if server.needsTLS != "" && (to.token != "" || mayHoldCredential(to.query)) {
		to.needsTLS = cmp.Or(to.needsTLS, forRedirect)
	}
	return to, ok
}

func (s *xrootdSource) connect(ctx context.Context, server xrootdServer) (*xrootdFile, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", server.address)
	if err != nil {
		return nil, err
	}
	file, err := s.startSession(ctx, conn, server)
	if err != nil {
		conn.Close()
		return nil, err
	}
	return file, nil
}

func (s *xrootdSource) startSession(ctx context.Context, conn net.Conn, server xrootdServer) (*xrootdFile, error) {
	flags, err := xrootdConn{conn}.handshake(ctx, server.needsTLS != "")
	if flags&flagGoToTLS != 0 {
		server.needsTLS = cmp.Or(server.needsTLS, forServer)
	}
	if err == nil && server.needsTLS != "" {
		conn, err = startTLS(ctx, conn, server, flags)
	}
	if err != nil {
		return nil, err
	}
	file := &xrootdFile{xrootdConn: xrootdConn{conn}, server: server, isCached: flags&flagCache != 0}
	if err := s.login(ctx, file.xrootdConn, server.token); err != nil {
		return nil, err
	}
	return file, s.open(ctx, file, server.query)
}

func (s *xrootdSource) login(ctx context.Context, conn xrootdConn, token string) error {
	reply, err := conn.ask(ctx, login.NewRequest(s.user, token))
	if err != nil || len(reply) <= login.ResponseLength {
		return err
	}
	return s.authenticate(ctx, conn, string(reply[login.ResponseLength:]))
}

// authenticate tries the methods of an offer such as "&P=krb5,host/a@B&P=unix".
func (s *xrootdSource) authenticate(ctx context.Context, conn xrootdConn, offer string) (err error) {
	host, _ := os.Hostname()
	names := map[string]string{"unix": s.user, "host": host}
	var methods []string
	for _, entry := range strings.Split(strings.TrimRight(offer, "\x00"), "&P=")[1:] {
		method, _, _ := strings.Cut(entry, ",")
		methods = append(methods, method)
		if name, ok := names[method]; ok {
			request := &auth.Request{Type: [4]byte([]byte(method)), Credentials: method + "\x00" + name + "\x00"}
			_, err = conn.ask(ctx, request)
			if !isPermanent(err) {
				return err
			}
		}
	}
	if err == nil && len(methods) > 0 {
		return permanent("%w: the server requires authentication by %.60s", errors.ErrUnsupported, strings.Join(methods, " or "))
	}
	return err
}

func (s *xrootdSource) open(ctx context.Context, file *xrootdFile, redirectQuery string) error {
	path := s.path
	if query := strings.Trim(s.query+"&"+redirectQuery, "&"); query != "" {
		path += "?" + query
	}
	reply, err := file.ask(ctx, xrdopen.NewRequest(path, 0, xrdfs.OpenOptionsOpenRead|xrdfs.OpenOptionsReturnStatus))
	if err != nil {
		return err
	}
	const statusAt = 12 // after the handle and the compression
	if len(reply) < statusAt {
		return errMalformedReply
	}
	file.handle = xrdfs.FileHandle(reply)
	file.size, err = s.confirm(file, reply[statusAt:])
	return err
}

// confirm checks a file's status, "id size flags mtime", against the first one, and returns the size.
func (s *xrootdSource) confirm(file *xrootdFile, status []byte) (size int64, err error) {
	var id, modified string
	var flags xrdfs.StatFlags
	if _, err := fmt.Sscan(string(bytes.TrimRight(status, "\x00")), &id, &size, &flags, &modified); err != nil || size < 0 {
		return 0, errMalformedReply
	}
	if flags&xrdfs.StatIsDir != 0 {
		return 0, noFileError{errors.New("it is a directory")}
	}
	if file.isCached {
		modified = ""
	}
	return size, s.id.confirm(size, modified)
}

// read asks for the file's status along with the bytes, which shows a change at no extra round trip.
func (s *xrootdSource) read(ctx context.Context, file *xrootdFile, t *transfer) error {
	t.end = min(t.end, file.size)
	if t.at == t.end {
		return nil
	}
	var status shortReply
	err := file.exchange(ctx,
		call{request: &read.Request{Handle: file.handle, Offset: t.at, Length: int32(t.end - t.at)}, reply: t},
		call{request: &stat.Request{FileHandle: file.handle}, reply: &status, optional: true})
	if errors.As(err, new(redirectError)) {
		s.route.shortcut.Store(nil) // the retry opens the file anew, from the origin
	} else if encrypted, ok := s.next(file.server, err); ok {
		s.route.shortcut.Store(&encrypted) // this server demands TLS only for data
	}
	if err == nil && len(status) > 0 {
		_, err = s.confirm(file, status)
	}
	return err
}
