package guard

import (
	"context"
	"fmt"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/rueidis"

	"flashmall/internal/db"
	"flashmall/internal/id"
	"flashmall/internal/kv"
	"flashmall/internal/order"
	"flashmall/internal/sale"
)

// lookEvery is how long a node goes by what Redis last said of a gate.
const lookEvery = 200 * time.Millisecond

// gate is the live tickets of one offer. In a cluster Redis counts them, and
// this is the part that one node gave out, by which it goes when Redis is down.
// Times are the shop's, in Unix milliseconds.
type gate struct {
	usedAt    atomic.Int64
	claimants claimants

	mu      sync.Mutex
	holders map[id.Buyer]int64
	// line is the tickets in the order that they came, which is nearly the order in which they expire.
	line []place
	// Redis had this many tickets at lookedAt, the first of them lasting until sharedUntil.
	shared      int
	sharedUntil int64
	lookedAt    time.Time
}

type place struct {
	buyer   id.Buyer
	expires int64
}

// entry is a buyer at a gate. With no buyer, it is only a look.
type entry struct {
	offer        id.Offer
	buyer        id.Buyer
	room         int
	now, expires int64
}

// enter returns when the buyer's ticket expires, or 0 when there is no room for one.
func (g *gate) enter(e entry) int64 {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.expire(e.now)
	if held, found := g.holders[e.buyer]; held > e.now {
		return held
	} else if !found && len(g.holders) >= e.room {
		return 0
	}
	g.hold(e.buyer, e.expires)
	return e.expires
}

// hold puts a renewed ticket at the back. In its old place it would keep all behind it from expiring.
func (g *gate) hold(buyer id.Buyer, expires int64) {
	if g.holders[buyer] != expires {
		g.holders[buyer], g.line = expires, append(g.line, place{buyer, expires})
	}
}

func (g *gate) expire(now int64) {
	for ; len(g.line) > 0 && g.line[0].expires <= now; g.line = g.line[1:] {
		if buyer := g.line[0].buyer; g.holders[buyer] <= now {
			delete(g.holders, buyer)
		}
	}
}

func (g *gate) full(e entry) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.expire(e.now)
	return len(g.holders) >= e.room || g.shared >= e.room && e.now < g.sharedUntil
}

// dueForLook is true for one caller in each lookEvery.
func (g *gate) dueForLook() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	due := time.Since(g.lookedAt) > lookEvery
	if due {
		g.lookedAt = time.Now()
	}
	return due
}

// enterScript is enter on a sorted set of buyers by expiry. It also returns
// the count and the first expiry. Running it twice is the same as once.
var enterScript = rueidis.NewLuaScript(`
local gate, buyer, room, now, expires = KEYS[1], ARGV[1], tonumber(ARGV[2]), ARGV[3], ARGV[4]
redis.call('ZREMRANGEBYSCORE', gate, '-inf', now)
local held, count = redis.call('ZSCORE', gate, buyer), redis.call('ZCARD', gate)
if not held and buyer ~= '0' and count < room then
	redis.call('ZADD', gate, expires, buyer)
	redis.call('PEXPIRE', gate, expires - now + 60000)
	held, count = expires, count + 1
end
local first = count >= room and redis.call('ZRANGE', gate, 0, 0, 'WITHSCORES')[2]
return {tonumber(held or 0), count, tonumber(first or 0)}`)

// enterShared is enter for the whole cluster. The client pipelines the calls that are made together.
func (g *gate) enterShared(ctx context.Context, redis *kv.Store, e entry) (int64, error) {
	reply, err := redis.Run(ctx, enterScript, []string{redis.Key("gate:" + e.offer.String())},
		[]string{e.buyer.String(), strconv.Itoa(e.room), strconv.FormatInt(e.now, 10), strconv.FormatInt(e.expires, 10)})
	if err != nil {
		return 0, err
	}
	numbers, err := reply.AsIntSlice()
	if err != nil {
		return 0, fmt.Errorf("read the gate of offer %s: %w", e.offer, err)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.shared, g.sharedUntil, g.lookedAt = int(numbers[1]), numbers[2], time.Now()
	g.expire(e.now)
	if numbers[0] != 0 {
		g.hold(e.buyer, numbers[0])
	}
	return numbers[0], nil
}

// claimants are the buyers with a claim on one offer's record, kept current while it is still open.
type claimants struct {
	mu       sync.Mutex
	buyers   map[id.Buyer]bool
	upTo     int64
	failedAt time.Time
}

// has first reads the claims that are new. Callers who wait meanwhile share that query.
func (c *claimants) has(ctx context.Context, q db.Querier, offer *sale.Offer, buyer id.Buyer) (claimed, sure bool) {
	const patience, retryAfter = time.Second, 5 * time.Second
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.upTo >= offer.LastClaim || time.Since(c.failedAt) < retryAfter {
		return c.buyers[buyer], c.upTo >= offer.LastClaim
	}
	if c.buyers == nil {
		c.buyers = map[id.Buyer]bool{}
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	err := order.RecordsOf(ctx, q, offer.ID, c.upTo, offer.LastClaim, func(records []order.Record, upTo int64) error {
		for _, r := range records {
			c.buyers[r.Buyer] = true
		}
		c.upTo = upTo
		return nil
	})
	if err != nil {
		// Tickets go on without SQL; the claim itself will meet the buyer's limit.
		c.failedAt = time.Now()
	}
	return c.buyers[buyer], err == nil
}
