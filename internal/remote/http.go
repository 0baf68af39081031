package remote

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// httpSource fetches ranges as RFC 9110, section 14, describes.
type httpSource struct {
	client  http.Client
	route   route[string]
	secrets []string
	id      *identity

	wholeMu sync.Mutex // guards whole, and is held while the whole file is downloaded
	whole   bool
}

func newHTTPSource(address string, secrets []string, id *identity) *httpSource {
	// HTTP/2 would put all requests, retries included, on one connection that may have stalled.
	var protocols http.Protocols
	protocols.SetHTTP1(true)
	transport := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		TLSClientConfig:     &tls.Config{RootCAs: trustedAuthorities()},
		Protocols:           &protocols,
		MaxIdleConnsPerHost: maxConnections,
	}
	s := &httpSource{route: route[string]{origin: address}, secrets: secrets, id: id}
	s.client = http.Client{Transport: transport, CheckRedirect: s.checkRedirect}
	return s
}

func (s *httpSource) checkRedirect(next *http.Request, via []*http.Request) error {
	if len(via) > maxRedirects {
		return errRedirects
	}
	next.Header.Del("Referer") // it would show the query to another server
	leavesTLS := via[len(via)-1].URL.Scheme == "https" && next.URL.Scheme != "https"
	if leavesTLS && s.mayBeSecret(next.URL) {
		// Without its query the address might name another file, so it is not followed at all.
		return permanent("the server redirects from https to http://%s with what may be a credential, "+
			"which is never sent in clear text", next.URL.Host)
	}
	return nil
}

func (s *httpSource) mayBeSecret(address *url.URL) bool {
	isInPath := func(secret string) bool { return strings.Contains(address.Path, secret) }
	return address.User != nil || mayHoldCredential(address.RawQuery) || slices.ContainsFunc(s.secrets, isInPath)
}

func (s *httpSource) close() { s.client.CloseIdleConnections() }

func (s *httpSource) fetch(ctx context.Context, t *transfer) error {
	if s.hasWhole() {
		t.at = t.end
		return nil
	}
	response, err := s.request(ctx, t.interval)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	t.progress()
	switch response.StatusCode {
	case http.StatusOK:
		return s.receiveWhole(response, t)
	case http.StatusPartialContent:
		return s.receiveRange(response, t)
	}
	// The range cannot be satisfied: the file is empty, or it has shrunk.
	t.end = t.at
	return s.id.confirm(0, stampOf(response))
}

func (s *httpSource) reread(ctx context.Context, head []byte) error {
	response, err := s.request(ctx, interval{0, int64(len(head))})
	if err != nil {
		return err
	}
	defer response.Body.Close()
	size := response.ContentLength
	switch response.StatusCode {
	case http.StatusRequestedRangeNotSatisfiable:
		size = 0
	case http.StatusPartialContent:
		sent, total, ok := parseContentRange(response.Header.Get("Content-Range"))
		if !ok || sent.at != 0 {
			return errors.New("the server sent another range")
		}
		size = total
	}
	if err := s.id.confirm(size, stampOf(response)); err != nil {
		return err
	}
	_, err = io.ReadFull(response.Body, head)
	return err
}

// request asks for a range by the shortest route, and returns a response whose body is not encoded.
func (s *httpSource) request(ctx context.Context, wanted interval) (*http.Response, error) {
	var response *http.Response
	err := s.route.follow(ctx, func(address string) (_ string, err error) {
		response, err = s.get(ctx, address, wanted)
		if err != nil {
			return "", err
		}
		return response.Request.URL.String(), nil
	})
	if err != nil {
		return nil, err
	}
	if coding := response.Header.Get("Content-Encoding"); coding != "" && !strings.EqualFold(coding, "identity") {
		response.Body.Close()
		return nil, permanent("%w: the server insists on Content-Encoding %q", errors.ErrUnsupported, coding)
	}
	return response, nil
}

// get returns a response with status 200, 206 or 416.
func (s *httpSource) get(ctx context.Context, address string, wanted interval) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, permanent("not a valid URL")
	}
	request.Header.Set("Range", fmt.Sprintf("bytes=%d-%d", wanted.at, wanted.end-1))
	request.Header.Set("Accept-Encoding", "identity")
	request.Header.Set("User-Agent", "root2h5")
	response, err := s.client.Do(request)
	if err != nil {
		return nil, transportError(err)
	}
	switch response.StatusCode {
	case http.StatusOK, http.StatusPartialContent, http.StatusRequestedRangeNotSatisfiable:
		return response, nil
	}
	response.Body.Close()
	return nil, statusError(response)
}

func transportError(err error) error {
	if quoting, ok := errors.AsType[*url.Error](err); ok {
		err = quoting.Err
	}
	if errors.Is(err, http.ErrSchemeMismatch) {
		return permanentError{err}
	}
	return certificateError(err)
}

func statusError(response *http.Response) error {
	code := response.StatusCode
	text := fmt.Sprintf("HTTP %d %s", code, http.StatusText(code))
	switch {
	case code == http.StatusTooManyRequests || code >= 500:
		seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16)
		if seconds == 0 {
			return errors.New(text)
		}
		return busyError{errors.New(text), time.Duration(seconds) * time.Second}
	case code == http.StatusNotFound || code == http.StatusGone:
		return noFileError{publicError{text: text, kind: fs.ErrNotExist}}
	case code == http.StatusUnauthorized || code == http.StatusForbidden:
		return permanentError{publicError{text: text, kind: fs.ErrPermission}}
	}
	return permanentError{errors.New(text)}
}

func stampOf(response *http.Response) string {
	return cmp.Or(response.Header.Get("ETag"), response.Header.Get("Last-Modified"))
}

func (s *httpSource) receiveRange(response *http.Response, t *transfer) error {
	header := response.Header.Get("Content-Range")
	sent, size, ok := parseContentRange(header)
	lengthAgrees := response.ContentLength == unknownSize || response.ContentLength == sent.end-sent.at
	if !ok || !lengthAgrees || sent.at != t.at || sent.end > t.end {
		return permanent("the server answered a request for bytes %d-%d with Content-Range %.60q", t.at, t.end-1, header)
	}
	if err := s.id.confirm(size, stampOf(response)); err != nil {
		return err
	}
	t.end = min(t.end, size)
	_, err := copyAll(t, response.Body)
	switch {
	case err == nil && t.at < sent.end:
		return io.ErrUnexpectedEOF
	case t.at > sent.end:
		return permanent("the server sent more bytes than its Content-Range says")
	}
	return err
}

func parseContentRange(header string) (sent interval, size int64, ok bool) {
	var last int64
	_, err := fmt.Sscanf(header, "bytes %d-%d/%d", &sent.at, &last, &size)
	sent.end = last + 1
	return sent, size, err == nil && 0 <= sent.at && sent.at <= last && last < size
}

func (s *httpSource) hasWhole() bool {
	s.wholeMu.Lock()
	defer s.wholeMu.Unlock()
	return s.whole
}

// receiveWhole stores the answer of a server that ignored the range. It serves all other requests too.
func (s *httpSource) receiveWhole(response *http.Response, t *transfer) error {
	s.wholeMu.Lock()
	defer s.wholeMu.Unlock()
	if !s.whole {
		if err := s.id.confirm(response.ContentLength, stampOf(response)); err != nil {
			return err
		}
		size, err := copyAll(&transfer{interval{0, maxFileSize}, t.store, t.progress}, response.Body)
		if err != nil {
			return err
		}
		if err := s.id.confirm(size, stampOf(response)); err != nil {
			return err
		}
		s.whole = true
	}
	t.at = t.end
	return nil
}
