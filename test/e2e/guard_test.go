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

// guardedWave is on four clusters, of which losing three waits for approval.
func guardedWave(t *testing.T, w *harness.World) *wave {
	v := newWave(t, w, "", push, push, push, pull)
	w.Hub.Annotate(v.profile, names.GuardCountAnnotation, "3")
	return v
}

func (v *wave) waitHeld(count int32, texts ...string) *libv1.HeldWithdrawal {
	v.t.Helper()
	held := v.waitRollout(fmt.Sprintf("%d held", count), func(r libv1.Rollout) bool {
		return r.HeldWithdrawal != nil && r.HeldWithdrawal.Count == count
	}).HeldWithdrawal
	v.WaitReason(v.profile, pennantv1.ApprovalNeededReason, append(texts, held.ID)...)
	return held
}

func TestLargeWithdrawalIsHeldUntilItIsUndone(t *testing.T) {
	v := guardedWave(t, harness.New(t))
	deployed := v.clusters[0].Snapshot("ConfigMap/c0", "ConfigMap/c1", "ConfigMap/c2")
	label := func(value string) {
		for _, c := range v.clusters[:3] {
			v.Hub.Label(c.Ref, "world", value)
		}
	}
	for _, accident := range []struct {
		count    int32
		do, undo func()
	}{
		{4, func() {
			v.ClusterProfile("app", "clusterSelector: {matchLabels: {wrold: $NS}}\n"+harness.PolicyRefs("app"))
		}, func() { v.ClusterProfile("app", harness.PolicyRefs("app")) }},
		{4, func() { v.ClusterProfile("app", "policyRefs: []") }, func() { v.ClusterProfile("app", harness.PolicyRefs("app")) }},
		{4, func() { v.Source("app", "# nothing") }, func() { v.publish("1") }},
		{3, func() { label("") }, func() { label(v.Name) }},
	} {
		accident.do()
		v.waitHeld(accident.count, fmt.Sprintf("%d of 4 clusters", accident.count), "ConfigMap $NS/c0", "pennant approve clusterprofile/$NS-app")
		accident.undo()
		v.WaitReady(v.profile)
	}
	v.expectValues("1 1 1 1")
	deployed.ExpectUntouched()
	waitEvent(v.World, v.profile, pennantv1.ApprovalNeededReason, "4 of 4 clusters", "ConfigMap $NS/c0")
}

func TestApprovalReleasesExactlyOneWithdrawal(t *testing.T) {
	v := guardedWave(t, harness.Exclusive(t))
	narrow := func(selector string) {
		v.ClusterProfile("app", "clusterSelector: "+selector+"\n"+harness.PolicyRefs("app"))
	}
	const onlyLast = "{matchLabels: {world: $NS, name: c3}}"
	narrow(onlyLast)
	three := v.waitHeld(3)
	narrow("{matchLabels: {world: nowhere}}")
	four := v.waitHeld(4)
	v.Hub.Annotate(v.profile, names.ApproveAnnotation, three.ID)
	v.RestartHub()
	v.expectValues("1 1 1 1")
	if again := v.waitHeld(4); again.ID != four.ID {
		t.Errorf("the restart changed the ID from %s to %s", four.ID, again.ID)
	}

	narrow(onlyLast)
	v.waitValues("- - - 1")
	narrow("$SELECT")
	v.waitValues("1 1 1 1")
	v.WaitReady(v.profile)
	narrow(onlyLast)
	if v.waitHeld(3).ID == three.ID {
		t.Error("a spent approval names the next withdrawal")
	}

	v.Hub.Delete(v.profile)
	v.waitHeld(4)
	v.expectValues("1 1 1 1")
	v.Hub.Annotate(v.profile, names.ApproveAnnotation, "deletion")
	v.waitValues("- - - -")
	v.Hub.WaitAbsent(v.profile)
}

func TestSlowlyVanishingLabelsAddUp(t *testing.T) {
	v := guardedWave(t, harness.New(t))
	v.Hub.Label(v.clusters[0].Ref, "world", "")
	v.Hub.Label(v.clusters[1].Ref, "world", "")
	v.waitValues("- - 1 1")
	v.Hub.Label(v.clusters[2].Ref, "world", "")
	v.waitHeld(1, "1 of 4 clusters", "after 2 that just did")
	v.expectValues("- - 1 1")

	// What stays behind is not deleted, and needs nobody's word.
	v.ClusterProfile("app", "stopMatchingBehavior: LeavePolicies\n"+harness.PolicyRefs("app"))
	v.WaitReady(v.profile, "1 cluster")
	v.expectValues("- - 1 1")
}

func TestObjectsThatMoveBetweenSourcesAreNoWithdrawal(t *testing.T) {
	v := guardedWave(t, harness.New(t))
	v.Source("other", harness.ConfigMap("{{ .Cluster.metadata.name }}", "2"), names.TemplateAnnotation)
	v.ClusterProfile("app", harness.PolicyRefs("other"))
	v.waitValues("2 2 2 2")
}

