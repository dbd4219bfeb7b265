package process

import (
	"testing"

	"flashmall/internal/db"
	"flashmall/internal/malltest"
	"flashmall/internal/node"
	"flashmall/internal/testbed"
)

func TestAnImportIsAllOrNothingAcrossAKill(t *testing.T) {
	t.Parallel()
	const rows = 6000
	for moment, reached := range map[string]string{
		"while it is stored":      `SELECT COUNT(*) FROM skus`,
		"while it is carried out": `SELECT COUNT(*) FROM products`,
	} {
		t.Run(moment, func(t *testing.T) {
			s, file := open(t, node.Store{Data: t.TempDir()}), malltest.ProductSheet("A", rows, 9)
			database, err := s.store.Inspect(t.Context())
			testbed.Check(t, err)
			defer database.Close()
			count := func(query string) int {
				n, err := db.Value[int](t.Context(), database, query)
				testbed.Check(t, err)
				return n
			}
			answered := make(chan malltest.Reply, 1)
			go func() { answered <- s.Import(malltest.AdminKey, "products", "", file) }()
			testbed.Eventually(t, "the import is under way", func() bool { return count(reached) > 0 })
			s.server.Kill()
			<-answered
			// The kill may land later than it was aimed. Wherever it did, the one flag decides.
			want := 0
			if count(`SELECT COUNT(*) FROM imports WHERE accepted = 1`)+count(`SELECT COUNT(*) FROM products`) > 0 {
				want = rows
			}
			t.Logf("killed with %d SKUs of %d in stock", count(`SELECT COUNT(*) FROM stock`), want)

			s.startAgain()
			testbed.Eventually(t, "the import has ended", func() bool { return count(`SELECT COUNT(*) FROM imports`) == 0 })
			if got := len(s.Admin("GET /products/export", nil).Rows()); got != want || count(`SELECT COUNT(*) FROM skus`) != want {
				t.Errorf("%d SKUs are there, want %d", got, want)
			}
			s.Import(malltest.AdminKey, "products", "", file).Must(200).MustHave(malltest.JSON{"created": rows - want, "unchanged": want})
			malltest.Audit(t, s.store)
		})
	}
}
