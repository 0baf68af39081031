package remote

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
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

// permanentError is a failure that a retry cannot cure. All others are retried.
type permanentError struct{ error }

func (e permanentError) Unwrap() error { return e.error }

func permanent(format string, args ...any) error {
	return permanentError{fmt.Errorf(format, args...)}
}

// busyError is a server's request to come back later.
type busyError struct {
	error
	wait time.Duration
}

var (
	errChanged   = permanent("the file changed on the server while it was being read")
	errRemoved   = permanent("the file was removed from the server while it was being read")
	errRedirects = permanent("more than %d redirects", maxRedirects)
)

// storeError keeps only the text of its cause, so that an absent $TMPDIR is not taken for an absent input.
func storeError(cause error) error {
	return permanent("keeping the download in a temporary file: %s", cause.Error())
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
