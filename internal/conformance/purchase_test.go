package conformance

import (
	"testing"
	"time"

	"flashmall/internal/malltest"
	"flashmall/internal/sale"
)

func TestAWinnerPaysAndTheSaleIsCounted(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		offer, buyer := m.Offer(malltest.Offer{Quota: 3, Stock: 10}), m.Buyer()
		order := m.MustWin(buyer, offer)
		m.Pay(buyer, order)

		mine := m.Call(buyer.Token, "GET /orders", nil).Must(200)
		if mine.Text("items.0.status") != "paid" || mine.Int("items.0.total") != 990 || mine.Text("items.0.lines.0.sku_id") != offer.SKU {
			t.Errorf("the buyer sees %s", mine)
		}
		if got, want := m.Counts(offer), (malltest.Counts{Quota: 3, Available: 2, Sold: 1}); got != want {
			t.Errorf("counts are %+v, want %+v", got, want)
		}

		m.Advance(2 * time.Hour)

		if sku := m.Admin("GET /skus/"+offer.SKU, nil); sku.Int("available") != 9 || sku.Int("units_sold") != 1 {
			t.Errorf("after the sale, %s", sku)
		}
	})
}

func TestLapsedOrderReopensTheOffer(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		offer := m.Offer(malltest.Offer{Quota: 1, PayWithin: time.Minute})
		m.MustWin(m.Buyer(), offer)
		m.MustBeRefused(m.Buyer(), offer, sale.ErrSoldOut)

		m.Advance(time.Minute)

		m.MustWin(m.Buyer(), offer)
	})
}
