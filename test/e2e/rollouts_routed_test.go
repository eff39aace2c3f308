package e2e_test

import (
	"fmt"
	"strings"
	"testing"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/names"
)

const withLocalPart = `policyRefs:
- {kind: ConfigMap, namespace: $NS, name: app}
- {kind: ConfigMap, namespace: $NS, name: local, deploymentType: Local}
`

func TestLocalAndRemotePartsShareASlotAndReturnTogether(t *testing.T) {
	v := newWave(t, harness.New(t), "maxUpdate: 1"+refuseBad, push, pull)
	v.Hub.Annotate(v.profile, names.RollbackAfterAnnotation, "3s")
	// Pausing makes one revision of several edits.
	publish := func(local, remote string) {
		v.Hub.Annotate(v.profile, names.PauseRolloutAnnotation, "true")
		v.waitRollout("a pause", func(r libv1.Rollout) bool { return r.Phase == libv1.RolloutPaused || r.Rejected != nil })
		v.Source("local", harness.ConfigMap("for-{{ .Cluster.metadata.name }}", local), names.TemplateAnnotation)
		v.publish(remote)
		v.ClusterProfile("app", withLocalPart+"maxUpdate: 1"+refuseBad)
		v.Hub.Annotate(v.profile, names.PauseRolloutAnnotation, "")
	}

	publish("1", "bad")
	v.WaitReason(v.profile, pennantv1.RolledBackReason, "was rolled back")
	v.Hub.WaitAbsent("ConfigMap/for-c0")
	v.expectValues("1 1")
	v.Hub.ExpectAbsent("ConfigMap/for-c0", "ConfigMap/for-c1")

	publish("2", "2")
	v.waitValues("2 2")
	v.WaitReady(v.profile)
	second := v.Hub.Snapshot("ConfigMap/for-c1")
	publish("3", "bad")
	v.Hub.WaitValue("for-c0", "3")
	v.WaitReason(v.profile, pennantv1.RolledBackReason, "was rolled back")
	v.expectValues("2 2")
	v.Hub.WaitValue("for-c0", "2")

	// The API server refuses this Local part, so the Remote one never follows.
	v.Source("local", harness.ConfigMap("Not_A_Name", "4"))
	v.WaitReason(v.profile, pennantv1.RolledBackReason, "was rolled back", "Not_A_Name")
	v.Hub.WaitValue("for-c0", "2")
	v.expectValues("2 2")
	second.ExpectUntouched()
}

func TestTriggerIsPacedByTheClustersThatItDeploysTo(t *testing.T) {
	w := harness.New(t)
	v := &wave{World: w, t: t, clusters: []*harness.Cluster{w.Cluster("c0", push), w.Cluster("c1", pull)}}
	v.clusters[0].Apply(request("a", ""))
	w.EventSource("requests", selectRequests)
	v.publish("1")
	v.profile = w.EventTrigger("spread", `
sourceClusterSelector: {matchLabels: {world: $NS, name: c0}}
destinationClusterSelector: $SELECT
eventSourceName: $NS-requests
oneForEvent: true
maxUpdate: 1
`+harness.PolicyRefs("app")+refuseBad)
	v.waitValues("1 1")
	v.waitPhase(libv1.RolloutComplete)

	v.publish("bad")
	v.waitRollout("c0 to block", func(r libv1.Rollout) bool {
		return r.Waiting == 1 && len(r.Blocking) == 1 && strings.Contains(r.Blocking[0].Message, "the value is bad")
	})
	v.expectValues("bad 1")
	v.publish("2")
	v.waitValues("2 2")
	v.WaitReady(v.profile)
}

