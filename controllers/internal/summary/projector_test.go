package summary_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/config/crd"
	"github.com/pennant-fleet/pennant/controllers/internal/summary"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/sandbox/sandboxtest"
	"github.com/pennant-fleet/pennant/internal/sandbox/servers"
	"github.com/pennant-fleet/pennant/internal/scheme"
)

type hub struct {
	client.Client
	server *servers.Cluster
}

func TestProjector(t *testing.T) {
	log.SetLogger(logr.Discard())
	h := &hub{server: sandboxtest.Cluster(t)}
	must(t, h.server.Apply(t.Context(), crd.Manifest()))
	var err error
	h.Client, err = client.New(h.server.Config, client.Options{Scheme: scheme.New()})
	must(t, err)

	for name, test := range map[string]func(*testing.T, *hub){
		"a summary reads as Sveltos's do":                   testContent,
		"a new pair takes one write, an unchanged one none": testWrites,
		"only a new pair waits for its result":              testPatience,
		"an edit by somebody else is undone":                testEdits,
		"pairs that would share a name each get a summary":  testCollisions,
		"summaries follow the pairs, whatever fails beside": testMembership,
		"a dry run is reported even without summaries":      testDryRun,
		"auto stops above its limit and resumes below it":   testAutoLimit,
	} {
		t.Run(name, func(t *testing.T) { test(t, h) })
		for _, kind := range []client.Object{&configv1.ClusterSummary{}, &configv1.ClusterReport{}} {
			must(t, h.DeleteAllOf(t.Context(), kind, client.InNamespace("default")))
		}
	}
}

func (h *hub) start(t *testing.T, options summary.Options) (projector *summary.Projector, stop func()) {
	t.Helper()
	mgr, err := manager.New(h.server.Config, manager.Options{Scheme: scheme.New(), Metrics: server.Options{BindAddress: "0"}})
	must(t, err)
	options.Delay = 200 * time.Millisecond
	projector, err = summary.New(mgr, options)
	must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- mgr.Start(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		must(t, <-done)
	})
	t.Cleanup(stop)
	mgr.GetCache().WaitForCacheSync(ctx)
	return projector, stop
}

// clusterProfile returns a profile as the API server would store it.
func (h *hub) clusterProfile(t *testing.T, name string, mode libv1.SyncMode) *configv1.ClusterProfile {
	t.Helper()
	profile := &configv1.ClusterProfile{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"team": "web"}}}
	profile.Spec.SyncMode = mode
	profile.Spec.PolicyRefs = []libv1.PolicyRef{{Kind: libv1.ConfigMapKind, Name: "web"}}
	must(t, h.Create(t.Context(), profile, client.DryRunAll))
	return profile
}

func set(projector *summary.Projector, profile client.Object, pairs []summary.Pair) {
	projector.Set(profile, len(pairs), func() []summary.Pair { return pairs })
}

func pairs(state pennantv1.State, clusters ...string) []summary.Pair {
	var all []summary.Pair
	for _, cluster := range clusters {
		all = append(all, summary.Pair{
			Cluster:  types.NamespacedName{Namespace: "default", Name: cluster},
			Features: []pennantv1.FeatureReport{{Name: "Resources", State: state, LastAppliedTime: new(metav1.Unix(1e9, 5))}},
		})
	}
	return all
}

// awaitSummaries waits until the summaries with a status are exactly these, as "owner/cluster".
func (h *hub) awaitSummaries(t *testing.T, want ...string) []configv1.ClusterSummary {
	t.Helper()
	var list configv1.ClusterSummaryList
	slices.Sort(want)
	sandboxtest.Eventually(t, "the summaries", func() error {
		must(t, h.List(t.Context(), &list))
		var got []string
		for _, item := range list.Items {
			if len(item.Status.FeatureSummaries) == 0 {
				return errors.New(item.Name + " has no status")
			}
			got = append(got, item.OwnerReferences[0].Name+"/"+item.Spec.ClusterName)
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			return fmt.Errorf("got %v, want %v", got, want)
		}
		return nil
	})
	return list.Items
}

