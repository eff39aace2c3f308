package stories

import (
	"testing"

	"github.com/pennant-fleet/pennant/internal/harness"
)

// ClusterOverrides runs examples/cluster-overrides.
func ClusterOverrides(t *testing.T, w *harness.World) {
	const release = "cache/cache"
	e := load(t, w, "cluster-overrides", "")
	publish(w, "cache", "1.0.0", workload)
	label := harness.Labelled("cache", "local")
	usual, special := w.Cluster("push", harness.Push, label), w.Cluster("pull", harness.Pull, label)
	waitLimits := func(c *harness.Cluster, revision int, cpu, memory string) {
		t.Helper()
		c.WaitRevision(release, revision)
		c.WaitField("Deployment/cache/cache", ".spec.template.spec.containers[0].resources.limits", `{"cpu":"`+cpu+`","memory":"`+memory+`"}`)
	}

	w.Hub.Apply(e.files["manifests.yaml"])
	waitLimits(usual, 1, "500m", "256Mi")
	waitLimits(special, 1, "500m", "256Mi")

	w.Hub.Apply(edit(t, e.files["override.yaml"], "namespace: fleet", "namespace: $NS"))
	waitLimits(special, 2, "500m", "2Gi")

	// The revision numbers show that the override upgraded one cluster only.
	w.Hub.Apply(edit(t, e.files["manifests.yaml"], "cpu: 500m", "cpu: 750m"))
	waitLimits(usual, 2, "750m", "256Mi")
	waitLimits(special, 3, "750m", "2Gi")

	w.Hub.Delete("ConfigMap/cache-pull")
	waitLimits(special, 4, "750m", "256Mi")
	w.WaitProgress("ClusterProfile/cache", "2/2")
}

// LabelToHelmRelease runs examples/label-to-helmrelease, with the sandbox's own chart.
func LabelToHelmRelease(t *testing.T, w *harness.World) {
	const release = "hello/hello"
	w.Hub.Apply(load(t, w, "label-to-helmrelease", "").files["manifests.yaml"])
	label := harness.Labelled("hello", "required")
	clusters := []*harness.Cluster{w.Cluster("push", harness.Push, label), w.Cluster("pull", harness.Pull, label)}
	for _, c := range clusters {
		c.WaitRevision(release, 1)
	}
	w.WaitReady("EventTrigger/hello")
	for _, c := range clusters {
		w.Hub.Label(c.Ref, "hello", "")
		c.WaitUninstalled(release)
	}
}
