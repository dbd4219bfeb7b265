package conformance

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"flashmall/internal/db"
	"flashmall/internal/malltest"
	"flashmall/internal/rehearse"
	"flashmall/internal/testbed"
)

// rowCounts counts the rows of every table but those in which nodes and staff leave their own traces.
func rowCounts(m *malltest.Mall) map[string]int {
	m.T.Helper()
	list := `SELECT name FROM sqlite_master WHERE type = 'table'`
	if m.Shop.DB.Shared() {
		list = `SHOW TABLES`
	}
	tables, err := db.Values[string](context.Background(), m.Shop.DB, list)
	counts := map[string]int{}
	for _, table := range tables {
		if err == nil && !slices.Contains([]string{"changes", "nodes", "node_readings"}, table) {
			counts[table], err = db.Value[int](context.Background(), m.Shop.DB, `SELECT COUNT(*) FROM `+table)
		}
	}
	if err != nil {
		m.T.Fatal(err)
	}
	return counts
}

// keepOutbox copies every message from now on into a table that nothing empties.
func keepOutbox(m *malltest.Mall) {
	m.T.Helper()
	for _, statement := range []string{
		`CREATE TABLE announced (topic VARCHAR(64))`,
		`CREATE TRIGGER keep_outbox AFTER INSERT ON outbox FOR EACH ROW BEGIN INSERT INTO announced VALUES (NEW.topic); END`,
	} {
		if err := m.Shop.DB.Write(context.Background(), func(ctx context.Context, tx *db.Tx) error { return tx.Exec(ctx, statement) }); err != nil {
			m.T.Fatal(err)
		}
	}
}

func startRehearsal(m *malltest.Mall, buyers, quota int) (malltest.Offer, []malltest.Buyer) {
	m.T.Helper()
	started := m.Admin("POST /rehearsals", malltest.JSON{"buyers": buyers, "quota": quota, "guard": "none"}).Must(http.StatusCreated)
	var page struct{ Items []malltest.Buyer }
	m.Admin("GET /rehearsals/"+started.Text("id")+"/buyers", nil).Must(http.StatusOK).Into(&page)
	return malltest.Offer{ID: started.Text("id")}, page.Items
}

func payInRehearsal(m *malltest.Mall, buyer malltest.Buyer, offer malltest.Offer, order string) malltest.Reply {
	return m.Call(buyer.Token, "POST /rehearsals/"+offer.ID+"/orders/"+order+"/pay", nil)
}

func TestARehearsalPlaysACrowdAndLeavesNothing(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		m.Sweep()
		keepOutbox(m)
		before := rowCounts(m)
		options := rehearse.Options{
			URL: m.URL, AdminKey: malltest.AdminKey, Buyers: 300, Quota: 60, Rate: 3000, Guard: "captcha",
			DoubleClick: 0.5, Pay: 0.5, PayWithin: time.Second, Connections: 32,
		}
		lapsed := false
		result, err := rehearse.Run(t.Context(), options, func(phase rehearse.Phase, _, _ int) {
			if phase == rehearse.Lapsing && !lapsed {
				lapsed = true
				m.Audit()
				m.Advance(time.Second)
			}
		})
		if err != nil {
			t.Fatal(err)
		}
		if f := result.Funnel; !result.Passed() || f.Viewed != 300 || f.Won != 60 || result.Orders != 60 || f.Paid+result.Lapsed != 60 {
			t.Errorf("%s%+v", result, f)
		}
		var page bytes.Buffer
		if err := result.WriteHTML(&page, "zh"); err != nil || !strings.Contains(page.String(), "全部检查通过") || strings.Contains(page.String(), malltest.AdminKey) {
			t.Errorf("the report is wrong (%v): %.2000s", err, &page)
		}
		m.Sweep()
		if diff := cmp.Diff(before, rowCounts(m)); diff != "" {
			t.Error(diff)
		}
	}, "--payments", "", "--max-unpaid", "1")
}

func TestAnAbandonedRehearsalIsSweptAwayWithTheBooksBalanced(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		m.Sweep()
		keepOutbox(m)
		before := rowCounts(m)
		// There are more orders, and more entries in the ledger, than one step removes.
		offer, buyers := startRehearsal(m, 600, 590)
		for i, order := range malltest.Together(len(buyers), func(i int) string { return m.Claim(buyers[i], offer, nil).Text("order_id") }) {
			if order != "" && i >= 40 {
				payInRehearsal(m, buyers[i], offer, order).Must(http.StatusNoContent)
			}
		}
		renew := func() malltest.Reply { return m.Call(buyers[0].Token, "POST /rehearsals/"+offer.ID+"/renew", nil) }
		m.MoveClock(5 * time.Second)
		renew().Must(http.StatusNoContent)
		m.Sweep()
		if view := m.Admin("GET /rehearsals/"+offer.ID, nil).Must(http.StatusOK); view.Int("funnel.won") != 590 || view.Int("units.sold") < 550 {
			t.Errorf("%s", view)
		}

		m.MoveClock(time.Minute)
		renew().MustRefuse(http.StatusNotFound, "not_found")
		testbed.Eventually(t, "the rehearsal is gone", func() bool {
			m.Audit()
			return m.Admin("GET /rehearsals/"+offer.ID, nil).Status == http.StatusNotFound
		})
		m.Sweep()
		m.Claim(buyers[0], offer, nil).MustRefuse(http.StatusNotFound, "not_found")
		if diff := cmp.Diff(before, rowCounts(m)); diff != "" {
			t.Error(diff)
		}
	})
}

