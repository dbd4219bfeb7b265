package conformance

import (
	"bytes"
	"context"
	"encoding/hex"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"flashmall/internal/checkout"
	"flashmall/internal/db"
	"flashmall/internal/id"
	"flashmall/internal/malltest"
	"flashmall/internal/order"
	"flashmall/internal/sale"
	"flashmall/internal/sale/draw"
	"flashmall/internal/testbed"
)

// mustVerify checks the published draw, and returns the entrants in rank order.
func mustVerify(m *malltest.Mall, offer malltest.Offer, entrants map[string]malltest.Buyer) []malltest.Buyer {
	m.T.Helper()
	var record draw.Record
	m.DrawRecord(offer).Into(&record)
	ranking, err := record.Verify()
	if err != nil {
		m.T.Fatal(err)
	}
	if !slices.Equal(db.Keys(record.Entries, draw.Entry.String), slices.Sorted(maps.Keys(entrants))) {
		m.T.Fatalf("the %d entries that were published are not the %d that were acknowledged", len(record.Entries), len(entrants))
	}
	return db.Keys(ranking, func(e draw.Entry) malltest.Buyer { return entrants[e.String()] })
}

func mustHaveOrdered(m *malltest.Mall, offer malltest.Offer, buyers []malltest.Buyer) {
	m.T.Helper()
	if got := m.BuyersInTurn(offer); !slices.Equal(got, buyerIDs(buyers)) {
		m.T.Fatalf("the orders are of %d buyers %.200s, want %d buyers %.200s", len(got), strings.Join(got, " "), len(buyers), strings.Join(buyerIDs(buyers), " "))
	}
}

func ownEntry(m *malltest.Mall, buyer malltest.Buyer, offer malltest.Offer) malltest.Reply {
	return m.Call(buyer.Token, "GET /offers/"+offer.ID+"/entry", nil)
}

func TestADrawKeepsItsCommitmentAndItsWinnersGetTheOrders(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		offer := m.Draw(malltest.Offer{Quota: 3, StartsIn: time.Minute})
		before := m.DrawRecord(offer)
		m.Enter(m.Buyer(), offer, nil).MustRefuse(409, "not_started")
		m.Advance(time.Minute)
		mustShowState(m, offer, "open", 3)
		m.MustBeRefused(m.Buyer(), offer, sale.ErrDrawOnly)
		m.Join(m.Buyer(), offer, nil).MustRefuse(409, "draw_only")
		entrants := m.Entrants(offer, 20)
		m.Restart()
		for entry, buyer := range entrants {
			if again := m.Enter(buyer, offer, nil).Must(201); again.Text("entry") != entry || ownEntry(m, buyer, offer).Text("entry") != entry {
				t.Fatalf("entering again: %s, want %s", again, entry)
			}
		}
		open := slices.Concat(m.DrawRecord(offer).Body, m.Admin("GET /offers/"+offer.ID+"/draw", nil).Must(200).Body, m.Admin("GET /offers/"+offer.ID, nil).Body)

		m.Advance(malltest.PastTheDraw)

		after, ranked := m.DrawRecord(offer), mustVerify(m, offer, entrants)
		seed, _ := hex.DecodeString(after.Text("seed"))
		if draw.Commitment(seed) != before.Text("commitment") || bytes.Contains(open, []byte(after.Text("seed"))) || bytes.Contains(open, []byte(`"entries"`)) {
			t.Errorf("before the draw: %s; after it: %s", open, after)
		}
		mustHaveOrdered(m, offer, ranked[:3])
		m.Enter(m.Buyer(), offer, nil).MustRefuse(409, "ended")
		ownEntry(m, m.Buyer(), offer).MustRefuse(404, "not_found")
		for i, buyer := range ranked {
			own := ownEntry(m, buyer, offer).Must(200)
			if own.Int("rank") != i+1 || own.At("winner") != (i < 3) || (own.Text("order_id") != "") != (i < 3) || bytes.Contains(after.Body, []byte(buyer.ID)) {
				t.Errorf("the entrant of rank %d sees %s", i+1, own)
			}
		}
	})
}

func TestADrawsLineLastsWhileWinnersUnitsCanComeBack(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		offer := m.Draw(malltest.Offer{Quota: 2, Stock: 3, PayWithin: time.Hour})
		entrants := m.Entrants(offer, 6)
		for _, buyer := range entrants {
			m.Call(buyer.Token, "DELETE /offers/"+offer.ID+"/waitlist", nil).MustRefuse(409, "draw_only")
		}
		m.Advance(malltest.PastTheDraw)
		ranked := mustVerify(m, offer, entrants)
		m.Pay(ranked[0], mustBeServed(m, ranked[0], offer, 1))
		m.Call(ranked[2].Token, "DELETE /offers/"+offer.ID+"/waitlist", nil).Must(204)
		mustWaitAt(m, ranked[4], offer, 2)

		m.Advance(time.Hour)
		m.Pay(ranked[3], mustBeServed(m, ranked[3], offer, 1))
		m.Sweep()

		mustHaveOrdered(m, offer, []malltest.Buyer{ranked[0], ranked[1], ranked[3]})
		if left, late := ownEntry(m, ranked[2], offer), ownEntry(m, ranked[4], offer); left.Text("status") != "left" || late.Text("status") != "closed" {
			t.Errorf("with every unit paid for: %s and %s", left, late)
		}
		addQuota(m, offer, 1).MustRefuse(409, "ended")
		mustVerify(m, offer, entrants)
	})
}

