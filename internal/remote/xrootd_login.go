package remote

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"slices"
	"strings"

	"go-hep.org/x/hep/xrootd/xrdproto/auth"
	"go-hep.org/x/hep/xrootd/xrdproto/login"
)

// xrootdSession takes a new connection through the handshake, TLS, the login and the authentication.
type xrootdSession struct {
	xrootdConn
	source *xrootdSource
	server xrootdServer
	flags  uint32   // of the answer to kXR_protocol
	offer  []string // the methods of authentication that the server takes, in its order of preference
	// tokenProblem says why the server got no token, although it takes one.
	tokenProblem error
}

var errNoMethod = errors.New("no method of authentication fits")

// xrdcpMethods are the methods of authentication that xrdcp has and this package lacks.
var xrdcpMethods = []string{"gsi", "krb5", "sss"}

func (s *xrootdSession) start(ctx context.Context, conn net.Conn) error {
	var reply shortReply
	logIn := call{request: login.NewRequest(s.source.user, s.server.token), reply: &reply}
	var err error
	if s.isEncrypted() || s.server.token != "" {
		err = s.logInAfterHandshake(ctx, conn, logIn)
	} else {
		// This login holds no secret, so it need not wait to hear whether the server demands TLS.
		s.xrootdConn = xrootdConn{conn}
		s.flags, err = s.handshake(ctx, false, logIn)
		if s.flags&flagGoToTLS != 0 {
			return tlsDemandError{errors.New("the server demands TLS")}
		}
	}
	if err != nil || len(reply) <= login.ResponseLength {
		return err
	}
	s.offer = parseOffer(string(reply[login.ResponseLength:]))
	return s.authenticate(ctx)
}

func (s *xrootdSession) logInAfterHandshake(ctx context.Context, conn net.Conn, logIn call) (err error) {
	s.flags, err = xrootdConn{conn}.handshake(ctx, s.isEncrypted())
	if s.flags&flagGoToTLS != 0 {
		s.server.needsTLS = cmp.Or(s.server.needsTLS, forServer)
	}
	if err == nil && s.isEncrypted() {
		conn, err = startTLS(ctx, conn, s.server, s.flags)
	}
	if err != nil {
		return err
	}
	s.xrootdConn = xrootdConn{conn}
	return s.exchange(ctx, logIn)
}

func (s *xrootdSession) isEncrypted() bool { return s.server.needsTLS != "" }

// parseOffer returns the methods in a text such as "&P=krb5,host/a@B&P=unix".
func parseOffer(offer string) (methods []string) {
	for _, entry := range strings.Split(strings.TrimRight(offer, "\x00"), "&P=")[1:] {
		method, _, _ := strings.Cut(entry, ",")
		methods = append(methods, method)
	}
	return methods
}

// authenticate tries each method of the offer for which it has a credential.
func (s *xrootdSession) authenticate(ctx context.Context) error {
	if len(s.offer) == 0 {
		return nil
	}
	err := errNoMethod
	for _, method := range s.offer {
		credential, ok := s.credential(method)
		if !ok {
			continue
		}
		request := &auth.Request{Credentials: method + "\x00" + credential}
		copy(request.Type[:], method)
		err = s.exchange(ctx, call{request: request, reply: new(shortReply)})
		if !isPermanent(err) {
			return err
		}
	}
	return err
}

// credential returns what follows the name of a method in kXR_auth.
func (s *xrootdSession) credential(method string) (credential string, ok bool) {
	switch method {
	case "unix":
		return s.source.user + "\x00", true
	case "host":
		host, _ := os.Hostname()
		return host + "\x00", true
	case "ztn":
		token, err := s.source.credentials.token()
		if err == nil && !s.isEncrypted() {
			err = errors.New("a bearer token is sent only under TLS, which the server does not offer")
		}
		s.tokenProblem = err
		return ztnCredential(token), err == nil
	}
	return "", false
}

// ztnCredential is version 0, the operation 'T', two reserved bytes, and the token with its length and a final NUL.
func ztnCredential(token string) string {
	header := binary.BigEndian.AppendUint16([]byte{0, 'T', 0, 0}, uint16(len(token)+1))
	return string(header) + token + "\x00"
}

// explain turns a denial into the next thing to try: TLS for a token, or xrdcp. It returns other errors as they are.
func (s *xrootdSession) explain(err error) error {
	needsSignatures := errors.Is(err, errUnsigned)
	hasNoMethod := errors.Is(err, errNoMethod)
	if !hasNoMethod && !needsSignatures && !errors.Is(err, fs.ErrPermission) {
		return err
	}
	// A server may offer ztn only under TLS.
	if !s.isEncrypted() && s.flags&flagHaveTLS != 0 && len(s.offer) > 0 {
		if _, tokenErr := s.source.credentials.token(); tokenErr == nil {
			return tlsDemandError{err}
		}
	}
	methods := fmt.Sprintf("%.60s", strings.Join(s.offer, " or "))
	takesXrdcp := slices.ContainsFunc(s.offer, func(method string) bool { return slices.Contains(xrdcpMethods, method) })
	switch {
	case hasNoMethod && s.tokenProblem != nil:
		err = deniedError("the server requires authentication by "+methods, s.tokenProblem)
	case hasNoMethod:
		err = permanent("%w: the server requires authentication by %s", errors.ErrUnsupported, methods)
	case takesXrdcp:
		err = deniedError(err.Error(), s.tokenProblem, errors.New("the server takes authentication by "+methods))
	case s.tokenProblem != nil:
		err = deniedError(err.Error(), s.tokenProblem)
	}
	if takesXrdcp || needsSignatures {
		return xrdcpNeededError{err, s.source.url()}
	}
	return err
}
