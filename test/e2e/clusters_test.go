package e2e_test

import (
	"fmt"
	"strings"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/clientcmd"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/names"
)

func TestPausedClusterHoldsEditsAndRemovals(t *testing.T) {
	harness.BothModes(t, func(_ *testing.T, w *harness.World, c *harness.Cluster) {
		witness := w.Cluster("witness", harness.Push)
		edited := w.ClusterProfile("edited", c.Only()+asManifest(w, "edited", "edited", "old"))
		deleted := w.ClusterProfile("deleted", c.Only()+asManifest(w, "deleted", "deleted", "old"))
		deployed := c.Snapshot("ConfigMap/edited", "ConfigMap/deleted")

		w.Hub.Patch(c.Ref, "spec: {paused: true}")
		w.WaitStatus(c.Ref, func(*harness.Status) error { return nil })
		w.Source("edited", harness.ConfigMap("edited", "new"))
		w.Hub.Delete(deleted)
		w.WaitNotReady(edited, c.Key.String(), "paused")
		w.WaitReason(deleted, pennantv1.DeletingReason, c.Key.String(), "paused")
		witness.Barrier()
		deployed.ExpectUntouched()

		w.Hub.Patch(c.Ref, "spec: {paused: false}")
		c.WaitValue("edited", "new")
		c.WaitAbsent("ConfigMap/deleted")
		w.Hub.WaitAbsent(deleted)
	})
}

func TestEmptySelectorSaysThatItMatchesNothing(t *testing.T) {
	w := harness.New(t)
	c := w.Cluster("edge", harness.Push)
	content := asManifest(w, "app", "app", "x")
	w.EventSource("namespace", "resourceSelectors: [{group: '', version: v1, kind: Namespace, name: $NS}]")
	for _, owner := range []string{
		w.ClusterProfile("app", "clusterSelector: {}\n"+content),
		w.Profile("app", "clusterSelector: {}\n"+content),
		w.EventTrigger("app", "sourceClusterSelector: {}\neventSourceName: $NS-namespace\n"+content),
	} {
		w.WaitReason(owner, pennantv1.NoClustersReason)
		w.WaitWarning(owner, "Selector", "matches nothing")
	}
	c.Barrier()
	c.ExpectAbsent("ConfigMap/app")
}

func TestUnsupportedFieldIsNamedAndTheRestDeploys(t *testing.T) {
	w := harness.New(t)
	c := w.Cluster("edge", harness.Push)
	const field = "spec.clusterRefs[0].kind"
	owner := w.ClusterProfile("app", "clusterSelector: $SELECT\nclusterRefs: [{kind: Machine, namespace: $NS, name: m}]\n"+asManifest(w, "a", "by-profile", "x"))
	w.Must(w.Contains(w.WaitNotReady(owner, field).Condition(pennantv1.UnsupportedCondition).Message, field))
	c.WaitPresent("ConfigMap/by-profile")

	status := w.WaitReady(w.ClusterProfile("app", harness.PolicyRefs("a")))
	if left := status.Condition(pennantv1.UnsupportedCondition); left.Type != "" {
		t.Errorf("without the field, status still has %+v", left)
	}
}

func TestLongNamesThatDifferOnlyAtTheEndStayApart(t *testing.T) {
	t.Parallel()
	for _, mode := range []harness.Mode{harness.Push, harness.Pull} {
		t.Run(string(mode), func(t *testing.T) {
			w := harness.New(t)
			c := w.Cluster(strings.Repeat("c-", 31)+"c", mode)
			// Between them, the two stems have a dash wherever a name may be cut.
			var profiles []string
			for n, stem := range []string{"p", "p", "pp", "pp"} {
				name := (stem + strings.Repeat("-p", 100))[:199-len(w.Name+"-")] + fmt.Sprint(n)
				object := fmt.Sprint("object-", n)
				profiles = append(profiles, w.ClusterProfile(name, asManifest(w, object, object, "x")))
			}
			for _, profile := range profiles {
				w.WaitReady(profile)
			}
			awaitSummaries := func(want int) {
				w.Eventually("a ClusterSummary for each profile", func() error {
					if got := len(w.Hub.List("ClusterSummary")); got != want {
						return fmt.Errorf("there are %d, not %d", got, want)
					}
					return nil
				})
			}
			awaitSummaries(4)
			staying := c.Snapshot("ConfigMap/object-1", "ConfigMap/object-3")

			w.Hub.Delete(profiles[0], profiles[2])
			c.WaitAbsent("ConfigMap/object-0", "ConfigMap/object-2")
			awaitSummaries(2)
			c.Barrier()
			staying.ExpectUntouched()
		})
	}
}

// connectAs rewrites a push cluster's kubeconfig with the token of a new administrator's account.
func connectAs(t *testing.T, w *harness.World, c *harness.Cluster, account, server string) {
	t.Helper()
	w.Define("$ACCOUNT", account)
	c.Apply(`
apiVersion: v1
kind: ServiceAccount
metadata: {name: $ACCOUNT}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: $NS-$ACCOUNT}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, namespace: $NS, name: $ACCOUNT}]`)
	token := &authenticationv1.TokenRequest{}
	w.Must(c.Client.SubResource("token").Create(t.Context(), harness.Read[corev1.ServiceAccount](c.API, "ServiceAccount/"+account), token))

	config, err := clientcmd.LoadFromFile(c.Server.Kubeconfig)
	w.Must(err)
	current := config.Contexts[config.CurrentContext]
	config.AuthInfos[current.AuthInfo].Token, config.Clusters[current.Cluster].Server = token.Status.Token, server
	text, err := clientcmd.Write(*config)
	w.Must(err)
	w.Hub.Patch("Secret/"+names.Kubeconfig(c.Key.Name), fmt.Sprintf("stringData: {kubeconfig: %q}", text))
}

func TestReplacedTokenTakesOverDeploymentDriftAndEvents(t *testing.T) {
	w := harness.New(t)
	c := w.Cluster("edge", harness.Push)
	// Revoking a token does not end the watches that it opened, so its route is cut as well.
	route := w.Proxy(c.Server.Config.Host)
	connectAs(t, w, c, "old", route.URL)
	awaitAttempt(w, route)
	c.Apply(request("a", ""))
	answerEach(w, "for", selectRequests, "x")
	w.Source("edited", harness.ConfigMap("edited", "old"))
	w.Source("rest", harness.ConfigMap("drifting", "wanted")+harness.ConfigMap("steady", "x"))
	w.WaitReady(w.ClusterProfile("app", detectDrift+harness.PolicyRefs("edited", "rest")))
	deployed := c.Snapshot("ConfigMap/steady", "ConfigMap/for-a")

	connectAs(t, w, c, "new", c.Server.Config.Host)
	c.Delete("ClusterRoleBinding/$NS-old", "ServiceAccount/old")
	route.Cut()

	w.Source("edited", harness.ConfigMap("edited", "new"))
	c.WaitValue("edited", "new")
	c.Patch("ConfigMap/drifting", "data: {value: drifted}")
	c.WaitValue("drifting", "wanted")
	c.Apply(request("b", ""))
	awaitAnswers(t, w, c, "for", "a", "b")
	deployed.ExpectUntouched()
}
