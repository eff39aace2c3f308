package hublink

import (
	"context"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
)

// ReportFacts stores what the agent sees of its cluster, unless that is stored already.
func (l *Link) ReportFacts(ctx context.Context, facts libv1.ClusterFacts) error {
	return l.amendReport(ctx, func(status *pennantv1.AgentReportStatus) error {
		status.Facts = facts
		return nil
	})
}
