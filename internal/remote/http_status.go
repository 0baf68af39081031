package remote

import (
	"errors"
	"io/fs"
	"net/http"
	"strconv"
	"time"
)

// statusError interprets a response that does not carry the file.
func statusError(response *http.Response) error {
	code := response.StatusCode
	text := statusText(response)
	wait := retryAfter(response.Header)
	switch {
	case code == http.StatusTooManyRequests:
		return busyError{error: errors.New(text), wait: wait, overloaded: true}
	case code == http.StatusServiceUnavailable:
		return busyError{error: errors.New(text), wait: wait, overloaded: true, mayBeDown: wait == 0}
	case wait > 0 && (code >= 500 || code == http.StatusAccepted):
		return busyError{error: errors.New(text), wait: wait}
	case code >= 500:
		return errors.New(text)
	case code == http.StatusNotFound || code == http.StatusGone:
		return noFileError{publicError{text: text, kind: fs.ErrNotExist}}
	case code == http.StatusUnauthorized || code == http.StatusForbidden:
		return deniedError(text)
	}
	return permanentError{errors.New(text)}
}

// retryAfter reads both forms of Retry-After (RFC 9110, section 10.2.3). It returns 0 if the header asks for no wait.
func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	now, err := http.ParseTime(header.Get("Date")) // the server's clock may differ from ours
	if err != nil {
		now = time.Now()
	}
	return max(until.Sub(now), 0)
}
