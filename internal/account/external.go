package account

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"flashmall/internal/db"
	"flashmall/internal/fault"
)

const (
	externalProvider = "external"
	maxExternalIDs   = 1000
	// maxRaces is how often making an account is tried, while other requests make the same one.
	maxRaces = 8
)

// ExternalLogin is a token for a customer of the shop that stands in front of this one.
type ExternalLogin struct {
	ExternalID string `json:"external_id"`
	Login
}

// LogInExternal returns a token for each id, in order, and creates the buyers that are new.
func (s *Service) LogInExternal(ctx context.Context, externalIDs []string) ([]ExternalLogin, error) {
	if len(externalIDs) == 0 || len(externalIDs) > maxExternalIDs {
		return nil, fault.Invalid("external_ids", "must hold from 1 to %d ids", maxExternalIDs)
	}
	for _, external := range externalIDs {
		if err := fault.Text("external_ids", external, 254); err != nil {
			return nil, err
		}
	}
	buyers, err := s.ensure(ctx, externalProvider, externalIDs)
	if err != nil {
		return nil, err
	}
	return db.Keys(externalIDs, func(external string) ExternalLogin {
		return ExternalLogin{ExternalID: external, Login: s.issue(buyers[external])}
	}), nil
}

// ensure returns the buyer of each subject, creating those that are new.
func (s *Service) ensure(ctx context.Context, provider string, subjects []string) (map[string]buyer, error) {
	subjects = slices.Compact(slices.Sorted(slices.Values(subjects)))
	for range maxRaces {
		buyers, err := s.known(ctx, provider, subjects)
		if err != nil || len(buyers) == len(subjects) {
			return buyers, err
		}
		missing := slices.DeleteFunc(slices.Clone(subjects), func(subject string) bool { return buyers[subject].id != 0 })
		err = s.db.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
			created, err := create(ctx, tx, provider, missing, "")
			for i, who := range created {
				buyers[missing[i]] = buyer{id: who}
			}
			return err
		})
		// A duplicate means that another request has just created one of them.
		if !errors.Is(err, db.ErrDuplicate) {
			return buyers, err
		}
	}
	return nil, fault.ErrBusy
}

func (s *Service) known(ctx context.Context, provider string, subjects []string) (map[string]buyer, error) {
	buyers := make(map[string]buyer, len(subjects))
	err := db.Each(ctx, s.db, func(row db.Row) error {
		var subject string
		var b buyer
		err := row.Scan(&subject, &b.id, &b.generation)
		buyers[subject] = b
		return err
	}, `SELECT i.subject, b.id, b.generation FROM identities i JOIN buyers b ON b.id = i.buyer_id
		WHERE i.provider = ? AND i.subject IN (?)`, provider, db.In(subjects))
	if err != nil {
		return nil, fmt.Errorf("find buyers: %w", err)
	}
	return buyers, nil
}
