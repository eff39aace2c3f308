package agent

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/pennant-fleet/pennant/agent/internal/deploy"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/hublink"
	"github.com/pennant-fleet/pennant/internal/pause"
)

const (
	// auditPatience is how long an audit waits for work in progress, which it could not examine.
	auditPatience = 10 * time.Second
	auditTimeout  = 10 * time.Minute
)

// auditor examines the cluster once for each request. Between requests it reads nothing.
type auditor struct {
	link     *hublink.Link
	deployer *deploy.Deployer
	asked    *bell
	request  atomic.Pointer[string]
}

func newAuditor(link *hublink.Link, deployer *deploy.Deployer) *auditor {
	return &auditor{link: link, deployer: deployer, asked: newBell()}
}

// ask takes the request of an Assignment that the deployer has been given.
func (a *auditor) ask(request string) {
	if request != "" {
		a.request.Store(&request)
		a.asked.ring()
	}
}

func (a *auditor) serve(ctx context.Context) {
	// A failed write does not repeat the examination.
	var latest *pennantv1.Audit
	a.asked.serve(ctx, func() {}, func(ctx context.Context) error {
		request := *a.request.Load()
		// The request stays in the Assignment, so a restarted agent meets it again.
		if answered, err := a.link.Audited(ctx); err != nil || answered == request {
			return err
		}
		if latest == nil || latest.Request != request {
			latest = a.examine(ctx)
			latest.Request = request
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		return a.link.Audit(ctx, latest)
	})
}

func (a *auditor) examine(ctx context.Context) *pennantv1.Audit {
	deadline := time.Now().Add(auditPatience)
	for time.Now().Before(deadline) {
		if _, busy := a.deployer.Busy(); !busy || !pause.For(ctx, 10*gatheringInterval) {
			break
		}
	}
	ctx, cancel := context.WithTimeout(ctx, auditTimeout)
	defer cancel()
	return a.deployer.Audit(ctx)
}
