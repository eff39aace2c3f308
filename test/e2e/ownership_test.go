package e2e_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/names"
)

func TestObjectKeepsItsIdentityWhenItsSourceOrAPIVersionChanges(t *testing.T) {
	const autoscaler = `---
apiVersion: autoscaling/%s
kind: HorizontalPodAutoscaler
metadata: {name: web, namespace: $NS}
spec: {maxReplicas: %d, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}
`
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		web := webDeployment("web", "web:1")
		w.Source("old", web+harness.ConfigMap("dropped", "x"))
		w.Source("new", web)
		w.Source("scaling", fmt.Sprintf(autoscaler, "v1", 3)+harness.ConfigMap("dropped-later", "x"))
		w.WaitReady(w.ClusterProfile("app", harness.PolicyRefs("old", "scaling")))
		deployment, scaler := c.Record("Deployment/web"), c.Record("HorizontalPodAutoscaler/web")

		profile := w.ClusterProfile("app", harness.PolicyRefs("scaling", "new"))
		c.WaitAbsent("ConfigMap/dropped")
		fieldIs(t, c.API, "Deployment/web", `.metadata.annotations.projectsveltos\.io/reference-name`, "new")

		w.Source("scaling", fmt.Sprintf(autoscaler, "v2", 5))
		c.WaitAbsent("ConfigMap/dropped-later")
		w.WaitReady(profile)
		fieldIs(t, c.API, "HorizontalPodAutoscaler/web", ".spec.maxReplicas", "5")
		deployment.ExpectNeverAbsent()
		scaler.ExpectNeverAbsent()
	})
}

func TestCRDWithOtherPeoplesInstancesOutlivesItsProfile(t *testing.T) {
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		w.Source("operator", gadgetCRD+gadget("ours", 1))
		profile := w.ClusterProfile("operator", harness.PolicyRefs("operator"))
		w.WaitReady(profile)
		c.Apply(gadget("theirs", 1))
		theirs, report := c.Snapshot(gadgetRef("theirs")), w.Hub.Record("AgentReport/"+c.Key.Name)

		w.Hub.Delete(profile)
		w.Hub.WaitAbsent(profile)
		c.ExpectAbsent(gadgetRef("ours"))
		fieldIs(t, c.API, gadgetCRDRef, ".metadata.deletionTimestamp", "")
		theirs.ExpectUntouched()
		w.Must(w.Contains(strings.Join(report.Values("..message"), "\n"), "kept", "gadgets.$NS.example.com"))

		profile = w.ClusterProfile("operator", harness.PolicyRefs("operator"))
		w.Hub.Annotate(profile, names.RemoveCRDsAnnotation, "true")
		w.WaitReady(profile)
		w.Hub.Delete(profile)
		c.WaitAbsent(gadgetCRDRef)
	})
}

func TestCRDWithOnlyItsProfilesInstancesIsRemoved(t *testing.T) {
	harness.BothModes(t, func(_ *testing.T, w *harness.World, c *harness.Cluster) {
		w.Source("operator", gadgetCRD+gadget("ours", 1))
		profile := w.ClusterProfile("operator", harness.PolicyRefs("operator"))
		w.WaitReady(profile)
		w.Hub.Delete(profile)
		c.WaitAbsent(gadgetCRDRef)
	})
}

func TestLowestTierOwnsAndHandsOverInPlace(t *testing.T) {
	eachPackaging(t, func(t *testing.T, w *harness.World, c *harness.Cluster, deploy packaging) {
		first := w.ClusterProfile("first", "tier: 50\n"+deploy(w, "first", "shared", "first"))
		w.WaitReady(first)
		shared := c.Record("ConfigMap/shared")
		second := w.ClusterProfile("second", "tier: 90\n"+deploy(w, "second", "shared", "second"))
		w.WaitNotReady(second, "$NS-first")

		w.Hub.Patch(first, "spec: {tier: 100}")
		w.WaitReady(second)
		w.WaitNotReady(first, "$NS-second")

		w.Hub.Delete(second)
		w.Hub.WaitAbsent(second)
		w.WaitReady(first)
		shared.ExpectNeverAbsent()
		if got := shared.Values(".data.value"); !slices.Equal(got, []string{"first", "second", "first"}) {
			t.Errorf("the object held %q in turn", got)
		}
	})
}

func TestIncumbentKeepsWhatAnEqualTierWants(t *testing.T) {
	eachPackaging(t, func(_ *testing.T, w *harness.World, c *harness.Cluster, deploy packaging) {
		// The challenger sorts first, so that no order by name can favour the incumbent.
		incumbent := w.ClusterProfile("zulu", deploy(w, "zulu", "shared", "zulu"))
		w.WaitReady(incumbent)
		shared := c.Snapshot("ConfigMap/shared")
		challenger := w.ClusterProfile("alpha", deploy(w, "alpha", "shared", "alpha"))
		w.WaitNotReady(challenger, "$NS-zulu")

		w.Hub.Delete(challenger)
		w.Hub.WaitAbsent(challenger)
		shared.ExpectUntouched()
		w.WaitReady(incumbent)
	})
}

