package conformance

import (
	"maps"
	"testing"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/malltest"
	"flashmall/internal/sale"
)

func mustShowState(m *malltest.Mall, offer malltest.Offer, state string, available int) {
	m.T.Helper()
	shown := m.Call("", "GET /offers/"+offer.ID, nil).Must(200)
	at, err := time.Parse(time.RFC3339, shown.Text("server_time"))
	if shown.Text("state") != state || shown.Int("available") != available || err != nil || !at.Equal(m.Now()) {
		m.T.Fatalf("%s, want %s with %d available at %s", shown, state, available, m.Now())
	}
}

func mustHaveAvailable(m *malltest.Mall, sku string, want int) {
	m.T.Helper()
	if got := m.Available(sku); got != want {
		m.T.Fatalf("the SKU has %d units available, want %d", got, want)
	}
}

func TestAnOfferShowsEachStateAtOnce(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		offer, buyer := m.Offer(malltest.Offer{StartsIn: time.Minute}), m.Buyer()
		mustShowState(m, offer, "upcoming", 1)
		m.MoveClock(time.Minute)
		mustShowState(m, offer, "open", 1)
		m.Admin("POST /offers/"+offer.ID+"/pause", nil).Must(200)
		mustShowState(m, offer, "paused", 1)
		m.Admin("POST /offers/"+offer.ID+"/resume", nil).Must(200)
		order := m.MustWin(buyer, offer)
		mustShowState(m, offer, "held", 0)
		m.Pay(buyer, order)
		mustShowState(m, offer, "sold_out", 0)
		m.MoveClock(time.Hour)
		mustShowState(m, offer, "ended", 0)
	})
}

func TestTheWindowHasItsStartButNotItsEnd(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		// It starts past the two days that are loaded ahead.
		offer := m.Offer(malltest.Offer{Quota: 5, StartsIn: 72 * time.Hour})
		m.MoveClock(72*time.Hour - time.Millisecond)
		m.MustBeRefused(m.Buyer(), offer, sale.ErrNotStarted)
		m.MoveClock(time.Millisecond)
		m.MustWin(m.Buyer(), offer)
		m.MoveClock(time.Hour - time.Millisecond)
		m.MustWin(m.Buyer(), offer)
		m.MoveClock(time.Millisecond)
		m.MustBeRefused(m.Buyer(), offer, sale.ErrEnded)
	})
}

func TestASaleAcrossMidnightIsListedAndBuyableAfterIt(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		window := func(starts, ends string) malltest.Offer {
			return m.Offer(malltest.Offer{Terms: malltest.JSON{"starts_at": starts, "ends_at": ends}})
		}
		window("2027-03-01T20:00:00+08:00", "2027-03-01T21:00:00+08:00")
		offer := window("2027-03-01T23:30:00+08:00", "2027-03-02T00:30:00+08:00")

		m.Advance(time.Date(2027, 3, 1, 16, 10, 0, 0, time.UTC).Sub(m.Now()))

		today, err := sale.Today(t.Context(), m.Shop.DB, m.Now(), m.Shop.Settings.Timezone.Location)
		if listed := db.Keys(today, func(s sale.Sale) string { return s.ID.String() }); err != nil || len(listed) != 1 || listed[0] != offer.Sale {
			t.Errorf("at 00:10 in Shanghai, today's sales are %v (%v), want only %s", listed, err, offer.Sale)
		}
		m.MustWin(m.Buyer(), offer)
	})
}

func TestACancellationOrMoreQuotaReopensASoldOutOffer(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		offer, first := m.Offer(malltest.Offer{Quota: 1, Stock: 2}), m.Buyer()
		order := m.MustWin(first, offer)
		m.MustAnswer(m.ClaimTogether(m.Buyers(50), offer), malltest.Answers{"sold_out": 50})

		m.Call(first.Token, "POST /orders/"+order+"/cancel", nil).Must(200)
		m.MustAnswer(m.ClaimTogether(m.Buyers(50), offer), malltest.Answers{"won": 1, "sold_out": 49})

		m.Admin("POST /offers/"+offer.ID+"/quota", malltest.JSON{"delta": 1}).Must(200)
		m.MustWin(first, offer)
	})
}

func TestQuotaMovesOnlyUnitsThatAreThere(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		offer := m.Offer(malltest.Offer{Quota: 3, Stock: 5})
		change := func(delta int) malltest.Reply {
			return m.Admin("POST /offers/"+offer.ID+"/quota", malltest.JSON{"delta": delta})
		}
		m.MustWin(m.Buyer(), offer)

		change(3).MustRefuse(409, "out_of_stock")
		change(-3).MustRefuse(409, "out_of_stock")
		change(0).MustRefuse(422, "invalid")
		m.Admin("POST /sales/"+offer.Sale+"/offers", malltest.JSON{"sku_id": offer.SKU, "price": 1, "quota": 3}).MustRefuse(409, "out_of_stock")
		change(-2).Must(200)

		m.MustCount(offer, malltest.Counts{Quota: 1, Held: 1})
		mustHaveAvailable(m, offer.SKU, 4)
	})
}

