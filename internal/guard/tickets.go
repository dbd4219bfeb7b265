package guard

import (
	"context"
	"time"

	"github.com/maypok86/otter/v2"

	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/kv"
	"flashmall/internal/memory"
	"flashmall/internal/sale"
	"flashmall/internal/sign"
)

// The refusals of tickets.
var (
	ErrGateFull       = fault.Conflict("gate_full", "enough buyers are ahead of you; try again shortly")
	ErrTicketRequired = fault.Forbidden("ticket_required", "get a ticket, and claim at its claim_url")
	ErrTicketExpired  = ErrTicketRequired.Saying("the ticket has expired; get another")
)

// Ticket is one buyer's short-lived permission to claim one offer.
type Ticket struct {
	Token     string
	ExpiresAt time.Time
}

// Tickets lets a bounded number of buyers at each offer at a time.
type Tickets struct {
	db      *db.DB
	redis   *kv.Store
	key     *sign.Key
	perUnit int
	life    time.Duration
	gates   memory.Cache[id.Offer, *gate]
}

func newTickets(s Settings, database *db.DB, redis *kv.Store, secret sign.Secret) *Tickets {
	const maxGates = 200_000
	return &Tickets{
		db: database, redis: redis, key: secret.Key("ticket"), perUnit: s.TicketsPerUnit, life: s.TicketLife,
		gates: otter.Must(&otter.Options[id.Offer, *gate]{MaximumSize: maxGates}),
	}
}

func (t *Tickets) gate(offer id.Offer, now time.Time) *gate {
	g, found := t.gates.GetIfPresent(offer)
	if !found {
		g, _ = t.gates.SetIfAbsent(offer, &gate{holders: map[id.Buyer]int64{}})
	}
	g.usedAt.Store(now.UnixMilli())
	return g
}

// Issue returns the buyer's live ticket, or a new one if the gate has room.
func (t *Tickets) Issue(ctx context.Context, offer *sale.Offer, buyer id.Buyer, now time.Time) (Ticket, error) {
	g, want := t.gate(offer.ID, now), t.entry(offer, now)
	want.buyer = buyer
	expires, err := int64(0), kv.ErrDown
	if t.redis != nil {
		expires, err = g.enterShared(ctx, t.redis, want)
	}
	if err != nil {
		expires = g.enter(want)
	}
	if expires == 0 {
		return Ticket{}, ErrGateFull
	}
	return Ticket{Token: t.key.Seal(int64(offer.ID), int64(buyer), expires), ExpiresAt: time.UnixMilli(expires).UTC()}, nil
}

// Full reports whether the gate had no room a moment ago. A crowd may ask: a node looks in Redis a few times a second at most.
func (t *Tickets) Full(ctx context.Context, offer *sale.Offer, now time.Time) bool {
	g, look := t.gate(offer.ID, now), t.entry(offer, now)
	if t.redis != nil && g.dueForLook() {
		_, _ = g.enterShared(ctx, t.redis, look) // Without Redis, this node's own count stands.
	}
	return g.full(look)
}

func (t *Tickets) entry(offer *sale.Offer, now time.Time) entry {
	return entry{offer: offer.ID, room: offer.Quota * t.perUnit, now: now.UnixMilli(), expires: now.Add(t.life).UnixMilli()}
}

// Check returns nil for the buyer's own live ticket to the offer, ErrTicketExpired
// for one that was, and ErrTicketRequired for anything else. It does not allocate.
func (t *Tickets) Check(token []byte, offer id.Offer, buyer id.Buyer, now time.Time) *fault.Error {
	var fields [3]int64
	switch {
	case !t.key.Open(token, fields[:]) || id.Offer(fields[0]) != offer || id.Buyer(fields[1]) != buyer:
		return ErrTicketRequired
	case now.UnixMilli() >= fields[2]:
		return ErrTicketExpired
	}
	return nil
}

// HasClaimed reports whether the buyer has a claim on the offer's record, and
// so is worth asking SQL about. While SQL fails, it knows only of earlier claims, and is not sure.
func (t *Tickets) HasClaimed(ctx context.Context, offer *sale.Offer, buyer id.Buyer, now time.Time) (claimed, sure bool) {
	if offer.LastClaim == 0 {
		return false, true
	}
	return t.gate(offer.ID, now).claimants.has(ctx, t.db, offer, buyer)
}

// Forget drops the gates at which nobody has asked for a while.
func (t *Tickets) Forget(context.Context) error {
	const idleFor = 10 * time.Minute
	oldest := t.db.Now().Add(-t.life - idleFor).UnixMilli()
	for offer, g := range t.gates.All() {
		if g.usedAt.Load() < oldest {
			t.gates.Invalidate(offer)
		}
	}
	return nil
}
