package remote

import (
	"context"
	"crypto/tls"
	"net"
)

// tlsReason says why a connection has to be encrypted. It is empty if it need not be.
type tlsReason string

const (
	forScheme   tlsReason = "the URL asks for it"
	forQuery    tlsReason = "the URL's query may hold a token, which is never sent in clear text"
	forRedirect tlsReason = "the redirect to it came under TLS and may hold a token, which is never sent in clear text"
	forServer   tlsReason = "it demands TLS itself"
)

// tlsReasonOf returns why every server on the way to a URL needs TLS.
func tlsReasonOf(l location) tlsReason {
	switch {
	case mayHoldCredential(l.query):
		return forQuery
	case l.scheme == "roots":
		return forScheme
	}
	return ""
}

// tlsDemandError is a server's refusal to go on without TLS.
type tlsDemandError struct{ error }

// startTLS encrypts a connection whose handshake has asked for TLS, and was answered with flags.
func startTLS(ctx context.Context, conn net.Conn, server xrootdServer, flags uint32) (net.Conn, error) {
	if flags&flagGoToTLS == 0 {
		return nil, permanent("the server %s does not offer TLS, and %s", server.address, server.needsTLS)
	}
	host, _, _ := net.SplitHostPort(server.address) // it has been dialled, so it is valid
	encrypted := tls.Client(conn, &tls.Config{ServerName: host, RootCAs: trustedAuthorities()})
	if err := encrypted.HandshakeContext(ctx); err != nil {
		return nil, certificateError(err)
	}
	return encrypted, nil
}
