package e2e_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/names"
)

// wave is a profile that gives each cluster a ConfigMap of the cluster's name.
type wave struct {
	*harness.World
	t        *testing.T
	clusters []*harness.Cluster
	profile  string
}

// newWave deploys the value 1 to clusters c0, c1 and so on, one for each mode.
func newWave(t *testing.T, w *harness.World, spec string, modes ...harness.Mode) *wave {
	v := &wave{World: w, t: t}
	for n, mode := range modes {
		v.clusters = append(v.clusters, w.Cluster(fmt.Sprintf("c%d", n), mode))
	}
	v.publish("1")
	v.profile = w.ClusterProfile("app", harness.PolicyRefs("app")+"\n"+spec)
	v.WaitProgress(v.profile, fmt.Sprintf("%d/%[1]d", len(modes)))
	v.waitPhase(libv1.RolloutComplete)
	return v
}

// refuseBad makes a cluster unhealthy while its own value is bad. The clusters of a mode share a server.
const refuseBad = `
validateHealths:
- name: value
  featureID: Resources
  version: v1
  kind: ConfigMap
  namespace: $NS
  script: |
    function evaluate()
      return {healthy = obj.data == nil or obj.data.value ~= "bad", message = "the value is bad"}
    end`

func (v *wave) publish(value string) {
	v.Source("app", harness.ConfigMap("{{ .Cluster.metadata.name }}", value), names.TemplateAnnotation)
}

func (v *wave) values() string {
	var values []string
	for _, c := range v.clusters {
		value := "-"
		if object, err := c.Find("ConfigMap/" + c.Key.Name); err == nil {
			value = fmt.Sprint(object.Object["data"].(map[string]any)["value"])
		}
		values = append(values, value)
	}
	return strings.Join(values, " ")
}

func (v *wave) waitValues(want string) {
	v.t.Helper()
	v.Eventually("the values "+want, func() error {
		if got := v.values(); got != want {
			return fmt.Errorf("they are %s", got)
		}
		return nil
	})
}

// expectValues lets the last cluster do whatever is due first.
func (v *wave) expectValues(want string) {
	v.t.Helper()
	v.clusters[len(v.clusters)-1].Barrier()
	if got := v.values(); got != want {
		v.t.Fatalf("the values are %s, want %s", got, want)
	}
}

func (v *wave) waitRollout(what string, holds func(libv1.Rollout) bool) libv1.Rollout {
	v.t.Helper()
	return v.WaitStatus(v.profile, func(s *harness.Status) error {
		if !holds(s.Rollout) {
			return fmt.Errorf("want %s, and the rollout is %+v", what, s.Rollout)
		}
		return nil
	}).Rollout
}

func (v *wave) waitPhase(phase libv1.RolloutPhase) libv1.Rollout {
	v.t.Helper()
	return v.waitRollout(string(phase), func(r libv1.Rollout) bool { return r.Phase == phase })
}

func (v *wave) waitHistory(want ...string) {
	v.t.Helper()
	for i := range want {
		want[i] = v.Expand(want[i])
	}
	v.waitRollout(strings.Join(want, "; "), func(r libv1.Rollout) bool {
		var got []string
		for _, revision := range r.History {
			got = append(got, fmt.Sprintf("%d %s: %s", revision.Number, revision.Phase, strings.Join(revision.Causes, ", ")))
		}
		return slices.Equal(got, want)
	})
}

const (
	push = harness.Push
	pull = harness.Pull
)

func TestBrokenRevisionStopsAtOneClusterAndAFixResumes(t *testing.T) {
	v := newWave(t, harness.New(t), "maxUpdate: 1"+refuseBad, pull, push, push)
	others := []*harness.Recording{v.clusters[1].Record("ConfigMap/c1"), v.clusters[2].Record("ConfigMap/c2")}

	v.publish("bad")
	status := v.WaitNotReady(v.profile, "$NS/c0", "the value is bad")
	if r := status.Rollout; len(r.Blocking) != 1 || r.Blocking[0].Cluster != v.Name+"/c0" || r.Updating != 1 || r.Waiting != 2 || status.ReadyClusters != 0 {
		t.Errorf("with c0 broken, status has %d ready clusters and %+v", status.ReadyClusters, r)
	}
	v.expectValues("bad 1 1")

	v.publish("2")
	v.waitValues("2 2 2")
	v.WaitReady(v.profile)
	for _, other := range others {
		other.ExpectNever(".data.value", "bad")
	}
	v.waitHistory("1 Complete: first deployment", "2 Superseded: ConfigMap $NS/app", "3 Complete: ConfigMap $NS/app")
}

