package agent

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestABellIsAnsweredUntilItSucceedsAndThenRests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		b, answers := newBell(), make(chan error)
		expect := func(what string, outcome error, asked bool) {
			t.Helper()
			select {
			case answers <- outcome:
				if !asked {
					t.Fatalf("%s: the bell was answered", what)
				}
			case <-time.After(time.Hour):
				if asked {
					t.Fatalf("%s: the bell was not answered", what)
				}
			}
		}

		b.ring()
		b.serve(ctx, func() {}, func(context.Context) error { return <-answers })
		expect("a ring before serving", errors.New("refused"), true)
		expect("a failure", nil, true)
		expect("a success", nil, false)
		b.running.Wait()

		b.ring()
		synctest.Wait()
		b.ring()
		b.ring()
		expect("a ring at rest", nil, true)
		expect("two rings during an answer", nil, true)
		expect("their one answer", nil, false)

		cancel()
		b.stop()
		b.ring()
		expect("a ring after the end", nil, false)
	})
}
