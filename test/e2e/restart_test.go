package e2e_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/controllers"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/names"
)

func snapshotEach(clusters []*harness.Cluster, refs ...string) (snapshots []*harness.Snapshot) {
	for _, c := range clusters {
		snapshots = append(snapshots, c.Snapshot(refs...))
	}
	return snapshots
}

func stopAll(clusters []*harness.Cluster) {
	for _, c := range clusters {
		c.StopAgent()
	}
}

func startAll(clusters []*harness.Cluster) {
	for _, c := range clusters {
		c.StartAgent()
	}
}

// deployOneOfEach deploys what a restart is most likely to lose sight of: a
// prerequisite without a selector, a release with a templated name and an event's bundle.
func deployOneOfEach(w *harness.World, clusters ...*harness.Cluster) []*harness.Snapshot {
	for _, c := range clusters {
		c.Apply(request("a", ""))
	}
	publishMirror(w, "chart", "1.0.0")
	owners := []string{
		answerEach(w, "for", selectRequests, "x"),
		w.ClusterProfile("base", "clusterSelector: {}\n"+asManifest(w, "base", "base", "x")),
		w.ClusterProfile("app", detectDrift+`
dependsOn: [$NS-base]
helmCharts:
- repositoryURL: $CHARTS
  repositoryName: sandbox
  chartName: $NS-chart
  chartVersion: 1.0.0
  releaseName: 'in-{{ .Cluster.metadata.namespace }}'
  releaseNamespace: $NS`),
	}
	deployed := snapshotEach(clusters, "ConfigMap/for-a", "ConfigMap/base", "ConfigMap/in-$NS", "Release/in-$NS")
	for _, owner := range owners {
		w.WaitReady(owner)
	}
	return deployed
}

func TestNothingIsWrittenAtRestOrAfterARestart(t *testing.T) {
	w := harness.Exclusive(t)
	clusters := pushAndPull(w)
	deployed := deployOneOfEach(w, clusters...)
	w.Source("password", harness.ConfigMap("password", "{{ randAlphaNum 20 }}"), names.TemplateAnnotation)
	w.WaitProgress(w.ClusterProfile("password", harness.PolicyRefs("password")), "2/2")
	deployed = append(deployed, snapshotEach(clusters, "ConfigMap/password")...)

	// Correcting drift is the one sign of life that costs a known number of writes: the edit, its reversal, and the report that counts it.
	w.Source("canary", harness.ConfigMap("canary", "wanted"))
	w.WaitProgress(w.ClusterProfile("canary", detectDrift+harness.PolicyRefs("canary")), "2/2")
	for _, c := range clusters {
		c.Barrier()
	}
	deployed = append(deployed, w.Hub.Snapshot("ClusterProfile/$NS-app", "EventTrigger/$NS-for", "EventSource/$NS-for"))
	for _, c := range clusters {
		deployed = append(deployed, w.Hub.Snapshot(c.Ref, "Secret/"+names.Observation(c.Key.Name), eventReportRef(c, "for")))
	}

	for earlier, step := range []struct {
		name string
		act  func()
	}{
		{"at rest", func() {}},
		{"after the pull agent restarts", clusters[1].RestartAgent},
		{"after the hub restarts", w.RestartHub},
	} {
		before := []int{w.Hub.Writes(), clusters[0].Writes(), clusters[1].Writes()}
		step.act()
		for _, c := range clusters {
			c.Patch("ConfigMap/canary", "data: {value: drifted}")
			c.WaitValue("canary", "wanted")
			w.Hub.WaitField("AgentReport/"+c.Key.String(), ".status.driftCorrections", fmt.Sprint(earlier+1))
		}
		got := []int{w.Hub.Writes() - before[0], clusters[0].Writes() - before[1], clusters[1].Writes() - before[2]}
		if harness.Replicas() > 1 {
			// Replicas also write journals, which test/shards holds to silence at rest.
			got[0] = min(got[0], len(clusters))
		}
		if want := []int{len(clusters), 2, 2}; !slices.Equal(got, want) {
			t.Errorf("%s, the hub, push and pull clusters saw %v writes, not %v", step.name, got, want)
		}
	}
	// A write that came too late to be counted shows here.
	for _, c := range clusters {
		c.Barrier()
	}
	for _, snapshot := range deployed {
		snapshot.ExpectUntouched()
	}
}

