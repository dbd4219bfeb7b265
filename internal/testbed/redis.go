package testbed

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/redis/rueidis"
)

// Redis is a Redis or Valkey server, or a sentinel.
type Redis struct{ Process }

// StartRedis starts redis-server in dir, or the program that $TESTBED_REDIS_SERVER
// names. config are lines of its configuration file.
func StartRedis(dir string, config ...string) (*Redis, error) {
	return startRedis(dir, append([]string{`save ""`}, config...))
}

// StartSentinel is StartRedis for a sentinel.
func StartSentinel(dir string, config ...string) (*Redis, error) {
	return startRedis(dir, config, "--sentinel")
}

func startRedis(dir string, config []string, flags ...string) (*Redis, error) {
	path, err := Find(cmp.Or(os.Getenv("TESTBED_REDIS_SERVER"), "redis-server"))
	if err != nil {
		return nil, err
	}
	r := &Redis{Process{Path: path, Dir: dir, Port: FreePort()}}
	file := filepath.Join(dir, "redis.conf")
	config = append([]string{"bind 127.0.0.1", fmt.Sprint("port ", r.Port)}, config...)
	if err := os.WriteFile(file, []byte(strings.Join(config, "\n")+"\n"), 0o600); err != nil {
		return nil, err
	}
	r.Args = append([]string{file}, flags...)
	return r, r.Start()
}

// URL is the server's redis:// address.
func (r *Redis) URL() string { return "redis://" + r.Addr() }

// Do sends one command to this very server, on a connection of its own.
func (r *Redis) Do(command ...string) (rueidis.RedisMessage, error) {
	client, err := rueidis.NewClient(rueidis.ClientOption{
		InitAddress: []string{r.Addr()}, ForceSingleClient: true, DisableCache: true, DisableRetry: true, RingScaleEachConn: 2,
	})
	if client != nil {
		defer client.Close()
	}
	if err != nil {
		return rueidis.RedisMessage{}, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	return client.Do(ctx, client.B().Arbitrary(command...).Build()).ToMessage()
}