func TestReportOnAnOlderRevisionFreesNoSlot(t *testing.T) {
	v := newWave(t, harness.New(t), "maxUpdate: 1", pull, push)
	v.clusters[0].StopAgent()

	v.publish("2")
	v.WaitNotReady(v.profile, "waiting for cluster $NS/c0", "waiting for the agent to report")
	// The agent's last report is on this very content.
	v.publish("1")
	v.waitRollout("c1 to have nothing to wait for", func(r libv1.Rollout) bool { return r.Waiting == 0 && len(r.Blocking) == 1 })
	v.publish("3")
	v.waitRollout("c1 to wait", func(r libv1.Rollout) bool { return r.Waiting == 1 })
	v.expectValues("1 1")

	v.clusters[0].StartAgent()
	v.waitValues("3 3")
}

func TestPausedAndOfflineClustersAreSkippedAndCatchUp(t *testing.T) {
	w := harness.New(t)
	offline := w.Cluster("away", push, harness.Proxied)
	v := &wave{World: w, t: t, clusters: []*harness.Cluster{offline, w.Cluster("c0", push), w.Cluster("c1", push)}}
	v.publish("1")
	v.profile = w.ClusterProfile("app", "maxUpdate: 1\n"+harness.PolicyRefs("app"))
	v.waitValues("1 1 1")
	v.waitPhase(libv1.RolloutComplete)
	w.Hub.Patch(v.clusters[1].Ref, "spec: {paused: true}")
	offline.CutOff()

	v.publish("2")
	v.waitRollout("two skipped", func(r libv1.Rollout) bool {
		return r.Revision == 2 && r.Phase == libv1.RolloutComplete && r.Skipped == 2 && r.Updated == 1
	})
	v.expectValues("1 1 2")
	v.pennant("rollout status --wait --after 1 clusterprofile/$NS-app", 0, "Succeeded")

	w.Hub.Patch(v.clusters[1].Ref, "spec: {paused: false}")
	offline.Link.Restore()
	v.waitValues("2 2 2")
	v.WaitReady(v.profile)
}

func TestUnhealthyRevisionReturnsEveryClusterThatItReached(t *testing.T) {
	v := newWave(t, harness.New(t), "maxUpdate: 1"+refuseBad, push, pull, push)
	v.Hub.Annotate(v.profile, names.RollbackAfterAnnotation, "3s")
	first, last := v.clusters[0].Record("ConfigMap/c0"), v.clusters[2].Record("ConfigMap/c2")

	// It is good for c0, and differs in each render.
	v.Source("app", harness.ConfigMap("{{ .Cluster.metadata.name }}", `{{ if eq .Cluster.metadata.name "c0" }}2{{ else }}bad{{ end }}`)+
		"\n---\n"+harness.ConfigMap("salt-{{ .Cluster.metadata.name }}", "{{ randAlpha 8 }}"), names.TemplateAnnotation)
	v.WaitReason(v.profile, pennantv1.RolledBackReason, "revision 2 was rolled back", "$NS/c1", "the value is bad")
	v.clusters[0].WaitAbsent("ConfigMap/salt-c0")
	// Neither of these is an input.
	v.Hub.Label(v.clusters[1].Ref, "unread", "x")
	v.Hub.Patch(v.profile, "spec: {maxUpdate: 2}")
	v.WaitReason(v.profile, pennantv1.RolledBackReason)
	v.expectValues("1 1 1")
	if diff := cmp.Diff([]string{"1", "2", "1"}, first.Values(".data.value")); diff != "" {
		t.Errorf("c0's values (-want +got):\n%s", diff)
	}
	last.ExpectNever(".data.value", "bad")
	waitEvent(v.World, v.profile, pennantv1.RolledBackReason, "the value is bad")

	v.publish("3")
	v.waitValues("3 3 3")
	v.WaitReady(v.profile)
	v.waitHistory("1 Complete: first deployment", "2 RolledBack: ConfigMap $NS/app", "3 Complete: ConfigMap $NS/app")
}

