package staff

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/id"
)

// changeLife is how long the change log keeps an entry.
const changeLife = 2 * 365 * 24 * time.Hour

// ChangeID identifies an entry of the change log.
type ChangeID = id.ID[struct{ change struct{} }]

// Change is one request to change something. It is written before the request
// is acted on, so not even a crash leaves a change that nobody made.
type Change struct {
	ID      ChangeID       `json:"id"`
	MadeAt  time.Time      `json:"made_at"`
	Actor   Actor          `json:"actor"`
	Address string         `json:"address"`
	Area    string         `json:"area" doc:"The first step of the path, such as orders."`
	Route   string         `json:"route"`
	Summary string         `json:"summary"`
	Target  string         `json:"target" doc:"The id in the path, or else of what was created."`
	Status  int            `json:"status" doc:"The reply's. Zero means that the outcome was never recorded."`
	Details map[string]any `json:"details" doc:"What was sent, shortened and without secrets. Empty when it was refused."`
}

const changeColumns = "id, made_at, actor_id, actor_kind, actor_name, actor_role, address, area, route, summary, target, status, details"

func (c *Change) fields() []any {
	return []any{
		&c.ID, &c.MadeAt, &c.Actor.ID, &c.Actor.Kind, &c.Actor.Name, &c.Actor.Role,
		&c.Address, &c.Area, &c.Route, &c.Summary, &c.Target, &c.Status, db.JSON(&c.Details),
	}
}

// Record adds an entry to the change log, and fills in its id and time.
func (s *Service) Record(ctx context.Context, c *Change) error {
	c.Details = scrubDetails(c.Details)
	err := s.db.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
		c.ID, c.MadeAt = ChangeID(tx.NewID()), tx.Now()
		return tx.Insert(ctx, "changes ("+changeColumns+")", c.ID, c.MadeAt, c.Actor.ID, c.Actor.Kind, c.Actor.Name, c.Actor.Role,
			c.Address, c.Area, c.Route, c.Summary, c.Target, c.Status, db.JSON(c.Details))
	})
	if err != nil {
		return fmt.Errorf("log a change: %w", err)
	}
	return nil
}

// Conclude stores the status and the target of a recorded entry.
func (s *Service) Conclude(ctx context.Context, c *Change) error {
	// What was refused may have a secret under a misspelt name.
	if c.Status >= http.StatusBadRequest && c.Status < http.StatusInternalServerError {
		clear(c.Details)
	}
	return s.db.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
		return tx.Exec(ctx, `UPDATE changes SET status = ?, target = ?, details = ? WHERE id = ?`, c.Status, c.Target, db.JSON(c.Details), c.ID)
	})
}

// ChangeFilter narrows the change log. Each field may be empty.
type ChangeFilter struct {
	Actor        ID
	Area, Target string
}

// Changes lists the change log, newest first.
func (s *Service) Changes(ctx context.Context, f ChangeFilter, page db.Page) (db.List[Change], error) {
	where, args := `id < ?`, []any{page.Before()}
	if f.Actor != 0 {
		where, args = where+` AND actor_id = ?`, append(args, f.Actor)
	}
	if f.Area != "" {
		where, args = where+` AND area = ?`, append(args, f.Area)
	}
	if f.Target != "" {
		where, args = where+` AND target = ?`, append(args, f.Target)
	}
	changes, err := db.All(ctx, s.db, (*Change).fields,
		`SELECT `+changeColumns+` FROM changes WHERE `+where+` ORDER BY id DESC LIMIT ?`, append(args, page.Fetch())...)
	return db.Cut(page, changes, func(c Change) ChangeID { return c.ID }), err
}

// PruneChanges deletes some entries that are too old, and reports whether there may be more.
func (s *Service) PruneChanges(ctx context.Context) (bool, error) {
	return s.db.Prune(ctx, "changes", "made_at", s.db.Now().Add(-changeLife))
}
