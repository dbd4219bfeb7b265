package conformance

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"flashmall/internal/malltest"
)

const (
	modelStock     = 8
	modelPayWithin = time.Minute
	// The clock moves in ticks and the end falls between two, so an offer that has ended is also closed.
	modelTick  = 20 * time.Second
	modelLasts = 10*modelTick + modelTick/2
)

// modelStep is one random action. Which picks its buyer, order or payment, and Size its quantity, delta or ticks.
type modelStep struct {
	Action      string
	Which, Size int
}

type modelOrder struct {
	id, status   string
	buyer, units int
	due          time.Time
	refunded     int
}

type modelPayment struct {
	route    string
	order    *modelOrder
	captured bool
}

// offerModel is one offer as the rules describe it. Each method acts on the
// shop and on the model, and returns the shop's answer and the model's.
type offerModel struct {
	m      *malltest.Mall
	offer  malltest.Offer
	buyers []malltest.Buyer
	ends   time.Time
	resell bool

	quota, available, inSKU int
	paused                  bool
	orders                  []*modelOrder
	payments                []*modelPayment
}

func TestRandomSequencesAgreeWithAModel(t *testing.T) {
	actions := []string{"claim", "start payment", "claim", "pay", "cancel", "wait", "quota", "pause"}
	steps := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) modelStep {
		return modelStep{rapid.SampledFrom(actions).Draw(t, "action"), rapid.IntRange(0, 59).Draw(t, "which"), rapid.IntRange(1, 3).Draw(t, "size")}
	}), 60, 60)

	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		seen := map[string]bool{}
		for seed := range 12 {
			model, sequence := newOfferModel(m, seed%3 != 0), steps.Example(seed)
			for i, step := range sequence {
				got, want := model.take(step)
				if got == want {
					seen[step.Action+": "+want] = true
					got, want = model.compare()
				}
				if got != want {
					t.Fatalf("seed %d: the shop says %q and the model %q, after %v", seed, got, want, sequence[:i+1])
				}
			}
			m.Audit()
		}
		for _, outcome := range []string{
			"claim: won", "claim: sold_out", "claim: limit_reached", "claim: paused", "claim: ended", "cancel: cancelled", "cancel: not_unpaid",
			"pay: paid", "pay: cancelled", "quota: 200", "quota: out_of_stock",
		} {
			if !seen[outcome] {
				t.Errorf("no sequence reached %q", outcome)
			}
		}
	})
}

func newOfferModel(m *malltest.Mall, resell bool) *offerModel {
	offer := m.Offer(malltest.Offer{
		Quota: 5, Limit: 3, Stock: modelStock, Lasts: modelLasts, PayWithin: modelPayWithin, Terms: malltest.JSON{"resell": resell},
	})
	return &offerModel{
		m: m, offer: offer, buyers: m.Buyers(6), ends: m.Now().Add(modelLasts), resell: resell,
		quota: offer.Quota, available: offer.Quota, inSKU: modelStock - offer.Quota,
	}
}

func (o *offerModel) take(step modelStep) (got, want string) {
	switch {
	case step.Action == "claim":
		return o.claim(step.Which%len(o.buyers), step.Size)
	case step.Action == "quota":
		return o.changeQuota(step.Size * (1 - step.Which%2*2))
	case step.Action == "pause":
		o.paused = step.Size == 3
		return o.m.Admin("POST /offers/"+o.offer.ID+map[bool]string{true: "/pause", false: "/resume"}[o.paused], nil).Answer(), "200"
	case step.Action == "wait":
		o.wait(time.Duration(step.Size) * modelTick)
	case step.Action == "cancel" && len(o.orders) > 0:
		return o.cancel(o.orders[step.Which%len(o.orders)])
	case step.Action == "start payment" && len(o.orders) > 0:
		if order := o.orders[len(o.orders)-1-step.Which%len(o.orders)]; order.status == "unpaid" {
			o.payments = append(o.payments, &modelPayment{route: o.m.StartPayment(o.buyers[order.buyer], order.id), order: order})
		}
	case step.Action == "pay" && len(o.payments) > 0:
		return o.pay(o.payments[len(o.payments)-1-step.Which%len(o.payments)])
	}
	return "", ""
}

