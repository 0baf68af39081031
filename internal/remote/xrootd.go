package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os/user"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"go-hep.org/x/hep/xrootd/xrdfs"
	xrdopen "go-hep.org/x/hep/xrootd/xrdproto/open"
	"go-hep.org/x/hep/xrootd/xrdproto/read"
	"go-hep.org/x/hep/xrootd/xrdproto/stat"
)

const (
	xrootdPort = "1094"
	// maxXRootDRanges is how many reads are sent at once. They fit a socket's buffer, so sending never waits for reading.
	maxXRootDRanges = 1000
)

// xrootdSource reads over connections that each have the file open and serve one request at a time.
type xrootdSource struct {
	user, path, query string
	route             route[xrootdServer]
	credentials       *credentials
	id                *identity
	idle              chan *xrootdFile
	// confirmed is when the latest read found that the path still leads to the open file. It is nil if that read did not.
	confirmed atomic.Pointer[time.Time]
	// askedForHead is set once an open has been sent together with a read. A retry then opens in the plain way.
	askedForHead atomic.Bool
}

// xrootdServer is where to open a file, and what a redirect said to present there.
type xrootdServer struct {
	address, query, token string
	needsTLS              tlsReason
}

func (s xrootdServer) server() string { return s.address }

// xrootdFile is the file as one connection has it open.
type xrootdFile struct {
	xrootdConn
	server xrootdServer
	handle xrdfs.FileHandle
	status fileStatus
	// head is nil unless the head of the file came with the answer to kXR_open.
	head []byte
}

// fileStatus is the start of the answer to kXR_stat.
type fileStatus struct {
	inode    string
	size     int64
	flags    xrdfs.StatFlags
	modified string
}

func parseStatus(text []byte) (s fileStatus, err error) {
	_, err = fmt.Sscan(string(bytes.TrimRight(text, "\x00")), &s.inode, &s.size, &s.flags, &s.modified)
	if err != nil || s.size < 0 {
		return s, errMalformedReply
	}
	return s, nil
}

func newXRootDSource(l location, c *credentials, id *identity) *xrootdSource {
	s := &xrootdSource{
		user:        cmp.Or(l.server.User.Username(), localUser()),
		path:        "/" + strings.TrimLeft(l.path, "/"),
		query:       l.query,
		credentials: c,
		id:          id,
		idle:        make(chan *xrootdFile, maxConnections),
	}
	address := net.JoinHostPort(l.server.Hostname(), cmp.Or(l.server.Port(), xrootdPort))
	s.route.origin = xrootdServer{address: address, needsTLS: tlsReasonOf(l)}
	return s
}

func localUser() string {
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return "nobody"
}

// url returns the file's address for xrdcp. The scheme makes xrdcp keep a token in the query under TLS too.
func (s *xrootdSource) url() string {
	server := url.URL{Scheme: "root", Host: s.route.origin.address}
	if s.route.origin.needsTLS != "" {
		server.Scheme = "roots"
	}
	if s.user != localUser() {
		server.User = url.User(s.user)
	}
	return withQuery(server.String()+"/"+s.path, s.query)
}

func (s *xrootdSource) maxRanges() int { return maxXRootDRanges }

func (s *xrootdSource) close() {
	for file := s.takeIdle(); file != nil; file = s.takeIdle() {
		file.Close()
	}
}

// takeIdle returns nil if no connection is idle.
func (s *xrootdSource) takeIdle() *xrootdFile {
	select {
	case file := <-s.idle:
		return file
	default:
		return nil
	}
}

func (s *xrootdSource) putIdle(file *xrootdFile) {
	select {
	case s.idle <- file:
	default:
		file.Close()
	}
}

func (s *xrootdSource) open(ctx context.Context) (head []byte, err error) {
	file, err := s.dial(ctx)
	if err != nil {
		return nil, err
	}
	s.putIdle(file)
	return file.head, nil
}

func (s *xrootdSource) fetch(ctx context.Context, transfers []*transfer) (err error) {
	file := s.takeIdle()
	wasIdle := file != nil
	if !wasIdle {
		file, err = s.dial(ctx)
		if err != nil {
			return err
		}
	}
	watchdogOf(ctx).noteProgress()
	before := missingBytes(transfers)
	err = s.read(ctx, file, transfers)
	if err == nil {
		s.putIdle(file)
		return nil
	}
	file.Close()
	s.close() // the idle connections may be dead too, and each would cost a retry
	if wasIdle && isHangUp(err) && ctx.Err() == nil && missingBytes(transfers) == before {
		return err // servers close connections that are idle, so this says nothing against the replica
	}
	return s.reroute(file.server, err)
}

// reroute chooses the server for the retry of a read that has failed, and returns the error for that read.
func (s *xrootdSource) reroute(server xrootdServer, failure error) error {
	next, isReferral := s.next(server, failure)
	switch {
	case errors.As(failure, new(redirectError)):
		s.route.setShortcut(s.route.origin)
	case isReferral:
		s.route.setShortcut(next) // this server demands TLS only for data
	case anotherReplicaMayHelp(failure):
		isReplica := s.route.fail(server, failure)
		if isReplica && isPermanent(failure) {
			return errors.New(failure.Error()) // it is permanent only for this replica
		}
	}
	return failure
}

