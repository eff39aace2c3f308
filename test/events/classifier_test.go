package events_test

import (
	"fmt"
	"slices"
	"testing"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/names"
)

// A Classifier judges every cluster of the sandbox, so these tests run alone.
// The sandbox's own clusters share API servers with a World's, so matches come in twos.

const tierLabel = ".metadata.labels.tier"

// classify creates or replaces a Classifier that sets the label tier where the ConfigMap "plan" passes a Lua condition.
func classify(t *testing.T, w *harness.World, name, tier, condition string) string {
	ref := "Classifier/$NS-" + name
	w.Hub.Apply(fmt.Sprintf(`
apiVersion: lib.projectsveltos.io/v1beta1
kind: Classifier
metadata: {name: $NS-%s}
spec:
  classifierLabels: [{key: tier, value: %s}]
  kubernetesVersionConstraints: [{comparison: GreaterThan, version: 1.20.0}]
  deployedResourceConstraint:
    resourceSelectors: [{group: "", version: v1, kind: ConfigMap, namespace: $NS, name: plan}]
    aggregatedClassification: |
      function evaluate()
        local plan = resources[1] and resources[1].data.value
        return {matching = %s}
      end`, name, tier, condition))
	t.Cleanup(func() {
		w.StartHub()
		w.Hub.Delete(ref)
		w.Hub.WaitAbsent(ref)
	})
	return ref
}

func TestClassifierLabelStartsAndEndsARollout(t *testing.T) {
	harness.BothModesExclusive(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		w.Source("support", harness.ConfigMap("support", "on call"))
		w.ClusterProfile("support", "clusterSelector: {matchLabels: {world: $NS, tier: gold}}\n"+harness.PolicyRefs("support"))
		gold := classify(t, w, "gold", "gold", `plan == "paid"`)
		w.WaitReady(gold, "matches 0 clusters")

		c.Apply(harness.ConfigMap("plan", "paid"))
		c.WaitValue("support", "on call")
		c.Apply(harness.ConfigMap("plan", "free"))
		c.WaitAbsent("ConfigMap/support")

		c.Apply(harness.ConfigMap("plan", "paid"))
		w.Hub.WaitField(c.Ref, tierLabel, "gold")
		w.Hub.Delete(gold)
		w.Hub.WaitAbsent(gold)
		if left := w.Hub.Field(c.Ref, tierLabel) + w.Hub.Field(c.Ref, `.metadata.annotations.pennant\.dev/classifier-labels`); left != "" {
			t.Errorf("the deleted Classifier left %s", left)
		}
	})
}

func TestLabelHasOneOwnerAndIsHandedOverInPlace(t *testing.T) {
	w := harness.Exclusive(t)
	c := w.Cluster("pull", harness.Pull)
	c.Apply(harness.ConfigMap("plan", "paid"))
	gold := classify(t, w, "gold", "gold", `plan == "paid" or plan == "both"`)
	w.Hub.WaitField(c.Ref, tierLabel, "gold")
	history := w.Hub.Record(c.Ref)
	bronze := classify(t, w, "bronze", "bronze", `plan == "free" or plan == "both"`)
	w.WaitReady(bronze)

	c.Apply(harness.ConfigMap("plan", "free"))
	w.Hub.WaitField(c.Ref, tierLabel, "bronze")
	c.Apply(harness.ConfigMap("plan", "both"))
	w.WaitReason(gold, "Conflict", "on 2 clusters", "label tier belongs to Classifier $NS-bronze")
	w.WaitReady(bronze, "matches 2 clusters")

	// The older Classifier would win if ownership were decided afresh.
	stored := w.Hub.Snapshot(c.Ref, gold, bronze, "Secret/"+names.Observation("pull"))
	c.StopAgent()
	w.RestartHub()
	c.StartAgent()
	c.Barrier()
	stored.ExpectUntouched()

	w.Hub.Delete(bronze)
	w.WaitReady(gold, "matches 2 clusters")
	if got := history.Values(tierLabel); !slices.Equal(got, []string{"gold", "bronze", "gold"}) {
		t.Errorf("the label went through %q", got)
	}

	w.Hub.Label(c.Ref, "tier", "platinum")
	w.WaitReason(gold, "Conflict", `cluster $NS/pull: label tier is set to "platinum"`)
	w.Hub.Delete(gold)
	w.Hub.WaitAbsent(gold)
	if got := w.Hub.Field(c.Ref, tierLabel); got != "platinum" {
		t.Errorf("the label that was set by hand is %q", got)
	}
}

func TestBrokenClassifierRemovesNoLabel(t *testing.T) {
	harness.BothModesExclusive(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		c.Apply(harness.ConfigMap("plan", "paid"))
		gold := classify(t, w, "gold", "gold", `plan == "paid"`)
		w.Hub.WaitField(c.Ref, tierLabel, "gold")
		history := w.Hub.Record(c.Ref)

		classify(t, w, "gold", "gold", `plan == )`)
		w.WaitReason(gold, pennantv1.InvalidSpecReason, "aggregatedClassification: line 3, column")
		classify(t, w, "gold", "gold", `plan ~= nil and error("no such plan")`)
		w.WaitReason(gold, pennantv1.FailedReason, "on 2 clusters", "line 3: no such plan")
		history.ExpectNever(tierLabel, "")

		c.Delete("ConfigMap/plan")
		w.Hub.WaitField(c.Ref, tierLabel, "")
	})
}
