package e2e_test

import (
	"strings"
	"testing"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/test/harness"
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
