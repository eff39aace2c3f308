package dashboard_test

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"testing"

	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/pennant-fleet/pennant/internal/cli"
	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/names"
)

// userWith returns the kubeconfig of a user who has these rules in the World's namespace, which is the context's too.
func userWith(t *testing.T, w *harness.World, name, rules string) string {
	t.Helper()
	w.Hub.Apply(fmt.Sprintf(`
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: %[1]s}, rules: [%[2]s]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: %[1]s}, roleRef: {kind: Role, name: %[1]s}, subjects: [{kind: User, name: $NS-%[1]s}]}`,
		name, rules))
	return kubeconfigWith(t, w, func(context *clientcmdapi.Context, _ *clientcmdapi.Cluster, user *clientcmdapi.AuthInfo) {
		context.Namespace, user.Impersonate = w.Name, w.Name+"-"+name
	})
}

func TestAPullClustersLastContactIsItsHeartbeatForWhoeverMayReadThat(t *testing.T) {
	w := harness.New(t)
	w.Cluster("edge", harness.Pull)
	const clusters = "{apiGroups: [lib.projectsveltos.io], resources: [sveltosclusters], verbs: [list, watch]}"
	for user, c := range map[string]struct{ rules, want string }{
		"with-leases":    {clusters + ", {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get]}", "Last contact 2"},
		"without-leases": {clusters, "Last contact In touch"},
	} {
		serve(t, w, userWith(t, w, user, c.rules)).waitFor("/clusters/$NS/edge", http.StatusOK, "Healthy · Pull", c.want)
	}
}

func TestAUserSeesWhatRBACAllowsAndNoMore(t *testing.T) {
	w := harness.New(t)
	w.Hub.Namespace("$NS-other")
	w.Cluster("own", harness.Push)
	w.Cluster("foreign", harness.Push, harness.InNamespace("$NS-other"))
	w.Source("sizes", "size: large")
	w.Hub.Apply(fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: token}, type: %s, stringData: {values.yaml: 'token: %s'}}", names.SourceSecret, apiToken))
	for _, profile := range []string{
		w.ClusterProfile("platform", deploy(w, "platform", "on")),
		w.Profile("open", release(w, w.Name+"-open", "1.0.0", "{image: {tag: a}, size: small}")+"  valuesFrom: [{kind: ConfigMap, name: sizes}]"),
		w.Profile("closed", release(w, w.Name+"-closed", "1.0.0", "{image: {tag: a}, token: ''}")+"  valuesFrom: [{kind: Secret, name: token}]"),
	} {
		w.WaitReady(profile)
	}

	d := serve(t, w, userWith(t, w, "tenant", `{apiGroups: [lib.projectsveltos.io, config.projectsveltos.io, pennant.dev], resources: ['*'], verbs: [get, list, watch]},
  {apiGroups: [''], resources: [configmaps], verbs: [get, list]}`))
	for _, source := range []string{
		d.waitFor("/", http.StatusOK, "Only namespace $NS is shown", "You may not list ClusterProfiles", "1 Cluster", "$NS/ own", "$NS-platform", "$NS/ open", "Live"),
		d.waitFor("/clusters/$NS/own", http.StatusOK, "Ready $NS/open", "Unconfirmed $NS-platform", "Only the agent's report tells of this one"),
		d.waitFor("/clusters/$NS/own/values", http.StatusOK, `size "large" ConfigMap $NS/sizes`, "you may not read Secret $NS/token"),
		d.waitFor("/profiles", http.StatusOK, "$NS/open", "1 of 1"),
		d.waitFor("/profiles/Profile/$NS/open", http.StatusOK, "1 updated"),
		d.waitFor("/profiles/ClusterProfile/$NS-platform", http.StatusForbidden, "you may not list ClusterProfiles"),
		d.waitFor("/events", http.StatusOK, "you may not list EventTriggers"),
	} {
		if strings.Contains(source, "foreign") || strings.Contains(source, apiToken) {
			t.Errorf("a page shows too much:\n%s", source)
		}
	}
	d.waitFor("/clusters/$NS-other/foreign", http.StatusNotFound, "outside namespace $NS")

	d = serve(t, w, userWith(t, w, "lister", "{apiGroups: [lib.projectsveltos.io], resources: [sveltosclusters], verbs: [list]}"))
	d.waitFor("/", http.StatusOK, "$NS/ own", "You may not list AgentReports", "You may not watch the fleet")
	d.waitFor("/clusters/$NS/own", http.StatusOK, "Connection Healthy")

	var output bytes.Buffer
	status := cli.Run(t.Context(), []string{"dashboard", "--listen", "127.0.0.1:0", "--kubeconfig", userWith(t, w, "stranger", "")}, &output, &output)
	if status != 1 || !strings.Contains(output.String(), "name a namespace of yours with -n") {
		t.Errorf("exit status %d: %s", status, &output)
	}
}
