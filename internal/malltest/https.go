package malltest

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
)

// Trust has the client accept the certificate of an HTTPS server in front of the shop.
func (c *Client) Trust(certificate *x509.Certificate) {
	roots := x509.NewCertPool()
	roots.AddCert(certificate)
	c.http.Transport.(*http.Transport).TLSClientConfig = &tls.Config{RootCAs: roots}
}
