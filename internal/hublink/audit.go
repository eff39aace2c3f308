package hublink

import (
	"context"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
)

// Audited returns the request that the stored audit answers, if there is one.
func (l *Link) Audited(ctx context.Context) (request string, err error) {
	err = l.amendReport(ctx, func(status *pennantv1.AgentReportStatus) error {
		if status.Audit != nil {
			request = status.Audit.Request
		}
		return nil
	})
	return request, err
}

// Audit stores an audit in place of the last.
func (l *Link) Audit(ctx context.Context, audit *pennantv1.Audit) error {
	return l.amendReport(ctx, func(status *pennantv1.AgentReportStatus) error {
		status.Audit = audit
		return nil
	})
}
