package conformance

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"flashmall/internal/malltest"
)

// documentedRoutes maps each "METHOD /path" in the OpenAPI document to its security schemes.
func documentedRoutes(m *malltest.Mall) map[string][]map[string]any {
	var document struct {
		Paths map[string]map[string]struct{ Security []map[string]any }
	}
	m.Fetch("", "GET /openapi.json", nil).Must(200).Into(&document)
	routes := map[string][]map[string]any{}
	for path, operations := range document.Paths {
		for method, operation := range operations {
			routes[strings.ToUpper(method)+" "+path] = operation.Security
		}
	}
	return routes
}

func TestOpenAPIDescribesTheCoreRoutes(t *testing.T) {
	t.Parallel()
	routes := documentedRoutes(malltest.Embedded(t))
	for _, route := range []string{
		"POST /accounts", "POST /login", "POST /logout", "GET /me", "POST /me/password", "POST /addresses", "GET /offers/{id}",
		"POST /offers/{id}/claims", "GET /claims/{id}", "GET /orders", "GET /orders/{id}", "PUT /orders/{id}/address",
		"POST /orders/{id}/cancel", "POST /orders/{id}/payments", "POST /admin/products", "GET /admin/products", "GET /admin/skus/{id}",
		"PATCH /admin/skus/{id}", "POST /admin/sales", "POST /admin/sales/{id}/offers", "GET /admin/offers/{id}",
		"POST /admin/offers/{id}/quota", "POST /admin/offers/{id}/pause", "POST /admin/offers/{id}/resume", "GET /admin/orders",
		"POST /admin/buyer-tokens",
	} {
		if _, found := routes[strings.Replace(route, " ", " /api/v1", 1)]; !found {
			t.Errorf("the document lacks %s", route)
		}
	}
}

func TestEveryDocumentedRouteChecksItsCallerFirst(t *testing.T) {
	t.Parallel()
	m := malltest.Embedded(t)
	for route, security := range documentedRoutes(m) {
		call := regexp.MustCompile(`\{\w+\}`).ReplaceAllString(route, "1")
		if strings.Contains(route, "/admin/") {
			m.Fetch(m.Buyer().Token, call, nil).MustRefuse(403, "forbidden")
		}
		if strings.Contains(route, "/admin/") || len(security) == 1 {
			m.Fetch("", call, nil).MustRefuse(401, "unauthorized")
		}
	}
}

func TestMetricsAreForOperatorsAndProbesForAnyone(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		offer := m.Offer(malltest.Offer{})
		m.ClaimTogether(m.Buyers(1), offer)
		m.ClaimTogether(m.Buyers(2), offer)

		m.Fetch("", "GET /healthz", nil).Must(200)
		m.Fetch("", "GET /readyz", nil).Must(200)
		m.Fetch("", "GET /debug/pprof/", nil).Must(404)
		m.Fetch("", "GET /metrics", nil).MustRefuse(401, "unauthorized")
		m.Fetch(m.Buyer().Token, "GET /metrics", nil).MustRefuse(403, "forbidden")
		if metrics := m.Fetch(malltest.AdminKey, "GET /metrics", nil).Must(200); !strings.Contains(string(metrics.Body), `flashmall_claims_total{answer="sold_out"} 2`) {
			t.Errorf("the metrics do not count two refusals:\n%s", metrics.Body)
		}
	})
}

func TestRequestsPastALimitAreRefused(t *testing.T) {
	t.Parallel()
	m := malltest.Embedded(t)
	offer, buyer := m.Offer(malltest.Offer{}), m.Buyer()
	padded := func(size int) string { return "{}" + strings.Repeat(" ", size-2) }

	m.Claim(buyer, offer, padded(1<<20+1)).MustRefuse(413, "too_large")
	m.Admin("POST /products", padded(1<<20+1)).MustRefuse(413, "too_large")
	m.Call("", "POST /accounts", padded(3<<20)).MustRefuse(413, "too_large")
	m.Call(buyer.Token, "GET /me", nil, "X-Padding", strings.Repeat("x", 16<<10)).MustRefuse(431, "too_large")
	for _, body := range []string{"", "{", "[]", "null", `{"title":"t"}`, strings.Repeat("[", 100_000)} {
		if reply := m.Admin("POST /products", body); reply.Answer() != "invalid" {
			t.Errorf("for the body %.20q, %s", body, reply)
		}
	}

	m.MustAnswer([]malltest.Reply{m.Claim(buyer, offer, padded(1<<20))}, malltest.Answers{"won": 1})
}

func TestMalformedIDsNameNothing(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		offer := m.Offer(malltest.Offer{})
		for _, bad := range []string{"0", "-1", "1.5", "abc", "9223372036854775808", "18446744073709551617", offer.ID + "x", "%27", "%00", "%E4%B8%80"} {
			buyer := m.Buyer()
			for _, route := range []string{"GET /offers/_", "POST /offers/_/claims", "GET /claims/_", "GET /orders/_", "POST /orders/_/cancel"} {
				m.Call(buyer.Token, strings.Replace(route, "_", bad, 1), nil).MustRefuse(404, "not_found")
			}
			for _, route := range []string{"GET /offers/_", "POST /offers/_/pause", "GET /skus/_", "GET /sales/_/offers"} {
				m.Admin(strings.Replace(route, "_", bad, 1), nil).MustRefuse(404, "not_found")
			}
			// A filter that cannot be read must not fall back to listing everything.
			m.Admin("GET /orders?offer_id="+bad, nil).MustRefuse(422, "invalid")
			m.Admin("GET /orders?cursor="+bad, nil).MustRefuse(422, "invalid")
		}
		for _, limit := range []string{"0", "-1", "1001", "many"} {
			m.Admin("GET /orders?limit="+limit, nil).MustRefuse(422, "invalid")
		}
		m.Call("", "GET /nothing", nil).MustRefuse(404, "not_found")
	})
}

func TestPagesCoverAListOnce(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		first, buyer := m.Offer(malltest.Offer{Quota: 6, Limit: 6}), m.Buyer()
		for range 6 {
			m.MustWin(buyer, first)
			m.Address(buyer)
		}
		for range 5 {
			m.Offer(malltest.Offer{Sale: first.Sale})
		}

		for path, token := range map[string]string{
			"/orders?": buyer.Token, "/addresses?": buyer.Token, "/admin/orders?offer_id=" + first.ID + "&": malltest.AdminKey,
			"/admin/products?": malltest.AdminKey, "/admin/sales/" + first.Sale + "/offers?": malltest.AdminKey,
		} {
			var ids []string
			for cursor, page := "", 1; page <= 3; page++ {
				reply := m.Call(token, "GET "+path+"limit=2"+cursor, nil).Must(200)
				ids, cursor = append(ids, reply.Text("items.0.id"), reply.Text("items.1.id")), "&cursor="+reply.Text("next")
				if reply.At("items.2") != nil || (reply.At("next") == nil) != (page == 3) {
					t.Errorf("page %d of 3 is %s", page, reply)
				}
			}
			if slices.Sort(ids); len(slices.Compact(ids)) != 6 || ids[0] == "" {
				t.Errorf("the pages of %s hold %q", path, ids)
			}
		}
		if empty := m.Call(m.Buyer().Token, "GET /orders", nil); strings.TrimSpace(string(empty.Body)) != `{"items":[],"next":null}` {
			t.Errorf("an empty list is %s", empty)
		}
	})
}
