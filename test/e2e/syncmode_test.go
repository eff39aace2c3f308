package e2e_test

import (
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	"github.com/pennant-fleet/pennant/internal/harness"
)

func TestOneTimeIgnoresLaterChangesButStillWithdraws(t *testing.T) {
	w := harness.New(t)
	early := w.Cluster("early", harness.Push)
	spec := func(value string) string {
		return "syncMode: OneTime\n" + asManifest(w, "app", "object", value) + asRelease(w, "", "release", value)
	}
	w.WaitReady(w.ClusterProfile("app", spec("one")))
	deployed := early.Snapshot("ConfigMap/object", "ConfigMap/release", "Release/release")

	profile := w.ClusterProfile("app", spec("two"))
	late := w.Cluster("late", harness.Pull)
	w.WaitProgress(profile, "2/2")
	late.WaitValue("object", "two")
	late.WaitValue("release", "two")
	early.Barrier()
	deployed.ExpectUntouched()

	w.Hub.Delete(profile)
	for _, c := range []*harness.Cluster{early, late} {
		c.WaitAbsent("ConfigMap/object", "ConfigMap/release")
	}
}

func TestOneTimeRetriesUntilItSucceeds(t *testing.T) {
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		w.Source("app", gadget("first", 1))
		profile := w.ClusterProfile("app", "syncMode: OneTime\n"+harness.PolicyRefs("app"))
		w.WaitNotReady(profile, "Gadget")
		c.Apply(gadgetCRD)
		w.WaitReady(profile)
		fieldIs(t, c.API, gadgetRef("first"), ".spec.size", "1")
	})
}

// awaitDryRun waits for a ClusterReport to give these actions, by name of object or release.
func awaitDryRun(t *testing.T, w *harness.World, ref string, want map[string]string) {
	t.Helper()
	w.Hub.WaitPresent(ref)
	w.Eventually(ref+" to list the changes", func() error {
		status, got := harness.Read[configv1.ClusterReport](w.Hub, ref).Status, map[string]string{}
		for _, report := range status.ResourceReports {
			got[report.Resource.Name] = report.Action
		}
		for _, report := range status.ReleaseReports {
			got[report.ReleaseName] = report.Action
		}
		if diff := cmp.Diff(want, got); diff != "" {
			return errors.New(diff)
		}
		return nil
	})
}

func TestDryRunReportsEachChangeAndMakesNoneEvenOnDeletion(t *testing.T) {
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		for _, chart := range []string{"same-chart", "new-values", "new-version", "dropped-chart", "new-chart"} {
			publishMirror(w, chart, "1.0.0")
		}
		publishMirror(w, "new-version", "2.0.0")
		w.WaitReady(w.ClusterProfile("other", asManifest(w, "other", "taken", "x")))
		w.Source("before", harness.ConfigMap("same", "x")+harness.ConfigMap("edited", "x")+harness.ConfigMap("dropped", "x"))
		w.WaitReady(w.ClusterProfile("app", harness.PolicyRefs("before")+"helmCharts:\n"+
			mirrorEntry("same-chart", "x")+mirrorEntry("new-values", "x")+mirrorEntry("new-version", "x")+mirrorEntry("dropped-chart", "x")))
		deployed := c.Snapshot("ConfigMap/same", "ConfigMap/edited", "ConfigMap/dropped", "ConfigMap/taken",
			"Release/same-chart", "Release/new-values", "Release/new-version", "Release/dropped-chart")

		w.Source("added", harness.ConfigMap("taken", "z")+invalidService+harness.ConfigMap("new", "z"))
		w.Hub.Patch("ClusterProfile/$NS-app", "spec: {syncMode: DryRun}")
		report := "ClusterReport/$NS-app--sveltos--" + c.Key.Name
		w.Hub.WaitPresent(report)
		w.Source("before", harness.ConfigMap("same", "x")+harness.ConfigMap("edited", "z"))
		profile := w.ClusterProfile("app", "syncMode: DryRun\n"+harness.PolicyRefs("before", "added")+"helmCharts:\n"+
			mirrorEntry("same-chart", "x")+mirrorEntry("new-values", "z")+harness.HelmChart("new-version", "2.0.0")+mirrorEntry("new-chart", "z"))
		awaitDryRun(t, w, report, map[string]string{
			"same": "No Action", "edited": "Update", "dropped": "Delete", "new": "Create", "taken": "Conflict", "refused": "Error",
			"same-chart": "No Action", "new-values": "Update Values", "new-version": "Upgrade", "dropped-chart": "Delete", "new-chart": "Install",
		})

		w.Hub.Delete(profile)
		w.Hub.WaitAbsent(profile, report)
		c.Barrier()
		deployed.ExpectUntouched()
		c.ExpectAbsent("ConfigMap/new", "ConfigMap/new-chart", "Secret/sh.helm.release.v1.new-chart.v1")
	})
}

func TestDryRunCreatesNoNamespaceAndDeploysOnceItEnds(t *testing.T) {
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		w.Source("app", "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: $NS-new}}")
		profile := w.Profile("app", "syncMode: DryRun\n"+harness.PolicyRefs("app"))
		report := "ClusterReport/p--app--sveltos--" + c.Key.Name
		awaitDryRun(t, w, report, map[string]string{"settings": "Create"})
		c.ExpectAbsent("Namespace/$NS-new")

		w.Hub.Patch(profile, "spec: {syncMode: Continuous}")
		c.WaitPresent("ConfigMap/$NS-new/settings")
		w.Hub.WaitAbsent(report)
	})
}
