package testbed

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// Shop is "flashmall serve" as a process of its own.
type Shop struct{ Process }

// BuildShop builds the flashmall binary into dir, and returns its path. It must run inside the module.
func BuildShop(dir string) (string, error) {
	path := filepath.Join(dir, "flashmall.exe") // Windows needs the suffix, and no other system minds it.
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-pgo=off", "-o", path, "flashmall/cmd/flashmall").CombinedOutput(); err != nil {
		return "", fmt.Errorf("build flashmall: %w\n%s", err, output)
	}
	return path, nil
}

// SharedBinary returns the flashmall binary, which the package's tests build once.
func SharedBinary(t testing.TB) string {
	t.Helper()
	return *share(t, &shared.binary, func(dir string) (*string, error) {
		// No test imports the command, so only this read tells Go's test cache when it changes.
		_, _ = os.ReadDir("../../cmd/flashmall")
		path, err := BuildShop(dir)
		return &path, err
	})
}

// NewShop describes a server that runs in dir, on a port that it keeps across restarts. flags are those of "flashmall serve".
func NewShop(binary, dir string, flags ...string) *Shop {
	s := &Shop{Process{Path: binary, Dir: dir, Port: FreePort()}}
	s.Args = append([]string{"serve", "--listen", s.Addr()}, flags...)
	probe := &http.Client{Timeout: 5 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}
	s.Ready = func() bool {
		response, err := probe.Get(s.URL() + "/readyz")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	}
	return s
}

// StartShop runs the shared binary in a new folder until the test ends, and shows its log if the test fails.
func StartShop(t testing.TB, flags ...string) *Shop {
	t.Helper()
	s := NewShop(SharedBinary(t), t.TempDir(), flags...)
	t.Cleanup(func() {
		s.Kill()
		if t.Failed() {
			t.Logf("the log of the shop on %s:\n%s", s.Addr(), s.Log())
		}
	})
	Check(t, s.Start())
	return s
}

// URL is the server's http:// origin.
func (s *Shop) URL() string { return "http://" + s.Addr() }
