package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync/atomic"
	"time"

	"flashmall/bench/rig"
	"flashmall/internal/guard"
	"flashmall/internal/malltest"
)

func embeddedFullPath(b *rig.B) { fullPath(b, b.Embedded("--secret", malltest.Secret), "Embedded") }
func clusterFullPath(b *rig.B)  { fullPath(b, b.Cluster(), "Cluster") }

// fullPath sends each buyer once through captcha, ticket and claim, as far as they are let.
// The driver holds the shop's secret and reads each answer with it, so its buyers take no time to think.
func fullPath(b *rig.B, shop *rig.Shop, store string) {
	quota, buyers := rig.Size(b, 1000, 200), shop.Buyers(rig.Size(b, 100_000, 20_000))
	solve := guard.Solver(malltest.Secret)
	for range b.Rounds() {
		offer := shop.Offer(malltest.Offer{Quota: quota, Terms: malltest.JSON{"guard": "captcha"}})
		path := "POST /api/v1/offers/" + offer.ID
		rand.Shuffle(len(buyers), func(i, j int) { buyers[i], buyers[j] = buyers[j], buyers[i] })

		var captchas, tickets, claims, soldOutAfter atomic.Int64
		began := time.Now()
		result := shop.Flows(len(buyers), 256, func(c *rig.Conn, i int) {
			step := func(passed *atomic.Int64, route, body string) []byte {
				status, reply := c.Do(buyers[i].Token, route, body)
				switch code := member(reply, "code"); {
				case status == http.StatusCreated || status == http.StatusAccepted:
					passed.Add(1)
					return reply
				case code != "sold_out" && code != "gate_full":
					b.Fatalf("%s: %d %s", route, status, reply)
				}
				return nil
			}
			captcha := member(step(&captchas, path+"/captchas", ""), "id")
			if captcha == "" {
				return
			}
			answer, err := solve(captcha)
			b.Check(err)
			url := member(step(&tickets, path+"/tickets", fmt.Sprintf(`{"captcha":"%s:%d"}`, captcha, answer)), "claim_url")
			if url == "" {
				return
			}
			reply := step(&claims, "POST "+url, "")
			for member(reply, "status") == "queued" {
				reply = c.Must(http.StatusOK, buyers[i].Token, "GET /api/v1/claims/"+member(reply, "id")+"?wait=5", "")
			}
			if member(reply, "status") == "won" {
				soldOutAfter.Store(int64(time.Since(began)))
			}
		})
		if held := shop.Counts(offer).Held; held != quota || int(tickets.Load()) > 10*quota {
			b.Fatalf("%d units made %d tickets and %d orders", quota, tickets.Load(), held)
		}
		record := func(name string, value float64, unit string) {
			b.Record(rig.Figure{Name: fmt.Sprintf("%s, %s buyers for %s units: %s",
				store, rig.Number(float64(len(buyers))), rig.Number(float64(quota)), name), Value: value, Unit: unit})
		}
		record("captchas shown", float64(captchas.Load()), "")
		record("tickets issued", float64(tickets.Load()), "")
		record("claims accepted", float64(claims.Load()), "")
		record("sold out after", float64(soldOutAfter.Load())/1e6, " ms")
		record("everyone answered after", result.Took.Seconds()*1000, " ms")
	}
}

// member finds a string member of a JSON reply with no parsing, which would take the shop's CPU.
func member(reply []byte, name string) string {
	_, rest, _ := bytes.Cut(reply, []byte(`"`+name+`":"`))
	value, _, _ := bytes.Cut(rest, []byte(`"`))
	return string(value)
}
