package faults

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/malltest"
	"flashmall/internal/testbed"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed of the rushes with a fault")
	rounds    = flag.Uint64("rounds", 1, "how many seeds each fault gets")
	crowdSize = flag.Int("crowd", 1500, "the buyers in each rush; half of them can win")
)

// rush is a crowd on real processes, and a fault that strikes partway.
type rush struct {
	t        *testing.T
	random   *rand.Rand
	database string
	// admin is the first node; buyers go to clients, the nodes that take claims.
	admin   *malltest.Client
	clients []*malltest.Client
	offer   malltest.Offer
}

// eachSeed runs a scenario, which sets up its stores and nodes and then calls run.
func eachSeed(t *testing.T, scenario func(*testing.T, *rush)) {
	for seed := *firstSeed; seed < *firstSeed+*rounds; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { scenario(t, &rush{t: t, random: rand.New(rand.NewPCG(seed, 0))}) })
	}
}

func nodeFlags(database, redis string) []string {
	return []string{"--database", database, "--redis", redis, "--secret", malltest.Secret, "--admin-key", malltest.AdminKey}
}

func (r *rush) node(role, database, redis string) *testbed.Shop {
	r.t.Helper()
	node := testbed.StartShop(r.t, append(nodeFlags(database, redis), "--role", role)...)
	client := malltest.NewClient(r.t, node.URL())
	if r.admin == nil {
		r.admin, r.database = client, database
	}
	if role == "all" || role == "sale" {
		r.clients = append(r.clients, client)
	}
	return node
}

// twoNodes returns the second.
func (r *rush) twoNodes(database, redis string) *testbed.Shop {
	r.node("all", database, redis)
	return r.node("all", database, redis)
}

// mustQueueAgain shows that every node finds its way back to Redis with no operator.
func (r *rush) mustQueueAgain() {
	offer := r.admin.Offer(malltest.Offer{Quota: 100_000})
	for _, c := range r.clients {
		testbed.Eventually(r.t, "a claim goes through Redis", func() bool {
			buyer := r.admin.Buyer()
			reply := c.Call(buyer.Token, "POST /offers/"+offer.ID+"/claims", nil)
			return reply.Status == 202 && c.Follow(buyer, reply).Text("status") == "won"
		})
	}
}

// outage lets the crowd run into a fault for a seeded while.
func (r *rush) outage() { time.Sleep(time.Duration(200+r.random.IntN(1300)) * time.Millisecond) }

// withBacklog holds the offer's lock, so that claims pile up in redis for the fault to take with it.
func (r *rush) withBacklog(redis *testbed.Redis, fault func()) {
	database, err := db.Open(r.t.Context(), db.Options{URL: r.database})
	testbed.Check(r.t, err)
	defer database.Close()
	locked := false
	err = database.Write(r.t.Context(), func(ctx context.Context, tx *db.Tx) error {
		if _, err := db.Value[int64](ctx, tx, `SELECT id FROM offers WHERE id = ? FOR UPDATE`, idOf[int64](r.t, r.offer.ID)); err != nil {
			return err
		}
		locked = true
		testbed.Eventually(r.t, "claims pile up", func() bool {
			waiting, _ := strconv.Atoi(say(redis, "HGET", strings.Trim(say(redis, "KEYS", "*:offer:"+r.offer.ID), "[]"), "waiting"))
			return waiting >= 50
		})
		fault()
		return nil
	})
	// The lock has done its work even if it outlasted the transaction's time.
	if !locked {
		r.t.Fatal(err)
	}
}

// buy is a patient buyer: it repeats one claim, on one node after another, until it has a final answer.
func (r *rush) buy(buyer malltest.Buyer, turn int, key string) malltest.Reply {
	return r.ask(buyer, turn, "POST /offers/"+r.offer.ID+"/claims", key)
}

func (r *rush) ask(buyer malltest.Buyer, turn int, route, key string) malltest.Reply {
	pause := 20 * time.Millisecond
	for deadline := time.Now().Add(2 * time.Minute); ; turn++ {
		reply := r.clients[turn%len(r.clients)].Call(buyer.Token, route, nil, "Idempotency-Key", key)
		switch {
		case reply.Text("status") == "queued":
			route = "GET /claims/" + reply.Text("id") + "?wait=5"
		case reply.Status == 0 || reply.Status == 429 || reply.Status == 503:
			time.Sleep(pause)
			pause = min(2*pause, time.Second)
		default:
			return reply
		}
		if time.Now().After(deadline) {
			return reply
		}
	}
}