func TestChangeOfValuesOrLabelsIsPacedAndNamed(t *testing.T) {
	w := harness.New(t)
	v := &wave{World: w, t: t, clusters: []*harness.Cluster{w.Cluster("c0", push), w.Cluster("c1", pull)}}
	w.Chart("app", "1.0.0", map[string]string{"templates/value.yaml": harness.ConfigMap("{{ .Values.name }}", "{{ .Values.value }}")})
	w.Source("values", "value: one")
	v.profile = w.ClusterProfile("app", "maxUpdate: 1"+strings.Replace(refuseBad, "Resources", "Helm", 1)+"\nhelmCharts:\n"+harness.HelmChart("app", "1.0.0")+`
  values: '{name: {{ .Cluster.metadata.name }}, zone: "{{ index .Cluster.metadata.labels "zone" }}"}'
  valuesFrom: [{kind: ConfigMap, namespace: $NS, name: values}]`)
	v.waitValues("one one")
	v.waitPhase(libv1.RolloutComplete)

	w.Hub.Label(v.clusters[1].Ref, "zone", "b")
	v.waitHistory("1 Complete: first deployment", "2 Complete: cluster metadata, template resources or event data")
	w.Source("values", "value: bad")
	v.WaitNotReady(v.profile, "the value is bad")
	v.expectValues("bad one")
	status := v.Status(v.profile).Rollout
	v.Must(v.Contains(strings.Join(status.History[len(status.History)-1].Causes, ", "), "ConfigMap $NS/values"))
}

func TestReleasesThatTheHubRedirectsArePacedAndGuardedBySpoke(t *testing.T) {
	w := harness.New(t)
	first, second := w.Cluster("a", pull), w.Cluster("b", push)
	publishMirror(w, "app", "1.0.0")
	v := &wave{World: w, t: t, profile: releasePerLabel(w, "builtin")}
	w.Hub.Patch(v.profile, "spec: {maxUpdate: 1}")
	w.Hub.Annotate(v.profile, names.GuardCountAnnotation, "2")
	for _, c := range []*harness.Cluster{first, second} {
		w.Hub.Label(c.Ref, "app", "wanted")
		c.WaitRevision("app", 1)
	}
	w.WaitReady(v.profile)

	first.StopAgent()
	source := w.Hub.Field("ConfigMap/release", ".data."+strings.ReplaceAll(harness.SourceKey, ".", `\.`))
	w.Source("release", strings.Replace(source, "'for ", "'also for ", 1), names.InstantiateAnnotation)
	v.waitRollout("a to block b", func(r libv1.Rollout) bool {
		return r.Waiting == 1 && len(r.Blocking) == 1 && r.Blocking[0].Cluster == first.Key.String()
	})
	second.Barrier()
	if revisions := second.Revisions("app"); len(revisions) != 1 {
		t.Errorf("the second spoke did not wait: %v", revisions)
	}
	first.StartAgent()
	second.WaitValue("app", "also for b")

	w.Source("release", "# nothing")
	v.waitHeld(2, "Helm release $NS/app")
}

// finishMove frees the slot that the first cluster holds, and expects the objects to have moved without a gap.
func (v *wave) finishMove(moving ...*harness.Recording) {
	v.t.Helper()
	v.clusters[0].StartAgent()
	v.waitValues("2 2")
	v.WaitReady(v.profile)
	for _, recording := range moving {
		recording.ExpectNeverAbsent()
	}
}

func TestObjectThatMovesToAPacedProfileIsNeverAbsent(t *testing.T) {
	v := newWave(t, harness.New(t), "", pull, push)
	v.Source("heir", harness.ConfigMap("own-{{ .Cluster.metadata.name }}", "x"), names.TemplateAnnotation)
	heir := v.ClusterProfile("heir", "maxUpdate: 1\n"+harness.PolicyRefs("heir"))
	v.WaitReady(heir)
	moving := v.clusters[1].Record("ConfigMap/c1")
	v.clusters[0].StopAgent()

	v.Source("heir", harness.ConfigMap("{{ .Cluster.metadata.name }}", "2"), names.TemplateAnnotation)
	v.WaitNotReady(heir, "waiting for cluster $NS/c0")
	v.Source("app", harness.ConfigMap("other-{{ .Cluster.metadata.name }}", "x"), names.TemplateAnnotation)
	v.WaitNotReady(v.profile, "$NS/c1", "takes over its objects")
	v.Source("heir", `{{ fail "a slip" }}`, names.TemplateAnnotation)
	v.clusters[1].WaitPresent("ConfigMap/other-c1")
	v.clusters[1].Barrier()
	v.Source("heir", harness.ConfigMap("{{ .Cluster.metadata.name }}", "2"), names.TemplateAnnotation)

	v.finishMove(moving)
}

