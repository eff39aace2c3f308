package stories

import (
	"testing"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/promotion"
)

// Promotion runs examples/promotion, with a shorter delay.
func Promotion(t *testing.T, w *harness.World) {
	const portal, deployment, memory = "ClusterPromotion/portal", "Deployment/portal/portal", ".spec.template.spec.containers[0].resources.limits.memory"
	manifests := edit(t, load(t, w, "promotion", "").files["manifests.yaml"], "delay: 5m", "delay: 1ms")
	publish(w, "portal", "1.0.0", workload)
	staging := w.Cluster("stage", harness.Push, harness.Labelled("portal", "staging"))
	production := w.Cluster("prod", harness.Pull, harness.Labelled("portal", "production"))

	w.Hub.Apply(manifests)
	w.WaitReason(portal, pennantv1.ApprovalNeededReason, "staging=1")
	production.ExpectAbsent(deployment)
	w.Hub.Annotate(portal, promotion.ApproveAnnotation, "staging=1")
	w.WaitReady(portal)

	w.Hub.Apply(edit(t, manifests, "256Mi", "512Mi"))
	staging.WaitField(deployment, memory, "512Mi")
	w.WaitReason(portal, pennantv1.ApprovalNeededReason, "staging=2")
	production.WaitField(deployment, memory, "256Mi")
	w.Hub.Annotate(portal, promotion.ApproveAnnotation, "staging=2")
	production.WaitField(deployment, memory, "512Mi")
	w.WaitReady(portal, "revision 2")
}
