package live

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"flashmall/internal/cores"
	"flashmall/internal/id"
)

const (
	// silentAfter is when a node that leaves no reading counts as down, and goneAfter when it is forgotten.
	silentAfter, goneAfter = 5 * time.Second, time.Minute
	// shortestSpan is the least time over which a share of time means anything.
	shortestSpan = 250 * time.Millisecond
)

// Node is how one node is doing.
type Node struct {
	Host    string    `json:"host"`
	PID     int32     `json:"pid"`
	Role    string    `json:"role"`
	At      time.Time `json:"at" doc:"When it was last heard from."`
	Silent  bool      `json:"silent" doc:"It has not been heard from for five seconds."`
	Queued  int       `json:"queued" doc:"Claims that wait in its memory."`
	Cores   int       `json:"cores"`
	CPU     float64   `json:"cpu" doc:"The share of its cores that it uses, from 0 to 1."`
	Writing float64   `json:"writing" doc:"The share of the time that it spends in claims' transactions, from 0 to 1."`
	Stores  []Store   `json:"stores"`
}

// Store is how a store looks from one node.
type Store struct {
	Name   string  `json:"name" enum:"sqlite,mysql,redis"`
	Up     bool    `json:"up"`
	Millis float64 `json:"ms" doc:"How long its last answer took."`
}

// reading is what a node tells the others, twice a second. It never changes.
type reading struct {
	Node
	Self, Serial int64
	Sales        []sighting
	// Asks are the buyers whose refusals the node wants, and Answers what it has for others' asks, both by the ask's number.
	Asks    map[int64]id.Buyer  `json:",omitempty"`
	Answers map[int64][]Refusal `json:",omitempty"`
}

// usage is the time that the process has used up to a moment.
type usage struct {
	at           time.Time
	cpu, writing float64
}

// take makes a new reading of this node.
func (m *Monitor) take() reading {
	answers := map[int64][]Refusal{}
	for _, other := range m.others() {
		for ask, buyer := range other.Asks {
			answers[ask] = m.refusals.of(buyer, &m.codes)
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	r := m.own
	queued, writing := m.Work()
	r.Host, r.PID, r.Role, r.Cores, r.At, r.Queued = m.host, m.process.Pid, m.Role, cores.Count(), m.DB.Now(), queued
	r.Self, r.Serial, r.Sales, r.Asks, r.Answers = m.self, r.Serial+1, nil, maps.Clone(m.asks), answers
	r.Stores = slices.AppendSeq([]Store{}, maps.Values(m.stores))
	slices.SortFunc(r.Stores, func(a, b Store) int { return cmp.Compare(a.Name, b.Name) })
	if span := time.Since(m.used.at); span >= shortestSpan {
		now := usage{at: time.Now(), writing: writing.Seconds()}
		if times, err := m.process.Times(); err == nil {
			now.cpu = times.User + times.System
		}
		share := func(seconds float64) float64 { return math.Round(100*min(max(seconds/span.Seconds(), 0), 1)) / 100 }
		r.CPU, r.Writing, m.used = share((now.cpu-m.used.cpu)/float64(r.Cores)), share(now.writing-m.used.writing), now
	}
	for _, t := range m.tallies.Range {
		r.Sales = append(r.Sales, m.sight(t.(*tally), r.At))
		m.timeline.add(r.Sales[len(r.Sales)-1])
	}
	m.timeline.prune(r.At)
	m.own = r
	return r
}

// hear takes in how a store answered and, if it did, the readings that are in it.
func (m *Monitor) hear(store string, began time.Time, readings []reading, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.stores[store] = Store{Name: store, Up: err == nil, Millis: math.Round(time.Since(began).Seconds()*1e4) / 10}
	if err != nil {
		return
	}
	m.heard[store] = readings
	for _, r := range m.newest() {
		for _, s := range r.Sales {
			m.timeline.add(s)
		}
	}
}

// others returns the newest reading of each other node.
func (m *Monitor) others() []reading {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.newest()
}

func (m *Monitor) newest() []reading {
	byNode, now := map[int64]reading{}, m.DB.Now()
	for _, readings := range m.heard {
		for _, r := range readings {
			if r.Self != m.self && r.Serial > byNode[r.Self].Serial && now.Sub(r.At) < goneAfter {
				r.Silent = now.Sub(r.At) > silentAfter
				byNode[r.Self] = r
			}
		}
	}
	return slices.Collect(maps.Values(byNode))
}

// Nodes lists this node and all those that it has heard from in the last minute.
func (m *Monitor) Nodes() []Node {
	nodes := []Node{m.take().Node}
	for _, r := range m.others() {
		nodes = append(nodes, r.Node)
	}
	slices.SortStableFunc(nodes, func(a, b Node) int {
		return cmp.Or(cmp.Compare(a.Role, b.Role), cmp.Compare(a.Host, b.Host), cmp.Compare(a.PID, b.PID))
	})
	return nodes
}
