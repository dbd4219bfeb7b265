package malltest

import (
	"maps"
	"net/http"
	"slices"
	"time"
)

// Join asks for a place in an offer's line. It is safe on any goroutine.
func (c *Client) Join(buyer Buyer, offer Offer, body any) Reply {
	return c.Call(buyer.Token, "POST /offers/"+offer.ID+"/waitlist", body)
}

// Line signs in new buyers, and has them join an offer's line one after another.
func (c *Client) Line(offer Offer, count int) []Buyer {
	c.T.Helper()
	buyers := c.Buyers(count)
	for _, buyer := range buyers {
		c.Join(buyer, offer, nil).Must(http.StatusCreated)
	}
	return buyers
}

// Place reads a buyer's place in an offer's line.
func (c *Client) Place(buyer Buyer, offer Offer) Reply {
	return c.Call(buyer.Token, "GET /offers/"+offer.ID+"/waitlist", nil)
}

// BuyersInTurn returns the buyer of each of an offer's orders, the oldest first.
func (c *Client) BuyersInTurn(offer Offer) (ids []string) {
	c.T.Helper()
	buyers := c.BuyersByOrder(offer)
	for _, order := range slices.Sorted(maps.Keys(buyers)) {
		ids = append(ids, buyers[order])
	}
	return ids
}

// Draw is Offer in a sale by draw. terms are more members of the sale's body, as names and values in turn.
func (c *Client) Draw(o Offer, terms ...any) Offer {
	c.T.Helper()
	o.Terms = JSON{"mode": "draw"}
	for i := 0; i+1 < len(terms); i += 2 {
		o.Terms[terms[i].(string)] = terms[i+1]
	}
	return c.Offer(o)
}

// Enter asks to enter an offer's draw. It is safe on any goroutine.
func (c *Client) Enter(buyer Buyer, offer Offer, body any) Reply {
	return c.Call(buyer.Token, "POST /offers/"+offer.ID+"/entries", body)
}

// Entrants signs in new buyers, enters them all at once, and returns them by their entries.
func (c *Client) Entrants(offer Offer, count int) map[string]Buyer {
	c.T.Helper()
	buyers, byEntry := c.Buyers(count), map[string]Buyer{}
	for i, reply := range Together(count, func(i int) Reply { return c.Enter(buyers[i], offer, nil) }) {
		byEntry[reply.Must(http.StatusCreated).Text("entry")] = buyers[i]
	}
	return byEntry
}

// DrawRecord reads what the public may know of an offer's draw.
func (c *Client) DrawRecord(offer Offer) Reply {
	c.T.Helper()
	return c.Call("", "GET /offers/"+offer.ID+"/draw", nil).Must(http.StatusOK)
}

// PastTheDraw is how far the clock must move for a draw that has just opened, with the usual length, to be made.
const PastTheDraw = time.Hour + 2*time.Second