func (o *offerModel) ended() bool { return !o.m.Now().Before(o.ends) }

func (o *offerModel) units(counts func(*modelOrder) bool) (units int) {
	for _, order := range o.orders {
		if counts(order) {
			units += order.units
		}
	}
	return units
}

func (o *offerModel) claim(buyer, units int) (got, want string) {
	reply := o.m.Claim(o.buyers[buyer], o.offer, malltest.JSON{"quantity": units})
	switch {
	case units+o.units(func(order *modelOrder) bool { return order.buyer == buyer && order.status != "cancelled" }) > o.offer.Limit:
		want = "limit_reached"
	case o.ended():
		want = "ended"
	case o.paused:
		want = "paused"
	case units > o.available:
		want = "sold_out"
	default:
		want = "won"
		o.available -= units
		o.orders = append(o.orders, &modelOrder{
			id: reply.Text("order_id"), status: "unpaid", buyer: buyer, units: units, due: o.m.Now().Add(modelPayWithin),
		})
	}
	return reply.Answer(), want
}

func (o *offerModel) changeQuota(delta int) (got, want string) {
	got = o.m.Admin("POST /offers/"+o.offer.ID+"/quota", malltest.JSON{"delta": delta}).Answer()
	switch {
	case o.ended():
		return got, "ended"
	case delta > o.inSKU || -delta > o.available:
		return got, "out_of_stock"
	}
	o.quota, o.available, o.inSKU = o.quota+delta, o.available+delta, o.inSKU-delta
	return got, "200"
}

func (o *offerModel) release(order *modelOrder) {
	if order.status != "unpaid" {
		return
	}
	order.status = "cancelled"
	if o.resell && !o.ended() {
		o.available += order.units
	} else {
		o.inSKU += order.units
	}
}

func (o *offerModel) cancel(order *modelOrder) (got, want string) {
	got = o.m.Call(o.buyers[order.buyer].Token, "POST /orders/"+order.id+"/cancel", nil).Answer()
	if o.release(order); order.status == "paid" {
		return got, "not_unpaid"
	}
	return got, "cancelled"
}

func (o *offerModel) pay(p *modelPayment) (got, want string) {
	o.m.Fetch("", p.route, nil).Must(200)
	switch {
	case p.captured:
	case p.order.status == "unpaid":
		p.order.status = "paid"
	default:
		p.order.refunded += p.order.units * o.offer.Price
		o.m.Sweep()
	}
	p.captured = true
	return o.m.Order(p.order.id).Answer(), p.order.status
}

func (o *offerModel) wait(by time.Duration) {
	o.m.Advance(by)
	for _, order := range o.orders {
		if !o.m.Now().Before(order.due) {
			o.release(order)
		}
	}
	if o.ended() {
		o.inSKU, o.available = o.inSKU+o.available, 0
	}
}

// compare describes the offer, its SKU and its orders, as the shop has them and as the model does.
func (o *offerModel) compare() (got, want string) {
	type summary struct {
		ID, Status string
		Refunded   int
	}
	var shown, expected struct{ Items []summary }
	o.m.Admin("GET /orders?limit=1000&offer_id="+o.offer.ID, nil).Must(200).Into(&shown)
	for _, order := range slices.Backward(o.orders) {
		expected.Items = append(expected.Items, summary{order.id, order.status, order.refunded})
	}
	in := func(status string) int {
		return o.units(func(order *modelOrder) bool { return order.status == status })
	}
	counts := malltest.Counts{Quota: o.quota, Available: o.available, Held: in("unpaid"), Sold: in("paid")}
	const format = "%+v, %d in the SKU, orders %v"
	return fmt.Sprintf(format, o.m.Counts(o.offer), o.m.Available(o.offer.SKU), shown), fmt.Sprintf(format, counts, o.inSKU, expected)
}
