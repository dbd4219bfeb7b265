package process

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"flashmall/internal/malltest"
	"flashmall/internal/node"
	"flashmall/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

// shop is a running binary and a client of it.
type shop struct {
	*malltest.Client
	server *testbed.Shop
	store  node.Store
}

// open starts the binary on a store.
func open(t *testing.T, store node.Store, flags ...string) shop {
	t.Helper()
	server := testbed.StartShop(t, append(append(flags, flagsOf(store)...), "--admin-key", malltest.AdminKey, "--payments", "sandbox")...)
	return shop{malltest.NewClient(t, server.URL()), server, store}
}

func flagsOf(store node.Store) []string {
	if store.Database != "" {
		return []string{"--database", store.Database}
	}
	return []string{"--data", store.Data}
}

// onEveryStore runs a test embedded, and as a cluster's one node.
func onEveryStore(t *testing.T, test func(*testing.T, shop)) {
	t.Parallel()
	t.Run("embedded", func(t *testing.T) { test(t, open(t, node.Store{Data: t.TempDir()})) })
	t.Run("cluster", func(t *testing.T) {
		test(t, open(t, node.Store{Database: testbed.SharedDatabase(t)}, "--redis", testbed.SharedRedis(t).URL(), "--secret", malltest.Secret))
	})
}

func (s shop) startAgain() {
	s.T.Helper()
	testbed.Check(s.T, s.server.Start())
}

// exit is how a command ended.
type exit struct {
	code           int
	stdout, stderr string
}

// run runs a command that ends by itself, in an empty folder.
func run(t *testing.T, args ...string) exit {
	t.Helper()
	binary := testbed.SharedBinary(t)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(ctx, binary, args...)
	// A server that starts when it should not takes no fixed port.
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = t.TempDir(), append(os.Environ(), "FLASHMALL_LISTEN=127.0.0.1:0"), &stdout, &stderr
	if err := cmd.Run(); ctx.Err() != nil || err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatalf("flashmall %q: %v\n%s", args, err, &stderr)
	}
	return exit{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}
