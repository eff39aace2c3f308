package e2e_test

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/names"
)

// incompressible returns at least size bytes of letters and digits.
func incompressible(size int) string {
	var text strings.Builder
	for text.Len() < size {
		text.WriteString(rand.Text())
	}
	return text.String()
}

func TestCustomResourceListedBeforeItsCRDConverges(t *testing.T) {
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		w.Source("app", gadget("early", 1)+gadgetCRD)
		w.WaitReady(w.ClusterProfile("app", harness.PolicyRefs("app")))
		fieldIs(t, c.API, gadgetRef("early"), ".spec.size", "1")
	})
}

func TestChartWithACRDAndItsInstanceConverges(t *testing.T) {
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		publishMirror(w, "operator", "1.0.0", gadget("early", 1), gadgetCRD)
		w.WaitReady(w.ClusterProfile("app", "helmCharts:\n"+mirrorEntry("operator", "x")))
		fieldIs(t, c.API, gadgetRef("early"), ".spec.size", "1")
	})
}

func TestLargeCRDIsAppliedAndUpdated(t *testing.T) {
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		large := strings.Replace(gadgetCRD, "A gadget.", "x"+incompressible(700<<10), 1)
		w.Source("crd", large)
		w.WaitReady(w.ClusterProfile("crd", harness.PolicyRefs("crd")))
		w.Source("crd", strings.Replace(large, "maximum: 100", "maximum: 200", 1))
		c.WaitField(gadgetCRDRef, ".spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.size.maximum", "200")
		if size := len(c.Field(gadgetCRDRef, ".metadata.annotations")); size > 4<<10 {
			t.Errorf("the annotations take %d bytes", size)
		}
	})
}

func TestImmutableFieldChangesOnlyByForce(t *testing.T) {
	const job = `---
apiVersion: batch/v1
kind: Job
metadata: {name: migrate, namespace: $NS, annotations: {%s}}
spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: %q}]}}}
`
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		w.Source("job", fmt.Sprintf(job, "", "migrate:1"))
		w.Source("web", webDeployment("web", "web:1"))
		profile := w.ClusterProfile("app", harness.PolicyRefs("job", "web"))
		w.WaitReady(profile)
		jobs, deployments := c.Record("Job/migrate"), c.Record("Deployment/web")

		w.Source("job", fmt.Sprintf(job, "", "migrate:2"))
		w.WaitNotReady(profile, "migrate", "immutable")
		jobs.ExpectNeverAbsent()
		w.Source("job", fmt.Sprintf(job, names.ForceRecreateAnnotation+`: "true"`, "migrate:2"))
		c.WaitField("Job/migrate", imagePath, "migrate:2")

		w.Source("web", strings.ReplaceAll(webDeployment("web", "web:1"), "app: web", "app: shop"))
		w.WaitNotReady(profile, "spec.selector", "immutable")
		deployments.ExpectNeverAbsent()
		w.ClusterProfile("app", "policyRefs: [{kind: ConfigMap, name: job}, {kind: ConfigMap, name: web, force: true}]")
		w.WaitReady(profile)
		fieldIs(t, c.API, "Deployment/web", ".spec.selector.matchLabels.app", "shop")
		for _, recording := range []*harness.Recording{jobs, deployments} {
			if uids := recording.Values(uidPath); len(uids) != 2 {
				t.Errorf("the object was recreated %d times, want once", len(uids)-1)
			}
		}
	})
}

func TestForceKeepsAnObjectWhoseReplacementIsInvalid(t *testing.T) {
	harness.BothModes(t, func(_ *testing.T, w *harness.World, c *harness.Cluster) {
		w.Source("app", strings.Replace(invalidService, "Sideways", "ClusterIP", 1))
		profile := w.ClusterProfile("app", "policyRefs: [{kind: ConfigMap, name: app, force: true}]")
		w.WaitReady(profile)
		service := c.Snapshot("Service/refused")
		w.Source("app", invalidService)
		w.WaitNotReady(profile, "Sideways")
		service.ExpectUntouched()
	})
}

func TestUnavailableAPIGroupHoldsUpNothingElseAndIsNotTakenForEmpty(t *testing.T) {
	w := harness.Exclusive(t)
	clusters := pushAndPull(w)
	w.Source("gadgets", gadget("kept", 1)+gadget("dropped", 1))
	for _, c := range clusters {
		c.Apply(gadgetCRD)
	}
	gadgets := w.ClusterProfile("gadgets", harness.PolicyRefs("gadgets"))
	plain := w.ClusterProfile("plain", asManifest(w, "plain", "old", "x"))
	w.WaitProgress(gadgets, "2/2")
	w.WaitProgress(plain, "2/2")

	const route = "APIService/v1.$NS.example.com"
	var kept []*harness.Snapshot
	for _, c := range clusters {
		kept = append(kept, c.Snapshot(gadgetRef("kept")))
		// Routed to a Service that does not exist, the group answers 503.
		c.Patch(route, `{metadata: {labels: null}, spec: {insecureSkipTLSVerify: true, service: {namespace: $NS, name: absent}}}`)
		t.Cleanup(func() { c.Delete(route) })
		c.WaitField(route, ".status.conditions[0].reason", "ServiceNotFound")
	}
	// New agents have to discover the API as it is now.
	w.RestartHub()
	clusters[1].RestartAgent()

	w.Source("gadgets", gadget("kept", 1))
	w.ClusterProfile("plain", asManifest(w, "plain", "new", "x")+asRelease(w, "", "release", "x"))
	w.WaitProgress(plain, "2/2")
	w.WaitProgress(gadgets, "0/2")
	for _, c := range clusters {
		c.WaitPresent("ConfigMap/new", "ConfigMap/release")
		c.WaitAbsent("ConfigMap/old")
		c.Delete(route)
	}

	w.WaitProgress(gadgets, "2/2")
	for i, c := range clusters {
		c.WaitAbsent(gadgetRef("dropped"))
		kept[i].ExpectUntouched()
	}
}

