package inputs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pennant-fleet/pennant/controllers/internal/revisions"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
)

// bench runs renders on a virtual clock.
type bench struct {
	*Inputs

	mu      sync.Mutex
	runs    map[string]int
	running int
	stale   []assignment.Cluster
}

const (
	quick = time.Millisecond
	slow  = time.Hour
)

func onBench(t *testing.T, test func(*testing.T, *bench)) {
	synctest.Test(t, func(t *testing.T) {
		b := &bench{Inputs: &Inputs{ctx: t.Context(), revisions: &revisions.Store{}}, runs: map[string]int{}}
		b.readers.stale = func(id assignment.Cluster) {
			b.mu.Lock()
			defer b.mu.Unlock()
			b.stale = append(b.stale, id)
		}
		test(t, b)
	})
}

func (b *bench) runningNow() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.running
}

func (b *bench) job(owner, key string, takes time.Duration, err error) compile.Job {
	count := func(runs, running int) {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.runs[key] += runs
		b.running += running
	}
	return compile.Job{Owner: assignment.Ref{Name: owner}, Key: key, Do: func(ctx context.Context) (*compile.Render, error) {
		count(1, 1)
		defer count(0, -1)
		select {
		case <-time.After(takes):
		case <-ctx.Done():
		}
		if err != nil {
			return nil, err
		}
		return &compile.Render{}, nil
	}}
}

// compile is a compilation that needs one render.
func (b *bench) compile(cluster string, job compile.Job) (waited time.Duration, err error) {
	view, began := b.For(assignment.Cluster(cluster)), time.Now()
	defer view.Close()
	_, err = view.Run(job)
	return time.Since(began), err
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func TestRenderIsRepeatedOnlyWhenNothingKeepsIt(t *testing.T) {
	for name, c := range map[string]struct {
		shared bool
		err    error
		runs   int
	}{
		"one cluster's own": {runs: 2},
		"shared":            {shared: true, runs: 1},
		"broken":            {err: errors.New("broken"), runs: 1},
		"interrupted":       {shared: true, err: context.DeadlineExceeded, runs: 2},
	} {
		t.Run(name, func(t *testing.T) {
			onBench(t, func(t *testing.T, b *bench) {
				job := b.job("owner", "key", quick, c.err)
				job.Shared = c.shared
				for range 2 {
					if _, err := b.compile("eu/a", job); !errors.Is(err, c.err) {
						t.Errorf("Run: %v, want %v", err, c.err)
					}
				}
				if b.runs["key"] != c.runs || len(b.stale) > 0 {
					t.Errorf("%d runs, want %d; stale: %v", b.runs["key"], c.runs, b.stale)
				}
			})
		})
	}
}

func TestSlowRenderIsWaitedForOnceAndThenAnnounced(t *testing.T) {
	onBench(t, func(t *testing.T, b *bench) {
		job := b.job("owner", "key", slow, nil)
		for _, want := range []time.Duration{renderBudget, 0} {
			if waited, err := b.compile("eu/a", job); waited != want || !errors.Is(err, compile.ErrPending) {
				t.Errorf("waited %v for %v, want it pending after %v", waited, err, want)
			}
		}
		pass(slow)
		b.tidyJobs()
		if _, err := b.compile("eu/a", job); err != nil || b.runs["key"] != 1 || !slices.Equal(b.stale, []assignment.Cluster{"eu/a"}) {
			t.Errorf("Run: %v after %d runs; stale: %v", err, b.runs["key"], b.stale)
		}

		b.Forget("eu/a")
		if b.tidyJobs(); len(b.jobs.byKey)+len(b.jobs.lanes) > 0 {
			t.Errorf("kept for nobody: %v, %v", b.jobs.byKey, b.jobs.lanes)
		}
	})
}

func TestFullLaneDelaysOnlyItsOwner(t *testing.T) {
	onBench(t, func(t *testing.T, b *bench) {
		for i := range laneWidth {
			id := fmt.Sprint("eu/", i)
			_, _ = b.compile(id, b.job("slow", id, slow, nil))
		}
		for _, id := range []string{"eu/gone", "eu/queued"} {
			if waited, err := b.compile(id, b.job("slow", id, slow, nil)); waited > 0 || !errors.Is(err, compile.ErrPending) {
				t.Errorf("%s waited %v for %v, want it pending at once", id, waited, err)
			}
		}
		if waited, err := b.compile("eu/other", b.job("other", "other", quick, nil)); waited != quick || err != nil {
			t.Errorf("another owner waited %v for %v", waited, err)
		}
		if running := b.runningNow(); running != laneWidth {
			t.Errorf("%d renders run, want %d", running, laneWidth)
		}

		b.Forget("eu/gone")
		pass(2 * slow)
		if b.runs["eu/gone"] != 0 || b.runs["eu/queued"] != 1 || !slices.Contains(b.stale, "eu/queued") {
			t.Errorf("runs: %v; stale: %v", b.runs, b.stale)
		}
	})
}

func TestLaneNarrowsAfterManyRendersBeganAtOnce(t *testing.T) {
	onBench(t, func(t *testing.T, b *bench) {
		const workers = 16
		for round := range 2 {
			var compiling sync.WaitGroup
			for i := range workers {
				id := fmt.Sprint("eu/", round, "-", i)
				compiling.Go(func() { _, _ = b.compile(id, b.job("slow", id, slow, nil)) })
			}
			compiling.Wait()
		}
		pass(slow)
		if running := b.runningNow(); running != laneWidth {
			t.Errorf("%d renders run, want %d", running, laneWidth)
		}
		if pass(workers * slow); len(b.stale) != 2*workers {
			t.Errorf("%d of %d clusters heard of their render", len(b.stale), 2*workers)
		}
	})
}
