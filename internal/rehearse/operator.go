package rehearse

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"os"
	"runtime"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

const (
	renewEvery = 5 * time.Second
	lookEvery  = 250 * time.Millisecond
)

func (r *run) path() string { return "/rehearsals/" + r.id }

func isGone(err error) bool {
	refused, ok := errors.AsType[*refusal](err)
	return ok && refused.Status == http.StatusNotFound
}

func (r *run) open(ctx context.Context) error {
	var opened struct{ ID string }
	err := r.shop.admin(ctx, http.MethodPost, "/rehearsals", fmt.Sprintf(`{"buyers":%d,"quota":%d,"guard":%q,"pay_within_seconds":%.0f}`,
		r.Buyers, r.Quota, r.Guard, r.PayWithin.Seconds()), &opened)
	r.id = opened.ID
	return err
}

// readAll reads every page of one of the rehearsal's lists.
func readAll[T any](ctx context.Context, r *run, list string, visit func([]T)) error {
	for cursor := "0"; cursor != ""; {
		var page struct {
			Items []T
			Next  string
		}
		if err := r.shop.admin(ctx, http.MethodGet, r.path()+list+"?cursor="+cursor, "", &page); err != nil || ctx.Err() != nil {
			return errors.Join(err, ctx.Err())
		}
		visit(page.Items)
		cursor = page.Next
	}
	return nil
}

func (r *run) signIn(ctx context.Context) error {
	err := readAll(ctx, r, "/buyers", func(some []buyer) {
		r.buyers = append(r.buyers, some...)
		// A large crowd far away takes longer to sign in than a rehearsal is kept. If it is gone, the next page says so.
		if len(some) > 0 {
			_ = r.renew(ctx, some[len(some)-1])
		}
		r.progress(SigningIn, len(r.buyers), r.Buyers)
	})
	if err == nil && len(r.buyers) != r.Buyers {
		return fmt.Errorf("the shop gave %d tokens", len(r.buyers))
	}
	return err
}

// renew keeps the rehearsal for another minute. It counts against the buyer's rate limit.
func (r *run) renew(ctx context.Context, as buyer) error {
	return r.shop.insist(ctx, request{method: http.MethodPost, path: r.path() + "/renew", token: as.Token}, nil)
}

// keepUp renews the rehearsal until ctx ends, or it is gone.
func (r *run) keepUp(ctx context.Context) error {
	for {
		if isGone(r.renew(ctx, r.buyers[0])) {
			return errors.New("the rehearsal was stopped at the shop")
		}
		if !sleep(ctx, renewEvery) {
			return nil
		}
	}
}

// Strain is the most that anything was loaded while the crowd played. Shares run from 0 to 1.
type Strain struct {
	Nodes int
	// NodeCPU and Writing are of the busiest node.
	NodeCPU, Writing float64
	// DriverCPU is this process's, and SharedCPU adds that of the nodes on the same machine.
	DriverCPU, SharedCPU float64
	// Queued are the claims that waited in memory and in Redis.
	Queued int
	// Down names a store that a node could not reach.
	Down string
}

// watch follows the live view until ctx ends.
func (r *run) watch(ctx context.Context) (peak Strain) {
	host, _ := os.Hostname() // With no name, no node counts as on this machine.
	self := &process.Process{Pid: int32(os.Getpid())}
	for more := true; more; {
		_, _ = self.Percent(0) // The next call measures from here.
		more = sleep(ctx, 2*lookEvery)
		var pulse struct {
			Queued, Backlog int
			Nodes           []struct {
				Host         string
				Silent       bool
				CPU, Writing float64
				Stores       []struct {
					Name string
					Up   bool
				}
			}
		}
		if r.shop.admin(ctx, http.MethodGet, "/live", "", &pulse) != nil {
			continue
		}
		percent, _ := self.Percent(0) // A machine that does not tell shows 0.
		driver := math.Min(percent/100/float64(runtime.GOMAXPROCS(0)), 1)
		nodes, shared := 0, 0.0
		for _, n := range pulse.Nodes {
			if n.Silent {
				continue
			}
			nodes, peak.NodeCPU, peak.Writing = nodes+1, max(peak.NodeCPU, n.CPU), max(peak.Writing, n.Writing)
			if n.Host == host {
				shared += n.CPU
			}
			for _, store := range n.Stores {
				if !store.Up {
					peak.Down = store.Name
				}
			}
		}
		if shared > 0 {
			peak.SharedCPU = max(peak.SharedCPU, min(driver+shared, 1))
		}
		peak.Nodes, peak.DriverCPU, peak.Queued = max(peak.Nodes, nodes), max(peak.DriverCPU, driver), max(peak.Queued, pulse.Queued+pulse.Backlog)
	}
	return peak
}

type units struct{ Available, Held, Sold int }

// awaitLapses returns the offer's counts once no order waits for payment, or long after none should.
func (r *run) awaitLapses(ctx context.Context) (units, error) {
	total := int(r.PayWithin / lookEvery)
	for began := time.Now(); ; {
		var view struct{ Units units }
		err := r.shop.admin(ctx, http.MethodGet, r.path(), "", &view)
		if err != nil || view.Units.Held == 0 || time.Since(began) > r.PayWithin+lapseGrace || !sleep(ctx, lookEvery) {
			r.progress(Lapsing, total, total)
			return view.Units, err
		}
		r.progress(Lapsing, min(int(time.Since(began)/lookEvery), total-1), total)
	}
}

type order struct {
	ID, Status string
	Buyer      string `json:"buyer_id"`
}

func (r *run) orders(ctx context.Context) (all []order, err error) {
	err = readAll(ctx, r, "/orders", func(some []order) { all = append(all, some...) })
	return all, err
}

// remove returns once nothing of the rehearsal is left.
func (r *run) remove(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	r.progress(Removing, 0, 1)
	err := r.shop.admin(ctx, http.MethodDelete, r.path(), "", nil)
	for err == nil {
		if !sleep(ctx, lookEvery) {
			return ctx.Err()
		}
		err = r.shop.admin(ctx, http.MethodGet, r.path(), "", nil)
	}
	if !isGone(err) {
		return err
	}
	r.progress(Removing, 1, 1)
	return nil
}
