package id_test

import (
	"encoding/json"
	"testing"
	"time"

	"flashmall/internal/id"
)

func TestIDsRiseAndNeverCollide(t *testing.T) {
	var low, high id.Generator
	low.SetNode(0)
	high.SetNode(id.Nodes - 1)
	now := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)

	seen := map[int64]bool{}
	var last int64
	for i := range 30_000 {
		if i == 10_000 {
			now = now.Add(-time.Hour)
		}
		g := &high
		if i/5000%2 == 1 || i%997 == 0 {
			g = &low
		}
		next := g.Next(now, last)
		if next <= last || seen[next] {
			t.Fatalf("id %d is %d, after %d", i, next, last)
		}
		seen[next], last = true, next
	}
}

func TestAnIDIsAStringInJSON(t *testing.T) {
	text, _ := json.Marshal(id.Order(1<<62 + 1))
	if string(text) != `"4611686018427387905"` {
		t.Errorf("marshalled as %s", text)
	}
	for _, bad := range []string{`"0"`, `"-1"`, `"+1"`, `"9223372036854775808"`, `"4611686018427387905"`, `"x"`, `1`} {
		var order id.Order
		if json.Unmarshal([]byte(bad), &order) == nil {
			t.Errorf("%s was read as id %d", bad, order)
		}
	}
}