func TestObjectThatMovesToAPacedProfileAfterADryRunIsNeverAbsent(t *testing.T) {
	v := newWave(t, harness.New(t), "", pull, push)
	v.Source("heir", harness.ConfigMap("{{ .Cluster.metadata.name }}", "2"), names.TemplateAnnotation)
	heir := v.ClusterProfile("heir", "maxUpdate: 1\nsyncMode: DryRun\n"+harness.PolicyRefs("heir"))
	for _, c := range v.clusters {
		c.WaitReport(func(report *pennantv1.AgentReportStatus) error {
			return v.Contains(fmt.Sprint(report.Bundles), "$NS-heir")
		})
	}
	moving := v.clusters[1].Record("ConfigMap/c1")
	v.clusters[0].StopAgent()

	v.Hub.Patch(heir, "spec: {syncMode: Continuous}")
	v.WaitNotReady(heir, "waiting for cluster $NS/c0")
	v.Source("app", harness.ConfigMap("other-{{ .Cluster.metadata.name }}", "x"), names.TemplateAnnotation)
	v.WaitNotReady(v.profile, "$NS/c1", "takes over its objects")

	v.finishMove(moving)
}

func TestObjectsThatPacedProfilesSwapAreNeverAbsent(t *testing.T) {
	// With the lower tier, the profile that goes first meets no conflict which would keep it from pruning.
	v := newWave(t, harness.New(t), "maxUpdate: 1\ntier: 50", pull, push)
	theirs := harness.ConfigMap("theirs-{{ .Cluster.metadata.name }}", "x")
	v.Source("other", theirs, names.TemplateAnnotation)
	other := v.ClusterProfile("other", "maxUpdate: 1\n"+harness.PolicyRefs("other"))
	v.WaitProgress(other, "2/2")
	first := v.clusters[0]
	recordings := []*harness.Recording{first.Record("ConfigMap/c0"), first.Record("ConfigMap/theirs-c0"), v.clusters[1].Record("ConfigMap/c1")}

	// The pauses let both edits arrive before either is rolled out.
	for _, profile := range []string{v.profile, other} {
		v.Hub.Annotate(profile, names.PauseRolloutAnnotation, "true")
		v.WaitReady(profile)
	}
	v.Source("app", theirs, names.TemplateAnnotation)
	v.Source("other", harness.ConfigMap("{{ .Cluster.metadata.name }}", "2"), names.TemplateAnnotation)
	v.WaitNotReady(v.profile)
	v.WaitNotReady(other)
	v.Hub.Annotate(v.profile, names.PauseRolloutAnnotation, "false")
	v.WaitNotReady(v.profile, "to have its turn and take it over")

	v.Hub.Annotate(other, names.PauseRolloutAnnotation, "false")
	v.waitValues("2 2")
	v.WaitReady(other)
	v.WaitReady(v.profile)
	for _, recording := range recordings {
		recording.ExpectNeverAbsent()
	}
}

func TestObjectThatMovesAlongAChainToAPacedProfileIsNeverAbsent(t *testing.T) {
	v := newWave(t, harness.New(t), "", pull, push)
	give := func(source, name, value string) {
		v.Source(source, harness.ConfigMap(name+"{{ .Cluster.metadata.name }}", value), names.TemplateAnnotation)
	}
	give("middle", "second-", "x")
	give("end", "third-", "x")
	middle, end := v.ClusterProfile("middle", harness.PolicyRefs("middle")), v.ClusterProfile("end", "maxUpdate: 1\n"+harness.PolicyRefs("end"))
	v.WaitProgress(middle, "2/2")
	v.WaitProgress(end, "2/2")
	last := v.clusters[1]
	first, second := last.Record("ConfigMap/c1"), last.Record("ConfigMap/second-c1")
	v.clusters[0].StopAgent()

	give("end", "second-", "y")
	v.WaitNotReady(end, "waiting for cluster $NS/c0")
	give("middle", "", "2")
	v.WaitNotReady(middle, "$NS/c1", "takes over its objects")
	give("app", "other-", "x")
	v.WaitNotReady(v.profile, "$NS/c1", "takes over its objects")
	last.Barrier()

	v.finishMove(first, second)
}

