package remotetest

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/pem"
	"math/big"
	"net"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Certificate is a certificate with its key, as the grid has them.
type Certificate struct {
	*x509.Certificate
	key *rsa.PrivateKey
	// chain has this certificate and those that signed it, without the authority's.
	chain []byte
}

// keys has one key for each level of a chain, because making keys is slow.
var keys = sync.OnceValue(func() (keys [3]*rsa.PrivateKey) {
	for i := range keys {
		keys[i], _ = rsa.GenerateKey(rand.Reader, 2048) // it fails only for a size that is too small
	}
	return keys
})

// NewAuthority returns a certificate that signs itself.
func NewAuthority(t testing.TB) *Certificate {
	template := &x509.Certificate{
		Subject: pkix.Name{Organization: []string{"Test"}, CommonName: "Authority"},
		IsCA:    true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageCRLSign,
	}
	self := &Certificate{Certificate: template, key: keys()[0]}
	return self.sign(t, template, self.key, time.Hour)
}

// Issue signs the certificate of a user, or of a host with these names. It is valid for 127.0.0.1 too.
func (c *Certificate) Issue(t testing.TB, names ...string) *Certificate {
	issued := c.sign(t, &x509.Certificate{
		Subject:  pkix.Name{Organization: []string{"Test"}, CommonName: names[0]},
		DNSNames: names, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		KeyUsage: x509.KeyUsageDigitalSignature | x509.KeyUsageKeyEncipherment,
	}, keys()[1], time.Hour)
	issued.chain = issued.PEM()
	return issued
}

// Proxy signs a proxy of a user's certificate, as RFC 3820 describes.
func (c *Certificate) Proxy(t testing.TB, lifetime time.Duration) *Certificate {
	type policy struct{ Language asn1.ObjectIdentifier }
	inheritAll := policy{asn1.ObjectIdentifier{1, 3, 6, 1, 5, 5, 7, 21, 1}}
	info, err := asn1.Marshal(struct{ Policy policy }{inheritAll})
	require.NoError(t, err)
	serial := pkix.RelativeDistinguishedNameSET{{Type: asn1.ObjectIdentifier{2, 5, 4, 3}, Value: "1234"}}
	subject, err := asn1.Marshal(append(c.Subject.ToRDNSequence(), serial))
	require.NoError(t, err)
	proxy := c.sign(t, &x509.Certificate{
		RawSubject:      subject,
		KeyUsage:        x509.KeyUsageDigitalSignature | x509.KeyUsageKeyEncipherment,
		ExtraExtensions: []pkix.Extension{{Id: asn1.ObjectIdentifier{1, 3, 6, 1, 5, 5, 7, 1, 14}, Critical: true, Value: info}},
	}, keys()[2], lifetime)
	proxy.chain = slices.Concat(proxy.PEM(), c.chain)
	return proxy
}

func (c *Certificate) sign(t testing.TB, template *x509.Certificate, key *rsa.PrivateKey, lifetime time.Duration) *Certificate {
	template.SerialNumber = big.NewInt(time.Now().UnixNano())
	template.NotBefore = time.Now().Add(-time.Hour)
	template.NotAfter = time.Now().Add(lifetime)
	der, err := x509.CreateCertificate(rand.Reader, template, c.Certificate, key.Public(), c.key)
	require.NoError(t, err)
	signed, err := x509.ParseCertificate(der)
	require.NoError(t, err)
	return &Certificate{Certificate: signed, key: key}
}

// PEM returns the certificate alone.
func (c *Certificate) PEM() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: c.Raw})
}

// WithKey returns the certificate, its key and the rest of its chain, in the order of a proxy file.
func (c *Certificate) WithKey() []byte {
	key := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(c.key)})
	return slices.Concat(c.PEM(), key, c.chain[len(c.PEM()):])
}
