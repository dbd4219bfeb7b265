package account

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
)

// freshFor is how long after a login the ways in may be changed. A link outlives a
// change of password, so a token that was stolen later must not be able to add one.
const freshFor = 15 * time.Minute

// The refusals of linking and unlinking.
var (
	ErrLinkedElsewhere = fault.Conflict("linked_elsewhere", "that login belongs to another account")
	ErrAlreadyLinked   = fault.Conflict("already_linked", "this account has another login from that provider; unlink it first")
	ErrLastWayIn       = fault.Conflict("last_way_in", "this is the only way into the account")
	ErrLoginTooOld     = fault.Forbidden("login_too_old", "log in again before changing the ways into the account")
)

// Identity is who somebody is to a provider.
type Identity struct {
	Provider, Subject string
	// Label is what the provider calls them.
	Label string
	// VerifiedEmail is an address that the provider knows to be theirs, or empty.
	VerifiedEmail string
}

func (i *Identity) fields() []any { return []any{&i.Provider, &i.Subject, &i.Label, &i.VerifiedEmail} }

// tidy makes a provider's words fit to store. Only the subject is worth refusing a login for.
func (i *Identity) tidy() error {
	const maxLabel = 64
	label := slices.DeleteFunc([]rune(strings.TrimSpace(i.Label)), unicode.IsControl)
	i.Label = string(label[:min(len(label), maxLabel)])
	// Lowering the case turns İ and the Kelvin sign into i and k, and so one person's address into another's.
	folds := strings.ContainsAny(i.VerifiedEmail, "\u0130\u212a")
	if i.VerifiedEmail = NormalEmail(i.VerifiedEmail); folds || checkEmail(i.VerifiedEmail) != nil {
		i.VerifiedEmail = ""
	}
	return fault.Text("subject", i.Subject, 254)
}

func (i Identity) insert(ctx context.Context, tx *db.Tx, who id.Buyer) error {
	return tx.Insert(ctx, "identities (provider, subject, label, verified_email, buyer_id)", i.Provider, i.Subject, i.Label, i.VerifiedEmail, who)
}

// Identities are all that one buyer has.
type Identities []Identity

// IdentitiesOf reads a buyer's identities.
func IdentitiesOf(ctx context.Context, q db.Querier, who id.Buyer) (Identities, error) {
	return db.All(ctx, q, (*Identity).fields,
		`SELECT provider, subject, label, verified_email FROM identities`+q.UseIndex("identities_by_buyer")+`WHERE buyer_id = ?`, who)
}

// From returns the identity from a provider. A buyer has at most one.
func (all Identities) From(provider string) (Identity, bool) {
	at := slices.IndexFunc(all, func(i Identity) bool { return i.Provider == provider })
	if at < 0 {
		return Identity{}, false
	}
	return all[at], true
}

// Email returns the buyer's address, or "". It is verified once a provider or a password reset has shown it to be theirs.
func (all Identities) Email() (address string, verified bool) {
	i, _ := all.From(emailProvider)
	return i.Subject, i.VerifiedEmail != ""
}

// HasPassword reports whether a buyer can log in with a password.
func HasPassword(ctx context.Context, q db.Querier, who id.Buyer) (bool, error) {
	hash, err := db.Value[string](ctx, q, `SELECT password_hash FROM buyers WHERE id = ?`, who)
	return hash != "", err
}

// LogInAs signs in somebody for whom a provider has vouched. Their first login makes an account.
//
// It never joins an existing account by its email: signing up does not verify
// the address, so anybody may be lying in wait there with a password of their own.
func (s *Service) LogInAs(ctx context.Context, person Identity) (Login, error) {
	if err := person.tidy(); err != nil {
		return Login{}, err
	}
	for range maxRaces {
		known, err := s.known(ctx, person.Provider, []string{person.Subject})
		if err != nil {
			return Login{}, err
		}
		if b, found := known[person.Subject]; found {
			return s.issue(b), nil
		}
		// A duplicate means that another request has just made the account, or taken the email.
		if err := s.db.Write(ctx, person.open); err != nil && !errors.Is(err, db.ErrDuplicate) {
			return Login{}, fmt.Errorf("open an account: %w", err)
		}
	}
	return Login{}, fault.ErrBusy
}

// open makes an account, which also gets the verified email unless another has it.
func (i Identity) open(ctx context.Context, tx *db.Tx) error {
	created, err := create(ctx, tx, i.Provider, []string{i.Subject}, "")
	if err != nil {
		return err
	}
	err = tx.Exec(ctx, `UPDATE identities SET label = ?, verified_email = ? WHERE provider = ? AND subject = ?`,
		i.Label, i.VerifiedEmail, i.Provider, i.Subject)
	if err != nil || i.VerifiedEmail == "" {
		return err
	}
	if _, err := byEmail(ctx, tx, i.VerifiedEmail); !errors.Is(err, fault.ErrNotFound) {
		return err
	}
	return Identity{Provider: emailProvider, Subject: i.VerifiedEmail, VerifiedEmail: i.VerifiedEmail}.insert(ctx, tx, created[0])
}

// Fresh returns ErrLoginTooOld unless the session may change the ways into its account.
func (s Session) Fresh(now time.Time) error {
	if now.Sub(s.Began()) > freshFor {
		return ErrLoginTooOld
	}
	return nil
}

// Link gives a signed-in buyer another way in. The session must have been Fresh when they set out to get it.
func (s *Service) Link(ctx context.Context, session Session, person Identity) error {
	if err := person.tidy(); err != nil {
		return err
	}
	err := s.changeWaysIn(ctx, session, func(ctx context.Context, tx *db.Tx, all Identities) error {
		switch linked, found := all.From(person.Provider); {
		case !found:
			return person.insert(ctx, tx, session.Buyer)
		case linked.Subject != person.Subject:
			return ErrAlreadyLinked
		}
		return nil
	})
	if errors.Is(err, db.ErrDuplicate) {
		return ErrLinkedElsewhere
	}
	return err
}

// Unlink takes a way in away, unless it is the last. offered are the providers through which one can log in today.
func (s *Service) Unlink(ctx context.Context, session Session, provider string, offered []string) error {
	if err := session.Fresh(s.db.Now()); err != nil {
		return err
	}
	return s.changeWaysIn(ctx, session, func(ctx context.Context, tx *db.Tx, all Identities) error {
		linked, found := all.From(provider)
		if !found {
			return fault.ErrNotFound
		}
		password, err := HasPassword(ctx, tx, session.Buyer)
		if err != nil || !password && !slices.ContainsFunc(all, func(other Identity) bool {
			return other.Provider == externalProvider || other.Provider != provider && slices.Contains(offered, other.Provider)
		}) {
			return cmp.Or(err, error(ErrLastWayIn))
		}
		return linked.remove(ctx, tx)
	})
}

func (i Identity) remove(ctx context.Context, tx *db.Tx) error {
	return tx.Exec(ctx, `DELETE FROM identities WHERE provider = ? AND subject = ?`, i.Provider, i.Subject)
}

// changeWaysIn runs change with the buyer's identities, which nobody else changes meanwhile.
func (s *Service) changeWaysIn(ctx context.Context, session Session, change func(context.Context, *db.Tx, Identities) error) error {
	return s.db.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
		if err := session.Hold(ctx, tx); err != nil {
			return err
		}
		all, err := IdentitiesOf(ctx, tx, session.Buyer)
		if err != nil {
			return err
		}
		return change(ctx, tx, all)
	})
}
