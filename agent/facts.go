package agent

import (
	"context"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/pennant-fleet/pennant/agent/internal/nodes"
	"github.com/pennant-fleet/pennant/internal/hublink"
	"github.com/pennant-fleet/pennant/internal/kube"
	"github.com/pennant-fleet/pennant/internal/pause"
)

// reportFacts tells the hub what the cluster's Nodes show, and again when they show more.
func (a *agent) reportFacts(ctx context.Context, client corev1client.NodeInterface, watcher *kube.Watcher) {
	log := logr.FromContextOrDiscard(ctx)
	for pauses := hublink.Backoff(); ctx.Err() == nil; {
		survey, err := nodes.Look(ctx, client)
		if apierrors.IsForbidden(err) {
			log.Info("The agent may not list Nodes, and reports no facts")
			return
		}
		// While there are no Nodes, the last report is the better one.
		if err == nil && len(survey.Facts.Architectures) > 0 {
			err = a.link.ReportFacts(ctx, survey.Facts)
		}
		if err != nil {
			log.V(1).Info("Cannot report facts", "cause", err)
			pause.For(ctx, pauses.Step())
			continue
		}
		pauses = hublink.Backoff()
		survey.AwaitChange(ctx, watcher)
	}
}
