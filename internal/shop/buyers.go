package shop

import (
	"context"
	"time"

	"flashmall/internal/account"
	"flashmall/internal/db"
	"flashmall/internal/guard"
	"flashmall/internal/id"
	"flashmall/internal/reward"
)

// Buyer is a buyer as staff see them.
type Buyer struct {
	account.Card
	reward.Balance
	Block *BuyerBlock `json:"block,omitempty"`
}

// BuyerBlock is why a buyer is kept out, and until when.
type BuyerBlock struct {
	Reason    string    `json:"reason"`
	ExpiresAt time.Time `json:"expires_at"`
}

// BuyerFilter narrows a list of buyers. A zero field matches all.
type BuyerFilter struct {
	// Text is as for account.Search.
	Text    string
	Blocked bool
}

// Buyers lists buyers, newest first.
func (s *Shop) Buyers(ctx context.Context, f BuyerFilter, page db.Page) (db.List[Buyer], error) {
	found, err := s.findBuyers(ctx, f, page)
	if err != nil {
		return db.List[Buyer]{}, err
	}
	ids := db.Cut(page, found, func(who id.Buyer) id.Buyer { return who })
	buyers, err := s.readBuyers(ctx, ids.Items...)
	return db.List[Buyer]{Items: buyers, Next: ids.Next}, err
}

func (s *Shop) findBuyers(ctx context.Context, f BuyerFilter, page db.Page) (found []id.Buyer, err error) {
	if !f.Blocked {
		return account.Search(ctx, s.DB, f.Text, nil, page)
	}
	const chunk = 2048
	for before := page.Before(); len(found) < page.Fetch(); {
		blocked, err := s.Guard.Blocks.Buyers(ctx, before, chunk)
		if err != nil || len(blocked) == 0 {
			return found, err
		}
		some, err := account.Search(ctx, s.DB, f.Text, blocked, page)
		if err != nil {
			return nil, err
		}
		found, before = append(found, some...), int64(blocked[len(blocked)-1])
	}
	return found, nil
}

// Buyer reads one buyer.
func (s *Shop) Buyer(ctx context.Context, who id.Buyer) (Buyer, error) {
	return db.First(s.readBuyers(ctx, who))
}

func (s *Shop) readBuyers(ctx context.Context, ids ...id.Buyer) ([]Buyer, error) {
	cards, err := account.Cards(ctx, s.DB, ids...)
	if err != nil {
		return nil, err
	}
	balances, err := reward.Balances(ctx, s.DB, ids)
	if err != nil {
		return nil, err
	}
	blocks, err := s.Guard.Blocks.On(ctx, ids)
	return db.Keys(cards, func(card account.Card) Buyer {
		buyer := Buyer{Card: card, Balance: balances[card.ID]}
		if block := blocks[card.ID]; block != nil {
			buyer.Block = &BuyerBlock{Reason: block.Reason, ExpiresAt: block.ExpiresAt}
		}
		return buyer
	}), err
}

// BlockBuyer keeps a buyer out for some seconds.
func (s *Shop) BlockBuyer(ctx context.Context, who id.Buyer, reason string, seconds int64) (Buyer, error) {
	if _, err := s.Buyer(ctx, who); err != nil {
		return Buyer{}, err
	}
	if _, err := s.Guard.Blocks.Add(ctx, guard.Block{Buyer: who, Reason: reason}, seconds); err != nil {
		return Buyer{}, err
	}
	return s.Buyer(ctx, who)
}

// UnblockBuyer lifts every block on a buyer.
func (s *Shop) UnblockBuyer(ctx context.Context, who id.Buyer) (Buyer, error) {
	if err := s.Guard.Blocks.LiftBuyer(ctx, who); err != nil {
		return Buyer{}, err
	}
	return s.Buyer(ctx, who)
}
