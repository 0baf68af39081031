package remote

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// sharedTemp is where the grid's tools keep a user's credentials by default, whatever $TMPDIR is. Tests change it.
var sharedTemp = "/tmp"

var (
	errNoToken = errors.New("no bearer token was found in $BEARER_TOKEN, $BEARER_TOKEN_FILE or bt_u$UID")
	errNoProxy = errors.New("no X.509 proxy was found in $X509_USER_PROXY or x509up_u$UID")
)

// tokenSyntax is b64token of RFC 6750, section 2.1.
var tokenSyntax = regexp.MustCompile(`^[A-Za-z0-9._~+/-]+=*$`)

// credentials remembers every secret of one file, so that none is printed or passed on in clear text.
type credentials struct {
	mu    sync.Mutex // guards known
	known []string
}

func (c *credentials) secrets() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.known
}

// token returns the user's bearer token. It looks each time, because a token may be renewed during a job.
func (c *credentials) token() (string, error) {
	token, err := discoverToken()
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(token) >= shortestSecret && !slices.Contains(c.known, token) {
		c.known = append(slices.Clip(c.known), token)
	}
	return token, err
}

// discoverToken follows WLCG's Bearer Token Discovery: the first place that holds anything but white space counts.
func discoverToken() (string, error) {
	if token := strings.TrimSpace(os.Getenv("BEARER_TOKEN")); token != "" {
		return checkToken(token, "$BEARER_TOKEN")
	}
	name := fmt.Sprint("bt_u", os.Geteuid())
	paths := []string{os.Getenv("BEARER_TOKEN_FILE")}
	if dir := os.Getenv("XDG_RUNTIME_DIR"); dir != "" {
		paths = append(paths, filepath.Join(dir, name))
	}
	for _, path := range append(paths, filepath.Join(sharedTemp, name)) {
		text, err := readCredential(path)
		if err != nil {
			return "", err
		}
		if token := strings.TrimSpace(string(text)); token != "" {
			return checkToken(token, path)
		}
	}
	return "", errNoToken
}

func checkToken(token, place string) (string, error) {
	const longest = 32 << 10
	if len(token) > longest || !tokenSyntax.MatchString(token) {
		return "", fmt.Errorf("%s does not hold a valid bearer token", place)
	}
	return token, nil
}

// discoverProxy returns the user's X.509 proxy: one file with a certificate, its key, and the certificates that signed it.
func discoverProxy() (*tls.Certificate, error) {
	path := os.Getenv("X509_USER_PROXY")
	if path == "" {
		path = filepath.Join(sharedTemp, fmt.Sprint("x509up_u", os.Geteuid()))
	}
	text, err := readCredential(path)
	if err != nil {
		return nil, err
	}
	if text == nil {
		return nil, errNoProxy
	}
	proxy, err := tls.X509KeyPair(text, text)
	if err != nil {
		return nil, fmt.Errorf("%s does not hold an X.509 proxy: %w", path, err)
	}
	if expiry := proxy.Leaf.NotAfter; time.Now().After(expiry) {
		return nil, fmt.Errorf("the X.509 proxy %s expired at %s", path, expiry.Format(time.RFC3339))
	}
	return &proxy, nil
}

// readCredential returns nil if there is no such file. In the shared directory the file has to be private,
// or another user could have put it there.
func readCredential(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if filepath.Dir(path) == sharedTemp && isDefaultName(path) && info.Mode().Perm()&0o077 != 0 {
		return nil, fmt.Errorf("%s is not used, because other users have access to it", path)
	}
	return os.ReadFile(path)
}

func isDefaultName(path string) bool { return strings.HasSuffix(path, fmt.Sprint("_u", os.Geteuid())) }
