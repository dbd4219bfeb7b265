package account

import (
	"context"
	"fmt"
	"slices"

	"flashmall/internal/db"
	"flashmall/internal/id"
)

// LockAll is Lock for any number of buyers, who are given in id order.
func LockAll(ctx context.Context, tx *db.Tx, buyers []id.Buyer) error {
	if tx.ForUpdate() == "" {
		return nil
	}
	for some := range slices.Chunk(buyers, 512) {
		if _, err := db.Values[id.Buyer](ctx, tx, `SELECT id FROM buyers WHERE id IN (?) ORDER BY id`+tx.ForUpdate(), db.In(some)); err != nil {
			return fmt.Errorf("lock buyers: %w", err)
		}
	}
	return nil
}

// Names are ways to name buyers.
type Names struct {
	BuyerIDs    []id.Buyer `json:"buyer_ids,omitempty" maxItems:"1000"`
	Emails      []string   `json:"emails,omitempty" maxItems:"1000"`
	ExternalIDs []string   `json:"external_ids,omitempty" maxItems:"1000"`
}

// Resolve returns the buyers who are named, and the names that are nobody's.
func (s *Service) Resolve(ctx context.Context, names Names) (buyers []id.Buyer, unknown []string, err error) {
	if buyers, err = db.Values[id.Buyer](ctx, s.db, `SELECT id FROM buyers WHERE id IN (?)`, db.In(names.BuyerIDs)); err != nil {
		return nil, nil, fmt.Errorf("find buyers: %w", err)
	}
	unknown = []string{}
	for _, named := range names.BuyerIDs {
		if !slices.Contains(buyers, named) {
			unknown = append(unknown, named.String())
		}
	}
	for provider, subjects := range map[string][]string{emailProvider: db.Keys(names.Emails, NormalEmail), externalProvider: names.ExternalIDs} {
		known, err := s.known(ctx, provider, subjects)
		if err != nil {
			return nil, nil, err
		}
		for _, subject := range subjects {
			if b, found := known[subject]; found {
				buyers = append(buyers, b.id)
			} else {
				unknown = append(unknown, subject)
			}
		}
	}
	slices.Sort(buyers)
	slices.Sort(unknown)
	return slices.Compact(buyers), unknown, nil
}
