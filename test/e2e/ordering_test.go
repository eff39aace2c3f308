package e2e_test

import (
	"fmt"
	"strings"
	"testing"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/names"
)

func TestPrerequisitesFollowTheirDependentAndComeFirst(t *testing.T) {
	harness.BothModes(t, func(_ *testing.T, w *harness.World, c *harness.Cluster) {
		const selectsNothing = "clusterSelector: {}\n"
		w.Source("base", invalidService)
		base := w.ClusterProfile("base", selectsNothing+harness.PolicyRefs("base"))
		w.ClusterProfile("middle", selectsNothing+"dependsOn: [$NS-base]\n"+asManifest(w, "middle", "middle", "x"))
		w.WaitReason(base, pennantv1.NoClustersReason)

		app := w.ClusterProfile("app", "dependsOn: [$NS-middle]\n"+asManifest(w, "app", "app", "x"))
		w.WaitNotReady(base, "Sideways")
		w.WaitNotReady(app, "$NS-middle")
		c.ExpectAbsent("ConfigMap/middle", "ConfigMap/app")

		w.Source("base", harness.ConfigMap("base", "x"))
		w.WaitReady(app)
		c.WaitPresent("ConfigMap/base", "ConfigMap/middle", "ConfigMap/app")

		w.Hub.Delete(app)
		c.WaitAbsent("ConfigMap/base")
		c.ExpectAbsent("ConfigMap/middle", "ConfigMap/app")
		w.WaitReason(base, pennantv1.NoClustersReason)
	})
}

func TestDependentWaitsForAProfileThatDoesNotExistYet(t *testing.T) {
	harness.BothModes(t, func(_ *testing.T, w *harness.World, c *harness.Cluster) {
		app := w.ClusterProfile("app", "dependsOn: [$NS-late]\n"+asManifest(w, "app", "app", "x"))
		w.WaitNotReady(app, "$NS-late")
		c.ExpectAbsent("ConfigMap/app")
		w.ClusterProfile("late", asManifest(w, "late", "late", "x"))
		w.WaitReady(app)
	})
}

func TestFailureStopsTheRestUnlessContinueOnErrorIsSet(t *testing.T) {
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		w.Source("first", harness.ConfigMap("before", "x")+invalidService+harness.ConfigMap("same-source", "x"))
		w.Source("second", harness.ConfigMap("next-source", "x"))
		publishMirror(w, "failing", "1.0.0")
		publishMirror(w, "next-chart", "1.0.0")
		profile := w.ClusterProfile("app", harness.PolicyRefs("first", "second")+
			"helmCharts:\n"+mirrorEntry("failing", "refuse")+mirrorEntry("next-chart", "x"))
		rest := []string{"ConfigMap/same-source", "ConfigMap/next-source", "ConfigMap/next-chart"}
		awaitFeature(t, c, profile, "Resources", failedAtLeast(1))
		awaitFeature(t, c, profile, "Helm", failedAtLeast(1))
		c.WaitPresent("ConfigMap/before")
		c.ExpectAbsent(rest...)

		w.Hub.Patch(profile, "spec: {continueOnError: true}")
		c.WaitPresent(rest...)
		w.WaitNotReady(profile, "Sideways")
	})
}

func TestMaxConsecutiveFailuresStopsRetriesUntilAnInputChanges(t *testing.T) {
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		c.Apply(gadgetCRD)
		w.Source("app", gadget("big", 101))
		profile := w.ClusterProfile("app", "maxConsecutiveFailures: 2\n"+harness.PolicyRefs("app"))
		w.WaitStatus(profile, func(s *harness.Status) error {
			return w.Contains(s.Condition(pennantv1.StalledCondition).Message, "spec.size")
		})
		attempts := gadgetApplies(t, w, c.API)
		c.Barrier()
		if feature := awaitFeature(t, c, profile, "Resources", failedAtLeast(2)); feature.Failures != 2 || feature.State != pennantv1.StateStalled {
			t.Errorf("the feature is %s after %d failures", feature.State, feature.Failures)
		}
		if more := gadgetApplies(t, w, c.API) - attempts; more > 0 {
			t.Errorf("%d more attempts followed", more)
		}

		w.Source("app", gadget("big", 100))
		w.WaitReady(profile)
	})
}

