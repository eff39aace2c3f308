package agent

import (
	"context"
	"math"
	"time"

	"github.com/go-logr/logr"

	"github.com/pennant-fleet/pennant/internal/hublink"
)

const (
	// A report waits for work in progress, so that one write covers it, but no longer than this.
	longestGathering = 3 * time.Second
	// briefWork is how long work counts as about to finish. A chart that waits for its Pods holds up no report.
	briefWork         = 2 * time.Second
	gatheringInterval = 10 * time.Millisecond
	// flushPatience keeps a silent cluster from silencing its agent.
	flushPatience = 5 * time.Second
)

// report keeps the AgentReport current.
func (a *agent) report(ctx context.Context) {
	var last time.Time
	gather := func() {
		defer func() { last = time.Now() }()
		for deadline := time.Now().Add(longestGathering); sleep(ctx, gatheringInterval); {
			// Amid work of any length, reports keep their distance.
			busy := a.deployer.Busy(briefWork) || (time.Since(last) < longestGathering && a.deployer.Busy(math.MaxInt64))
			if !busy || time.Now().After(deadline) {
				return
			}
		}
	}
	a.reporting.serve(ctx, gather, func(ctx context.Context) error {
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
	})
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
