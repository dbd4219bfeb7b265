package guard

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"
	"github.com/redis/rueidis"

	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/guard/puzzle"
	"flashmall/internal/id"
	"flashmall/internal/kv"
	"flashmall/internal/memory"
	"flashmall/internal/sale"
	"flashmall/internal/sign"
)

const (
	captchaLife = 2 * time.Minute
	// drawAhead is how long before a sale its puzzles are made.
	drawAhead = 10 * time.Minute
)

// The refusals of captchas. They share a code, because the cure is the same.
var (
	ErrCaptchaRequired = fault.Forbidden("captcha_required", "solve a captcha first")
	ErrCaptchaFailed   = ErrCaptchaRequired.Saying("the captcha is wrong, used or expired; solve another")
)

// Captcha is a puzzle put to one buyer for one offer.
type Captcha struct {
	ID string
	// Members are the puzzle, as the members of a JSON object. They are shared, and must not be changed.
	Members []byte
	// Answer is for a rehearsal's buyers alone.
	Answer int64
}

// Captchas puts puzzles, and checks each one's answer once.
type Captchas struct {
	db    *db.DB
	redis *kv.Store
	seal  captchaSeal
	load  *Load
	clock stopwatch

	sliders *puzzle.Pool
	spoken  map[string]*puzzle.Pool
	wanted  atomic.Bool

	tried    memory.Cache[int64, struct{}]
	failures *buckets[id.Buyer]
}

func newCaptchas(database *db.DB, redis *kv.Store, secret sign.Secret, load *Load) *Captchas {
	const sliders, recordings, maxTried = 1024, 32, 1 << 20
	return &Captchas{
		db: database, redis: redis, seal: newCaptchaSeal(secret), load: load, clock: startStopwatch(),
		sliders: puzzle.NewPool(sliders, puzzle.Slider),
		spoken: map[string]*puzzle.Pool{
			"zh": puzzle.NewPool(recordings, puzzle.Spoken("zh")),
			"en": puzzle.NewPool(recordings, puzzle.Spoken("en")),
		},
		tried: otter.Must(&otter.Options[int64, struct{}]{
			MaximumSize: maxTried, ExpiryCalculator: otter.ExpiryCreating[int64, struct{}](2 * captchaLife),
		}),
		failures: newBuckets[id.Buyer](15*time.Second, 5),
	}
}

// Issue returns a slider puzzle or, given the language "zh" or "en", spoken digits.
func (c *Captchas) Issue(offer id.Offer, buyer id.Buyer, spokenIn string, now time.Time) (Captcha, error) {
	pool := c.sliders
	if spokenIn != "" {
		if pool = c.spoken[spokenIn]; pool == nil {
			return Captcha{}, fault.Invalid("audio", `must be "zh" or "en"`)
		}
	}
	if wait := c.failures.owed(buyer, c.clock.now()) + c.failures.each - c.failures.depth; wait > 0 {
		return Captcha{}, tooManyFailures(wait)
	}
	p := pool.Pick()
	return Captcha{Members: p.Members, Answer: p.Answer, ID: c.seal.close(challenge{
		offer: offer, buyer: buyer, expires: now.Add(captchaLife).UnixMilli(), nonce: rand.Int64(), answer: p.Answer, slack: p.Slack,
	})}, nil
}

func tooManyFailures(wait time.Duration) error {
	return slowDown("too many wrong captchas; try again shortly", wait)
}

// Check takes the one try at a captcha. solution is its id, a colon, and the answer.
func (c *Captchas) Check(ctx context.Context, solution string, offer id.Offer, buyer id.Buyer, now time.Time) error {
	if solution == "" {
		return ErrCaptchaRequired
	}
	token, text, _ := strings.Cut(solution, ":")
	asked, ok := c.seal.open(token)
	if !ok || asked.offer != offer || asked.buyer != buyer || now.UnixMilli() >= asked.expires {
		return ErrCaptchaFailed
	}
	if wait := c.failures.take(buyer, c.clock.now()); wait > 0 {
		return tooManyFailures(wait)
	}
	answer, err := strconv.ParseInt(text, 10, 32)
	if !c.firstTry(ctx, asked.nonce) || err != nil || max(answer-asked.answer, asked.answer-answer) > asked.slack {
		return ErrCaptchaFailed
	}
	c.failures.giveBack(buyer, c.clock.now())
	return nil
}