// run sells an offer to the crowd. fault begins after a seeded number of wins, and returns once it has mended what it will.
func (r *rush) run(fault func()) {
	quota := *crowdSize / 2
	r.offer = r.admin.Offer(malltest.Offer{Quota: quota})
	buyers := r.admin.Buyers(*crowdSize + quota + 1)
	crowd, latecomers := buyers[:*crowdSize], buyers[*crowdSize:]

	// The crowd comes in three waves, so that on any machine the fault meets a
	// sale in progress: before it, in a stream while it lasts, and all the rest.
	before, during := 1+r.random.IntN(quota/4), quota*3/4
	var arrived sync.WaitGroup
	arrived.Add(before)
	mended, answered := make(chan struct{}), make(chan []malltest.Reply, 1)
	stream := time.NewTicker(4 * time.Millisecond)
	defer stream.Stop()
	go func() {
		answered <- malltest.Together(len(crowd), func(i int) malltest.Reply {
			switch {
			case i < before:
				defer arrived.Done()
			case i < during:
				arrived.Wait()
				<-stream.C
			default:
				<-mended
			}
			return r.buy(crowd[i], i, "only")
		})
	}()
	arrived.Wait()
	fault()
	close(mended)
	replies := <-answered

	winners := r.tally(crowd, replies)
	r.sellTheRest(latecomers, winners)
	r.checkAnswersStand(crowd, replies)
	r.checkOrders(winners)
	if output, err := exec.Command(testbed.SharedBinary(r.t), "audit", "--database", r.database).CombinedOutput(); err != nil {
		r.t.Errorf("the audit: %v\n%s", err, output)
	}
}

// tally returns the buyer of each order that was won.
func (r *rush) tally(crowd []malltest.Buyer, replies []malltest.Reply) map[string]string {
	winners, answers := map[string]string{}, map[string]int{}
	for i, reply := range replies {
		switch code := reply.Text("code"); {
		case reply.Text("status") == "won":
			winners[reply.Text("order_id")] = crowd[i].ID
		case code == "sold_out" || code == "lost":
			answers[code]++
		default:
			r.t.Fatalf("a buyer was left with %s", reply)
		}
	}
	r.t.Logf("won: %d, not: %v", len(winners), answers)
	return winners
}

// sellTheRest shows that no unit is stranded behind a claim that was lost.
func (r *rush) sellTheRest(latecomers []malltest.Buyer, winners map[string]string) {
	for round := 0; len(winners) < r.offer.Quota; round++ {
		if round == 300 {
			r.t.Fatalf("only %d of %d units can be sold", len(winners), r.offer.Quota)
		}
		asked := latecomers[:r.offer.Quota-len(winners)]
		replies := malltest.Together(len(asked), func(i int) malltest.Reply { return r.buy(asked[i], i, fmt.Sprint(round)) })
		var unlucky []malltest.Buyer
		for i, reply := range replies {
			if reply.Text("status") == "won" {
				winners[reply.Text("order_id")] = asked[i].ID
			} else {
				unlucky = append(unlucky, asked[i])
			}
		}
		latecomers = append(unlucky, latecomers[len(asked):]...)
		time.Sleep(100 * time.Millisecond)
	}
	if reply := r.buy(latecomers[len(latecomers)-1], 0, "last"); reply.Text("code") != "sold_out" {
		r.t.Errorf("after the last unit, %s", reply)
	}
}

func (r *rush) checkAnswersStand(crowd []malltest.Buyer, replies []malltest.Reply) {
	again := malltest.Together(len(crowd), func(i int) malltest.Reply {
		switch claim := replies[i].Text("id"); {
		case claim == "":
			return replies[i]
		case replies[i].Text("status") == "won":
			return r.buy(crowd[i], i+1, "only")
		default:
			return r.ask(crowd[i], i+1, "GET /claims/"+claim, "")
		}
	})
	for i, first := range replies {
		if again[i].Text("order_id") != first.Text("order_id") || again[i].Text("code") != first.Text("code") {
			r.t.Fatalf("%s became %s", first, again[i])
		}
	}
}

// checkOrders shows that every win has its order, and that there is no other.
func (r *rush) checkOrders(winners map[string]string) {
	stored := 0
	for cursor, more := "", true; more; more = cursor != "" {
		var page struct {
			Items []struct {
				ID    string
				Buyer string `json:"buyer_id"`
			}
			Next string
		}
		var reply malltest.Reply
		testbed.Eventually(r.t, "the orders can be read", func() bool {
			reply = r.admin.Admin("GET /orders?limit=1000&offer_id="+r.offer.ID+"&cursor="+cursor, nil)
			return reply.Status == 200
		})
		reply.Into(&page)
		for _, o := range page.Items {
			if winners[o.ID] != o.Buyer {
				r.t.Fatalf("buyer %s has order %s and was never told", o.Buyer, o.ID)
			}
		}
		stored, cursor = stored+len(page.Items), page.Next
	}
	if stored != r.offer.Quota || len(winners) != r.offer.Quota {
		r.t.Errorf("a quota of %d gave %d wins and %d orders", r.offer.Quota, len(winners), stored)
	}
}
