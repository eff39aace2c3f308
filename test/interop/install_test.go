package interop_test

import (
	"testing"

	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/test/internal/stories"
)

// installWithFlux also shows that the chart takes over CRDs that were applied by hand.
func installWithFlux(t *testing.T, w *harness.World, flux stories.Flux) {
	const helmRelease = "HelmRelease/pennant-system/pennant"
	flux.Install(w)
	stories.InstallWithFlux(t, w, stories.Installer{
		Cluster: w.Hub.Client,
		Apply: func(manifests string) {
			w.Hub.Apply(manifests)
			waitReconciled(w, helmRelease)
		},
		Remove: func() {
			w.Hub.Delete(helmRelease)
			w.Hub.WaitAbsent(helmRelease)
		},
	})
}
