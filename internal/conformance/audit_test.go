package conformance

import (
	"context"
	"slices"
	"strings"
	"testing"

	"flashmall/internal/audit"
	"flashmall/internal/db"
	"flashmall/internal/malltest"
)

// tradeForAudit leaves an unpaid, a paid, and a cancelled and refunded order on one offer.
func tradeForAudit(m *malltest.Mall) *strings.Replacer {
	offer, buyers := m.Offer(malltest.Offer{Quota: 5, Stock: 9}), m.Buyers(3)
	unpaid, paid, cancelled := m.MustWin(buyers[0], offer), m.MustWin(buyers[1], offer), m.MustWin(buyers[2], offer)
	m.Pay(buyers[1], paid)
	late := m.StartPayment(buyers[2], cancelled)
	m.Admin("POST /orders/"+cancelled+"/cancel", nil).Must(200)
	m.Fetch("", late, nil).Must(200)
	m.Sweep()
	return strings.NewReplacer("$sku", offer.SKU, "$offer", offer.ID, "$buyer", buyers[0].ID, "$unpaid", unpaid, "$paid", paid, "$cancelled", cancelled)
}

// damageBooks runs statements behind the shop's back, and audits what they leave.
func damageBooks(m *malltest.Mall, statements ...string) audit.Report {
	m.T.Helper()
	m.SkipFinalAudit()
	for _, statement := range statements {
		if err := m.Shop.DB.Write(m.T.Context(), func(ctx context.Context, tx *db.Tx) error { return tx.Exec(ctx, statement) }); err != nil {
			m.T.Fatal(err)
		}
	}
	report, err := m.Store.Audit(m.T.Context())
	if err != nil {
		m.T.Fatal(err)
	}
	return report
}

func TestEachCheckNamesTheRowThatWasDamaged(t *testing.T) {
	damages := []damage{
		{"stock_total", "$sku", "UPDATE stock SET available = available + 1 WHERE id = $sku"},
		{"stock_ledger", "$offer", "DELETE FROM stock_moves WHERE offer_id = $offer AND target = 'sold'"},
		{"stock_ledger", "$sku", "UPDATE stock SET available = available + 1, received = received + 1 WHERE id = $sku"},
		{"stock_orders", "$offer", "UPDATE orders SET status = 'cancelled' WHERE id = $unpaid"},
		{"stock_orders", "$offer", "DELETE FROM orders WHERE id = $paid"},
		{"offer_quota", "$offer", "UPDATE offers SET quota = quota - 1 WHERE id = $offer"},
		{"offer_quota", "$offer", "UPDATE offers SET closed = 1 WHERE id = $offer"},
		{"buyer_limit", "$buyer", "UPDATE orders SET buyer_id = $buyer WHERE id = $paid"},
		{"claim_once", "$buyer", `INSERT INTO lost_claims (offer_id, buyer_id, claim_key, id, code, created_at)
			SELECT offer_id, buyer_id, claim_key, 1, 'sold_out', 1 FROM orders WHERE id = $unpaid`},
		{"order_lines", "$cancelled", "DELETE FROM order_lines WHERE order_id = $cancelled"},
		{"order_price", "$unpaid", "UPDATE orders SET total = 1 WHERE id = $unpaid"},
		{"order_status", "$unpaid", "UPDATE orders SET due_at = NULL WHERE id = $unpaid"},
		{"order_status", "$cancelled", "UPDATE orders SET status = 'gone' WHERE id = $cancelled"},
		{"money_captured", "$paid", "UPDATE payments SET captured_at = NULL WHERE order_id = $paid"},
		{"money_captured", "$cancelled", "DELETE FROM refunds WHERE order_id = $cancelled"},
		{"refund_source", "$cancelled", "UPDATE refunds SET amount = amount + 1 WHERE order_id = $cancelled"},
		{"refund_due", "$cancelled", "UPDATE refunds SET made_at = NULL WHERE order_id = $cancelled"},
		{"orphans", "$cancelled", "DELETE FROM orders WHERE id = $cancelled"},
	}
	mustNameEach(t, tradeForAudit, damages)
}

// damage is a statement after which a check must name a row.
type damage struct{ check, names, statement string }

// mustNameEach does each damage to a trade of its own, which gives the ids in it.
func mustNameEach(t *testing.T, trade func(*malltest.Mall) *strings.Replacer, damages []damage) {
	t.Helper()
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		var trades []*strings.Replacer
		for range damages {
			trades = append(trades, trade(m))
		}
		m.Audit()

		for i, damage := range damages {
			report := damageBooks(m, trades[i].Replace(damage.statement))
			if report.Balanced || !auditNames(report, damage.check, trades[i].Replace(damage.names)) {
				t.Errorf("after %s, %s does not name %s:\n%s", damage.statement, damage.check, damage.names, report)
			}
		}
	})
}

func auditNames(report audit.Report, check, id string) bool {
	return slices.ContainsFunc(report.Checks, func(result audit.Result) bool {
		return result.Name == check && strings.Contains(audit.Report{Checks: []audit.Result{result}}.String(), "="+id)
	})
}

func TestTheAuditFindsANegativeCount(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		sku := m.SKU(100, 0)

		// The table's own constraints would refuse it.
		report := damageBooks(m, "DROP TABLE stock",
			"CREATE TABLE stock (id BIGINT, received BIGINT, available BIGINT, held BIGINT, sold BIGINT)",
			"INSERT INTO stock VALUES ("+sku+", 0, -1, 1, 0)")

		if !auditNames(report, "stock_negative", sku) {
			t.Errorf("the report is\n%s", report)
		}
	})
}

func TestTheAuditCountsAllFaultsAndShowsAFew(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		m.ClaimTogether(m.Buyers(audit.MaxRows+30), m.Offer(malltest.Offer{Quota: 100}))

		text := damageBooks(m, "UPDATE orders SET due_at = NULL").String()

		if strings.Count(text, "order_id=") != audit.MaxRows || !strings.Contains(text, "and 30 more") {
			t.Errorf("the report is\n%s", text)
		}
	})
}

func TestTheBooksBalanceDuringARush(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		offer, buyers := m.Offer(malltest.Offer{Quota: 1500}), m.Buyers(1500)
		rushed := make(chan []malltest.Reply, 1)
		go func() { rushed <- m.ClaimTogether(buyers, offer) }()

		for len(rushed) == 0 {
			m.Audit()
		}

		m.MustAnswer(<-rushed, malltest.Answers{"won": 1500})
	})
}