func TestBurstOfVanishingMatchesIsHeld(t *testing.T) {
	t.Parallel()
	for name, spec := range map[string]struct{ oneForEvent, template string }{
		"one for each": {"true", harness.ConfigMap("for-{{ .MatchingResource.Name }}", "x")},
		"all together": {"false", "{{ range .MatchingResources }}\n---\n" + harness.ConfigMap("for-{{ .Name }}", "x") + "\n{{ end }}"},
	} {
		t.Run(name, func(t *testing.T) {
			w := harness.New(t)
			c := w.Cluster("edge", push)
			var requests, answers []string
			for n := range 12 {
				requests, answers = append(requests, request(fmt.Sprintf("r%d", n), "")), append(answers, fmt.Sprintf("ConfigMap/for-r%d", n))
			}
			c.Apply(strings.Join(requests, "\n---\n"))
			w.EventSource("requests", selectRequests)
			w.Source("answer", spec.template, names.InstantiateAnnotation)
			v := &wave{World: w, t: t, profile: w.EventTrigger("answer", "eventSourceName: $NS-requests\noneForEvent: "+spec.oneForEvent+"\n"+harness.PolicyRefs("answer"))}
			deployed := c.Snapshot(answers...)

			// One edit takes 11 matches at once.
			w.EventSource("requests", "resourceSelectors: [{group: '', version: v1, kind: Secret, namespace: $NS, name: r0}]")
			held := v.waitHeld(11, "11 of 12 matches")
			c.Barrier()
			deployed.ExpectUntouched()
			w.Hub.Annotate(v.profile, names.ApproveAnnotation, held.ID)
			c.WaitAbsent(answers[1:]...)
			c.WaitPresent(answers[0])
		})
	}
}

func TestSourceThatIsEmptiedIsHeldHoweverItComesAbout(t *testing.T) {
	v := guardedWave(t, harness.New(t))
	shared := harness.ConfigMap("shared-{{ .Cluster.metadata.name }}", "x")
	own := func() {
		v.Source("app", shared+"\n---\n"+harness.ConfigMap("{{ .Cluster.metadata.name }}", "2"), names.TemplateAnnotation)
	}
	const refs = "policyRefs:\n- {kind: ConfigMap, namespace: $NS, name: app, optional: true}\n- {kind: ConfigMap, namespace: $NS, name: base}\n"
	v.Source("base", shared, names.TemplateAnnotation)
	own()
	v.ClusterProfile("app", refs)
	v.waitValues("2 2 2 2")
	v.WaitReady(v.profile)
	deployed := v.clusters[0].Snapshot("ConfigMap/c0")

	// The reference that is added yields nothing, so no feature changes with the spec.
	const more = refs + "- {kind: ConfigMap, namespace: $NS, name: absent, optional: true}\n"
	v.WaitReady(v.ClusterProfile("app", more))
	v.Hub.Delete("ConfigMap/app")
	v.waitHeld(4, "ConfigMap $NS/c0")
	own()
	v.WaitReady(v.profile)

	v.WaitReady(v.ClusterProfile("app", more+"syncMode: DryRun"))
	v.Source("app", "# nothing")
	v.clusters[3].Barrier()
	v.ClusterProfile("app", more)
	v.waitHeld(4, "ConfigMap $NS/c0")
	v.expectValues("2 2 2 2")
	deployed.ExpectUntouched()
}

func TestMatchesAreWeighedOnceAndBeforeTheChange(t *testing.T) {
	t.Parallel()
	const generator = "configMapGenerator: [{namespace: $NS, name: note, nameFormat: '$NS-{{ .MatchingResource.Name }}'}]\n"
	for name, spec := range map[string]string{
		"generators alone":       generator,
		"generators and add-ons": generator + "destinationClusterSelector: {matchLabels: {world: $NS, name: far}}\n" + harness.PolicyRefs("answer"),
	} {
		t.Run(name, func(t *testing.T) {
			w := harness.New(t)
			c := w.Cluster("near", push)
			w.Cluster("far", pull)
			for n := range 3 {
				c.Apply(request(fmt.Sprintf("a%d", n), "team: a") + request(fmt.Sprintf("b%d", n), "team: b"))
			}
			team := func(name string) {
				w.EventSource("requests", strings.Replace(selectRequests, "role: request", "team: "+name, 1))
			}
			team("a")
			w.Source("note", "x")
			w.Source("answer", harness.ConfigMap("for-{{ .MatchingResource.Name }}", "x"), names.InstantiateAnnotation)
			v := &wave{World: w, t: t, profile: w.EventTrigger("answer", "sourceClusterSelector: {matchLabels: {world: $NS, name: near}}\neventSourceName: $NS-requests\noneForEvent: true\n"+spec)}
			w.Hub.Annotate(v.profile, names.GuardCountAnnotation, "3")
			generated := w.Hub.Snapshot("ConfigMap/projectsveltos/$NS-a0", "ConfigMap/projectsveltos/$NS-a1", "ConfigMap/projectsveltos/$NS-a2")
			w.WaitReady(v.profile)

			team("b")
			v.waitHeld(3, "3 of 3 matches")
			generated.ExpectUntouched()
		})
	}
}
