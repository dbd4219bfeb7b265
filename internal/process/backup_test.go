package process

import (
	"bytes"
	"context"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"flashmall/internal/backup"
	"flashmall/internal/db"
	"flashmall/internal/malltest"
	"flashmall/internal/node"
	"flashmall/internal/testbed"
)

// trade is what a shop must still have after it has been moved.
type trade struct {
	buyer          malltest.Buyer
	offer          malltest.Offer
	order, picture string
	pixels         []byte
}

var account = malltest.JSON{"email": "buyer@example.com", "password": "a long enough password"}

func (s shop) trade() (did trade) {
	s.Call("", "POST /accounts", account).Must(201).Into(&did.buyer)
	did.offer = s.Offer(malltest.Offer{Quota: 5000})
	did.order = s.MustWin(did.buyer, did.offer)
	s.Pay(did.buyer, did.order)
	s.Admin("POST /products", malltest.JSON{"title": `灯笼 🏮 it's \ "red"`, "skus": []malltest.JSON{{"code": "007", "price": 1, "stock": 1}}}).Must(201)
	var file bytes.Buffer
	testbed.Check(s.T, png.Encode(&file, image.NewGray(image.Rect(0, 0, 40, 30))))
	did.picture = s.Admin("POST /pictures", file.Bytes(), "Content-Type", "image/png").Must(201).Text("url")
	did.pixels = s.Fetch("", "GET "+did.picture, nil).Must(200).Body
	return did
}

func (s shop) mustContinue(did trade) {
	s.T.Helper()
	s.Call(did.buyer.Token, "GET /orders/"+did.order, nil).Must(200).MustHave(malltest.JSON{"status": "paid"})
	s.Call("", "POST /login", account).Must(200).MustHave(malltest.JSON{"buyer_id": did.buyer.ID})
	if !bytes.Equal(s.Fetch("", "GET "+did.picture, nil).Must(200).Body, did.pixels) {
		s.T.Error("the picture has changed")
	}
	testbed.Eventually(s.T, "search finds the product", func() bool {
		return s.Call("", "GET /search?q=red", nil).Text("items.0.title") == `灯笼 🏮 it's \ "red"`
	})
	s.MustWin(s.Buyer(), did.offer)
	malltest.Audit(s.T, s.store)
}

func mustRun(t *testing.T, args ...string) exit {
	t.Helper()
	got := run(t, args...)
	if got.code != 0 {
		t.Fatalf("flashmall %q: %+v", args, got)
	}
	return got
}

func mustFail(t *testing.T, saying string, args ...string) {
	t.Helper()
	if got := run(t, args...); got.code == 0 || !strings.Contains(got.stderr, saying) {
		t.Errorf("flashmall %q: %+v, want a failure saying %q", args, got, saying)
	}
}

func namesIn(t *testing.T, folder string) []string {
	t.Helper()
	entries, err := os.ReadDir(folder)
	testbed.Check(t, err)
	return db.Keys(entries, os.DirEntry.Name)
}

func TestABackupTakenDuringASaleRestoresTheWholeShop(t *testing.T) {
	t.Parallel()
	s := open(t, node.Store{Data: t.TempDir()})
	did := s.trade()
	file := filepath.Join(t.TempDir(), "shop.tar.gz")
	mustRun(t, "backup", "--data", s.store.Data, file)
	earlier, buyers := s.MustWin(s.Buyer(), did.offer), s.Buyers(4000)

	ctx, stop := context.WithCancel(t.Context())
	var claiming sync.WaitGroup
	claiming.Go(func() {
		for i := 0; i < len(buyers) && ctx.Err() == nil; i++ {
			if reply := s.Claim(buyers[i], did.offer, nil); reply.Text("status") != "won" {
				t.Errorf("beside the backup: %s", reply)
			}
		}
	})
	got := run(t, "backup", "--data", s.store.Data, file)
	stop()
	claiming.Wait()
	info, err := os.Stat(file)
	if got.code != 0 || err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 || len(namesIn(t, filepath.Dir(file))) != 1 {
		t.Fatalf("%+v left %v (%v) among %v", got, info, err, namesIn(t, filepath.Dir(file)))
	}

	data := filepath.Join(t.TempDir(), "data")
	mustRun(t, "restore", "--data", data, file)
	restored := open(t, node.Store{Data: data})
	restored.Order(earlier)
	restored.mustContinue(did)
}

