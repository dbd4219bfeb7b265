package account

import (
	"context"
	"math/rand/v2"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/id"
)

// TokenLife is how long a buyer's token lasts.
const TokenLife = 7 * 24 * time.Hour

// Login is a signed-in buyer.
type Login struct {
	Buyer id.Buyer `json:"buyer_id"`
	Token string   `json:"token"`
}

// Session is what a valid token proves.
type Session struct {
	Buyer id.Buyer
	token int64
}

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
	session, generation, expires := Session{Buyer: id.Buyer(fields[0]), token: fields[1]}, fields[2], fields[3]
	if now.Unix() >= expires || s.revoked.has(session, generation) {
		return Session{}, false
	}
	return session, true
}

// LogOut kills the session's token.
func (s *Service) LogOut(ctx context.Context, session Session) error {
	return s.db.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
		return s.revoke(ctx, tx, revocation{buyer: session.Buyer, token: session.token})
	})
}
