package live

import (
	"sync"
	"testing"
	"time"

	"flashmall/internal/id"
	"flashmall/internal/sale"
)

func TestACrowdsRefusalsOutlastOneBuyersFlood(t *testing.T) {
	const crowd, first = 100_000, id.Buyer(133_000_000_000_000_000)
	r, names, now := new(refusals), new(codes), time.Now()
	for i := range id.Buyer(crowd) {
		r.add(first+i, 7, Claim, names.number(sale.ErrSoldOut), now)
	}
	for i := range 1_000_000 {
		r.add(1, id.Offer(1+i%1000), Ticket, names.number(sale.ErrEnded), now.Add(time.Second))
	}
	kept := 0
	for i := range id.Buyer(crowd) {
		if got := r.of(first+i, names); len(got) == 1 && got[0].Code == "sold_out" && got[0].Offer == 7 && got[0].Stage == "claim" {
			kept++
		}
	}
	if kept < crowd*99/100 {
		t.Errorf("%d of %d refusals were kept", kept, crowd)
	}
}

func TestRacingWritersNeverGiveABuyerAnothersRefusal(t *testing.T) {
	r, names, now := new(refusals), new(codes), time.Now()
	code := names.number(sale.ErrSoldOut)
	var running sync.WaitGroup
	for buyer, found := id.Buyer(1), 0; found < 2*perRing; buyer++ {
		if r.ring(buyer) != r.ring(1) {
			continue
		}
		found++
		running.Go(func() {
			for i := range 100_000 {
				r.add(buyer, id.Offer(buyer), Claim, code, now.Add(time.Duration(i)*time.Millisecond))
				for _, got := range r.of(buyer, names) {
					if got.Offer != id.Offer(buyer) {
						t.Errorf("buyer %d has %+v", buyer, got)
						return
					}
				}
			}
		})
	}
	running.Wait()
}

func TestLatencyIsRoundedUpByAFifthAtMost(t *testing.T) {
	for took := fastest; took < 10*time.Second; took += took / 7 {
		var counted tally
		counted.latencies[bucketOf(took)].Add(1)
		got, want := counted.read(new(codes)).latency().P99, took.Seconds()*1000
		if got < want-0.005 || got > 1.2*want+0.005 {
			t.Errorf("%v is shown as %v ms", took, got)
		}
	}
}
