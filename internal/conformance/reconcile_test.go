package conformance

import (
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"

	"flashmall/internal/alipaytest"
	"flashmall/internal/audit"
	"flashmall/internal/malltest"
	"flashmall/internal/payment/alipay"
)

func auditGateway(m *malltest.Mall, g *alipaytest.Gateway, since time.Time) (audit.Report, error) {
	m.T.Helper()
	var flags struct {
		Alipay alipay.Settings `embed:"" prefix:"alipay-"`
	}
	if _, err := kong.Must(&flags).Parse(g.Flags()); err != nil {
		m.T.Fatal(err)
	}
	return m.Store.AuditGateway(m.T.Context(), flags.Alipay, since)
}

func mustAgreeWithGateway(m *malltest.Mall, g *alipaytest.Gateway) {
	m.T.Helper()
	if report, err := auditGateway(m, g, time.Unix(1, 0)); err != nil || !report.Balanced {
		m.T.Fatalf("%v\n%s", err, report)
	}
}

func TestTheAuditFindsWhereTheGatewayDisagrees(t *testing.T) {
	malltest.WithAlipay(t, func(t *testing.T, m *malltest.Mall, g *alipaytest.Gateway) {
		offer := m.Offer(malltest.Offer{Quota: 5})
		paid := func() alipayOrder {
			o := winAndOpen(m, g, offer)
			m.MustAcknowledge(o.Pay().Notification())
			return o
		}
		vanished, shrunk, refunded, unheard := paid(), paid(), paid(), winAndOpen(m, g, offer)
		m.Admin("POST /orders/"+refunded.id+"/refunds", malltest.JSON{}).Must(201)
		mustComeTo(m, refunded.id, "refunded", offer.Price)
		sandboxed := m.Buyer()
		m.Pay(sandboxed, m.MustWin(sandboxed, offer))
		mustAgreeWithGateway(m, g)

		vanished.Alter(offer.Price, "TRADE_CLOSED")
		shrunk.Alter(1, "TRADE_SUCCESS")
		refunded.Alter(offer.Price, "")
		unheard.Pay()

		report, err := auditGateway(m, g, m.Now())
		if err != nil || report.Balanced || !strings.Contains(report.String(), "FAIL  gateway_refunds") {
			t.Fatalf("%v\n%s", err, report)
		}
		for _, o := range []alipayOrder{vanished, shrunk, refunded, unheard} {
			if !strings.Contains(report.String(), "payment_id="+o.Name) {
				t.Errorf("the report misses payment %s:\n%s", o.Name, report)
			}
		}
		if report, err := auditGateway(m, g, m.Now().Add(time.Second)); err != nil || !report.Balanced {
			t.Errorf("older payments were compared: %v\n%s", err, report)
		}
		unheard.Misbehave(alipaytest.Down)
		if _, err := auditGateway(m, g, m.Now()); err == nil {
			t.Error("a gateway that is down passed for an answer")
		}
	})
}