func TestHubThatComputesOtherDigestsTouchesNothing(t *testing.T) {
	w := harness.Exclusive(t)
	clusters := pushAndPull(w)
	deployed := deployOneOfEach(w, clusters...)

	w.StopHub()
	for _, c := range clusters {
		ageAssignment(t, w, c)
	}
	clusters[1].WaitReport(func(report *pennantv1.AgentReportStatus) error {
		for _, bundle := range report.Bundles {
			if bundle.Revision != agedDigest || bundle.State != pennantv1.StateReady {
				return fmt.Errorf("%s is %s at revision %s", bundle.Name, bundle.State, bundle.Revision)
			}
		}
		return nil
	})
	w.StartHub()

	for n, c := range clusters {
		c.Barrier()
		w.WaitReady("ClusterProfile/$NS-app")
		deployed[n].ExpectUntouched()
	}
}

const agedDigest = "of-an-earlier-version"

// ageAssignment replaces the digests in a cluster's Assignment, as if another version of the hub had written it.
func ageAssignment(t *testing.T, w *harness.World, c *harness.Cluster) {
	t.Helper()
	stored := readAssignment(t, w, c)
	bundles := maps.Collect(stored.Entries().All())
	for _, bundle := range bundles {
		bundle.Revision = agedDigest
		for f := range bundle.Features {
			feature := &bundle.Features[f]
			feature.Revision = agedDigest
			for u := range feature.Units {
				feature.Units[u].Memo.Spec = agedDigest
			}
		}
	}
	root := harness.Read[corev1.Secret](w.Hub, "Secret/"+names.Assignment(c.Key.Name))
	var err error
	_, root.Data, err = assignment.Format().Prepare(t.Context(), stored.Header(), bundles, nil, nil)
	w.Must(err)
	w.Must(w.Hub.Client.Update(t.Context(), root))
}

type roundTripper func(*http.Request) (*http.Response, error)

func (r roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return r(request) }

// failReads makes reads of a collection fail while failures is above zero, and counts it down.
func failReads(config *rest.Config, collection string, failures *atomic.Int32) *rest.Config {
	config = rest.CopyConfig(config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(request *http.Request) (*http.Response, error) {
			if request.Method == http.MethodGet && path.Base(request.URL.Path) == collection && failures.Add(-1) >= 0 {
				return nil, errors.New("the read failed")
			}
			return next.RoundTrip(request)
		})
	})
	return config
}

func TestHubWhoseCachesFillLateRemovesNothing(t *testing.T) {
	w := harness.Exclusive(t)
	clusters := pushAndPull(w)
	deployed := deployOneOfEach(w, clusters...)

	for _, collection := range []string{"sveltosclusters", "clusterprofiles", "eventtriggers"} {
		w.StopHub()
		// A cache tries a watch first and then a list, so two failures make it wait.
		var failures atomic.Int32
		failures.Store(2)
		config := failReads(w.Hub.Server.Config, collection, &failures)
		ctx, cancel := context.WithCancel(t.Context())
		var hub sync.WaitGroup
		hub.Go(func() {
			if err := controllers.Run(ctx, config, controllers.Options{Logger: logr.Discard()}); ctx.Err() == nil {
				t.Errorf("the hub stopped: %v", err)
			}
		})
		stop := func() { cancel(); hub.Wait() }
		t.Cleanup(stop)

		for n, c := range clusters {
			c.Barrier()
			deployed[n].ExpectUntouched()
		}
		stop()
		if failures.Load() > 0 {
			t.Errorf("the reads of %s did not fail", collection)
		}
	}
}
