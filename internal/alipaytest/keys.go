package alipaytest

import (
	"crypto"
	"crypto/md5"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/hex"
	"encoding/pem"
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"sort"
	"strings"
	"sync"
	"time"
)

// The ids of the shop under test at the gateway.
const (
	AppID    = "2021000000000001"
	SellerID = "2088000000000001"
)

// Mode is how the two sides know each other's keys.
type Mode int

// The modes.
const (
	PublicKeys Mode = iota
	Certificates
)

// The serial numbers of the certificates, which one authority issues.
const (
	rootNumber = 1_000_000_001 + iota
	appNumber
	alipayNumber
)

type keyring struct{ app, alipay, root *rsa.PrivateKey }

// sharedKeys are made once for a package's tests, because that is slow.
var sharedKeys = sync.OnceValue(func() keyring {
	generate := func() *rsa.PrivateKey { return must(rsa.GenerateKey(rand.Reader, 2048)) }
	return keyring{generate(), generate(), generate()}
})

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// serial is the gateway's name for a certificate.
func serial(number int) string {
	sum := md5.Sum(fmt.Append(nil, "CN=Test Authority,OU=Certification,O=Test Gateway,C=CN", number))
	return hex.EncodeToString(sum[:])
}

// File returns the path of a PEM file: app.key, app.pub, app.crt, alipay.key, alipay.pub, alipay.crt or root.crt.
func (g *Gateway) File(name string) string { return filepath.Join(g.dir, name) }

func (g *Gateway) writeKeys() {
	write := func(name, kind string, der []byte) {
		if err := os.WriteFile(g.File(name), pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600); err != nil {
			g.t.Fatal(err)
		}
	}
	authority := &x509.Certificate{Subject: pkix.Name{
		Country: []string{"CN"}, Organization: []string{"Test Gateway"}, OrganizationalUnit: []string{"Certification"}, CommonName: "Test Authority",
	}}
	issue := func(name string, number int64, key *rsa.PrivateKey) {
		template := &x509.Certificate{SerialNumber: big.NewInt(number), Subject: pkix.Name{CommonName: name}, NotAfter: time.Now().AddDate(5, 0, 0)}
		write(name+".key", "PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(key)))
		write(name+".pub", "PUBLIC KEY", must(x509.MarshalPKIXPublicKey(key.Public())))
		write(name+".crt", "CERTIFICATE", must(x509.CreateCertificate(rand.Reader, template, authority, key.Public(), g.keys.root)))
	}
	issue("root", rootNumber, g.keys.root)
	issue("app", appNumber, g.keys.app)
	issue("alipay", alipayNumber, g.keys.alipay)
}

// Flags are those that connect "flashmall serve" or "flashmall audit" to the gateway.
func (g *Gateway) Flags() []string {
	flags := []string{"--alipay-gateway", g.URL, "--alipay-app-id", AppID, "--alipay-seller-id", SellerID, "--alipay-private-key", g.File("app.key")}
	if g.mode == PublicKeys {
		return append(flags, "--alipay-public-key", g.File("alipay.pub"))
	}
	return append(flags, "--alipay-app-cert", g.File("app.crt"), "--alipay-cert", g.File("alipay.crt"), "--alipay-root-cert", g.File("root.crt"))
}

// ShopFlags enable Alipay in a shop that buyers reach at origin.
func (g *Gateway) ShopFlags(origin string) []string {
	return append(g.Flags(), "--payments", "alipay", "--public-url", origin)
}

// Canonical is the text that a signature covers: every field but those left out, sorted by name.
func Canonical(fields Fields, without ...string) string {
	var names []string
	for name := range fields {
		if !strings.Contains(" "+strings.Join(without, " ")+" ", " "+name+" ") {
			names = append(names, name)
		}
	}
	sort.Strings(names)
	for i, name := range names {
		names[i] = name + "=" + fields[name]
	}
	return strings.Join(names, "&")
}

func digest(text string) []byte {
	hash := crypto.SHA256.New()
	hash.Write([]byte(text))
	return hash.Sum(nil)
}

func sign(key *rsa.PrivateKey, text string) string {
	return base64.StdEncoding.EncodeToString(must(key.Sign(rand.Reader, digest(text), crypto.SHA256)))
}

func (g *Gateway) signedByApp(fields Fields) bool {
	signature, err := base64.StdEncoding.DecodeString(fields["sign"])
	return err == nil && rsa.VerifyPKCS1v15(&g.keys.app.PublicKey, crypto.SHA256, digest(Canonical(fields, "sign")), signature) == nil
}
