package conformance

import (
	"strings"
	"testing"
	"time"

	"flashmall/internal/malltest"
	"flashmall/internal/testbed"
)

func TestACaptchaIsOneTryByOneBuyerAtOneOffer(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		offer, other := guarded(m, "captcha", malltest.Offer{}), guarded(m, "captcha", malltest.Offer{})
		buyer := m.Buyer()
		fails := func(reply malltest.Reply) { t.Helper(); reply.MustRefuse(403, "captcha_required") }
		fails(m.Ticket(buyer, offer, nil))
		fails(m.Ticket(buyer, offer, malltest.JSON{"captcha": "made-up:120"}))

		missed := m.Captcha(buyer, offer, "")
		fails(m.Ticket(buyer, offer, missed.Solution(5)))
		fails(m.Ticket(buyer, offer, missed.Solution(0)))

		stale := m.Captcha(buyer, offer, "")
		m.MoveClock(2 * time.Minute)
		fails(m.Ticket(buyer, offer, stale.Solution(0)))

		captcha := m.Captcha(buyer, offer, "")
		fails(m.Ticket(m.Buyer(), offer, captcha.Solution(0)))
		fails(m.Ticket(buyer, other, captcha.Solution(0)))
		ticket := m.Ticket(buyer, offer, captcha.Solution(-4)).Must(201)
		fails(m.Ticket(buyer, offer, captcha.Solution(0)))
		if won := m.ClaimWith(buyer, ticket); won.Text("status") != "won" {
			t.Errorf("%s, want a win", won)
		}
	})
}

func TestSpokenDigitsStandInForTheSlider(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		offer, buyer := guarded(m, "captcha", malltest.Offer{}), m.Buyer()
		m.Call(buyer.Token, "POST /offers/"+offer.ID+"/captchas?audio=xx", nil).MustRefuse(422, "invalid")
		m.Ticket(buyer, offer, m.Captcha(buyer, offer, "?audio=en").Solution(1)).MustRefuse(403, "captcha_required")
		spoken := m.Captcha(buyer, offer, "?audio=zh")
		if !strings.HasPrefix(spoken.Text("audio"), "data:audio/wav;base64,UklGR") || spoken.At("picture") != nil {
			t.Errorf("%s, want a recording", spoken)
		}
		m.Ticket(buyer, offer, spoken.Solution(0)).Must(201)
	})
}

func TestNobodyWithoutAChanceIsShownACaptcha(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		offer, first, late := guarded(m, "captcha", malltest.Offer{StartsIn: time.Minute}), m.Buyer(), m.Buyer()
		ask := func(buyer malltest.Buyer) malltest.Reply {
			return m.Call(buyer.Token, "POST /offers/"+offer.ID+"/captchas", nil)
		}
		ask(first).MustRefuse(409, "not_started")
		m.Advance(time.Minute)
		ticket := m.Ticket(first, offer, m.Captcha(first, offer, "").Solution(0)).Must(201)
		ask(late).MustRefuse(409, "gate_full")
		m.ClaimWith(first, ticket)
		m.Sweep()
		ask(late).MustRefuse(409, "sold_out")
		ask(first).MustRefuse(409, "limit_reached")
	}, "--tickets-per-unit", "1")
}

func TestBlindGuessesAtCaptchasAreSlowed(t *testing.T) {
	t.Parallel()
	m := malltest.Embedded(t)
	offer, buyer := guarded(m, "captcha", malltest.Offer{}), m.Buyer()
	var captchas []malltest.Captcha
	for range 20 {
		captchas = append(captchas, m.Captcha(buyer, offer, ""))
	}
	got := countReplies(malltest.Together(20, func(i int) malltest.Reply { return m.Ticket(buyer, offer, captchas[i].Solution(30)) }))
	if got["captcha_required"] < 5 || got["rate_limited"] < 10 {
		t.Errorf("twenty wrong answers met %v", got)
	}
}

func TestTwoNodesGiveACaptchaOneTry(t *testing.T) {
	t.Parallel()
	a := malltest.Cluster(t, "--tickets-per-unit", "1")
	nodes := []*malltest.Mall{a, a.Node()}
	offer, buyer, late := guarded(a, "captcha", malltest.Offer{}), a.Buyer(), a.Buyer()
	captcha := a.Captcha(buyer, offer, "")
	tries := malltest.Together(6, func(i int) malltest.Reply { return nodes[i%2].Ticket(buyer, offer, captcha.Solution(0)) })
	if got := countReplies(tries); got["ok"] != 1 || got["captcha_required"] != 5 {
		t.Errorf("six tries at one captcha met %v", got)
	}
	for _, node := range nodes {
		testbed.Eventually(t, "the node knows that the gate is full", func() bool {
			return node.Call(late.Token, "POST /offers/"+offer.ID+"/captchas", nil).Text("code") == "gate_full"
		})
	}
}
