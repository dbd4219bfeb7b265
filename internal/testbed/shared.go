package testbed

import (
	"errors"
	"os"
	"sync"
	"testing"
	"time"
)

// Check stops a test whose server could not start. One that is not installed
// skips the test by name, except under CI, which must run them all.
func Check(t testing.TB, err error) {
	t.Helper()
	if errors.Is(err, ErrMissing) && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// Eventually waits for something that a real server does in its own time. The
// limit is only there to end a test that has failed.
func Eventually(t testing.TB, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// shared are the servers that the tests of one package start once, on first use.
var shared struct {
	sync.Mutex
	dir    string
	mysql  *MySQL
	redis  *Redis
	search *OpenSearch
	binary *string
}

// Main is the TestMain of a package that uses SharedDatabase, SharedRedis or SharedBinary.
func Main(m *testing.M) {
	var err error
	if shared.dir, err = os.MkdirTemp("", "testbed"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(shared.dir)
	m.Run()
	shared.search.Remove()
	if shared.mysql != nil {
		shared.mysql.Kill()
	}
	if shared.redis != nil {
		shared.redis.Kill()
	}
}

// SharedDatabase returns the URL of a new, empty database on the package's MySQL.
func SharedDatabase(t testing.TB) string {
	t.Helper()
	server := share(t, &shared.mysql, func(dir string) (*MySQL, error) {
		// Each test creates all the tables, which these two options make quick.
		return StartMySQL(dir, "--innodb-file-per-table=0", "--innodb-flush-log-at-trx-commit=2", "--max-connections=1000")
	})
	url, err := server.NewDatabase()
	Check(t, err)
	return url
}

// SharedRedis returns the package's Redis. Shops on it do not see each other's keys.
func SharedRedis(t testing.TB) *Redis {
	t.Helper()
	return share(t, &shared.redis, func(dir string) (*Redis, error) { return StartRedis(dir) })
}

func share[S any](t testing.TB, server **S, start func(dir string) (*S, error)) *S {
	t.Helper()
	shared.Lock()
	defer shared.Unlock()
	if shared.dir == "" {
		t.Fatal("this package's TestMain must call testbed.Main")
	}
	if *server == nil {
		started, err := start(shared.dir)
		Check(t, err)
		*server = started
	}
	return *server
}
