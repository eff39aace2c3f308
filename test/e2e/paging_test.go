package e2e_test

import (
	"context"
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/paging"
)

// readAssignment returns what the hub has stored for a cluster.
func readAssignment(t *testing.T, w *harness.World, c *harness.Cluster) *assignment.Assignment {
	t.Helper()
	root := harness.Read[corev1.Secret](w.Hub, "Secret/"+names.Assignment(c.Key.Name))
	document, err := assignment.Format().Open(t.Context(), root.Data, nil, func(_ context.Context, name string) ([]byte, error) {
		return harness.Read[corev1.Secret](w.Hub, "Secret/"+names.ChunkNamespace(names.SystemNamespace)+"/"+name).Data[paging.DataKey], nil
	})
	w.Must(err)
	return document
}

func TestPackedResultsServeTheHubAndReaders(t *testing.T) {
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		var profiles []string
		for n := range 21 {
			name := fmt.Sprintf("app%02d", n)
			profiles = append(profiles, w.Profile(name, asManifest(w, name, name, "one")))
		}
		for _, profile := range profiles {
			w.WaitReady(profile)
		}
		w.Source("app00", harness.ConfigMap("Not_A_Name", "two"))
		w.WaitNotReady(profiles[0], "Not_A_Name")
		if report := c.Report(); report.Packed == "" || len(report.Bundles) != 1 || report.Ready != 20 {
			t.Errorf("beside %d packed bytes the report lists %+v", len(report.Packed), report.Bundles)
		}
		reader := " --kubeconfig " + readerOf(t, w, "sveltosclusters, agentreports, profiles")
		waitPrinted(t, w, "status "+c.Key.String()+reader, "Profile $NS/app20 Ready", "Not_A_Name")
		waitExplained(t, w, c.Key.String()+" app20"+reader, "Profile $NS/app20: Ready")

		w.Hub.Delete(profiles[0])
		w.Hub.WaitAbsent(profiles[0])
		c.WaitReport(func(report *pennantv1.AgentReportStatus) error {
			if report.Packed != "" || len(report.Bundles) != 20 {
				return fmt.Errorf("it lists %d bundles beside %d packed bytes", len(report.Bundles), len(report.Packed))
			}
			return nil
		})
	})
}

func TestUnreadablePackedResultsFailOnlyTheirCluster(t *testing.T) {
	w := harness.New(t)
	c := w.Cluster("edge", harness.Pull)
	w.Cluster("other", harness.Push)
	profile := w.ClusterProfile("app", asManifest(w, "app", "settings", "one"))
	w.WaitReady(profile)

	c.StopAgent()
	w.Hub.PatchStatus("AgentReport/"+c.Key.String(), "status: {packed: damaged}")
	w.WaitNotReady(profile, "1 of 2 clusters failed", "its report cannot be read: status.packed")
	// This is what a CRD without the field would leave.
	w.Hub.PatchStatus("AgentReport/"+c.Key.String(), "status: {packed: null, bundles: null}")
	w.WaitNotReady(profile, "1 of 2 clusters failed", "its report holds 0 of 1 results: upgrade")
	c.StartAgent()
	w.WaitReady(profile)
}

func TestMatchesBeyondWhatOneObjectHoldsAreServedAndReported(t *testing.T) {
	const matches = 1500
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		// The script invents the matches and few of them deploy anything, which spares the API server.
		setMatches := func(count int) { c.Apply(request("count", fmt.Sprintf("count: '%d'", count))) }
		setMatches(matches)
		w.EventSource("many", selectRequests+`
collectResources: true
aggregatedSelection: |
  function evaluate()
    local invented = {}
    for n = 1, tonumber(getLabel(resources[1], "count")) do
      invented[n] = {apiVersion = "v1", kind = "Secret", metadata = {name = tostring(n)}, padding = string.rep("x", 300)}
    end
    return {resources = invented}
  end`)
		w.Source("few", "{{ if eq (mod .MatchingResource.Name 500) 1 }}\n"+harness.ConfigMap("for-{{ .MatchingResource.Name }}", "x")+"{{ end }}",
			names.InstantiateAnnotation)
		trigger := w.EventTrigger("many", "eventSourceName: $NS-many\noneForEvent: true\n"+harness.PolicyRefs("few"))
		awaitReady := func(count int32) *pennantv1.AgentReportStatus {
			t.Helper()
			return c.WaitReport(func(report *pennantv1.AgentReportStatus) error {
				if report.Total != count || report.Ready != count {
					return fmt.Errorf("%d of %d bundles are ready", report.Ready, report.Total)
				}
				return nil
			})
		}

		if report := awaitReady(matches); len(report.Pages) == 0 {
			t.Error("the report has no pages")
		}
		w.WaitReady(trigger)
		awaitAnswers(t, w, c, "for", "1", "1001", "501")
		if !readAssignment(t, w, c).Entries().Paged() {
			t.Error("the Assignment has no pages")
		}
		if w.Hub.Field("Secret/"+names.ObservationPage(c.Key.Name, 0), ".data") == "" {
			t.Error("the observation has no pages")
		}
		w.Hub.WaitField(eventReportRef(c, "many"), ".status.matchCount", fmt.Sprint(matches))
		if listed := len(harness.Read[libv1.EventReport](w.Hub, eventReportRef(c, "many")).Spec.MatchingResources); listed != 1000 {
			t.Errorf("the EventReport lists %d matches", listed)
		}

		first := c.Snapshot("ConfigMap/for-1")
		setMatches(matches + 1)
		awaitAnswers(t, w, c, "for", "1", "1001", "1501", "501")
		setMatches(1)
		awaitAnswers(t, w, c, "for", "1")
		if report := awaitReady(1); len(report.Pages) > 0 {
			t.Error("a report on one bundle has pages")
		}
		first.ExpectUntouched()
	})
}
