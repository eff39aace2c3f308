package e2e_test

import (
	"fmt"
	"os"
	"os/exec"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/sandbox/servers"
)

// applyAsSveltos deploys one object with Sveltos's marks and field manager.
func applyAsSveltos(t *testing.T, w *harness.World, c *harness.Cluster, manifest string) {
	t.Helper()
	object := &unstructured.Unstructured{}
	w.Must(yaml.Unmarshal([]byte(w.Expand(manifest)), object))
	object.SetLabels(map[string]string{"projectsveltos.io/reason": "Resources"})
	annotations := map[string]string{}
	for key, value := range map[string]string{
		"owner-kind": "ClusterProfile", "owner-name": "$NS-app", "owner-tier": "100",
		"reference-kind": "ConfigMap", "reference-namespace": "$NS", "reference-name": "app", "reference-tier": "100",
		"hash": "sha256:0123", "deploymenttype": "remote", "clustersummary": "sveltos-$NS-" + c.Key.Name,
	} {
		annotations["projectsveltos.io/"+key] = w.Expand(value)
	}
	object.SetAnnotations(annotations)
	w.Must(c.Client.Apply(t.Context(), client.ApplyConfigurationFromUnstructured(object), client.FieldOwner("application/apply-patch")))
}

func TestObjectsFromSveltosAreAdoptedInPlaceWithAllTheirFields(t *testing.T) {
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		settings, web := harness.ConfigMap("settings", "x"), webDeployment("web", "web:1")
		const legacy, slowStart = "  legacy: set\n", "  minReadySeconds: 5\n"
		applyAsSveltos(t, w, c, settings+legacy)
		applyAsSveltos(t, w, c, web+slowStart)
		c.Patch("ConfigMap/settings", "data: {foreign: set}")
		configMap, deployment := c.Record("ConfigMap/settings"), c.Record("Deployment/web")

		w.Source("app", settings+legacy+web+slowStart)
		profile := w.ClusterProfile("app", harness.PolicyRefs("app"))
		w.WaitReady(profile)
		for _, path := range []string{uidPath, ".spec"} {
			if values := deployment.Values(path); len(values) != 1 {
				t.Errorf("%s of the Deployment was %q in turn", path, values)
			}
		}

		w.Source("app", settings+web)
		c.WaitData("settings", "legacy", "")
		c.WaitField("Deployment/web", ".spec.minReadySeconds", "")
		fieldIs(t, c.API, "ConfigMap/settings", ".data.foreign", "set")
		configMap.ExpectNeverAbsent()
		deployment.ExpectNeverAbsent()

		w.Hub.Delete(profile)
		c.WaitAbsent("ConfigMap/settings", "Deployment/web")
	})
}

func TestExistingReleaseIsAdoptedWithoutARevision(t *testing.T) {
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		publishMirror(w, "app", "1.0.0")
		helm, err := servers.Tool(t.Context(), "helm")
		w.Must(err)
		install := exec.CommandContext(t.Context(), helm, "install", "app", w.Expand("$CHARTS/$NS-app-1.0.0.tgz"),
			"--set", "value=one", "--namespace", w.Name, "--kubeconfig", c.Server.Kubeconfig)
		install.Env = append(os.Environ(), "HOME="+t.TempDir())
		if output, err := install.CombinedOutput(); err != nil {
			w.Must(fmt.Errorf("helm install: %w: %s", err, output))
		}
		release := c.Snapshot("ConfigMap/app", "Release/app", "Secret/sh.helm.release.v1.app.v1")

		w.WaitReady(w.ClusterProfile("app", "helmCharts:\n"+mirrorEntry("app", "one")))
		release.ExpectUntouched()

		profile := w.ClusterProfile("app", "helmCharts:\n"+mirrorEntry("app", "two"))
		c.WaitValue("app", "two")
		c.WaitRevision("app", 2)
		w.Hub.Delete(profile)
		c.WaitUninstalled("app")
	})
}
