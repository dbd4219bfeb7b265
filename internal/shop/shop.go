// Package shop puts the capabilities together. The API, the pages and the
// sweeps all act through one Shop.
package shop

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"

	"flashmall/internal/account"
	"flashmall/internal/bulk"
	"flashmall/internal/cache"
	"flashmall/internal/cart"
	"flashmall/internal/catalog"
	"flashmall/internal/catalog/picture"
	"flashmall/internal/checkout"
	"flashmall/internal/db"
	"flashmall/internal/event"
	"flashmall/internal/guard"
	"flashmall/internal/kv"
	"flashmall/internal/live"
	"flashmall/internal/mail"
	"flashmall/internal/order"
	"flashmall/internal/outbox"
	"flashmall/internal/payment"
	"flashmall/internal/rush"
	"flashmall/internal/search"
	"flashmall/internal/sign"
	"flashmall/internal/signin/social"
	"flashmall/internal/signin/sso"
	"flashmall/internal/staff"
)

// Stores are where a shop keeps things. They stay their opener's to close.
type Stores struct {
	DB *db.DB
	// Redis is nil outside a cluster.
	Redis *kv.Store
	// Folder is the data folder, or empty on a node that has none.
	Folder string
}

// Shop is one node's view of the shop.
type Shop struct {
	Stores
	Settings Settings
	Secret   sign.Secret
	Log      *slog.Logger
	Metrics  *prometheus.Registry

	Caches   *cache.Hub
	Accounts *account.Service
	Staff    *staff.Service
	Social   *social.Service
	SSO      *sso.Provider
	Catalog  *catalog.Catalog
	Pictures *picture.Album
	Search   *search.Service
	Checkout *checkout.Service
	Bulk     *bulk.Service
	Guard    *guard.Guard
	Rush     *rush.Rush
	Live     *live.Monitor
	Outbox   *outbox.Relay
	Events   *event.Service
	// Mail is nil unless a mail server is set.
	Mail *mail.Sender
	// Sandbox is nil unless sandbox payments are enabled.
	Sandbox *payment.Sandbox

	records     records
	hot         hotKeys
	profile     *liveProfile
	operatorKey [sha256.Size]byte
}

// Open starts a shop.
func Open(ctx context.Context, settings Settings, stores Stores, secret sign.Secret, log *slog.Logger) (*Shop, error) {
	database := stores.DB
	s := &Shop{
		Stores: stores, Settings: settings, Secret: secret, Log: log, Metrics: prometheus.NewRegistry(),
		Outbox: outbox.NewRelay(database), records: newRecords(), operatorKey: sha256.Sum256([]byte(settings.AdminKey)),
	}
	s.Metrics.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))

	providers, err := s.openProviders()
	if err != nil {
		return nil, err
	}
	if s.Mail, err = mail.NewSender(settings.SMTP); err != nil {
		return nil, err
	}
	if s.Caches, err = cache.Open(ctx, database, stores.Redis, settings.HotKeyRate); err != nil {
		return nil, err
	}
	if err := s.openCatalog(ctx); err != nil {
		return nil, err
	}
	if s.Guard, err = guard.Open(ctx, settings.Guard, database, stores.Redis, secret); err != nil {
		return nil, err
	}
	if s.Accounts, err = account.Open(ctx, database, secret, s.Guard.Load.Rushing); err != nil {
		return nil, err
	}
	if s.Staff, err = staff.Open(ctx, database, secret, s.Guard.Load.Rushing); err != nil {
		return nil, err
	}
	if err := s.openEvents(ctx); err != nil {
		return nil, err
	}
	if err := s.openSignIn(); err != nil {
		return nil, err
	}
	s.Rush = rush.Start(ctx, rush.Options{
		DB: database, Redis: stores.Redis, Secret: secret, Log: log, Metrics: s.Metrics, WritesStreams: settings.Role.Does(RoleWorker),
		Rules: &settings.Hoarding, BatchSize: settings.ClaimBatch, QueueSize: settings.ClaimQueue, BacklogSize: settings.ClaimBacklog,
	})

	s.watchHotKeys()
	s.watchSales()
	s.Checkout = &checkout.Service{
		DB: database, Catalog: s.Catalog, Providers: providers, Log: log, OffersChanged: s.Rush.Changed, Rules: &settings.Hoarding,
		Terms: settings.Terms, Carts: cart.NewStore(database, s.Caches, secret), Tokens: secret.Key("checkout"),
	}
	s.Checkout.Start()
	s.Bulk = bulk.New(s.Checkout, settings.Timezone.Location)
	if err := s.openProfile(ctx); err != nil {
		return nil, err
	}
	order.Became(order.Paid).Handle(s.Outbox, checkout.CountSales)
	order.RefundApproved.Handle(s.Outbox, checkout.UncountSales)
	return s, nil
}

// Close finishes the claims that were accepted.
func (s *Shop) Close() {
	s.Checkout.Close()
	s.Rush.Close()
	s.Events.Close()
	s.stopWatching()
}

// Now reads the shop's clock.
func (s *Shop) Now() time.Time { return s.DB.Now() }

// Ready reports why the node cannot take orders, or nil.
func (s *Shop) Ready(ctx context.Context) error {
	// With SQL down, claims still queue in Redis.
	if s.Redis != nil && s.Settings.Role.Does(RoleSale) && s.Redis.Ping(ctx) == nil {
		return nil
	}
	return s.DB.Ping(ctx)
}

// PaymentProviders names the enabled providers.
func (s *Shop) PaymentProviders() []string {
	return append([]string{}, slices.Sorted(maps.Keys(s.Checkout.Providers))...)
}

// IsOperatorKey reports whether token is the operator's key. With no key set, nothing is.
func (s *Shop) IsOperatorKey(token []byte) bool {
	sum := sha256.Sum256(token)
	return s.Settings.AdminKey != "" && subtle.ConstantTimeCompare(sum[:], s.operatorKey[:]) == 1
}

// SweepEnded closes some of the offers whose sale is over, and reports whether there may be more.
func (s *Shop) SweepEnded(ctx context.Context) (bool, error) {
	offers, more, err := s.Rush.Closable(ctx)
	if err != nil || len(offers) == 0 {
		return false, err
	}
	return more, s.Checkout.CloseOffers(ctx, offers)
}
