package outbox_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"flashmall/internal/db"
	"flashmall/internal/outbox"
	"flashmall/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

const topic outbox.Topic[int] = "test.number"

// relayOf announces the numbers below count. The relay that it returns copies each into the table "handled", and then asks check.
func relayOf(t *testing.T, database *db.DB, count int, check func(number int) error) *outbox.Relay {
	t.Helper()
	testbed.Check(t, database.Write(t.Context(), func(ctx context.Context, tx *db.Tx) error {
		err := tx.Exec(ctx, "CREATE TABLE handled (n INT)")
		for number := range count {
			err = errors.Join(err, topic.Add(ctx, tx, number))
		}
		return err
	}))
	relay := outbox.NewRelay(database)
	topic.Handle(relay, func(ctx context.Context, tx *db.Tx, numbers []int) (err error) {
		for _, number := range numbers {
			err = errors.Join(err, tx.Insert(ctx, "handled (n)", number), check(number))
		}
		return err
	})
	return relay
}

func mustHaveHandledOnce(t *testing.T, database *db.DB, count int) {
	t.Helper()
	got, err := db.Values[int](t.Context(), database, "SELECT COUNT(*) FROM handled UNION ALL SELECT COUNT(DISTINCT n) FROM handled")
	if err != nil || got[0] != count || got[1] != count {
		t.Fatalf("handled, and distinct among them: %v (%v), want %d", got, err, count)
	}
}

func TestABadMessageHoldsUpNoOtherAndIsTriedLater(t *testing.T) {
	testbed.OnEveryEngine(t, func(t *testing.T, options db.Options) {
		now, broken := time.Now(), errors.New("broken")
		options.Now = func() time.Time { return now }
		database := testbed.OpenDB(t, options)
		relay := relayOf(t, database, 5, func(number int) error { return map[int]error{2: broken}[number] })

		if _, err := relay.Sweep(t.Context()); !errors.Is(err, broken) {
			t.Errorf("the first sweep gives %v", err)
		}
		_, err := relay.Sweep(t.Context())
		testbed.Check(t, err)
		mustHaveHandledOnce(t, database, 4)

		now, broken = now.Add(time.Minute), nil
		_, err = relay.Sweep(t.Context())
		testbed.Check(t, err)
		mustHaveHandledOnce(t, database, 5)
	})
}

func TestRacingRelaysHandleEachMessageOnce(t *testing.T) {
	testbed.OnEveryEngine(t, func(t *testing.T, options db.Options) {
		const count = 400
		database := testbed.OpenDB(t, options)
		relay := relayOf(t, database, count, func(int) error { return nil })

		// Each round takes at least one chunk.
		for range 4 {
			var sweeping sync.WaitGroup
			for range 4 {
				sweeping.Go(func() {
					if _, err := relay.Sweep(t.Context()); err != nil {
						t.Error(err)
					}
				})
			}
			sweeping.Wait()
		}

		mustHaveHandledOnce(t, database, count)
	})
}
