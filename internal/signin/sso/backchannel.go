package sso

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/zitadel/oidc/v3/pkg/oidc"

	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/signin"
)

const (
	noticeChunk = 64
	// A site is tried again after firstRetry, and then after twice as long each time: for about a day in all.
	firstRetry, maxAttempts = 2 * signin.Patience, 13
	logoutTokenLife         = 2 * time.Minute
)

// Reach is where the shop may post. Staff choose a site's URL, and must not thereby get into the shop's own network.
type Reach interface {
	http.RoundTripper
	CheckURL(string) error
}

// TellSites posts a logout token for some of the logins that have ended, and reports whether there may be more.
func (p *Provider) TellSites(ctx context.Context) (bool, error) {
	// A node with no issuer would sign tokens that no site takes.
	if p.issuer == "" {
		return false, nil
	}
	// First tries go first, so that a dead site's backlog does not hold up the others.
	due, err := db.Values[int64](ctx, p.db, `SELECT id FROM sso_logins WHERE due_at <= ? ORDER BY attempts, due_at LIMIT ?`, p.db.Now(), noticeChunk)
	if err != nil || len(due) == 0 {
		return false, err
	}
	taken, err := db.Writing(ctx, p.db, func(ctx context.Context, tx *db.Tx) ([]login, error) { return take(ctx, tx, due) })
	if err != nil {
		return false, fmt.Errorf("take the logins that ended: %w", err)
	}

	done := make([]int64, len(taken))
	var telling sync.WaitGroup
	for i, ended := range taken {
		telling.Go(func() {
			err, last := p.tell(ctx, ended), ended.attempts+1 >= maxAttempts
			if err != nil {
				p.log.WarnContext(ctx, "a site was not told of a logout", "client", ended.client, "giving_up", last, "error", err)
			}
			if err == nil || last {
				done[i] = ended.id
			}
		})
	}
	telling.Wait()
	return len(taken) == noticeChunk, p.db.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
		return tx.Exec(ctx, `DELETE FROM sso_logins WHERE id IN (?)`, db.In(done))
	})
}

// take sets the next try of the logins that are still due, so that no other node tells them now and a crash loses none.
func take(ctx context.Context, tx *db.Tx, due []int64) ([]login, error) {
	taken, err := db.All(ctx, tx, (*login).fields, selectLogins+` WHERE id IN (?) AND due_at <= ?`+tx.SkipLocked(), db.In(due), tx.Now())
	if err != nil {
		return nil, err
	}
	var values []any
	for _, l := range taken {
		values = append(values, 0, l.attempts+1, tx.Now().Add(firstRetry<<min(l.attempts, maxAttempts)), l.id)
	}
	return taken, tx.Overwrite(ctx, "sso_logins", []string{"ends_unix", "attempts", "due_at"}, values...)
}

func (p *Provider) tell(ctx context.Context, ended login) error {
	client, err := readClient(ctx, p.db, ended.client)
	if errors.Is(err, fault.ErrNotFound) {
		return nil
	}
	if err != nil || client.BackchannelURL == "" {
		return err
	}
	now := p.db.Now()
	claims := oidc.NewLogoutTokenClaims(p.issuer, ended.Buyer.String(), oidc.Audience{client.ID.String()},
		now.Add(logoutTokenLife), rand.Text(), p.sids.Seal(ended.id), 0)
	claims.IssuedAt = oidc.FromTime(now)
	token, err := p.keys.sign(ctx, logoutTokenType, claims)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, client.BackchannelURL, strings.NewReader(url.Values{"logout_token": {token}}.Encode()))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := signin.Client(p.reach).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusNoContent {
		return fmt.Errorf("it answered %s", response.Status)
	}
	return nil
}
