package malltest

import (
	"cmp"
	"crypto/rand"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"flashmall/internal/fault"
)

// Buyer is a signed-in buyer.
type Buyer struct {
	ID    string `json:"buyer_id"`
	Token string `json:"token"`
}

// Buyer signs in a new buyer.
func (c *Client) Buyer() Buyer {
	c.T.Helper()
	return c.Buyers(1)[0]
}

// Buyers signs in new buyers.
func (c *Client) Buyers(count int) []Buyer {
	c.T.Helper()
	names := make([]string, count)
	for i := range names {
		names[i] = rand.Text()
	}
	var buyers []Buyer
	for chunk := range slices.Chunk(names, 1000) {
		var page struct{ Items []Buyer }
		c.Admin("POST /buyer-tokens", JSON{"external_ids": chunk}).Must(http.StatusOK).Into(&page)
		buyers = append(buyers, page.Items...)
	}
	return buyers
}

// SKU adds a product with one SKU, and returns the SKU's id.
func (c *Client) SKU(price, stock int) string {
	c.T.Helper()
	product := JSON{"title": "保温杯", "skus": []JSON{{"code": rand.Text(), "price": price, "stock": stock}}}
	return c.Admin("POST /products", product).Must(http.StatusCreated).Text("skus.0.id")
}

// Offer describes an offer to add. Its zero fields mean: one unit at 9.90, one
// per buyer, of a new SKU with just that stock, in a new unguarded sale that
// starts now and lasts an hour.
type Offer struct {
	Quota, Limit, Price, Stock int
	StartsIn, Lasts, PayWithin time.Duration
	// Terms are more members of the sale's body.
	Terms JSON

	ID, SKU, Sale string
}

// Offer adds an offer, and returns it with its ids.
func (c *Client) Offer(o Offer) Offer {
	c.T.Helper()
	o.Quota, o.Limit, o.Price = cmp.Or(o.Quota, 1), cmp.Or(o.Limit, 1), cmp.Or(o.Price, 990)
	if o.SKU == "" {
		o.SKU = c.SKU(10*o.Price, cmp.Or(o.Stock, o.Quota))
	}
	if o.Sale == "" {
		starts := c.Now().Add(o.StartsIn)
		sale := JSON{
			"title": "整点秒杀", "guard": "none", "starts_at": starts, "ends_at": starts.Add(cmp.Or(o.Lasts, time.Hour)),
			"pay_within_seconds": int(cmp.Or(o.PayWithin, 15*time.Minute).Seconds()),
		}
		for name, value := range o.Terms {
			sale[name] = value
		}
		o.Sale = c.Admin("POST /sales", sale).Must(http.StatusCreated).Text("id")
	}
	offer := JSON{"sku_id": o.SKU, "price": o.Price, "quota": o.Quota, "limit_per_buyer": o.Limit}
	o.ID = c.Admin("POST /sales/"+o.Sale+"/offers", offer).Must(http.StatusCreated).Text("id")
	return o
}

// Counts are where an offer's units are.
type Counts struct{ Quota, Available, Held, Sold int }

// Counts reads an offer's exact counts.
func (c *Client) Counts(offer Offer) (counts Counts) {
	c.T.Helper()
	c.Admin("GET /offers/"+offer.ID, nil).Must(http.StatusOK).Into(&counts)
	return counts
}

// Available reads how many of a SKU's units are free to buy.
func (c *Client) Available(sku string) int {
	c.T.Helper()
	return c.Admin("GET /skus/"+sku, nil).Must(http.StatusOK).Int("available")
}

// Claim claims an offer and follows the claim to its end. The reply has an
// order_id and no code if it won, and a code if not. It is safe on any goroutine.
func (c *Client) Claim(buyer Buyer, offer Offer, body any, headers ...string) Reply {
	return c.Follow(buyer, c.Call(buyer.Token, "POST /offers/"+offer.ID+"/claims", body, headers...))
}

// Follow polls a claim for as long as it is queued.
func (c *Client) Follow(buyer Buyer, reply Reply) Reply {
	for deadline := time.Now().Add(time.Minute); reply.Text("status") == "queued" && time.Now().Before(deadline); {
		reply = c.Call(buyer.Token, "GET /claims/"+reply.Text("id")+"?wait=5", nil)
	}
	return reply
}

// MustWin claims one unit, and returns the order's id.
func (c *Client) MustWin(buyer Buyer, offer Offer) string {
	c.T.Helper()
	reply := c.Claim(buyer, offer, nil)
	if reply.Text("status") != "won" {
		c.T.Fatalf("%s, want a win", reply)
	}
	return reply.Text("order_id")
}

// MustBeRefused claims one unit, and expects to lose for this reason.
func (c *Client) MustBeRefused(buyer Buyer, offer Offer, why *fault.Error) Reply {
	c.T.Helper()
	reply := c.Claim(buyer, offer, nil)
	if reply.Text("code") != why.Code {
		c.T.Fatalf("%s, want %s", reply, why.Code)
	}
	return reply
}

// Address adds an address, and returns its id.
func (c *Client) Address(buyer Buyer) string {
	c.T.Helper()
	address := JSON{"recipient": "收件人", "phone": "13800000000", "region": "上海市 浦东新区", "street": "示例路 1 号"}
	return c.Call(buyer.Token, "POST /addresses", address).Must(http.StatusCreated).Text("id")
}

// StartPayment gives an order an address and starts a sandbox payment. It returns the route that pays, for Fetch.
func (c *Client) StartPayment(buyer Buyer, order string) string {
	c.T.Helper()
	c.Call(buyer.Token, "PUT /orders/"+order+"/address", JSON{"address_id": c.Address(buyer)}).Must(http.StatusOK)
	started := c.Call(buyer.Token, "POST /orders/"+order+"/payments", JSON{"provider": "sandbox"}).Must(http.StatusCreated)
	page, err := url.Parse(started.Text("url"))
	if err != nil {
		c.T.Fatal(err)
	}
	return "POST " + page.Path
}

// Pay pays an order in the sandbox.
func (c *Client) Pay(buyer Buyer, order string) {
	c.T.Helper()
	c.Fetch("", c.StartPayment(buyer, order), nil).Must(http.StatusOK)
}

// Order reads an order.
func (c *Client) Order(order string) Reply {
	c.T.Helper()
	return c.Admin("GET /orders/"+order, nil).Must(http.StatusOK)
}

// Together calls do for each of 0 to count-1, up to 256 at a time, and returns the results in that order.
func Together[T any](count int, do func(i int) T) []T {
	results := make([]T, count)
	var next atomic.Int64
	var running sync.WaitGroup
	for range min(count, 256) {
		running.Go(func() {
			for i := int(next.Add(1) - 1); i < count; i = int(next.Add(1) - 1) {
				results[i] = do(i)
			}
		})
	}
	running.Wait()
	return results
}
