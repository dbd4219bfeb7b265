// Package rush is the claim path: it sheds the crowd from memory, and takes
// those who may win to SQL a batch at a time.
//
// Nothing here is the truth. All of it can be rebuilt from SQL, and losing it
// may slow a sale but never falsify one.
package rush

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"log/slog"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"flashmall/internal/checkout"
	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/kv"
	"flashmall/internal/order"
	"flashmall/internal/sale"
	"flashmall/internal/sign"
)

const maxKeyBytes = 255

// Options are what a Rush is made from.
type Options struct {
	DB *db.DB
	// Redis is nil outside a cluster.
	Redis   *kv.Store
	Rules   *checkout.Hoarding
	Secret  sign.Secret
	Log     *slog.Logger
	Metrics prometheus.Registerer
	// BatchSize is the most claims in one transaction.
	BatchSize int
	// QueueSize is the most claims that wait in memory.
	QueueSize int
	// BacklogSize is the most claims that wait in one stream of Redis.
	BacklogSize int
	// WritesStreams has this node take the claims in Redis to SQL.
	WritesStreams bool
}

// Rush takes claims. It is safe for concurrent use.
type Rush struct {
	db       *db.DB
	claimIDs *sign.Key
	board    *board
	queue    *queue
	lanes    lanes
	fair     fair

	polls atomic.Int64
	// sqlUpSince is the last time, in Unix milliseconds, at which SQL was not known to be up.
	sqlUpSince atomic.Int64

	// open ends when the node begins to stop, and stop ends the goroutines in running.
	open        context.Context
	drain, stop context.CancelFunc
	running     sync.WaitGroup
}

// Start loads the offers that are live or coming, and begins to take claims.
func Start(ctx context.Context, options Options) *Rush {
	r := &Rush{db: options.DB, claimIDs: options.Secret.Key("claim id"), board: newBoard(options.DB)}
	r.sqlUpSince.Store(r.db.Now().UnixMilli())
	w := newWriter(options, r.board)
	r.queue = startQueue(options, w)
	r.lanes = startLanes(options, r.board)
	r.fair = startFair(options, r.board)

	background, stop := context.WithCancel(context.WithoutCancel(ctx))
	r.stop = stop
	r.open, r.drain = context.WithCancel(background)
	r.running.Go(func() { r.keepSettling(background) })
	for _, l := range r.lanes {
		if options.WritesStreams {
			r.running.Go(func() {
				(&streamWriter{lane: l, writer: w, batchSize: options.BatchSize, cursor: "0-0"}).run(background)
			})
		}
	}
	if err := r.Reload(ctx); err != nil {
		options.Log.WarnContext(ctx, "the offers will be loaded later", "error", err)
	}
	return r
}

// Drain answers the long polls, so that a shutdown need not wait for them. Claims are still taken.
func (r *Rush) Drain() { r.drain() }

// Close finishes the claims that wait in memory. Any left in Redis stay there, for the next writer.
func (r *Rush) Close() {
	for _, l := range r.lanes {
		l.reservations.Close()
	}
	r.fair.close()
	r.queue.close()
	r.stop()
	r.running.Wait()
	r.board.misses.Close()
}

// Request is a buyer asking for units of an offer.
type Request struct {
	Offer    id.Offer
	Buyer    id.Buyer
	Quantity int
	// Key is the idempotency key. Without one, every request is a new claim.
	Key []byte
	At  time.Time
}

// Status is how far a claim has come.
type Status string

// The statuses. Won and Lost are final.
const (
	Queued Status = "queued"
	Won    Status = "won"
	Lost   Status = "lost"
)

// Result is a claim as its buyer sees it.
type Result struct {
	ID     string   `json:"id"`
	Status Status   `json:"status" enum:"queued,won,lost"`
	Order  id.Order `json:"order_id,omitzero"`
	Code   string   `json:"code,omitempty" doc:"Why it was lost."`
}

// Claim returns a claim that is Won or Queued, or else the reason why not.
func (r *Rush) Claim(ctx context.Context, request Request) (Result, error) {
	if err := fault.Range("quantity", request.Quantity, 1, sale.MaxQuantity); err != nil {
		return Result{}, err
	}
	if len(request.Key) > maxKeyBytes {
		return Result{}, fault.Invalid("Idempotency-Key", "must be at most %d bytes", maxKeyBytes)
	}
	offer, err := r.screen(request.Offer, request.Buyer, request.Quantity, request.At)
	if err != nil {
		return Result{}, err
	}

	claim := request.claim()
	var outcome checkout.Outcome
	if len(r.lanes) == 0 || r.Vet(offer, request) != nil {
		outcome, err = r.queue.submit(claim)
	} else {
		outcome, err = r.reserve(ctx, offer, claim, len(request.Key) > 0)
	}
	if err != nil {
		return Result{}, err
	}
	return r.answer(claim.Identity, outcome)
}

// Recall answers a request as Claim would, but takes nothing: it returns the
// claim that the same key won before, or the refusal. With neither, the request
// could win, and the result is zero. It reads SQL.
func (r *Rush) Recall(ctx context.Context, request Request) (Result, error) {
	claim := request.claim()
	outcome, err := checkout.Foresee(ctx, r.db, claim)
	if err != nil || !decided(outcome) {
		return Result{}, err
	}
	return r.answer(claim.Identity, outcome)
}

func (request Request) claim() checkout.Claim {
	return checkout.Claim{
		Identity: order.Identity{Offer: request.Offer, Buyer: request.Buyer, Key: claimKey(request.Key)},
		Quantity: request.Quantity, AcceptedAt: request.At,
	}
}

func (r *Rush) answer(identity order.Identity, outcome checkout.Outcome) (Result, error) {
	switch {
	case outcome.Refusal != nil && outcome.Recorded:
		return Result{}, outcome.Refusal.With("id", r.claimID(identity))
	case outcome.Refusal != nil:
		return Result{}, outcome.Refusal
	}
	return r.result(identity, outcome), nil
}

// claimKey shortens an idempotency key. Two keys can collide only within one
// buyer's claims on one offer, so 64 bits are plenty.
func claimKey(key []byte) int64 {
	if len(key) == 0 {
		return rand.Int64()
	}
	sum := sha256.Sum256(key)
	return int64(binary.BigEndian.Uint64(sum[:]) >> 1)
}

func (r *Rush) claimID(identity order.Identity) string {
	return r.claimIDs.Seal(int64(identity.Offer), int64(identity.Buyer), identity.Key)
}

func (r *Rush) result(identity order.Identity, outcome checkout.Outcome) Result {
	result := Result{ID: r.claimID(identity), Status: Queued}
	switch {
	case outcome.Order != 0:
		result.Status, result.Order = Won, outcome.Order
	case outcome.Refusal != nil:
		result.Status, result.Code = Lost, outcome.Refusal.Code
	}
	return result
}
