package account

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"flashmall/internal/db"
	"flashmall/internal/id"
)

// Card is who a buyer is, as staff see it.
type Card struct {
	ID         id.Buyer  `json:"id"`
	Email      string    `json:"email,omitempty"`
	ExternalID string    `json:"external_id,omitempty"`
	Providers  []string  `json:"providers" doc:"The ways in which the buyer signs in."`
	CreatedAt  time.Time `json:"created_at"`
}

// Cards reads those of the buyers who exist, newest first.
func Cards(ctx context.Context, q db.Querier, buyers ...id.Buyer) ([]Card, error) {
	cards, err := db.All(ctx, q, func(c *Card) []any { c.Providers = []string{}; return []any{&c.ID, &c.CreatedAt} },
		`SELECT id, created_at FROM buyers WHERE id IN (?) ORDER BY id DESC`, db.In(buyers))
	if err != nil {
		return nil, fmt.Errorf("read buyers: %w", err)
	}
	byID := db.ByKey(cards, func(c Card) id.Buyer { return c.ID })
	return cards, db.Each(ctx, q, func(row db.Row) error {
		var who id.Buyer
		var provider, subject string
		if err := row.Scan(&who, &provider, &subject); err != nil || byID[who] == nil {
			return err
		}
		card := byID[who]
		switch card.Providers = append(card.Providers, provider); provider {
		case emailProvider:
			card.Email = subject
		case externalProvider:
			card.ExternalID = subject
		}
		return nil
	}, `SELECT buyer_id, provider, subject FROM identities`+q.UseIndex("identities_by_buyer")+`WHERE buyer_id IN (?)`, db.In(buyers))
}

// Search returns up to page.Fetch() buyers, newest first. Text is a buyer's id, the start of an email
// address or an external id, or a whole phone number in an address book; empty text matches all.
// among, unless nil, holds the only buyers to consider.
func Search(ctx context.Context, q db.Querier, text string, among []id.Buyer, page db.Page) ([]id.Buyer, error) {
	type source struct {
		column, from string
		args         []any
	}
	sources := []source{{"id", `buyers WHERE 1 = 1`, nil}}
	if text = strings.TrimSpace(text); text != "" {
		starting := func(provider, start string) source {
			// Adding 0 keeps the planner from walking every identity in the order of its buyer.
			return source{"buyer_id + 0", `identities WHERE provider = ? AND subject >= ? AND subject < ?`, []any{provider, start, start + string(utf8.MaxRune)}}
		}
		number, _ := id.Parse[int64](text) // Other text gives 0, which names nobody.
		sources = []source{
			{"id", `buyers WHERE id = ?`, []any{number}},
			starting(emailProvider, NormalEmail(text)),
			starting(externalProvider, text),
			{"buyer_id + 0", `addresses WHERE phone IN (?)`, []any{db.In(spellings(text))}},
		}
	}
	var found []id.Buyer
	for _, s := range sources {
		var where db.Where
		where.And(s.column+` < ?`, page.Before())
		where.AndIf(among != nil, s.column+` IN (?)`, db.In(among))
		some, err := db.Values[id.Buyer](ctx, q, `SELECT DISTINCT `+s.column+` FROM `+s.from+` AND`+where.String()+`ORDER BY 1 DESC LIMIT ?`,
			append(s.args, where.Args(page.Fetch())...)...)
		if err != nil {
			return nil, fmt.Errorf("search buyers: %w", err)
		}
		found = append(found, some...)
	}
	slices.Sort(found)
	found = slices.Compact(found)
	slices.Reverse(found)
	return found[:min(len(found), page.Fetch())], nil
}
