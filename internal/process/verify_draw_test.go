package process

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"flashmall/internal/malltest"
	"flashmall/internal/testbed"
)

func TestVerifyDrawAcceptsADrawAndRejectsAChangedEntrySeedOrWinner(t *testing.T) {
	t.Parallel()
	m := malltest.Embedded(t)
	offer := m.Draw(malltest.Offer{Quota: 3})
	m.Entrants(offer, 30)
	url := m.URL + "/api/v1/offers/" + offer.ID + "/draw"
	mustExit := func(code int, saying string, args ...string) {
		t.Helper()
		if got := run(t, append([]string{"verify-draw"}, args...)...); got.code != code || !strings.Contains(got.stdout+got.stderr, saying) {
			t.Errorf("verify-draw %q: %+v, want exit code %d and %q", args, got, code, saying)
		}
	}
	mustExit(2, "not been made", url)
	mustExit(2, "404", m.URL+"/api/v1/offers/1/draw")
	mustExit(2, "not a draw's record", m.URL+"/zh/")
	m.Advance(malltest.PastTheDraw + time.Minute)
	record, other := m.DrawRecord(offer), strings.Repeat("f", 32)

	mustExit(0, "3 winners among 30 entries", url, "--commitment", record.Text("commitment"), "--entries-sha256", record.Text("entries_sha256"))
	mustExit(0, "rank 2, and won", m.URL+"/zh/offers/"+offer.ID, "--entry", record.Text("winners.1"))
	mustExit(0, "The draw verifies", m.URL+"/offers/"+offer.ID)
	mustExit(1, "your entry is not", url, "--entry", other)
	mustExit(1, "commitment", url, "--commitment", other+other)
	mustExit(1, "public value", url, "--public-value", "42")

	for saying, change := range map[string][2]string{
		"entries_sha256": {record.Text("entries.29") + `"],"winners"`, other + `"],"winners"`},
		"seed":           {record.Text("seed"), other + other},
		"withheld":       {record.Text("seed"), ""},
		"hex digits":     {record.Text("entries.0"), "changed"},
		"winner 1":       {`"winners":["` + record.Text("winners.0"), `"winners":["` + record.Text("winners.1")},
	} {
		file := filepath.Join(t.TempDir(), "draw.json")
		testbed.Check(t, os.WriteFile(file, []byte(strings.Replace(string(record.Body), change[0], change[1], 1)), 0o600))
		mustExit(1, saying, file)
	}
}
