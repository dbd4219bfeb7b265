package process

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"flashmall/internal/malltest"
	"flashmall/internal/node"
	"flashmall/internal/testbed"
)

func TestRehearseWritesItsReportAndCleansUpWhenInterrupted(t *testing.T) {
	t.Parallel()
	s := open(t, node.Store{Data: t.TempDir()})
	report := filepath.Join(t.TempDir(), "report.html")
	command := func(flags ...string) []string {
		return append([]string{"rehearse", "--url", s.URL, "--admin-key", malltest.AdminKey, "--report", report, "--buyers", "200", "--quota", "20"}, flags...)
	}
	running := func() string { return s.Admin("GET /rehearsals", nil).Must(200).Text("items.0.id") }

	for saying, flags := range map[string][]string{
		"401":            {"--admin-key", "not a key"},
		"403":            {"--admin-key", s.StaffKey("support", "")},
		"quota must be":  {"--quota", "0"},
		"buyers must be": {"--buyers", "1000001"},
		"--url must be":  {"--url", s.URL + "/console"},
		"--report":       {"--report", filepath.Join(report, "missing", "report.html")},
	} {
		if got := run(t, command(flags...)...); got.code == 0 || !strings.Contains(got.stderr, saying) || running() != "" {
			t.Errorf("with %q: %+v, want %q", flags, got, saying)
		}
	}

	// Its winners walk away, so it would wait a quarter of an hour.
	slow := exec.CommandContext(t.Context(), testbed.SharedBinary(t), command("--pay", "0", "--pay-within", "15m", "--guard", "none")...)
	testbed.Check(t, slow.Start())
	testbed.Eventually(t, "it has orders", func() bool {
		id := running()
		return id != "" && s.Admin("GET /rehearsals/"+id, nil).Int("units.held") > 0
	})
	testbed.Check(t, slow.Process.Signal(os.Interrupt))
	if err := slow.Wait(); err == nil || running() != "" {
		t.Errorf("after an interrupt: %v, with rehearsal %q left", err, running())
	}
	if _, err := os.Stat(report); err == nil {
		t.Error("a rehearsal that did not end left a report")
	}

	got := run(t, command("--pay", "1", "--pay-within", "15m", "--guard", "ticket")...)
	page, err := os.ReadFile(report)
	if got.code != 0 || !strings.Contains(got.stdout, "20 won") || !strings.Contains(got.stderr, "100%") || !strings.Contains(string(page), "<polyline") {
		t.Errorf("%+v, %v", got, err)
	}
}
