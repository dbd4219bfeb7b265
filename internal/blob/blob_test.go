package blob_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"flashmall/internal/blob"
	"flashmall/internal/db"
	"flashmall/internal/fault"
	"flashmall/internal/testbed"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func mustKeepFiles(t *testing.T, store blob.Store) {
	t.Helper()
	const name = "pages/首页 1.html"
	for _, content := range []string{"first", "\x00\xff" + strings.Repeat("second", 100_000)} {
		check(t, store.Put(t.Context(), name, []byte(content), "no-cache"))
		if got, err := store.Get(t.Context(), name); err != nil || string(got) != content {
			t.Fatalf("read %.20q, %v", got, err)
		}
	}
	for range 2 {
		check(t, store.Delete(t.Context(), name))
	}
	if _, err := store.Get(t.Context(), name); !errors.Is(err, fault.ErrNotFound) {
		t.Errorf("reading a deleted file gave %v", err)
	}
	for _, bad := range []string{"", "../x", "/x", `a\b`} {
		if store.Put(t.Context(), bad, []byte("x"), "") == nil {
			t.Errorf("%q was taken as a name", bad)
		}
	}
}

func TestFolder(t *testing.T) { mustKeepFiles(t, blob.Folder(filepath.Join(t.TempDir(), "files"))) }

func TestTable(t *testing.T) {
	database, err := db.Open(t.Context(), db.Options{Path: filepath.Join(t.TempDir(), "db")})
	check(t, err)
	defer database.Close()
	mustKeepFiles(t, blob.Table{DB: database})
}

func TestBucket(t *testing.T) {
	server := testbed.StartS3(t)
	open := func(s3 blob.S3) blob.Store {
		store, err := blob.Open("s3://"+testbed.S3Bucket+"/some/prefix/", s3)
		check(t, err)
		return store
	}
	byPath := blob.S3{Endpoint: "http://" + server.Addr(), AccessKey: testbed.S3AccessKey, SecretKey: testbed.S3SecretKey, Style: "path"}
	mustKeepFiles(t, open(byPath))

	byHost := byPath
	byHost.Endpoint, byHost.Style, byHost.Region = fmt.Sprintf("http://%s:%d", testbed.S3Domain, server.Port), "virtual", "us-east-1"
	byHost.Transport = &http.Transport{DialContext: func(ctx context.Context, network, host string) (net.Conn, error) {
		if !strings.HasPrefix(host, testbed.S3Bucket+"."+testbed.S3Domain) {
			t.Errorf("the host is %s", host)
		}
		return new(net.Dialer).DialContext(ctx, network, server.Addr())
	}}
	mustKeepFiles(t, open(byHost))

	mistyped := byPath
	mistyped.SecretKey = "another"
	if err := open(mistyped).Put(t.Context(), "x", []byte("x"), ""); err == nil || fault.As(err) != nil {
		t.Errorf("a wrong key gave %v, want an error for the log", err)
	}
}
