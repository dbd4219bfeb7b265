package staff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"flashmall/internal/account"
	"flashmall/internal/db"
	"flashmall/internal/fault"
)

const (
	// SessionLife is how long a login lasts.
	SessionLife = 24 * time.Hour
	// maxSessions is how many a member may have at once; one more ends the oldest.
	maxSessions = 10
)

// ErrNotAMember refuses a key what only a person has.
var ErrNotAMember = fault.Forbidden("not_a_member", "a key has no password and no session")

// Login is a member who has logged in.
type Login struct {
	Member
	Token string `json:"token" doc:"A bearer token for a day. Browsers get it in a cookie too."`
}

// LogIn starts a session. An unknown email takes as long as a wrong password.
func (s *Service) LogIn(ctx context.Context, email, password string) (Login, error) {
	m, err := db.One(ctx, s.db, (*Member).fields, selectMembers+`WHERE email = ?`, account.NormalEmail(email))
	if err != nil && !errors.Is(err, fault.ErrNotFound) {
		return Login{}, fmt.Errorf("find the member of staff: %w", err)
	}
	if right, err := s.passwords.Verify(ctx, password, m.passwordHash); err != nil || !right {
		return Login{}, cmp.Or(err, error(account.ErrWrongLogin))
	}
	return change(ctx, s, func(ctx context.Context, tx *db.Tx) (Login, error) { return s.start(ctx, tx, m, m.passwordHash) })
}

// ChangePassword ends all of a member's sessions, and starts a new one.
func (s *Service) ChangePassword(ctx context.Context, who *Actor, current, next string) (Login, error) {
	if who.Kind != KindMember {
		return Login{}, ErrNotAMember
	}
	m := s.Member(who.ID)
	if right, err := s.passwords.Verify(ctx, current, m.passwordHash); err != nil || !right {
		return Login{}, cmp.Or(err, error(account.ErrWrongPassword))
	}
	hash, err := s.passwords.Hash(ctx, "new_password", next)
	if err != nil {
		return Login{}, err
	}
	return change(ctx, s, func(ctx context.Context, tx *db.Tx) (Login, error) { return s.start(ctx, tx, m, hash) })
}

// start adds a session for a member whose password was checked, and who from now on has this hash.
func (s *Service) start(ctx context.Context, tx *db.Tx, checked Member, hash string) (Login, error) {
	session := tx.NewID()
	m, err := update(ctx, tx, checked.ID, func(m *Member) error {
		// The password may have changed while it was being checked.
		if m.Disabled || m.passwordHash != checked.passwordHash {
			return account.ErrWrongLogin
		}
		if hash != m.passwordHash {
			m.passwordHash, m.sessions = hash, nil
		}
		m.sessions, m.LoggedInAt = append(m.sessions[max(0, len(m.sessions)+1-maxSessions):], session), tx.Now()
		return nil
	})
	if err != nil {
		return Login{}, err
	}
	version, err := readVersion(ctx, tx)
	return Login{Member: m, Token: s.tokens.Seal(int64(m.ID), session, tx.Now().Add(SessionLife).Unix(), version)}, err
}

// LogOut ends the actor's session.
func (s *Service) LogOut(ctx context.Context, who *Actor) error {
	if who.Kind != KindMember {
		return ErrNotAMember
	}
	_, err := change(ctx, s, func(ctx context.Context, tx *db.Tx) (Member, error) {
		return update(ctx, tx, who.ID, func(m *Member) error {
			m.sessions = slices.DeleteFunc(m.sessions, func(session int64) bool { return session == who.session })
			return nil
		})
	})
	return err
}

// CheckSession returns whose live token this is, or nil. It reads SQL only
// for a genuine token that another node issued since the last Refresh.
func (s *Service) CheckSession(token []byte, now time.Time) *Actor {
	var fields [4]int64
	if !s.tokens.Open(token, fields[:]) {
		return nil
	}
	member, session, expires, version := ID(fields[0]), fields[1], fields[2], fields[3]
	if now.Unix() >= expires || version > s.current.Load().version && s.Refresh(context.Background()) != nil {
		return nil
	}
	m := s.Member(member)
	if !slices.Contains(m.sessions, session) {
		return nil
	}
	actor := m.Actor()
	actor.session = session
	return actor
}