func testContent(t *testing.T, h *hub) {
	projector, _ := h.start(t, summary.Options{})
	profile := h.clusterProfile(t, "web", libv1.SyncModeContinuous)
	pair := pairs(pennantv1.StateReady, "prod")
	pair[0].Dependencies, pair[0].Paused = "all ready", true
	pair[0].Features = []pennantv1.FeatureReport{
		{Name: "Resources", Revision: "r1", State: pennantv1.StateReady, Message: "kept a CRD", Kinds: []string{"Service.v1."}},
		{Name: "Helm", State: pennantv1.StateStalled, Message: "db is taken", Failures: 2, Releases: []pennantv1.ReleaseReport{
			{Namespace: "web", Name: "web", ChartVersion: "1.0.0", State: pennantv1.StateFailed, Message: "timed out"},
			{Namespace: "web", Name: "db", State: pennantv1.StateStalled, Conflict: true, Message: "owned by data"},
		}},
	}
	set(projector, profile, pair)

	got := h.awaitSummaries(t, "web/prod")[0]
	want := configv1.ClusterSummary{
		ObjectMeta: metav1.ObjectMeta{Name: "web-sveltos-prod", Labels: map[string]string{
			"team": "web", "projectsveltos.io/cluster-profile-name": "web",
			"projectsveltos.io/cluster-name": "prod", "projectsveltos.io/cluster-type": "Sveltos",
		}},
		Spec: configv1.ClusterSummarySpec{ClusterNamespace: "default", ClusterName: "prod", ClusterType: "Sveltos", ClusterProfileSpec: profile.Spec},
		Status: configv1.ClusterSummaryStatus{
			Dependencies: "all ready", ReconciliationSuspended: true, SuspensionReason: "the cluster is paused",
			FeatureSummaries: []configv1.FeatureSummary{
				{FeatureID: "Resources", Hash: []byte("r1"), Status: "Provisioned"},
				{FeatureID: "Helm", Status: "FailedNonRetriable", FailureMessage: "db is taken", ConsecutiveFailures: 2},
			},
			DeployedGVKs: []configv1.FeatureKinds{{FeatureID: "Resources", DeployedGroupVersionKind: []string{"Service.v1."}}},
			HelmReleaseSummaries: []configv1.HelmReleaseSummary{
				{ReleaseNamespace: "web", ReleaseName: "web", ChartVersion: "1.0.0", Status: "Managing", FailureMessage: "timed out"},
				{ReleaseNamespace: "web", ReleaseName: "db", Status: "Conflict", ConflictMessage: "owned by data"},
			},
		},
	}
	got.TypeMeta, got.ObjectMeta = metav1.TypeMeta{}, metav1.ObjectMeta{Name: got.Name, Labels: got.Labels}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("summary (-want +got):\n%s", diff)
	}
}

func testWrites(t *testing.T, h *hub) {
	writes := func() int {
		count, err := h.server.Writes(t.Context())
		must(t, err)
		return count
	}
	web, last := h.clusterProfile(t, "web", ""), h.clusterProfile(t, "last", "")
	before := writes()
	projector, stop := h.start(t, summary.Options{})
	set(projector, web, append(pairs(pennantv1.StateReady, "a"), pairs(pennantv1.StateProgressing, "b")...))
	h.awaitSummaries(t, "web/a")
	set(projector, web, pairs(pennantv1.StateReady, "a", "b"))
	h.awaitSummaries(t, "web/a", "web/b")
	stop()

	// There is one worker, so web has had its turn by the time that last has.
	projector, stop = h.start(t, summary.Options{})
	set(projector, web, pairs(pennantv1.StateReady, "b", "a"))
	set(projector, last, pairs(pennantv1.StateReady, "a"))
	h.awaitSummaries(t, "web/a", "web/b", "last/a")
	stop()
	if got := writes() - before; got != 3 {
		t.Errorf("three pairs and a restart took %d writes, want 3", got)
	}
}

