package malltest

import (
	"cmp"
	"maps"
	"net/http"
	"strconv"
)

// Answer is a reply in one word: its code, or else its status member, or else its HTTP status.
func (r Reply) Answer() string {
	return cmp.Or(r.Text("code"), r.Text("status"), strconv.Itoa(r.Status))
}

// Answers counts replies by their Answer.
type Answers = map[string]int

// MustAnswer ends the test unless the replies have just these answers.
func (c *Client) MustAnswer(replies []Reply, want Answers) {
	c.T.Helper()
	got, examples := Answers{}, map[string]Reply{}
	for _, reply := range replies {
		answer := reply.Answer()
		got[answer]++
		examples[answer] = reply
	}
	if !maps.Equal(got, want) {
		c.T.Fatalf("the answers are %v, want %v; for example %v", got, want, examples)
	}
}

// MustCount ends the test unless the offer has these counts.
func (c *Client) MustCount(offer Offer, want Counts) {
	c.T.Helper()
	if got := c.Counts(offer); got != want {
		c.T.Fatalf("the offer's counts are %+v, want %+v", got, want)
	}
}

// ClaimTogether has each buyer claim one unit, all at once, and returns how each claim ended.
func (c *Client) ClaimTogether(buyers []Buyer, offer Offer) []Reply {
	return Together(len(buyers), func(i int) Reply { return c.Claim(buyers[i], offer, nil) })
}

// BuyersByOrder reads all of an offer's orders, and returns the id of each one's buyer.
func (c *Client) BuyersByOrder(offer Offer) map[string]string {
	c.T.Helper()
	buyers := map[string]string{}
	for cursor := ""; ; {
		var page struct {
			Items []struct {
				ID    string
				Buyer string `json:"buyer_id"`
			}
			Next string
		}
		c.Admin("GET /orders?limit=1000&offer_id="+offer.ID+cursor, nil).Must(http.StatusOK).Into(&page)
		for _, o := range page.Items {
			buyers[o.ID] = o.Buyer
		}
		if page.Next == "" {
			return buyers
		}
		cursor = "&cursor=" + page.Next
	}
}