func TestUnitsThatADrawHasNoEntrantsForGoBackToTheSKU(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		few, none := m.Draw(malltest.Offer{Quota: 5}), m.Draw(malltest.Offer{Quota: 5}, "public_value_source", "a value that is never given")
		entrants := m.Entrants(few, 2)

		m.Advance(malltest.PastTheDraw)

		mustHaveOrdered(m, few, mustVerify(m, few, entrants))
		mustVerify(m, none, nil)
		mustHaveAvailable(m, few.SKU, 3)
		mustHaveAvailable(m, none.SKU, 5)
		if record := m.DrawRecord(none); !bytes.Contains(record.Body, []byte(`"entries":[],"winners":[]`)) {
			t.Errorf("with no entries: %s", record)
		}
	})
}

func TestADrawPublishesItsEntriesAndThenWaitsForThePublicValue(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		offer := m.Draw(malltest.Offer{Quota: 2}, "public_value_source", "上证指数 3 月 1 日收盘价")
		give := func(o malltest.Offer, value string) malltest.Reply {
			return m.Admin("PUT /sales/"+o.Sale+"/public-value", malltest.JSON{"value": value})
		}
		entrants := m.Entrants(offer, 10)
		give(offer, "3,301.25").MustRefuse(409, "entries_not_listed")
		give(m.Draw(malltest.Offer{}), "3,301.25").MustRefuse(409, "no_public_value")

		m.Advance(malltest.PastTheDraw + 24*time.Hour)
		listed := m.DrawRecord(offer)
		if listed.Text("status") != "awaiting_value" || listed.Text("entries.9") == "" || listed.At("seed") != nil || listed.At("winners") != nil {
			t.Fatalf("before the value: %s", listed)
		}
		give(offer, " ").MustRefuse(422, "invalid")
		give(offer, "3,301.25").Must(204)
		give(offer, "3,301.26").MustRefuse(409, "value_given")
		m.Sweep()
		give(offer, "3,301.25").Must(204)

		mustHaveOrdered(m, offer, mustVerify(m, offer, entrants)[:2])
		if drawn := m.DrawRecord(offer); drawn.Text("public_value") != "3,301.25" || drawn.Text("entries_sha256") != listed.Text("entries_sha256") {
			t.Errorf("after the value: %s", drawn)
		}
	})
}

func TestEntriesAreBehindTheCaptchaAndStopWhilePaused(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		offer, race, buyer := m.Draw(malltest.Offer{}, "guard", "captcha"), m.Offer(malltest.Offer{}), m.Buyer()
		m.Enter(buyer, race, nil).MustRefuse(409, "not_a_draw")
		m.Call("", "GET /offers/"+race.ID+"/draw", nil).MustRefuse(404, "not_found")
		m.Enter(buyer, offer, nil).MustRefuse(403, "captcha_required")
		entry := m.Enter(buyer, offer, m.Captcha(buyer, offer, "").Solution(0)).Must(201).Text("entry")

		m.Admin("POST /offers/"+offer.ID+"/pause", nil).Must(200)
		m.Enter(m.Buyer(), offer, nil).MustRefuse(409, "paused")
		m.Advance(malltest.PastTheDraw)
		mustHaveOrdered(m, offer, nil)

		m.Admin("POST /offers/"+offer.ID+"/resume", nil).Must(200)
		mustHaveOrdered(m, offer, mustVerify(m, offer, map[string]malltest.Buyer{entry: buyer}))
	})
}

func TestEveryEntryThatIsAcknowledgedAtTheEndIsInTheDraw(t *testing.T) {
	t.Parallel()
	m := malltest.Cluster(t)
	nodes := []*malltest.Mall{m, m.Node()}
	offer, buyers := m.Draw(malltest.Offer{Quota: 5}), m.Buyers(600)

	replies := malltest.Together(len(buyers), func(i int) malltest.Reply {
		if i == len(buyers)/2 {
			m.MoveClock(malltest.PastTheDraw)
		}
		if i >= len(buyers)/2 && i%50 < 2 {
			if _, err := nodes[i%2].Shop.Checkout.SweepDraws(t.Context()); err != nil {
				t.Error(err)
			}
		}
		return nodes[i%2].Enter(buyers[i], offer, nil)
	})
	m.Sweep()

	entrants := map[string]malltest.Buyer{}
	for i, reply := range replies {
		if reply.Status == 201 {
			entrants[reply.Text("entry")] = buyers[i]
		} else {
			reply.MustRefuse(409, "ended")
		}
	}
	ranked := mustVerify(m, offer, entrants)
	mustHaveOrdered(m, offer, ranked[:min(5, len(ranked))])
}

