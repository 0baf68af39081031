package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"regexp"
	"strings"
	"time"
	"unicode"
)

// ErrUnavailable matches every failure that says nothing against the file itself: those of the network, the server,
// the credentials or the temporary file, and a change of the file while it is open. The only failure that it does not
// match is a server's answer to [Open] that it has no such file.
var ErrUnavailable = errors.New("the remote file is unavailable")

// noFileError is a server's answer that there is nothing at a path, or something other than a file.
type noFileError struct{ error }

func (e noFileError) Unwrap() error { return permanentError(e) }

func isNoFile(err error) bool { return errors.As(err, new(noFileError)) }

// permanentError is a failure that a retry cannot mend. All other failures are retried.
type permanentError struct{ error }

func (e permanentError) Unwrap() error { return e.error }

func permanent(format string, args ...any) error {
	return permanentError{fmt.Errorf(format, args...)}
}

func isPermanent(err error) bool {
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		return dns.IsNotFound
	}
	return errors.As(err, new(permanentError))
}

func isHangUp(err error) bool { return errors.Is(err, io.EOF) || errors.As(err, new(*net.OpError)) }

// deniedError is a server's refusal of access, with whatever is known to be wrong with the credentials.
func deniedError(text string, problems ...error) error {
	for _, problem := range problems {
		if problem != nil {
			text += "; " + problem.Error()
		}
	}
	return permanentError{publicError{text: text, kind: fs.ErrPermission}}
}

// busyError is a server's request to come back later.
type busyError struct {
	error
	wait       time.Duration // 0 if the server does not say
	overloaded bool          // fewer connections may help
	// mayBeDown is true of an answer that a web server also gives when the storage behind it is gone.
	mayBeDown bool
}

// isAskedToWait is false of a server that is only overloaded, in place of which another replica will do.
func isAskedToWait(err error) bool {
	busy, ok := errors.AsType[busyError](err)
	return ok && (busy.wait > 0 || !busy.overloaded)
}

func timeoutError(cause error, timeout time.Duration) error {
	return permanent("%s; gave up after %v, which is the timeout", cause.Error(), timeout)
}

var (
	errInvalidURL = permanent("not a valid root(s)://, http(s)://, dav(s):// or local file:// URL")
	errChanged    = permanent("the file changed on the server while it was being read")
	errRemoved    = permanent("the file was removed from the server while it was being read")
	errRedirects  = permanent("more than %d redirects", maxRedirects)
)

// spoolError is a failure of the temporary file.
type spoolError struct{ error }

func (e spoolError) Unwrap() error { return e.error }

// newSpoolError keeps only the text of its cause, so that an absent $TMPDIR is not taken for an absent input.
// It returns nil if the cause is nil.
func newSpoolError(cause error) error {
	if cause == nil {
		return nil
	}
	return spoolError{permanent("keeping the download in a temporary file: %s", cause.Error())}
}

// publicError is all that leaves the package. It keeps nothing of its cause but a cleaned text and a
// standard error for [errors.Is], because causes quote URLs and the words of servers.
type publicError struct {
	text        string
	kind        error
	unavailable bool
}

func (e publicError) Error() string { return e.text }
func (e publicError) Unwrap() error { return e.kind }

func (e publicError) Is(target error) bool { return e.unavailable && target == ErrUnavailable }

var errorKinds = []error{
	context.Canceled, context.DeadlineExceeded, errors.ErrUnsupported, fs.ErrNotExist, fs.ErrPermission, fs.ErrClosed,
}

func publish(err error, secrets []string) error {
	e := publicError{text: cleanText(err.Error(), secrets), unavailable: !isNoFile(err)}
	for _, kind := range errorKinds {
		if errors.Is(err, kind) {
			e.kind = kind
		}
	}
	return e
}

// cleanText makes one printable line with no secrets, nor the query or user of any URL that it quotes.
func cleanText(text string, secrets []string) string {
	for _, secret := range secrets {
		text = strings.ReplaceAll(text, secret, "...")
	}
	text = regexp.MustCompile(`\?[^\s"]+|(//)[^\s/]*@`).ReplaceAllString(text, "$1")
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " ")
}
