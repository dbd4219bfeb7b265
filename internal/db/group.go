package db

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"
)

// groupWindow is how long a commit may keep taking in writes that are already waiting.
const groupWindow = 2 * time.Millisecond

// groupWriter owns SQLite's one writing connection. Writes that are waiting
// share a commit, and so an fsync; a savepoint keeps each one all or nothing.
type groupWriter struct {
	conn    *conn
	jobs    chan *job
	quit    chan struct{}
	stopped chan struct{}
}

type job struct {
	use  func(context.Context, *conn) error
	err  error
	done chan struct{}
}

func startGroupWriter(c *conn) *groupWriter {
	w := &groupWriter{conn: c, jobs: make(chan *job), quit: make(chan struct{}), stopped: make(chan struct{})}
	go w.run()
	return w
}

// submit gives up only while it waits its turn, so the caller always learns what happened.
func (w *groupWriter) submit(ctx context.Context, use func(context.Context, *conn) error) error {
	j := &job{use: use, done: make(chan struct{})}
	select {
	case w.jobs <- j:
		<-j.done
		return j.err
	case <-ctx.Done():
		return unavailable(ctx.Err())
	case <-w.quit:
		return unavailable(errors.New("the database is closed"))
	}
}

func (w *groupWriter) run() {
	defer close(w.stopped)
	// No caller may interrupt a transaction that holds the writes of others.
	ctx := context.Background()
	for {
		select {
		case first := <-w.jobs:
			group, err := w.commit(ctx, first)
			if err != nil {
				w.conn.rollback(ctx)
			}
			for _, j := range group {
				if err != nil {
					j.err = err
				}
				close(j.done)
			}
		case <-w.quit:
			return
		}
	}
}

// commit runs first and those behind it. Its error is the whole group's.
func (w *groupWriter) commit(ctx context.Context, first *job) ([]*job, error) {
	group := []*job{first}
	if _, err := w.conn.exec(ctx, "BEGIN IMMEDIATE"); err != nil {
		return group, err
	}
	began := time.Now()
	if err := w.attempt(ctx, first); err != nil {
		return group, err
	}
	for next := w.waiting(began); next != nil; next = w.waiting(began) {
		group = append(group, next)
		if err := w.join(ctx, next); err != nil {
			return group, unavailable(err)
		}
	}
	_, err := w.conn.exec(ctx, "COMMIT")
	// A log with no room for the commit's last page holds no commit.
	if err != nil && !errors.Is(err, errDiskFull) {
		err = fmt.Errorf("%w: %w", ErrUnclear, err)
	}
	return group, err
}

func (w *groupWriter) waiting(began time.Time) *job {
	if time.Since(began) > groupWindow {
		return nil
	}
	select {
	case next := <-w.jobs:
		return next
	default:
		return nil
	}
}

// join runs j inside the open transaction. It fails only when that transaction is lost.
func (w *groupWriter) join(ctx context.Context, j *job) error {
	if _, err := w.conn.exec(ctx, "SAVEPOINT job"); err != nil {
		return err
	}
	if j.err = w.attempt(ctx, j); j.err != nil {
		if _, err := w.conn.exec(ctx, "ROLLBACK TO job"); err != nil {
			return err
		}
	}
	_, err := w.conn.exec(ctx, "RELEASE job")
	return err
}

// attempt keeps one write's panic from ending every later write.
func (w *groupWriter) attempt(ctx context.Context, j *job) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic in a write: %v\n%s", cause, debug.Stack())
		}
	}()
	return j.use(ctx, w.conn)
}

func (w *groupWriter) stop() error {
	close(w.quit)
	<-w.stopped
	return w.conn.close()
}
