package conformance

import (
	"bytes"
	"image"
	"image/png"
	"strings"
	"testing"
	"time"

	"flashmall/internal/malltest"
	"flashmall/internal/sale"
)

// exhibitor is a merchant with a key and one SKU of ten units, whose code is the merchant's name.
type exhibitor struct {
	m        *malltest.Mall
	key, sku string
}

func newExhibitor(m *malltest.Mall, name string) exhibitor {
	merchant := m.Admin("POST /merchants", malltest.JSON{"name": name}).Must(201).Text("id")
	product := malltest.JSON{"title": name + " lamp", "merchant_id": merchant, "skus": []malltest.JSON{{"code": name, "price": 9900, "stock": 10}}}
	return exhibitor{m, m.StaffKey("merchant", merchant), m.Admin("POST /products", product).Must(201).Text("skus.0.id")}
}

func (e exhibitor) enrol(sale string, items ...malltest.JSON) malltest.Reply {
	return e.m.Call(e.key, "POST /admin/sales/"+sale+"/enrolments", malltest.JSON{"items": items})
}

func lot(code string, quota int) malltest.JSON {
	return malltest.JSON{"code": code, "price": 990, "quota": quota}
}

func saleIn(m *malltest.Mall, title string, startsIn time.Duration) malltest.JSON {
	return malltest.JSON{"title": title, "starts_at": m.Now().Add(startsIn), "ends_at": m.Now().Add(startsIn + time.Hour), "guard": "none"}
}

func TestAMerchantEnrolsAndTheOperatorDecides(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		acme, rival := newExhibitor(m, "acme"), newExhibitor(m, "rival")
		noon := m.Admin("POST /sales", saleIn(m, "Noon", time.Hour)).Must(201).Text("id")

		acme.enrol(noon, lot("acme", 4), lot("rival", 1), lot("acme", 1), lot("acme", 0)).MustRefuse(422, "invalid").
			MustHave(malltest.JSON{"errors.0.row": 2, "errors.0.code": "unknown_sku", "errors.1.code": "already_enrolled", "errors.2.field": "quota"})
		acme.enrol(noon, lot("acme", 11)).Must(422).MustHave(malltest.JSON{"errors.0.code": "out_of_stock"})
		first := "POST /enrolments/" + acme.enrol(noon, lot("acme", 9)).Must(201).Text("items.0.id")
		m.Admin(first+"/reject", nil).MustRefuse(422, "invalid")
		m.Admin(first+"/reject", malltest.JSON{"reason": "Too many"}).Must(200)
		m.Admin(first+"/approve", nil).MustRefuse(409, "enrolment_decided")
		m.Call(acme.key, "GET /admin/enrolments", nil).Must(200).MustHave(malltest.JSON{"items.0.reason": "Too many", "items.0.available": 10})

		second := acme.enrol(noon, lot("acme", 4)).Must(201).Text("items.0.id")
		m.Call(rival.key, "POST /admin/enrolments/"+second+"/withdraw", nil).MustRefuse(404, "not_found")
		m.Call(acme.key, "GET /admin/sales/"+noon, nil).Must(200).MustHave(malltest.JSON{"pending": 1, "offers": 0})
		approvals := malltest.Together(6, func(int) malltest.Reply { return m.Admin("POST /enrolments/"+second+"/approve", nil) })
		offer := malltest.Offer{ID: approvals[0].Text("offer_id")}
		for _, approval := range approvals {
			approval.Must(200).MustHave(malltest.JSON{"offer_id": offer.ID})
		}
		if left := m.Available(acme.sku); left != 6 {
			t.Errorf("%d units are left in stock, want 6", left)
		}
		m.Fetch("", "GET /en/offers/"+offer.ID, nil).Must(200)

		m.Call(acme.key, "GET /admin/offers/"+offer.ID, nil).Must(200)
		m.Call(rival.key, "GET /admin/offers/"+offer.ID, nil).MustRefuse(404, "not_found")
		m.Call(rival.key, "GET /admin/sales?period=current", nil).Must(200).MustHave(malltest.JSON{"items.0.offers": 0})
		for _, list := range []string{"/enrolments?merchant_id=" + approvals[0].Text("merchant_id"), "/sales/" + noon + "/offers"} {
			if seen := m.Call(rival.key, "GET /admin"+list, nil).Must(200); seen.At("items.0") != nil {
				t.Errorf("another merchant sees %s", seen)
			}
		}

		late := "POST /enrolments/" + rival.enrol(noon, lot("rival", 10)).Must(201).Text("items.0.id")
		m.Admin("POST /skus/"+rival.sku+"/stock", malltest.JSON{"delta": -1, "reason": "broken"}).Must(200)
		m.Admin(late+"/approve", nil).MustRefuse(409, "out_of_stock")
		m.Advance(time.Hour)
		m.MustWin(m.Buyer(), offer)
		m.Advance(time.Hour)
		m.Admin(late+"/approve", nil).MustRefuse(409, "ended")
	})
}

