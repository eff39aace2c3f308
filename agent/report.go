package agent

import (
	"context"
	"time"

	"github.com/go-logr/logr"

	"github.com/pennant-fleet/pennant/internal/hublink"
	"github.com/pennant-fleet/pennant/internal/pause"
)

const (
	// A report waits for work in progress, so that one write covers it, but no longer than this.
	longestGathering = 3 * time.Second
	// longestSilence applies while there is nothing to say but that work has begun, which the hub takes for granted.
	longestSilence = 20 * time.Second
	// briefWork is how long work counts as about to finish. A chart that waits for its Pods holds up no report.
	briefWork = 2 * time.Second
	// resultGap is how long one result waits for the next, while older work goes on.
	resultGap         = 500 * time.Millisecond
	gatheringInterval = 10 * time.Millisecond
	// flushPatience keeps a silent cluster from silencing its agent.
	flushPatience = 5 * time.Second
)

// noteNews has a result reported.
func (a *agent) noteNews() {
	a.news.CompareAndSwap(nil, new(time.Now()))
	a.reporting.ring()
}

// gather returns when the next report is due. last is the time of the one before.
func (a *agent) gather(ctx context.Context, last time.Time) {
	for rung := time.Now(); pause.For(ctx, gatheringInterval); {
		began, busy := a.deployer.Busy()
		if !busy {
			return
		}
		wait := time.Until(rung.Add(longestSilence))
		if news := a.news.Load(); news != nil {
			// Amid work of any length, reports keep their distance.
			lull := max(resultGap, time.Until(began.Add(briefWork)), time.Until(last.Add(longestGathering)))
			wait = min(lull, time.Until(news.Add(longestGathering)))
		}
		select {
		case <-time.After(wait):
			return
		case <-a.reporting.rung:
			if wait <= 0 {
				return
			}
		case <-ctx.Done():
		}
	}
}

// report has the AgentReport kept current.
func (a *agent) report(ctx context.Context) {
	var last time.Time
	gather := func() {
		a.gather(ctx, last)
		last = time.Now()
	}
	a.reporting.serve(ctx, gather, func(ctx context.Context) error {
		a.news.Store(nil)
		err := a.sendReport(ctx)
		if err != nil {
			a.noteNews()
		}
		return err
	})
}

func (a *agent) sendReport(ctx context.Context) error {
	a.mu.Lock()
	assigned, fault := a.assigned, a.fault
	a.mu.Unlock()
	if fault != nil {
		return a.link.Complain(ctx, fault)
	} else if !assigned {
		return nil
	}
	results := hublink.Results{Corrections: a.deployer.Corrections()}
	results.Bundles, results.Orphans = a.deployer.Results()
	a.flush(ctx)
	return a.link.Report(ctx, results)
}

// flush stores the successes that are about to be reported, so that a restart does not repeat them.
func (a *agent) flush(ctx context.Context) {
	done := make(chan struct{})
	// Cutting a write short would leave it unknown whether it was stored.
	a.loops.Go(func() {
		defer close(done)
		if err := a.inventory.Flush(ctx); err != nil && ctx.Err() == nil {
			logr.FromContextOrDiscard(ctx).Error(err, "Cannot store the inventory")
		}
	})
	select {
	case <-done:
	case <-time.After(flushPatience):
	}
}
