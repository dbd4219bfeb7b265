package conformance

import (
	"context"
	"testing"
	"time"

	"flashmall/internal/checkout"
	"flashmall/internal/db"
	"flashmall/internal/id"
	"flashmall/internal/malltest"
	"flashmall/internal/order"
	"flashmall/internal/sale"
	"flashmall/internal/testbed"
)

func TestARushsOrdersAreFoundBeforeAndAfterFiling(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		const batches, size = 3, 600
		offer, buyers := m.Offer(malltest.Offer{Quota: 2 * batches * size}), m.Buyers(batches*size)
		unfiled := func() int {
			count, err := db.Value[int](t.Context(), m.Shop.DB, `SELECT COUNT(DISTINCT shelf) FROM orders WHERE shelf <> 0`)
			testbed.Check(t, err)
			return count
		}
		for batch := range batches {
			m.MoveClock(100 * time.Millisecond)
			claims := db.Keys(buyers[batch*size:][:size], func(b malltest.Buyer) checkout.Claim {
				c := checkout.Claim{Identity: order.Identity{Key: 1}, Quantity: 1, AcceptedAt: m.Shop.Now()}
				testbed.Check(t, c.Offer.UnmarshalText([]byte(offer.ID)))
				testbed.Check(t, c.Buyer.UnmarshalText([]byte(b.ID)))
				return c
			})
			testbed.Check(t, m.Shop.DB.Write(t.Context(), func(ctx context.Context, tx *db.Tx) error {
				_, err := checkout.Decide(ctx, tx, &m.Shop.Settings.Hoarding, claims, func(context.Context, *db.Tx, *sale.Offer, int) (func(id.Buyer) bool, error) { return nil, nil })
				return err
			}))
		}
		mustFindOrders := func() {
			t.Helper()
			for i := 0; i < len(buyers); i += size / 2 {
				listed := m.Call(buyers[i].Token, "GET /orders", nil).Must(200).Text("items.0.id")
				if named := m.MustBeRefused(buyers[i], offer, sale.ErrLimitReached).Text("order_id"); listed == "" || named != listed {
					t.Errorf("buyer %d lists order %q, and is at the limit with %q", i, listed, named)
				}
			}
		}

		m.Sweep()
		if got := unfiled(); got != batches {
			t.Fatalf("during the rush, %d shelves are unfiled", got)
		}
		mustFindOrders()

		m.Advance(2 * time.Second)
		if got := unfiled(); got != 0 {
			t.Fatalf("after the rush, %d shelves are unfiled", got)
		}
		mustFindOrders()
	})
}