func TestASaleIsEditedOrWithdrawnOnlyBeforeItStarts(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		other := otherNode(m)
		moved, dropped := m.Offer(malltest.Offer{StartsIn: time.Hour}), m.Offer(malltest.Offer{StartsIn: time.Hour, Quota: 3})
		waiting := newExhibitor(m, "acme").enrol(dropped.Sale, lot("acme", 1)).Must(201).Text("items.0.id")
		m.Sweep()
		other.Fetch("", "GET /en/", nil).Must(200)

		m.Admin("PUT /sales/"+moved.Sale, saleIn(m, "Past", -time.Minute)).MustRefuse(422, "invalid")
		m.Admin("PUT /sales/"+moved.Sale, saleIn(m, "Put back", 3*time.Hour)).Must(200)
		m.Admin("DELETE /sales/"+dropped.Sale, nil).Must(204)
		m.Sweep()

		if portal := string(other.Fetch("", "GET /en/", nil).Must(200).Body); !strings.Contains(portal, "Put back") || strings.Contains(portal, dropped.Sale) {
			t.Errorf("the portal is %s", portal)
		}
		other.Call("", "GET /offers/"+dropped.ID, nil).Must(200).MustHave(malltest.JSON{"state": "ended"})
		m.Admin("POST /enrolments/"+waiting+"/approve", nil).MustRefuse(409, "enrolment_decided")
		m.Admin("GET /enrolments", nil).Must(200).MustHave(malltest.JSON{"items.0.status": "withdrawn"})
		if left := m.Available(dropped.SKU); left != 3 {
			t.Errorf("%d units are back in stock, want 3", left)
		}
		m.Advance(time.Hour)
		other.MustBeRefused(m.Buyer(), dropped, sale.ErrEnded)
		other.MustBeRefused(m.Buyer(), moved, sale.ErrNotStarted)
		m.Advance(2 * time.Hour)
		m.Admin("PUT /sales/"+moved.Sale, saleIn(m, "Too late", time.Hour)).MustRefuse(409, "started")
		m.Admin("DELETE /sales/"+moved.Sale, nil).MustRefuse(409, "started")
		other.MustWin(m.Buyer(), moved)
	})
}

func TestADailySaleKeepsItsHourWhenTheClocksChange(t *testing.T) {
	malltest.OnEveryStore(t, func(_ *testing.T, m *malltest.Mall) {
		daily := malltest.JSON{"title": "Ten o'clock", "starts_at": "2027-03-13T10:00:00-05:00", "ends_at": "2027-03-14T12:00:00-05:00", "days": 3}
		m.Admin("POST /sales", daily).MustRefuse(422, "invalid")
		daily["ends_at"] = "2027-03-13T12:00:00-05:00"
		m.Admin("POST /sales", daily).Must(201)
		m.Admin("POST /sales", saleIn(m, "Over", -2*time.Hour)).Must(201)

		page := m.Admin("GET /sales?period=current&limit=2&q=TEN", nil).Must(200).
			MustHave(malltest.JSON{"items.0.starts_at": "2027-03-13T15:00:00Z", "items.1.starts_at": "2027-03-14T14:00:00Z"})
		m.Admin("GET /sales?period=current&cursor="+page.Text("next"), nil).Must(200).MustHave(malltest.JSON{"items.0.ends_at": "2027-03-15T16:00:00Z"})
		m.Admin("GET /sales?period=ended", nil).Must(200).MustHave(malltest.JSON{"items.0.title": "Over"})
	}, "--timezone", "America/New_York")
}

func TestSettingsReachEveryNodeAndTheStorefront(t *testing.T) {
	malltest.OnEveryStore(t, func(t *testing.T, m *malltest.Mall) {
		other := otherNode(m)
		other.Fetch("", "GET /en/", nil).Must(200)
		var file bytes.Buffer
		if err := png.Encode(&file, image.NewGray(image.Rect(0, 0, 64, 64))); err != nil {
			t.Fatal(err)
		}
		logo := m.Admin("POST /pictures", file.Bytes(), "Content-Type", "image/png").Must(201)

		for _, bad := range []malltest.JSON{{"name": " "}, {"logo": "https://elsewhere.example/a.png"}, {"shipping_fee": -1}} {
			m.Admin("PATCH /settings", bad).MustRefuse(422, "invalid")
		}
		m.Admin("PATCH /settings", malltest.JSON{"name": "小店", "logo": logo.Text("url")}).Must(200).MustHave(malltest.JSON{"shipping_fee": 500})
		m.Admin("PATCH /settings", malltest.JSON{"shipping_fee": 800}).Must(200)
		shopper, sku := other.Shopper(), m.SKU(1000, 1)
		m.Sweep()

		for _, path := range []string{"/en/", "/console/"} {
			if page := string(other.Fetch("", "GET "+path, nil).Must(200).Body); !strings.Contains(page, "小店") || !strings.Contains(page, logo.Text("small_url")) {
				t.Errorf("%s is %s", path, page)
			}
		}
		shopper.Put(sku, 1)
		shopper.Preview(nil).Must(200).MustHave(malltest.JSON{"total": 1800})
		m.Restart()
		m.Admin("GET /settings", nil).Must(200).MustHave(malltest.JSON{"name": "小店", "shipping_fee": 800})
	}, "--shipping-fee", "500")
}
