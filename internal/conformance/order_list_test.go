package conformance

import (
	"cmp"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"testing"
	"time"

	"flashmall/internal/malltest"
)

// madeOrder is what a test remembers of an order, to say which lists it belongs in.
type madeOrder struct {
	id, buyer, offer, status string
	merchants                []string
	at                       time.Time
}

// allIDs pages through one of staff's lists, a few rows at a time.
func allIDs(m *malltest.Mall, token, path string, query url.Values) []string {
	m.T.Helper()
	ids := []string{}
	for cursor := ""; ; {
		var page struct {
			Items []struct{ ID string }
			Next  string
		}
		m.Call(token, "GET /admin"+path+"?limit=7&"+query.Encode()+cursor, nil).Must(http.StatusOK).Into(&page)
		for _, item := range page.Items {
			ids = append(ids, item.ID)
		}
		if page.Next == "" {
			return ids
		}
		cursor = "&cursor=" + page.Next
	}
}

// merchantSKU adds a product of a merchant's with one SKU, and returns the SKU's id.
func merchantSKU(m *malltest.Mall, merchant string, price int) string {
	m.T.Helper()
	code := strconv.FormatUint(rand.Uint64(), 36)
	product := malltest.JSON{"title": "茶杯", "merchant_id": merchant, "skus": []malltest.JSON{{"code": code, "price": price, "stock": 1000}}}
	return m.Admin("POST /products", product).Must(http.StatusCreated).Text("skus.0.id")
}

// ordersOfEveryKind makes flash, ordinary and mixed orders, and leaves some in each status.
func ordersOfEveryKind(m *malltest.Mall, merchants []string) (orders []madeOrder) {
	skus := []string{merchantSKU(m, merchants[0], 1000), merchantSKU(m, merchants[1], 2000)}
	var offers []malltest.Offer
	for i, within := range []time.Duration{time.Hour, 3 * time.Hour} {
		offers = append(offers, m.Offer(malltest.Offer{SKU: skus[i], Quota: 100, Limit: 100, Lasts: 24 * time.Hour, PayWithin: within}))
	}
	shoppers := []malltest.Shopper{m.Shopper(), m.Shopper(), m.Shopper(), m.Shopper(), m.Shopper()}
	for i := range 24 {
		m.MoveClock(10 * time.Second)
		who := shoppers[i%len(shoppers)]
		o := madeOrder{buyer: who.ID, at: m.Now(), status: []string{"unpaid", "cancelled", "paid", "shipped", "completed", "refunded"}[i/4]}
		switch kind := i % 4; kind {
		case 0, 1:
			o.id, o.offer, o.merchants = m.MustWin(who.Buyer, offers[kind]), offers[kind].ID, merchants[kind:kind+1]
		case 2:
			o.id, o.merchants = who.CheckOut(malltest.JSON{"items": []malltest.JSON{malltest.Units(skus[0], 1)}}), merchants[:1]
		default:
			o.id, o.merchants = who.CheckOut(malltest.JSON{"items": []malltest.JSON{malltest.Units(skus[0], 1), malltest.Units(skus[1], 1)}}), merchants[:2]
		}
		bringTo(m, who, o)
		orders = append(orders, o)
	}
	return orders
}

func bringTo(m *malltest.Mall, who malltest.Shopper, o madeOrder) {
	switch o.status {
	case "unpaid":
		return
	case "cancelled":
		who.Call("POST /orders/"+o.id+"/cancel", nil).Must(http.StatusOK)
		return
	}
	if m.Pay(who.Buyer, o.id); o.status == "paid" {
		return
	}
	for _, merchant := range o.merchants {
		m.Admin("POST /orders/"+o.id+"/shipments", malltest.JSON{"merchant_id": merchant, "carrier": "顺丰", "tracking_number": "SF1"}).Must(http.StatusOK)
	}
	switch o.status {
	case "completed":
		who.Call("POST /orders/"+o.id+"/receive", nil).Must(http.StatusOK)
	case "refunded":
		m.Admin("POST /orders/"+o.id+"/refunds", malltest.JSON{}).Must(http.StatusCreated)
	}
}

func TestEveryMixOfOrderFiltersListsExactlyItsOrders(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		var merchants []string
		for _, name := range []string{"甲", "乙", "丙"} {
			merchants = append(merchants, m.Admin("POST /merchants", malltest.JSON{"name": name}).Must(http.StatusCreated).Text("id"))
		}
		orders := ordersOfEveryKind(m, merchants)
		random := rand.New(rand.NewPCG(1, 2))
		check := func() {
			for range 150 {
				query := url.Values{}
				maybe := func(oneIn int, name string, value func(madeOrder) string) {
					if text := value(orders[random.IntN(len(orders))]); random.IntN(oneIn) == 0 && text != "" {
						query.Set(name, text)
					}
				}
				maybe(2, "status", func(o madeOrder) string { return o.status })
				maybe(2, "merchant_id", func(madeOrder) string { return merchants[random.IntN(3)] })
				maybe(2, "offer_id", func(o madeOrder) string { return o.offer })
				maybe(5, "buyer_id", func(o madeOrder) string { return o.buyer })
				maybe(12, "number", func(o madeOrder) string { return o.id })
				maybe(5, "from", func(o madeOrder) string { return o.at.UTC().Format(time.RFC3339) })
				maybe(5, "until", func(o madeOrder) string { return o.at.UTC().Format(time.RFC3339) })
				want := []string{}
				for _, o := range slices.Backward(orders) {
					is := func(name, value string) bool { return cmp.Or(query.Get(name), value) == value }
					at := o.at.UTC().Format(time.RFC3339)
					if is("status", o.status) && is("offer_id", o.offer) && is("buyer_id", o.buyer) && is("number", o.id) &&
						slices.Contains(o.merchants, cmp.Or(query.Get("merchant_id"), o.merchants[0])) &&
						at >= query.Get("from") && at < cmp.Or(query.Get("until"), "9999") {
						want = append(want, o.id)
					}
				}
				if got := allIDs(m, malltest.AdminKey, "/orders", query); !slices.Equal(got, want) {
					t.Fatalf("?%s lists %v, want %v", query.Encode(), got, want)
				}
			}
		}
		check()

		// The sweeps move orders too. Only the offer with three hours to pay keeps its unpaid order.
		m.Advance(2 * time.Hour)
		for i, o := range orders {
			if o.status == "shipped" {
				orders[i].status = "completed"
			} else if o.status == "unpaid" && i != 1 {
				orders[i].status = "cancelled"
			}
		}
		check()
	}, "--receive-after", "1h")
}

func TestAnOrderWithLongerToPayStaysListedAsUnpaid(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		operator, offer, waiting := seller{mall: m, key: malltest.AdminKey}, m.Offer(malltest.Offer{PayWithin: time.Minute}), m.Buyer()
		lapsing := m.MustWin(m.Buyer(), offer)
		m.Call(waiting.Token, "POST /offers/"+offer.ID+"/waitlist", malltest.JSON{}).Must(http.StatusCreated)
		m.Advance(time.Minute)
		m.Advance(10 * time.Minute)
		served := m.Call(waiting.Token, "GET /orders", nil).Text("items.0.id")
		operator.mustList("/orders", url.Values{"status": {"unpaid"}}, served)

		m.Advance(time.Hour)
		operator.mustList("/orders", url.Values{"status": {"unpaid"}})
		operator.mustList("/orders", url.Values{"status": {"cancelled"}}, served, lapsing)
	}, "--waitlist-pay-within", "30m")
}
