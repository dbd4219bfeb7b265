package rush

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"flashmall/internal/checkout"
	"flashmall/internal/db"
	"flashmall/internal/db/batcher"
	"flashmall/internal/fault"
)

// maxWait is how long a claim may stand in the queue before its buyer hears "busy".
const maxWait = 5 * time.Second

// queue holds claims in memory while their buyers wait for the commit.
type queue struct {
	batches   *batcher.Batcher[waiting, checkout.Outcome]
	writer    *writer
	batchSize int
	size      int

	// owed are the claims answered "queued" because SQL could not say what became of them.
	mu   sync.Mutex
	owed []checkout.Claim
}

type waiting struct {
	claim checkout.Claim
	since time.Time
	// unclear means that a store may already have the claim, so it can no longer be refused as busy.
	unclear bool
}

func startQueue(options Options, w *writer) *queue {
	q := &queue{writer: w, batchSize: options.BatchSize, size: options.QueueSize}
	q.batches = batcher.Start(q.size, q.batchSize, q.handle)
	promauto.With(options.Metrics).NewGaugeFunc(
		prometheus.GaugeOpts{Name: "flashmall_claim_queue_length", Help: "Claims waiting in this node's memory."},
		func() float64 { return float64(q.batches.Waiting()) })
	return q
}

// submit returns the claim's outcome, which is zero when it is not known yet.
func (q *queue) submit(claim checkout.Claim) (checkout.Outcome, error) {
	return q.batches.Do(waiting{claim: claim, since: time.Now()})
}

// submitUnclear is submit for a claim that Redis may have queued. Whichever copy reaches SQL first decides.
func (q *queue) submitUnclear(claim checkout.Claim) (checkout.Outcome, error) {
	claim.Promised = true
	outcome, err := q.batches.Do(waiting{claim: claim, since: time.Now(), unclear: true})
	if err != nil {
		q.owe(claim)
	}
	return outcome, nil
}

func (q *queue) write(ctx context.Context, claims []checkout.Claim) ([]checkout.Outcome, error) {
	d, err := q.writer.write(ctx, claims)
	q.writer.board.show(d.Offers)
	return d.Outcomes, err
}

func (q *queue) handle(batch []*batcher.Call[waiting, checkout.Outcome]) {
	for len(batch) > 0 && time.Since(batch[0].In.since) > maxWait {
		q.fail(batch[0], fault.ErrBusy)
		batch = batch[1:]
	}
	if len(batch) == 0 {
		return
	}
	ctx := context.Background()
	claims := db.Keys(batch, func(c *batcher.Call[waiting, checkout.Outcome]) checkout.Claim { return c.In.claim })
	outcomes, err := q.write(ctx, claims)
	if errors.Is(err, db.ErrUnclear) {
		// The commit may have happened, or may yet. Under the offer's lock the
		// same identities find their rows, or write the ones that stand.
		for i, c := range batch {
			c.In.unclear, c.In.claim.Promised, claims[i].Promised = true, true, true
		}
		outcomes, err = q.write(ctx, claims)
	}
	for i, c := range batch {
		if c.Out = outcomes[i]; !decided(c.Out) {
			q.fail(c, err)
		}
	}
}

// fail answers a claim that was not decided. One that may be in a store is left "queued", never refused.
func (q *queue) fail(c *batcher.Call[waiting, checkout.Outcome], err error) {
	if c.In.unclear {
		q.owe(c.In.claim)
	} else {
		c.Err = err
	}
}

// owe keeps claims for settleOwed. Any past the bound end as lost when they are polled.
func (q *queue) owe(claims ...checkout.Claim) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.owed = append(q.owed, claims[:min(len(claims), q.size-len(q.owed))]...)
}

// settleOwed gives a row to each claim that was left "queued".
func (q *queue) settleOwed(ctx context.Context) error {
	q.mu.Lock()
	owed := q.owed
	q.owed = nil
	q.mu.Unlock()
	var err error
	for claims := range slices.Chunk(owed, q.batchSize) {
		if err == nil {
			_, err = q.write(ctx, claims)
		}
		if err != nil {
			q.owe(claims...)
		}
	}
	return err
}

// flush returns once all the claims that this node has accepted so far are decided.
func (q *queue) flush(ctx context.Context) error {
	// The queue keeps its order, and a claim on no offer writes nothing.
	if _, err := q.submit(checkout.Claim{}); err != nil {
		return err
	}
	return q.settleOwed(ctx)
}

func (q *queue) close() {
	q.batches.Close()
	if err := q.settleOwed(context.Background()); err != nil {
		q.writer.log.Warn("some queued claims will end when they are polled", "error", err)
	}
}
