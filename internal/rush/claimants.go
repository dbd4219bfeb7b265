package rush

import (
	"context"
	"sync"
	"sync/atomic"

	"flashmall/internal/checkout"
	"flashmall/internal/db"
	"flashmall/internal/id"
	"flashmall/internal/order"
	"flashmall/internal/sale"
)

// claimants are the buyers with a row on one offer. The set only grows.
type claimants struct {
	mu     sync.RWMutex
	buyers map[id.Buyer]struct{}
	// The set has the buyers of all the offer's claims up to the id upTo, of which there are rows.
	upTo int64
	rows int
	// wanted means that the set is on its way to being loaded.
	wanted atomic.Bool
}

func (c *claimants) has(buyer id.Buyer) bool {
	c.mu.RLock()
	defer c.mu.RUnlock()
	_, found := c.buyers[buyer]
	return found
}

func (c *claimants) reach() (upTo int64, rows int) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.upTo, c.rows
}

// add takes in the buyer of each claim with an id in (after, upTo].
func (c *claimants) add(buyers []id.Buyer, after, upTo int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.buyers == nil {
		c.buyers = make(map[id.Buyer]struct{}, len(buyers))
	}
	for _, buyer := range buyers {
		c.buyers[buyer] = struct{}{}
	}
	if c.upTo == after {
		c.upTo, c.rows = upTo, c.rows+len(buyers)
	}
}

// load reads the claimants that the set lacks.
func (c *claimants) load(ctx context.Context, q db.Querier, offer *sale.Offer) error {
	after, _ := c.reach()
	return order.RecordsOf(ctx, q, offer.ID, after, offer.LastClaim, func(records []order.Record, upTo int64) error {
		c.add(db.Keys(records, func(r order.Record) id.Buyer { return r.Buyer }), after, upTo)
		after = upTo
		return nil
	})
}

// claimantsOf implements checkout.Claimants. The set counts only when it reaches
// the very claim that the locked row names as its last.
func (b *board) claimantsOf(ctx context.Context, tx *db.Tx, offer *sale.Offer, claims int) (func(id.Buyer) bool, error) {
	// Reading another writer's rows in id order is several times cheaper, a row, than looking buyers up.
	const minClaims, rowsPerClaim = 32, 4
	s := b.slot(offer.ID)
	c := &s.claimants
	switch upTo, rows := c.reach(); {
	case upTo >= offer.LastClaim || claims < minClaims:
	case offer.WonClaims+offer.LostClaims-rows > rowsPerClaim*claims:
		b.want(s)
	default:
		if err := c.load(ctx, tx, offer); err != nil {
			return nil, err
		}
	}
	if upTo, _ := c.reach(); upTo != offer.LastClaim {
		return nil, nil
	}
	return c.has, nil
}

// remember takes in the claimants of a batch that was committed.
func (b *board) remember(d checkout.Decision) {
	for i, o := range d.Offers {
		b.slot(o.ID).claimants.add(d.Added[o.ID], d.Since[i], o.LastClaim)
	}
}
