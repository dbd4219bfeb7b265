// Package live watches sales: what the crowd meets on every node, why a buyer
// lost, and what a sale came to.
//
// Counting takes no lock, does no I/O and does not allocate. Nodes pass their
// readings to each other through Redis, or through SQL while Redis is down, so
// the view outlasts either store. Nothing here can change a sale.
package live

import (
	"context"
	"math/rand/v2"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"flashmall/internal/db"
	"flashmall/internal/id"
	"flashmall/internal/kv"
	"flashmall/internal/sale"
)

// Options are what a Monitor is made from.
type Options struct {
	DB *db.DB
	// Redis is nil outside a cluster.
	Redis *kv.Store
	Role  string
	// Offer returns the node's copy of an offer, or nil, with no I/O.
	Offer func(id.Offer) *sale.Offer
	// Work returns how many claims wait in memory, and the time spent on their transactions so far.
	Work func() (queued int, writing time.Duration)
}

// Monitor is one node's watch. It is safe for concurrent use.
type Monitor struct {
	Options
	// self tells this run of the node from all others.
	self    int64
	host    string
	process *process.Process

	codes    codes
	refusals *refusals
	// tallies has a *tally for each id.Sale, and tallied is how many.
	tallies sync.Map
	tallied atomic.Int64

	// Each job takes turns with itself.
	viaRedis, viaSQL, saving sync.Mutex

	mu       sync.Mutex
	own      reading
	used     usage
	stores   map[string]Store
	heard    map[string][]reading
	asks     map[int64]id.Buyer
	timeline timeline
}

// New returns a monitor that has counted nothing yet.
func New(options Options) *Monitor {
	host, _ := os.Hostname() // A node with no name is still listed.
	return &Monitor{
		Options: options, self: rand.Int64(), host: host, process: &process.Process{Pid: int32(os.Getpid())},
		refusals: new(refusals), stores: map[string]Store{}, heard: map[string][]reading{}, asks: map[int64]id.Buyer{},
		timeline: timeline{last: map[int64]sighting{}, sales: map[id.Sale]map[int64]counts{}},
	}
}

// Close stores the last counts, and tells the other nodes that this one has left.
func (m *Monitor) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
	defer cancel()
	defer m.leave(ctx)
	return m.Save(ctx)
}
