package rehearse

import (
	"slices"
	"testing"
	"time"
)

func TestEachKindOfFaultFailsItsOwnCheck(t *testing.T) {
	type books struct {
		buyers []buyer
		orders []order
		units  units
	}
	for name, test := range map[string]struct {
		damage func(*books)
		fails  []int
	}{
		"none":                   {func(*books) {}, nil},
		"a second order":         {func(b *books) { b.orders = append(b.orders, order{"13", "cancelled", "1"}) }, []int{0}},
		"two orders told":        {func(b *books) { b.buyers[0].told = []string{"11", "13"} }, []int{0}},
		"a loser's order":        {func(b *books) { b.orders = append(b.orders, order{"13", "cancelled", "3"}) }, []int{1}},
		"a stranded unit":        {func(b *books) { b.units.Available = 0 }, []int{2}},
		"a winner with no order": {func(b *books) { b.orders = b.orders[:1] }, []int{0, 3}},
		"a lost payment":         {func(b *books) { b.buyers[1].paid = true }, []int{4}},
		"no lapse":               {func(b *books) { b.orders[1].Status, b.units = "unpaid", units{Held: 1, Sold: 1} }, []int{5}},
		"a reply that was lost":  {func(b *books) { b.buyers[1] = buyer{ID: "2", end: noAnswer, unsure: true} }, []int{6}},
	} {
		b := books{
			buyers: []buyer{{ID: "1", end: won, told: []string{"11", "11"}, paid: true}, {ID: "2", end: won, told: []string{"12"}}, {ID: "3", end: "sold_out"}},
			orders: []order{{"11", "paid", "1"}, {"12", "cancelled", "2"}},
			units:  units{Available: 1, Sold: 1},
		}
		test.damage(&b)
		r := Result{Options: Options{Quota: 2}}
		r.check(b.buyers, b.orders, b.units)
		var failed []int
		for i, c := range r.Checks {
			if c.Faults > 0 {
				failed = append(failed, i)
			}
		}
		if !slices.Equal(failed, test.fails) || r.Passed() != (test.fails == nil) {
			t.Errorf("%s fails the checks %v, want %v", name, failed, test.fails)
		}
	}
}

func TestTheBottleneckIsWhatWasFullWhileBuyersWaited(t *testing.T) {
	late := Latency{P99: time.Second}
	for want, r := range map[string]Result{
		"None at this rate":                  {Strain: Strain{NodeCPU: 0.9}},
		"A store was down":                   {Strain: Strain{Down: "redis"}},
		"A rate limit":                       {Requests: 100, Shed: []Tally{{"rate_limited", 5}}},
		"Writing orders to the database":     {Late: late, Strain: Strain{Writing: 0.95, NodeCPU: 0.3}},
		"The nodes' CPU":                     {Requests: 100, Shed: []Tally{{"busy", 5}}, Strain: Strain{Writing: 0.95, NodeCPU: 0.9}},
		"The machine that ran the rehearsal": {Late: late, Strain: Strain{DriverCPU: 0.9, NodeCPU: 0.3}},
		"Outside the nodes":                  {Steps: []StepLatency{{claiming, late}}},
	} {
		if got := r.bottleneck().Name.En; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
