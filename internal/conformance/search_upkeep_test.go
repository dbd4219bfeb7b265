package conformance

import (
	"context"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/malltest"
	"flashmall/internal/node"
	"flashmall/internal/search"
	"flashmall/internal/testbed"
)

func TestSearchCatchesUpOnANodeThatWasDown(t *testing.T) {
	t.Parallel()
	a := malltest.Cluster(t)
	others := []*malltest.Mall{a.Node(), a.Node("--search-folder", t.TempDir())}
	product, _ := goods{title: "保温杯"}.add(a)
	a.Sweep()
	for _, b := range others {
		mustFind(b, "保温杯", "q", "杯")
		b.Stop()
	}

	a.Admin("PATCH /products/"+product, malltest.JSON{"title": "茶壶"}).Must(200)
	goods{title: "玻璃杯"}.add(a)
	a.Advance(365 * 24 * time.Hour)

	for _, b := range others {
		b.Restart()
		mustFind(b, "玻璃杯", "q", "杯")
		mustFind(b, "茶壶", "q", "壶")
	}
}

func TestSearchOpensNoIndexUntilNeededAndReplacesADamagedOne(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	m := malltest.Start(t, "--data", data)
	stockShelves(m, goods{title: "保温杯"})
	if _, err := os.Stat(filepath.Join(data, "search")); err == nil {
		t.Error("a small shop that nobody searched has an index")
	}
	mustFind(m, "保温杯", "q", "杯")
	m.Stop()

	files, _ := filepath.Glob(filepath.Join(data, "search", "*", "*"))
	if len(files) == 0 {
		t.Fatal("there is no index to damage")
	}
	for _, file := range files {
		testbed.Check(t, os.WriteFile(file, []byte(strings.Repeat("damage", 9000)), 0o600))
	}
	m.Restart()
	mustFind(m, "保温杯", "q", "杯")
}

func TestSearchAnswersThroughoutARebuild(t *testing.T) {
	t.Parallel()
	rebuild := func(t *testing.T, store node.Store, nodes ...*malltest.Mall) {
		m := nodes[0]
		for range 3 {
			addScrews(m.Client, 500)
		}
		goods{title: "保温杯"}.add(m)
		m.Sweep()
		// A change behind the shop's back shows only in a new index.
		testbed.Check(t, m.Shop.DB.Write(t.Context(), func(ctx context.Context, tx *db.Tx) error {
			return tx.Exec(ctx, `UPDATE products SET title = ? WHERE title = ?`, "茶壶", "保温杯")
		}))
		mustFind(m, "", "q", "茶壶")

		done := make(chan error, 1)
		var last search.Progress
		go func() { done <- store.Reindex(t.Context(), search.Settings{}, func(p search.Progress) { last = p }) }()
		for len(done) == 0 {
			asked := time.Now()
			reply := m.Call("", "GET /search?limit=1&q=%E8%9E%BA", nil)
			// On a loaded machine a search may run out of time, which is not for want of an index.
			if reply.Status == 503 && time.Since(asked) >= 2*time.Second {
				find(m)
			} else if total := reply.Must(200).Int("total"); total != 1500 {
				t.Fatalf("during the rebuild, %d were found", total)
			}
			time.Sleep(50 * time.Millisecond)
		}
		if err := <-done; err != nil || last != (search.Progress{Done: 1501, Total: 1501}) {
			t.Fatalf("the rebuild ended at %+v with %v", last, err)
		}
		m.Sweep()
		for _, each := range nodes {
			mustFind(each, "茶壶", "q", "茶壶")
		}
	}
	cluster := func(t *testing.T, flags ...string) (node.Store, *malltest.Mall) {
		database := testbed.SharedDatabase(t)
		return node.Store{Database: database}, malltest.Start(t, append(flags, "--database", database, "--secret", malltest.Secret)...)
	}
	t.Run("embedded", func(t *testing.T) {
		data := t.TempDir()
		rebuild(t, node.Store{Data: data}, malltest.Start(t, "--data", data))
		if kept, _ := filepath.Glob(filepath.Join(data, "search", "generation-*")); len(kept) != 1 {
			t.Errorf("the folder has %v", kept)
		}
	})
	t.Run("cluster", func(t *testing.T) {
		store, m := cluster(t)
		rebuild(t, store, m, m.Node())
	})
	t.Run("server", func(t *testing.T) {
		var store node.Store
		m := onSearchServer(t, func(_ testing.TB, flags ...string) (m *malltest.Mall) {
			store, m = cluster(t, flags...)
			return m
		})
		rebuild(t, store, m, m.Node())
		if kept := searchIndexes(t, testbed.SharedSearch(t), searchAlias(t, m)); len(kept) != 1 {
			t.Errorf("the server has %v", kept)
		}
	})
}

