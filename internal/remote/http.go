package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// maxHTTPRanges is what Apache accepts in one request. The header then also fits the buffers of nginx and XRootD.
const maxHTTPRanges = 200

// httpSource fetches ranges as RFC 9110, section 14, describes.
type httpSource struct {
	client      http.Client
	route       route[httpEndpoint]
	credentials *credentials
	id          *identity
	spool       *spool

	singleRanges  atomic.Bool // the server cannot send several ranges in one answer
	originIsXRoot atomic.Bool // the origin understands tried=
	// checked has the replicas that are known to agree with the identity, as keys of the type replica.
	checked sync.Map
}

// httpEndpoint is a URL.
type httpEndpoint string

func (e httpEndpoint) server() string {
	address, err := url.Parse(string(e))
	if err != nil {
		return ""
	}
	return serverOf(address)
}

func serverOf(address *url.URL) string {
	port := "80"
	if address.Scheme == "https" {
		port = "443"
	}
	return net.JoinHostPort(strings.ToLower(address.Hostname()), cmp.Or(address.Port(), port))
}

// replica is one copy of the file in one state. Behind a load balancer, only the stamp tells the copies apart.
type replica struct{ server, stamp string }

func replicaOf(response *http.Response) replica {
	return replica{serverOf(response.Request.URL), cmp.Or(response.Header.Get("ETag"), response.Header.Get("Last-Modified"))}
}

func newHTTPSource(l location, c *credentials, id *identity, spool *spool) *httpSource {
	origin := &url.URL{Scheme: l.scheme, Host: l.server.Host}
	s := &httpSource{credentials: c, id: id, spool: spool}
	s.route.origin = httpEndpoint(withQuery(origin.String()+l.path, l.query))
	s.client = http.Client{Transport: newAuthenticator(origin, l.server.User, c), CheckRedirect: s.checkRedirect}
	return s
}

func (s *httpSource) checkRedirect(next *http.Request, via []*http.Request) error {
	if len(via) > maxRedirects {
		return errRedirects
	}
	previous := via[len(via)-1].URL
	if serverOf(previous) == s.route.origin.server() && isXRootD(next.Response) {
		s.originIsXRoot.Store(true)
	}
	next.Header.Del("Referer") // it would show the query to another server
	if previous.Scheme == "https" && next.URL.Scheme != "https" && s.mayBeSecret(next.URL) {
		// Without its query the address might name another file, so it is not followed at all.
		return permanent("the server redirects from https to http://%s with what may be a credential, "+
			"which is never sent in clear text", next.URL.Host)
	}
	return nil
}

func (s *httpSource) mayBeSecret(address *url.URL) bool {
	isInPath := func(secret string) bool { return strings.Contains(address.Path, secret) }
	return address.User != nil || mayHoldCredential(address.RawQuery) || slices.ContainsFunc(s.credentials.secrets(), isInPath)
}

func (s *httpSource) open(context.Context) ([]byte, error) { return nil, nil }

func (s *httpSource) close() { s.client.CloseIdleConnections() }

func (s *httpSource) maxRanges() int {
	if s.singleRanges.Load() {
		return 1
	}
	return maxHTTPRanges
}

func (s *httpSource) fetch(ctx context.Context, transfers []*transfer) error {
	transfers = transfers[:min(len(transfers), s.maxRanges())]
	err := s.fetchRanges(ctx, transfers)
	if len(transfers) > 1 && errors.Is(err, errSingleRanges) {
		s.singleRanges.Store(true)
		return s.fetchRanges(ctx, transfers[:1])
	}
	return err
}

// fetchRanges keeps bytes from a new replica only if that replica agrees with the identity.
func (s *httpSource) fetchRanges(ctx context.Context, transfers []*transfer) error {
	isFirst := !s.id.hasBeenSeen()
	wanted := make([]interval, len(transfers))
	for i, t := range transfers {
		wanted[i] = t.interval
	}
	response, err := s.request(ctx, wanted)
	if err != nil {
		return err
	}
	from := replicaOf(response)
	if isFirst {
		s.checked.Store(from, true)
	}
	err = s.receive(ctx, response, transfers)
	response.Body.Close()
	if err != nil && !isPermanent(err) && !errors.Is(err, errSingleRanges) {
		s.route.fail(httpEndpoint(response.Request.URL.String()), err)
	}
	if _, ok := s.checked.Load(from); ok || s.spool.whole.Load() {
		return err
	}
	if err == nil {
		err = s.checkReplica(ctx, from)
	}
	if err != nil {
		for i, t := range transfers {
			t.interval = wanted[i]
		}
	}
	return err
}

