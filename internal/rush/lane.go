package rush

import (
	"context"
	"embed"
	"fmt"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/redis/rueidis"

	"flashmall/internal/db"
	"flashmall/internal/db/batcher"
	"flashmall/internal/id"
	"flashmall/internal/kv"
	"flashmall/internal/sale"
)

const (
	// laneCount is part of the layout in Redis: all nodes must agree on it.
	laneCount = 8
	// copyOutlives is how long Redis keeps an offer after its end.
	copyOutlives = time.Hour
)

//go:embed lua/*.lua
var luaFiles embed.FS

// script declares its flags, so that a Redis which takes no writes refuses it before it gives any verdict.
func script(name, flags string) *rueidis.Lua {
	common, _ := luaFiles.ReadFile("lua/common.lua")
	body, err := luaFiles.ReadFile("lua/" + name + ".lua")
	if err != nil {
		panic(err)
	}
	return rueidis.NewLuaScript("#!lua flags=" + flags + "\n" + string(common) + string(body))
}

// lane is one stream in Redis and the copies of the offers that feed it, all
// under one hash tag. A few shared lanes, rather than a stream for each offer,
// let a writer wait on them all and fill a batch from many offers.
type lane struct {
	redis *kv.Store
	db    *db.DB
	board *board
	// prefix starts all its keys.
	prefix     string
	maxBacklog string

	reserveScript, settleScript, peekScript *rueidis.Lua
	reservations                            *batcher.Batcher[reservation, verdict]
	// failingSince is when its calls for buyers began to fail, in Unix nanoseconds, or 0.
	failingSince atomic.Int64
}

// lanes is empty outside a cluster.
type lanes []*lane

func startLanes(options Options, b *board) lanes {
	if options.Redis == nil {
		return nil
	}
	all := make(lanes, laneCount)
	for i := range all {
		l := &lane{
			redis: options.Redis.Fork(), db: options.DB, board: b,
			prefix: options.Redis.Key(fmt.Sprintf("{lane%d}:", i)), maxBacklog: strconv.Itoa(options.BacklogSize),
			reserveScript: script("reserve", ""), peekScript: script("peek", ""),
			// Settling is what frees a full Redis.
			settleScript: script("settle", "allow-oom"),
		}
		l.reservations = batcher.Start(options.QueueSize, min(options.BatchSize, maxReservations), l.reserveBatch)
		all[i] = l
	}
	return all
}

// of spreads ids, whose low bits are mostly zero, evenly.
func (all lanes) of(offer id.Offer) *lane {
	return all[(uint64(offer)*0x9e3779b97f4a7c15)>>32%laneCount]
}

func (l *lane) stream() string { return l.prefix + "claims" }

// keys starts a script's KEYS.
func (l *lane) keys() []string { return []string{l.stream(), l.prefix + "backlog"} }

func (l *lane) keyOf(offer id.Offer) string { return l.prefix + "offer:" + offer.String() }

// appendCopy adds the arguments that the scripts' adopt reads.
func (l *lane) appendCopy(args []string, o *sale.Offer) []string {
	shut := ""
	switch {
	case o.Closed:
		shut = sale.ErrEnded.Code
	case o.Paused:
		shut = sale.ErrPaused.Code
	}
	life := max(o.EndsAt.Unix()-l.db.Now().Unix(), 0) + int64(copyOutlives.Seconds())
	return append(args, strconv.FormatInt(o.Version, 10), sortable(o.LastClaim), strconv.Itoa(o.Free()), shut, strconv.FormatInt(life, 10))
}

// run runs a script for a buyer.
func (l *lane) run(ctx context.Context, script *rueidis.Lua, keys, args []string) (rueidis.RedisMessage, error) {
	reply, err := l.redis.Run(ctx, script, keys, args)
	if err == nil {
		l.failingSince.Store(0)
	} else {
		l.failingSince.CompareAndSwap(0, time.Now().UnixNano())
	}
	return reply, err
}

func (l *lane) failingFor() time.Duration {
	if since := l.failingSince.Load(); since != 0 {
		return time.Since(time.Unix(0, since))
	}
	return 0
}
