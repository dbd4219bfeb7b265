package faults

import (
	"context"
	"testing"

	"flashmall/internal/db"
	"flashmall/internal/malltest"
	"flashmall/internal/testbed"
)

// stores are a shop's own database and Redis, for nodes that run inside the test.
type stores struct {
	t        *testing.T
	database string
	redis    *testbed.Redis
}

func newStores(t *testing.T) *stores {
	t.Helper()
	t.Parallel()
	return &stores{t: t, database: testbed.SharedDatabase(t), redis: ownRedis(t)}
}

// start starts the first node. Later flags override earlier ones.
func (s *stores) start(flags ...string) *malltest.Mall {
	s.t.Helper()
	return malltest.Start(s.t, append(nodeFlags(s.database, s.redis.URL()), flags...)...)
}

// withoutWriter starts a shop node and a sale node, so that claims stay queued until a worker joins.
func (s *stores) withoutWriter(flags ...string) (shop, sale *malltest.Mall) {
	s.t.Helper()
	shop = s.start(append(flags, "--role", "shop")...)
	return shop, shop.Node("--role", "sale")
}

func (s *stores) do(command ...string) any {
	s.t.Helper()
	reply, err := s.redis.Do(command...)
	testbed.Check(s.t, err)
	value, err := reply.ToAny()
	testbed.Check(s.t, err)
	return value
}

// stream names the one stream that has entries.
func (s *stores) stream() string {
	s.t.Helper()
	for _, key := range s.do("KEYS", "*:claims").([]any) {
		if s.do("XLEN", key.(string)).(int64) > 0 {
			return key.(string)
		}
	}
	return ""
}

func (s *stores) awaitDrained() {
	s.t.Helper()
	testbed.Eventually(s.t, "the streams are empty", func() bool { return s.stream() == "" })
}

func post(m *malltest.Mall, buyer malltest.Buyer, offer malltest.Offer, headers ...string) malltest.Reply {
	return m.Call(buyer.Token, "POST /offers/"+offer.ID+"/claims", nil, headers...)
}

func poll(m *malltest.Mall, buyer malltest.Buyer, claim malltest.Reply) malltest.Reply {
	m.T.Helper()
	return m.Call(buyer.Token, "GET /claims/"+claim.Text("id"), nil).Must(200)
}

// mustEnd follows a claim, which must end as "won" or with this code.
func mustEnd(m *malltest.Mall, buyer malltest.Buyer, claim malltest.Reply, want string) malltest.Reply {
	m.T.Helper()
	end := m.Follow(buyer, claim)
	if end.Text("status") != want && end.Text("code") != want {
		m.T.Fatalf("%s, want %s", end, want)
	}
	return end
}

// mustSellExactly has new buyers take what is left, which must be this many units.
func mustSellExactly(m *malltest.Mall, buyers []malltest.Buyer, offer malltest.Offer) {
	m.T.Helper()
	for _, buyer := range buyers[1:] {
		m.MustWin(buyer, offer)
	}
	post(m, buyers[0], offer).MustRefuse(409, "sold_out")
}

func number(m *malltest.Mall, query string) int {
	m.T.Helper()
	n, err := db.Value[int](context.Background(), m.Shop.DB, query)
	testbed.Check(m.T, err)
	return n
}

func mustHaveOrders(m *malltest.Mall, want int) {
	m.T.Helper()
	if got := number(m, `SELECT COUNT(*) FROM orders`); got != want {
		m.T.Fatalf("there are %d orders, want %d", got, want)
	}
}

func execute(m *malltest.Mall, statement string) {
	m.T.Helper()
	testbed.Check(m.T, m.Shop.DB.Write(context.Background(), func(ctx context.Context, tx *db.Tx) error { return tx.Exec(ctx, statement) }))
}
