package conformance

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"flashmall/internal/db"
	"flashmall/internal/live"
	"flashmall/internal/malltest"
	"flashmall/internal/sale"
	"flashmall/internal/shop"
	"flashmall/internal/testbed"
)

func watchSale(m *malltest.Mall, offer malltest.Offer) (view live.SaleView) {
	m.T.Helper()
	m.Admin("GET /sales/"+offer.Sale+"/live", nil).Must(http.StatusOK).Into(&view)
	return view
}

func reportOn(m *malltest.Mall, offer malltest.Offer) (report live.Report) {
	m.T.Helper()
	m.Admin("GET /sales/"+offer.Sale+"/report", nil).Must(http.StatusOK).Into(&report)
	return report
}

// lookUp asks until every node has answered, which on a busy machine may take more than one try.
func lookUp(m *malltest.Mall, text string) []shop.BuyerAttempts {
	m.T.Helper()
	var found shop.Lookup
	testbed.Eventually(m.T, "every node answers", func() bool {
		found = shop.Lookup{}
		m.Admin("GET /lookup?q="+url.QueryEscape(text), nil).Must(http.StatusOK).Into(&found)
		return found.Unanswered == 0
	})
	return found.Buyers
}

// secondNode is another node of a cluster, or the same one of an embedded shop.
func secondNode(m *malltest.Mall) *malltest.Mall {
	if m.Shop.Redis == nil {
		return m
	}
	return m.Node()
}

func TestTheLiveViewSumsTheFunnelOverAllNodes(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		other := secondNode(m)
		offer := m.Offer(malltest.Offer{Quota: 2, Terms: malltest.JSON{"guard": "captcha"}})
		elsewhere := m.Offer(malltest.Offer{})
		m.MustWin(m.Buyer(), elsewhere)
		buyers := m.Buyers(4)
		var tickets []malltest.Reply
		for i, node := range []*malltest.Mall{m, other, other} {
			node.Call("", "GET /offers/"+offer.ID, nil).Must(http.StatusOK)
			tickets = append(tickets, node.Ticket(buyers[i], offer, node.Captcha(buyers[i], offer, "").Solution(0)).Must(http.StatusCreated))
		}
		other.Ticket(buyers[3], offer, other.Captcha(buyers[3], offer, "").Solution(100)).MustRefuse(http.StatusForbidden, "captcha_required")
		m.Pay(buyers[0], m.ClaimWith(buyers[0], tickets[0]).Text("order_id"))
		other.ClaimWith(buyers[1], tickets[1])
		m.Sweep()
		m.ClaimWith(buyers[2], tickets[2]).MustRefuse(http.StatusConflict, "sold_out")
		other.ClaimWith(buyers[2], tickets[2]).MustRefuse(http.StatusConflict, "sold_out")
		m.Sweep()
		m.Advance(3 * time.Second)

		want := live.Crowd{
			Funnel:   live.Funnel{Traffic: live.Traffic{Views: 3, Captchas: 4, Tickets: 3, Claims: 4, Accepted: 2, Refused: 3}, Won: 2, Paid: 1},
			Refusals: []live.Reason{{Stage: "claim", Code: "sold_out", Count: 2}, {Stage: "ticket", Code: "captcha_required", Count: 1}},
		}
		for _, node := range []*malltest.Mall{m, other} {
			view := watchSale(node, offer)
			if want.Funnel.Latency = view.Funnel.Latency; view.Funnel.P50 <= 0 || view.Funnel.P99 < view.Funnel.P50 {
				t.Errorf("the latency is %+v", view.Funnel.Latency)
			}
			if diff := cmp.Diff(want, view.Crowd); diff != "" {
				t.Error(diff)
			}
			if view.Units != (sale.Totals{Offers: 1, Quota: 2, Held: 1, Sold: 1}) || view.Offers[0].State != sale.AllHeld {
				t.Errorf("the units are %+v, of %+v", view.Units, view.Offers)
			}
			claims := 0
			for _, second := range view.Seconds {
				claims += second.Claims
			}
			if claims != 4 {
				t.Errorf("the timeline has %d claims", claims)
			}
		}

		other.Restart()
		m.Sweep()
		if diff := cmp.Diff(want, watchSale(other, offer).Crowd); diff != "" {
			t.Error("after a restart:", diff)
		}
		m.Admin("GET /sales/1/live", nil).MustRefuse(http.StatusNotFound, "not_found")
	})
}

