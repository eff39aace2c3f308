package fleetview

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/rollout"
)

// trio is a profile that is ready on the clusters a, b and c. The lists in its status are capped at one.
type trio struct {
	profile  *configv1.ClusterProfile
	clusters map[string]*libv1.SveltosCluster
	reports  map[string]*pennantv1.AgentReport
	hidden   bool
}

func refsTo(names ...string) (refs []corev1.ObjectReference) {
	for _, name := range names {
		refs = append(refs, corev1.ObjectReference{Namespace: "fleet", Name: name})
	}
	return refs
}

func newTrio() *trio {
	f := &trio{profile: &configv1.ClusterProfile{}, clusters: map[string]*libv1.SveltosCluster{}, reports: map[string]*pennantv1.AgentReport{}}
	f.profile.Name, f.profile.Spec.ClusterSelector.MatchLabels = "app", map[string]string{"env": "prod"}
	f.profile.Status.RolloutStatus = libv1.RolloutStatus{
		ObservedAnnotations: rollout.AnnotationsDigest(f.profile), MatchedClusters: 3, ReadyClusters: 3, MatchingClusters: refsTo("a"),
		Conditions: []metav1.Condition{{Type: pennantv1.ReadyCondition, Status: metav1.ConditionTrue}},
	}
	f.profile.Status.UpdatedClusters.Clusters = refsTo("a")
	for _, name := range []string{"a", "b", "c"} {
		object := metav1.ObjectMeta{Namespace: "fleet", Name: name, Labels: map[string]string{"env": "prod"}}
		f.clusters[name] = &libv1.SveltosCluster{ObjectMeta: object, Status: libv1.SveltosClusterStatus{Ready: true, ConnectionStatus: libv1.ConnectionHealthy}}
		f.reports[name] = &pennantv1.AgentReport{ObjectMeta: object, Status: pennantv1.AgentReportStatus{
			AgentVersion: "v1", Bundles: []pennantv1.BundleReport{{Key: "ClusterProfile//app@fleet/" + name, State: pennantv1.StateReady}},
		}}
	}
	return f
}

// behind has the hub count so many clusters as not ready, of which it names one.
func (f *trio) behind(count int32, named string) {
	f.profile.Status.ReadyClusters -= count
	f.profile.Status.UpdatingClusters.Clusters = refsTo(named)
}

func (f *trio) grid() *Grid {
	v := &View{}
	for _, k := range liveKinds() {
		v.tables = append(v.tables, newTable(k))
	}
	put := func(kindName string, o client.Object) { v.table(kindName).put(o) }
	if !f.hidden {
		put(configv1.ClusterProfileKind, f.profile)
	}
	for name := range f.clusters {
		put(libv1.SveltosClusterKind, f.clusters[name])
		put(pennantv1.AgentReportKind, f.reports[name])
	}
	return newGrid(v, v.catalog())
}

