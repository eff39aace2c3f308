package stories

import (
	"testing"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/harness"
)

// Canary runs examples/canary, with the sandbox's own charts.
func Canary(t *testing.T, w *harness.World) {
	const profile, deployment, image = "ClusterProfile/canary", "Deployment/canary/canary", ".spec.template.spec.containers[0].image"
	manifests := load(t, w, "canary", "").files["manifests.yaml"]
	label := harness.Labelled("canary", "required")
	first, second := w.Cluster("pull", harness.Pull, label), w.Cluster("push", harness.Push, label)
	w.Hub.Apply(manifests)
	w.WaitProgress(profile, "2/2")
	untouched := second.Snapshot("Release/canary/canary")

	w.Hub.Apply(edit(t, manifests, "1.0.0", "2.0.0"))
	first.WaitField(deployment, image, "example.com/hello:broken")
	w.WaitReason(profile, pennantv1.RolledBackReason, "revision 2 was rolled back", "$NS/pull")
	first.WaitField(deployment, image, "example.com/hello:stable")

	w.Hub.Apply(manifests)
	w.WaitReady(profile)
	untouched.ExpectUntouched()
}