// checkReplica compares a replica with each sample. A load balancer may take several requests to come back to it.
func (s *httpSource) checkReplica(ctx context.Context, wanted replica) error {
	const maxRequests = 8
	checks := s.id.checks(ctx)
	for _, check := range checks {
		for range maxRequests {
			from, err := s.compare(ctx, *check)
			if err != nil {
				return err
			}
			if from == wanted {
				break
			}
		}
	}
	if len(checks) > 0 {
		s.checked.Store(wanted, true)
	}
	return nil
}

// recheck compares the first sample. A replica that was checked before, and has kept its stamp, needs no more.
func (s *httpSource) recheck(ctx context.Context) error {
	for _, check := range s.id.checks(ctx) {
		from, err := s.compare(ctx, *check)
		if _, ok := s.checked.Load(from); ok || err != nil {
			return err
		}
	}
	return nil
}

// compare runs one check of the identity, and returns the replica that answered.
func (s *httpSource) compare(ctx context.Context, check transfer) (replica, error) {
	response, err := s.request(ctx, []interval{check.interval})
	if err != nil {
		return replica{}, err
	}
	defer response.Body.Close()
	from := replicaOf(response)
	if response.StatusCode != http.StatusOK {
		return from, s.receive(ctx, response, []*transfer{&check})
	}
	// The server ignores ranges, so only the start of the file is within reach.
	if err := s.id.confirm(response.ContentLength, from.stamp); err != nil || check.at > 0 {
		return from, err
	}
	return from, copyExactly(&check, response.Body, check.size())
}

// request asks for ranges by the shortest route, and returns a response whose body is not encoded.
func (s *httpSource) request(ctx context.Context, wanted []interval) (*http.Response, error) {
	var response *http.Response
	err := s.route.follow(ctx, func(from httpEndpoint, avoid tried) (last httpEndpoint, err error) {
		address := string(from)
		if from == s.route.origin && s.originIsXRoot.Load() {
			path, query, _ := strings.Cut(address, "?")
			address = withQuery(path, avoid.addTo(query))
		}
		response, last, err = s.get(ctx, address, wanted)
		return last, err
	})
	if err != nil {
		return nil, err
	}
	watchdogOf(ctx).noteProgress()
	if coding := response.Header.Get("Content-Encoding"); coding != "" && !strings.EqualFold(coding, "identity") {
		response.Body.Close()
		return nil, permanent("%w: the server insists on Content-Encoding %q", errors.ErrUnsupported, coding)
	}
	return response, nil
}

// get returns a response that is about the ranges, and the URL at which it succeeded or failed.
func (s *httpSource) get(ctx context.Context, address string, wanted []interval) (*http.Response, httpEndpoint, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, httpEndpoint(address), errInvalidURL
	}
	request.Header.Set("Range", rangeHeader(wanted))
	request.Header.Set("Accept-Encoding", "identity")
	request.Header.Set("User-Agent", "root2h5")
	response, err := s.client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return nil, httpEndpoint(failed.URL), transportError(failed.Err)
	}
	if err != nil {
		return nil, httpEndpoint(address), err
	}
	last := httpEndpoint(response.Request.URL.String())
	if isAboutRanges(response.StatusCode, len(wanted)) {
		return response, last, nil
	}
	discard(response)
	return nil, last, statusError(response)
}

func transportError(err error) error {
	if errors.Is(err, http.ErrSchemeMismatch) {
		return permanentError{err}
	}
	return certificateError(err)
}

// discard reads a short body to its end, which lets the connection serve another request.
func discard(response *http.Response) {
	_, _ = io.CopyN(io.Discard, response.Body, maxShortReply)
	response.Body.Close()
}

func isXRootD(response *http.Response) bool {
	return strings.HasPrefix(strings.ToLower(response.Header.Get("Server")), "xrootd")
}

func statusText(response *http.Response) string {
	return fmt.Sprintf("HTTP %d %s", response.StatusCode, http.StatusText(response.StatusCode))
}