func TestOverlappingOffersShareOneSKUsStock(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		first := m.Offer(malltest.Offer{Quota: 1, Stock: 12})
		offers := []malltest.Offer{first, m.Offer(malltest.Offer{SKU: first.SKU})}

		replies := malltest.Together(40, func(i int) malltest.Reply {
			return m.Admin("POST /offers/"+offers[i%2].ID+"/quota", malltest.JSON{"delta": 1})
		})

		m.MustAnswer(replies, malltest.Answers{"200": 10, "out_of_stock": 30})
		mustHaveAvailable(m, first.SKU, 0)
	})
}

func TestAStockEditKeepsWhatSoldMeanwhile(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		offer := m.Offer(malltest.Offer{Quota: 4, Stock: 10})
		for _, buyer := range m.Buyers(4) {
			m.Pay(buyer, m.MustWin(buyer, offer))
		}

		m.Admin("POST /skus/"+offer.SKU+"/stock", malltest.JSON{"delta": 5, "reason": "补货"}).Must(200)
		m.Admin("POST /skus/"+offer.SKU+"/stock", malltest.JSON{"delta": -12}).MustRefuse(409, "out_of_stock")

		m.MustCount(offer, malltest.Counts{Quota: 4, Sold: 4})
		mustHaveAvailable(m, offer.SKU, 11)
		if ledger := m.Admin("GET /skus/"+offer.SKU+"/ledger", nil); ledger.Text("items.0.reason") != "补货" || ledger.Int("items.0.quantity") != 5 {
			t.Errorf("the ledger is %s", ledger)
		}
	})
}

func TestWithoutResellLapsedUnitsGoToTheSKU(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		offer := m.Offer(malltest.Offer{PayWithin: time.Minute, Terms: malltest.JSON{"resell": false}})
		m.MustWin(m.Buyer(), offer)

		m.Advance(time.Minute)

		m.MustBeRefused(m.Buyer(), offer, sale.ErrSoldOut)
		mustHaveAvailable(m, offer.SKU, 1)
	})
}

func TestAClosedOfferReturnsUnsoldAndLaterUnitsToTheSKU(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		offer, payer := m.Offer(malltest.Offer{Quota: 5, Lasts: time.Minute, PayWithin: time.Hour}), m.Buyer()
		order := m.MustWin(payer, offer)
		m.MustWin(m.Buyer(), offer)

		m.Advance(5 * time.Minute)
		mustHaveAvailable(m, offer.SKU, 3)
		m.Admin("POST /offers/"+offer.ID+"/quota", malltest.JSON{"delta": 1}).MustRefuse(409, "ended")
		m.Pay(payer, order)

		m.Advance(time.Hour)
		mustHaveAvailable(m, offer.SKU, 4)
		m.MustCount(offer, malltest.Counts{Quota: 5, Sold: 1})
	})
}

func TestOrdersLapseOnceAfterDowntime(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		const quota = 600 // More than one sweep takes.
		offer := m.Offer(malltest.Offer{Quota: quota, PayWithin: time.Minute})
		m.MustAnswer(m.ClaimTogether(m.Buyers(quota), offer), malltest.Answers{"won": quota})

		m.Stop()
		m.MoveClock(10 * time.Minute)
		m.Restart()
		m.Sweep()
		m.MustCount(offer, malltest.Counts{Quota: quota, Available: quota})

		m.MustWin(m.Buyer(), offer)
		m.Advance(time.Minute - time.Millisecond)
		m.MustCount(offer, malltest.Counts{Quota: quota, Available: quota - 1, Held: 1})
		m.Advance(time.Millisecond)
		m.MustCount(offer, malltest.Counts{Quota: quota, Available: quota})
	})
}

func TestBadSalesAndOffersAreRefusedByField(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		offer := m.Offer(malltest.Offer{Stock: 10})
		try := func(route string, good malltest.JSON, bad map[string][]any) {
			for field, values := range bad {
				for _, value := range values {
					body := maps.Clone(good)
					body[field] = value
					if reply := m.Admin(route, body); reply.Status != 422 || reply.Text("field") != field {
						t.Errorf("with %s %v: %s", field, value, reply)
					}
				}
			}
			m.Admin(route, good).Must(201)
		}
		try("POST /sales", malltest.JSON{"title": "秒杀", "guard": "none", "starts_at": m.Now(), "ends_at": m.Now().Add(time.Hour)}, map[string][]any{
			"title": {"", " ", "a\nb", 5}, "mode": {"auction"}, "guard": {"nothing"}, "pay_within_seconds": {0, -1, 1 << 40},
			"starts_at": {"tomorrow", "2027-03-01 10:00"}, "ends_at": {m.Now(), m.Now().Add(-time.Hour)},
		})
		try("POST /sales/"+offer.Sale+"/offers", malltest.JSON{"sku_id": offer.SKU, "price": 1, "quota": 1}, map[string][]any{
			"price": {-1, 1.5, 1 << 62}, "quota": {0, -1, 1 << 40}, "limit_per_buyer": {0, -1, 1 << 40}, "sku_id": {5},
		})
		mustHaveAvailable(m, offer.SKU, 8)
	})
}
