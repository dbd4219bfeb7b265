package main

import (
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/url"
	"strings"
	"time"

	"flashmall/bench/rig"
	"flashmall/internal/malltest"
)

// fullPage is the API's default limit.
const fullPage = 50

// listing is one request for a list, with how many rows it must give.
type listing struct {
	token, path string
	rows        int
}

// timeLists asks for each list once a round, with nothing warmed, and records the slowest.
func timeLists(b *rig.B, shop *rig.Shop, name string, lists []listing) {
	c := shop.Connect()
	defer c.Close()
	for range b.Rounds() {
		var slowest time.Duration
		var slowestPath string
		for _, l := range lists {
			began := time.Now()
			reply := c.Must(http.StatusOK, l.token, "GET /api/v1/admin"+l.path, "")
			if took := time.Since(began); took > slowest {
				slowest, slowestPath = took, l.path
			}
			var page struct{ Items []json.RawMessage }
			if b.Check(json.Unmarshal(reply, &page)); len(page.Items) != l.rows {
				b.Fatalf("%s gave %d rows, want %d", l.path, len(page.Items), l.rows)
			}
		}
		log.Print("  the slowest was ", slowestPath)
		b.Record(rig.Figure{
			Name: fmt.Sprintf("%s, the slowest of %d", name, len(lists)), Value: slowest.Seconds() * 1000, Unit: " ms", Target: rig.Target{Under: 100},
		})
	}
}

func embeddedLists(b *rig.B) { orderLists(b, b.Embedded("--payments", "sandbox"), "Embedded") }

func clusterLists(b *rig.B) { orderLists(b, b.Cluster("--payments", "sandbox"), "Cluster") }

// orderLists measures staff's lists in a shop with a million orders.
func orderLists(b *rig.B, shop *rig.Shop, store string) {
	s := storeOrders(b, shop)
	b.Rest()
	name := fmt.Sprintf("%s, %s orders: ", store, rig.Number(float64(s.Count)))
	key := func(merchant string) string { return shop.StaffKey("merchant", merchant) }
	operator, large, small, idle := malltest.AdminKey, key(s.Large), key(s.Small), key(s.Idle)
	midway := url.QueryEscape(s.Midway.Format(time.RFC3339Nano))

	// Each filter, with the rows that the operator and the small merchant get.
	filters := map[string][2]int{
		"": {fullPage, 2}, "number=" + s.First: {1, 1}, "number=7": {}, "buyer_id=7": {}, "offer_id=7": {},
		"buyer_id=" + s.Buyer.ID: {9, 1}, "buyer_id=" + s.Buyer.ID + "&status=refunded": {},
		"from=2099-01-01T00:00:00Z": {}, "until=2026-01-02T00:00:00Z": {}, "from=" + midway: {fullPage, 1}, "until=" + midway: {fullPage, 1},
		"offer_id=" + s.Served.ID: {fullPage, 0}, "offer_id=" + s.Lapsed.ID + "&from=" + midway: {},
	}
	for _, status := range strings.Fields("unpaid paid shipped completed cancelled refunded") {
		when := func(holds bool, rows int) int {
			if holds {
				return rows
			}
			return 0
		}
		unpaid, cancelled, query := status == "unpaid", status == "cancelled", "status="+status
		filters[query] = [2]int{fullPage, when(unpaid, 2)}
		filters[query+"&from="+midway] = [2]int{when(unpaid, fullPage), when(unpaid, 1)}
		filters[query+"&until="+midway] = [2]int{fullPage, when(unpaid, 1)}
		filters[query+"&offer_id="+s.Served.ID] = [2]int{when(!cancelled, fullPage), 0}
		filters[query+"&offer_id="+s.Lapsed.ID] = [2]int{when(cancelled, fullPage), 0}
		filters[query+"&offer_id="+s.Latest.ID] = [2]int{when(unpaid, fullPage), 0}
	}
	var staff, merchants []listing
	for query, rows := range filters {
		path, ofLarge := "/orders?"+query, rows[0]
		if ofLarge < fullPage {
			ofLarge -= rows[1]
		}
		staff = append(staff, listing{operator, path, rows[0]},
			listing{operator, path + "&merchant_id=" + s.Large, ofLarge}, listing{operator, path + "&merchant_id=" + s.Small, rows[1]})
		merchants = append(merchants, listing{large, path, ofLarge}, listing{small, path, rows[1]}, listing{idle, path, 0})
	}
	timeLists(b, shop, name+"filters of orders", staff)
	timeLists(b, shop, name+"filters of orders as a merchant", merchants)

	moves := rig.Size(b, fullPage, 4)
	others := []listing{
		{operator, "/buyers", fullPage}, {operator, "/buyers?q=A", fullPage}, {operator, "/buyers?q=nobody", 0},
		{operator, "/buyers?q=" + s.Buyer.ID, 1}, {operator, "/buyers?q=13800000000", fullPage}, {operator, "/buyers?blocked=true", 0},
		{operator, "/buyers/" + s.Buyer.ID + "/points", 1}, {large, fmt.Sprintf("/skus/%s/ledger?limit=%d", s.Served.SKU, moves), moves},
		{operator, "/coupons?state=open", 0}, {large, "/products", fullPage}, {small, "/products?max_available=0", 1},
	}
	for status, rows := range map[string]int{"": fullPage, "requested": fullPage, "approved": fullPage, "rejected": 0, "withdrawn": 0} {
		path := "/refund-requests?status=" + status
		others = append(others, listing{operator, path, rows}, listing{large, path, rows}, listing{small, path, 0})
	}
	timeLists(b, shop, name+"lists of refunds, buyers and stock", others)
}

// productLists measures the filters of products in a large catalog, where the few that match are the oldest.
func productLists(b *rig.B) {
	shop, skus := b.Embedded(), rig.Size(b, 100_000, 10_000)
	merchant := shop.Admin("POST /merchants", malltest.JSON{"name": "商家"}).Must(http.StatusCreated).Text("id")
	shop.Admin("POST /products", malltest.JSON{
		"title": "Oldest kettle", "merchant_id": merchant, "brand": "Rare", "category": "Kettles", "listed": false,
		"skus": []malltest.JSON{{"code": "OLDEST", "price": 1, "stock": 0}},
	}).Must(http.StatusCreated)
	rig.Each(skus/skusPerProduct, browsers, func(_, i int) {
		product := sampleProduct(i)
		for _, sku := range product["skus"].([]malltest.JSON) {
			sku["stock"] = 10
		}
		shop.Admin("POST /products", product).Must(http.StatusCreated)
	})
	b.Rest()
	own := shop.StaffKey("merchant", merchant)
	var lists []listing
	for query, rows := range map[string][2]int{
		"": {fullPage, 1}, "q=" + url.QueryEscape("手机"): {fullPage, 0}, "q=KETTLE+oldest": {1, 1}, "q=OLDEST": {1, 1}, "q=nothing": {},
		"brand=Rare": {1, 1}, "brand=None": {}, "category=Kettles": {1, 1}, "listed=false": {1, 1}, "merchant_id=" + merchant: {1, 1},
		"max_available=0": {1, 1}, "max_available=10": {fullPage, 1}, "max_available=0&listed=true": {}, "max_available=10&q=nothing": {},
	} {
		lists = append(lists, listing{malltest.AdminKey, "/products?" + query, rows[0]}, listing{own, "/products?" + query, rows[1]})
	}
	timeLists(b, shop, rig.Number(float64(skus))+" SKUs: filters of products", lists)
}
