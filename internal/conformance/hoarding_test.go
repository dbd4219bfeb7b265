package conformance

import (
	"strings"
	"testing"
	"time"

	"flashmall/internal/malltest"
	"flashmall/internal/sale"
)

// servedFromALine has the buyer wait for a unit of a new offer, and returns the order.
func servedFromALine(m *malltest.Mall, buyer malltest.Buyer) string {
	m.T.Helper()
	offer := m.Offer(malltest.Offer{PayWithin: time.Minute, Lasts: 100 * time.Hour})
	first := m.MustWin(m.Buyer(), offer)
	m.Join(buyer, offer, nil).Must(201)
	cancelAsOperator(m, first)
	return mustBeServed(m, buyer, offer, 1)
}

func TestTheCapOnUnpaidOrdersSpansOffers(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		buyer, offers := m.Buyer(), make([]malltest.Offer, 4)
		for i := range offers {
			offers[i] = m.Offer(malltest.Offer{})
		}
		servedFromALine(m, buyer)
		first := m.Claim(buyer, offers[0], nil, "Idempotency-Key", "once").Text("order_id")
		second := m.MustWin(buyer, offers[1])

		m.MustBeRefused(buyer, offers[2], sale.ErrTooManyUnpaid)
		servedFromALine(m, buyer)
		if again := m.Claim(buyer, offers[0], nil, "Idempotency-Key", "once"); first == "" || again.Text("order_id") != first {
			t.Errorf("a retry at the cap: %s", again)
		}

		m.Pay(buyer, first)
		m.MustWin(buyer, offers[2])
		cancelAsOperator(m, second)
		m.MustWin(buyer, offers[3])
	}, "--max-unpaid", "2")
}

func TestTheCapHoldsWhenBuyersClaimEveryOfferAtOnce(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		nodes, buyers, offers := []*malltest.Mall{m, m}, m.Buyers(30), make([]malltest.Offer, 12)
		if m.Shop.Redis != nil {
			nodes[1] = m.Node()
		}
		for i := range offers {
			offers[i] = m.Offer(malltest.Offer{Quota: len(buyers)})
		}

		replies := malltest.Together(len(buyers)*len(offers), func(i int) malltest.Reply {
			return nodes[i%2].Claim(buyers[i/len(offers)], offers[i%len(offers)], nil)
		})

		m.MustAnswer(replies, malltest.Answers{"won": 2 * len(buyers), "too_many_unpaid": (len(offers) - 2) * len(buyers)})
	}, "--max-unpaid", "2")
}

func TestABuyerWhoKeepsLettingOrdersLapseCoolsOff(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		offer, buyer := m.Offer(malltest.Offer{PayWithin: time.Minute, Lasts: 100 * time.Hour}), m.Buyer()
		lapse := func() {
			m.MustWin(buyer, offer)
			m.Advance(time.Minute)
		}
		// None of these makes two: a lapse that is too old, a cancellation, and a lapse of an order from a line.
		lapse()
		m.Advance(10 * time.Hour)
		lapse()
		m.Call(buyer.Token, "POST /orders/"+m.MustWin(buyer, offer)+"/cancel", nil).Must(200)
		servedFromALine(m, buyer)
		m.Advance(time.Minute)

		lapse()
		until := m.Now().Add(time.Hour).UTC().Format(time.RFC3339)
		if refused := m.MustBeRefused(buyer, offer, sale.ErrCoolingOff); refused.Text("until") != until {
			t.Errorf("%s, want until %s", refused, until)
		}
		m.Enter(buyer, m.Draw(malltest.Offer{}), nil).MustRefuse(409, "cooling_off")
		m.MustWin(m.Buyer(), offer)
		m.Join(buyer, offer, nil).MustRefuse(409, "cooling_off")

		m.Advance(time.Hour)
		m.MustWin(buyer, offer)
	}, "--cool-off-after", "2", "--lapse-window", "10h", "--cool-off", "1h")
}

