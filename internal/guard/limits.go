package guard

import (
	"net/netip"
	"time"

	"flashmall/internal/fault"
	"flashmall/internal/id"
)

const (
	buyerBurstSeconds, addressBurstSeconds = 6, 20
	// offenderBursts is how many bursts' worth of refusals make a repeat offender.
	offenderBursts = 10
)

// Limits are this node's rate limits for each buyer, address and account.
type Limits struct {
	// ErrShutOut is the refusal of a repeat offender.
	ErrShutOut *fault.Error

	clock         stopwatch
	buyers, polls *buckets[id.Buyer]
	addresses     *buckets[netip.Addr]
	mailers       *buckets[netip.Addr]
	guessers      *buckets[guesser]
	guessed       *buckets[string]
}

type guesser struct {
	account string
	network netip.Addr
}

func newLimits(s Settings) *Limits {
	perBuyer := func() *buckets[id.Buyer] {
		burst := s.BuyerRate * buyerBurstSeconds
		t := newBuckets[id.Buyer](time.Second/time.Duration(s.BuyerRate), burst)
		t.maxRefusals, t.blockFor = uint32(min(burst, 1<<20)*offenderBursts), s.BlockFor
		return t
	}
	return &Limits{
		ErrShutOut: slowDown("too many requests; this account is shut out for a while", s.BlockFor),
		clock:      startStopwatch(), buyers: perBuyer(), polls: perBuyer(),
		addresses: newBuckets[netip.Addr](time.Second/time.Duration(s.AddressRate), s.AddressRate*addressBurstSeconds),
		mailers:   newBuckets[netip.Addr](10*time.Second, 30),
		guessers:  newBuckets[guesser](30*time.Second, 10),
		guessed:   newBuckets[string](30*time.Second, 30),
	}
}

func slowDown(message string, wait time.Duration) *fault.Error {
	refusal := fault.ErrRateLimited.Saying(message)
	refusal.RetryAfter = wait
	return refusal
}

// Buyer counts one request of a buyer. It does not allocate.
func (l *Limits) Buyer(buyer id.Buyer) error { return l.count(l.buyers, buyer) }

// Poll counts one look at a claim. Polls have an allowance of their own, so
// that a buyer who has clicked too often still learns the outcome.
func (l *Limits) Poll(buyer id.Buyer) error { return l.count(l.polls, buyer) }

func (l *Limits) count(t *buckets[id.Buyer], buyer id.Buyer) error {
	switch wait := t.take(buyer, l.clock.now()); {
	case wait == 0:
		return nil
	case wait > time.Second:
		return l.ErrShutOut
	}
	return fault.ErrRateLimited
}

// Address counts one costly request of a stranger. An address is never shut
// out for keeping on, because a whole campus may be behind it.
func (l *Limits) Address(address netip.Addr) error {
	if l.addresses.take(networkOf(address), l.clock.now()) > 0 {
		return fault.ErrRateLimited
	}
	return nil
}

// Mail counts one request of a stranger that may send mail.
func (l *Limits) Mail(address netip.Addr) error {
	if wait := l.mailers.take(networkOf(address), l.clock.now()); wait > 0 {
		return slowDown("too many requests for mail; try again later", wait)
	}
	return nil
}

// networkOf is the unit that one subscriber holds: an IPv4 address, or an IPv6 /64.
func networkOf(address netip.Addr) netip.Addr {
	return netip.PrefixFrom(address, min(address.BitLen(), 64)).Masked().Addr()
}

// Guess runs try, a check of an account's password that reports whether the
// password was wrong, unless too many have been.
//
// The limit on the account as a whole spares an address that has not guessed
// wrong lately, so strangers elsewhere can never keep the owner out.
func (l *Limits) Guess(account string, address netip.Addr, try func() (wrong bool)) error {
	who, now := guesser{account, networkOf(address)}, l.clock.now()
	refusal := func(wait time.Duration) error { return slowDown("too many wrong passwords; try again later", wait) }
	// Tokens are taken first, or guesses sent all at once would all be checked.
	if wait := l.guessers.take(who, now); wait > 0 {
		return refusal(wait)
	}
	accountWait := l.guessed.take(account, now)
	if accountWait > 0 && l.guessers.owed(who, now) > l.guessers.each {
		l.guessers.giveBack(who, now)
		return refusal(accountWait)
	}
	if !try() {
		l.guessers.giveBack(who, l.clock.now())
		if accountWait == 0 {
			l.guessed.giveBack(account, l.clock.now())
		}
	}
	return nil
}
