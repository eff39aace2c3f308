package e2e_test

import (
	"fmt"
	"testing"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/names"
)

// Nodes belong to no namespace, so other tests' clusters would see them.
func TestObservedFactsReachTemplatesAndStay(t *testing.T) {
	harness.BothModesExclusive(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		node := func(name, labels, spec string) {
			c.Apply(fmt.Sprintf("{apiVersion: v1, kind: Node, metadata: {name: $NS-%s, labels: {%s}}, spec: {%s}}", name, labels, spec))
		}
		removeNodes := func() { c.Delete("Node/$NS-a", "Node/$NS-b") }
		t.Cleanup(removeNodes)
		w.Source("app", harness.ConfigMap("facts", `{{ .Facts.provider }} {{ dig "region" "-" .Facts }} {{ .Facts.architectures }}`), names.TemplateAnnotation)
		profile := w.ClusterProfile("app", harness.PolicyRefs("app"))

		node("a", "kubernetes.io/arch: arm64", "taints: [{key: node.cloudprovider.kubernetes.io/uninitialized, effect: NoSchedule}]")
		w.Hub.WaitField(c.Ref, ".status.facts.architectures", `["arm64"]`)
		w.WaitNotReady(profile, "provider")
		c.Patch("Node/$NS-a", "spec: {providerID: 'gce://shop/europe-west1-b/a', taints: null}")
		c.WaitValue("facts", "gcp - arm64")
		c.Label("Node/$NS-a", "topology.kubernetes.io/region", "europe-west1")
		c.WaitValue("facts", "gcp europe-west1 arm64")
		node("b", "kubernetes.io/arch: amd64, topology.kubernetes.io/region: europe-west1", "")
		c.WaitValue("facts", "gcp europe-west1 amd64,arm64")

		removeNodes()
		node("a", "kubernetes.io/arch: s390x, topology.kubernetes.io/region: elsewhere", "providerID: 'aws:///a'")
		c.WaitReport(func(r *pennantv1.AgentReportStatus) error { return w.Contains(r.Facts.Provider, "aws") })
		c.WaitValue("facts", "gcp europe-west1 amd64,arm64,s390x")
		w.Hub.Label(c.Ref, "region", "given")
		c.WaitValue("facts", "gcp given amd64,arm64,s390x")
		if label := w.Hub.Field(c.Ref, ".metadata.labels.provider"); label != "" {
			t.Errorf("an observed fact became the label provider=%s", label)
		}
	})
}
