package account

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
)

// TokenLife is how long a buyer's token lasts.
const TokenLife = 7 * 24 * time.Hour

// Login is a signed-in buyer.
type Login struct {
	Buyer id.Buyer `json:"buyer_id"`
	Token string   `json:"token"`
}

// Session is what a valid token proves. It holds no secret.
type Session struct {
	Buyer id.Buyer
	// Number tells the token from the buyer's others.
	Number int64
	// Generation rises each time that all the buyer's tokens are killed.
	Generation int64
	// ExpiresUnix is the second at which the token dies by itself.
	ExpiresUnix int64
}

// Began is when the buyer logged in, to the second.
func (s Session) Began() time.Time { return time.Unix(s.ExpiresUnix, 0).Add(-TokenLife) }

func (s *Service) issue(b buyer) Login {
	// The token's number only tells it from the buyer's others; the signature is what cannot be guessed.
	number := rand.Int64() | 1
	expires := s.db.Now().Add(TokenLife).Unix()
	return Login{Buyer: b.id, Token: s.tokens.Seal(int64(b.id), number, b.generation, expires)}
}

// Check reports whose token this is, if it is live at now. It does no I/O and does not allocate.
func (s *Service) Check(token []byte, now time.Time) (Session, bool) {
	var fields [4]int64
	if !s.tokens.Open(token, fields[:]) {
		return Session{}, false
	}
	session := Session{Buyer: id.Buyer(fields[0]), Number: fields[1], Generation: fields[2], ExpiresUnix: fields[3]}
	if !s.Live(session, now) {
		return Session{}, false
	}
	return session, true
}

// Live reports whether a session has neither expired nor, as far as this node knows, been revoked.
func (s *Service) Live(session Session, now time.Time) bool {
	return now.Unix() < session.ExpiresUnix && !s.revoked.has(session)
}

// Hold locks the buyer, and returns fault.ErrUnauthorized unless the session is live.
// It then stays so until the commit, which a check of one node's memory cannot promise.
func (s Session) Hold(ctx context.Context, tx *db.Tx) error {
	b, err := lockBuyer(ctx, tx, s.Buyer)
	if err != nil {
		return err
	}
	dead, err := db.Value[int](ctx, tx, `SELECT COUNT(*) FROM revocations WHERE buyer_id = ? AND token_id = ?`, s.Buyer, s.Number)
	if err == nil && (dead > 0 || s.Generation < b.generation || tx.Now().Unix() >= s.ExpiresUnix) {
		return fault.ErrUnauthorized
	}
	return err
}

func lockBuyer(ctx context.Context, tx *db.Tx, who id.Buyer) (buyer, error) {
	return db.One(ctx, tx, (*buyer).fields, `SELECT id, password_hash, generation FROM buyers WHERE id = ?`+tx.ForUpdate(), who)
}

// LogOut kills the session's token.
func (s *Service) LogOut(ctx context.Context, session Session) error {
	return s.db.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
		// This waits for whoever holds the session.
		if _, err := lockBuyer(ctx, tx, session.Buyer); err != nil && !errors.Is(err, fault.ErrNotFound) {
			return err
		}
		return s.revoke(ctx, tx, revocation{buyer: session.Buyer, token: session.Number})
	})
}