func TestBackupAndRestoreRefuseWhatWouldLoseData(t *testing.T) {
	t.Parallel()
	s := open(t, node.Store{Data: t.TempDir()})
	did, scratch := s.trade(), t.TempDir()
	file, database := filepath.Join(scratch, "shop.tar.gz"), filepath.Join(s.store.Data, "flashmall.db")
	mustFail(t, "open the database", "backup", "--data", scratch, file)
	mustFail(t, "in the way", "backup", "--data", s.store.Data, database)
	if left := namesIn(t, scratch); len(left) > 0 {
		t.Errorf("a failed backup left %v", left)
	}
	mustRun(t, "backup", "--data", s.store.Data, file)
	mustFail(t, "not empty", "restore", "--data", s.store.Data, file)
	s.mustContinue(did)

	whole, err := os.ReadFile(file)
	testbed.Check(t, err)
	flipped := slices.Clone(whole)
	flipped[len(whole)-6] ^= 1
	packed := func(name string) []byte {
		var archive bytes.Buffer
		testbed.Check(t, backup.Pack(t.Context(), &archive, []backup.File{{Name: name, Path: filepath.Join(s.store.Data, "secret")}}))
		return archive.Bytes()
	}
	for i, bad := range []struct {
		content []byte
		saying  string
	}{
		{nil, "not a flashmall backup"},
		{[]byte("title,code\n"), "not a flashmall backup"},
		{whole[:len(whole)/2], "damaged"},
		{whole[:len(whole)-1], "damaged"},
		{flipped, "damaged"},
		{packed("../beside"), "not a flashmall backup"},
		{packed("secret"), "no database"},
		{packed("flashmall.db"), "not a database"},
	} {
		testbed.Check(t, os.WriteFile(file, bad.content, 0o600))
		parent := t.TempDir()
		// Into an empty folder, and into one that is not there yet.
		mustFail(t, bad.saying, "restore", "--data", filepath.Join(parent, []string{".", "data"}[i%2]), file)
		if left := namesIn(t, parent); len(left) > 0 {
			t.Errorf("archive %d left %v", i, left)
		}
	}

	killed := t.TempDir()
	testbed.Check(t, os.Mkdir(filepath.Join(killed, "restoring"), 0o700))
	mustFail(t, "restore again", "serve", "--data", killed)
}

func TestCopyMovesAShopIntoMySQL(t *testing.T) {
	t.Parallel()
	target := testbed.SharedDatabase(t)
	s := open(t, node.Store{Data: t.TempDir()})
	did := s.trade()
	s.Buyers(2500)
	command := []string{"copy", "--data", s.store.Data, "--database", target}
	mustFail(t, "another flashmall is running", command...)
	s.server.Kill()

	// The first attempt breaks off among the pictures.
	unreadable := filepath.Join(s.store.Data, "pictures", "unreadable")
	testbed.Check(t, os.Mkdir(unreadable, 0o700))
	mustFail(t, "unreadable", command...)
	mustFail(t, "copy again", "serve", "--database", target, "--secret", malltest.Secret)
	testbed.Check(t, os.Remove(unreadable))

	got := mustRun(t, command...)
	if !strings.Contains(got.stderr, "100%") || !strings.Contains(got.stdout, "--secret") || !strings.Contains(got.stdout, "The books balance.") {
		t.Errorf("%+v, want a full bar, word of the secret, and the audit's verdict", got)
	}
	mustFail(t, "already holds a shop", command...)
	secret, err := os.ReadFile(filepath.Join(s.store.Data, "secret"))
	testbed.Check(t, err)
	open(t, node.Store{Database: target}, "--redis", testbed.SharedRedis(t).URL(), "--secret", strings.TrimSpace(string(secret))).mustContinue(did)

	other := testbed.SharedDatabase(t)
	testbed.Check(t, testbed.OpenDB(t, db.Options{URL: other}).Write(t.Context(), func(ctx context.Context, tx *db.Tx) error {
		return tx.Exec(ctx, `CREATE TABLE blog_posts (id INT PRIMARY KEY)`)
	}))
	mustFail(t, "blog_posts", "copy", "--data", s.store.Data, "--database", other)
}
