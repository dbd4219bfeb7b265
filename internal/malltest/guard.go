package malltest

import (
	"net/http"
	"strconv"

	"flashmall/internal/guard"
)

// Captcha is a puzzle with its answer, which a test reads with the shop's secret.
type Captcha struct {
	Reply
	Answer int
}

// Captcha asks for a puzzle. query is empty, or such as "?audio=zh".
func (m *Mall) Captcha(buyer Buyer, offer Offer, query string) Captcha {
	m.T.Helper()
	reply := m.Call(buyer.Token, "POST /offers/"+offer.ID+"/captchas"+query, nil).Must(http.StatusCreated)
	answer, err := guard.Solver(m.Shop.Secret)(reply.Text("id"))
	if err != nil {
		m.T.Fatal(err)
	}
	return Captcha{reply, answer}
}

// Solution is the body of a ticket request that misses the answer by this much.
func (c Captcha) Solution(miss int) JSON {
	return JSON{"captcha": c.Text("id") + ":" + strconv.Itoa(c.Answer+miss)}
}

// Ticket asks for a ticket. It is safe on any goroutine.
func (c *Client) Ticket(buyer Buyer, offer Offer, body any) Reply {
	return c.Call(buyer.Token, "POST /offers/"+offer.ID+"/tickets", body)
}

// ClaimWith is Claim at a ticket's URL.
func (c *Client) ClaimWith(buyer Buyer, ticket Reply, headers ...string) Reply {
	return c.Follow(buyer, c.Fetch(buyer.Token, "POST "+ticket.Text("claim_url"), nil, headers...))
}
