// Package staff knows who runs the shop, and what they have changed.
//
// Members of staff log in with a password, and programs use API keys. Every node
// holds all of both in memory, so the console keeps working while SQL is down. A
// revocation holds at once on the node that took it, and elsewhere at the next Refresh.
package staff

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"flashmall/internal/account"
	"flashmall/internal/catalog"
	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/sign"
)

// Role is what a member of staff or a key may do.
type Role string

// The roles.
const (
	// Operator may do everything.
	Operator Role = "operator"
	// Support deals with orders and buyers.
	Support Role = "support"
	// Merchant sees and changes only one merchant's products, offers and order lines.
	Merchant Role = "merchant"
)

// Grant is a role, and for a merchant whose things it covers.
type Grant struct {
	Role     Role        `json:"role" enum:"operator,support,merchant"`
	Merchant id.Merchant `json:"merchant_id,omitzero" doc:"Given with the merchant role, and with no other."`
}

func (g Grant) check(ctx context.Context, q db.Querier) error {
	switch {
	case g.Role != Operator && g.Role != Support && g.Role != Merchant:
		return fault.Invalid("role", "must be %q, %q or %q", Operator, Support, Merchant)
	case (g.Role == Merchant) != (g.Merchant != 0):
		return fault.Invalid("merchant_id", "must be given with the merchant role, and with no other")
	case g.Role != Merchant:
		return nil
	}
	found, err := catalog.Merchants(ctx, q, g.Merchant)
	if err == nil && len(found) == 0 {
		return fault.Invalid("merchant_id", "names no merchant")
	}
	return err
}

// Kind is how an actor proved who it is.
type Kind string

// The kinds of actor.
const (
	KindMember   Kind = "member"
	KindKey      Kind = "api_key"
	KindAdminKey Kind = "admin_key"
)

// ID identifies a member of staff, or an API key.
type ID = id.ID[struct{ staff struct{} }]

// Actor is who is behind a request.
type Actor struct {
	ID   ID     `json:"id,omitzero"`
	Kind Kind   `json:"kind" enum:"member,api_key,admin_key"`
	Name string `json:"name" doc:"A member's email, or a key's name."`
	Grant

	session int64
}

// Service keeps the staff and the keys.
type Service struct {
	db                 *db.DB
	passwords          account.Passwords
	tokens, firstLinks *sign.Key

	refreshing sync.Mutex
	current    atomic.Pointer[roster]
}

// roster is one version of the staff and the keys. It never changes.
type roster struct {
	version int64
	members map[ID]*Member
	// keys are by digest.
	keys map[string]*Key
}

// Open returns a service that already knows the staff. While rushing reports true, it spends little time on passwords.
func Open(ctx context.Context, database *db.DB, secret sign.Secret, rushing func() bool) (*Service, error) {
	s := &Service{
		db: database, passwords: account.NewPasswords(rushing),
		tokens: secret.Key("staff token"), firstLinks: secret.Key("first operator"),
	}
	return s, s.Refresh(ctx)
}

// Refresh takes in what other nodes have changed. Call it a few times a second.
func (s *Service) Refresh(ctx context.Context) error {
	s.refreshing.Lock()
	defer s.refreshing.Unlock()
	version, err := readVersion(ctx, s.db)
	if known := s.current.Load(); err != nil || known != nil && known.version == version {
		return err
	}
	members, err := db.All(ctx, s.db, (*Member).fields, selectMembers)
	if err != nil {
		return fmt.Errorf("read the staff: %w", err)
	}
	keys, err := db.All(ctx, s.db, (*Key).fields, selectKeys)
	if err != nil {
		return fmt.Errorf("read the API keys: %w", err)
	}
	s.current.Store(&roster{
		version: version,
		members: db.ByKey(members, func(m Member) ID { return m.ID }),
		keys:    db.ByKey(keys, func(k Key) string { return k.digest }),
	})
	return nil
}

func readVersion(ctx context.Context, q db.Querier) (int64, error) {
	version, err := db.Value[int64](ctx, q, `SELECT version FROM staff_version WHERE id = 1`)
	if err != nil {
		return 0, fmt.Errorf("read the version of the staff: %w", err)
	}
	return version, nil
}

// change raises the version with the edit. Its row is also the lock that makes edits take turns.
func change[T any](ctx context.Context, s *Service, edit func(context.Context, *db.Tx) (T, error)) (T, error) {
	result, err := db.Writing(ctx, s.db, func(ctx context.Context, tx *db.Tx) (T, error) {
		if err := tx.Exec(ctx, `UPDATE staff_version SET version = version + 1 WHERE id = 1`); err != nil {
			return *new(T), err
		}
		return edit(ctx, tx)
	})
	if err != nil {
		return result, err
	}
	return result, s.Refresh(ctx)
}

// checkRoom refuses a row that would take a table past the most that nodes are to hold in memory.
func checkRoom(ctx context.Context, tx *db.Tx, table string, limit int, full error) error {
	count, err := db.Value[int](ctx, tx, `SELECT COUNT(*) FROM `+table)
	if err == nil && count >= limit {
		return full
	}
	return err
}