func TestACellIsReadyOnlyIfTheHubCountsItSo(t *testing.T) {
	for reason, c := range map[string]struct {
		change func(*trio)
		want   string
	}{
		"counts confirm what the lists leave out": {func(*trio) {}, "a Ready, b Ready, c Ready"},
		"the hub has not seen an edit":            {func(f *trio) { f.profile.Generation++ }, "a Pending, b Pending, c Pending"},
		"the only cluster behind is named":        {func(f *trio) { f.behind(1, "c") }, "c Pending, a Ready, b Ready"},
		"another is behind, and not named":        {func(f *trio) { f.behind(2, "b") }, "b Pending, c Unconfirmed, a Ready"},
		"only the rollout knows of a change":      {func(f *trio) { f.profile.Status.Rollout.Waiting = 3 }, "a Unconfirmed, b Unconfirmed, c Unconfirmed"},
		"the user may not see the profile":        {func(f *trio) { f.hidden = true }, "a Unconfirmed, b Unconfirmed, c Unconfirmed"},
		"nothing is reported yet":                 {func(f *trio) { f.reports["b"].Status.Bundles = nil }, "b Pending, a Ready, c Ready"},
		"a cluster is out of touch": {
			func(f *trio) { f.behind(1, "c"); f.clusters["c"].Status.ConnectionStatus = libv1.ConnectionDown }, "c Unknown, a Ready, b Ready",
		},
		"an agent reports a failure": {
			func(f *trio) { f.behind(2, "b"); f.reports["c"].Status.Bundles[0].State = pennantv1.StateFailed }, "c Failed, b Pending, a Ready",
		},
		"a template fails, while the agent still has the last good revision": {
			func(f *trio) {
				f.behind(1, "c")
				f.profile.Status.Failures = []libv1.ClusterFailure{{Cluster: "fleet/c"}}
			}, "c Failed, a Ready, b Ready",
		},
		"a withdrawal is held": {
			func(f *trio) {
				f.clusters["b"].Labels, f.profile.Status.Rollout.HeldWithdrawal = nil, &libv1.HeldWithdrawal{}
			}, "b Held, a Ready, c Ready",
		},
	} {
		f := newTrio()
		c.change(f)
		grid := f.grid()
		var cells []string
		for _, row := range grid.Rows {
			standing, _ := row.At(grid.Column(assignment.Ref{Kind: configv1.ClusterProfileKind, Name: "app"}))
			cells = append(cells, row.Name+" "+standing.String())
		}
		if got := strings.Join(cells, ", "); got != c.want {
			t.Errorf("%s: got %s, want %s", reason, got, c.want)
		}
	}
}

func TestLostContactExcusesNoOtherCluster(t *testing.T) {
	// Cluster c is Down. The counts are the hub's.
	for reason, c := range map[string]struct {
		matched, ready, failed int32
		change                 func(*trio)
		away                   int32
		only                   bool
	}{
		"all others are ready": {3, 2, 1, func(*trio) {}, 1, true},
		"it was never ready, so the failure is another's": {2, 1, 1, func(f *trio) {
			f.clusters["c"].Status.Ready, f.reports["c"].Status.Bundles = false, nil
		}, 0, false},
		"it waits for a withdrawal, and another is behind": {2, 1, 1, func(f *trio) { f.clusters["c"].Labels = nil }, 1, false},
		"its part runs elsewhere, and another fails": {3, 2, 1, func(f *trio) {
			f.profile.Status.Failures = []libv1.ClusterFailure{{Cluster: "fleet/b"}}
		}, 0, false},
	} {
		f := newTrio()
		status := &f.profile.Status
		status.MatchedClusters, status.ReadyClusters, status.FailedClusterCount = c.matched, c.ready, c.failed
		f.clusters["c"].Status.ConnectionStatus = libv1.ConnectionDown
		c.change(f)
		if column := f.grid().Columns[0]; column.Away != c.away || column.OnlyAway() != c.only {
			t.Errorf("%s: %d are away, and OnlyAway is %t; want %d and %t", reason, column.Away, column.OnlyAway(), c.away, c.only)
		}
	}
}

func TestTroublesAreOneLineWhateverEachClusterSays(t *testing.T) {
	f := newTrio()
	f.profile.Status.FailedClusterCount = 3
	f.clusters["a"].Status.ConnectionStatus, f.clusters["a"].Status.FailureMessage = libv1.ConnectionDown, "silent"
	for _, name := range []string{"b", "c"} {
		bundle := &f.reports[name].Status.Bundles[0]
		bundle.State, bundle.Message = pennantv1.StateFailed, "no room on "+name
	}
	grid := f.grid()
	var lines []string
	for _, trouble := range grid.Troubles(grid.Rows) {
		lines = append(lines, fmt.Sprintf("%d %s: %s", trouble.Count, trouble.Standing, trouble.Message))
	}
	if got, want := strings.Join(lines, ", "), "2 Failed: no room on b, 1 Unknown: silent"; got != want || grid.Columns[0].Away != 1 {
		t.Errorf("got %s with %d away, want %s", got, grid.Columns[0].Away, want)
	}
}
