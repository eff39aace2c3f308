package e2e_test

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/test/internal/stories"
)

func exampleRuns() map[string]func(*testing.T) {
	return map[string]func(*testing.T){
		"bootstrap-flux":       func(t *testing.T) { stories.BootstrapFlux(t, worldWithoutFlux(t), stories.StandIn{}) },
		"existing-flux":        func(t *testing.T) { stories.ExistingFlux(t, harness.New(t), stories.StandIn{}) },
		"service-mesh":         func(t *testing.T) { stories.ServiceMesh(t, harness.New(t), stories.StandIn{}) },
		"canary":               func(t *testing.T) { stories.Canary(t, harness.New(t)) },
		"cluster-overrides":    func(t *testing.T) { stories.ClusterOverrides(t, harness.New(t)) },
		"layered-values":       func(t *testing.T) { stories.LayeredValues(t, harness.New(t)) },
		"promotion":            func(t *testing.T) { stories.Promotion(t, harness.New(t)) },
		"vault-kubeconfig":     func(t *testing.T) { stories.VaultKubeconfig(t, harness.New(t)) },
		"install-with-flux":    func(t *testing.T) { w := harness.New(t); stories.InstallWithFlux(t, w, stories.BuiltinInstaller(t, w)) },
		"label-to-helmrelease": func(t *testing.T) { stories.LabelToHelmRelease(t, harness.New(t)) },
	}
}

func TestExamples(t *testing.T) {
	runs := exampleRuns()
	for _, name := range slices.Sorted(maps.Keys(runs)) {
		t.Run(name, runs[name])
	}
}

func TestEveryExampleIsRun(t *testing.T) {
	entries, err := os.ReadDir(stories.Root)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if entry.IsDir() && exampleRuns()[entry.Name()] == nil {
			t.Errorf("examples/%s is run by no test; add it to exampleRuns", entry.Name())
		}
	}
}

// worldWithoutFlux takes Flux's CRDs off the management cluster. Tests that need them install them.
func worldWithoutFlux(t *testing.T) *harness.World {
	t.Helper()
	w := harness.Exclusive(t)
	for _, crd := range w.Hub.List("CustomResourceDefinition") {
		if ref := "CustomResourceDefinition/" + crd.GetName(); strings.HasSuffix(ref, ".toolkit.fluxcd.io") {
			w.Hub.Delete(ref)
			w.Hub.WaitAbsent(ref)
		}
	}
	return w
}
