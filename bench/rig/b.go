package rig

import (
	"errors"
	"fmt"
	"log"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
)

// B is one scenario's run. It has the methods of testing.TB that malltest's client uses.
type B struct {
	testing.TB
	*session
	name, dir string
	// nginxRate is the latest yardstick.
	nginxRate float64
	profiles  atomic.Int64

	mu       sync.Mutex
	failure  error
	cleanups []func()
	figures  []Figure
	shops    []*Shop
}

func (b *B) start(scenario func(*B)) <-chan struct{} {
	done := make(chan struct{})
	go func() {
		defer close(done)
		scenario(b)
		for _, shop := range b.shops {
			shop.audit()
		}
	}()
	return done
}

// finish stops the scenario's servers, removes their data, and returns its first failure.
func (b *B) finish() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, cleanup := range slices.Backward(b.cleanups) {
		cleanup()
	}
	return errors.Join(b.failure, os.RemoveAll(b.dir))
}

// Rounds is how often to measure each figure.
func (b *B) Rounds() int { return b.options.Rounds }

// Size picks the full size of something, or its size under --quick.
func Size[T any](b *B, full, quick T) T {
	if b.options.Quick {
		return quick
	}
	return full
}

// Record adds one round's figure. The table has the median of those with the same name.
func (b *B) Record(figure Figure) {
	b.stopIfFailed()
	if figure.OfNginx && b.nginxRate > 0 {
		figure.share = figure.Value / b.nginxRate
	}
	log.Print("  ", figure)
	b.figures = append(b.figures, figure)
}

// Median is the median value of a figure's rounds so far.
func (b *B) Median(name string) float64 {
	return median(slices.DeleteFunc(slices.Clone(b.figures), func(f Figure) bool { return f.Name != name })).Value
}

// Helper does nothing.
func (b *B) Helper() {}

// Cleanup has a function run after the scenario, the last added first.
func (b *B) Cleanup(cleanup func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.cleanups = append(b.cleanups, cleanup)
}

// TempDir returns a new folder on the disk under test.
func (b *B) TempDir() string {
	dir, err := os.MkdirTemp(b.dir, "")
	b.Check(err)
	return dir
}

// Errorf fails the scenario.
func (b *B) Errorf(format string, args ...any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.failure == nil {
		b.failure = fmt.Errorf(format, args...)
	}
}

// Error is Errorf with no format.
func (b *B) Error(args ...any) { b.Errorf("%s", fmt.Sprint(args...)) }

// Fatalf fails the scenario, and ends the calling goroutine, which may be any.
func (b *B) Fatalf(format string, args ...any) {
	b.Errorf(format, args...)
	runtime.Goexit()
}

// Fatal is Fatalf with no format.
func (b *B) Fatal(args ...any) { b.Fatalf("%s", fmt.Sprint(args...)) }

// Check is Fatal for an error that is not nil.
func (b *B) Check(err error) {
	if err != nil {
		b.Fatal(err)
	}
}

// stopIfFailed ends the calling goroutine if another has failed.
func (b *B) stopIfFailed() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.failure != nil {
		runtime.Goexit()
	}
}
