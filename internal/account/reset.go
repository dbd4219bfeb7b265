package account

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
)

const (
	// ResetLife is how long a link to reset a password lasts.
	ResetLife = 30 * time.Minute
	// ResetRetry is how long a node has to mail the links that it took.
	ResetRetry = time.Minute
	// maxLiveResets bounds the mail that strangers can have sent to one buyer. It is counted over
	// a link's life, so whoever is refused another has one that works.
	maxLiveResets = 3
)

// ErrResetDead is the refusal of a reset link that is wrong, used or old.
var ErrResetDead = fault.Forbidden("reset_expired", "this link was used or has expired; ask for another")

// AskReset notes a wish for a link. It does not look for the account, so neither its answer nor its time tells who has one.
func (s *Service) AskReset(ctx context.Context, email, language string) error {
	email = NormalEmail(email)
	if err := checkEmail(email); err != nil {
		return err
	}
	return s.db.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
		return tx.Insert(ctx, "password_resets (id, email, language, buyer_id, generation, due_at, expires_at)",
			tx.NewID(), email, language, 0, 0, tx.Now(), tx.Now().Add(ResetLife))
	})
}

// Reset is a link to mail. Its token is signed, and is stored nowhere.
type Reset struct {
	ID                     int64
	Email, Language, Token string

	buyer id.Buyer
}

// TakeResets judges some of the requests that are due, and returns those to mail, and whether more may be waiting.
// One that is not reported as Mailed is due again after ResetRetry.
func (s *Service) TakeResets(ctx context.Context) (granted []Reset, more bool, err error) {
	const chunk = 32
	now := s.db.Now()
	due, err := db.Values[int64](ctx, s.db, `SELECT id FROM password_resets WHERE due_at <= ? AND expires_at > ? ORDER BY due_at, id LIMIT ?`, now, now, chunk)
	if err != nil || len(due) == 0 {
		return nil, false, err
	}
	err = s.db.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
		// In the order of their addresses, so that two nodes lock buyers in one order.
		asked, err := db.All(ctx, tx, func(r *Reset) []any { return []any{&r.ID, &r.Email, &r.Language, &r.buyer} },
			`SELECT id, email, language, buyer_id FROM password_resets WHERE id IN (?) AND due_at <= ? ORDER BY email, id`+tx.SkipLocked(), db.In(due), now)
		if err != nil {
			return err
		}
		granted, more = nil, len(asked) == chunk
		for _, r := range asked {
			switch ok, err := r.grant(ctx, tx); {
			case err != nil:
				return fmt.Errorf("judge password reset %d: %w", r.ID, err)
			case ok:
				r.Token = s.resets.Seal(r.ID)
				granted = append(granted, r)
			default:
				if err := tx.Exec(ctx, `DELETE FROM password_resets WHERE id = ?`, r.ID); err != nil {
					return err
				}
			}
		}
		return tx.Exec(ctx, `UPDATE password_resets SET due_at = ? WHERE id IN (?)`,
			tx.Now().Add(ResetRetry), db.In(db.Keys(granted, func(r Reset) int64 { return r.ID })))
	})
	if err != nil {
		return nil, false, err
	}
	return granted, more, nil
}

// grant reports whether the address has an account that has not had enough links already.
func (r Reset) grant(ctx context.Context, tx *db.Tx) (bool, error) {
	if r.buyer != 0 {
		return true, nil
	}
	b, err := byEmail(ctx, tx, r.Email)
	if errors.Is(err, fault.ErrNotFound) {
		return false, nil
	}
	if err == nil {
		b, err = lockBuyer(ctx, tx, b.id)
	}
	if err != nil {
		return false, err
	}
	live, err := db.Value[int](ctx, tx, `SELECT COUNT(*) FROM password_resets WHERE buyer_id = ? AND generation = ? AND expires_at > ?`,
		b.id, b.generation, tx.Now())
	if err != nil || live >= maxLiveResets {
		return false, err
	}
	return true, tx.Exec(ctx, `UPDATE password_resets SET buyer_id = ?, generation = ? WHERE id = ?`, b.id, b.generation, r.ID)
}

// Mailed notes that a link need not be mailed again.
func (s *Service) Mailed(ctx context.Context, r Reset) error {
	return s.db.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
		return tx.Exec(ctx, `UPDATE password_resets SET due_at = NULL WHERE id = ?`, r.ID)
	})
}

// ResetPassword spends a token, kills the buyer's other logins and links to reset, and returns a new login.
func (s *Service) ResetPassword(ctx context.Context, token, password string) (Login, error) {
	var reset [1]int64
	if !s.resets.Open([]byte(token), reset[:]) {
		return Login{}, ErrResetDead
	}
	b, err := db.One(ctx, s.db, (*buyer).fields, `
		SELECT b.id, b.password_hash, b.generation FROM password_resets r
		JOIN buyers b ON b.id = r.buyer_id AND b.generation = r.generation WHERE r.id = ? AND r.expires_at > ?`, reset[0], s.db.Now())
	if errors.Is(err, fault.ErrNotFound) {
		return Login{}, ErrResetDead
	}
	if err := cmp.Or(err, checkPassword("password", password)); err != nil {
		return Login{}, err
	}
	return s.setPassword(ctx, b, password, ErrResetDead, func(ctx context.Context, tx *db.Tx) error { return reclaim(ctx, tx, b.id) })
}

// reclaim gives an account to the owner of its email. Somebody else may have signed up
// with the address, or have got in, so only the links that vouch for that address stay.
func reclaim(ctx context.Context, tx *db.Tx, who id.Buyer) error {
	all, err := IdentitiesOf(ctx, tx, who)
	if err != nil {
		return err
	}
	email, _ := all.Email()
	for _, i := range all {
		if i.Provider != emailProvider && i.VerifiedEmail != email {
			if err := i.remove(ctx, tx); err != nil {
				return err
			}
		}
	}
	return tx.Exec(ctx, `UPDATE identities SET verified_email = subject WHERE provider = ? AND subject = ?`, emailProvider, email)
}

// PruneResets deletes some links that have expired, and reports whether there may be more.
func (s *Service) PruneResets(ctx context.Context) (bool, error) {
	return s.db.Prune(ctx, "password_resets", "expires_at", s.db.Now())
}
