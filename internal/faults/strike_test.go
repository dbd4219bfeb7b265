package faults

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"flashmall/internal/testbed"
)

func ownRedis(t *testing.T, config ...string) *testbed.Redis {
	t.Helper()
	redis, err := testbed.StartRedis(t.TempDir(), config...)
	testbed.Check(t, err)
	t.Cleanup(redis.Kill)
	return redis
}

// say returns a command's reply as text, or its error.
func say(redis *testbed.Redis, command ...string) string {
	reply, err := redis.Do(command...)
	if err != nil {
		return err.Error()
	}
	value, _ := reply.ToAny()
	return fmt.Sprint(value)
}

func awaitSaying(t *testing.T, redis *testbed.Redis, want string, command ...string) {
	t.Helper()
	testbed.Eventually(t, fmt.Sprint(command, " says ", want), func() bool { return strings.Contains(say(redis, command...), want) })
}

func TestRushThroughTheDeathOfANode(t *testing.T) {
	eachSeed(t, func(t *testing.T, r *rush) {
		r.run(r.twoNodes(testbed.SharedDatabase(t), ownRedis(t).URL()).Kill)
	})
}

func TestRushThroughTheDeathOfAWriterBetweenCommitAndAcknowledgement(t *testing.T) {
	eachSeed(t, func(t *testing.T, r *rush) {
		database, redis := testbed.SharedDatabase(t), ownRedis(t)
		toRedis := newLink(t, redis.URL())
		r.node("shop", database, redis.URL())
		r.node("sale", database, redis.URL())
		writer := r.node("worker", database, toRedis.URL)
		r.run(func() {
			toRedis.loseRequests(settle, 1000).await(t)
			writer.Kill()
			r.node("worker", database, redis.URL())
		})
	})
}

func TestRushThroughTheDeathOfRedis(t *testing.T) {
	for name, config := range map[string]string{"it returns empty": "appendonly no", "it returns from its disk": "appendonly yes"} {
		t.Run(name, func(t *testing.T) {
			eachSeed(t, func(t *testing.T, r *rush) {
				redis := ownRedis(t, config)
				r.twoNodes(testbed.SharedDatabase(t), redis.URL())
				r.run(func() {
					r.withBacklog(redis, redis.Kill)
					r.outage()
					testbed.Check(t, redis.Start())
				})
			})
		})
	}
}

func TestRushThroughTheDeathOfMySQL(t *testing.T) {
	eachSeed(t, func(t *testing.T, r *rush) {
		server, database := ownMySQL(t)
		r.twoNodes(database, ownRedis(t).URL())
		r.run(func() {
			server.Kill()
			r.outage()
			testbed.Check(t, server.Start())
		})
	})
}

func TestRushThroughFLUSHALL(t *testing.T) {
	eachSeed(t, func(t *testing.T, r *rush) {
		redis := ownRedis(t)
		r.twoNodes(testbed.SharedDatabase(t), redis.URL())
		r.run(func() {
			r.withBacklog(redis, func() { awaitSaying(t, redis, "OK", "FLUSHALL") })
			for range 10 {
				awaitSaying(t, redis, "OK", "FLUSHALL")
				time.Sleep(time.Duration(r.random.IntN(100)) * time.Millisecond)
			}
		})
	})
}