func testPatience(t *testing.T, h *hub) {
	projector, _ := h.start(t, summary.Options{Patience: time.Hour})
	web := h.clusterProfile(t, "web", "")
	set(projector, web, slices.Concat(pairs(pennantv1.StateReady, "a"), pairs(pennantv1.StateWaiting, "b"), pairs(pennantv1.StateProgressing, "c")))
	h.awaitSummaries(t, "web/a", "web/b")

	set(projector, web, pairs(pennantv1.StateProgressing, "a", "c"))
	sandboxtest.Eventually(t, "the old success goes", func() error {
		if status := h.awaitSummaries(t, "web/a")[0].Status.FeatureSummaries[0].Status; status != libv1.FeatureStatusProvisioning {
			return fmt.Errorf("it is %s", status)
		}
		return nil
	})

	rollout, last := h.clusterProfile(t, "rollout", ""), h.clusterProfile(t, "last", "")
	set(projector, rollout, slices.Concat(pairs(pennantv1.StateReady, "a"), pairs(pennantv1.StateFailed, "b"),
		pairs(pennantv1.StateProgressing, strings.Fields("c d e f g h i j k l")...)))
	set(projector, last, pairs(pennantv1.StateReady, "a"))
	h.awaitSummaries(t, "web/a", "rollout/b", "last/a")
	set(projector, rollout, append(pairs(pennantv1.StateReady, "a"), pairs(pennantv1.StateProgressing, "c")...))
	h.awaitSummaries(t, "web/a", "rollout/a", "last/a")

	set(projector, h.clusterProfile(t, "joining", ""), append(pairs(pennantv1.StateReady, "a"),
		pairs(pennantv1.StateWaiting, strings.Fields("c d e f g h i j k l")...)...))
	set(projector, last, pairs(pennantv1.StateReady, "a", "b"))
	h.awaitSummaries(t, "web/a", "rollout/a", "joining/a", "last/a", "last/b")
}

func testEdits(t *testing.T, h *hub) {
	projector, _ := h.start(t, summary.Options{})
	web := h.clusterProfile(t, "web", "")
	set(projector, web, pairs(pennantv1.StateReady, "a"))
	edited := &h.awaitSummaries(t, "web/a")[0]
	web.Labels["stage"] = "live"
	set(projector, web, pairs(pennantv1.StateReady, "a"))
	sandboxtest.Eventually(t, "the hub changes only metadata", func() error {
		if edited = &h.awaitSummaries(t, "web/a")[0]; edited.Labels["stage"] != "live" {
			return fmt.Errorf("its labels are %v", edited.Labels)
		}
		return nil
	})
	edited.Annotations["note"], edited.Status.FailureMessage = "kept", "forged"
	must(t, h.Update(t.Context(), edited))
	sandboxtest.Eventually(t, "the edit is undone", func() error {
		set(projector, web, pairs(pennantv1.StateReady, "a"))
		if got := h.awaitSummaries(t, "web/a")[0]; got.Status.FailureMessage != "" || got.Annotations["note"] != "kept" {
			return fmt.Errorf("it is %+v", got)
		}
		return nil
	})
}

func testCollisions(t *testing.T, h *hub) {
	projector, _ := h.start(t, summary.Options{})
	long := strings.Repeat("x", 240)
	namespaced := &configv1.Profile{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "a"}}
	must(t, h.Create(t.Context(), namespaced, client.DryRunAll))
	set(projector, namespaced, pairs(pennantv1.StateReady, "c"))
	want := []string{"a/c"}
	for profile, cluster := range map[string]string{"a-sveltos-b": "c", "a": "b-sveltos-c", "p--a": "c", long + "1": long, long + "2": long} {
		set(projector, h.clusterProfile(t, profile, ""), pairs(pennantv1.StateReady, cluster))
		want = append(want, profile+"/"+cluster)
	}
	h.awaitSummaries(t, want...)

	must(t, projector.Delete(t.Context(), namespaced))
	h.awaitSummaries(t, slices.DeleteFunc(want, func(pair string) bool { return pair == "a/c" })...)
}

