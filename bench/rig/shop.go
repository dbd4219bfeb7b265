package rig

import (
	"fmt"
	"net/http"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"flashmall/internal/malltest"
	"flashmall/internal/testbed"
)

// patience only ends a wait that has failed.
const patience = time.Minute

// Shop is a flashmall process. It is audited and stopped when its scenario ends.
type Shop struct {
	// Client is for setting up and checking. It is too heavy to make load.
	*malltest.Client
	Process *testbed.Shop
	// MySQL and Redis are nil outside a cluster.
	MySQL *testbed.MySQL
	Redis *testbed.Redis
	// Database is the URL of its database in MySQL.
	Database string

	b *B
	// store are the flags that name its database.
	store       []string
	diagnostics *malltest.Client
}

// Embedded starts a shop on SQLite. flags are those of "flashmall serve".
func (b *B) Embedded(flags ...string) *Shop { return b.EmbeddedIn(b.TempDir(), flags...) }

// EmbeddedIn is Embedded in a data folder that the scenario knows.
func (b *B) EmbeddedIn(data string, flags ...string) *Shop {
	return b.serve(&Shop{store: []string{"--data", data}}, flags)
}

// MySQL starts a MariaDB, until the scenario ends.
func (b *B) MySQL() *testbed.MySQL {
	mysql, err := testbed.StartMySQL(b.TempDir(),
		"--innodb-buffer-pool-size=1G", "--innodb-log-file-size=512M", "--innodb-flush-log-at-trx-commit=1")
	b.Check(err)
	b.Cleanup(mysql.Kill)
	return mysql
}

// Cluster starts one node on a MariaDB and a Redis of its own.
func (b *B) Cluster(flags ...string) *Shop {
	mysql := b.MySQL()
	database, err := mysql.NewDatabase()
	b.Check(err)
	redis, err := testbed.StartRedis(b.TempDir())
	b.Check(err)
	b.Cleanup(redis.Kill)
	return b.serve(&Shop{MySQL: mysql, Redis: redis, Database: database, store: []string{"--database", database}},
		append([]string{"--redis", redis.URL(), "--secret", malltest.Secret}, flags...))
}

func (b *B) serve(s *Shop, flags []string) *Shop {
	private := fmt.Sprint("127.0.0.1:", testbed.FreePort())
	flags = slices.Concat([]string{"--metrics-listen", private, "--admin-key", malltest.AdminKey}, s.store, flags)
	s.b, s.Process = b, testbed.NewShop(b.options.Binary, b.TempDir(), flags...)
	s.Client, s.diagnostics = malltest.NewClient(b, s.Process.URL()), malltest.NewClient(b, "http://"+private)
	b.Check(s.Process.Start())
	b.Cleanup(s.Process.Kill)
	b.shops = append(b.shops, s)
	return s
}

func (s *Shop) audit() { s.b.Command(append([]string{"audit"}, s.store...)...) }

// Command runs a command of flashmall, which must succeed.
func (b *B) Command(arguments ...string) {
	output, err := exec.Command(b.options.Binary, arguments...).CombinedOutput()
	if err != nil {
		b.Fatalf("flashmall %s: %v\n%s", arguments[0], err, output)
	}
}

// Crowd signs in as many new buyers as a rush has.
func (s *Shop) Crowd() []malltest.Buyer { return s.Buyers(Size(s.b, 150_000, 20_000)) }

// Await returns soon after something has happened.
func (s *Shop) Await(what string, happened func() bool) {
	for began := time.Now(); !happened(); time.Sleep(20 * time.Millisecond) {
		if time.Since(began) > patience {
			s.b.Fatalf("gave up waiting until %s; claims so far: %v\n%s", what, s.Answers(), s.Process.Log())
		}
	}
}

// Metrics reads every series, by its name and labels as /metrics writes them.
func (s *Shop) Metrics() map[string]float64 {
	series := map[string]float64{}
	for line := range strings.Lines(string(s.diagnostics.Fetch("", "GET /metrics", nil).Must(http.StatusOK).Body)) {
		if gap := strings.LastIndexByte(line, ' '); gap > 0 && line[0] != '#' {
			value, err := strconv.ParseFloat(strings.TrimSpace(line[gap:]), 64)
			s.b.Check(err)
			series[line[:gap]] = value
		}
	}
	return series
}

// Metric reads one series, which must be there.
func (s *Shop) Metric(name string) float64 {
	value, found := s.Metrics()[name]
	if !found {
		s.b.Fatalf("there is no metric %s", name)
	}
	return value
}

// Answers counts the claims so far, by answer: won, queued, or a refusal's code.
func (s *Shop) Answers() map[string]int {
	answers := map[string]int{}
	for name, count := range s.Metrics() {
		if answer, found := strings.CutPrefix(name, `flashmall_claims_total{answer="`); found && count > 0 {
			answers[strings.TrimSuffix(answer, `"}`)] = int(count)
		}
	}
	return answers
}

// MemoryMB is the process's resident memory now.
func (s *Shop) MemoryMB() float64 {
	memory, err := (&process.Process{Pid: int32(s.Process.PID())}).MemoryInfo()
	s.b.Check(err)
	return float64(memory.RSS) / 1e6
}