func TestADrawThatFailsAtAnyStepEndsTheSame(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		// More than a page of the ranking, and more winners than one transaction serves.
		const units = 1030
		offer := m.Draw(malltest.Offer{Quota: units})
		entrants := m.Entrants(offer, units+20)
		rename := func(from, to string) {
			testbed.Check(t, m.Shop.DB.Write(t.Context(), func(ctx context.Context, tx *db.Tx) error {
				return tx.Exec(ctx, "ALTER TABLE "+from+" RENAME TO "+to)
			}))
		}
		commitment := m.DrawRecord(offer).Text("commitment")

		// Without each table in turn the draw gets one step further, and then the node stops.
		steps := []string{"entries", "rankings", "order_lines"}
		for _, table := range steps {
			rename(table, table+"_gone")
		}
		m.MoveClock(malltest.PastTheDraw)
		for _, table := range steps {
			if _, err := m.Shop.Checkout.SweepDraws(t.Context()); err == nil {
				t.Fatalf("the draw did not need %s", table)
			}
			m.Restart()
			m.MustCount(offer, malltest.Counts{Quota: units, Available: units})
			if record := m.DrawRecord(offer); record.At("seed") != nil || record.Text("commitment") != commitment {
				t.Fatalf("without %s: %s", table, record)
			}
			rename(table+"_gone", table)
		}
		m.Sweep()

		ranked := mustVerify(m, offer, entrants)
		mustHaveOrdered(m, offer, ranked[:units])
		mustWaitAt(m, ranked[units+19], offer, 20)
	})
}

func TestTheScriptInTheDocsFindsTheSameWinners(t *testing.T) {
	t.Parallel()
	python, err := exec.LookPath("python3")
	if err != nil {
		testbed.Check(t, testbed.ErrMissing)
	}
	page, err := os.ReadFile("../../docs/fairness.md")
	testbed.Check(t, err)
	script := regexp.MustCompile("(?s)```python\n(.*?)```").FindSubmatch(page)[1]
	if lines := bytes.Count(script, []byte("\n")); lines > 20 {
		t.Errorf("the script has %d lines", lines)
	}
	m := malltest.Embedded(t)
	plain, mixed := m.Draw(malltest.Offer{Quota: 7}), m.Draw(malltest.Offer{Quota: 7}, "public_value_source", "双色球")
	entrants := []map[string]malltest.Buyer{m.Entrants(plain, 50), m.Entrants(mixed, 50)}
	m.Advance(malltest.PastTheDraw)
	m.Admin("PUT /sales/"+mixed.Sale+"/public-value", malltest.JSON{"value": "红球 03 11 17 蓝球 09"}).Must(204)
	m.Sweep()

	for i, offer := range []malltest.Offer{plain, mixed} {
		command := exec.CommandContext(t.Context(), python, "-c", string(script))
		command.Stdin, command.Stderr = bytes.NewReader(m.DrawRecord(offer).Body), t.Output()
		output, err := command.Output()
		testbed.Check(t, err)
		mustHaveOrdered(m, offer, db.Keys(strings.Fields(string(output)), func(entry string) malltest.Buyer { return entrants[i][entry] }))
	}
}

func TestARecordedClaimOnADrawIsRefusedTheSameWayAgain(t *testing.T) {
	t.Parallel()
	m := malltest.Embedded(t)
	offer, err := id.Parse[id.Offer](m.Draw(malltest.Offer{}).ID)
	testbed.Check(t, err)
	buyer, err := id.Parse[id.Buyer](m.Buyer().ID)
	testbed.Check(t, err)
	// A claim with a key is promised when it goes round a Redis that is down.
	claim := checkout.Claim{Identity: order.Identity{Offer: offer, Buyer: buyer, Key: 1}, Quantity: 1, AcceptedAt: m.Now(), Promised: true}
	anyone := func(context.Context, *db.Tx, *sale.Offer, int) (func(id.Buyer) bool, error) { return nil, nil }

	for try := range 2 {
		d, err := db.Writing(t.Context(), m.Shop.DB, func(ctx context.Context, tx *db.Tx) (checkout.Decision, error) {
			return checkout.Decide(ctx, tx, m.Shop.Checkout.Rules, []checkout.Claim{claim}, anyone)
		})
		testbed.Check(t, err)
		if got := d.Outcomes[0]; got.Refusal != sale.ErrDrawOnly || !got.Recorded {
			t.Errorf("try %d: %+v", try+1, got)
		}
	}
}
