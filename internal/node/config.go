package node

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"
	"unicode/utf8"

	"flashmall/internal/payment"
	"flashmall/internal/shop"
)

// Config is all that a node is told. Each tagged field is a flag of "flashmall serve".
type Config struct {
	Listen        string `default:"127.0.0.1:8080" placeholder:"HOST:PORT" help:"Where to listen (default: ${default})."`
	MetricsListen string `placeholder:"HOST:PORT" help:"Also serve /metrics and /debug/pprof here, with no authentication. Keep it private."`
	Store
	Redis  string `placeholder:"URL" help:"Queue claims and share caches in Redis or Valkey: redis://HOST:PORT. Needs --database and --secret."`
	Secret string `help:"Signs tokens (32 characters or more). By default, one is generated into the data folder."`
	shop.Settings

	Log *slog.Logger `kong:"-"`
	// Now is the clock; nil means time.Now.
	Now func() time.Time `kong:"-"`
}

// complete fills in the defaults that depend on other settings, and checks them all.
func (c *Config) complete() error {
	if c.Demo && c.Data == "" {
		c.Data = "demo-data"
	}
	if c.Demo && !slices.Contains(c.Payments, payment.SandboxName) {
		c.Payments = append(slices.Clone(c.Payments), payment.SandboxName)
	}
	switch {
	case c.Role != shop.RoleAll && c.Database == "":
		return errors.New("--role splits the work between nodes, which needs --database")
	case c.Redis != "" && (c.Database == "" || c.Secret == ""):
		return errors.New("--redis makes this a node of a cluster, which also needs --database and --secret")
	case c.Secret != "" && utf8.RuneCountInString(c.Secret) < shop.MinKeyLength:
		return fmt.Errorf("--secret must be at least %d characters", shop.MinKeyLength)
	case c.Secret != "" && c.Secret == c.AdminKey:
		return errors.New("--secret and --admin-key must differ: the key is sent with requests, and the secret must never be")
	}
	return c.Check()
}
