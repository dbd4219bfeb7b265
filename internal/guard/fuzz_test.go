package guard

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"flashmall/internal/id"
	"flashmall/internal/sale"
)

func FuzzOnlyTheBuyersOwnTicketPasses(f *testing.F) {
	now, tickets := time.Unix(1_800_000_000, 0), newTickets(Settings{TicketsPerUnit: 1, TicketLife: time.Minute}, nil, nil, "secret")
	ticket, err := tickets.Issue(f.Context(), &sale.Offer{ID: 1, Quota: 1}, 2, now)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(ticket.Token, int64(1), int64(2))
	f.Add(ticket.Token, int64(2), int64(1))
	f.Add(ticket.Token[1:]+"A", int64(1), int64(2))
	f.Fuzz(func(t *testing.T, text string, offer, buyer int64) {
		passed := tickets.Check([]byte(text), id.Offer(offer), id.Buyer(buyer), now) == nil
		if passed != (text == ticket.Token && offer == 1 && buyer == 2) {
			t.Errorf("%q of buyer %d on offer %d: passed is %v", text, buyer, offer, passed)
		}
	})
}

func FuzzOnlyANearAnswerSolvesACaptcha(f *testing.F) {
	now, captchas := time.Unix(1_800_000_000, 0), newCaptchas(nil, nil, "secret", nil)
	asked := captchas.seal.close(challenge{offer: 1, buyer: 2, expires: now.UnixMilli() + 1, nonce: 3, answer: 100, slack: 4})
	for _, answer := range []string{"", ":", ":104", ":105", ":-9223372036854775708", ":100:100", ":1e2"} {
		f.Add(asked + answer)
	}
	f.Fuzz(func(t *testing.T, solution string) {
		answer, own := strings.CutPrefix(solution, asked+":")
		number, err := strconv.Atoi(answer)
		solved := captchas.Check(t.Context(), solution, 1, 2, now) == nil
		if solved != (own && err == nil && number >= 96 && number <= 104) {
			t.Errorf("%q: solved is %v", solution, solved)
		}
		captchas.tried.InvalidateAll()
		set, bucket := captchas.failures.lock(2, 0)
		bucket.fullAt = 0
		set.mu.Unlock()
	})
}
