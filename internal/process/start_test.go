package process

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"flashmall/internal/malltest"
	"flashmall/internal/node"
	"flashmall/internal/testbed"
)

// mustRefuse expects "flashmall serve" to fail with one line that has this in it.
func mustRefuse(t *testing.T, saying string, flags ...string) exit {
	t.Helper()
	got := run(t, append([]string{"serve"}, flags...)...)
	if got.code == 0 || !strings.Contains(got.stderr, saying) || strings.Count(got.stderr, "\n") != 1 {
		t.Errorf("serve %q: %+v, want one line that says %q", flags, got, saying)
	}
	return got
}

func TestABadFlagIsNamed(t *testing.T) {
	t.Parallel()
	for _, flags := range [][]string{
		{"--lisen", "x"}, {"--listen", "no-port"}, {"--admin-key", "short"}, {"--secret", "short"}, {"--payments", "cash"},
		{"--timezone", "Mars/Olympus"}, {"--public-url", "shop.example"}, {"--claim-batch", "0"}, {"--log-format", "xml"},
		{"--redis", "nowhere"},
	} {
		mustRefuse(t, flags[0], flags...)
	}
	if got := mustRefuse(t, "mysql://USER:PASS", "--database", "postgres://shop:hunter2@/shop"); strings.Contains(got.stderr, "hunter2") {
		t.Errorf("the message repeats the password: %s", got.stderr)
	}
}

func TestASecondServerLeavesTheFirstAlone(t *testing.T) {
	t.Parallel()
	s := open(t, node.Store{Data: t.TempDir()})
	unused := filepath.Join(t.TempDir(), "data")

	mustRefuse(t, s.server.Addr()+" is already in use", "--listen", s.server.Addr(), "--data", unused)
	mustRefuse(t, "another flashmall is running on the data folder", "--data", s.store.Data)

	if _, err := os.Stat(unused); err == nil {
		t.Error("a server that could not listen made its data folder")
	}
	s.MustWin(s.Buyer(), s.Offer(malltest.Offer{}))
}

func TestDemoAndRealFoldersAreKeptApart(t *testing.T) {
	t.Parallel()
	demo, genuine := testbed.StartShop(t, "--demo"), testbed.StartShop(t)
	demo.Kill()
	genuine.Kill()

	mustRefuse(t, "a demo shop's data", "--data", filepath.Join(demo.Dir, "demo-data"))
	mustRefuse(t, "a real shop's data", "--data", filepath.Join(genuine.Dir, "data"), "--demo")
}

func TestByDefaultThereIsNoOperatorNoSandboxAndAPrivateSecret(t *testing.T) {
	t.Parallel()
	server := testbed.StartShop(t)
	c := malltest.NewClient(t, server.URL())

	c.Call("", "GET /admin/orders", nil, "Authorization", "Bearer ").MustRefuse(401, "unauthorized")
	c.Admin("GET /orders", nil).MustRefuse(401, "unauthorized")
	if document := c.Fetch("", "GET /openapi.json", nil).Must(200); strings.Contains(string(document.Body), "/sandbox/pay/") {
		t.Error("sandbox payments are on")
	}
	for _, name := range []string{"data", "data/secret"} {
		if info, err := os.Stat(filepath.Join(server.Dir, name)); err != nil || runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is not private: %v, %v", name, info, err)
		}
	}
}

func TestFlagsComeFromTheEnvironmentToo(t *testing.T) {
	t.Parallel()
	server, data := testbed.NewShop(testbed.SharedBinary(t), t.TempDir()), t.TempDir()
	server.Args = []string{"serve"}
	server.Env = []string{
		"FLASHMALL_LISTEN=" + server.Addr(), "FLASHMALL_DATA=" + data, "FLASHMALL_ADMIN_KEY=" + malltest.AdminKey,
		"FLASHMALL_PAYMENTS=sandbox", "FLASHMALL_LOG_FORMAT=json",
	}
	t.Cleanup(server.Kill)
	testbed.Check(t, server.Start())

	c := malltest.NewClient(t, server.URL())
	buyer := c.Buyer()
	c.Pay(buyer, c.MustWin(buyer, c.Offer(malltest.Offer{})))

	malltest.Audit(t, node.Store{Data: data})
	testbed.Eventually(t, "the log gives the address", func() bool { return strings.Contains(server.Log(), server.URL()) })
	for line := range strings.Lines(server.Log()) {
		if !json.Valid([]byte(line)) || strings.Contains(line, malltest.AdminKey) {
			t.Errorf("the log has the line %s", line)
		}
	}
}
