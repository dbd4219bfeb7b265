package staff

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/fault"
)

const (
	maxKeys = 10_000
	// keyPrefix lets a scanner of leaked secrets know a key.
	keyPrefix = "fmk_"
)

// ErrTooManyKeys refuses one more key.
var ErrTooManyKeys = fault.Conflict("too_many_keys", "there are 10,000 API keys; revoke some")

// Key is an API key, without its secret.
type Key struct {
	ID   ID     `json:"id"`
	Name string `json:"name"`
	Grant
	Hint      string    `json:"hint" doc:"How the key begins."`
	CreatedBy string    `json:"created_by"`
	CreatedAt time.Time `json:"created_at"`

	digest string
}

const (
	keyColumns = "id, name, role, merchant_id, hint, created_by, created_at, digest"
	selectKeys = `SELECT ` + keyColumns + ` FROM api_keys `
)

func (k *Key) fields() []any {
	return []any{&k.ID, &k.Name, &k.Role, &k.Merchant, &k.Hint, &k.CreatedBy, &k.CreatedAt, &k.digest}
}

// NewKey is a key that has just been made.
type NewKey struct {
	Key
	Secret string `json:"key" doc:"The bearer token. It is shown this once."`
}

func digestOf(secret []byte) string {
	sum := sha256.Sum256(secret)
	return hex.EncodeToString(sum[:])
}

// AddKey makes an API key.
func (s *Service) AddKey(ctx context.Context, by *Actor, name string, grant Grant) (NewKey, error) {
	secret := keyPrefix + rand.Text() + rand.Text()
	return change(ctx, s, func(ctx context.Context, tx *db.Tx) (NewKey, error) {
		err := cmp.Or(fault.Text("name", name, maxName), grant.check(ctx, tx), checkRoom(ctx, tx, "api_keys", maxKeys, ErrTooManyKeys))
		if err != nil {
			return NewKey{}, err
		}
		k := Key{ID: ID(tx.NewID()), Name: name, Grant: grant, Hint: secret[:len(keyPrefix)+4], CreatedBy: by.Name, CreatedAt: tx.Now()}
		return NewKey{Key: k, Secret: secret}, tx.Insert(ctx, "api_keys ("+keyColumns+")",
			k.ID, k.Name, k.Role, k.Merchant, k.Hint, k.CreatedBy, k.CreatedAt, digestOf([]byte(secret)))
	})
}

// RevokeKey kills an API key.
func (s *Service) RevokeKey(ctx context.Context, key ID) error {
	_, err := change(ctx, s, func(ctx context.Context, tx *db.Tx) (struct{}, error) {
		return struct{}{}, tx.UpdateOne(ctx, `DELETE FROM api_keys WHERE id = ?`, key)
	})
	return err
}

// Keys lists the API keys, newest first.
func (s *Service) Keys(ctx context.Context, page db.Page) (db.List[Key], error) {
	keys, err := db.All(ctx, s.db, (*Key).fields, selectKeys+`WHERE id < ? ORDER BY id DESC LIMIT ?`, page.Before(), page.Fetch())
	return db.Cut(page, keys, func(k Key) ID { return k.ID }), err
}

// CheckKey returns whose API key this is, or nil. It does no I/O.
func (s *Service) CheckKey(secret []byte) *Actor {
	if !bytes.HasPrefix(secret, []byte(keyPrefix)) {
		return nil
	}
	k := s.current.Load().keys[digestOf(secret)]
	if k == nil {
		return nil
	}
	return &Actor{ID: k.ID, Kind: KindKey, Name: k.Name, Grant: k.Grant}
}