func TestReindexCommandBesideAServerAndAlone(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	reindex := func(folder string) (string, error) {
		output, err := exec.Command(testbed.SharedBinary(t), "reindex", "--data", folder).CombinedOutput()
		return string(output), err
	}
	m := malltest.Start(t, "--data", data)
	addScrews(m.Client, 3)
	for range 2 {
		if output, err := reindex(data); err != nil || !strings.Contains(output, "100%") || !strings.Contains(output, "Indexed 3 SKUs") {
			t.Errorf("reindex gave %v:\n%s", err, output)
		}
		m.Stop()
	}
	m.Restart()
	mustFind(m, "螺丝 2", "q", "螺丝 2")

	if output, err := reindex(filepath.Join(data, "mistyped")); err == nil {
		t.Errorf("with no shop, reindex said %s", output)
	}
}

func TestSearchRebuildsAnIndexThatTheServerLost(t *testing.T) {
	t.Parallel()
	m := onSearchServer(t, malltest.Embedded)
	stockShelves(m, goods{title: "保温杯"})

	dropIndexes(t, testbed.SharedSearch(t), searchAlias(t, m))

	mustFind(m, "保温杯", "q", "杯")
}

func TestTheShopSellsWhileTheSearchServerIsDown(t *testing.T) {
	t.Parallel()
	// It takes connections and never answers.
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	testbed.Check(t, err)
	defer silent.Close()
	m := malltest.Embedded(t, "--search", "http://"+silent.Addr().String())

	for _, reply := range malltest.Together(4, func(int) malltest.Reply { return m.Call("", "GET /search?q=x", nil) }) {
		reply.MustRefuse(503, "busy")
	}
	product, sku := goods{title: "保温杯", stock: 1}.add(m)
	buyer := m.Buyer()
	m.Pay(buyer, m.MustWin(buyer, m.Offer(malltest.Offer{SKU: sku})))
	m.Call("", "GET /products/"+product, nil).Must(200)
	m.Fetch("", "GET /readyz", nil).Must(200)
}

func TestSearchEnginesAgree(t *testing.T) {
	t.Parallel()
	malls := []*malltest.Mall{onSearchServer(t, malltest.Embedded), malltest.Embedded(t)}
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(words string) string {
		all := strings.Fields(words)
		return all[random.IntN(len(all))]
	}
	const words, brands, colours = "手机 手机壳 耳机 机械 手表 P60 Pro 黑色 cases 60", "远山 近水 Acme 手机", "黑 白 红"
	for range 120 {
		g := goods{
			pick(words) + pick(words) + " " + pick(words), pick(brands), pick(words), 1 + random.IntN(9), random.IntN(2),
			malltest.JSON{"颜色": pick(colours), pick("甲 乙 丙"): pick(words)},
		}
		for _, m := range malls {
			g.add(m)
		}
	}
	for _, m := range malls {
		m.Sweep()
	}
	for range 60 {
		query := []string{"q", pick(words) + pick(words+" , , , , ,"), "sort", pick("relevance relevance price_asc price_desc sales"), "limit", "7"}
		for _, filter := range [][]string{
			{"brand", pick(brands)}, {"category", pick(words)}, {"spec", "颜色:" + pick(colours)}, {"in_stock", "true"}, {"min_price", "4"}, {"cursor", "3"},
		} {
			if random.IntN(4) == 0 {
				query = append(query, filter...)
			}
		}
		var pages [2]resultsPage
		for i, m := range malls {
			pages[i] = find(m, query...)
			for j := range pages[i].Items {
				pages[i].Items[j].SKU, pages[i].Items[j].Product = 0, 0
			}
		}
		if !reflect.DeepEqual(pages[0], pages[1]) {
			t.Fatalf("for %q, the server gave\n%+v\nand Bleve\n%+v", query, pages[0], pages[1])
		}
	}
}
