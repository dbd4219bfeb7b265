package live

import (
	"context"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/id"
	"flashmall/internal/sale"
)

// Funnel is how far a sale's crowd got.
type Funnel struct {
	Traffic
	Won  int `json:"won" doc:"Orders made."`
	Paid int `json:"paid" doc:"In the live view, the units paid for. In a report, the orders."`
}

// Crowd is a sale's funnel, and what turned the others away.
type Crowd struct {
	Funnel   Funnel   `json:"funnel"`
	Refusals []Reason `json:"refusals" doc:"The commonest first."`
}

func (m *Monitor) crowdOf(ctx context.Context, which id.Sale, totals sale.Totals) (Crowd, error) {
	c, err := m.countsOf(ctx, which)
	if err != nil {
		return Crowd{}, err
	}
	if totals.LostClaims > 0 {
		c["queue:"+sale.ErrLost.Code] = float64(totals.LostClaims)
	}
	return Crowd{Funnel: Funnel{Traffic: c.traffic(), Won: totals.WonClaims, Paid: totals.Sold}, Refusals: c.reasons()}, nil
}

// SaleView is a sale as it stands, summed over all nodes.
type SaleView struct {
	Sale sale.Sale `json:"sale"`
	Crowd
	Units      sale.Totals `json:"units"`
	Seconds    []Second    `json:"seconds" doc:"The last two minutes, oldest first."`
	Offers     []OfferView `json:"offers"`
	Next       id.Offer    `json:"next,omitzero" doc:"The cursor of the following offers."`
	ServerTime time.Time   `json:"server_time"`
}

// OfferView is an offer with its state now.
type OfferView struct {
	sale.Offer
	State sale.State `json:"state"`
}

// View reads a sale's standing, with one page of its offers.
func (m *Monitor) View(ctx context.Context, s sale.Sale, page db.Page) (SaleView, error) {
	now := m.DB.Now()
	totals, err := sale.TotalsOf(ctx, m.DB, s.ID)
	if err != nil {
		return SaleView{}, err
	}
	offers, err := sale.OffersOf(ctx, m.DB, s.ID, 0, page)
	if err != nil {
		return SaleView{}, err
	}
	view := SaleView{
		Sale: s, Units: totals, Next: id.Offer(offers.Next), ServerTime: now,
		Offers: db.Keys(offers.Items, func(o sale.Offer) OfferView { return OfferView{Offer: o, State: o.State(now)} }),
	}
	view.Crowd, err = m.crowdOf(ctx, s.ID, totals)
	m.mu.Lock()
	defer m.mu.Unlock()
	view.Seconds = m.timeline.of(s.ID, now)
	return view, err
}
