package remote

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"strconv"
	"strings"
	"time"

	"go-hep.org/x/hep/xrootd/xrdproto"
	"go-hep.org/x/hep/xrootd/xrdproto/handshake"
	"go-hep.org/x/hep/xrootd/xrdproto/protocol"
)

// Codes of the XRootD protocol that xrdproto lacks.
const (
	statusAttention xrdproto.ResponseStatus = 4001 // kXR_attn
	statusDeferred  xrdproto.ResponseStatus = 4006 // kXR_waitresp

	actionDeferredReply = 5008 // kXR_asynresp

	protocolVersion = 0x500 // the first with TLS

	optionAbleTLS protocol.RequestOptions = 0x02 // kXR_ableTLS
	optionWantTLS protocol.RequestOptions = 0x04 // kXR_wantTLS

	flagServer  = 0x01       // kXR_isServer
	flagManager = 0x02       // kXR_isManager
	flagCache   = 0x80       // kXR_attrCache
	flagGoToTLS = 0x40000000 // kXR_gotoTLS
	flagHaveTLS = 0x80000000 // kXR_haveTLS

	codeNoMemory    xrdproto.ServerErrorCode = 3008
	codeServerError xrdproto.ServerErrorCode = 3012
	codeNotFile     xrdproto.ServerErrorCode = 3015
	codeIsDirectory xrdproto.ServerErrorCode = 3016
	codeUnsigned    xrdproto.ServerErrorCode = 3022
	codeOverloaded  xrdproto.ServerErrorCode = 3024
	codeTLSRequired xrdproto.ServerErrorCode = 3028
	codeAuthFailed  xrdproto.ServerErrorCode = 3030
)

const maxShortReply = 64 << 10

var (
	errMalformedReply = permanent("the server's reply is not valid XRootD")
	errUnsigned       = permanent("%w: the server requires signed requests", errors.ErrUnsupported)
)

// xrootdConn frames XRootD requests and replies. It starts no goroutine, and is for one at a time.
type xrootdConn struct{ io.ReadWriteCloser }

// call is a request and where the body of its reply goes.
type call struct {
	request  xrdproto.Request
	reply    io.Writer
	optional bool // a refusal leaves the reply empty and is no error
}

// shortReply collects a reply other than the file's bytes.
type shortReply []byte

func (r *shortReply) Write(p []byte) (int, error) {
	if len(*r)+len(p) > maxShortReply {
		return 0, errMalformedReply
	}
	*r = append(*r, p...)
	return len(p), nil
}

// redirectError sends the client to another server.
type redirectError struct{ to xrootdServer }

func (redirectError) Error() string { return "the server redirected a read" }

// marshal calls a MarshalXrd method, whose buffer type go-hep does not export.
func marshal[Buffer any, P interface {
	*Buffer
	Bytes() []byte
}](method func(P) error) ([]byte, error) {
	buffer := P(new(Buffer))
	err := method(buffer)
	return buffer.Bytes(), err
}

// handshake greets the server, and returns the flags of its reply to kXR_protocol, or none if it refuses that.
// Any further calls go in the same round trip.
func (c xrootdConn) handshake(ctx context.Context, wantsTLS bool, further ...call) (flags uint32, err error) {
	greeting, err := marshal(handshake.NewRequest().MarshalXrd)
	if err != nil {
		return 0, err
	}
	request := &protocol.Request{ClientProtocolVersion: protocolVersion}
	if wantsTLS {
		request.Options = optionAbleTLS | optionWantTLS
	}
	var reply shortReply
	message, pending, err := frameCalls(append([]call{{request: request, reply: &reply, optional: true}}, further...)...)
	if err != nil {
		return 0, err
	}
	pending[0] = call{reply: new(shortReply)}
	err = c.roundTrip(ctx, append(greeting, message...), pending)
	const flagsAt = 4 // after the version
	if len(reply) < flagsAt+4 {
		return 0, err
	}
	return binary.BigEndian.Uint32(reply[flagsAt:]), err
}

// exchange sends requests together and receives their replies, in whatever order they come.
func (c xrootdConn) exchange(ctx context.Context, calls ...call) error {
	message, pending, err := frameCalls(calls...)
	if err != nil {
		return err
	}
	return c.roundTrip(ctx, message, pending)
}

// frameCalls returns the bytes of requests, and the calls by their streams, which count from 1.
func frameCalls(calls ...call) (message []byte, pending map[uint16]call, err error) {
	pending = map[uint16]call{}
	for i, call := range calls {
		body, err := marshal(call.request.MarshalXrd)
		if err != nil {
			return nil, nil, err
		}
		stream := uint16(i + 1)
		message = binary.BigEndian.AppendUint16(message, stream)
		message = binary.BigEndian.AppendUint16(message, call.request.ReqID())
		message = append(message, body...)
		pending[stream] = call
	}
	return message, pending, nil
}

