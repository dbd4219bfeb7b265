package search

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"flashmall/internal/cores"
)

const (
	temporaryPrefix  = "flashmall-search-"
	generationPrefix = "generation-"
	lockName         = "lock"
)

// bleveEngine keeps a node's own indexes, each generation in a folder.
type bleveEngine struct {
	// folder is empty until a temporary one is made.
	folder    string
	temporary bool
	lock      *flock.Flock

	// turns has searches run in the order they came, and leaves the shop a core.
	turns chan struct{}
	// mu is held to read for the whole of a search, so that its index stays open.
	mu        sync.RWMutex
	published *bleveIndex
}

func newBleveEngine(folder string) *bleveEngine {
	return &bleveEngine{folder: folder, turns: make(chan struct{}, max(1, cores.Count()-1))}
}

func (e *bleveEngine) open(_ context.Context, generation int64) (index, error) {
	if err := e.takeFolder(); err != nil {
		return nil, fmt.Errorf("keep the search index: %w", err)
	}
	path := filepath.Join(e.folder, generationPrefix+strconv.FormatInt(generation, 10))
	opened, err := openBleve(e, path)
	// An index that a crash has damaged is only a copy.
	if err != nil && os.RemoveAll(path) == nil {
		opened, err = openBleve(e, path)
	}
	if err != nil {
		return nil, fmt.Errorf("open the search index: %w", err)
	}
	return opened, nil
}

func (e *bleveEngine) takeFolder() (err error) {
	if e.lock != nil {
		return nil
	}
	if e.folder == "" {
		removeOrphans()
		if e.folder, err = os.MkdirTemp("", temporaryPrefix); err != nil {
			return err
		}
		e.temporary = true
	}
	if err := os.MkdirAll(e.folder, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(e.folder, lockName))
	got, err := lock.TryLock()
	if got {
		e.lock = lock
	} else if err == nil {
		err = fmt.Errorf("another flashmall is using %s", e.folder)
	}
	return err
}

// removeOrphans clears away the temporary folders of nodes that were killed.
func removeOrphans() {
	// A folder gets its first generation only after it is locked.
	generations, _ := filepath.Glob(filepath.Join(os.TempDir(), temporaryPrefix+"*", generationPrefix+"*"))
	for _, generation := range generations {
		folder := filepath.Dir(generation)
		lock := flock.New(filepath.Join(folder, lockName), flock.SetFlag(os.O_RDONLY))
		if got, _ := lock.TryLock(); got {
			_, _ = lock.Unlock(), os.RemoveAll(folder) // The next node to start tries again.
		}
	}
}

func (e *bleveEngine) find(_ context.Context, p *plan) (found, error) {
	select {
	case e.turns <- struct{}{}:
		defer func() { <-e.turns }()
	case <-time.After(findTimeout):
		return found{}, ErrUnavailable
	}
	e.mu.RLock()
	defer e.mu.RUnlock()
	if e.published == nil {
		return found{}, ErrUnavailable
	}
	return e.published.find(p)
}

// replace publishes an index, and removes the other generations.
func (e *bleveEngine) replace(next *bleveIndex) {
	e.mu.Lock()
	old := e.published
	e.published = next
	e.mu.Unlock()
	// What cannot be removed now is removed after the next start.
	if old != nil {
		_ = old.close()
	}
	entries, _ := os.ReadDir(e.folder)
	for _, entry := range entries {
		if path := filepath.Join(e.folder, entry.Name()); strings.HasPrefix(entry.Name(), generationPrefix) && path != next.path {
			_ = os.RemoveAll(path)
		}
	}
}

func (e *bleveEngine) close() (err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.published != nil {
		err, e.published = e.published.close(), nil
	}
	if e.lock != nil {
		err = errors.Join(err, e.lock.Unlock())
	}
	if e.temporary {
		err = errors.Join(err, os.RemoveAll(e.folder))
	}
	return err
}
