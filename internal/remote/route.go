package remote

import (
	"context"
	"errors"
	"net"
	"slices"
	"strings"
	"sync"
)

const (
	maxRedirects = 10
	maxReplicas  = 16 // that one attempt tries
)

// endpoint is a place at which a protocol can ask for the file.
type endpoint interface {
	comparable
	// server returns the host and port.
	server() string
}

// route finds a server that has the file, and remembers it so that later requests go straight there.
// When a replica fails, the route goes back to the redirector and names the replicas to avoid, as XRootD's own client does.
type route[E endpoint] struct {
	origin E

	mu       sync.Mutex // guards the rest
	shortcut *E
	tried    tried
	// outage is the last failure of a replica that may well have the file. A redirector that has no replica left
	// says "not found", which must not make a job skip the file.
	outage error
}

// visitor asks an endpoint for the file and follows redirects. It returns the last endpoint that it reached.
type visitor[E endpoint] func(from E, avoid tried) (last E, err error)

// follow visits the shortcut. If that fails, as it does once a signed address has expired, it starts from the origin.
func (r *route[E]) follow(ctx context.Context, visit visitor[E]) error {
	shortcut, avoid := r.state()
	if shortcut != nil {
		last, err := visit(*shortcut, avoid)
		if err == nil || !anotherReplicaMayHelp(err) {
			return err
		}
		if isPermanent(err) && !isNoFile(err) {
			r.setShortcut(r.origin) // the same replica may do, with a new signature
		} else {
			r.fail(last, err)
		}
		if ctx.Err() != nil {
			return err
		}
	}
	return r.search(ctx, visit)
}

// search asks the origin again and again, until a replica works or the origin names no new one.
func (r *route[E]) search(ctx context.Context, visit visitor[E]) (err error) {
	for range maxReplicas {
		_, avoid := r.state()
		var last E
		last, err = visit(r.origin, avoid)
		r.noteRefreshed(avoid)
		if err == nil || isAskedToWait(err) {
			r.setShortcut(last) // a server that is staging the file is the one to ask again
			return err
		}
		if !anotherReplicaMayHelp(err) || last.server() == r.origin.server() || slices.Contains(avoid.servers, last.server()) {
			break
		}
		r.fail(last, err)
		if ctx.Err() != nil {
			return err
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.tried = tried{} // a retry gives every replica another chance
	if isNoFile(err) && r.outage != nil {
		return r.outage
	}
	return err
}

func anotherReplicaMayHelp(err error) bool {
	isLocal := errors.As(err, new(spoolError))
	return !isLocal && !isAskedToWait(err) && !errors.Is(err, errChanged) && !errors.Is(err, errRedirects)
}

func (r *route[E]) state() (shortcut *E, avoid tried) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.shortcut, r.tried
}

// noteRefreshed keeps a refresh from being asked for twice. A redirector answers each with a request to wait.
func (r *route[E]) noteRefreshed(sent tried) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if sent.refresh {
		r.tried.refresh = false
	}
}

func (r *route[E]) setShortcut(to E) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.shortcut = nil
	if to != r.origin {
		r.shortcut = &to
	}
}

// fail makes later requests avoid an endpoint. It reports whether the endpoint was a replica, and not the origin.
func (r *route[E]) fail(at E, cause error) (isReplica bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.shortcut != nil && (*r.shortcut).server() == at.server() {
		r.shortcut = nil
	}
	if at.server() == r.origin.server() {
		return false
	}
	if !slices.Contains(r.tried.servers, at.server()) {
		r.tried.servers = append(slices.Clip(r.tried.servers), at.server())
	}
	r.tried.lacksFile = isNoFile(cause)
	r.tried.refresh = isNoFile(cause)
	if !isNoFile(cause) {
		r.outage = cause
	}
	return true
}

// tried lists the replicas that have failed.
type tried struct {
	servers []string
	// lacksFile says that the last of them did not have the file.
	lacksFile bool
	// refresh asks the redirector to forget where the file is, and to look for it again.
	refresh bool
}

// addTo returns a query with the parameters that tell an XRootD redirector about the failures.
func (t tried) addTo(query string) string {
	if len(t.servers) == 0 {
		return query
	}
	var parameters, hosts []string
	for parameter := range strings.SplitSeq(query, "&") {
		if given, ok := strings.CutPrefix(parameter, "tried="); ok {
			hosts = append(hosts, given)
		} else if parameter != "" && !strings.HasPrefix(parameter, "triedrc=") {
			parameters = append(parameters, parameter)
		}
	}
	for _, server := range t.servers {
		host, _, _ := net.SplitHostPort(server)
		if strings.Contains(host, ":") {
			host = "[" + host + "]"
		}
		hosts = append(hosts, host)
	}
	reason := "srverr"
	if t.lacksFile {
		reason = "enoent"
	}
	return strings.Join(append(parameters, "tried="+strings.Join(hosts, ","), "triedrc="+reason), "&")
}
