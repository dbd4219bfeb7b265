package deploy_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"flashmall/internal/malltest"
	"flashmall/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

func run(t *testing.T, env []string, program string, args ...string) (string, error) {
	t.Helper()
	path, err := testbed.Find(program)
	testbed.Check(t, err)
	cmd := exec.CommandContext(t.Context(), path, args...)
	cmd.Env = append(os.Environ(), env...)
	output, err := cmd.CombinedOutput()
	return string(output), err
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	testbed.Check(t, err)
	return string(text)
}

func TestPromtoolAcceptsTheAlertsAndTheDashboardsQueries(t *testing.T) {
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	testbed.Check(t, json.Unmarshal([]byte(read(t, "monitoring/dashboard.json")), &dashboard))
	rules := "groups:\n- name: dashboard\n  rules:\n"
	for i, panel := range dashboard.Panels {
		for j, target := range panel.Targets {
			rules += fmt.Sprintf("  - {record: panel%d_%d, expr: %q}\n", i, j, strings.ReplaceAll(target.Expr, "$__rate_interval", "1m"))
		}
	}
	queries := filepath.Join(t.TempDir(), "queries.yaml")
	testbed.Check(t, os.WriteFile(queries, []byte(rules), 0o600))

	for _, args := range [][]string{{"check", "rules", "monitoring/alerts.yaml", queries}, {"test", "rules", "monitoring/alerts_test.yaml"}} {
		if output, err := run(t, nil, "promtool", args...); err != nil {
			t.Errorf("promtool %v: %v\n%s", args, err, output)
		}
	}
}

func TestANodeHasEveryMetricThatMonitoringNames(t *testing.T) {
	receiver := httptest.NewServer(http.NotFoundHandler())
	defer receiver.Close()
	m := malltest.Embedded(t, "--webhook-networks", "127.0.0.1/32")
	m.Admin("POST /receivers", malltest.JSON{"url": receiver.URL}).Must(201)
	m.Sweep()
	names := regexp.MustCompile(`\b(flashmall|process)_\w+`).FindAllString(read(t, "monitoring/alerts.yaml")+read(t, "monitoring/dashboard.json"), -1)
	for _, name := range names {
		series := regexp.MustCompile(`(?m)^` + name + `[ {]`)
		testbed.Eventually(t, "there is a metric "+name, func() bool { return series.Match(m.Fetch(malltest.AdminKey, "GET /metrics", nil).Body) })
	}
}

func TestTheSmokeTestTellsAWorkingShopFromAWrongKey(t *testing.T) {
	_, err := testbed.Find("curl")
	testbed.Check(t, err)
	read(t, "smoke.sh") // This tells Go's test cache of the script.
	shop := testbed.StartShop(t, "--admin-key", malltest.AdminKey)
	for key, works := range map[string]bool{malltest.AdminKey: true, "wrong": false} {
		output, err := run(t, []string{"FLASHMALL=" + shop.Path, "FLASHMALL_ADMIN_KEY=" + key}, "sh", "smoke.sh", shop.URL())
		if (err == nil) != works || strings.Contains(output, "the shop works") != works {
			t.Errorf("with the key %q: %v\n%s", key, err, output)
		}
	}
}
