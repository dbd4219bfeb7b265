// Package memory names the bounded caches that a node keeps.
package memory

import (
	"context"
	"iter"

	"github.com/maypok86/otter/v2"
)

// Cache is the type for a field that holds an *otter.Cache. Were the field of
// that type itself, every package that can reach it would compile otter anew,
// which takes seconds for each.
type Cache[K comparable, V any] interface {
	Get(ctx context.Context, key K, loader otter.Loader[K, V]) (V, error)
	GetIfPresent(key K) (V, bool)
	GetEntryQuietly(key K) (otter.Entry[K, V], bool)
	Set(key K, value V) (V, bool)
	SetIfAbsent(key K, value V) (V, bool)
	Invalidate(key K) (V, bool)
	InvalidateAll()
	All() iter.Seq2[K, V]
}