func TestALookUpTellsWhyABuyerLost(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		other := secondNode(m)
		offer := m.Offer(malltest.Offer{StartsIn: time.Second})
		var loser malltest.Buyer
		m.Call("", "POST /accounts", malltest.JSON{"email": "late@example.com", "password": "a long password"}).Must(http.StatusCreated).Into(&loser)
		m.Call(loser.Token, "POST /addresses", malltest.JSON{"recipient": "收件人", "phone": "+86 139-1234-5678", "region": "上海市", "street": "示例路"}).Must(http.StatusCreated)
		other.MustBeRefused(loser, offer, sale.ErrNotStarted)
		m.Advance(time.Second)
		winner := m.Buyer()
		won := m.MustWin(winner, offer)
		paid := m.Fetch("", m.StartPayment(winner, won), nil).Must(http.StatusOK).Text("id")
		m.Advance(time.Second)
		for _, node := range []*malltest.Mall{m, other, other} {
			node.MustBeRefused(loser, offer, sale.ErrSoldOut)
		}
		m.Admin("POST /blocks", malltest.JSON{"buyer_id": loser.ID}).Must(http.StatusCreated)

		found := lookUp(m, " Late@Example.com ")
		if len(found) != 1 || found[0].Email != "late@example.com" || !found[0].Blocked || len(found[0].Attempts) != 2 {
			t.Fatalf("found %+v", found)
		}
		if late := found[0].Attempts[0]; late.Code != "sold_out" || late.Times != 3 || late.AfterStart != 1000 || late.Offer.String() != offer.ID {
			t.Errorf("the last attempt is %+v", late)
		}
		if early := found[0].Attempts[1]; early.Code != "not_started" || early.Outcome != "refused" || early.AfterStart != -1000 {
			t.Errorf("the first attempt is %+v", early)
		}

		if other != m {
			other.Stop()
			m.Advance(2 * time.Minute)
		}
		err := m.Shop.DB.Write(context.Background(), func(ctx context.Context, tx *db.Tx) error {
			return tx.Exec(ctx, `UPDATE payments SET reference = ?`, "2027030122001400000000000001")
		})
		if err != nil {
			t.Fatal(err)
		}
		for text, who := range map[string]malltest.Buyer{
			"13912345678": loser, "139 1234 5678": loser, loser.ID: loser, won: winner, paid: winner, "2027030122001400000000000001": winner,
		} {
			if found := lookUp(m, text); len(found) != 1 || found[0].ID.String() != who.ID {
				t.Errorf("%s finds %+v", text, found)
			}
		}
		if got := lookUp(m, won)[0].Attempts; len(got) != 1 || got[0].Outcome != "won" || got[0].Order.String() != won || got[0].Status != "paid" {
			t.Errorf("the winner's attempts are %+v", got)
		}
		for _, text := range []string{"nobody@example.com", "%", "1", "订单"} {
			if found := lookUp(m, text); len(found) != 0 {
				t.Errorf("%s finds %+v", text, found)
			}
		}
		m.Admin("GET /lookup?q=+", nil).MustRefuse(http.StatusUnprocessableEntity, "invalid")
	})
}

func TestASalesReportSurvivesARestart(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		offer := m.Offer(malltest.Offer{Quota: 3, Price: 1000, StartsIn: time.Minute, PayWithin: time.Minute})
		buyers := m.Buyers(5)
		m.Advance(time.Minute)
		m.Pay(buyers[0], m.MustWin(buyers[0], offer))
		m.MustWin(buyers[1], offer)
		if r := reportOn(m, offer); r.Final || r.SoldOutAfter != nil || r.Unpaid != 1 || r.Audit.Pending || r.Audit.Balanced != nil {
			t.Errorf("during the sale, the report is %+v", r)
		}
		m.Advance(7 * time.Second)
		m.Call(buyers[2].Token, "POST /orders/"+m.MustWin(buyers[2], offer)+"/cancel", nil).Must(http.StatusOK)
		m.Advance(time.Second)
		refunded := m.MustWin(buyers[3], offer)
		m.Pay(buyers[3], refunded)
		m.MustBeRefused(buyers[4], offer, sale.ErrSoldOut)
		m.Admin("POST /orders/"+refunded+"/refunds", malltest.JSON{"restock": false}).Must(http.StatusCreated)
		m.Advance(2 * time.Hour)
		audited := func() (r live.Report) {
			testbed.Eventually(t, "the audit has run", func() bool { r = reportOn(m, offer); return !r.Audit.Pending })
			return r
		}

		r := audited()
		if !r.Final || *r.SoldOutAfter != 7000 || r.Orders != 4 || r.Paid != 2 || r.Lapsed != 1 || r.Cancelled != 1 ||
			r.Revenue != 2000 || r.Refunded != 1000 || r.Funnel.Claims != 5 || !*r.Audit.Balanced || r.Offers[0].Outcomes != r.Outcomes {
			t.Errorf("the report is %+v", r)
		}
		if last := r.Curve[len(r.Curve)-1]; r.Conversion != (live.Conversion{Won: 0.8, Paid: 0.5, Sold: 2.0 / 3}) || last.Taken != 2 || last.Sold != 2 {
			t.Errorf("the conversion is %+v, and the curve ends at %+v", r.Conversion, last)
		}
		m.Restart()
		if diff := cmp.Diff(r, reportOn(m, offer)); diff != "" {
			t.Error("after a restart:", diff)
		}

		m.SkipFinalAudit()
		err := m.Shop.DB.Write(context.Background(), func(ctx context.Context, tx *db.Tx) error {
			return tx.Exec(ctx, `UPDATE stock SET received = received + 1`)
		})
		if err != nil {
			t.Fatal(err)
		}
		m.Admin("POST /sales/"+offer.Sale+"/audit", nil).Must(http.StatusAccepted)
		if verdict := audited().Audit; *verdict.Balanced || !slices.Contains(verdict.Failed, "stock_total") {
			t.Errorf("on damaged books, the verdict is %+v", verdict)
		}
	})
}
