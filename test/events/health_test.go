package events_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/names"
)

const (
	gaugeScript = `
function evaluate()
  local found = {}
  for _, gauge in ipairs(resources) do
    if gauge.data.value == "crash" then error("out of range") end
    table.insert(found, {resource = gauge, status = gauge.data.value, message = "needle says so"})
  end
  return {resources = found}
end`
	gaugeLiveness  = "livenessChecks: [{name: gauge, type: HealthCheck, livenessSourceRef: {kind: HealthCheck, name: $NS}}]"
	addonsLiveness = "livenessChecks: [{name: addons, type: Addons}]"
	firstCondition = ".status.clusterCondition[0].conditions[0]"
)

// applyHealthKind creates or replaces the object $NS, which goes with the test.
func applyHealthKind(t *testing.T, w *harness.World, kind string, spec ...string) string {
	t.Helper()
	w.Hub.Apply(fmt.Sprintf("apiVersion: lib.projectsveltos.io/v1beta1\nkind: %s\nmetadata: {name: $NS}\nspec: {%s}", kind, strings.Join(spec, ", ")))
	ref := kind + "/" + w.Name
	t.Cleanup(func() {
		if w.Hub.Exists(ref) {
			w.Hub.Delete(ref)
		}
	})
	return ref
}

func gaugeHealthCheck(t *testing.T, w *harness.World, script string, fields ...string) string {
	t.Helper()
	return applyHealthKind(t, w, libv1.HealthCheckKind, append(fields,
		`resourceSelectors: [{group: "", version: v1, kind: ConfigMap, namespace: $NS, name: gauge}]`, fmt.Sprintf("evaluateHealth: %q", script))...)
}

func clusterHealthCheck(t *testing.T, w *harness.World, checks string, notifications ...string) string {
	t.Helper()
	return applyHealthKind(t, w, libv1.ClusterHealthCheckKind, "clusterSelector: $SELECT", checks, "notifications: ["+strings.Join(notifications, ", ")+"]")
}

func TestHealthCheckReportsFindingsAndFaults(t *testing.T) {
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		c.Apply(harness.ConfigMap("gauge", "Healthy"))
		check := clusterHealthCheck(t, w, gaugeLiveness)
		w.WaitReason(check, pennantv1.FailedReason, "1 of 1 cluster failed", "HealthCheckMissing", "HealthCheck $NS does not exist")

		source := gaugeHealthCheck(t, w, "function evaluate()\n  return return\nend")
		w.WaitReason(source, pennantv1.InvalidSpecReason, "evaluateHealth", "line 2")
		w.WaitNotReady(check, "HealthCheckInvalid", "line 2")

		gaugeHealthCheck(t, w, gaugeScript, "collectResources: true")
		w.WaitReady(source, "spec.collectResources has no effect")
		w.WaitReady(check, "passing on 1 cluster")

		c.Apply(harness.ConfigMap("gauge", "Degraded"))
		w.WaitNotReady(check, "cluster "+c.Key.String()+", check gauge: Unhealthy: ConfigMap $NS/gauge is Degraded: needle says so")
		entry := harness.Read[libv1.ClusterHealthCheck](w.Hub, check).Status.ClusterConditions[0]
		want := libv1.HealthFinding{
			Resource: corev1.ObjectReference{APIVersion: "v1", Kind: "ConfigMap", Namespace: w.Name, Name: "gauge"}, Status: "Degraded", Message: "needle says so",
		}
		if got := entry.Conditions[0]; entry.ClusterInfo.Cluster.Name != c.Key.Name || got.Type != "HealthCheck:gauge" || len(got.Findings) != 1 || got.Findings[0] != want {
			t.Errorf("the cluster's entry is %+v", entry)
		}

		c.Apply(harness.ConfigMap("gauge", "crash"))
		w.WaitNotReady(check, "EvaluationFailed", "out of range")
		c.Apply(harness.ConfigMap("gauge", "Healthy"))
		w.WaitReady(check)
		w.Hub.Delete(c.Ref)
		w.WaitReason(check, pennantv1.NoClustersReason)
	})
}

func TestAnEarlierAnswerDoesNotStandForAnEditedHealthCheck(t *testing.T) {
	w := harness.New(t)
	c := w.Cluster("edge", harness.Pull)
	gaugeHealthCheck(t, w, gaugeScript)
	check := clusterHealthCheck(t, w, gaugeLiveness)
	w.WaitReady(check)
	c.StopAgent()
	gaugeHealthCheck(t, w, gaugeScript+"\n-- edited")
	w.WaitReason(check, pennantv1.ProgressingReason, "NoReply")
	c.StartAgent()
	w.WaitReady(check)
}

func TestAddonsCheckFollowsProfilesAndTheConnection(t *testing.T) {
	w := harness.New(t)
	c := w.Cluster("edge", harness.Push)
	check := clusterHealthCheck(t, w, addonsLiveness)
	w.ClusterProfile("app", harness.PolicyRefs("app"))
	w.WaitReason(check, pennantv1.FailedReason, "check addons: Unhealthy: ClusterProfile $NS-app")
	w.Source("app", harness.ConfigMap("app", "x"))
	w.WaitReady(check)

	w.Hub.Delete("ClusterProfile/$NS-app")
	w.Hub.WaitAbsent("ClusterProfile/$NS-app")
	w.Hub.Delete("Secret/" + names.Kubeconfig(c.Key.Name))
	w.WaitReason(check, pennantv1.FailedReason, "ClusterDown")
}

func TestHealthChecksOfTenantsAndFaultySpecsFailClosed(t *testing.T) {
	w := harness.New(t)
	w.Cluster("edge", harness.Push)
	source, check := gaugeHealthCheck(t, w, gaugeScript), clusterHealthCheck(t, w, gaugeLiveness)
	w.WaitReady(check)
	w.Hub.Label(source, names.TenantNameLabel, "shop")
	w.WaitReason(source, pennantv1.InvalidSpecReason, names.TenantNameLabel)
	w.WaitNotReady(check, "HealthCheckInvalid", names.TenantNameLabel)

	clusterHealthCheck(t, w, "livenessChecks: [{name: gauge, type: HealthCheck}]")
	w.WaitReason(check, pennantv1.InvalidSpecReason, "spec.livenessChecks[0].livenessSourceRef must name a HealthCheck")
	clusterHealthCheck(t, w, addonsLiveness)
	w.WaitReady(check)
	w.Hub.Label(check, names.TenantNamespaceLabel, "shops")
	w.Hub.Label(check, names.TenantNameLabel, "shop")
	if status := w.WaitReason(check, pennantv1.InvalidSpecReason, "not supported here"); status.MatchedClusters != 0 {
		t.Errorf("a tenant's check reports on %d clusters", status.MatchedClusters)
	}
}

// healthEvents returns the type and note of each Event on the World's ClusterHealthCheck.
func healthEvents(w *harness.World) (texts []string) {
	for _, event := range w.Hub.List("Event", client.InNamespace("default"), client.MatchingFields{"involvedObject.name": w.Name}) {
		texts = append(texts, fmt.Sprint(event.Object["type"], " ", event.Object["message"]))
	}
	return texts
}
