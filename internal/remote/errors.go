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
	errRedirects = permanent("more than %d redirects", maxRedirects)
)

// publicError is all that leaves the package. It keeps nothing of its cause but a cleaned text and a
// standard error for [errors.Is], because causes quote URLs and the words of servers.
type publicError struct {
	text string
	kind error
}

func (e publicError) Error() string { return e.text }
func (e publicError) Unwrap() error { return e.kind }

var errorKinds = []error{
	context.Canceled, context.DeadlineExceeded, errors.ErrUnsupported, fs.ErrNotExist, fs.ErrPermission, fs.ErrClosed,
}

func publish(err error, secrets []string) error {
	e := publicError{text: cleanText(err.Error(), secrets)}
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
