package shop

import (
	"context"
	"slices"
	"time"

	"flashmall/internal/cache"
	"flashmall/internal/db"
	"flashmall/internal/live"
)

const shownHotKeys = 10

func (s *Shop) watchSales() {
	s.Live = live.New(live.Options{DB: s.DB, Redis: s.Redis, Role: string(s.Settings.Role), Offer: s.Rush.Peek, Work: s.Rush.Work})
}

func (s *Shop) stopWatching() {
	if err := s.Live.Close(); err != nil {
		s.Log.Warn("the last few seconds will be missing from sales' reports", "error", err)
	}
}

// Pulse is how the deployment is doing.
type Pulse struct {
	Nodes      []live.Node    `json:"nodes"`
	Queued     int            `json:"queued" doc:"Claims that wait in the nodes' memory."`
	Backlog    *int           `json:"backlog" doc:"Claims that wait in Redis. Null when there is no Redis, or it does not answer."`
	HotKeys    []cache.HotKey `json:"hot_keys" doc:"The ten most read."`
	ServerTime time.Time      `json:"server_time"`
}

// Pulse needs no store, and so answers during an outage too.
func (s *Shop) Pulse(ctx context.Context) Pulse {
	p := Pulse{Nodes: s.Live.Nodes(), HotKeys: append([]cache.HotKey{}, s.Caches.HotKeys(db.Page{Limit: shownHotKeys}).Items...), ServerTime: s.Now()}
	p.HotKeys = slices.DeleteFunc(p.HotKeys, func(k cache.HotKey) bool { return k.Rate == 0 })
	for _, n := range p.Nodes {
		if !n.Silent {
			p.Queued += n.Queued
		}
	}
	if backlog, err := s.Rush.Backlog(ctx); s.Redis != nil && err == nil {
		p.Backlog = &backlog
	}
	return p
}