func TestObjectThatMovesToAPacedProfileOutlastsTheLossOfTheAssignments(t *testing.T) {
	v := newWave(t, harness.Exclusive(t), "", pull, push)
	last := v.clusters[1]
	v.Source("app", harness.ConfigMap("{{ .Cluster.metadata.name }}", "1")+harness.ConfigMap("spare-{{ .Cluster.metadata.name }}", "x"), names.TemplateAnnotation)
	last.WaitPresent("ConfigMap/spare-c1")
	v.WaitReady(v.profile)
	moving := last.Record("ConfigMap/c1")

	v.clusters[0].StopAgent()
	v.StopHub()
	for _, c := range v.clusters {
		v.Hub.Delete("Secret/" + names.Assignment(c.Key.Name))
	}
	v.Source("heir", harness.ConfigMap("{{ .Cluster.metadata.name }}", "2")+harness.ConfigMap("spare-{{ .Cluster.metadata.name }}", "x"), names.TemplateAnnotation)
	heir := v.ClusterProfile("heir", "maxUpdate: 1\n"+harness.PolicyRefs("heir"))
	v.Hub.Patch(heir, "metadata: {finalizers: ["+names.Finalizer+"]}")
	v.Source("app", harness.ConfigMap("other-{{ .Cluster.metadata.name }}", "x"), names.TemplateAnnotation)
	v.StartHub()
	last.WaitReport(func(report *pennantv1.AgentReportStatus) error {
		return v.Contains(fmt.Sprint(report.Bundles), "to have its turn and take it over")
	})

	v.Source("heir", `{{ fail "a slip" }}`, names.TemplateAnnotation)
	v.WaitNotReady(heir, "a slip")
	last.Barrier()
	last.WaitPresent("ConfigMap/spare-c1")

	// What the heir no longer wants is not kept for it.
	v.Source("heir", harness.ConfigMap("{{ .Cluster.metadata.name }}", "2"), names.TemplateAnnotation)
	last.WaitAbsent("ConfigMap/spare-c1")
	v.clusters[0].StartAgent()
	v.waitValues("2 2")
	v.WaitReady(heir)
	v.WaitReady(v.profile)
	moving.ExpectNeverAbsent()
}

func TestTrafficOfMatchesNeitherCausesNorDefeatsARollback(t *testing.T) {
	w := harness.New(t)
	c := w.Cluster("edge", push)
	c.Apply(request("a", "") + request("b", ""))
	w.EventSource("requests", selectRequests)
	answer := func(value string) {
		w.Source("answer", harness.ConfigMap("for-{{ .MatchingResource.Name }}", value), names.InstantiateAnnotation)
	}
	answer("1")
	v := &wave{World: w, t: t, profile: w.EventTrigger("answer", "eventSourceName: $NS-requests\noneForEvent: true\n"+harness.PolicyRefs("answer")+refuseBad)}
	w.WaitReady(v.profile)
	answer(`{{ if eq .MatchingResource.Name "odd" }}bad{{ else }}2{{ end }}`)
	c.WaitValue("for-b", "2")
	v.waitHistory("1 Complete: first deployment", "2 Complete: ConfigMap $NS/answer")

	w.Hub.Annotate(v.profile, names.RollbackAfterAnnotation, "1ms")
	c.Apply(request("odd", ""))
	w.WaitNotReady(v.profile, "the value is bad")
	c.Barrier()
	if r := w.Status(v.profile).Rollout; r.Rejected != nil {
		t.Errorf("a new match that fails rejects %+v", r.Rejected)
	}
	w.Hub.Annotate(v.profile, names.RollbackAfterAnnotation, "2s")
	c.Delete("Secret/odd")
	w.WaitReady(v.profile)

	answer("bad")
	w.WaitReason(v.profile, pennantv1.RolledBackReason, "was rolled back")
	staying := c.Record("ConfigMap/for-b")
	c.Delete("Secret/a")
	c.WaitAbsent("ConfigMap/for-a")
	c.Barrier()
	staying.ExpectNever(".data.value", "bad")
}
