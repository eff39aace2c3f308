package events_test

import (
	"fmt"
	"testing"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/harness"
)

// checkOfGate passes while the ConfigMap of that name is "open", and cannot be evaluated without it.
func checkOfGate(name string) string {
	return fmt.Sprintf(`[{name: %[1]s, resourceSelectors: [{group: "", version: v1, kind: ConfigMap, namespace: $NS, name: %[1]s}], condition:
  'function evaluate() local gate = resources[1].data.value return {pass = gate == "open", message = "it is " .. gate} end'}]`, name)
}

func TestReadinessChecksHoldBackOnlyTheFirstRollout(t *testing.T) {
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		// The harness hands out clusters that are ready, so this one is made new again.
		w.Hub.Patch(c.Ref, "spec: {readinessChecks: "+checkOfGate("nodes")+"}")
		w.WaitReady(c.Ref)
		w.Hub.PatchStatus(c.Ref, "status: {ready: false}")
		w.WaitReason(c.Ref, "CheckError", `readiness check "nodes" cannot be evaluated: condition: line 1`)

		w.Source("app", harness.ConfigMap("app", "here"))
		profile := w.ClusterProfile("app", harness.PolicyRefs("app"))
		w.WaitReason(profile, pennantv1.NoClustersReason)
		c.Apply(harness.ConfigMap("nodes", "shut"))
		w.WaitReason(c.Ref, "CheckFailed", `readiness check "nodes" failed: it is shut`)
		c.ExpectAbsent("ConfigMap/app")

		c.Apply(harness.ConfigMap("nodes", "open"))
		c.WaitValue("app", "here")
		history := w.Hub.Record(c.Ref)
		c.Apply(harness.ConfigMap("nodes", "shut"))
		c.Barrier()
		w.WaitReady(c.Ref)
		if got := history.Values(".status.ready"); len(got) != 1 {
			t.Errorf("status.ready went through %q", got)
		}
	})
}

func TestFailingLivenessCheckTakesAClusterDownAndBack(t *testing.T) {
	harness.BothModes(t, func(_ *testing.T, w *harness.World, c *harness.Cluster) {
		w.Hub.Patch(c.Ref, "spec: {consecutiveFailureThreshold: 1, livenessChecks: "+checkOfGate("dns")+"}")
		w.WaitReason(c.Ref, "CheckError", `liveness check "dns" cannot be evaluated`)
		w.Hub.WaitField(c.Ref, ".status.connectionStatus", "Healthy")

		c.Apply(harness.ConfigMap("dns", "shut"))
		w.Hub.WaitField(c.Ref, ".status.connectionStatus", "Down")
		w.WaitReason(c.Ref, "CheckFailed", `liveness check "dns" failed: it is shut`)

		// A cluster that is Down still gets its add-ons, which may be the cure.
		w.Source("cure", harness.ConfigMap("dns", "open"))
		c.Delete("ConfigMap/dns")
		w.WaitReady(w.ClusterProfile("cure", harness.PolicyRefs("cure")))
		w.WaitReady(c.Ref)
	})
}
