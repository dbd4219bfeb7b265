package staff

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"flashmall/internal/account"
	"flashmall/internal/db"
	"flashmall/internal/fault"
)

const (
	maxMembers = 10_000
	maxName    = 100
)

// The refusals of adding and changing staff.
var (
	ErrTooManyMembers = fault.Conflict("too_many_staff", "there are 10,000 members of staff")
	ErrLastOperator   = fault.Conflict("last_operator", "the shop must keep one operator who can log in")
)

// Member is a person who logs in to the console. A member is disabled rather than removed.
type Member struct {
	ID    ID     `json:"id"`
	Email string `json:"email"`
	Name  string `json:"name"`
	Grant
	Disabled   bool      `json:"disabled"`
	CreatedAt  time.Time `json:"created_at"`
	LoggedInAt time.Time `json:"logged_in_at,omitzero"`

	passwordHash string
	sessions     []int64
}

const (
	memberColumns = "id, email, name, role, merchant_id, disabled, created_at, logged_in_at, password_hash, sessions"
	selectMembers = `SELECT ` + memberColumns + ` FROM staff `
)

func (m *Member) fields() []any {
	return []any{&m.ID, &m.Email, &m.Name, &m.Role, &m.Merchant, &m.Disabled, &m.CreatedAt, &m.LoggedInAt, &m.passwordHash, db.JSON(&m.sessions)}
}

// Actor is the member as the change log names them.
func (m *Member) Actor() *Actor {
	return &Actor{ID: m.ID, Kind: KindMember, Name: m.Email, Grant: m.Grant}
}

func (m *Member) operates() bool { return m.Role == Operator && !m.Disabled }

// Person is what a new member is known by.
type Person struct {
	Email    string `json:"email"`
	Name     string `json:"name,omitempty"`
	Password string `json:"password" doc:"From 8 to 256 characters."`
}

// Add adds a member of staff.
func (s *Service) Add(ctx context.Context, p Person, grant Grant) (Member, error) {
	m, err := s.prepare(ctx, p, grant)
	if err != nil {
		return Member{}, err
	}
	return change(ctx, s, func(ctx context.Context, tx *db.Tx) (Member, error) { return insert(ctx, tx, m) })
}

func (s *Service) prepare(ctx context.Context, p Person, grant Grant) (Member, error) {
	email, err := account.ParseEmail(p.Email)
	if err = cmp.Or(err, fault.OptionalText("name", p.Name, maxName)); err != nil {
		return Member{}, err
	}
	hash, err := s.passwords.Hash(ctx, "password", p.Password)
	return Member{Email: email, Name: p.Name, Grant: grant, passwordHash: hash}, err
}

func insert(ctx context.Context, tx *db.Tx, m Member) (Member, error) {
	if err := cmp.Or(m.check(ctx, tx), checkRoom(ctx, tx, "staff", maxMembers, ErrTooManyMembers)); err != nil {
		return Member{}, err
	}
	m.ID, m.CreatedAt = ID(tx.NewID()), tx.Now()
	err := tx.Insert(ctx, "staff ("+memberColumns+")",
		m.ID, m.Email, m.Name, m.Role, m.Merchant, m.Disabled, m.CreatedAt, m.LoggedInAt, m.passwordHash, db.JSON(m.sessions))
	if errors.Is(err, db.ErrDuplicate) {
		return Member{}, account.ErrEmailTaken
	}
	return m, err
}

// Edit is a change to a member. What is absent stays as it is.
type Edit struct {
	Name     *string
	Grant    *Grant
	Disabled *bool
	Password *string
}

// Edit changes a member. A new password, like being disabled, ends their sessions.
func (s *Service) Edit(ctx context.Context, member ID, e Edit) (Member, error) {
	var hash string
	if e.Password != nil {
		var err error
		if hash, err = s.passwords.Hash(ctx, "password", *e.Password); err != nil {
			return Member{}, err
		}
	}
	return change(ctx, s, func(ctx context.Context, tx *db.Tx) (Member, error) {
		return update(ctx, tx, member, func(m *Member) error {
			operated := m.operates()
			m.Name, m.Grant, m.Disabled = *cmp.Or(e.Name, &m.Name), *cmp.Or(e.Grant, &m.Grant), *cmp.Or(e.Disabled, &m.Disabled)
			if m.passwordHash = cmp.Or(hash, m.passwordHash); hash != "" || m.Disabled {
				m.sessions = nil
			}
			if err := cmp.Or(fault.OptionalText("name", m.Name, maxName), m.check(ctx, tx)); err != nil || !operated || m.operates() {
				return err
			}
			others, err := db.Value[int](ctx, tx, `SELECT COUNT(*) FROM staff WHERE role = ? AND disabled = 0 AND id <> ?`, Operator, m.ID)
			if err == nil && others == 0 {
				return ErrLastOperator
			}
			return err
		})
	})
}

// update reads, edits and stores a member, inside a change.
func update(ctx context.Context, tx *db.Tx, member ID, edit func(*Member) error) (Member, error) {
	m, err := db.One(ctx, tx, (*Member).fields, selectMembers+`WHERE id = ?`, member)
	if err == nil {
		err = edit(&m)
	}
	if err != nil {
		return Member{}, err
	}
	return m, tx.Exec(ctx, `
		UPDATE staff SET name = ?, role = ?, merchant_id = ?, disabled = ?, logged_in_at = ?, password_hash = ?, sessions = ? WHERE id = ?`,
		m.Name, m.Role, m.Merchant, m.Disabled, m.LoggedInAt, m.passwordHash, db.JSON(m.sessions), m.ID)
}

// Member returns a member of staff, or the zero value.
func (s *Service) Member(member ID) Member {
	return *cmp.Or(s.current.Load().members[member], &Member{})
}

// Members lists the staff, newest first. text is part of an email or a name, and each of filter's fields may be empty.
func (s *Service) Members(text string, filter Grant, page db.Page) db.List[Member] {
	text = strings.ToLower(strings.TrimSpace(text))
	var found []Member
	for _, m := range s.current.Load().members {
		if int64(m.ID) < page.Before() && cmp.Or(filter.Role, m.Role) == m.Role && cmp.Or(filter.Merchant, m.Merchant) == m.Merchant &&
			(strings.Contains(m.Email, text) || strings.Contains(strings.ToLower(m.Name), text)) {
			found = append(found, *m)
		}
	}
	slices.SortFunc(found, func(a, b Member) int { return cmp.Compare(b.ID, a.ID) })
	return db.Cut(page, found, func(m Member) ID { return m.ID })
}
