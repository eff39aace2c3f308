package events_test

import (
	"testing"

	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/names"
)

func TestATenantsHealthCheckReadsWithItsRights(t *testing.T) {
	w := harness.New(t)
	c := w.Cluster("edge", harness.Pull)
	c.Apply(harness.ConfigMap("gauge", "Healthy"))
	source := gaugeHealthCheck(t, w, gaugeScript)
	w.Hub.Label(source, names.TenantNamespaceLabel, w.Name)
	w.Hub.Label(source, names.TenantNameLabel, "shop")
	check := clusterHealthCheck(t, w, gaugeLiveness)
	w.WaitNotReady(check, "no RoleRequest gives system:serviceaccount:projectsveltos:$NS--shop rights")

	grant := func(resource string) {
		w.Source("roles", "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {namespace: $NS, name: shop}, "+
			"rules: [{apiGroups: [''], resources: ["+resource+"], verbs: [list, watch]}]}")
	}
	grant("pods")
	w.Hub.Apply("---\n{apiVersion: lib.projectsveltos.io/v1beta1, kind: RoleRequest, metadata: {name: $NS}, spec: {clusterSelector: $SELECT, " +
		"serviceAccountNamespace: $NS, serviceAccountName: shop, roleRefs: [{kind: ConfigMap, namespace: $NS, name: roles}]}}")
	w.WaitNotReady(check, "forbidden", "$NS--shop")
	grant("configmaps")
	w.WaitReady(check)

	w.Hub.Delete("RoleRequest/$NS")
	w.WaitNotReady(check, "no RoleRequest gives")
}