func TestOrdersFromALineOrADrawGetTheLongerDeadline(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		mustBeDueIn := func(order string, within time.Duration) {
			t.Helper()
			if got := m.Order(order); got.Text("due_at") != m.Now().Add(within).UTC().Format(time.RFC3339) {
				t.Errorf("%s, want it due in %s", got, within)
			}
		}
		buyer, short, long := m.Buyer(), m.Draw(malltest.Offer{}), m.Draw(malltest.Offer{PayWithin: 3 * time.Hour})
		mustBeDueIn(m.MustWin(buyer, m.Offer(malltest.Offer{})), 15*time.Minute)
		mustBeDueIn(servedFromALine(m, buyer), 2*time.Hour)
		m.Enter(buyer, short, nil).Must(201)
		m.Enter(buyer, long, nil).Must(201)

		m.Advance(malltest.PastTheDraw)

		mustBeDueIn(mustBeServed(m, buyer, short, 1), 2*time.Hour)
		mustBeDueIn(mustBeServed(m, buyer, long, 1), 3*time.Hour)
	}, "--waitlist-pay-within", "2h")
}

func TestASaleCanAskForOlderAccounts(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		old := m.Buyer()
		m.Advance(time.Hour)
		young, offer := m.Buyer(), m.Offer(malltest.Offer{Terms: malltest.JSON{"min_account_age_seconds": 1800}})
		drawn := m.Draw(malltest.Offer{}, "min_account_age_seconds", 1800)

		m.MustBeRefused(young, offer, sale.ErrAccountTooNew)
		m.Enter(young, drawn, nil).MustRefuse(409, "account_too_new")
		m.Enter(old, drawn, nil).Must(201)
		m.Pay(old, m.MustWin(old, offer))
		m.Join(young, offer, nil).MustRefuse(409, "account_too_new")

		m.Advance(31 * time.Minute)
		m.Join(young, offer, nil).Must(201)
	})
}

func TestStrangersToAnInvitedSaleTakeNeitherUnitsNorTickets(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		offer := m.Offer(malltest.Offer{Quota: 3, Terms: malltest.JSON{"invited_only": true}})
		gated := m.Offer(malltest.Offer{Terms: malltest.JSON{"invited_only": true, "guard": "ticket"}})
		byEmail := mailedBuyer(m, "guest@example.com")
		byExternalID := malltest.Buyer{Token: m.Admin("POST /buyer-tokens", malltest.JSON{"external_ids": []string{"007"}}).Text("items.0.token")}
		byID, strangers := m.Buyer(), m.Buyers(60)
		names := malltest.JSON{"buyer_ids": []string{byID.ID, strangers[0].ID, "5"}, "emails": []string{" Guest@example.com", "nobody@example.com"}, "external_ids": []string{"007"}}
		for _, each := range []malltest.Offer{offer, gated} {
			if added := m.Admin("POST /sales/"+each.Sale+"/invites", names).Must(200); added.Int("invited") != 4 || !strings.Contains(string(added.Body), `["5","nobody@example.com"]`) {
				t.Errorf("inviting: %s", added)
			}
			m.Admin("DELETE /sales/"+each.Sale+"/invites/"+strangers[0].ID, nil).Must(204)
		}
		if list := m.Admin("GET /sales/"+offer.Sale+"/invites?limit=2", nil); list.Text("items.0.buyer_id") != byID.ID || list.Text("next") == "" {
			t.Errorf("the list is %s", list)
		}

		m.MustAnswer(m.ClaimTogether(strangers, offer), malltest.Answers{"not_invited": len(strangers)})
		m.MustAnswer(malltest.Together(len(strangers), func(i int) malltest.Reply { return m.Ticket(strangers[i], gated, nil) }),
			malltest.Answers{"not_invited": len(strangers)})
		m.Ticket(byID, gated, nil).Must(201)
		// Strangers may hear that it is sold out, but never take a unit from a guest.
		guests := m.ClaimTogether(append(strangers, byID, byEmail, byExternalID), offer)[len(strangers):]
		m.MustAnswer(guests, malltest.Answers{"won": 3})
		m.Join(strangers[0], offer, nil).MustRefuse(409, "not_invited")
	})
}

