package guard

import (
	"net/netip"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"flashmall/internal/id"
)

func TestABucketGivesItsBurstAndThenItsRate(t *testing.T) {
	table := newBuckets[id.Buyer](100*time.Millisecond, 60)
	taken := 0
	for now := time.Duration(0); now <= 10*time.Second; now += time.Millisecond {
		if table.take(1, now) == 0 {
			taken++
		}
	}
	if taken != 60+100 {
		t.Errorf("%d tokens in ten seconds, want 160", taken)
	}
}

func TestACrowdIsNeverRefusedAndNeverHidesAFlooder(t *testing.T) {
	table := newBuckets[id.Buyer](100*time.Millisecond, 60)
	const flooder = 1
	for range 60 {
		table.take(flooder, 0)
	}
	for buyer := id.Buyer(2); buyer < 500_000; buyer++ {
		if table.take(buyer, 0) != 0 {
			t.Fatalf("buyer %s was refused a first request", buyer)
		}
	}
	if table.take(flooder, 0) == 0 {
		t.Error("the crowd pushed the flooder out")
	}
}

func TestAnOffenderIsShutOutForJustSoLong(t *testing.T) {
	table := newLimits(Settings{BuyerRate: 10, AddressRate: 1, BlockFor: time.Minute}).buyers
	for i := range 60 + 600 - 1 {
		if wait := table.take(1, 0); wait > table.each {
			t.Fatalf("shut out at request %d", i)
		}
	}
	for now := time.Duration(0); now < time.Minute; now += 10 * time.Millisecond {
		if wait := table.take(1, now); wait != time.Minute-now {
			t.Fatalf("after %v the wait is %v", now, wait)
		}
	}
	if table.take(1, time.Minute) != 0 {
		t.Error("the block outlasted its time")
	}
}

func TestGuessersAtManyAddressesCannotKeepTheOwnerOut(t *testing.T) {
	limits := newLimits(Settings{BuyerRate: 1, AddressRate: 1})
	checked := 0
	for host := range byte(100) {
		for range 10 {
			_ = limits.Guess("owner", netip.AddrFrom4([4]byte{198, 51, 100, host}), func() bool { checked++; return true })
		}
	}
	if checked > 140 {
		t.Errorf("%d of 1,000 guesses were checked, want about one an address", checked)
	}
	for range 100 {
		if err := limits.Guess("owner", netip.MustParseAddr("203.0.113.9"), func() bool { return false }); err != nil {
			t.Fatalf("the owner heard: %v", err)
		}
	}
}

func TestWaitingClaimsShedBrowsingButNotBuying(t *testing.T) {
	load := newLoad(Settings{MaxInFlight: 8})
	load.ClaimBegan()
	load.ClaimBegan()
	if load.Enter(Browsing) == nil {
		t.Error("browsing got in past a quarter of the room")
	}
	for i := range 9 {
		if err := load.Enter(Buying); (err == nil) != (i < 8) {
			t.Errorf("buyer %d of a room for 8 heard %v", i+1, err)
		}
	}
	for range 8 {
		load.Leave()
	}
	load.ClaimEnded()
	if err := load.Enter(Browsing); err != nil {
		t.Errorf("with the load gone, browsing heard %v", err)
	}
}

func TestOnlyHundredsOfClaimsASecondForEachCoreAreARush(t *testing.T) {
	for perCore, want := range map[int]bool{10: false, 400: false, 1000: true} {
		synctest.Test(t, func(t *testing.T) {
			load, rate := newLoad(Settings{}), perCore*runtime.GOMAXPROCS(0)
			for range 5 * rate {
				load.ClaimTaken()
				time.Sleep(time.Second / time.Duration(rate))
			}
			if load.Rushing() != want {
				t.Errorf("at %d claims a second for each core, Rushing is %t", perCore, !want)
			}
			if time.Sleep(time.Second / 2); load.Rushing() {
				t.Error("the rush outlasted its claims")
			}
		})
	}
}
