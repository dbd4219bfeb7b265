package faults

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"flashmall/internal/malltest"
	"flashmall/internal/testbed"
)

// loopbackCertificate writes the standard library's test certificate, which is for 127.0.0.1, and its key.
func loopbackCertificate(t *testing.T) (certificate, key string) {
	t.Helper()
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	private, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	testbed.Check(t, err)
	write := func(kind string, der []byte) string {
		path := filepath.Join(t.TempDir(), "file.pem")
		testbed.Check(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	return write("CERTIFICATE", server.Certificate().Raw), write("PRIVATE KEY", private)
}

func TestRedisBehindTLSAndAPassword(t *testing.T) {
	t.Parallel()
	certificate, key := loopbackCertificate(t)
	port := testbed.FreePort()
	ownRedis(t, `requirepass "p@ss/word"`, fmt.Sprint("tls-port ", port),
		"tls-cert-file "+certificate, "tls-key-file "+key, "tls-auth-clients no")
	database := testbed.SharedDatabase(t)
	start := func(password string, env ...string) (*testbed.Shop, error) {
		node := testbed.NewShop(testbed.SharedBinary(t), t.TempDir(), nodeFlags(database, fmt.Sprintf("rediss://:%s@127.0.0.1:%d", password, port))...)
		t.Cleanup(node.Kill)
		node.Env = env
		return node, node.Start()
	}

	if _, err := start("p%40ss%2Fword"); err == nil || !strings.Contains(err.Error(), "x509") {
		t.Errorf("with an unknown certificate: %v", err)
	}
	if _, err := start("not-it", "SSL_CERT_FILE="+certificate); err == nil || !strings.Contains(err.Error(), "WRONGPASS") {
		t.Errorf("with a wrong password: %v", err)
	}
	node, err := start("p%40ss%2Fword", "SSL_CERT_FILE="+certificate)
	testbed.Check(t, err)
	c := malltest.NewClient(t, node.URL())
	buyer := c.Buyer()
	queued := c.Call(buyer.Token, "POST /offers/"+c.Offer(malltest.Offer{}).ID+"/claims", nil).Must(202)
	if end := c.Follow(buyer, queued); end.Text("status") != "won" {
		t.Error(end)
	}
}
