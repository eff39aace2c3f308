package e2e_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/names"
)

// awaitSummary waits for a ClusterSummary to give these results, by feature or release.
func awaitSummary(t *testing.T, w *harness.World, ref string, want map[string]string) (summary *configv1.ClusterSummary) {
	t.Helper()
	w.Hub.WaitPresent(ref)
	w.Eventually(ref+" to give the results", func() error {
		summary = harness.Read[configv1.ClusterSummary](w.Hub, ref)
		got := map[string]string{}
		for _, feature := range summary.Status.FeatureSummaries {
			got[string(feature.FeatureID)] = string(feature.Status)
		}
		for _, release := range summary.Status.HelmReleaseSummaries {
			got[release.ReleaseName] = string(release.Status)
			if release.FailureMessage != "" {
				got[release.ReleaseName] += " and failing"
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			return errors.New(diff)
		}
		return nil
	})
	return summary
}

func TestClusterSummaryShowsAProfileOnACluster(t *testing.T) {
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		release := asRelease(w, "", "release", "x")
		profile := w.ClusterProfile("app", asManifest(w, "app", "object", "x")+release)
		ref := "ClusterSummary/$NS-app-sveltos-" + c.Key.Name
		summary := awaitSummary(t, w, ref, map[string]string{"Resources": "Provisioned", "Helm": "Provisioned", "release": "Managing"})
		fieldIs(t, w.Hub, ref, ".spec['clusterNamespace','clusterName','clusterType']", w.Name+" "+c.Key.Name+" Sveltos")
		fieldIs(t, w.Hub, ref, `.metadata.labels.projectsveltos\.io/cluster-profile-name`, w.Expand("$NS-app"))
		fieldIs(t, w.Hub, ref, ".status.helmReleaseSummaries[0].chartVersion", "1.0.0")
		fieldIs(t, w.Hub, ref, `.status.deployedGVKs[?(@.featureID=="Resources")].deployedGroupVersionKind[*]`, "ConfigMap.v1.")
		for _, feature := range summary.Status.FeatureSummaries {
			if len(feature.Hash) == 0 || feature.LastAppliedTime == nil {
				t.Errorf("feature %s lacks its hash or time: %+v", feature.FeatureID, feature)
			}
		}

		w.Profile("rival", harness.PolicyRefs("absent")+release)
		rival := awaitSummary(t, w, "ClusterSummary/p--rival-sveltos-"+c.Key.Name,
			map[string]string{"Resources": "FailedNonRetriable", "Helm": "FailedNonRetriable", "release": "Conflict"})
		w.Must(w.Contains(rival.Status.HelmReleaseSummaries[0].ConflictMessage, "$NS-app"))

		w.Hub.Delete(profile)
		w.Hub.WaitAbsent(ref)
	})
}

func TestFailureIsAKubernetesEventOnItsOwner(t *testing.T) {
	w := harness.New(t)
	c := w.Cluster("edge", harness.Pull)
	w.Source("refused", invalidService)
	w.ClusterProfile("wide", harness.PolicyRefs("refused"))
	w.Profile("narrow", harness.PolicyRefs("absent"))

	for _, want := range []struct{ namespace, owner, cause string }{{"default", w.Expand("$NS-wide"), "Sideways"}, {w.Name, "narrow", "$NS/absent"}} {
		w.Eventually("a warning about "+want.owner, func() error {
			var events corev1.EventList
			w.Must(w.Hub.Client.List(t.Context(), &events, client.InNamespace(want.namespace),
				client.MatchingFields{"involvedObject.name": want.owner, "type": corev1.EventTypeWarning}))
			var messages []string
			for _, event := range events.Items {
				messages = append(messages, event.Message)
			}
			return w.Contains(strings.Join(messages, "\n"), c.Key.String(), want.cause)
		})
	}
}

