package live

import (
	"context"
	"encoding/json"
	"strconv"
	"time"

	"github.com/redis/rueidis"

	"flashmall/internal/db"
)

const (
	// probeTimeout is how long a store may take before it is shown as down.
	probeTimeout = 2 * time.Second
	redisName    = "redis"
)

// ShareByRedis leaves this node's reading in Redis, and takes in the others'. Call it twice a second.
// An outage is not an error here: it is what the view shows.
func (m *Monitor) ShareByRedis(ctx context.Context) error {
	if m.Redis == nil {
		return nil
	}
	m.viaRedis.Lock()
	defer m.viaRedis.Unlock()
	own, err := json.Marshal(m.take())
	if err != nil {
		return err
	}
	var readings []reading
	key, began := m.readingsKey(), time.Now()
	err = m.Redis.Do(ctx, func(ctx context.Context, client rueidis.Client) error {
		replies := client.DoMulti(ctx,
			client.B().Hset().Key(key).FieldValue().FieldValue(m.field(), string(own)).Build(),
			client.B().Expire().Key(key).Seconds(int64(goneAfter.Seconds())).Build(),
			client.B().Hgetall().Key(key).Build())
		if err := replies[0].Error(); err != nil {
			return err
		}
		texts, err := replies[2].AsStrMap()
		delete(texts, m.field())
		for field, text := range texts {
			var r reading
			if json.Unmarshal([]byte(text), &r) == nil && m.DB.Now().Sub(r.At) < goneAfter {
				readings = append(readings, r)
			} else if err := client.Do(ctx, client.B().Hdel().Key(key).Field(field).Build()).Error(); err != nil {
				return err
			}
		}
		return err
	})
	m.hear(redisName, began, readings, err)
	return nil
}

func (m *Monitor) readingsKey() string { return m.Redis.Key("node-readings") }
func (m *Monitor) field() string       { return strconv.FormatInt(m.self, 36) }

// ShareBySQL is ShareByRedis for SQL, where a node leaves its reading only when Redis does not take it.
func (m *Monitor) ShareBySQL(ctx context.Context) error {
	m.viaSQL.Lock()
	defer m.viaSQL.Unlock()
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	m.mu.Lock()
	redis, tried := m.stores[redisName]
	m.mu.Unlock()

	var readings []reading
	var err error
	name, own, began := "sqlite", m.take(), time.Now()
	if m.DB.Shared() {
		name = "mysql"
		if m.Redis == nil || tried && !redis.Up {
			err = m.DB.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
				return tx.Upsert(ctx, "node_readings (id, reading, taken_at)", "reading = excluded.reading, taken_at = excluded.taken_at",
					m.self, db.JSON(own), own.At)
			})
		}
	}
	if err == nil {
		readings, err = db.All(ctx, m.DB, func(r *reading) []any { return []any{db.JSON(r)} },
			`SELECT reading FROM node_readings WHERE id <> ? AND taken_at > ?`, m.self, own.At.Add(-goneAfter))
	}
	m.hear(name, began, readings, err)
	return nil
}

// Prune deletes some old readings, and reports whether there may be more.
func (m *Monitor) Prune(ctx context.Context) (bool, error) {
	return m.DB.Prune(ctx, "node_readings", "taken_at", m.DB.Now().Add(-goneAfter))
}

// leave takes this node's reading back. One that stays behind is shown as silent for a minute.
func (m *Monitor) leave(ctx context.Context) {
	if m.Redis != nil {
		_ = m.Redis.Do(ctx, func(ctx context.Context, client rueidis.Client) error {
			return client.Do(ctx, client.B().Hdel().Key(m.readingsKey()).Field(m.field()).Build()).Error()
		})
	}
	if m.DB.Shared() {
		_ = m.DB.Write(ctx, func(ctx context.Context, tx *db.Tx) error {
			return tx.Exec(ctx, `DELETE FROM node_readings WHERE id = ?`, m.self)
		})
	}
}
