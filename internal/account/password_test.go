package account

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyARushSpacesHashesOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var rushing bool
		h := newHasher(func() bool { return rushing })
		for len(h.idle) > 1 {
			<-h.idle
		}
		var waits []time.Duration
		for _, rushing = range []bool{true, true, false, false} {
			began := time.Now()
			if _, err := h.derive(t.Context(), "password", nil, cost{memoryKiB: 8, passes: 1, threads: 1}); err != nil {
				t.Fatal(err)
			}
			waits = append(waits, time.Since(began))
		}
		if want := []time.Duration{0, 5 * time.Second, 0, 0}; !slices.Equal(waits, want) {
			t.Errorf("two hashes in a rush and two after it waited %v, want %v", waits, want)
		}
	})
}