func TestSourceBeyondTheSizeOfAnyObjectIsDeliveredWhole(t *testing.T) {
	const count, each = 500, 10500
	w := harness.New(t)
	clusters := pushAndPull(w)
	var content strings.Builder
	want := map[string]string{}
	for i := range count {
		name := fmt.Sprint("part-", i)
		want[name] = incompressible(each)
		content.WriteString(harness.ConfigMap(name, want[name]))
	}
	path := w.Name + "/large.yaml"
	url := w.Fleet.Charts.Serve(path, []byte(w.Expand(content.String())))
	w.WaitProgress(w.ClusterProfile("large", fmt.Sprintf("policyRefs: [{remoteURL: {url: %q}}]", url)), "2/2")

	if fetches := w.Fleet.Charts.Requests(path); fetches < 1 || fetches > harness.Replicas() {
		t.Errorf("the source was fetched %d times", fetches)
	}
	for _, c := range clusters {
		var got corev1.ConfigMapList
		w.Must(c.Client.List(t.Context(), &got, client.InNamespace(w.Name)))
		if len(got.Items) != count || slices.ContainsFunc(got.Items, func(m corev1.ConfigMap) bool { return m.Data["value"] != want[m.Name] }) {
			t.Errorf("%s has %d of %d objects, or one with other content", c.Key, len(got.Items), count)
		}
		for _, ref := range []string{"Secret/" + names.Assignment(c.Key.Name), "AgentReport/" + c.Key.Name} {
			stored, err := w.Hub.Get(ref).MarshalJSON()
			w.Must(err)
			if len(stored) > 16<<10 {
				t.Errorf("%s takes %d bytes, although its content is shared", ref, len(stored))
			}
		}
	}
}

func TestMissingNamespaceIsCreatedUnlessSkippedAndNeverDeleted(t *testing.T) {
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		w.Source("app", `---
{apiVersion: v1, kind: ConfigMap, metadata: {name: $NS-homeless}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: $NS-reader, namespace: $NS-ignored}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: $NS-new}}
`)
		profile := w.ClusterProfile("app", "policyRefs: [{kind: ConfigMap, name: app, skipNamespaceCreation: true}]")
		w.WaitNotReady(profile, "$NS-new")
		c.ExpectAbsent("Namespace/$NS-new")

		w.WaitReady(w.ClusterProfile("app", harness.PolicyRefs("app")))
		deployed := []string{"ConfigMap/default/$NS-homeless", "ClusterRole/$NS-reader", "ConfigMap/$NS-new/settings"}
		c.WaitPresent(deployed...)
		c.ExpectAbsent("Namespace/$NS-ignored")

		w.Hub.Delete(profile)
		w.Hub.WaitAbsent(profile)
		c.ExpectAbsent(deployed...)
		fieldIs(t, c.API, "Namespace/$NS-new", ".status.phase", "Active")
	})
}

func TestStatusIsAppliedOnlyForASourceThatAsks(t *testing.T) {
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		w.Source("app", gadgetCRD+gadget("first", 1)+"status: {phase: Seeded}\n")
		w.WaitReady(w.ClusterProfile("app", harness.PolicyRefs("app")))
		fieldIs(t, c.API, gadgetRef("first"), ".status.phase", "")
		w.Hub.Annotate("ConfigMap/app", names.SubresourcesAnnotation, "status")
		c.WaitField(gadgetRef("first"), ".status.phase", "Seeded")
	})
}

func TestPatchesReachManifestsAndChartsInOrder(t *testing.T) {
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		profile := w.ClusterProfile("app", asManifest(w, "app", "object", "x")+asRelease(w, "", "release", "x")+`patches:
- target: {kind: ConfigMap}
  patch: '[{op: add, path: /data/site, value: "{{ .Cluster.metadata.name }}"}, {op: remove, path: /data/absent}]'
- target: {kind: ConfigMap, name: object|release}
  patch: '{apiVersion: v1, kind: ConfigMap, metadata: {name: any}, data: {value: inline}}'
- target: {kind: Secret}
  patch: '[{op: add, path: /data/stray, value: x}]'
patchesFrom: [{kind: ConfigMap, name: overlay, optional: true}]
`)
		w.WaitReady(profile)
		patched := []string{"object", "release"}
		for _, name := range patched {
			fieldIs(t, c.API, "ConfigMap/"+name, ".data['value','site','stray']", "inline "+c.Key.Name)
		}

		w.Source("overlay", "target: {kind: ConfigMap}\npatch: '[{op: replace, path: /data/value, value: overlay}]'")
		for _, name := range patched {
			c.WaitValue(name, "overlay")
		}

		w.Hub.Patch(profile, "spec: {patches: null, patchesFrom: null}")
		for _, name := range patched {
			c.WaitField("ConfigMap/"+name, ".data['value','site']", "x")
		}
	})
}
