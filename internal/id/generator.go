package id

import (
	"sync"
	"time"
)

// An id is 40 bits of milliseconds since 2026, 10 of node and 12 of sequence, below the bit Rehearsal.
const (
	epochMilli   = 1767225600000
	nodeBits     = 10
	sequenceBits = 12
	timeShift    = nodeBits + sequenceBits

	// Nodes is how many generators can run at once.
	Nodes = 1 << nodeBits
)

// Generator makes ids that rise with time, even when the clock steps back.
// Generators with different node numbers never make the same id.
type Generator struct {
	mu       sync.Mutex
	node     int64
	milli    int64
	sequence int64
}

// SetNode sets the node number, from 0 to Nodes-1.
func (g *Generator) SetNode(node int64) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.node, g.milli, g.sequence = node, g.milli+1, 0
}

// Next returns a new id that is greater than after, which may be zero or an id
// from any node. What follows a rehearsal's id is the rehearsal's too.
func (g *Generator) Next(now time.Time, after int64) int64 {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch milli := now.UnixMilli() - epochMilli; {
	case milli > g.milli:
		g.milli, g.sequence = milli, 0
	case g.sequence == 1<<sequenceBits-1:
		g.milli, g.sequence = g.milli+1, 0
	default:
		g.sequence++
	}
	mark := after & Rehearsal
	if after -= mark; g.current() <= after {
		g.milli, g.sequence = after>>timeShift+1, 0
	}
	return g.current() | mark
}

func (g *Generator) current() int64 {
	return g.milli<<timeShift | g.node<<sequenceBits | g.sequence
}
