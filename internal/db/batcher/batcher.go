// Package batcher lets callers who arrive together share one transaction or round trip.
package batcher

import (
	"sync"
	"time"

	"flashmall/internal/fault"
)

// waitForRoom is how long an item waits at a full queue. Refusing at once would
// let callers who retry at once take the cores from the goroutine that empties it.
const waitForRoom = 200 * time.Millisecond

// Batcher turns many callers' single items into batches for one goroutine. A
// batch is whatever arrived while the last one was handled, up to a cap: there
// is no timer, so a lone caller waits for nothing.
type Batcher[In, Out any] struct {
	calls   chan *Call[In, Out]
	spare   sync.Pool
	stopped chan struct{}

	closing sync.RWMutex
	closed  bool
}

// Call is one item. The handler sets Out or Err.
type Call[In, Out any] struct {
	In   In
	Out  Out
	Err  error
	done chan struct{}
}

// Start has handle called with each batch, until Close.
func Start[In, Out any](maxWaiting, maxBatch int, handle func([]*Call[In, Out])) *Batcher[In, Out] {
	b := &Batcher[In, Out]{calls: make(chan *Call[In, Out], maxWaiting), stopped: make(chan struct{})}
	b.spare.New = func() any { return &Call[In, Out]{done: make(chan struct{}, 1)} }
	go func() {
		defer close(b.stopped)
		var batch []*Call[In, Out]
		for first := range b.calls {
			batch = append(batch[:0], first)
			for range min(len(b.calls), maxBatch-1) {
				batch = append(batch, <-b.calls)
			}
			handle(batch)
			for _, c := range batch {
				c.done <- struct{}{}
			}
		}
	}()
	return b
}

// Do waits for the item's batch. When there is no room for it, it fails with fault.ErrBusy.
func (b *Batcher[In, Out]) Do(in In) (Out, error) {
	c := b.spare.Get().(*Call[In, Out])
	defer b.spare.Put(c)
	*c = Call[In, Out]{In: in, done: c.done}
	if !b.offer(c) {
		return c.Out, fault.ErrBusy
	}
	<-c.done
	return c.Out, c.Err
}

func (b *Batcher[In, Out]) offer(c *Call[In, Out]) bool {
	b.closing.RLock()
	defer b.closing.RUnlock()
	if b.closed {
		return false
	}
	select {
	case b.calls <- c:
		return true
	default:
	}
	select {
	case b.calls <- c:
		return true
	case <-time.After(waitForRoom):
		return false
	}
}

// Close refuses new items, and returns once those accepted are handled.
func (b *Batcher[In, Out]) Close() {
	b.closing.Lock()
	b.closed = true
	close(b.calls)
	b.closing.Unlock()
	<-b.stopped
}

// Waiting counts the items that are not yet in a batch.
func (b *Batcher[In, Out]) Waiting() int { return len(b.calls) }