// firstTry is true once for a captcha: in the whole cluster or, while Redis is down, on each node.
func (c *Captchas) firstTry(ctx context.Context, nonce int64) bool {
	_, first := c.tried.SetIfAbsent(nonce, struct{}{})
	if !first || c.redis == nil {
		return first
	}
	key := c.redis.Key("captcha:" + strconv.FormatInt(nonce, 36))
	_ = c.redis.Do(ctx, func(ctx context.Context, client rueidis.Client) error {
		err := client.Do(ctx, client.B().Set().Key(key).Value("").Nx().Px(2*captchaLife).Build()).Error()
		if rueidis.IsRedisNil(err) {
			first, err = false, nil
		}
		return err
	})
	return first
}

// Plan finds out whether a sale with a captcha is on or near. Call it every few seconds.
func (c *Captchas) Plan(ctx context.Context) error {
	now := c.db.Now()
	near, err := db.Values[int64](ctx, c.db, `SELECT id FROM sales WHERE ends_at > ? AND starts_at < ? AND guard = ? LIMIT 1`,
		now, now.Add(drawAhead), sale.GuardCaptcha)
	if err != nil {
		return fmt.Errorf("look for sales with a captcha: %w", err)
	}
	c.wanted.Store(len(near) > 0)
	return nil
}

// Draw makes one puzzle, if one is missing or has been shown, unless no sale needs it or claims are flowing.
func (c *Captchas) Draw(context.Context) error {
	if !c.wanted.Load() || c.load.Rushing() {
		return nil
	}
	neediest := c.sliders
	for _, pool := range c.spoken {
		if pool.Need() > neediest.Need() {
			neediest = pool
		}
	}
	neediest.Renew()
	return nil
}

// challenge is what a captcha's id holds, so that any node can check it.
type challenge struct {
	offer                         id.Offer
	buyer                         id.Buyer
	expires, nonce, answer, slack int64
}

// captchaSeal signs a challenge. A signed token can be read, so it also hides the answer under a one-time mask.
type captchaSeal struct {
	key     *sign.Key
	maskKey []byte
}

func newCaptchaSeal(secret sign.Secret) captchaSeal {
	return captchaSeal{key: secret.Key("captcha"), maskKey: secret.Derive("captcha answer")}
}

func (s captchaSeal) mask(nonce int64) int64 {
	mac := hmac.New(sha256.New, s.maskKey)
	mac.Write(binary.BigEndian.AppendUint64(nil, uint64(nonce)))
	return int64(binary.BigEndian.Uint64(mac.Sum(nil)))
}

func (s captchaSeal) close(c challenge) string {
	return s.key.Seal(int64(c.offer), int64(c.buyer), c.expires, c.nonce, c.answer^s.mask(c.nonce), c.slack)
}

func (s captchaSeal) open(token string) (challenge, bool) {
	var f [6]int64
	if !s.key.Open([]byte(token), f[:]) {
		return challenge{}, false
	}
	return challenge{offer: id.Offer(f[0]), buyer: id.Buyer(f[1]), expires: f[2], nonce: f[3], answer: f[4] ^ s.mask(f[3]), slack: f[5]}, true
}

// Solver returns a function that reads the answer out of a captcha's id. It is
// for tests and load drivers that hold the shop's secret, with which they could
// sign tickets anyway. The shop checks their answers like anyone's.
func Solver(secret sign.Secret) func(captchaID string) (int, error) {
	seal := newCaptchaSeal(secret)
	return func(captchaID string) (int, error) {
		asked, ok := seal.open(captchaID)
		if !ok {
			return 0, errors.New("the captcha was not made with this secret")
		}
		return int(asked.answer), nil
	}
}