func TestFailedUpgradeIsReportedForItsOwnChartAndNeverAsReady(t *testing.T) {
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		for _, name := range []string{"first", "second", "third"} {
			publishMirror(w, name, "1.0.0")
		}
		deploy := func(others, second string) string {
			return w.ClusterProfile("app", "continueOnError: true\nhelmCharts:\n"+
				mirrorEntry("first", others)+mirrorEntry("second", second)+mirrorEntry("third", others))
		}
		profile := deploy("old", "old")
		succeeded := w.WaitReady(profile).ObservedGeneration
		history := w.Hub.Record(profile)

		deploy("new", "refuse")
		status := w.WaitNotReady(profile, "second", "Sideways")
		if status.Progress != "0/1" || len(status.Failures) != 1 || status.Failures[0].Cluster != c.Key.String() {
			t.Errorf("progress is %s, and the failures are %+v", status.Progress, status.Failures)
		}
		awaitSummary(t, w, "ClusterSummary/$NS-app-sveltos-"+c.Key.Name,
			map[string]string{"Helm": "Failed", "first": "Managing", "second": "Managing and failing", "third": "Managing"})
		c.WaitValue("third", "new")
		history.ExpectNever(`.status.conditions[?(@.type=="Ready")]['status','observedGeneration']`, fmt.Sprint("True ", succeeded+1))
	})
}

func TestOfflineClusterIsNotReadyAndShowsItsLastContact(t *testing.T) {
	w := harness.New(t)
	c := w.Cluster("edge", harness.Push, harness.Proxied)
	profile := w.ClusterProfile("app", asManifest(w, "app", "app", "x"))
	w.WaitReady(profile)

	c.CutOff()
	w.WaitReason(c.Ref, pennantv1.UnreachableReason, "last contact 2")
	if status := w.WaitNotReady(profile, c.Key.String(), "last contact 2"); status.Progress != "0/1" {
		t.Errorf("progress is %s", status.Progress)
	}

	c.Link.Restore()
	w.WaitReady(profile)
}

func TestPermanentFailureBacksOffAndLeavesStatusAtRest(t *testing.T) {
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		c.Apply(gadgetCRD)
		w.Source("app", gadget("big", 101))
		start := time.Now()
		profile := w.ClusterProfile("app", harness.PolicyRefs("app"))
		w.WaitNotReady(profile, "spec.size")
		awaitFeature(t, c, profile, "Resources", failedAtLeast(2))
		atRest := w.Hub.Snapshot(profile, "Secret/"+names.Assignment(c.Key.Name))

		awaitFeature(t, c, profile, "Resources", failedAtLeast(3))
		atRest.ExpectUntouched()
		// Pauses double from a second. A slow machine only makes this bound looser.
		attempts := gadgetApplies(t, w, c.API)
		if allowed := 2 + math.Log2(1+time.Since(start).Seconds()); float64(attempts) > allowed {
			t.Errorf("%d attempts were made in %s", attempts, time.Since(start))
		}
	})
}

func TestUpdatesThatNoTemplateReadsCauseNoWrites(t *testing.T) {
	w := harness.New(t)
	clusters := pushAndPull(w)
	w.Hub.Apply(gadgetCRD + gadget("input", 1))
	w.Source("app", gadgetCRD+strings.Replace(gadget("output", 0), "size: 0", `size: {{ (getResource "input").spec.size }}`, 1), names.TemplateAnnotation)
	profile := w.ClusterProfile("app", harness.PolicyRefs("app")+
		"templateResourceRefs: [{identifier: input, resource: {apiVersion: $NS.example.com/v1, kind: Gadget, name: input}}]\n")
	w.WaitProgress(profile, "2/2")
	var assignments []*harness.Recording
	var applies []int
	for _, c := range clusters {
		assignments = append(assignments, w.Hub.Record("Secret/"+names.Assignment(c.Key.Name)))
		applies = append(applies, gadgetApplies(t, w, c.API))
	}

	for i := range 300 {
		w.Hub.PatchStatus(gadgetRef("input"), fmt.Sprintf("status: {beat: %d}", i))
	}
	// The one update that matters comes last, so its effect shows that all were seen.
	w.Hub.Patch(gadgetRef("input"), "spec: {size: 2}")
	for i, c := range clusters {
		c.WaitField(gadgetRef("output"), ".spec.size", "2")
		if writes := len(assignments[i].States()) - 1; writes != 1 {
			t.Errorf("the Assignment of %s was written %d times, want once", c.Key, writes)
		}
		if more := gadgetApplies(t, w, c.API) - applies[i]; more > 1 {
			t.Errorf("the object in %s was applied %d times, want once", c.Key, more)
		}
	}
}
