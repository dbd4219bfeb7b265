package nginx_test

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"image"
	"image/png"
	"io"
	"net/http"
	"strings"
	"testing"

	"flashmall/internal/catalog/picture"
	"flashmall/internal/malltest"
	"flashmall/internal/testbed"
)

func TestEachPathGoesToANodeInItsRole(t *testing.T) {
	worker := malltest.Cluster(t, "--role", "worker")
	e := startNginx(t, site{
		sale: []*malltest.Mall{worker.Node("--role", "sale")}, shop: []*malltest.Mall{worker.Node("--role", "shop")},
	})
	offer, buyer := e.Offer(malltest.Offer{}), e.Buyer()
	worker.Sweep()

	e.Call("", "GET /offers/"+offer.ID, nil).Must(200)
	e.Call("", "GET /offers?ids="+offer.ID, nil).Must(200)
	order := e.MustWin(buyer, offer)
	e.Pay(buyer, order)

	if paid := e.Order(order); paid.Text("status") != "paid" {
		t.Errorf("%s", paid)
	}
}

func TestPlainHTTPLeadsToHTTPSAndCookiesAreSecure(t *testing.T) {
	m := malltest.Embedded(t)
	e := startNginx(t, site{sale: []*malltest.Mall{m}, shop: []*malltest.Mall{m}})

	moved := malltest.NewClient(t, e.plainURL).Fetch("", "GET /zh/?from=poster", nil).Must(308)
	if to := moved.Header.Get("Location"); to != "https://127.0.0.1/zh/?from=poster" {
		t.Errorf("it leads to %s", to)
	}
	account := malltest.JSON{"email": "buyer@example.com", "password": "a long enough password"}
	if cookie := e.Call("", "POST /accounts", account, "Origin", e.URL).Must(201).Header.Get("Set-Cookie"); !strings.Contains(cookie, "; Secure") {
		t.Errorf("the cookie is %s", cookie)
	}
}

func TestTheClientsAddressIsBelievedOnlyFromANamedBalancer(t *testing.T) {
	m := malltest.Embedded(t, "--trusted-proxies", "127.0.0.1")
	m.Admin("POST /blocks", malltest.JSON{"range": "203.0.113.7"}).Must(201)
	nodes := []*malltest.Mall{m}
	from := func(e *edge, chain string) malltest.Reply {
		return e.Call("", "GET /time", nil, "X-Forwarded-For", chain)
	}

	behind := startNginx(t, site{sale: nodes, shop: nodes, balancer: "127.0.0.1"})
	from(behind, "203.0.113.7").Must(403)
	from(behind, "198.51.100.1, 203.0.113.7").Must(403)
	from(behind, "203.0.113.7, 198.51.100.1").Must(200)

	from(startNginx(t, site{sale: nodes, shop: nodes}), "203.0.113.7").Must(200)
}

func TestOneNodeDownIsNotNoticedAndAllDownIsBusy(t *testing.T) {
	e, nodes := twoNodes(t)
	nodes[1].Stop()
	for range 10 {
		e.Buyer()
	}

	nodes[0].Stop()

	for _, route := range []string{"GET /offers/1", "POST /offers/1/claims", "GET /products/1", "POST /login"} {
		if reply := e.Call("", route, nil).MustRefuse(503, "busy"); reply.Header.Get("Retry-After") == "" {
			t.Errorf("%s has no Retry-After", reply)
		}
	}
	for _, route := range []string{"GET /", "GET /zh/"} {
		if page := e.Fetch("", route, nil).Must(503); !strings.Contains(string(page.Body), "请稍后") {
			t.Errorf("%s", page)
		}
	}
}

func TestOnlyAnUploadMayPassAMegabyte(t *testing.T) {
	m := malltest.Embedded(t)
	e := startNginx(t, site{sale: []*malltest.Mall{m}, shop: []*malltest.Mall{m}})
	for _, route := range []string{"POST /login", "POST /offers/1/claims"} {
		e.Call("", route, strings.Repeat(" ", 1<<20+1), "Expect", "100-continue").MustRefuse(413, "too_large")
	}

	// Random pixels do not compress.
	noise, file := image.NewGray(image.Rect(0, 0, 1200, 1200)), new(bytes.Buffer)
	rand.Read(noise.Pix)
	testbed.Check(t, png.Encode(file, noise))
	uploaded := e.Admin("POST /pictures", file.Bytes(), "Content-Type", "image/png").Must(201)
	e.awaitHit("GET " + uploaded.Text("url"))
	e.Admin("POST /pictures", make([]byte, picture.MaxBytes+1), "Expect", "100-continue").MustRefuse(413, "too_large")
}

func TestAFloodFromOneAddressIsLimited(t *testing.T) {
	const burst, batch = 10_000, 2000
	m := malltest.Embedded(t)
	e := startNginx(t, site{sale: []*malltest.Mall{m}, shop: []*malltest.Mall{m}})
	roots := x509.NewCertPool()
	roots.AddCert(e.certificate)
	// Pipelining outruns the limit even on a busy machine.
	requests := strings.Repeat("GET /api/v1/offers/"+m.Offer(malltest.Offer{}).ID+" HTTP/1.1\r\nHost: shop\r\n\r\n", batch)
	firstRefusal := func() (reply malltest.Reply) {
		conn, err := tls.Dial("tcp", strings.TrimPrefix(e.URL, "https://"), &tls.Config{RootCAs: roots})
		testbed.Check(t, err)
		defer conn.Close()
		go func() { _, _ = io.WriteString(conn, requests) }()
		for replies, left := bufio.NewReader(conn), batch; left > 0; left-- {
			response, err := http.ReadResponse(replies, nil)
			testbed.Check(t, err)
			body, _ := io.ReadAll(response.Body)
			response.Body.Close()
			if response.StatusCode != 200 {
				return malltest.Reply{Status: response.StatusCode, Header: response.Header, Body: body}
			}
		}
		return reply
	}

	for sent := batch; sent <= 200_000; sent += batch {
		if reply := firstRefusal(); reply.Status != 0 {
			if sent <= burst || reply.Status != 429 || reply.Text("code") != "rate_limited" || reply.Header.Get("Retry-After") == "" {
				t.Errorf("within %d requests: %s", sent, reply)
			}
			return
		}
	}
	t.Error("the flood was never limited")
}
