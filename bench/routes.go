package main

import (
	"cmp"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"flashmall/bench/rig"
	"flashmall/internal/malltest"
)

// passes is how often each route is called.
const passes = 5

// routes times every route and command in a shop of a usual size, and in one ten times as large.
func routes(b *rig.B) {
	usual, mysql := rig.Size(b, 10_000, 1000), b.MySQL()
	for _, orders := range []int{usual, 10 * usual} {
		t := &tour{b: b, filled: fill(b, orders), times: map[string][]time.Duration{}}
		b.Rest()
		for range passes {
			for _, flow := range []func(){t.accounts, t.staff, t.catalog, t.shopping, t.sales, t.fairness, t.rehearsal, t.integrations, t.incidents} {
				flow()
			}
			t.reads()
		}
		// The audit runs on after its answer, so it is asked for last.
		t.admin("POST /sales/{}/audit", nil, t.large.Sale)
		b.Rest()
		name := rig.Number(float64(orders)) + " orders: "
		t.record(name)
		database, err := mysql.NewDatabase()
		b.Check(err)
		t.commands(name, database)
	}
}

// tour calls a shop's routes one at a time, and keeps their times.
type tour struct {
	*filled
	b *rig.B
	// times are by the route as /openapi.json writes it, with {} for each parameter.
	times map[string][]time.Duration
}

// fetch fills each {} of a route, and times a call that must succeed.
func (t *tour) fetch(token, route string, body any, parameters ...any) malltest.Reply {
	began := time.Now()
	reply := t.Fetch(token, fmt.Sprintf(strings.ReplaceAll(route, "{}", "%s"), parameters...), body)
	t.times[route] = append(t.times[route], time.Since(began))
	if reply.Status/100 != 2 {
		t.b.Fatalf("%s", reply)
	}
	return reply
}

func (t *tour) call(token, route string, body any, parameters ...any) malltest.Reply {
	return t.fetch(token, strings.Replace(route, " ", " /api/v1", 1), body, parameters...)
}

func (t *tour) admin(route string, body any, parameters ...any) malltest.Reply {
	return t.call(malltest.AdminKey, strings.Replace(route, " ", " /admin", 1), body, parameters...)
}

// operations lists the routes in /openapi.json.
func (t *tour) operations() (all []string) {
	var document struct{ Paths map[string]map[string]any }
	t.fetch("", "GET /openapi.json", nil).Into(&document)
	parameter := regexp.MustCompile(`{\w+}`)
	for path, methods := range document.Paths {
		for method := range methods {
			all = append(all, strings.ToUpper(method)+" "+parameter.ReplaceAllString(path, "{}"))
		}
	}
	slices.Sort(all)
	return all
}

// reads calls the pages, and every GET of the API whose parameter the filled shop has.
func (t *tour) reads() {
	parameters := map[string]string{
		"offers/{}/draw": t.drawn.ID, "offers/{}/entry": t.drawn.ID, "offers/{}/waitlist": t.soldOut.ID, "offers/{}": t.large.ID,
		"sales/{}": t.large.Sale, "products/{}": t.product, "skus/{}": t.large.SKU, "orders/{}": t.order,
		"buyers/{}": t.regular.ID, "receivers/{}": t.receiver.ID,
	}
	queries := map[string]string{"GET /api/v1/offers": "?ids=" + t.large.ID, "GET /api/v1/admin/lookup": "?q=" + t.regular.ID}
	routes := append(t.operations(), "GET /api/v1/search?q=手机", "GET /api/v1/admin/lookup?q=13800000000", "GET /api/v1/offers/{}/draw?lists=false",
		"GET /", "GET /console/", "GET /healthz", "GET /readyz", "GET /metrics")
	for page := range strings.FieldsSeq(`/ /sales/{} /offers/{} /products/{} /categories /search /cart /checkout /coupons /points
		/login /signup /forgot /reset /logout /account /addresses /orders /orders/{}`) {
		routes = append(routes, "GET /zh"+page)
	}
	// The longest match counts.
	patterns := slices.SortedFunc(maps.Keys(parameters), func(a, b string) int { return len(b) - len(a) })
	for _, route := range routes {
		token := t.regular.Token
		if strings.Contains(route, "/admin/") || route == "GET /metrics" {
			token = malltest.AdminKey
		}
		switch at := slices.IndexFunc(patterns, func(p string) bool { return strings.Contains(route, p) }); {
		case !strings.HasPrefix(route, "GET "):
		case at >= 0:
			t.fetch(token, route, nil, parameters[patterns[at]])
		case !strings.Contains(route, "{}"):
			t.fetch(token, route+queries[route], nil)
		}
	}
}

// record logs every route, the slowest first, and the operations that no flow called.
// A route's time is its median call. Its longest is logged too, since a cache may answer the others.
func (t *tour) record(name string) {
	operations := t.operations()
	untimed := slices.Clone(operations)
	for route, times := range t.times {
		slices.Sort(times)
		path, _, _ := strings.Cut(route, "?")
		untimed = slices.DeleteFunc(untimed, func(operation string) bool { return operation == path })
	}
	median := func(route string) float64 { return t.times[route][len(t.times[route])/2].Seconds() * 1000 }
	ranked := slices.SortedFunc(maps.Keys(t.times), func(a, b string) int { return cmp.Compare(median(b), median(a)) })
	for _, route := range ranked {
		log.Printf("  %8.2f ms, at most %8.2f  %s", median(route), slices.Max(t.times[route]).Seconds()*1000, route)
	}
	for _, operation := range untimed {
		log.Print("  not timed: ", operation)
	}
	t.b.Record(rig.Figure{Name: name + "operations timed", Value: float64(len(operations) - len(untimed)), Unit: fmt.Sprint(" of ", len(operations))})
	t.b.Record(rig.Figure{Name: name + "the median route", Value: median(ranked[len(ranked)/2]), Unit: " ms"})
	for i, route := range ranked[:3] {
		t.b.Record(rig.Figure{Name: fmt.Sprintf("%sslowest route %d, `%s`", name, i+1, route), Value: median(route), Unit: " ms"})
	}
}

// commands runs each command once: beside the shop, except for the copy into an empty database.
func (t *tour) commands(name, database string) {
	run := func(command ...string) {
		began := time.Now()
		t.b.Command(command...)
		t.b.Record(rig.Figure{Name: name + "flashmall " + command[0], Value: time.Since(began).Seconds(), Unit: " s"})
	}
	archive := filepath.Join(t.b.TempDir(), "shop.tar.gz")
	run("audit", "--data", t.data)
	run("reindex", "--data", t.data)
	run("backup", archive, "--data", t.data)
	run("restore", archive, "--data", t.b.TempDir())
	run("verify-draw", t.URL+"/zh/offers/"+t.drawn.ID)
	t.Process.Signal(os.Interrupt)
	run("copy", "--data", t.data, "--database", database)
}
