package rig

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// beside starts functions that run along with a load, and the profiler if it
// was asked for. stop ends their context, and waits for them.
func (s *Shop) beside(functions []func(context.Context)) (stop func()) {
	if s.b.options.Profile != "" {
		functions = append(slices.Clone(functions), s.profile)
	}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	for _, function := range functions {
		running.Go(func() { function(ctx) })
	}
	return func() {
		cancel()
		running.Wait()
	}
}

// profile saves a second at a time, since a profile's length must be named ahead. pprof adds the files up.
func (s *Shop) profile(ctx context.Context) {
	b := s.b
	b.Check(os.MkdirAll(b.options.Profile, 0o750))
	for ctx.Err() == nil {
		profile := s.diagnostics.Fetch("", "GET /debug/pprof/profile?seconds=1", nil).Must(http.StatusOK).Body
		b.Check(os.WriteFile(b.nextProfile(), profile, 0o600))
	}
}

// nextProfile names a new file, after removing those of an earlier run.
func (b *B) nextProfile() string {
	prefix := filepath.Join(b.options.Profile, b.name)
	number := b.profiles.Add(1)
	if number == 1 {
		earlier, err := filepath.Glob(prefix + "-[0-9][0-9][0-9].pprof")
		b.Check(err)
		for _, file := range earlier {
			b.Check(os.Remove(file))
		}
	}
	return fmt.Sprintf("%s-%03d.pprof", prefix, number)
}