func TestLowestReferenceTierWinsWithinAProfile(t *testing.T) {
	const refs = `continueOnConflict: true
policyRefs:
- {kind: ConfigMap, namespace: $NS, name: base, tier: %d}
- {kind: ConfigMap, namespace: $NS, name: site, tier: %d}
`
	harness.BothModes(t, func(_ *testing.T, w *harness.World, c *harness.Cluster) {
		w.Source("base", harness.ConfigMap("shared", "base")+harness.ConfigMap("only-base", "x"))
		w.Source("site", harness.ConfigMap("shared", "site")+harness.ConfigMap("only-site", "x"))
		w.ClusterProfile("app", fmt.Sprintf(refs, 100, 50))
		c.WaitPresent("ConfigMap/only-base", "ConfigMap/only-site")
		c.WaitValue("shared", "site")

		shared := c.Record("ConfigMap/shared")
		w.ClusterProfile("app", fmt.Sprintf(refs, 10, 50))
		c.WaitValue("shared", "base")
		shared.ExpectNeverAbsent()
	})
}

func TestConflictStopsTheRestUnlessContinueOnConflictIsSet(t *testing.T) {
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		publishMirror(w, "release", "1.0.0")
		publishMirror(w, "later-release", "1.0.0")
		w.WaitReady(w.ClusterProfile("owner", asManifest(w, "owner", "object", "owner")+"helmCharts:\n"+mirrorEntry("release", "owner")))
		owned := c.Snapshot("ConfigMap/object", "ConfigMap/release", "Release/release")

		w.Source("rival", harness.ConfigMap("object", "rival")+harness.ConfigMap("later-object", "x"))
		rival := w.ClusterProfile("rival", harness.PolicyRefs("rival")+"helmCharts:\n"+mirrorEntry("release", "rival")+mirrorEntry("later-release", "x"))
		for _, feature := range []string{"Resources", "Helm"} {
			awaitFeature(t, c, rival, feature, func(f *pennantv1.FeatureReport) error { return w.Contains(f.Message, "$NS-owner") })
		}
		c.ExpectAbsent("ConfigMap/later-object", "ConfigMap/later-release")

		w.Hub.Patch(rival, "spec: {continueOnConflict: true}")
		c.WaitPresent("ConfigMap/later-object", "ConfigMap/later-release")
		w.WaitNotReady(rival, "$NS-owner")
		owned.ExpectUntouched()
	})
}

func TestWhatIsLeftBehindLosesItsMarksAndIsAdopted(t *testing.T) {
	t.Parallel()
	for name, letGo := range map[string]func(w *harness.World, c *harness.Cluster, profile string){
		"cluster unlabelled": func(w *harness.World, c *harness.Cluster, _ string) { w.Hub.Label(c.Ref, "wants", "") },
		"profile deleted":    func(w *harness.World, _ *harness.Cluster, profile string) { w.Hub.Delete(profile) },
	} {
		t.Run(name, func(t *testing.T) {
			harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
				content := asManifest(w, "app", "object", "x") + asRelease(w, "", "release", "x")
				profile := w.ClusterProfile("leaver", "clusterSelector: {matchLabels: {wants: $NS}}\nstopMatchingBehavior: LeavePolicies\n"+content)
				w.WaitReady(profile)
				fieldIs(t, c.API, "ConfigMap/object", ownerPath, w.Expand("$NS-leaver"))
				object, release := c.Record("ConfigMap/object"), c.Snapshot("ConfigMap/release", "Release/release")

				letGo(w, c, profile)
				c.WaitField("ConfigMap/object", ownerPath, "")
				for key := range c.Get("ConfigMap/object").GetAnnotations() {
					if strings.Contains(key, "/owner-") || strings.Contains(key, "/reference-") {
						t.Errorf("the annotation %s is left", key)
					}
				}
				fieldIs(t, c.API, "ConfigMap/object", ".data.value", "x")

				heir := w.ClusterProfile("heir", content)
				w.WaitReady(heir)
				fieldIs(t, c.API, "ConfigMap/object", ownerPath, w.Expand("$NS-heir"))
				object.ExpectNeverAbsent()
				release.ExpectUntouched()

				w.Hub.Delete(heir)
				c.WaitAbsent("ConfigMap/object", "ConfigMap/release")
			}, harness.Labelled("wants", "$NS"))
		})
	}
}
