package rig

import (
	"bufio"
	"cmp"
	"context"
	_ "embed" // For wrk's script.
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"flashmall/internal/malltest"
)

const (
	rushConnections = 256
	wrkThreads      = 2
)

//go:embed wrk.lua
var wrkScript []byte

// Load is a run of prepared requests, sent as fast as they are answered.
type Load struct {
	// Requests come from Request. Each of wrk's two threads takes every other one, or the only one.
	Requests []string
	// For repeats the requests for this long. Without it, each is sent once.
	For time.Duration
	// Until is needed when each is sent once. It is asked from when the last has
	// gone, and stops the clock by reporting that the shop has dealt with them all.
	Until func() bool
	// Connections is 256 by default.
	Connections int
	// Beside are run meanwhile, each with a context that ends with the load.
	Beside []func(context.Context)
}

// Request prepares "METHOD /path" with a bearer token and a JSON body, which may be empty. headers are whole lines.
func Request(token, route, body string, headers ...string) string {
	lines := append([]string{route + " HTTP/1.1", "Host: 127.0.0.1"}, headers...)
	if token != "" {
		lines = append(lines, "Authorization: Bearer "+token)
	}
	if body != "" {
		lines = append(lines, "Content-Type: application/json")
	}
	if !strings.HasPrefix(route, "GET ") {
		lines = append(lines, "Content-Length: "+strconv.Itoa(len(body)))
	}
	return strings.Join(append(lines, "", body), "\r\n")
}

// Claims prepares a claim for each buyer, on the offer that its index is given, in random order.
func Claims(buyers []malltest.Buyer, offerOf func(buyer int) string) []string {
	claims := make([]string, len(buyers))
	for at, buyer := range rand.Perm(len(buyers)) {
		claims[at] = Request(buyers[buyer].Token, "POST /api/v1/offers/"+offerOf(buyer)+"/claims", "")
	}
	return claims
}

// Drive puts a load on the shop with wrk. A request that gets no answer fails the scenario.
func (s *Shop) Drive(load Load) Result {
	w := s.b.startWrk(s.Process.Addr(), load)
	defer s.beside(load.Beside)()
	if load.For > 0 {
		time.Sleep(load.For)
		return w.stop()
	}
	w.await("@sent", wrkThreads)
	s.Await("the shop has dealt with every request", load.Until)
	took := time.Since(w.began)
	// The last answers are still on their way.
	time.Sleep(100 * time.Millisecond)
	result := w.stop()
	if result.Count != len(load.Requests) {
		s.b.Fatalf("%d requests got %d answers", len(load.Requests), result.Count)
	}
	result.Took = took
	return result
}

// wrk is a running load generator.
type wrk struct {
	b       *B
	process *os.Process
	output  *bufio.Scanner
	began   time.Time
}

// startWrk returns as the first request goes. With no requests, wrk sends its own.
func (b *B) startWrk(addr string, load Load) *wrk {
	dir := b.TempDir()
	script := filepath.Join(dir, "wrk.lua")
	b.Check(os.WriteFile(script, wrkScript, 0o600))
	cmd := exec.Command("wrk", "--threads", strconv.Itoa(wrkThreads), "--connections", strconv.Itoa(cmp.Or(load.Connections, rushConnections)),
		"--duration", "5m", "--timeout", "10s", "--script", script, "http://"+addr)
	if len(load.Requests) > 0 {
		mode := "once"
		if load.For > 0 {
			mode = "loop"
		}
		cmd.Args = append(cmd.Args, "--", b.deal(load.Requests, dir), mode)
	}
	input, err := cmd.StdinPipe()
	b.Check(err)
	output, err := cmd.StdoutPipe()
	b.Check(err)
	cmd.Stderr = os.Stderr
	// Neither this process's garbage nor files that wait to be written may weigh on the measurement.
	runtime.GC()
	b.Check(exec.Command("sync").Run())
	b.Check(cmd.Start())
	b.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})

	w := &wrk{b: b, process: cmd.Process, output: bufio.NewScanner(output)}
	if len(load.Requests) > 0 {
		w.await("@ready", wrkThreads)
		_, err = io.WriteString(input, strings.Repeat(".", wrkThreads))
		b.Check(err)
	}
	w.began = time.Now()
	return w
}

// deal writes a file of requests for each thread, and returns the start of their names.
func (b *B) deal(requests []string, dir string) string {
	prefix := filepath.Join(dir, "requests")
	for thread := range wrkThreads {
		var hand []byte
		for i := thread % len(requests); i < len(requests); i += wrkThreads {
			hand = append(append(hand, requests[i]...), 0)
		}
		b.Check(os.WriteFile(prefix+strconv.Itoa(thread), hand, 0o600))
	}
	return prefix
}

// await reads until the script has said a word so many times, and returns the rest of the last such line.
func (w *wrk) await(word string, times int) string {
	for w.output.Scan() {
		if _, rest, found := strings.Cut(w.output.Text(), word); found {
			if times--; times == 0 {
				return rest
			}
		}
	}
	w.b.Fatalf("wrk ended before it said %s", word)
	return ""
}

func (w *wrk) stop() Result {
	w.b.Check(w.process.Signal(os.Interrupt))
	var r Result
	var unanswered int
	_, err := fmt.Sscan(w.await("@done", 1), &r.Count, &r.Refused, &unanswered, &r.Took, &r.Median, &r.P99)
	w.b.Check(err)
	if unanswered > 0 || r.Count == 0 {
		w.b.Fatalf("wrk got %d answers, and %d socket errors or timeouts", r.Count, unanswered)
	}
	r.Took, r.Median, r.P99 = r.Took*time.Microsecond, r.Median*time.Microsecond, r.P99*time.Microsecond
	return r
}
