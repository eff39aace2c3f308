package stories

import (
	"testing"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/promotion"
	"github.com/pennant-fleet/pennant/test/harness"
)

// Promotion runs examples/promotion, with a shorter delay.
func Promotion(t *testing.T, w *harness.World) {
	const gateway, deployment, memory = "ClusterPromotion/gateway", "Deployment/gateway/gateway", ".spec.template.spec.containers[0].resources.limits.memory"
	manifests := edit(t, load(t, w, "promotion", "").files["manifests.yaml"], "delay: 5m", "delay: 1ms")
	publish(w, "gateway", "1.0.0", workload)
	staging := w.Cluster("stage", harness.Push, harness.Labelled("gateway", "staging"))
	production := w.Cluster("prod", harness.Pull, harness.Labelled("gateway", "production"))

	w.Hub.Apply(manifests)
	w.WaitReason(gateway, pennantv1.ApprovalNeededReason, "staging=1")
	production.ExpectAbsent(deployment)
	w.Hub.Annotate(gateway, promotion.ApproveAnnotation, "staging=1")
	w.WaitReady(gateway)

	w.Hub.Apply(edit(t, manifests, "256Mi", "512Mi"))
	staging.WaitField(deployment, memory, "512Mi")
	w.WaitReason(gateway, pennantv1.ApprovalNeededReason, "staging=2")
	production.WaitField(deployment, memory, "256Mi")
	w.Hub.Annotate(gateway, promotion.ApproveAnnotation, "staging=2")
	production.WaitField(deployment, memory, "512Mi")
	w.WaitReady(gateway, "revision 2")
}
