package shop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"flashmall/internal/catalog/picture"
	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/money"
)

// Profile is what an operator can change while the shop runs. Each flag holds until its field is set here.
type Profile struct {
	Name             string       `json:"name"`
	Logo             string       `json:"logo" doc:"The url of an uploaded picture, or empty."`
	ShippingFee      money.Amount `json:"shipping_fee" doc:"Of an ordinary order."`
	FreeShippingFrom money.Amount `json:"free_shipping_from" doc:"The fee is waived when the goods cost this much; 0 never does."`
}

// LogoOr is the URL of the logo in its smallest size, or else another.
func (p Profile) LogoOr(other string) string {
	return cmp.Or(picture.Sized(p.Logo, picture.Small), other)
}

// ProfileEdit is a change to the profile. What is absent stays as it is.
type ProfileEdit struct {
	Name             *string       `json:"name,omitempty"`
	Logo             *string       `json:"logo,omitempty"`
	ShippingFee      *money.Amount `json:"shipping_fee,omitempty"`
	FreeShippingFrom *money.Amount `json:"free_shipping_from,omitempty"`
}

// liveProfile is a node's copy of the profile.
type liveProfile struct {
	current atomic.Pointer[Profile]

	mu          sync.Mutex
	subscribers []func()
}

// Profile returns the profile. It does no I/O.
func (s *Shop) Profile() Profile { return *s.profile.current.Load() }

// OnProfileChanged has changed called when any node changes the profile. changed must not block.
func (s *Shop) OnProfileChanged(changed func()) {
	s.profile.mu.Lock()
	defer s.profile.mu.Unlock()
	s.profile.subscribers = append(s.profile.subscribers, changed)
}

func (s *Shop) openProfile(ctx context.Context) error {
	s.profile = &liveProfile{}
	s.Checkout.Shipping = func(goods money.Amount) money.Amount {
		p := s.Profile()
		if p.FreeShippingFrom > 0 && goods >= p.FreeShippingFrom {
			return 0
		}
		return p.ShippingFee
	}
	return s.RefreshProfile(ctx)
}

// RefreshProfile takes in what other nodes have changed. Call it a few times a second.
func (s *Shop) RefreshProfile(ctx context.Context) error {
	s.profile.mu.Lock()
	defer s.profile.mu.Unlock()
	p, err := db.One(ctx, s.DB, func(p *Profile) []any { return []any{&p.Name, &p.Logo, &p.ShippingFee, &p.FreeShippingFrom} }, `
		SELECT COALESCE(name, ?), COALESCE(logo, ''), COALESCE(shipping_fee, ?), COALESCE(free_shipping_from, ?) FROM shop_profile WHERE id = 1`,
		s.Settings.Name, s.Settings.Terms.ShippingFee, s.Settings.Terms.FreeShippingFrom)
	if err != nil {
		return fmt.Errorf("read the shop's profile: %w", err)
	}
	if old := s.profile.current.Swap(&p); old != nil && *old != p {
		for _, changed := range s.profile.subscribers {
			changed()
		}
	}
	return nil
}

// EditProfile changes the profile for every node.
func (s *Shop) EditProfile(ctx context.Context, e ProfileEdit) (Profile, error) {
	free := new(money.Amount(0))
	err := cmp.Or(
		fault.Text("name", *cmp.Or(e.Name, new("unchanged")), 100),
		fault.Range("shipping_fee", *cmp.Or(e.ShippingFee, free), 0, money.MaxPrice),
		fault.Range("free_shipping_from", *cmp.Or(e.FreeShippingFrom, free), 0, money.MaxPrice))
	if err == nil && e.Logo != nil && *e.Logo != "" {
		if _, err = s.Pictures.Read(ctx, *e.Logo); errors.Is(err, fault.ErrNotFound) {
			err = fault.Invalid("logo", "must be the url of an uploaded picture")
		}
	}
	if err != nil {
		return Profile{}, err
	}
	err = s.DB.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
		return tx.Exec(ctx, `
			UPDATE shop_profile SET name = COALESCE(?, name), logo = COALESCE(?, logo),
				shipping_fee = COALESCE(?, shipping_fee), free_shipping_from = COALESCE(?, free_shipping_from) WHERE id = 1`,
			e.Name, e.Logo, e.ShippingFee, e.FreeShippingFrom)
	})
	if err == nil {
		err = s.RefreshProfile(ctx)
	}
	return s.Profile(), err
}