func (c xrootdConn) roundTrip(ctx context.Context, message []byte, pending map[uint16]call) error {
	defer context.AfterFunc(ctx, func() { c.Close() })()
	defer watchdogOf(ctx).stopWaiting()
	_, err := c.Write(message)
	for err == nil && len(pending) > 0 {
		err = c.receive(ctx, pending)
	}
	return err
}

// receive reads one frame, and removes its stream from pending if that completes the reply.
func (c xrootdConn) receive(ctx context.Context, pending map[uint16]call) error {
	var header struct {
		Stream uint16
		Status xrdproto.ResponseStatus
		Length uint32
	}
	if err := binary.Read(c, binary.BigEndian, &header); err != nil {
		return err
	}
	length := int64(header.Length)
	if header.Status == statusAttention {
		return c.skipNotice(length)
	}
	call, ok := pending[header.Stream]
	if !ok {
		return errMalformedReply
	}
	switch header.Status {
	case xrdproto.Ok:
		delete(pending, header.Stream)
		return copyExactly(call.reply, c, length)
	case xrdproto.OkSoFar:
		return copyExactly(call.reply, c, length)
	}
	var body shortReply
	if err := copyExactly(&body, c, length); err != nil {
		return err
	}
	if header.Status == statusDeferred {
		watchdogOf(ctx).startWaiting("the server is preparing its answer")
		return nil
	}
	if call.optional {
		delete(pending, header.Stream)
		return nil
	}
	return refusal(header.Status, body)
}

// skipNotice skips an unsolicited message, or just the wrapping if it holds the frame of a deferred reply.
func (c xrootdConn) skipNotice(length int64) error {
	const actionSize, paddingSize = 4, 4
	if length < actionSize {
		return errMalformedReply
	}
	var action uint32
	if err := binary.Read(c, binary.BigEndian, &action); err != nil {
		return err
	}
	if action == actionDeferredReply {
		return copyExactly(new(shortReply), c, paddingSize)
	}
	return copyExactly(new(shortReply), c, length-actionSize)
}

// refusal interprets the replies that are a number and a text.
func refusal(status xrdproto.ResponseStatus, body []byte) error {
	if len(body) < 4 {
		return errMalformedReply
	}
	number := int32(binary.BigEndian.Uint32(body))
	text := strings.TrimRight(string(body[4:]), "\x00")
	switch status {
	case xrdproto.Error:
		return serverError(xrdproto.ServerErrorCode(number), text)
	case xrdproto.Redirect:
		return redirect(int(number), text)
	case xrdproto.Wait:
		reason := strings.TrimSuffix(fmt.Sprintf("the server asks to wait %d s: %.200s", number, text), ": ")
		return busyError{error: errors.New(reason), wait: time.Duration(number) * time.Second}
	}
	return permanent("%w: XRootD reply status %d", errors.ErrUnsupported, status)
}

func serverError(code xrdproto.ServerErrorCode, message string) error {
	err := publicError{text: fmt.Sprintf("XRootD error %d: %s", code, message)}
	if strings.Contains(message, "has hit the limit of") { // XRootD's throttle has no code of its own
		code = codeOverloaded
	}
	switch code {
	case xrdproto.IOError, codeNoMemory, codeServerError:
		return err
	case codeOverloaded:
		return busyError{error: err, overloaded: true, mayBeDown: true}
	case codeUnsigned:
		return errUnsigned
	case xrdproto.NotFound:
		err.kind = fs.ErrNotExist
		return noFileError{err}
	case codeTLSRequired:
		return tlsDemandError{err}
	case codeNotFile, codeIsDirectory:
		return noFileError{err}
	case xrdproto.NotAuthorized, codeAuthFailed:
		err.kind = fs.ErrPermission
	}
	return permanentError{err}
}

// redirect reads a target of the form host[?query[?token]].
func redirect(port int, target string) error {
	if port < 0 {
		return permanent("%w: the server redirects to another protocol", errors.ErrUnsupported)
	}
	host, rest, _ := strings.Cut(target, "?")
	host = strings.Trim(host, "[]")
	if host == "" {
		return errMalformedReply
	}
	address := net.JoinHostPort(host, xrootdPort)
	if port > 0 {
		address = net.JoinHostPort(host, strconv.Itoa(port))
	}
	query, token, _ := strings.Cut(rest, "?")
	return redirectError{xrootdServer{address: address, query: query, token: token}}
}
