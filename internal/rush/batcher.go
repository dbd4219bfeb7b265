package rush

import (
	"sync"
	"time"

	"flashmall/internal/fault"
)

// waitForRoom is how long an item waits at a full queue. Refusing at once would
// let callers who retry at once take the cores from the goroutine that empties it.
const waitForRoom = 200 * time.Millisecond

// batcher turns many callers' single items into batches for one goroutine. A
// batch is whatever arrived while the last one was handled, up to a cap: there
// is no timer, so a lone caller waits for nothing.
type batcher[In, Out any] struct {
	calls   chan *call[In, Out]
	spare   sync.Pool
	stopped chan struct{}

	closing sync.RWMutex
	closed  bool
}

// call is one item. The handler sets out or err.
type call[In, Out any] struct {
	in   In
	out  Out
	err  error
	done chan struct{}
}

func startBatcher[In, Out any](maxWaiting, maxBatch int, handle func([]*call[In, Out])) *batcher[In, Out] {
	b := &batcher[In, Out]{calls: make(chan *call[In, Out], maxWaiting), stopped: make(chan struct{})}
	b.spare.New = func() any { return &call[In, Out]{done: make(chan struct{}, 1)} }
	go func() {
		defer close(b.stopped)
		var batch []*call[In, Out]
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

// do waits for the item's batch. When there is no room for it, it fails with fault.ErrBusy.
func (b *batcher[In, Out]) do(in In) (Out, error) {
	c := b.spare.Get().(*call[In, Out])
	defer b.spare.Put(c)
	*c = call[In, Out]{in: in, done: c.done}
	if !b.offer(c) {
		return c.out, fault.ErrBusy
	}
	<-c.done
	return c.out, c.err
}

func (b *batcher[In, Out]) offer(c *call[In, Out]) bool {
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

// close refuses new items, and returns once those accepted are handled.
func (b *batcher[In, Out]) close() {
	b.closing.Lock()
	b.closed = true
	close(b.calls)
	b.closing.Unlock()
	<-b.stopped
}