func TestBadFairnessTermsAreRefusedByField(t *testing.T) {
	t.Parallel()
	m := malltest.Embedded(t)
	for field, value := range map[string]any{"mode": "auction", "min_account_age_seconds": -1, "public_value_source": "only for a draw"} {
		body := malltest.JSON{"title": "抽签", "starts_at": m.Now(), "ends_at": m.Now().Add(time.Hour), field: value}
		if refused := m.Admin("POST /sales", body).MustRefuse(422, "invalid"); refused.Text("field") != field {
			t.Errorf("%s does not name %s", refused, field)
		}
	}
}

func TestTheAuditNamesDamageToLinesAndDraws(t *testing.T) {
	trade := func(m *malltest.Mall) *strings.Replacer {
		drawn := m.Draw(malltest.Offer{PayWithin: 100 * time.Hour})
		m.Entrants(drawn, 3)
		m.Advance(malltest.PastTheDraw)
		offer := m.Offer(malltest.Offer{Stock: 3, Lasts: 100 * time.Hour, PayWithin: 100 * time.Hour})
		m.MustWin(m.Buyer(), offer)
		m.Line(offer, 3)
		addQuota(m, offer, 2).Must(200)
		return strings.NewReplacer("$offer", offer.ID, "$draw", drawn.ID)
	}
	mustNameEach(t, trade, []damage{
		{"line_count", "$offer", "DELETE FROM waitlist WHERE offer_id = $offer AND place = 3"},
		{"line_count", "$draw", "UPDATE offers SET waiting = 1 WHERE id = $draw"},
		{"line_order", "$offer", "UPDATE orders SET claim_key = -3 - claim_key WHERE offer_id = $offer AND claim_key < 0"},
		{"line_served", "$offer", "UPDATE offers SET line_head = 3, waiting = 0 WHERE id = $offer"},
		{"draw_entries", "$draw", "INSERT INTO entries (offer_id, buyer_id) VALUES ($draw, 1)"},
		{"draw_entries", "$draw", "DELETE FROM rankings WHERE offer_id = $draw"},
		{"draw_orders", "$draw", "UPDATE orders SET buyer_id = 1 WHERE offer_id = $draw"},
	})
}

func TestTheLineIsNoWayRoundTheHoardingRulesToAFreeUnit(t *testing.T) {
	for _, rule := range []string{"--max-unpaid", "--cool-off-after"} {
		t.Run(rule, func(t *testing.T) {
			malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
				offer, hoarder := m.Offer(malltest.Offer{}), m.Buyer()
				cancelAsOperator(m, m.MustWin(m.Buyer(), offer))

				// An order from the line would count towards neither rule.
				m.Join(hoarder, offer, nil).MustRefuse(409, "in_stock")
				m.MustWin(hoarder, offer)
				m.Join(m.Buyer(), offer, nil).Must(201)
			}, rule, "1")
		})
	}
}

func TestNobodyIsSetACaptchaForALineOrADrawThatWouldRefuseThem(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		race := m.Offer(malltest.Offer{Terms: malltest.JSON{"invited_only": true, "guard": "captcha"}})
		drawn := m.Draw(malltest.Offer{}, "invited_only", true, "guard", "captcha")
		guest, stranger := m.Buyer(), m.Buyer()
		// The cap holds back neither a place nor an entry.
		m.MustWin(guest, m.Offer(malltest.Offer{}))

		for offer, query := range map[*malltest.Offer]string{&race: "?for=waitlist", &drawn: ""} {
			m.Admin("POST /sales/"+offer.Sale+"/invites", malltest.JSON{"buyer_ids": []string{guest.ID}}).Must(200)
			m.Call(stranger.Token, "POST /offers/"+offer.ID+"/captchas"+query, nil).MustRefuse(409, "not_invited")
			m.Call(guest.Token, "POST /offers/"+offer.ID+"/captchas"+query, nil).Must(201)
		}
	}, "--max-unpaid", "1")
}
