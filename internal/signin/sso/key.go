package sso

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/go-jose/go-jose/v4"
	"github.com/zitadel/oidc/v3/pkg/crypto"
	"github.com/zitadel/oidc/v3/pkg/oidc"

	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/sign"
)

// The types of the tokens that are signed. They differ so that neither passes for the other.
const (
	idTokenType     jose.ContentType = "JWT"
	logoutTokenType jose.ContentType = "logout+jwt"
)

// keyring has the one key with which every node signs. It is made on first use, and is
// kept in SQL under the shop's secret: a dump reveals nothing, and a new secret makes a new key.
type keyring struct {
	db     *db.DB
	secret sign.Secret

	mu     sync.Mutex
	loaded *jose.JSONWebKey
}

func (k *keyring) key(ctx context.Context) (*jose.JSONWebKey, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.loaded == nil {
		name := hex.EncodeToString(k.secret.Derive("sso key name")[:16])
		private, err := k.load(ctx, name)
		if err != nil {
			return nil, fmt.Errorf("load the signing key: %w", err)
		}
		k.loaded = &jose.JSONWebKey{Key: private, KeyID: hashOf(private.N.String())[:16], Algorithm: string(jose.RS256), Use: oidc.KeyUseSignature}
	}
	return k.loaded, nil
}

func (k *keyring) load(ctx context.Context, name string) (*rsa.PrivateKey, error) {
	block, _ := aes.NewCipher(k.secret.Derive("sso key wrap")) // The key has 32 bytes.
	wrap, err := cipher.NewGCMWithRandomNonce(block)
	if err != nil {
		return nil, err
	}
	read := func() ([]byte, error) {
		return db.One(ctx, k.db, func(sealed *[]byte) []any { return []any{db.JSON(sealed)} }, `SELECT sealed FROM sso_keys WHERE name = ?`, name)
	}
	sealed, err := read()
	if errors.Is(err, fault.ErrNotFound) {
		if err = k.create(ctx, name, wrap); err == nil {
			sealed, err = read()
		}
	}
	if err != nil {
		return nil, err
	}
	plain, err := wrap.Open(nil, nil, sealed, nil)
	if err != nil {
		return nil, err
	}
	return x509.ParsePKCS1PrivateKey(plain)
}

// create stores a new key, unless another node has just done so.
func (k *keyring) create(ctx context.Context, name string, wrap cipher.AEAD) error {
	private, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return err
	}
	sealed := wrap.Seal(nil, nil, x509.MarshalPKCS1PrivateKey(private), nil)
	return k.db.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
		return tx.Upsert(ctx, "sso_keys (name, sealed)", "name = name", name, db.JSON(sealed))
	})
}

func (k *keyring) sign(ctx context.Context, kind jose.ContentType, claims any) (string, error) {
	key, err := k.key(ctx)
	if err != nil {
		return "", err
	}
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.RS256, Key: key}, new(jose.SignerOptions).WithType(kind))
	if err != nil {
		return "", err
	}
	return crypto.Sign(claims, signer)
}

// readHint returns the claims of an ID token that the shop signed, however long ago.
func (k *keyring) readHint(ctx context.Context, token string) (*oidc.IDTokenClaims, error) {
	key, err := k.key(ctx)
	if err != nil {
		return nil, err
	}
	var claims oidc.IDTokenClaims
	if signed, err := jose.ParseSignedCompact(token, []jose.SignatureAlgorithm{jose.RS256}); err == nil {
		payload, err := signed.Verify(key.Public())
		if err == nil && signed.Signatures[0].Protected.ExtraHeaders[jose.HeaderType] == string(idTokenType) {
			return &claims, json.Unmarshal(payload, &claims)
		}
	}
	return nil, oidc.ErrInvalidRequest().WithDescription("id_token_hint is not an ID token from this shop")
}
