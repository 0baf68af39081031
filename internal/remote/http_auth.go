package remote

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
)

// authenticator sends single requests, and decides which credentials each server gets. Every redirect passes through it.
type authenticator struct {
	origin      *url.URL
	login       *url.Userinfo // from the URL that the user gave, or nil
	credentials *credentials
	// withProxy shows the X.509 proxy to a server that asks for a certificate. anonymous never does.
	withProxy, anonymous *http.Transport

	servers sync.Map // *serverState by host and port
}

// serverState is what one HTTPS server has said about credentials.
type serverState struct {
	mu         sync.Mutex // guards the rest
	wantsToken bool
	gotProxy   bool
	// proxyProblem says why the server has no proxy from us, although it has asked for a certificate.
	proxyProblem error
}

type serverStateKey struct{}

var errProxyRejected = errors.New("the server rejected the X.509 proxy")

func newAuthenticator(origin *url.URL, login *url.Userinfo, c *credentials) *authenticator {
	a := &authenticator{origin: origin, login: login, credentials: c, withProxy: newTransport(), anonymous: newTransport()}
	a.withProxy.TLSClientConfig.GetClientCertificate = offerProxy
	return a
}

func newTransport() *http.Transport {
	// HTTP/2 would put all requests, retries included, on one connection that may have stalled.
	var protocols http.Protocols
	protocols.SetHTTP1(true)
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		TLSClientConfig:     &tls.Config{RootCAs: trustedAuthorities()},
		Protocols:           &protocols,
		MaxIdleConnsPerHost: maxConnections,
	}
}

// offerProxy answers a server's request for a certificate. Without a proxy, the connection goes on anonymously.
func offerProxy(request *tls.CertificateRequestInfo) (*tls.Certificate, error) {
	state, ok := request.Context().Value(serverStateKey{}).(*serverState)
	if !ok {
		return new(tls.Certificate), nil // it is a web proxy that asks
	}
	proxy, problem := discoverProxy()
	state.mu.Lock()
	defer state.mu.Unlock()
	if problem != nil {
		state.proxyProblem = problem
		return new(tls.Certificate), nil //nolint:nilerr // the problem is reported if the server then refuses
	}
	state.gotProxy = true
	return proxy, nil
}

func (a *authenticator) CloseIdleConnections() {
	a.withProxy.CloseIdleConnections()
	a.anonymous.CloseIdleConnections()
}

func (a *authenticator) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	if a.login != nil && a.isOrigin(request.URL) && request.URL.User == nil {
		password, _ := a.login.Password()
		request.SetBasicAuth(a.login.Username(), password)
	}
	if request.URL.Scheme != "https" {
		response, err := a.anonymous.RoundTrip(request)
		if err == nil && asksForToken(response) {
			return nil, refuse(response, errors.New("a bearer token is sent only over https"))
		}
		return response, err
	}
	stored, _ := a.servers.LoadOrStore(serverOf(request.URL), new(serverState))
	state := stored.(*serverState)
	return a.roundTripTLS(request.WithContext(context.WithValue(request.Context(), serverStateKey{}, state)), state)
}

// isOrigin is true of the server that the user named, and of the same host when it moves from http to https.
func (a *authenticator) isOrigin(address *url.URL) bool {
	if address.Scheme == a.origin.Scheme {
		return serverOf(address) == serverOf(a.origin)
	}
	return address.Scheme == "https" && strings.EqualFold(address.Hostname(), a.origin.Hostname())
}

// roundTripTLS adds the token once the server has asked for one.
func (a *authenticator) roundTripTLS(request *http.Request, state *serverState) (*http.Response, error) {
	mayUseToken := request.Header.Get("Authorization") == ""
	state.mu.Lock()
	wantsToken := state.wantsToken
	state.mu.Unlock()
	var tokenProblem error
	if mayUseToken && wantsToken {
		var token string
		token, tokenProblem = a.credentials.token()
		if tokenProblem == nil {
			request = request.Clone(request.Context())
			request.Header.Set("Authorization", "Bearer "+token)
			tokenProblem = errors.New("the server did not accept the bearer token")
		}
	}
	response, err := a.send(request, state)
	if err != nil || !isDenial(response) {
		return response, err
	}
	if mayUseToken && !wantsToken && asksForToken(response) {
		discard(response)
		state.mu.Lock()
		state.wantsToken = true
		state.mu.Unlock()
		return a.roundTripTLS(request, state)
	}
	return nil, refuse(response, tokenProblem, state.problem())
}

// send tries again without the proxy if the server rejects it. Many servers ask for a certificate, but need none.
func (a *authenticator) send(request *http.Request, state *serverState) (*http.Response, error) {
	transport := a.withProxy
	if errors.Is(state.problem(), errProxyRejected) {
		transport = a.anonymous
	}
	response, err := transport.RoundTrip(request)
	if !rejectsCertificate(request, response, err) {
		return response, err
	}
	state.mu.Lock()
	triesAgain := state.gotProxy && transport == a.withProxy
	if triesAgain {
		state.proxyProblem = errProxyRejected
	}
	state.mu.Unlock()
	switch {
	case triesAgain:
		if err == nil {
			discard(response)
		}
		return a.send(request, state)
	case state.problem() == nil:
		return response, err
	case err != nil:
		return nil, deniedError(err.Error(), state.problem())
	}
	return nil, refuse(response, state.problem())
}

func (s *serverState) problem() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.proxyProblem
}

// rejectsCertificate is true of a TLS alert, and of the status that nginx gives in its place.
func rejectsCertificate(request *http.Request, response *http.Response, err error) bool {
	if err == nil {
		hasSeveralRanges := strings.Contains(request.Header.Get("Range"), ",") // another reason for this status
		return response.StatusCode == http.StatusBadRequest && !hasSeveralRanges
	}
	alert, ok := errors.AsType[*net.OpError](err)
	return ok && alert.Op == "remote error"
}

func isDenial(response *http.Response) bool {
	return response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden
}

// asksForToken is true of a Bearer challenge, of a 401 that names no method, and of any denial by XRootD or dCache,
// which take tokens without saying so.
func asksForToken(response *http.Response) bool {
	challenges := strings.ToLower(strings.Join(response.Header.Values("WWW-Authenticate"), ","))
	isGridStorage := isXRootD(response) || strings.HasPrefix(response.Header.Get("Server"), "dCache")
	namesNoMethod := response.StatusCode == http.StatusUnauthorized && challenges == ""
	return isDenial(response) && (strings.Contains(challenges, "bearer") || namesNoMethod || isGridStorage)
}

// refuse turns a denial into an error that says what was wrong with the credentials.
func refuse(response *http.Response, problems ...error) error {
	discard(response)
	return deniedError(statusText(response), problems...)
}
