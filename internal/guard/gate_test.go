package guard

import (
	"testing"

	"flashmall/internal/id"
)

func TestARenewedTicketKeepsNoOtherFromExpiring(t *testing.T) {
	g := &gate{holders: map[id.Buyer]int64{}}
	g.hold(1, 60)
	// Another node gave this one out earlier.
	g.hold(2, 30)
	g.hold(3, 60)
	g.enter(entry{buyer: 2, room: 3, now: 59, expires: 119})

	if g.full(entry{room: 2, now: 60}) || !g.full(entry{room: 1, now: 60}) {
		t.Errorf("the gate holds %v, want only the renewed ticket", g.holders)
	}
	if g.full(entry{room: 1, now: 119}) {
		t.Error("the renewed ticket never expired")
	}
}
