package rush

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/redis/rueidis"

	"flashmall/internal/checkout"
	"flashmall/internal/id"
	"flashmall/internal/kv"
)

const (
	// group is named in lua/settle.lua too. All writers read under one consumer
	// name, since entries are taken over by age and a dead name would stay for good.
	group, consumer = "writers", "writer"

	entriesPerRead = 128
	readBlock      = 500 * time.Millisecond
	// takeOverAfter may be short: two writers on one entry only repeat work.
	takeOverAfter = 2 * time.Second
	lastCall      = 3 * time.Second
	retryPause    = 100 * time.Millisecond
)

// entry is the claims that one script admitted.
type entry struct {
	id     string
	claims []checkout.Claim
}

// streamWriter takes one lane's claims to SQL. It acknowledges an entry only
// after the commit, so whoever takes over from a dead writer loses nothing.
type streamWriter struct {
	*lane
	writer    *writer
	batchSize int
	// taken are the entries that were read and are not yet written.
	taken []entry
	// cursor is where the search for abandoned entries resumes.
	cursor     string
	searchedAt time.Time
	reportedAt time.Time
}

// run writes until ctx ends, and then briefly empties the stream, in case this is the last writer.
func (w *streamWriter) run(ctx context.Context) {
	for ctx.Err() == nil {
		if err := w.step(ctx, readBlock); err != nil && ctx.Err() == nil {
			w.report(ctx, err)
			sleep(ctx, retryPause)
		}
	}
	ctx = context.WithoutCancel(ctx)
	w.searchedAt = time.Now()
	for deadline := time.Now().Add(lastCall); time.Now().Before(deadline); {
		idle := len(w.taken) == 0
		if w.step(ctx, time.Millisecond) != nil || idle && len(w.taken) == 0 {
			return
		}
	}
}

func (w *streamWriter) step(ctx context.Context, block time.Duration) (err error) {
	if len(w.taken) == 0 {
		w.taken, err = w.read(ctx, block)
	} else {
		// A batch that has begun is finished, also during a shutdown.
		w.taken, err = w.writeSome(context.WithoutCancel(ctx), w.taken)
	}
	return err
}

func (w *streamWriter) report(ctx context.Context, err error) {
	if !errors.Is(err, kv.ErrDown) && time.Since(w.reportedAt) > time.Minute {
		w.writer.log.WarnContext(ctx, "queued claims are waiting", "stream", w.stream(), "error", err)
		w.reportedAt = time.Now()
	}
}

// read returns abandoned entries when it is time to look for them, and otherwise waits briefly for new ones.
func (w *streamWriter) read(ctx context.Context, block time.Duration) ([]entry, error) {
	var found []rueidis.XRangeEntry
	err := w.redis.Do(ctx, func(ctx context.Context, client rueidis.Client) (err error) {
		if w.cursor != "0-0" || time.Since(w.searchedAt) > takeOverAfter/2 {
			found, err = w.takeOver(ctx, client)
		} else {
			var streams map[string][]rueidis.XRangeEntry
			streams, err = client.Do(ctx, client.B().Xreadgroup().Group(group, consumer).Count(entriesPerRead).
				Block(block.Milliseconds()).Streams().Key(w.stream()).Id(">").Build()).AsXRead()
			found = streams[w.stream()]
		}
		switch {
		case rueidis.IsRedisNil(err):
			return nil
		// The stream is new, or was emptied. Id 0 takes in what was appended meanwhile.
		case err != nil && (strings.HasPrefix(err.Error(), "NOGROUP") || strings.HasPrefix(err.Error(), "UNBLOCKED")):
			err = client.Do(ctx, client.B().XgroupCreate().Key(w.stream()).Group(group).Id("0").Mkstream().Build()).Error()
			if rueidis.IsRedisBusyGroup(err) {
				return nil
			}
		}
		return err
	})

	entries := make([]entry, len(found))
	for i, each := range found {
		claims, unreadable := unpackClaims([]byte(each.FieldValues["claims"]))
		if unreadable != nil {
			w.writer.log.ErrorContext(ctx, "dropping a stream entry", "stream", w.stream(), "entry", each.ID, "error", unreadable)
		}
		entries[i] = entry{id: each.ID, claims: claims}
	}
	return entries, err
}

func (w *streamWriter) takeOver(ctx context.Context, client rueidis.Client) ([]rueidis.XRangeEntry, error) {
	reply, err := client.Do(ctx, client.B().Xautoclaim().Key(w.stream()).Group(group).Consumer(consumer).
		MinIdleTime(strconv.FormatInt(takeOverAfter.Milliseconds(), 10)).Start(w.cursor).Count(entriesPerRead).Build()).ToArray()
	if err != nil {
		return nil, err
	}
	if w.cursor, err = reply[0].ToString(); err != nil {
		return nil, err
	}
	w.searchedAt = time.Now()
	return reply[1].AsXRange()
}

// writeSome commits and settles about one batch of entries, and returns those that are left to do.
func (w *streamWriter) writeSome(ctx context.Context, entries []entry) ([]entry, error) {
	claims, taken := entries[0].claims, 1
	for ; taken < len(entries) && len(claims)+len(entries[taken].claims) <= w.batchSize; taken++ {
		claims = append(claims, entries[taken].claims...)
	}
	decision, err := w.writer.write(ctx, claims)
	// The board follows Redis, so that this node's next claims do not find the copy stale.
	defer w.board.show(decision.Offers)
	if err != nil {
		return entries, err
	}

	endings := map[id.Offer][]byte{}
	for i, outcome := range decision.Outcomes {
		code := ""
		if outcome.Refusal != nil {
			code = outcome.Refusal.Code
		}
		endings[claims[i].Offer] = appendEnding(endings[claims[i].Offer], claims[i].Identity, outcome.Order, code)
	}
	updates := make([]update, len(decision.Offers))
	for i := range updates {
		o := &decision.Offers[i]
		updates[i] = update{offer: o, from: decision.Since[i], upTo: o.LastClaim, endings: endings[o.ID]}
	}
	// Entries that could not be settled stay in the stream, and are taken over later.
	_, err = w.settle(ctx, updates, entries[:taken])
	return entries[taken:], err
}

// sleep reports whether it slept to the end.
func sleep(ctx context.Context, length time.Duration) bool {
	select {
	case <-time.After(length):
		return true
	case <-ctx.Done():
		return false
	}
}
