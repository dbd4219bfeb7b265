package rush

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"

	"flashmall/internal/db"
	"flashmall/internal/db/batcher"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/memory"
	"flashmall/internal/sale"
)

const (
	maxSlots = 200_000
	// missingFor is how long "no such offer" is believed; another node may have just added it.
	missingFor = 500 * time.Millisecond
	// idleFor is how long an offer that is not current stays in memory.
	idleFor = 10 * time.Minute
	// changeOverlap covers the longest transaction, whose changes bear the time of its start.
	changeOverlap = 6 * time.Second
	loadChunk     = 1000
)

// board is this node's copy of the offers.
type board struct {
	db    *db.DB
	slots memory.Cache[id.Offer, *slot]
	// misses share queries, so a flood of unknown ids takes one connection.
	misses *batcher.Batcher[id.Offer, struct{}]
	// unsettled are the shut offers whose claimants somebody needs.
	unsettled chan *slot

	refreshing  sync.Mutex
	refreshedAt time.Time
}

// slot is one offer's place on the board.
type slot struct {
	view    atomic.Pointer[view]
	created time.Time
	// published is the version that Redis last took from this node.
	published atomic.Int64
	// missingUntil is how long, in Unix nanoseconds, having no view means that there is no such offer.
	missingUntil atomic.Int64

	claimants claimants
}

// view is one version of an offer. It never changes.
type view struct {
	sale.Offer
	// settled means that the offer is shut and that all its winners are
	// known, so anyone else can be refused with no I/O.
	settled bool
}

func newBoard(database *db.DB) *board {
	b := &board{
		db:          database,
		slots:       otter.Must(&otter.Options[id.Offer, *slot]{MaximumSize: maxSlots}),
		unsettled:   make(chan *slot, 1024),
		refreshedAt: database.Now(),
	}
	b.misses = batcher.Start(4*loadChunk, loadChunk, func(batch []*batcher.Call[id.Offer, struct{}]) {
		err := b.load(context.Background(), db.Keys(batch, func(c *batcher.Call[id.Offer, struct{}]) id.Offer { return c.In }))
		for _, c := range batch {
			c.Err = err
		}
	})
	return b
}

func (b *board) slot(offer id.Offer) *slot {
	if s, ok := b.slots.GetIfPresent(offer); ok {
		return s
	}
	s, _ := b.slots.SetIfAbsent(offer, &slot{created: b.db.Now()})
	return s
}

// find returns a slot that has a view.
func (b *board) find(offer id.Offer) (*slot, error) {
	s := b.slot(offer)
	if s.view.Load() == nil && time.Now().UnixNano() > s.missingUntil.Load() {
		asked := time.Now()
		if _, err := b.misses.Do(offer); err != nil {
			return nil, err
		}
		s = b.slot(offer)
		s.missingUntil.Store(asked.Add(missingFor).UnixNano())
	}
	if s.view.Load() == nil {
		return nil, fault.ErrNotFound
	}
	return s, nil
}

// show puts offers on the board, unless newer versions are there.
func (b *board) show(offers []sale.Offer) {
	for i := range offers {
		s, offer := b.slot(offers[i].ID), &offers[i]
		for old := s.view.Load(); old == nil || old.Version < offer.Version; old = s.view.Load() {
			// A payment or a recorded loss changes a shut offer, and must not let the crowd back in.
			next := &view{Offer: *offer, settled: old != nil && old.settled && offer.Shut() && offer.WonClaims == old.WonClaims}
			if s.view.CompareAndSwap(old, next) && next.settled && offer.LastClaim != old.LastClaim {
				b.want(s)
			}
		}
	}
}

// want asks for a shut offer's claimants to be loaded, unless they are on their way.
func (b *board) want(s *slot) {
	if s.claimants.wanted.CompareAndSwap(false, true) {
		select {
		case b.unsettled <- s:
		default:
			s.claimants.wanted.Store(false)
		}
	}
}

// catchUp loads the offers whose stamps are newer than the board's views.
func (b *board) catchUp(ctx context.Context, stamps []sale.Stamp) error {
	var stale []id.Offer
	for _, stamp := range stamps {
		if v := b.slot(stamp.Offer).view.Load(); v == nil || v.Version < stamp.Version {
			stale = append(stale, stamp.Offer)
		}
	}
	return b.load(ctx, stale)
}

func (b *board) load(ctx context.Context, ids []id.Offer) error {
	for chunk := range slices.Chunk(ids, loadChunk) {
		offers, err := sale.Offers(ctx, b.db, chunk...)
		if err != nil {
			return err
		}
		b.show(offers)
	}
	return nil
}

// refresh catches up with the offers that changed since it last succeeded.
func (b *board) refresh(ctx context.Context) ([]sale.Stamp, error) {
	b.refreshing.Lock()
	defer b.refreshing.Unlock()
	started := b.db.Now()
	stamps, err := sale.ChangedSince(ctx, b.db, b.refreshedAt.Add(-changeOverlap))
	if err == nil {
		err = b.catchUp(ctx, stamps)
	}
	if err != nil {
		return nil, err
	}
	b.refreshedAt = started
	return stamps, nil
}

// reload catches up with every current offer, and with any other still on the board.
func (b *board) reload(ctx context.Context) ([]sale.Stamp, error) {
	now := b.db.Now()
	stamps, err := sale.Current(ctx, b.db, now)
	if err != nil {
		return nil, err
	}
	current := db.ByKey(stamps, func(s sale.Stamp) id.Offer { return s.Offer })
	var missed []sale.Stamp
	for offer, s := range b.slots.All() {
		switch v := s.view.Load(); {
		case current[offer] != nil:
		case v != nil && offer.Rehearsed():
			b.slots.Invalidate(offer)
		case v != nil && !v.Closed:
			// It starts much later, or was closed by a change that no refresh saw.
			missed = append(missed, sale.Stamp{Offer: offer, Version: v.Version + 1})
		case now.Sub(s.created) > idleFor:
			b.slots.Invalidate(offer)
		}
	}
	return stamps, b.catchUp(ctx, append(missed, stamps...))
}
