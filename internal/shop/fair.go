package shop

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"github.com/maypok86/otter/v2"

	"flashmall/internal/account"
	"flashmall/internal/checkout"
	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/memory"
	"flashmall/internal/rush"
	"flashmall/internal/sale"
	"flashmall/internal/sale/draw"
)

// Join puts a buyer in an offer's line. solution matters only where the guard is a captcha.
func (s *Shop) Join(ctx context.Context, request rush.Request, solution string) (checkout.Place, error) {
	if err := fault.Range("quantity", request.Quantity, 1, sale.MaxQuantity); err != nil {
		return checkout.Place{}, err
	}
	if err := s.passGuard(ctx, request, solution, (*sale.Offer).JoinRefusal); err != nil {
		return checkout.Place{}, err
	}
	return s.Rush.Join(ctx, request)
}

// Enter puts a buyer in an offer's draw. solution is as for Join.
func (s *Shop) Enter(ctx context.Context, request rush.Request, solution string) (draw.Entry, error) {
	if err := s.passGuard(ctx, request, solution, (*sale.Offer).EntryRefusal); err != nil {
		return draw.Entry{}, err
	}
	return s.Rush.Enter(request)
}

// passGuard refuses from memory what it can, and only then spends the buyer's captcha.
func (s *Shop) passGuard(ctx context.Context, request rush.Request, solution string, refusal func(*sale.Offer, time.Time) *fault.Error) error {
	offer, err := s.Rush.Offer(request.Offer)
	if err != nil {
		return err
	}
	if refused := refusal(offer, request.At); refused != nil {
		return refused
	}
	if offer.Guard != sale.GuardCaptcha {
		return nil
	}
	return s.Guard.Captchas.Check(ctx, solution, offer.ID, request.Buyer, request.At)
}

// Invite adds the buyers who are named to a sale's list. It returns how many they are, and the names that are nobody's.
func (s *Shop) Invite(ctx context.Context, target id.Sale, names account.Names) (int, []string, error) {
	if _, err := sale.Get(ctx, s.DB, target); err != nil {
		return 0, nil, err
	}
	buyers, unknown, err := s.Accounts.Resolve(ctx, names)
	if err != nil {
		return 0, nil, err
	}
	return len(buyers), unknown, s.DB.Write(ctx, func(ctx context.Context, tx *db.Tx) error { return sale.Invite(ctx, tx, target, buyers) })
}

// maxRecordBytes bounds the records of draws in a node's memory. A million entries take 35 MB.
const maxRecordBytes = 512 << 20

// records keeps draws' public records as JSON. Within a stage, a record never changes.
type records struct {
	cache memory.Cache[recordKey, []byte]
	// listing lets one long record be built at a time.
	listing *sync.Mutex
}

type recordKey struct {
	offer  id.Offer
	stage  sale.Stage
	source string
	lists  bool
}

func newRecords() records {
	return records{listing: new(sync.Mutex), cache: otter.Must(&otter.Options[recordKey, []byte]{
		MaximumWeight:    maxRecordBytes,
		Weigher:          func(_ recordKey, text []byte) uint32 { return uint32(min(len(text)+256, maxRecordBytes)) },
		ExpiryCalculator: otter.ExpiryAccessing[recordKey, []byte](10 * time.Minute),
	})}
}

// DrawRecord returns an offer's draw.Record as JSON, which the caller must not change.
func (s *Shop) DrawRecord(ctx context.Context, offerID id.Offer, lists bool) ([]byte, error) {
	offer, err := s.Rush.Offer(offerID)
	if err != nil {
		return nil, err
	}
	key := recordKey{offer: offerID, stage: offer.Stage, source: offer.PublicValueSource, lists: lists && offer.Stage != sale.Entering}
	return s.records.cache.Get(ctx, key, otter.LoaderFunc[recordKey, []byte](func(ctx context.Context, key recordKey) ([]byte, error) {
		if key.lists {
			s.records.listing.Lock()
			defer s.records.listing.Unlock()
		}
		record, err := sale.RecordOf(ctx, s.DB, offer, key.lists)
		if err != nil {
			return nil, err
		}
		return json.Marshal(record)
	}))
}
