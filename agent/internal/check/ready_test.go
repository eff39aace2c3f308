package check

import (
	"fmt"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/pennant-fleet/pennant/internal/sandbox/fluxcrds"
	"github.com/pennant-fleet/pennant/internal/sandbox/sandboxtest"
)

func TestReadyGateFollowsFluxsAnswerForTheAppliedGeneration(t *testing.T) {
	f := newFixture(t)
	sandboxtest.Must(t, cluster.Apply(t.Context(), fluxcrds.Manifest()))
	resource := schema.GroupVersionResource{Group: "helm.toolkit.fluxcd.io", Version: "v2", Resource: "helmreleases"}
	releases := f.client.Dynamic.Resource(resource).Namespace(f.namespace)
	release := func(name, spec string) *unstructured.Unstructured {
		sandboxtest.Apply(t, cluster, "{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {namespace: %s, name: %s}, spec: {%s}}", f.namespace, name, spec)
		object, err := releases.Get(t.Context(), name, metav1.GetOptions{})
		sandboxtest.Must(t, err)
		return object
	}
	answer := func(name string, generation int, status, reason, message string) {
		patch := fmt.Sprintf(`{"status": {"conditions": [{"type": "Ready", "observedGeneration": %d, "status": %q, "reason": %q, "message": %q}]}}`,
			generation, status, reason, message)
		_, err := releases.Patch(t.Context(), name, types.MergePatchType, []byte(patch), metav1.PatchOptions{}, "status")
		sandboxtest.Must(t, err)
	}
	gate := func(objects ...*unstructured.Unstructured) *waiter {
		return f.wait(func(changed func()) *Gate { return f.ReadyGate(objects, changed) })
	}

	first := gate(release("web", "interval: 1m"))
	first.expect("pending: Flux has not answered")
	answer("web", 1, "True", "InstallSucceeded", "installed")
	first.await("")

	web := release("web", "interval: 2m")
	second := gate(web)
	second.expect("pending: Flux has not answered")
	answer("web", 2, "False", "SourceNotReady", "HelmChart 'a/b' is not ready: latest generation of object has not been reconciled")
	second.await("pending: HelmChart 'a/b'")
	answer("web", 2, "False", "SourceNotReady", "HelmChart 'a/b' is not ready: no such version")
	second.await("no such version")
	answer("web", 2, "Unknown", "Progressing", "upgrading")
	second.await("pending: upgrading")

	both := gate(release("db", "suspend: true"), web)
	both.await("/db: pending: it is suspended")
	answer("web", 2, "False", "UpgradeFailed", "hook failed")
	both.await("HelmRelease " + f.namespace + "/web: hook failed")
	answer("web", 2, "True", "UpgradeSucceeded", "upgraded")
	second.await("")
}
