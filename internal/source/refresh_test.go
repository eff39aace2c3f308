package source

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestAnAnswerFromBeforeARefreshIsNeverCurrent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var changes atomic.Int32
		cache, answers := NewCache(t.Context(), func(string) { changes.Add(1) }), make(chan *Files)
		down, content := errors.New("the server is down"), &Files{}
		fetch := func(ctx context.Context, _ time.Time) (any, error) {
			select {
			case files := <-answers:
				if files != nil {
					return files, nil
				}
			case <-ctx.Done():
			}
			return nil, down
		}
		serve := func(files *Files) {
			answers <- files
			synctest.Wait()
		}
		_, _ = answer[Files](cache, "url", func() job { return job{fetch: fetch, interval: time.Hour} })
		serve(content)
		time.Sleep(time.Minute)

		refresh := cache.Refresh(func(string) bool { return true })
		expect := func(want error, announced int32) {
			t.Helper()
			_, done := cache.Refreshed()
			if err := cache.Current("url", refresh); fmt.Sprint(err) != fmt.Sprint(want) || done == errors.Is(want, ErrPending) || changes.Load() != announced {
				t.Errorf("Current gives %v after %d changes, and the refresh is done: %t", err, changes.Load(), done)
			}
		}
		expect(ErrPending, 1)
		serve(nil)
		expect(down, 2)
		serve(content)
		expect(nil, 3)

		// Passing on what a Refresh found would have two Caches refresh each other for ever.
		cache.Refresh(func(string) bool { return true })
		if serve(&Files{}); len(cache.News()) != 0 {
			t.Errorf("a Refresh made the news %v", cache.News())
		}
		if serve(&Files{}); len(cache.News()) != 1 {
			t.Errorf("a poll made the news %v", cache.News())
		}
	})
}

func TestAServerThatHangsHoldsUpNoRefreshForLong(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cache := NewCache(t.Context(), func(string) {})
		hang := func(ctx context.Context, _ time.Time) (any, error) {
			<-ctx.Done()
			return nil, ctx.Err()
		}
		_, _ = answer[Files](cache, "url", func() job { return job{fetch: hang, interval: time.Hour} })
		synctest.Wait()
		// A further Refresh does not renew the wait.
		for _, want := range []bool{false, true} {
			cache.Refresh(func(string) bool { return true })
			time.Sleep(refreshPatience * 2 / 3)
			if _, done := cache.Refreshed(); done != want {
				t.Errorf("the refresh is done: %t, want %t", done, want)
			}
		}
	})
}
