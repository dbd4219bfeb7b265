// Package social lets buyers log in with Weibo, GitHub and OpenID Connect providers.
//
// A trip to a provider writes nothing. The browser keeps one signed secret, from
// which the state, the nonce and the PKCE verifier derive, so any node can finish
// the trip, and only in the browser that began it.
package social

import (
	"context"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"log/slog"
	"math/rand/v2"
	"net/url"
	"slices"
	"time"

	"golang.org/x/oauth2"

	"flashmall/internal/account"
	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/sign"
	"flashmall/internal/signin"
)

const (
	// TripLife is how long a buyer may stay at a provider.
	TripLife = 15 * time.Minute
	// maxCalls is how many logins may wait for one provider, so that a slow one cannot fill the node.
	maxCalls = 256
)

// The ways in which a trip fails.
var (
	ErrTripExpired = fault.Forbidden("signin_expired", "this login was not begun in this browser, or took too long; start again")
	ErrDeclined    = fault.Forbidden("signin_declined", "the provider did not let the buyer in")
	ErrProvider    = &fault.Error{Kind: fault.KindBusy, Code: "provider_failed", Message: "the provider did not answer properly", RetryAfter: retryAfter}
)

// Provider is one place to log in at.
type Provider struct {
	// Name is in its URLs, and Label is on its button.
	Name, Label string

	// key is the provider of its identities, and home is its URL.
	key, home string
	client    oauth2.Config
	dialect   dialect
	trips     *sign.Key
	calls     chan struct{}
}

// CallbackURL is what the provider must have on record for the shop.
func (p *Provider) CallbackURL() string { return p.client.RedirectURL }

// dialect is what differs between providers.
type dialect interface {
	// terms says where and how to ask.
	terms(ctx context.Context) (terms, error)
	// identify says whose token this is. It leaves the provider out.
	identify(ctx context.Context, token *oauth2.Token, nonce string) (account.Identity, error)
}

type terms struct {
	endpoint    oauth2.Endpoint
	scopes      []string
	pkce, nonce bool
}

// Service sends buyers to providers, and takes them back.
type Service struct {
	Providers []*Provider

	db       *db.DB
	accounts *account.Service
	log      *slog.Logger
}

// New calls no provider, so none that is down can keep a node from starting. origin is the shop's public URL.
func New(settings Settings, origin string, database *db.DB, accounts *account.Service, secret sign.Secret, log *slog.Logger) (*Service, error) {
	providers, err := settings.providers()
	if err == nil && len(providers) > 0 && origin == "" {
		err = errors.New("signing in with a provider needs --public-url, to which it sends buyers back")
	}
	for _, p := range providers {
		// With a URL and a key for each, one provider's answer is never taken for another's.
		p.client.RedirectURL, p.trips = origin+"/auth/"+p.Name+"/callback", secret.Key("trip to "+p.key)
		p.calls = make(chan struct{}, maxCalls)
	}
	return &Service{Providers: providers, db: database, accounts: accounts, log: log}, err
}

func (s *Service) provider(name string) (*Provider, error) {
	at := slices.IndexFunc(s.Providers, func(p *Provider) bool { return p.Name == name })
	if at < 0 {
		return nil, fault.ErrNotFound.Saying("there is no such provider")
	}
	return s.Providers[at], nil
}

// Trip is a visit to a provider. Only the browser that makes it may know it.
type Trip string

func (t Trip) derive(purpose string) string {
	return base64.RawURLEncoding.EncodeToString(sign.Secret(t).Derive(purpose))
}