func TestFailedChartUpgradeIsRolledBack(t *testing.T) {
	w := harness.New(t)
	canary, second := w.Cluster("a", push), w.Cluster("b", pull)
	chart := func(version, value string) {
		w.Chart("app", version, map[string]string{"templates/value.yaml": harness.ConfigMap("app", value)})
	}
	chart("1.0.0", "1")
	chart("2.0.0", "bad")
	spec := "maxUpdate: 1" + strings.Replace(refuseBad, "Resources", "Helm", 1) + "\nhelmCharts:\n"
	profile := w.ClusterProfile("app", spec+harness.HelmChart("app", "1.0.0"))
	w.Hub.Annotate(profile, names.RollbackAfterAnnotation, "3s")
	w.WaitReady(profile)
	untouched := second.Snapshot("Release/app")

	w.ClusterProfile("app", spec+harness.HelmChart("app", "2.0.0"))
	status := w.WaitReason(profile, pennantv1.RolledBackReason, "was rolled back")
	canary.WaitRevision("app", 3)
	canary.WaitValue("app", "1")
	untouched.ExpectUntouched()
	if diff := cmp.Diff([]string{"spec", w.Expand("chart $NS-app 1.0.0 to 2.0.0")}, status.Rollout.History[1].Causes); diff != "" {
		t.Errorf("causes (-want +got):\n%s", diff)
	}

	w.ClusterProfile("app", spec+harness.HelmChart("app", "1.0.0"))
	w.WaitReady(profile)
	untouched.ExpectUntouched()
}

func TestRolloutAndRejectionSurviveRestarts(t *testing.T) {
	v := newWave(t, harness.Exclusive(t), "maxUpdate: 1"+refuseBad, pull, push)
	v.publish("bad")
	v.WaitNotReady(v.profile, "the value is bad")
	v.RestartHub()
	v.expectValues("bad 1")

	v.Hub.Annotate(v.profile, names.RollbackAfterAnnotation, "1s")
	v.WaitReason(v.profile, pennantv1.RolledBackReason, "was rolled back")
	canary := v.clusters[0].Record("ConfigMap/c0")
	v.RestartHub()
	v.expectValues("1 1")
	canary.ExpectNever(".data.value", "bad")

	v.StopHub()
	v.publish("2")
	v.Hub.Annotate(v.profile, names.RollbackAfterAnnotation, "")
	v.StartHub()
	v.waitValues("2 2")
	v.waitHistory("1 Complete: first deployment", "2 RolledBack: ConfigMap $NS/app", "3 Complete: ConfigMap $NS/app")
}

func TestRolloutAnnotationThatCannotBeReadChangesNothing(t *testing.T) {
	v := newWave(t, harness.New(t), "", push)
	v.Hub.Annotate(v.profile, names.RollbackAfterAnnotation, "soon")
	v.WaitReason(v.profile, pennantv1.InvalidSpecReason, names.RollbackAfterAnnotation, `"soon"`)
	v.publish("2")
	v.expectValues("1")
}

func waitEvent(w *harness.World, owner, reason string, texts ...string) {
	_, name, _ := strings.Cut(w.Expand(owner), "/")
	w.Eventually("an Event "+reason, func() error {
		var events corev1.EventList
		w.Must(w.Hub.Client.List(context.Background(), &events, client.MatchingFields{"involvedObject.name": name, "reason": reason}))
		var notes []string
		for _, event := range events.Items {
			notes = append(notes, event.Message)
		}
		return w.Contains(strings.Join(notes, "\n"), texts...)
	})
}
