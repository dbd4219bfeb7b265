package shop

import (
	"context"
	"slices"
	"strings"
	"time"

	"flashmall/internal/account"
	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/live"
	"flashmall/internal/order"
	"flashmall/internal/payment"
	"flashmall/internal/sale"
)

// A look-up shows so many buyers, and for each so many of their latest orders and of their lost claims.
const maxLookedUp, maxAttempts = 10, 50

// Lookup is the buyers that some text names.
type Lookup struct {
	Buyers     []BuyerAttempts `json:"buyers"`
	Unanswered int             `json:"unanswered" doc:"Nodes that did not answer, and whose refusals are missing."`
}

// BuyerAttempts is what one buyer tried, and how it went.
type BuyerAttempts struct {
	ID       id.Buyer  `json:"id"`
	Email    string    `json:"email,omitempty"`
	Blocked  bool      `json:"blocked"`
	Attempts []Attempt `json:"attempts" doc:"Newest first."`
}

// Attempt is an order that a buyer won, a claim that they lost, or a refusal that they met.
type Attempt struct {
	At         time.Time    `json:"at"`
	Offer      id.Offer     `json:"offer_id"`
	Title      string       `json:"title"`
	Sale       id.Sale      `json:"sale_id"`
	AfterStart int64        `json:"after_start_ms" doc:"How long after the sale's start it was; below 0 if before."`
	Outcome    string       `json:"outcome" enum:"won,lost,refused" doc:"Wins and losses are kept for good; refusals only in memory."`
	Stage      string       `json:"stage" enum:"captcha,ticket,claim"`
	Code       string       `json:"code,omitempty"`
	Times      int          `json:"times" doc:"How often the same refusal was repeated from then on."`
	Order      id.Order     `json:"order_id,omitzero"`
	Status     order.Status `json:"status,omitempty"`
	Reason     order.Reason `json:"reason,omitempty" doc:"Who or what cancelled the order."`
}

// LookUp finds buyers by an email address, a phone number, or the number of an account, an order or a payment.
func (s *Shop) LookUp(ctx context.Context, text string) (Lookup, error) {
	text = strings.TrimSpace(text)
	if err := fault.Text("q", text, 254); err != nil {
		return Lookup{}, err
	}
	buyers, err := s.buyersNamed(ctx, text)
	if err != nil {
		return Lookup{}, err
	}
	refusals, unanswered, err := s.Live.RefusalsOf(ctx, buyers)
	found := Lookup{Buyers: make([]BuyerAttempts, len(buyers)), Unanswered: unanswered}
	for i := 0; i < len(buyers) && err == nil; i++ {
		b := &found.Buyers[i]
		b.ID, b.Blocked = buyers[i], s.Guard.Blocks.Buyer(buyers[i]) != nil
		if b.Email, err = account.Email(ctx, s.DB, b.ID); err == nil {
			b.Attempts, err = s.attempts(ctx, b.ID, refusals[b.ID])
		}
	}
	return found, err
}

func (s *Shop) buyersNamed(ctx context.Context, text string) ([]id.Buyer, error) {
	buyers, err := account.KnownAs(ctx, s.DB, text, maxLookedUp)
	if err != nil {
		return nil, err
	}
	numbers, err := payment.OrdersPaidWith(ctx, s.DB, text)
	if err != nil {
		return nil, err
	}
	if number, err := id.Parse[id.Order](text); err == nil {
		numbers = append(numbers, number)
	}
	orders, err := order.Find(ctx, s.DB, numbers...)
	buyers = append(buyers, db.Keys(orders, func(o order.Order) id.Buyer { return o.Buyer })...)
	buyers = slices.Compact(slices.Sorted(slices.Values(buyers)))
	return buyers[:min(len(buyers), maxLookedUp)], err
}

func (s *Shop) attempts(ctx context.Context, buyer id.Buyer, refusals []live.Refusal) ([]Attempt, error) {
	orders, err := s.Checkout.Orders(ctx, order.Filter{Buyer: buyer}, db.Page{Limit: maxAttempts})
	if err != nil {
		return nil, err
	}
	losses, err := order.LossesOf(ctx, s.DB, buyer, maxAttempts)
	if err != nil {
		return nil, err
	}
	all, claim := []Attempt{}, live.Claim.String()
	for _, o := range orders.Items {
		all = append(all, Attempt{At: o.CreatedAt, Offer: o.Offer, Outcome: "won", Stage: claim, Times: 1, Order: o.ID, Status: o.Status, Reason: o.Reason})
	}
	for _, l := range losses {
		all = append(all, Attempt{At: l.At, Offer: l.Offer, Outcome: "lost", Stage: claim, Code: l.Code, Times: 1})
	}
	for _, r := range refusals {
		all = append(all, Attempt{At: r.At, Offer: r.Offer, Outcome: "refused", Stage: r.Stage, Code: r.Code, Times: r.Times})
	}
	found, err := sale.Offers(ctx, s.DB, db.Keys(all, func(a Attempt) id.Offer { return a.Offer })...)
	offers := db.ByKey(found, func(o sale.Offer) id.Offer { return o.ID })
	// That leaves out orders from the cart, and requests for offers that do not exist.
	all = slices.DeleteFunc(all, func(a Attempt) bool { return offers[a.Offer] == nil })
	for i := range all {
		o := offers[all[i].Offer]
		all[i].Title, all[i].Sale, all[i].AfterStart = o.Title, o.Sale, all[i].At.UnixMilli()-o.StartsAt.UnixMilli()
	}
	slices.SortStableFunc(all, func(a, b Attempt) int { return b.At.Compare(a.At) })
	return all, err
}