// Begin returns a trip, and where to send the browser. With a session it
// links the provider to that account, and with the zero Session it logs in.
func (s *Service) Begin(ctx context.Context, name string, linkTo account.Session) (trip Trip, address string, err error) {
	p, err := s.provider(name)
	if err == nil && linkTo.Buyer != 0 {
		err = linkTo.Fresh(s.db.Now())
	}
	if err != nil {
		return "", "", err
	}
	// The random number only tells trips apart; the signature is what cannot be guessed.
	trip = Trip(p.trips.Seal(rand.Int64(), s.db.Now().Add(TripLife).Unix(), int64(linkTo.Buyer), linkTo.Number))
	err = s.call(ctx, p, func(_ context.Context, client oauth2.Config, t terms) error {
		var options []oauth2.AuthCodeOption
		if t.pkce {
			options = append(options, oauth2.S256ChallengeOption(trip.derive("verifier")))
		}
		if t.nonce {
			options = append(options, oauth2.SetAuthURLParam("nonce", trip.derive("nonce")))
		}
		address = client.AuthCodeURL(trip.derive("state"), options...)
		return nil
	})
	return trip, address, err
}

// Finish takes a provider's answer, in a browser whose session may be zero. A trip to link returns no login.
func (s *Service) Finish(ctx context.Context, name string, trip Trip, answer url.Values, session account.Session) (account.Login, error) {
	p, err := s.provider(name)
	if err != nil {
		return account.Login{}, err
	}
	var fields [4]int64
	opened := p.trips.Open([]byte(trip), fields[:])
	expires, buyer, number := fields[1], fields[2], fields[3]
	switch {
	case !opened, s.db.Now().Unix() >= expires,
		subtle.ConstantTimeCompare([]byte(answer.Get("state")), []byte(trip.derive("state"))) != 1,
		buyer != 0 && (buyer != int64(session.Buyer) || number != session.Number):
		return account.Login{}, ErrTripExpired
	case answer.Get("code") == "":
		return account.Login{}, ErrDeclined
	}

	var person account.Identity
	err = s.call(ctx, p, func(ctx context.Context, client oauth2.Config, t terms) error {
		var options []oauth2.AuthCodeOption
		if t.pkce {
			options = append(options, oauth2.VerifierOption(trip.derive("verifier")))
		}
		token, err := client.Exchange(ctx, answer.Get("code"), options...)
		if err == nil {
			person, err = p.dialect.identify(ctx, token, trip.derive("nonce"))
		}
		return err
	})
	if err != nil {
		return account.Login{}, err
	}
	person.Provider = p.key
	if buyer != 0 {
		return account.Login{}, s.accounts.Link(ctx, session, person)
	}
	return s.accounts.LogInAs(ctx, person)
}

// call does work that may wait for a provider. Why it failed is for the operator alone.
func (s *Service) call(ctx context.Context, p *Provider, work func(context.Context, oauth2.Config, terms) error) error {
	select {
	case p.calls <- struct{}{}:
		defer func() { <-p.calls }()
	default:
		return fault.ErrBusy
	}
	ctx, cancel := context.WithTimeout(context.WithValue(ctx, oauth2.HTTPClient, signin.Client(transport{})), 2*signin.Patience)
	defer cancel()
	t, err := p.dialect.terms(ctx)
	if err == nil {
		client := p.client
		client.Endpoint, client.Scopes = t.endpoint, t.scopes
		err = work(ctx, client, t)
	}
	if err != nil {
		s.log.WarnContext(ctx, "a sign-in provider failed", "provider", p.Name, "error", err)
		return ErrProvider
	}
	return nil
}

// Link is a provider, and what one buyer has there.
type Link struct {
	Provider string `json:"provider"`
	Linked   bool   `json:"linked"`
	Name     string `json:"name,omitempty" doc:"What the provider called the buyer when the link was made."`
}

// Links lists every provider, for the buyer who has these identities.
func (s *Service) Links(identities account.Identities) []Link {
	return db.Keys(s.Providers, func(p *Provider) Link {
		identity, linked := identities.From(p.key)
		return Link{Provider: p.Name, Linked: linked, Name: identity.Label}
	})
}

// Unlink removes a buyer's link to a provider, unless it is their last way in.
func (s *Service) Unlink(ctx context.Context, name string, session account.Session) error {
	p, err := s.provider(name)
	if err != nil {
		return err
	}
	return s.accounts.Unlink(ctx, session, p.key, db.Keys(s.Providers, func(p *Provider) string { return p.key }))
}
