package remote

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// gridCertificates is where grid sites keep their certificate authorities, which systems do not trust by default.
const gridCertificates = "/etc/grid-security/certificates"

// publicKeys are the keys of a query that are known to hold no credential.
var publicKeys = []string{
	"cms.tlist", "download", "eos.app", "eos.rgid", "eos.ruid", "filetype", "oss.asize", "oss.lcl", "svcclass",
	"tried", "triedrc", "xrd.appname", "xrd.wantprot", "xrdcl.requuid",
}

// mayHoldCredential is true of any unknown key, because each kind of storage has its own name for a token.
func mayHoldCredential(query string) bool {
	for parameter := range strings.FieldsFuncSeq(query, func(r rune) bool { return strings.ContainsRune("&?;", r) }) {
		key, _, _ := strings.Cut(parameter, "=")
		if !slices.Contains(publicKeys, strings.ToLower(key)) {
			return true
		}
	}
	return false
}

// authorities holds an *x509.CertPool for each directory, since a job opens thousands of files.
var authorities sync.Map

// certificateName leaves out the revocation lists beside the certificates, which are large.
var certificateName = regexp.MustCompile(`\.(pem|crt|[0-9]+)$`)

// trustedAuthorities returns the system's certificate authorities and the grid's.
// What cannot be read is not trusted, and shows when a server's certificate needs it.
func trustedAuthorities() *x509.CertPool {
	dir := cmp.Or(os.Getenv("X509_CERT_DIR"), gridCertificates)
	if pool, ok := authorities.Load(dir); ok {
		return pool.(*x509.CertPool)
	}
	pool, err := x509.SystemCertPool()
	if err != nil {
		pool = x509.NewCertPool()
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if certificateName.MatchString(entry.Name()) {
			text, _ := os.ReadFile(filepath.Join(dir, entry.Name()))
			pool.AppendCertsFromPEM(text)
		}
	}
	authorities.Store(dir, pool)
	return pool
}

// certificateError marks a certificate that was rejected as not worth a retry, and returns other errors as they are.
func certificateError(err error) error {
	switch {
	case errors.As(err, new(x509.UnknownAuthorityError)):
		return permanent("%w; X509_CERT_DIR names a directory of authorities to trust", err)
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return permanentError{err}
	}
	return err
}
