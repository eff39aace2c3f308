package interop_test

import (
	"testing"

	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/test/internal/stories"
)

// publishApp offers the chart $NS-app, whose ConfigMap "app" shows the value "colour".
func publishApp(w *harness.World) {
	w.Chart("app", "1.0.0", map[string]string{
		"templates/app.yaml": harness.ConfigMap("app", `{{ required "the chart wants a colour" .Values.colour }}`),
	})
}

// spokeRelease is for the management cluster, and installs that chart in the cluster "spoke".
func spokeRelease(colour string) string {
	return `
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: charts, namespace: $NS}
spec: {interval: 1h, url: "$CHARTS"}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: app, namespace: $NS}
spec:
  interval: 1h
  kubeConfig:
    secretRef: {name: spoke-sveltos-kubeconfig, key: kubeconfig}
  chart:
    spec:
      chart: $NS-app
      version: 1.0.0
      sourceRef: {kind: HelmRepository, name: charts}
  values: {colour: "` + colour + `"}
`
}

func readyReachesProfile(_ *testing.T, w *harness.World, flux stories.Flux) {
	flux.Install(w)
	publishApp(w)
	c := w.Cluster("spoke", harness.Push)
	w.Source("release", spokeRelease(""))
	profile := w.ClusterProfile("app", w.Management().Only()+harness.PolicyRefs("release"))
	w.WaitNotReady(profile, "Helm install failed", "the chart wants a colour")

	w.Source("release", spokeRelease("blue"))
	c.WaitValue("app", "blue")
	w.WaitReady(profile)

	w.Source("release", spokeRelease(""))
	w.WaitNotReady(profile, "Helm upgrade failed", "the chart wants a colour")
}

func helmReleaseChangesEngine(t *testing.T, w *harness.World, flux stories.Flux) {
	flux.Install(w)
	publishApp(w)
	c := w.Cluster("spoke", harness.Push)
	paint := func(colour string) { w.Source("release", spokeRelease(colour)) }
	paint("blue")
	changeEngines(t, w, c, w.ClusterProfile("app", w.Management().Only()+harness.PolicyRefs("release")), paint)
}

func helmChartChangesEngine(t *testing.T, w *harness.World, flux stories.Flux) {
	flux.Install(w)
	publishApp(w)
	c := w.Management()
	paint := func(colour string) { w.Source("values", "colour: "+colour) }
	paint("blue")
	// The annotation has to be there before the chart is.
	profile := w.ClusterProfile("app", c.Only())
	w.Hub.Annotate(profile, names.HelmEngineAnnotation, "flux")
	w.ClusterProfile("app", c.Only()+"helmCharts:\n"+harness.HelmChart("app", "1.0.0")+"  valuesFrom: [{kind: ConfigMap, namespace: $NS, name: values}]")
	changeEngines(t, w, c, profile, paint)
}

// changeEngines takes a blue release from Flux to the builtin engine and back. Each upgrades it once.
func changeEngines(t *testing.T, w *harness.World, c *harness.Cluster, profile string, paint func(colour string)) {
	t.Helper()
	const helmRelease = "HelmRelease/app"
	c.WaitValue("app", "blue")
	waitReconciled(w, helmRelease)
	w.WaitReady(profile)
	app := c.Record("ConfigMap/app")

	w.Hub.Annotate(profile, names.HelmEngineAnnotation, "builtin")
	// Flux's finalizer holds the object until Flux has decided whether to uninstall.
	w.Hub.WaitAbsent(helmRelease)
	paint("green")
	c.WaitValue("app", "green")
	w.WaitReady(profile)

	w.Hub.Annotate(profile, names.HelmEngineAnnotation, "flux")
	waitReconciled(w, helmRelease)
	paint("red")
	c.WaitValue("app", "red")
	w.WaitReady(profile)
	c.Barrier()
	app.ExpectNeverAbsent()
	// An uninstall would have started the count again.
	if revisions := c.Revisions("app"); len(revisions) == 0 || revisions[len(revisions)-1].Number < 3 {
		t.Errorf("after an install and two upgrades, the revisions are %v", revisions)
	}

	w.Hub.Delete(profile)
	c.WaitAbsent("ConfigMap/app")
	c.WaitUninstalled("app")
}
