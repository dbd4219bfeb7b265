package event

import (
	"context"
	"iter"
	"sync"
	"sync/atomic"
	"time"
)

// sender reaches one kind of receiver.
type sender interface {
	// send takes parcels for as long as it sees fit, and notes on each what
	// became of it. One that it leaves waiting with no error was not tried.
	send(ctx context.Context, to Receiver, parcels iter.Seq[*parcel])
	close()
}

// parcel is one event on its way.
type parcel struct {
	*Event
	outcome outcome
	err     error

	batch *batch
	index int
}

// finish notes the result of a try.
func (p *parcel) finish(err error) {
	if p.err = err; err == nil {
		p.outcome = sent
	}
}

// plea is a failure with which a receiver asks to be left alone: for a while, or for good.
type plea struct {
	error
	wait time.Duration
	gone bool
}

// sideBySide has width goroutines try parcels, until twice that many have failed in a row. try learns which goroutine it is on.
func sideBySide(parcels iter.Seq[*parcel], width int, try func(lane int, p *parcel)) {
	var inARow atomic.Int64
	var lanes sync.WaitGroup
	next := make(chan *parcel)
	for lane := range width {
		lanes.Go(func() {
			for p := range next {
				switch try(lane, p); p.outcome {
				case waiting:
					inARow.Add(1)
				case sent, refused:
					inARow.Store(0)
				default:
				}
			}
		})
	}
	for p := range parcels {
		if next <- p; inARow.Load() >= int64(2*width) {
			break
		}
	}
	close(next)
	lanes.Wait()
}
