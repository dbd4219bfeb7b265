package shop

import (
	"errors"
	"fmt"
	"net/url"
	"time"
	_ "time/tzdata" // A container or a Windows host may have no zone files.
	"unicode/utf8"

	"flashmall/internal/blob"
	"flashmall/internal/checkout"
	"flashmall/internal/event"
	"flashmall/internal/guard"
	"flashmall/internal/mail"
	"flashmall/internal/payment/alipay"
	"flashmall/internal/signin/social"
)

// MinKeyLength is the shortest secret or operator key.
const MinKeyLength = 32

// Settings are an operator's choices. Each is a flag of "flashmall serve".
type Settings struct {
	Name      string   `default:"flashmall" help:"The shop's name, as its pages show it."`
	Demo      bool     `help:"Run a sample shop, with sample accounts and sandbox payments."`
	AdminKey  string   `placeholder:"KEY" help:"Accept this (32 characters or more) as an operator's bearer token."`
	Payments  []string `placeholder:"PROVIDER" help:"Payment providers to enable: alipay, sandbox."`
	Timezone  Zone     `default:"Asia/Shanghai" help:"The shop's time zone."`
	PublicURL string   `placeholder:"URL" help:"Where buyers reach the shop, such as https://shop.example.com. By default, the host of each request."`
	Role      Role     `default:"all" enum:"all,sale,shop,worker" help:"The part of a cluster's work to do: sale (offers and claims), shop (all other routes), worker (order writers and sweeps) or all."`

	Terms  checkout.Terms `embed:""`
	Guard  guard.Settings `embed:""`
	Pages  PageSettings   `embed:""`
	Events event.Settings `embed:""`
	SMTP   mail.Settings  `embed:""`
	S3     blob.S3        `embed:""`

	SignIn social.Settings `embed:""`

	Alipay alipay.Settings `embed:"" prefix:"alipay-" group:"Alipay"`

	CatalogSettings
	Hoarding checkout.Hoarding `embed:""`

	ClaimBatch   int `default:"4096" group:"Tuning" help:"The most claims in one transaction."`
	ClaimQueue   int `default:"16384" group:"Tuning" help:"The most claims that wait in a node's memory."`
	ClaimBacklog int `default:"200000" group:"Tuning" help:"The most claims that wait in one stream of Redis."`
	HotKeyRate   int `default:"5000" group:"Tuning" help:"A key is hot once all nodes together read it more often than this in a second."`
}

// Check reports the first setting that cannot work.
func (s *Settings) Check() error {
	if err := s.Hoarding.Check(); err != nil {
		return err
	}
	if err := s.Terms.Check(); err != nil {
		return err
	}
	if err := s.checkPayments(); err != nil {
		return err
	}
	switch {
	case s.AdminKey != "" && utf8.RuneCountInString(s.AdminKey) < MinKeyLength:
		return fmt.Errorf("--admin-key must be at least %d characters", MinKeyLength)
	case s.PublicURL != "" && !isOrigin(s.PublicURL):
		return errors.New("--public-url must be a scheme and a host, such as https://shop.example.com")
	case s.ClaimBatch < 1 || s.ClaimBatch > 8192:
		return errors.New("--claim-batch must be from 1 to 8192")
	case s.HotKeyRate < 1 || s.HotKeyRate > 100_000_000:
		return errors.New("--hot-key-rate must be from 1 to 100000000")
	case s.ClaimBacklog < 1:
		return errors.New("--claim-backlog must be at least 1")
	case s.ClaimQueue < 1 || s.ClaimQueue > 1<<20:
		return errors.New("--claim-queue must be from 1 to 1048576")
	}
	return s.Pages.check()
}

func isOrigin(text string) bool {
	u, err := url.Parse(text)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != "" && u.User == nil &&
		(u.Path == "" || u.Path == "/") && u.RawQuery == "" && u.Fragment == ""
}

// Zone is a time zone, read from its IANA name.
type Zone struct{ *time.Location }

// UnmarshalText implements encoding.TextUnmarshaler.
func (z *Zone) UnmarshalText(name []byte) (err error) {
	// Browsers must know the zone too, and these two name none.
	if len(name) == 0 || string(name) == "Local" {
		return errors.New("name a zone, such as Asia/Shanghai")
	}
	z.Location, err = time.LoadLocation(string(name))
	return err
}