func TestRushThroughASentinelFailoverThatLosesWrites(t *testing.T) {
	eachSeed(t, func(t *testing.T, r *rush) {
		primary := ownRedis(t, "repl-diskless-sync-delay 0")
		replica := ownRedis(t, fmt.Sprint("replicaof 127.0.0.1 ", primary.Port))
		awaitSaying(t, replica, "master_link_status:up", "INFO", "replication")
		sentinel, err := testbed.StartSentinel(t.TempDir(), fmt.Sprintf("sentinel monitor shop 127.0.0.1 %d 1", primary.Port),
			"sentinel down-after-milliseconds shop 1000", "sentinel failover-timeout shop 2000")
		testbed.Check(t, err)
		t.Cleanup(sentinel.Kill)
		awaitSaying(t, sentinel, "master-link-status:ok", "SENTINEL", "REPLICAS", "shop")
		offset := func(redis *testbed.Redis) int {
			found := regexp.MustCompile(`master_repl_offset:(\d+)`).FindStringSubmatch(say(redis, "INFO", "replication"))
			n, _ := strconv.Atoi(found[1])
			return n
		}

		r.twoNodes(testbed.SharedDatabase(t), sentinel.URL()+"?master_set=shop")
		r.run(func() {
			awaitSaying(t, primary, "OK", "ACL", "SETUSER", "default", "-psync", "-sync")
			say(primary, "CLIENT", "KILL", "TYPE", "replica")
			r.withBacklog(primary, func() {
				if offset(primary) <= offset(replica) {
					t.Error("the replica lacks nothing")
				}
				primary.Kill()
			})
			awaitSaying(t, replica, "role:master", "INFO", "replication")
		})
		r.mustQueueAgain()
	})
}

func TestRushThroughARedisClusterLosingAMaster(t *testing.T) {
	eachSeed(t, func(t *testing.T, r *rush) {
		var masters []*testbed.Redis
		for i, slots := range [][2]string{{"0", "5460"}, {"5461", "10922"}, {"10923", "16383"}} {
			bus := strconv.Itoa(testbed.FreePort())
			master := ownRedis(t, "cluster-enabled yes", "cluster-port "+bus, "cluster-node-timeout 2000", "cluster-require-full-coverage no")
			awaitSaying(t, master, "OK", "CLUSTER", "ADDSLOTSRANGE", slots[0], slots[1])
			awaitSaying(t, master, "OK", "CLUSTER", "SET-CONFIG-EPOCH", strconv.Itoa(i+1))
			for _, earlier := range masters {
				awaitSaying(t, earlier, "OK", "CLUSTER", "MEET", "127.0.0.1", strconv.Itoa(master.Port), bus)
			}
			masters = append(masters, master)
		}
		for _, master := range masters {
			awaitSaying(t, master, "cluster_slots_ok:16384", "CLUSTER", "INFO")
			awaitSaying(t, master, "cluster_state:ok", "CLUSTER", "INFO")
		}

		r.twoNodes(testbed.SharedDatabase(t), masters[0].URL()+"?addr="+masters[1].Addr()+"&addr="+masters[2].Addr())
		var owner *testbed.Redis
		r.run(func() {
			for _, master := range masters {
				if strings.Contains(say(master, "KEYS", "*:offer:"+r.offer.ID), r.offer.ID) {
					owner = master
				}
			}
			if owner == nil {
				t.Fatal("no master holds the offer")
			}
			r.withBacklog(owner, owner.Kill)
		})
		testbed.Check(t, owner.Start())
		r.mustQueueAgain()
	})
}

func TestRushThroughFailingLinks(t *testing.T) {
	for name, fail := range map[string]func(r *rush, toSQL, toRedis *link){
		"lost replies": func(r *rush, toSQL, toRedis *link) {
			commits, reserves := toSQL.loseReplies(commit, 6), toRedis.loseReplies(reserve, 6)
			commits.await(r.t)
			reserves.await(r.t)
			toRedis.loseReplies(settle, 6)
		},
		"both cut":          func(_ *rush, toSQL, toRedis *link) { toSQL.cut(); toRedis.cut() },
		"redis goes silent": func(r *rush, _, toRedis *link) { toRedis.hang(); r.outage() },
		"sql goes silent":   func(r *rush, toSQL, _ *link) { toSQL.hang(); r.outage() },
	} {
		t.Run(name, func(t *testing.T) {
			eachSeed(t, func(t *testing.T, r *rush) {
				toSQL, toRedis := newLink(t, testbed.SharedDatabase(t)), newLink(t, ownRedis(t).URL())
				r.twoNodes(toSQL.URL, toRedis.URL)
				r.run(func() {
					fail(r, toSQL, toRedis)
					r.outage()
					toSQL.mend()
					toRedis.mend()
				})
				r.mustQueueAgain()
			})
		})
	}
}
