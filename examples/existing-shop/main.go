// Command existing-shop is a small shop that runs its flash sales on flashmall.
// It signs its own customers in there, claims for them, and hears of their orders.
// docs/existing-shop.md says how to run it.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"io"
	"log"
	"maps"
	"net/http"
	"os"
	"sync"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

func main() {
	listen := flag.String("listen", "127.0.0.1:9000", "where to listen")
	address := flag.String("flashmall", "http://127.0.0.1:8080", "where flashmall is")
	flag.Parse()
	handler, err := newShop(flashmall{url: *address, key: os.Getenv("FLASHMALL_ADMIN_KEY")}, os.Getenv("WEBHOOK_SECRET"))
	if err != nil {
		log.Fatal(err)
	}
	log.Fatal((&http.Server{Addr: *listen, Handler: handler, ReadTimeout: 15 * time.Second}).ListenAndServe())
}

type shop struct {
	flashmall flashmall
	webhook   *standardwebhooks.Webhook

	mu sync.Mutex
	// orders stands for the shop's own database. It has each customer's orders, with their status.
	orders map[string]map[string]string
}

func newShop(f flashmall, webhookSecret string) (http.Handler, error) {
	if f.key == "" || webhookSecret == "" {
		return nil, errors.New("set FLASHMALL_ADMIN_KEY and WEBHOOK_SECRET")
	}
	webhook, err := standardwebhooks.NewWebhook(webhookSecret)
	s, mux := &shop{flashmall: f, webhook: webhook, orders: map[string]map[string]string{}}, http.NewServeMux()
	mux.HandleFunc("POST /buy/{offer}", s.buy)
	mux.HandleFunc("GET /orders", s.listOrders)
	mux.HandleFunc("POST /hooks", s.hear)
	return mux, err
}

// customerOf stands for the shop's own login. This one believes anybody.
func customerOf(r *http.Request) string { return r.Header.Get("X-Customer") }

func (s *shop) buy(w http.ResponseWriter, r *http.Request) {
	var order string
	token, err := s.flashmall.token(r.Context(), customerOf(r))
	if err == nil {
		order, err = s.flashmall.claim(r.Context(), token, r.PathValue("offer"), r.Header.Get("Idempotency-Key"))
	}
	switch refused, _ := errors.AsType[*refusal](err); {
	case err == nil:
		answer(w, http.StatusOK, map[string]string{"order_id": order})
	case refused != nil && refused.Order != "":
		// They have won before, and perhaps never heard.
		answer(w, http.StatusOK, map[string]string{"order_id": refused.Order})
	case refused != nil:
		answer(w, refused.Status, map[string]string{"code": refused.Code})
	default:
		// The claim may have won all the same. Asking again finds out.
		log.Print(err)
		answer(w, http.StatusServiceUnavailable, map[string]string{"code": "busy"})
	}
}

func (s *shop) listOrders(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	orders := maps.Clone(s.orders[customerOf(r)])
	s.mu.Unlock()
	answer(w, http.StatusOK, orders)
}

// progress ranks the statuses. An order only ever moves up.
var progress = map[string]int{"unpaid": 1, "paid": 2, "shipped": 3, "completed": 4, "cancelled": 5, "refunded": 5}

// hear takes an event. Events may come twice and in any order, so an order is never moved back.
func (s *shop) hear(w http.ResponseWriter, r *http.Request) {
	var event struct {
		Data struct {
			Order struct{ ID, Status string }
			Buyer struct {
				Customer string `json:"external_id"`
			}
		}
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 1<<20))
	if err != nil || s.webhook.Verify(body, r.Header) != nil || json.Unmarshal(body, &event) != nil {
		http.Error(w, "this is no event from flashmall", http.StatusBadRequest)
		return
	}
	customer, order := event.Data.Buyer.Customer, event.Data.Order
	if customer == "" {
		// The buyer has an account at flashmall itself.
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.orders[customer] == nil {
		s.orders[customer] = map[string]string{}
	}
	if progress[order.Status] > progress[s.orders[customer][order.ID]] {
		s.orders[customer][order.ID] = order.Status
	}
}

func answer(w http.ResponseWriter, status int, body map[string]string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // The customer may have gone.
}
