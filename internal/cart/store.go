package cart

import (
	"context"
	"errors"
	"fmt"
	"time"

	"flashmall/internal/cache"
	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/id"
	"flashmall/internal/sign"
)

// Store keeps carts in SQL, and reads them through the cache.
type Store struct {
	db     *db.DB
	guests *sign.Key
	cached *cache.Cache[id.Cart, Cart]
}

// NewStore returns a store whose guest tokens every node with the secret accepts.
func NewStore(database *db.DB, caches *cache.Hub, secret sign.Secret) *Store {
	load := func(ctx context.Context, ids []id.Cart) (carts map[id.Cart]Cart, err error) {
		carts = map[id.Cart]Cart{}
		for _, cart := range ids {
			if carts[cart], err = read(ctx, database, cart, ""); err != nil {
				return nil, err
			}
		}
		return carts, nil
	}
	cached := cache.New(caches, "carts", cache.Options{Levels: cache.Nearest, Size: 20_000}, load)
	return &Store{db: database, guests: secret.Key("guest cart"), cached: cached}
}

// GuestToken is what a guest shows to reach their cart.
func (s *Store) GuestToken(guest id.Cart) string { return s.guests.Seal(int64(guest)) }

// Guest returns the cart that a token stands for, or 0.
func (s *Store) Guest(token string) id.Cart {
	var fields [1]int64
	if !s.guests.Open([]byte(token), fields[:]) {
		return 0
	}
	return id.Cart(fields[0])
}

// Get reads a cart, whose lines the caller must not change. One that does not exist is empty.
func (s *Store) Get(ctx context.Context, owner Owner) (Cart, error) {
	if owner.cart() == 0 {
		return Cart{}, nil
	}
	c, err := s.cached.Get(ctx, owner.cart())
	c.ID = owner.cart()
	return c.at(s.db.Now()), err
}

func read(ctx context.Context, q db.Querier, cart id.Cart, lock string) (Cart, error) {
	c, err := db.One(ctx, q, func(c *Cart) []any { return []any{db.JSON(&c.Lines), &c.Order, &c.ExpiresAt} },
		`SELECT content, order_id, expires_at FROM carts WHERE id = ?`+lock, cart)
	if err != nil && !errors.Is(err, fault.ErrNotFound) {
		return Cart{}, fmt.Errorf("read cart %s: %w", cart, err)
	}
	c.ID = cart
	return c, nil
}

// at empties a cart that has expired, whether or not it has been pruned yet.
func (c Cart) at(now time.Time) Cart {
	if !c.ExpiresAt.IsZero() && !now.Before(c.ExpiresAt) {
		c.Lines = nil
	}
	return c
}

// Lock reads a cart and keeps it unchanged until the commit. It cannot lock one that was never saved.
func Lock(ctx context.Context, tx *db.Tx, owner Owner) (Cart, error) {
	c, err := read(ctx, tx, owner.cart(), tx.ForUpdate())
	return c.at(tx.Now()), err
}

// open is Lock that first makes the row, so that two first changes take turns too.
func open(ctx context.Context, tx *db.Tx, owner Owner) (Cart, error) {
	if err := tx.Upsert(ctx, "carts (id, content, order_id)", "id = id", owner.cart(), "[]", 0); err != nil {
		return Cart{}, fmt.Errorf("open cart %s: %w", owner.cart(), err)
	}
	return Lock(ctx, tx, owner)
}

// Save stores a locked cart. A guest's goes once it is empty.
func (s *Store) Save(ctx context.Context, tx *db.Tx, c Cart) (err error) {
	if len(c.Lines) == 0 && !c.ExpiresAt.IsZero() {
		err = tx.Exec(ctx, `DELETE FROM carts WHERE id = ?`, c.ID)
	} else {
		err = tx.Exec(ctx, `UPDATE carts SET content = ?, order_id = ?, expires_at = ? WHERE id = ?`, db.JSON(c.Lines), c.Order, c.ExpiresAt, c.ID)
	}
	if err != nil {
		return fmt.Errorf("save cart %s: %w", c.ID, err)
	}
	return s.cached.Invalidate(ctx, tx, c.ID)
}

// Change edits a cart and returns it. A guest with no cart gets a new one.
func (s *Store) Change(ctx context.Context, owner Owner, edit func(*Cart) error) (Cart, error) {
	return db.Writing(ctx, s.db, func(ctx context.Context, tx *db.Tx) (Cart, error) {
		owner := owner
		if owner.cart() == 0 {
			owner.Guest = id.Cart(tx.NewID())
		}
		c, err := open(ctx, tx, owner)
		if err != nil {
			return Cart{}, err
		}
		if err := edit(&c); err != nil {
			return Cart{}, err
		}
		if c.Order = 0; owner.Buyer == 0 {
			c.ExpiresAt = tx.Now().Add(GuestLife)
		}
		return c, s.Save(ctx, tx, c)
	})
}

// Merge moves a guest's lines into a buyer's cart, exactly once however often
// it is asked. It reports whether the guest's cart is gone: lines for which
// the buyer has no room stay in it.
func (s *Store) Merge(ctx context.Context, guest id.Cart, buyer id.Buyer) (bool, error) {
	return db.Writing(ctx, s.db, func(ctx context.Context, tx *db.Tx) (bool, error) {
		// A guest's cart is always locked before a buyer's.
		from, err := Lock(ctx, tx, Owner{Guest: guest})
		if err != nil || len(from.Lines) == 0 {
			return true, err
		}
		into, err := open(ctx, tx, Owner{Buyer: buyer})
		if err != nil {
			return false, err
		}
		into.absorb(&from)
		if err := s.Save(ctx, tx, from); err != nil {
			return false, err
		}
		return len(from.Lines) == 0, s.Save(ctx, tx, into)
	})
}

// Prune deletes some expired guest carts, and reports whether there may be more.
func (s *Store) Prune(ctx context.Context) (bool, error) {
	return s.db.Prune(ctx, "carts", "expires_at", s.db.Now())
}