func TestARehearsalAndTheRealShopCannotReachEachOther(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		public, customer := m.Offer(malltest.Offer{Quota: 5}), m.Buyer()
		realOrder := m.MustWin(customer, public)
		hidden, buyers := startRehearsal(m, 3, 5)
		paid, unpaid := m.MustWin(buyers[0], hidden), m.MustWin(buyers[1], hidden)
		payInRehearsal(m, buyers[0], hidden, paid).Must(http.StatusNoContent)
		payInRehearsal(m, buyers[0], hidden, unpaid).MustRefuse(http.StatusNotFound, "not_found")
		payInRehearsal(m, customer, hidden, realOrder).MustRefuse(http.StatusNotFound, "not_found")
		m.Sweep()
		before := rowCounts(m)

		var document struct {
			Paths map[string]map[string]struct{ Security []map[string]any }
		}
		m.Fetch("", "GET /openapi.json", nil).Must(http.StatusOK).Into(&document)
		marks := []string{hidden.ID, paid, unpaid, buyers[0].ID, buyers[1].ID, "Rehearsal"}
		mustNotShow := func(reply malltest.Reply) {
			if reply.Status < 300 && slices.ContainsFunc(marks, func(mark string) bool { return bytes.Contains(reply.Body, []byte(mark)) }) {
				t.Errorf("%s shows the rehearsal", reply)
			}
		}
		for path, operations := range document.Paths {
			for method, operation := range operations {
				at := func(id string) string {
					return strings.ToUpper(method) + " " + regexp.MustCompile(`\{\w+\}`).ReplaceAllString(path, id)
				}
				staff, hasID := strings.Contains(path, "/admin/"), strings.Contains(path, "{id}")
				if !staff && len(operation.Security) > 0 {
					if reply := m.Fetch(buyers[2].Token, at(public.ID), "{}"); reply.Status != http.StatusForbidden && reply.Status != http.StatusNotFound {
						t.Errorf("to a rehearsal's buyer, %s", reply)
					}
				}
				token := customer.Token
				if staff {
					token = malltest.AdminKey
				}
				switch {
				case staff && (strings.Contains(path, "/rehearsals") || strings.HasSuffix(path, "/changes")):
				case hasID:
					for _, id := range []string{hidden.ID, unpaid, buyers[1].ID} {
						if reply := m.Fetch(token, at(id), "{}"); reply.Status < 300 && (method != "get" || !bytes.Contains(reply.Body, []byte(`"items":[]`))) {
							t.Errorf("with a rehearsal's id, %s", reply)
						}
					}
				case method == "get":
					for _, query := range []string{"", "?status=unpaid", "?status=paid", "?ids=" + hidden.ID + "&q=" + unpaid, "?offer_id=" + hidden.ID, "?format=csv"} {
						mustNotShow(m.Fetch(token, at("")+query, nil))
					}
				}
			}
		}
		m.Call("", "GET /offers/"+hidden.ID, nil).MustRefuse(http.StatusNotFound, "not_found")
		m.Fetch("", "GET /zh/offers/"+hidden.ID, nil).Must(http.StatusNotFound)
		mustNotShow(m.Fetch("", "GET /zh/", nil).Must(http.StatusOK))
		m.Call(buyers[2].Token, "PUT /cart/items/"+public.SKU, malltest.JSON{"quantity": 1}).MustRefuse(http.StatusForbidden, "forbidden")
		if cached := m.Call(buyers[2].Token, "GET /offers/"+hidden.ID, nil).Must(http.StatusOK).Header.Get("Cache-Control"); cached != "no-store" {
			t.Errorf("a proxy may keep the offer: %s", cached)
		}
		m.Sweep()
		if diff := cmp.Diff(before, rowCounts(m)); diff != "" || watchSale(m, public).Funnel.Claims != 1 {
			t.Error(diff, watchSale(m, public).Crowd)
		}
	}, "--buyer-rate", "100000")
}

func TestARehearsalIsKeptUpWhileItsBuyersAreSlowToSignIn(t *testing.T) {
	t.Parallel()
	m := malltest.Embedded(t)
	options := rehearse.Options{URL: m.URL, AdminKey: malltest.AdminKey, Buyers: 2001, Quota: 1, Rate: 1000, Guard: "none", PayWithin: time.Second, Connections: 1}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()

	signedIn := 0
	_, err := rehearse.Run(ctx, options, func(phase rehearse.Phase, done, _ int) {
		if phase != rehearse.SigningIn {
			return
		}
		// Each page takes most of the minute that a rehearsal is kept for.
		m.Advance(40 * time.Second)
		if signedIn = done; done == options.Buyers {
			stop()
		}
	})

	if signedIn != options.Buyers || !errors.Is(err, context.Canceled) {
		t.Errorf("%d buyers were signed in: %v", signedIn, err)
	}
}
