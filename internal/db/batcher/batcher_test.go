package batcher

import (
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"

	"flashmall/internal/fault"
)

func TestABatchIsWhatArrivedMeanwhileAndAFullQueueIsBusy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		var sizes []int
		b := Start(5, 3, func(batch []*Call[int, int]) {
			<-release
			sizes = append(sizes, len(batch))
			for _, c := range batch {
				c.Out = -c.In
			}
		})
		var callers sync.WaitGroup
		for i := 1; i <= 6; i++ {
			callers.Go(func() {
				if out, err := b.Do(i); out != -i || err != nil {
					t.Errorf("item %d got %d, %v", i, out, err)
				}
			})
			synctest.Wait()
		}

		if _, err := b.Do(7); !errors.Is(err, fault.ErrBusy) {
			t.Errorf("at a full queue: %v", err)
		}
		close(release)
		b.Close()
		callers.Wait()

		if !slices.Equal(sizes, []int{1, 3, 2}) {
			t.Errorf("the batches held %v", sizes)
		}
		if _, err := b.Do(8); !errors.Is(err, fault.ErrBusy) {
			t.Errorf("after the close: %v", err)
		}
	})
}
