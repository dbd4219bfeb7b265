// Package guard thins the crowd before it reaches a claim: a captcha, a gate
// of tickets, rate limits, blocks, and the shedding of load.
//
// It only ever refuses. What it keeps in memory and in Redis may be lost at any
// time, which lets a few more through and cannot falsify a sale.
package guard

import (
	"context"
	"errors"
	"net/netip"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/id"
	"flashmall/internal/kv"
	"flashmall/internal/sign"
)

// Settings are an operator's choices. Each is a flag of "flashmall serve".
type Settings struct {
	TrustedProxies []Range `group:"Guard" placeholder:"CIDR" help:"Believe X-Forwarded-For from these addresses or ranges."`

	TicketsPerUnit int           `group:"Guard" default:"10" help:"An offer has at most this many live tickets for each unit of its quota."`
	TicketLife     time.Duration `group:"Guard" default:"1m" help:"How long a ticket lasts."`

	BuyerRate   int           `group:"Guard" default:"10" help:"API requests a second for one buyer, after a burst of six seconds' worth."`
	AddressRate int           `group:"Guard" default:"30" help:"Logins, sign-ups and guest writes a second for one address, after a burst of twenty seconds' worth."`
	NodeRate    int           `group:"Guard" help:"Requests a second that this node takes beyond those it answers from memory (default: 25,000 a core)."`
	BlockFor    time.Duration `group:"Guard" default:"1m" help:"How long a buyer who keeps on after 429 is refused everything."`

	MaxInFlight int           `group:"Guard" default:"8192" help:"The most requests worked on at once. Browsing is shed at a quarter of this."`
	ReadTimeout time.Duration `group:"Guard" default:"15s" help:"How long a request may take to arrive."`
	IdleTimeout time.Duration `group:"Guard" default:"75s" help:"How long a connection may stand idle."`
}

func (s *Settings) check() error {
	const maxRate = 100_000_000
	switch {
	case s.TicketsPerUnit < 1 || s.TicketsPerUnit > 1000:
		return errors.New("--tickets-per-unit must be from 1 to 1000")
	case s.TicketLife < time.Second || s.TicketLife > time.Hour:
		return errors.New("--ticket-life must be from 1s to 1h")
	case min(s.BuyerRate, s.AddressRate) < 1 || s.NodeRate < 0 || max(s.BuyerRate, s.AddressRate, s.NodeRate) > maxRate:
		return errors.New("--buyer-rate, --address-rate and --node-rate must be from 1 to 100000000")
	case s.BlockFor < time.Second || s.BlockFor > 24*time.Hour:
		return errors.New("--block-for must be from 1s to 24h")
	case s.MaxInFlight < 4:
		return errors.New("--max-in-flight must be at least 4")
	case s.ReadTimeout <= 0 || s.IdleTimeout <= 0:
		return errors.New("--read-timeout and --idle-timeout must be above zero")
	}
	return nil
}

// Guard is one node's guard. It is safe for concurrent use.
type Guard struct {
	Captchas *Captchas
	Tickets  *Tickets
	Limits   *Limits
	Load     *Load
	Blocks   *Blocks

	proxies []Range
}

// Open returns a guard that already knows who is blocked. redis is nil outside a cluster.
func Open(ctx context.Context, settings Settings, database *db.DB, redis *kv.Store, secret sign.Secret) (*Guard, error) {
	if err := settings.check(); err != nil {
		return nil, err
	}
	load := newLoad(settings)
	g := &Guard{
		Captchas: newCaptchas(database, redis, secret, load),
		Tickets:  newTickets(settings, database, redis, secret),
		Limits:   newLimits(settings),
		Load:     load,
		Blocks:   &Blocks{db: database},
		proxies:  settings.TrustedProxies,
	}
	return g, g.Blocks.Refresh(ctx)
}

// Buyer admits one request of a buyer who is neither blocked nor over the limit. It does not allocate.
func (g *Guard) Buyer(buyer id.Buyer) error {
	if err := g.Blocks.Buyer(buyer); err != nil {
		return err
	}
	return g.Limits.Buyer(buyer)
}

// Trusts reports whether an address is a proxy whose X-Forwarded-For is believed.
func (g *Guard) Trusts(address netip.Addr) bool {
	for _, proxies := range g.proxies {
		if proxies.prefix.Contains(address) {
			return true
		}
	}
	return false
}

// Range is a block of IP addresses, written as one address or in CIDR notation.
type Range struct{ prefix netip.Prefix }

// UnmarshalText implements encoding.TextUnmarshaler.
func (r *Range) UnmarshalText(text []byte) error {
	prefix, err := netip.ParsePrefix(string(text))
	if address, notOne := netip.ParseAddr(string(text)); notOne == nil {
		prefix, err = address.Unmap().Prefix(address.Unmap().BitLen())
	}
	// Callers' addresses are unmapped, so an IPv4 range in IPv6 form would match nobody.
	if err != nil || prefix.Addr().Is4In6() {
		return errors.New("must be an address or a range, such as 203.0.113.0/24")
	}
	r.prefix = prefix.Masked()
	return nil
}
