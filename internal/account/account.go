// Package account knows who the buyers are.
//
// A buyer has any number of identities, such as an email address or an id in
// another shop. A token is checked with no I/O: it is signed, and the few that
// were revoked are kept in every node's memory.
package account

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/mail"
	"strings"

	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/sign"
)

const emailProvider = "email"

// The refusals of signing up and in.
var (
	ErrEmailTaken    = fault.Conflict("email_taken", "an account with this email exists")
	ErrWrongLogin    = fault.ErrUnauthorized.Saying("the email or the password is wrong")
	ErrWrongPassword = fault.Forbidden("wrong_password", "the current password is wrong")
)

// Service signs buyers up, in and out.
type Service struct {
	db      *db.DB
	tokens  *sign.Key
	resets  *sign.Key
	hasher  *hasher
	revoked revocations
}

// Open returns a service that already knows which tokens are revoked.
// While rushing reports true, it spends little time on passwords.
func Open(ctx context.Context, database *db.DB, secret sign.Secret, rushing func() bool) (*Service, error) {
	s := &Service{db: database, tokens: secret.Key("buyer token"), resets: secret.Key("password reset"), hasher: newHasher(rushing)}
	return s, s.ReloadRevocations(ctx)
}

type buyer struct {
	id           id.Buyer
	passwordHash string
	generation   int64
}

func (b *buyer) fields() []any { return []any{&b.id, &b.passwordHash, &b.generation} }

// Register creates an account and signs it in.
func (s *Service) Register(ctx context.Context, email, password string) (Login, error) {
	email = NormalEmail(email)
	if err := cmp.Or(checkEmail(email), checkPassword("password", password)); err != nil {
		return Login{}, err
	}
	hash, err := s.hasher.hash(ctx, password)
	if err != nil {
		return Login{}, err
	}
	created, err := db.Writing(ctx, s.db, func(ctx context.Context, tx *db.Tx) ([]id.Buyer, error) {
		return create(ctx, tx, emailProvider, []string{email}, hash)
	})
	if errors.Is(err, db.ErrDuplicate) {
		return Login{}, ErrEmailTaken
	}
	if err != nil {
		return Login{}, err
	}
	return s.issue(buyer{id: created[0]}), nil
}

// create adds one buyer for each subject, or fails with db.ErrDuplicate.
func create(ctx context.Context, tx *db.Tx, provider string, subjects []string, passwordHash string) ([]id.Buyer, error) {
	created := make([]id.Buyer, len(subjects))
	var buyers, identities []any
	for i, subject := range subjects {
		created[i] = id.Buyer(tx.NewID())
		buyers = append(buyers, created[i], passwordHash, 0, tx.Now())
		identities = append(identities, provider, subject, created[i])
	}
	if err := tx.Insert(ctx, "identities (provider, subject, buyer_id)", identities...); err != nil {
		return nil, fmt.Errorf("add identities: %w", err)
	}
	if err := tx.Insert(ctx, "buyers (id, password_hash, generation, created_at)", buyers...); err != nil {
		return nil, fmt.Errorf("add buyers: %w", err)
	}
	return created, nil
}

func byEmail(ctx context.Context, q db.Querier, email string) (buyer, error) {
	return db.One(ctx, q, (*buyer).fields, `
		SELECT b.id, b.password_hash, b.generation FROM identities i JOIN buyers b ON b.id = i.buyer_id
		WHERE i.provider = ? AND i.subject = ?`, emailProvider, email)
}

// LogIn signs in with an email and a password. An unknown email takes as long as a wrong password.
func (s *Service) LogIn(ctx context.Context, email, password string) (Login, error) {
	if s.hasher.full() {
		return Login{}, fault.ErrBusy
	}
	b, err := byEmail(ctx, s.db, NormalEmail(email))
	if err != nil && !errors.Is(err, fault.ErrNotFound) {
		return Login{}, fmt.Errorf("find the account: %w", err)
	}
	right, err := s.hasher.verify(ctx, password, b.passwordHash)
	if err != nil {
		return Login{}, err
	}
	if !right {
		return Login{}, ErrWrongLogin
	}
	return s.issue(b), nil
}

// ChangePassword kills all the buyer's tokens, and returns a new one.
func (s *Service) ChangePassword(ctx context.Context, who id.Buyer, current, next string) (Login, error) {
	if err := checkPassword("new_password", next); err != nil {
		return Login{}, err
	}
	b, err := db.One(ctx, s.db, (*buyer).fields, `SELECT id, password_hash, generation FROM buyers WHERE id = ?`, who)
	if err != nil {
		return Login{}, fmt.Errorf("read buyer %s: %w", who, err)
	}
	right, err := s.hasher.verify(ctx, current, b.passwordHash)
	if err != nil || !right {
		return Login{}, cmp.Or(err, error(ErrWrongPassword))
	}
	return s.setPassword(ctx, b, next, ErrWrongPassword, nil)
}

// setPassword kills all the buyer's tokens, and returns a new one. It refuses with stale
// if they were killed since b was read. also, unless nil, joins the transaction.
func (s *Service) setPassword(ctx context.Context, b buyer, password string, stale error, also func(context.Context, *db.Tx) error) (Login, error) {
	hash, err := s.hasher.hash(ctx, password)
	if err != nil {
		return Login{}, err
	}
	b.generation++
	err = s.db.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
		changed, err := tx.Update(ctx, `UPDATE buyers SET password_hash = ?, generation = ? WHERE id = ? AND generation = ?`,
			hash, b.generation, b.id, b.generation-1)
		if err != nil || changed == 0 {
			return cmp.Or(err, stale)
		}
		if also != nil {
			if err := also(ctx, tx); err != nil {
				return err
			}
		}
		return s.revoke(ctx, tx, revocation{buyer: b.id, generation: b.generation})
	})
	if err != nil {
		return Login{}, err
	}
	return s.issue(b), nil
}

// Email returns a buyer's email address, or "" when there is none.
func Email(ctx context.Context, q db.Querier, who id.Buyer) (string, error) {
	email, err := db.Value[string](ctx, q,
		`SELECT subject FROM identities`+q.UseIndex("identities_by_buyer")+`WHERE buyer_id = ? AND provider = ?`, who, emailProvider)
	if errors.Is(err, fault.ErrNotFound) {
		return "", nil
	}
	return email, err
}

// NormalEmail is the form in which an email address names an account.
func NormalEmail(email string) string { return strings.ToLower(strings.TrimSpace(email)) }

func checkEmail(email string) error {
	if err := fault.Text("email", email, 254); err != nil {
		return err
	}
	if parsed, err := mail.ParseAddress(email); err != nil || parsed.Address != email {
		return fault.Invalid("email", "must be an address such as name@example.com")
	}
	return nil
}