func testMembership(t *testing.T, h *hub) {
	projector, _ := h.start(t, summary.Options{Patience: 500 * time.Millisecond})
	web, other := h.clusterProfile(t, "web", ""), h.clusterProfile(t, "other", "")
	other.Labels["projectsveltos.io/cluster-profile-name"] = "web"
	set(projector, other, pairs(pennantv1.StateReady, "a"))
	hopeless := summary.Pair{Cluster: types.NamespacedName{Namespace: "absent", Name: "a"}}
	set(projector, web, append(pairs(pennantv1.StateProgressing, "a", "b"), hopeless))
	h.awaitSummaries(t, "other/a", "web/a", "web/b")

	web.Spec.Tier = new(int32(7))
	web.Annotations = map[string]string{names.PausedAnnotation: "true"}
	set(projector, web, pairs(pennantv1.StateReady, "b", "c"))
	stored := &configv1.ClusterSummary{}
	sandboxtest.Eventually(t, "the summary follows its profile", func() error {
		must(t, h.Get(t.Context(), client.ObjectKey{Namespace: "default", Name: "web-sveltos-b"}, stored))
		if stored.Spec.ClusterProfileSpec.GetTier() != 7 || stored.Status.SuspensionReason != "the profile is paused" {
			return fmt.Errorf("it is %+v", stored)
		}
		return nil
	})
	h.awaitSummaries(t, "other/a", "web/b", "web/c")
	must(t, h.Delete(t.Context(), stored))
	h.awaitSummaries(t, "other/a", "web/b", "web/c")

	set(projector, web, pairs(pennantv1.StateReady, "b", "c", "d"))
	must(t, projector.Delete(t.Context(), web))
	set(projector, other, pairs(pennantv1.StateReady, "a", "z"))
	h.awaitSummaries(t, "other/a", "other/z")
}

func testDryRun(t *testing.T, h *hub) {
	projector, _ := h.start(t, summary.Options{Mode: summary.ModeOff})
	profile := h.clusterProfile(t, "web", libv1.SyncModeDryRun)
	pair := pairs(pennantv1.StateReady, "prod")
	pair[0].Features = []pennantv1.FeatureReport{
		{Name: "Resources", ChangeCount: 4, Changes: []pennantv1.Change{{Action: "Create", APIVersion: "apps/v1", Kind: "Deployment", Namespace: "web", Name: "web"}}},
		{Name: "Kustomize", ChangeCount: 1, Changes: []pennantv1.Change{{Action: "Delete", APIVersion: "v1", Kind: "Namespace", Name: "old"}}},
		{Name: "Helm", ChangeCount: 1, Changes: []pennantv1.Change{{Action: "Update Values", Namespace: "web", Name: "db", ChartVersion: "2.0.0"}}},
	}
	set(projector, profile, pair)

	want := configv1.ClusterReportStatus{
		ResourceReports:          []configv1.ResourceReport{{Action: "Create", Resource: configv1.Resource{Group: "apps", Version: "v1", Kind: "Deployment", Namespace: "web", Name: "web"}}},
		KustomizeResourceReports: []configv1.ResourceReport{{Action: "Delete", Resource: configv1.Resource{Version: "v1", Kind: "Namespace", Name: "old"}}},
		ReleaseReports:           []configv1.ReleaseReport{{Action: "Update Values", ReleaseNamespace: "web", ReleaseName: "db", ChartVersion: "2.0.0"}},
		Omitted:                  3,
	}
	key := client.ObjectKey{Namespace: "default", Name: "web--sveltos--prod"}
	sandboxtest.Eventually(t, "the report", func() error {
		var report configv1.ClusterReport
		must(t, client.IgnoreNotFound(h.Get(t.Context(), key, &report)))
		if diff := cmp.Diff(want, report.Status); diff != "" {
			return errors.New(diff)
		}
		return nil
	})
	h.awaitSummaries(t)

	profile.Spec.SyncMode = libv1.SyncModeContinuous
	set(projector, profile, pair)
	sandboxtest.Eventually(t, "the report goes with the dry run", func() error {
		err := h.Get(t.Context(), key, &configv1.ClusterReport{})
		if err == nil {
			return errors.New("it is still there")
		}
		return client.IgnoreNotFound(err)
	})
}

func testAutoLimit(t *testing.T, h *hub) {
	projector, _ := h.start(t, summary.Options{AutoLimit: 3})
	web, big := h.clusterProfile(t, "web", ""), h.clusterProfile(t, "big", "")
	set(projector, web, pairs(pennantv1.StateReady, "a"))
	set(projector, big, pairs(pennantv1.StateReady, "a", "b"))
	h.awaitSummaries(t, "web/a", "big/a", "big/b")
	set(projector, big, pairs(pennantv1.StateReady, "a", "b", "c"))
	h.awaitSummaries(t)
	must(t, projector.Delete(t.Context(), big))
	h.awaitSummaries(t, "web/a")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