func TestLocalObjectsComeFirstAndOnceForEachCluster(t *testing.T) {
	w := harness.New(t)
	clusters := pushAndPull(w)
	perCluster := harness.ConfigMap("for-{{ .Cluster.metadata.name }}", "x")
	w.Source("local", strings.ReplaceAll(perCluster, "$NS", "$NS-late"), names.TemplateAnnotation)
	w.Source("remote", harness.ConfigMap("on-target", "x"))
	profile := w.ClusterProfile("app", `policyRefs:
- {kind: ConfigMap, namespace: $NS, name: remote}
- {kind: ConfigMap, namespace: $NS, name: local, deploymentType: Local, skipNamespaceCreation: true}
`)
	w.WaitNotReady(profile, "$NS-late")
	for _, c := range clusters {
		awaitFeature(t, c, profile, "Resources", func(f *pennantv1.FeatureReport) error { return w.Contains(f.Message, "Local") })
		c.ExpectAbsent("ConfigMap/on-target")
	}

	w.Hub.Namespace("$NS-late")
	w.WaitProgress(profile, "2/2")
	w.Hub.ExpectAbsent("ConfigMap/on-target")
	for _, c := range clusters {
		c.WaitPresent("ConfigMap/on-target")
		c.ExpectAbsent("ConfigMap/$NS-late/for-" + c.Key.Name)
	}

	stays := w.Hub.Snapshot("ConfigMap/$NS-late/for-push")
	w.Hub.WaitPresent("ConfigMap/$NS-late/for-pull")
	w.Hub.Label(clusters[1].Ref, "world", "")
	w.Hub.WaitAbsent("ConfigMap/$NS-late/for-pull")
	stays.ExpectUntouched()
}

func TestProfileIsConfinedToItsNamespace(t *testing.T) {
	w := harness.New(t)
	c := w.Cluster("inside", harness.Push)
	outsider := w.Cluster("outside", harness.Pull, harness.InNamespace("$NS-other"))
	local := func(name, content string) string {
		w.Source(name, content)
		return w.Profile(name, fmt.Sprintf("policyRefs: [{kind: ConfigMap, name: %s, deploymentType: Local}]", name))
	}

	w.Source("remote", harness.ConfigMap("on-target", "own"))
	w.Hub.Apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: remote, namespace: $NS-other}, data: {a: ''}}")
	remote := w.Profile("remote", "policyRefs: [{kind: ConfigMap, namespace: $NS-other, name: remote}]")
	own := local("own", harness.ConfigMap("on-hub", "x"))
	foreign := local("foreign", strings.ReplaceAll(harness.ConfigMap("stray", "x"), "$NS", "$NS-other"))
	clusterWide := local("cluster-wide", "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: $NS-stray}}")

	w.WaitProgress(remote, "1/1")
	c.WaitValue("on-target", "own")
	outsider.ExpectAbsent("ConfigMap/on-target")
	w.WaitReady(own)
	w.Hub.WaitPresent("ConfigMap/on-hub")
	w.WaitNotReady(foreign, "$NS-other/stray")
	w.WaitNotReady(clusterWide, "$NS-stray")
	w.Hub.ExpectAbsent("ConfigMap/$NS-other/stray", "ClusterRole/$NS-stray")
}

func TestPausedProfileHoldsEditsAndItsOwnDeletion(t *testing.T) {
	harness.BothModes(t, func(_ *testing.T, w *harness.World, c *harness.Cluster) {
		profile := w.ClusterProfile("app", asManifest(w, "app", "settings", "one"))
		pause := func() *harness.Snapshot {
			w.WaitReady(profile)
			w.Hub.Annotate(profile, names.PausedAnnotation, "true")
			w.Hub.WaitField("ClusterSummary/$NS-app-sveltos-"+c.Key.Name, ".status.reconciliationSuspended", "true")
			return c.Snapshot("ConfigMap/settings")
		}

		held := pause()
		w.Source("app", harness.ConfigMap("settings", "two"))
		w.WaitReason(profile, pennantv1.PausedReason)
		c.Barrier()
		held.ExpectUntouched()
		w.Hub.Annotate(profile, names.PausedAnnotation, "")
		c.WaitValue("settings", "two")

		held = pause()
		w.Hub.Delete(profile)
		c.Barrier()
		held.ExpectUntouched()
		w.Hub.Annotate(profile, names.PausedAnnotation, "")
		w.Hub.WaitAbsent(profile)
		c.ExpectAbsent("ConfigMap/settings")
	})
}
