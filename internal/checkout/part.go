package checkout

import (
	"slices"

	"flashmall/internal/id"
	"flashmall/internal/order"
)

// narrow leaves of a view what concerns one merchant, who has a line in it. Merchant 0 leaves it whole.
func (v *OrderView) narrow(merchant id.Merchant) {
	whole := v.Order
	if merchant == 0 || whole.IsAll(merchant) {
		return
	}
	part := OrderView{Order: whole.PartOf(merchant), Address: v.Address, Partial: true}
	part.Breakdown = part.Order.Breakdown()
	part.Lines = slices.DeleteFunc(v.Lines, func(l LineView) bool { return l.Merchant != merchant })
	part.Picture = part.Lines[0].Picture
	part.Shipments = slices.DeleteFunc(v.Shipments, func(s order.Shipment) bool { return s.Merchant != merchant })
	for _, r := range v.Requests {
		if r = whole.RequestPartOf(merchant, r); len(r.Lines) == 0 {
			continue
		}
		part.Requests = append(part.Requests, r)
		if r.Status == order.Approved {
			part.Refunded += r.Amount
		}
	}
	*v = part
}