// read asks for the samples and the file's size along with the bytes, which shows a change at no extra round trip.
// After the bytes it asks all that recheck would.
func (s *xrootdSource) read(ctx context.Context, file *xrootdFile, transfers []*transfer) error {
	var reply, byPath shortReply
	checks := s.id.checks(ctx)
	calls := file.reads(slices.Concat(checks, transfers, s.id.checks(ctx)))
	calls = append(calls, call{request: &stat.Request{FileHandle: file.handle}, reply: &reply, optional: true}, s.statByPath(file, &byPath))
	err := file.exchange(ctx, calls...)
	s.confirmed.Store(nil)
	if err != nil || len(reply) == 0 {
		return err
	}
	if len(checks) > 0 && file.isDescribedBy(byPath) {
		s.confirmed.Store(new(time.Now()))
	}
	status, err := parseStatus(reply)
	if err != nil {
		return err
	}
	return s.id.confirm(status.size, "")
}

func (s *xrootdSource) statByPath(file *xrootdFile, reply *shortReply) call {
	return call{request: &stat.Request{Path: s.pathAt(file.server, tried{})}, reply: reply, optional: true}
}

// isDescribedBy leaves out the flags of an answer to kXR_stat, which depend on whether it was asked by path or by handle.
func (f *xrootdFile) isDescribedBy(reply shortReply) bool {
	status, err := parseStatus(reply)
	status.flags = f.status.flags
	return err == nil && status == f.status
}

func (f *xrootdFile) reads(transfers []*transfer) []call {
	calls := make([]call, len(transfers))
	for i, t := range transfers {
		calls[i] = call{request: &read.Request{Handle: f.handle, Offset: t.at, Length: int32(t.size())}, reply: t}
	}
	return calls
}

// recheck opens the file anew if the path may lead to another file by now, since a handle stays with a replaced file.
func (s *xrootdSource) recheck(ctx context.Context) error {
	// The latest read asked the same after its last byte. Unless the job has worked on for long, that saves a round trip.
	if confirmed := s.confirmed.Swap(nil); confirmed != nil && time.Since(*confirmed) < time.Second {
		return nil
	}
	if file := s.takeIdle(); file != nil {
		var reply shortReply
		err := file.exchange(ctx, append(file.reads(s.id.checks(ctx)), s.statByPath(file, &reply))...)
		if err == nil && file.isDescribedBy(reply) {
			s.putIdle(file)
			return nil
		}
		file.Close()
		if errors.Is(err, errChanged) {
			return err
		}
	}
	file, err := s.dial(ctx)
	if err != nil {
		return err
	}
	if err := s.read(ctx, file, nil); err != nil {
		file.Close()
		return err
	}
	s.putIdle(file)
	return nil
}

// dial opens the file over a new connection, following redirects.
func (s *xrootdSource) dial(ctx context.Context) (file *xrootdFile, err error) {
	err = s.route.follow(ctx, func(server xrootdServer, avoid tried) (xrootdServer, error) {
		for range maxRedirects + 1 {
			file, err = s.connect(ctx, server, avoid)
			next, ok := s.next(server, err)
			if !ok {
				return server, err
			}
			watchdogOf(ctx).noteProgress()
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

func (s *xrootdSource) connect(ctx context.Context, server xrootdServer, avoid tried) (*xrootdFile, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", server.address)
	if err != nil {
		return nil, err
	}
	session := &xrootdSession{source: s, server: server}
	var file *xrootdFile
	err = session.start(ctx, conn)
	if err == nil {
		file, err = s.openOn(ctx, session, avoid)
	}
	if err != nil {
		conn.Close()
		return nil, session.explain(err)
	}
	return file, nil
}

// pathAt returns the path with the query that a server is to get.
func (s *xrootdSource) pathAt(server xrootdServer, avoid tried) string {
	return withQuery(s.path, avoid.addTo(strings.Trim(s.query+"&"+server.query, "&")))
}

func (s *xrootdSource) openOn(ctx context.Context, session *xrootdSession, avoid tried) (*xrootdFile, error) {
	options := xrdfs.OpenOptionsOpenRead | xrdfs.OpenOptionsReturnStatus
	if avoid.refresh {
		options |= xrdfs.OpenOptionsRefresh
	}
	var reply, head shortReply
	calls := []call{{request: xrdopen.NewRequest(s.pathAt(session.server, avoid), 0, options), reply: &reply}}
	// A data server gives this handle to the first file of a connection. If it gives another, the read is just refused.
	var firstHandle xrdfs.FileHandle
	if session.flags&(flagServer|flagManager) == flagServer && !s.askedForHead.Swap(true) {
		calls = append(calls, call{request: &read.Request{Handle: firstHandle, Length: readBlock}, reply: &head, optional: true})
	}
	if err := session.exchange(ctx, calls...); err != nil {
		return nil, err
	}
	const statusAt = 12 // after the handle and the compression
	if len(reply) < statusAt {
		return nil, errMalformedReply
	}
	status, err := parseStatus(reply[statusAt:])
	if err != nil {
		return nil, err
	}
	if status.flags&xrdfs.StatIsDir != 0 {
		return nil, noFileError{errors.New("it is a directory")}
	}
	stamp := status.modified
	if session.flags&flagCache != 0 {
		stamp = "" // a cache gives the time of its own copy, which moves as the copy fills
	}
	file := &xrootdFile{xrootdConn: session.xrootdConn, server: session.server, handle: xrdfs.FileHandle(reply), status: status}
	if file.handle == firstHandle && int64(len(head)) == min(readBlock, status.size) {
		file.head = head
	}
	return file, s.id.confirm(status.size, stamp)
}
