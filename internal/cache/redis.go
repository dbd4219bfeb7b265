package cache

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"strconv"
	"time"

	"github.com/redis/rueidis"

	"flashmall/internal/db"
)

const (
	// redisFor is the longest that Redis keeps a value: as long as a mark can vouch for it.
	redisFor = remember - overlap
	// leaseFor is how long other nodes wait for the one that is loading a key.
	leaseFor = 3 * time.Second
)

// leaseScript returns the value if it has the caller's mark and is recent
// enough, 0 if someone with that mark is loading it, and otherwise 1: the
// caller is to load it. A missing key's value is empty.
const leaseScript = `
local mark, oldest, now, holder, life = unpack(ARGV)
local has = redis.call('HMGET', KEYS[1], 'mark', 'at', 'value')
if has[1] == mark and tonumber(has[2]) >= tonumber(oldest) then return has[3] or 0 end
redis.call('DEL', KEYS[1])
redis.call('HSET', KEYS[1], 'mark', mark, 'at', now, 'holder', holder)
redis.call('PEXPIRE', KEYS[1], life)
return 1`

// fillScript stores a value if the caller still has the lease. A life of 0 just gives the lease up.
const fillScript = `
local holder, value, life = unpack(ARGV)
if redis.call('HGET', KEYS[1], 'holder') ~= holder then return 0 end
redis.call('HSET', KEYS[1], 'value', value)
return redis.call('PEXPIRE', KEYS[1], life)`

func (c *Cache[K, V]) redisKey(key K) string {
	return c.hub.redis.Key("cache:" + c.name + ":" + keyText(key))
}

// fetchThroughRedis loads each key on one node only. Without Redis's help it goes to the loader.
func (c *Cache[K, V]) fetchThroughRedis(ctx context.Context, keys []K) (map[K]V, error) {
	values := make(map[K]V, len(keys))
	holder, began := rand.Text(), time.Now()
	for pause := time.Millisecond; ; pause = min(2*pause, 50*time.Millisecond) {
		own, others := c.lease(ctx, keys, holder, values)
		if time.Since(began) > leaseFor {
			own, others = append(own, others...), nil
		}
		// Loading comes before waiting, or two nodes could wait for each other.
		if len(own) > 0 {
			loaded, err := c.load(ctx, own)
			if err = c.fill(ctx, own, holder, loaded, err); err != nil {
				return nil, err
			}
			maps.Copy(values, loaded)
		}
		if keys = others; len(keys) == 0 {
			return values, nil
		}
		time.Sleep(pause)
	}
}

// lease adds to values what Redis has, and splits the rest into keys to load and keys to wait for.
func (c *Cache[K, V]) lease(ctx context.Context, keys []K, holder string, values map[K]V) (own, others []K) {
	now := c.hub.db.Now()
	replies := c.eval(ctx, leaseScript, keys, func(key K) []string {
		mark, vouchedFrom := c.hub.journal.mark(c.name, keyText(key))
		oldest := max(vouchedFrom.UnixMilli(), now.Add(-c.options.TTL).UnixMilli())
		return []string{strconv.FormatUint(mark, 36), decimal(oldest), decimal(now.UnixMilli()), holder, decimal(leaseFor.Milliseconds())}
	})
	if replies == nil {
		return keys, nil
	}
	for i, key := range keys {
		reply, err := replies[i].ToMessage()
		text, _ := reply.ToString()
		granted, _ := reply.ToInt64()
		var value V
		switch {
		case err != nil || granted == 1:
			own = append(own, key)
		case reply.IsInt64():
			others = append(others, key)
		case text == "":
		case json.Unmarshal([]byte(text), &value) == nil:
			values[key] = value
		default:
			own = append(own, key)
		}
	}
	return own, others
}

// fill ends the leases on keys, with their values unless the load failed. It returns why it did.
func (c *Cache[K, V]) fill(ctx context.Context, keys []K, holder string, loaded map[K]V, failure error) error {
	texts := make(map[K]string, len(loaded))
	for key, value := range loaded {
		text, err := json.Marshal(value)
		if err != nil {
			failure = fmt.Errorf("encode %s %v: %w", c.name, key, err)
		}
		texts[key] = string(text)
	}
	c.eval(context.WithoutCancel(ctx), fillScript, keys, func(key K) []string {
		if failure != nil {
			return []string{holder, "", "0"}
		}
		text, found := texts[key]
		return []string{holder, text, decimal(c.lifetime(found, redisFor).Milliseconds())}
	})
	return failure
}

// deleteFromRedis shows a change to the nodes that have yet to poll. If it fails, their poll does.
func (c *Cache[K, V]) deleteFromRedis(ctx context.Context, keys []K) {
	c.pipeline(ctx, keys, func(b rueidis.Builder, key K) rueidis.Completed { return b.Del().Key(c.redisKey(key)).Build() })
}

func (c *Cache[K, V]) eval(ctx context.Context, script string, keys []K, args func(K) []string) []rueidis.RedisResult {
	return c.pipeline(ctx, keys, func(b rueidis.Builder, key K) rueidis.Completed {
		return b.Eval().Script(script).Numkeys(1).Key(c.redisKey(key)).Arg(args(key)...).Build()
	})
}

// pipeline sends one command per key, since keys may live on different servers.
// It returns nil when Redis is down; otherwise each reply carries its own error.
func (c *Cache[K, V]) pipeline(ctx context.Context, keys []K, command func(rueidis.Builder, K) rueidis.Completed) (replies []rueidis.RedisResult) {
	_ = c.hub.redis.Do(ctx, func(ctx context.Context, client rueidis.Client) error {
		replies = client.DoMulti(ctx, db.Keys(keys, func(key K) rueidis.Completed { return command(client.B(), key) })...)
		return replies[0].Error()
	})
	return replies
}

func decimal(number int64) string { return strconv.FormatInt(number, 10) }
