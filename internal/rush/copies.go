package rush

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/redis/rueidis"

	"flashmall/internal/id"
	"flashmall/internal/order"
	"flashmall/internal/sale"
)

const publishChunk = 256

// update is an offer's copy, with the endings of its claims whose ids are in (from, upTo].
type update struct {
	offer      *sale.Offer
	from, upTo int64
	endings    []byte
}

// progress is where an offer stands in Redis after an update.
type progress struct {
	// behind means that the update was not taken, for want of the endings after synced.
	behind  bool
	synced  int64
	waiting int
	// version is that of the copy which Redis has now.
	version int64
}

// publish brings Redis up to these versions of offers, and returns where each stands.
// One lane's failure leaves out only that lane's offers.
func (all lanes) publish(ctx context.Context, offers []*sale.Offer) (map[id.Offer]progress, error) {
	standing := map[id.Offer]progress{}
	var failures error
	for _, l := range all {
		own := slices.DeleteFunc(slices.Clone(offers), func(o *sale.Offer) bool { return all.of(o.ID) != l })
		for chunk := range slices.Chunk(own, publishChunk) {
			reached, err := l.publish(ctx, chunk)
			if err != nil {
				failures = errors.Join(failures, err)
				break
			}
			for i, o := range chunk {
				standing[o.ID] = reached[i]
			}
		}
	}
	return standing, failures
}

func (l *lane) publish(ctx context.Context, offers []*sale.Offer) ([]progress, error) {
	updates := make([]update, len(offers))
	for i, o := range offers {
		updates[i] = update{offer: o, from: o.LastClaim, upTo: o.LastClaim}
	}
	return l.settle(ctx, updates, nil)
}

// settle applies updates, first filling from SQL whatever Redis lacks, and then removes entries from the stream.
func (l *lane) settle(ctx context.Context, updates []update, entries []entry) ([]progress, error) {
	reached, err := l.send(ctx, updates, entries)
	if err == nil && anyBehind(reached) {
		if err = l.fill(ctx, updates, reached); err == nil {
			reached, err = l.send(ctx, updates, entries)
		}
	}
	if err == nil && anyBehind(reached) {
		err = errors.New("redis lost a copy while it was being rebuilt")
	}
	if err != nil {
		return nil, fmt.Errorf("update offers in redis: %w", err)
	}
	for _, u := range updates {
		l.board.slot(u.offer.ID).published.Store(u.offer.Version)
	}
	return reached, nil
}

// fill sends the endings that Redis lacks. The last of an offer's go with its copy, in one step.
func (l *lane) fill(ctx context.Context, updates []update, reached []progress) error {
	for i, p := range reached {
		if !p.behind {
			continue
		}
		offer, from := updates[i].offer, p.synced
		err := order.RecordsOf(ctx, l.db, offer.ID, from, offer.LastClaim, func(records []order.Record, upTo int64) error {
			u := update{offer: offer, from: from, upTo: upTo}
			for _, r := range records {
				u.endings = appendEnding(u.endings, r.Identity, r.Order, r.Code)
			}
			from = upTo
			_, err := l.send(ctx, []update{u}, nil)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func anyBehind(reached []progress) bool {
	return slices.ContainsFunc(reached, func(p progress) bool { return p.behind })
}

func (l *lane) send(ctx context.Context, updates []update, entries []entry) ([]progress, error) {
	keys, args := l.keys(), []string{}
	for _, u := range updates {
		keys = append(keys, l.keyOf(u.offer.ID))
		args = append(l.appendCopy(args, u.offer), sortable(u.from), sortable(u.upTo), rueidis.BinaryString(u.endings))
	}
	for _, e := range entries {
		args = append(args, e.id, strconv.Itoa(len(e.claims)))
	}
	reply, err := l.redis.Run(ctx, l.settleScript, keys, args)
	if err != nil {
		return nil, err
	}
	numbers, err := reply.AsIntSlice()
	reached := make([]progress, 0, len(updates))
	for n := range slices.Chunk(numbers, 3) {
		reached = append(reached, progress{behind: n[0] < 0, waiting: int(n[0]), synced: n[1], version: n[2]})
	}
	return reached, err
}

// forget drops an offer's copy, which the next publish rebuilds.
func (l *lane) forget(ctx context.Context, offer id.Offer) error {
	return l.redis.Do(ctx, func(ctx context.Context, client rueidis.Client) error {
		return client.Do(ctx, client.B().Unlink().Key(l.keyOf(offer)).Build()).Error()
	})
}
