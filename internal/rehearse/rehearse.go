// Package rehearse plays a crowd against a running shop, on a sale that only the crowd can see.
//
// It speaks nothing but HTTP, so it meets what buyers meet: the proxy, the
// nodes, the queues and the database. The shop removes a rehearsal by itself
// once nobody keeps it up.
package rehearse

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"sync"
	"time"
)

const (
	// maxArrivals keeps a rehearsal within the hour that its sale lasts.
	maxArrivals = 30 * time.Minute
	// lapseGrace is how long after their deadline unpaid orders may take to lapse.
	lapseGrace = 30 * time.Second
)

// Options describe a rehearsal. Each is a flag of "flashmall rehearse".
type Options struct {
	URL      string `required:"" placeholder:"URL" help:"Where buyers reach the shop, such as https://shop.example.com."`
	AdminKey string `required:"" placeholder:"KEY" help:"An operator's API key, or the shop's --admin-key."`

	Buyers      int           `default:"100000" help:"How many buyers come, up to 1,000,000."`
	Quota       int           `default:"1000" help:"How many units there are, one for each buyer."`
	Rate        int           `default:"20000" help:"How many buyers arrive in a second."`
	Guard       string        `default:"captcha" enum:"captcha,ticket,none" help:"What they must pass: captcha, ticket or none."`
	SolveIn     time.Duration `default:"1s" help:"How long a captcha takes a buyer, on average."`
	DoubleClick float64       `default:"0.1" help:"The share of buyers who send their claim twice at once."`
	Pay         float64       `default:"0.8" help:"The share of winners who pay. The rest walk away."`
	PayWithin   time.Duration `default:"10s" help:"How long a winner has to pay."`
	Connections int           `default:"512" help:"How many buyers may wait for an answer at once."`
}

// check leaves the bounds of the sale itself to the shop.
func (o Options) check() error {
	u, err := url.Parse(o.URL)
	share := func(n float64) bool { return n >= 0 && n <= 1 }
	switch {
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || len(u.Path) > 1 || u.RawQuery+u.Fragment != "":
		return errors.New("--url must be a scheme and a host, such as https://shop.example.com")
	case o.Rate < 1 || o.Buyers/o.Rate > int(maxArrivals.Seconds()):
		return errors.New("--rate must be at least 1, and bring all the buyers within 30 minutes")
	case !share(o.DoubleClick) || !share(o.Pay):
		return errors.New("--double-click and --pay must be from 0 to 1")
	case o.SolveIn < 0 || o.SolveIn > time.Minute:
		return errors.New("--solve-in must be from 0s to 1m")
	case o.PayWithin < time.Second || o.PayWithin > 15*time.Minute || o.PayWithin%time.Second != 0:
		return errors.New("--pay-within must be whole seconds, from 1s to 15m")
	case o.Connections < 1 || o.Connections > 20_000:
		return errors.New("--connections must be from 1 to 20000")
	}
	return nil
}

// Phase is a part of a rehearsal, named as a progress bar shows it.
type Phase string

// The phases, in order.
const (
	SigningIn Phase = "Signing buyers in"
	Rushing   Phase = "Rushing"
	Lapsing   Phase = "Waiting for unpaid orders to lapse"
	Removing  Phase = "Removing the rehearsal"
)

// Progress hears how far a phase has come. It is never called twice at once.
type Progress func(phase Phase, done, total int)

// run is one rehearsal.
type run struct {
	Options
	shop     *client
	progress Progress
	// id names the rehearsal, and its offer too.
	id     string
	buyers []buyer
}

// Run plays a rehearsal and removes it, also when ctx ends early. With an error
// there may still be a result, if only the removal failed.
func Run(ctx context.Context, options Options, progress Progress) (result *Result, err error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	r := &run{Options: options, shop: newClient(options), progress: progress}
	defer r.shop.close()
	if err := r.open(ctx); err != nil {
		return nil, fmt.Errorf("start the rehearsal: %w", err)
	}
	defer func() {
		if failure := r.remove(context.WithoutCancel(ctx)); failure != nil {
			err = errors.Join(err, fmt.Errorf("the shop will remove the rehearsal by itself, since this failed: %w", failure))
		}
	}()
	if err := r.signIn(ctx); err != nil {
		return nil, fmt.Errorf("sign the buyers in: %w", err)
	}

	ctx, stop := context.WithCancelCause(ctx)
	var keeping sync.WaitGroup
	defer keeping.Wait()
	defer stop(nil)
	keeping.Go(func() { stop(r.keepUp(ctx)) })
	result, err = r.play(ctx)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return result, err
}

func (r *run) play(ctx context.Context) (*Result, error) {
	result := &Result{Options: r.Options, Began: time.Now()}
	result.AdminKey = ""
	watching, stop := context.WithCancel(ctx)
	defer stop()
	strain := make(chan Strain, 1)
	go func() { strain <- r.watch(watching) }()
	crowd := newCrowd(r)
	crowd.play(ctx)
	stop()
	result.Strain = <-strain
	crowd.sumUp(result)

	units, err := r.awaitLapses(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the offer: %w", err)
	}
	orders, err := r.orders(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the orders: %w", err)
	}
	result.check(r.buyers, orders, units)
	result.Bottleneck = result.bottleneck()
	return result, nil
}

// sleep reports whether it slept to the end.
func sleep(ctx context.Context, length time.Duration) bool {
	select {
	case <-time.After(length):
		return true
	case <-ctx.Done():
		return false
	}
}
