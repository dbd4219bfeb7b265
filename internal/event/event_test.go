package event

import (
	"testing"
	"time"

	"flashmall/internal/order"
)

func TestAnOrderThatOnlyWaitsForTheGatewayIsNotSaidToBePayable(t *testing.T) {
	now := time.Now()
	notices := &noticeSender{now: func() time.Time { return now }}
	for reason, payable := range map[order.Reason]bool{"": true, order.ByDeadline: false} {
		described := describe(&order.Order{Offer: 1, Status: order.Unpaid, Reason: reason, DueAt: now.Add(time.Minute)}, nil, nil)
		mailed := notices.worthSending(&Event{Type: Placed, Data: Data{Order: described, Buyer: Buyer{Email: "buyer@example.com"}}})
		if described.Reason != "" || described.PayBy.IsZero() == payable || mailed != payable {
			t.Errorf("with the reason %q it is told as %+v, and mailed: %t", reason, described, mailed)
		}
	}
}
