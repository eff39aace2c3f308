// Package interop_test runs Pennant beside real Flux controllers.
package interop_test

import (
	"os"
	"testing"

	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/test/internal/stories"
)

// fluxVariable names a folder with source-controller, helm-controller and their CRDs.
const fluxVariable = "PENNANT_FLUX_BIN"

func TestMain(m *testing.M) {
	if os.Getenv(fluxVariable) == "" {
		os.Exit(m.Run())
	}
	os.Exit(harness.Main(m))
}

func TestRealFlux(t *testing.T) {
	folder := os.Getenv(fluxVariable)
	if folder == "" {
		t.Skipf("set %s to a folder with source-controller, helm-controller and their CRDs; see docs/testing.md", fluxVariable)
	}
	flux := newFlux(t, folder)
	for _, test := range []struct {
		name string
		run  func(*testing.T, *harness.World, stories.Flux)
	}{
		// This one comes first, because it starts without Flux.
		{"bootstrap-flux", stories.BootstrapFlux},
		{"existing-flux", stories.ExistingFlux},
		{"service-mesh", stories.ServiceMesh},
		{"the Ready condition reaches the profile", readyReachesProfile},
		{"a HelmRelease survives changes of engine", helmReleaseChangesEngine},
		{"a helmCharts entry survives changes of engine", helmChartChangesEngine},
		{"install-with-flux", installWithFlux},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, harness.Exclusive(t), flux) })
	}
}
