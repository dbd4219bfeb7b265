package cache

import (
	"reflect"
	"time"

	"github.com/maypok86/otter/v2"

	"flashmall/internal/memory"
)

// slot and entry serve every kind of key and value, so that otter is compiled once for all caches.
type slot struct {
	number int64
	text   string
}

type entry struct {
	value   any
	found   bool
	expires time.Time
	pinned  bool
}

func slotOf[K Key](key K) slot {
	value := reflect.ValueOf(key)
	if value.CanInt() {
		return slot{number: value.Int()}
	}
	return slot{text: value.String()}
}

//go:noinline
func newMemory(size int) memory.Cache[slot, entry] {
	return otter.Must(&otter.Options[slot, entry]{MaximumWeight: uint64(size), Weigher: weight})
}

// weight keeps a pinned entry from being evicted.
func weight(_ slot, e entry) uint32 {
	if e.pinned {
		return 0
	}
	return 1
}
