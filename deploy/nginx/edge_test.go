// Package nginx_test runs the shipped configuration on a real nginx.
package nginx_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	_ "embed"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"flashmall/internal/malltest"
	"flashmall/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

//go:embed nginx.conf
var shipped string

// site is what an operator would edit.
type site struct {
	sale, shop []*malltest.Mall
	// published and balancer may be empty.
	published, balancer string
}

// edge is a running nginx, and a client of it.
type edge struct {
	*malltest.Client
	plainURL    string
	certificate *x509.Certificate
}

// twoNodes starts a cluster whose nodes do everything, and an nginx in front of both.
func twoNodes(t *testing.T, flags ...string) (*edge, []*malltest.Mall) {
	first := malltest.Cluster(t, append(flags, "--trusted-proxies", "127.0.0.1")...)
	nodes := []*malltest.Mall{first, first.Node()}
	return startNginx(t, site{sale: nodes, shop: nodes}), nodes
}

func startNginx(t *testing.T, s site) *edge {
	t.Helper()
	path, err := testbed.Find("nginx")
	testbed.Check(t, err)
	me, err := user.Current()
	testbed.Check(t, err)
	group, err := user.LookupGroupId(me.Gid)
	testbed.Check(t, err)
	nginx := &testbed.Process{Path: path, Dir: t.TempDir(), Port: testbed.FreePort()}
	plain := fmt.Sprint("127.0.0.1:", testbed.FreePort())

	config := shipped
	edit := func(old, with string) {
		t.Helper()
		if !strings.Contains(config, old) {
			t.Fatalf("nginx.conf has no %q", old)
		}
		config = strings.ReplaceAll(config, old, with)
	}
	for name, nodes := range map[string][]*malltest.Mall{"sale": s.sale, "shop": s.shop} {
		block := regexp.MustCompile(`(upstream ` + name + ` \{)(\s+server )127\.0\.0\.1:8080(.*)`).FindStringSubmatch(config)
		servers := block[1]
		for _, node := range nodes {
			servers += block[2] + strings.TrimPrefix(node.URL, "http://") + block[3]
		}
		edit(block[0], servers)
	}
	edit("listen 80", "listen "+plain)
	edit("listen 443", "listen "+nginx.Addr())
	edit("user www-data", "user "+me.Username+" "+group.Name)
	for _, folder := range []string{"/run/", "/var/log/nginx/", "/var/cache/", "/etc/flashmall/"} {
		edit(folder, nginx.Dir+"/")
	}
	if s.published == "" {
		s.published = filepath.Join(nginx.Dir, "absent")
	}
	edit("/var/lib/flashmall/public", s.published)
	if s.balancer != "" {
		edit("192.0.2.0/24", s.balancer)
	}
	// These would default to the system's own folders.
	for _, module := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		edit("\nhttp {", "\nhttp {\n"+module+"_temp_path "+nginx.Dir+"/temp;")
	}
	testbed.Check(t, os.WriteFile(filepath.Join(nginx.Dir, "nginx.conf"), []byte(config), 0o600))

	e := &edge{Client: malltest.NewClient(t, "https://"+nginx.Addr()), plainURL: "http://" + plain, certificate: certify(t, nginx.Dir)}
	e.Now = s.shop[0].Now
	e.Trust(e.certificate)
	nginx.Args = []string{"-p", nginx.Dir, "-c", "nginx.conf", "-e", "stderr", "-g", "daemon off;"}
	testbed.Check(t, nginx.Start())
	// Its workers would outlive a kill.
	t.Cleanup(func() { nginx.Signal(syscall.SIGTERM) })
	return e
}

func certify(t *testing.T, dir string) *x509.Certificate {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	testbed.Check(t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	public, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	testbed.Check(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	testbed.Check(t, err)
	for name, block := range map[string]*pem.Block{
		"fullchain.pem": {Type: "CERTIFICATE", Bytes: public}, "privkey.pem": {Type: "PRIVATE KEY", Bytes: private},
	} {
		testbed.Check(t, os.WriteFile(filepath.Join(dir, name), pem.EncodeToMemory(block), 0o600))
	}
	certificate, err := x509.ParseCertificate(public)
	testbed.Check(t, err)
	return certificate
}

// answered is how often a node has answered a route with 200, by its own metrics.
func answered(node *malltest.Mall, route string) int {
	metrics := node.Fetch(malltest.AdminKey, "GET /metrics", nil).Must(200).Body
	_, rest, _ := strings.Cut(string(metrics), `flashmall_http_request_seconds_count{route="`+route+`",status="200"} `)
	line, _, _ := strings.Cut(rest, "\n")
	count, _ := strconv.Atoi(line) // A route that was never called has no line.
	return count
}
