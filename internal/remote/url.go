package remote

import (
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// protocols has the protocol that each scheme stands for.
var protocols = map[string]string{
	"root": "root", "xroot": "root", "roots": "roots", "xroots": "roots",
	"http": "http", "dav": "http", "https": "https", "davs": "https",
}

// IsURL reports whether name is for [Open] rather than a local path. A URL of an unknown scheme holds secrets too,
// and so does a URL that has lost a slash by being cleaned as a path.
func IsURL(name string) bool {
	if _, ok := filePath(name); ok {
		return false
	}
	scheme, rest, found := strings.Cut(name, ":/")
	return found && !strings.ContainsAny(scheme, `/\`) &&
		(strings.HasPrefix(rest, "/") || protocols[strings.ToLower(scheme)] != "")
}

// LocalPath returns the path in file:///PATH, in file://localhost/PATH and in CMS's file:PATH.
// It returns any other name unchanged, and also the name of a file that exists.
func LocalPath(name string) string {
	path, ok := filePath(name)
	if !ok || exists(name) {
		return name
	}
	// Browsers and Python write percent-encoding in such a URL, and ROOT and CMSSW do not.
	if decoded, err := url.PathUnescape(path); err == nil && !exists(path) && exists(decoded) {
		return decoded
	}
	return path
}

func filePath(name string) (path string, ok bool) {
	scheme, path, _ := strings.Cut(name, ":")
	if !strings.EqualFold(scheme, "file") || path == "" {
		return "", false
	}
	rest, hasHost := strings.CutPrefix(path, "//")
	if !hasHost {
		return path, true
	}
	path = strings.TrimPrefix(rest, "localhost")
	if !strings.HasPrefix(path, "/") {
		return "", false
	}
	if runtime.GOOS == "windows" && filepath.VolumeName(path[1:]) != "" {
		return path[1:], true
	}
	return path, true
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func withQuery(path, query string) string {
	if query == "" {
		return path
	}
	return path + "?" + query
}

// Redact returns a URL without its user, password, query and fragment, and any other name unchanged.
func Redact(name string) string {
	if !IsURL(name) {
		return name
	}
	l, ok := parseLocation(name)
	if !ok {
		// There is no telling where the secrets are: a password may hold an unescaped slash.
		return l.scheme + "://..."
	}
	return l.scheme + "://" + l.server.Host + l.path
}

// RedactArguments takes the credentials of the URLs on a command line out of a message.
// A URL that was taken for a command, or for the value of a flag, is quoted by code that knows nothing of URLs.
func RedactArguments(message string, args []string) string {
	var whole, logins []string // pairs of what to replace and with what
	for _, arg := range args {
		if flag, value, _ := strings.Cut(arg, "="); strings.HasPrefix(flag, "-") {
			arg = value
		}
		if IsURL(arg) {
			whole = append(whole, arg, Redact(arg))
		}
		if l, ok := parseLocation(arg); ok && strings.Contains(l.server.User.String(), ":") {
			logins = append(logins, l.server.User.String(), "...")
		}
	}
	return strings.NewReplacer(append(whole, logins...)...).Replace(message)
}

// location is a URL in parts. Path and query are as written, since XRootD has no percent-encoding.
type location struct {
	scheme      string
	server      *url.URL // user, password, host and port
	path, query string
}

func parseLocation(name string) (l location, ok bool) {
	scheme, rest, _ := strings.Cut(name, ":/")
	l.scheme = strings.ToLower(scheme)
	rest, hasServer := strings.CutPrefix(rest, "/")
	rest, _, _ = strings.Cut(rest, "#")
	rest, l.query, _ = strings.Cut(rest, "?")
	authority, _, _ := strings.Cut(rest, "/")
	l.path = rest[len(authority):]
	server, err := url.Parse(l.scheme + "://" + authority)
	l.server = server
	return l, hasServer && err == nil && server.Hostname() != ""
}

// shortestSecret keeps strings that would match ordinary words from being taken for secrets.
const shortestSecret = 6

// secrets lists what a server might repeat in a message.
func (l location) secrets() []string {
	password, _ := l.server.User.Password()
	secrets := []string{password, l.server.User.Username()}
	for parameter := range strings.SplitSeq(l.query, "&") {
		value := parameter[strings.IndexByte(parameter, '=')+1:]
		decoded, _ := url.QueryUnescape(value)
		secrets = append(secrets, value, decoded)
	}
	return slices.DeleteFunc(secrets, func(s string) bool { return len(s) < shortestSecret })
}
