package stories

import (
	"testing"

	"github.com/pennant-fleet/pennant/internal/harness"
)

// ExistingFlux runs examples/existing-flux.
func ExistingFlux(t *testing.T, w *harness.World, flux Flux) {
	const profile, helmRelease, release = "ClusterProfile/log-shipper", "HelmRelease/log-shipper-edge", "logging/log-shipper"
	e := load(t, w, "existing-flux", flux.GitURL())
	publish(w, "log-shipper", "1.0.0", workload)
	c := w.Cluster("edge", harness.Push)
	flux.Install(w)

	w.Hub.Apply(e.files["manifests.yaml"])
	flux.Push(w, "fleet", e.repository)
	w.WaitReady("ClusterProfile/fleet")
	w.WaitReason(profile, "NoClusters")

	w.Hub.Label(c.Ref, "logs", "shipped")
	w.Hub.WaitField(helmRelease, ".spec.values.cluster", "edge")
	flux.Deploy(w, helmRelease, c, release, 1)
	w.WaitReady(profile)

	const file = "hub/log-shipper.yaml"
	e.repository[file] = edit(t, e.repository[file], "level: info", "level: debug")
	flux.Push(w, "fleet", e.repository)
	w.Hub.WaitField(helmRelease, ".spec.values.level", "debug")
	flux.Deploy(w, helmRelease, c, release, 2)
	w.WaitReady(profile)

	w.Hub.Label(c.Ref, "logs", "")
	flux.Remove(w, helmRelease, c, release)

	w.Hub.Delete("ClusterProfile/fleet")
	w.Hub.WaitAbsent("ClusterProfile/fleet", profile, "HelmRepository/flux-system/charts")
	w.Hub.Delete("GitRepository/flux-system/fleet")
}

// BootstrapFlux runs examples/bootstrap-flux, in the Flux operator's part. Flux must not be installed yet.
func BootstrapFlux(t *testing.T, w *harness.World, flux Flux) {
	const (
		root, child          = "ClusterProfile/bootstrap", "ClusterProfile/baseline"
		instance, repository = "FluxInstance/flux-system/flux", "GitRepository/flux-system/platform"
	)
	e := load(t, w, "bootstrap-flux", flux.GitURL())
	publish(w, "flux-operator", "0.58.1", definition("fluxcd.controlplane.io", "FluxInstance")+workload)
	clusters := []*harness.Cluster{w.Cluster("push", harness.Push), w.Cluster("pull", harness.Pull)}
	w.Hub.ExpectAbsent("CustomResourceDefinition/gitrepositories.source.toolkit.fluxcd.io")

	w.Hub.Apply(e.files["manifests.yaml"])
	w.Hub.WaitPresent(instance)
	w.WaitNotReady(root, "GitRepository")
	flux.Install(w)
	flux.Push(w, "platform", e.repository)
	w.WaitReady(root)
	w.Hub.WaitRevision("flux-system/flux-operator", 1)

	for _, c := range clusters {
		w.Hub.Label(c.Ref, "env", "production")
		c.WaitField("PriorityClass/platform", ".value", "100000")
	}
	w.WaitProgress(child, "2/2")

	w.Hub.Delete(root)
	w.Hub.WaitAbsent(root)
	for _, ref := range []string{child, instance, repository, "Deployment/flux-system/flux-operator"} {
		if w.Hub.Get(ref).GetDeletionTimestamp() != nil {
			t.Errorf("%s goes with the profile that bootstrapped it", ref)
		}
	}
	w.Hub.Delete(child, instance, repository)
	w.Hub.WaitAbsent(child)
}
