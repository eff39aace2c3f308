package e2e_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/kubeconfig"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/test/internal/stories"
)

// awaitRenewedToken returns the token under the default key of renewal, once it is another than old.
func awaitRenewedToken(w *harness.World, c *harness.Cluster, old string) (token string) {
	w.Eventually("a renewed token", func() error {
		config, err := kubeconfig.Parse(harness.Read[corev1.Secret](w.Hub, "Secret/"+names.Kubeconfig(c.Key.Name)).Data["re-kubeconfig"])
		if err != nil {
			return err
		}
		if token = kubeconfig.User(config).Token; token == old {
			return errors.New("it is the old one")
		}
		return nil
	})
	return token
}

func TestRenewedTokensKeepDeploymentDriftAndEventsGoing(t *testing.T) {
	w := harness.New(t)
	c := w.Cluster("edge", harness.Push)
	w.Hub.Patch("Secret/"+names.Kubeconfig("edge"), fmt.Sprintf("stringData: {kubeconfig: %q}", stories.AdminKubeconfig(t, w, c.API, "hub")))
	c.Apply(request("a", ""))
	answerEach(w, "for", selectRequests, "x")
	w.Source("app", harness.ConfigMap("drifting", "wanted")+harness.ConfigMap("steady", "x"))
	w.WaitReady(w.ClusterProfile("app", detectDrift+harness.PolicyRefs("app")))
	deployed := c.Snapshot("ConfigMap/steady", "ConfigMap/for-a")

	w.Hub.Patch(c.Ref, "spec: {tokenRequestRenewalOption: {renewTokenRequestInterval: 1s, tokenDuration: 1m}}")
	claims := kubeconfig.ClaimsOf(awaitRenewedToken(w, c, awaitRenewedToken(w, c, "")))
	if claims.Subject != w.Expand("system:serviceaccount:$NS:hub") || claims.Lifetime().Minutes() != 10 {
		t.Errorf("the renewed token claims %+v", claims)
	}
	w.Hub.WaitField(c.Ref, ".spec.kubeconfigKeyName", "re-kubeconfig")
	c.Patch("ConfigMap/drifting", "data: {value: drifted}")
	c.WaitValue("drifting", "wanted")
	c.Apply(request("b", ""))
	awaitAnswers(t, w, c, "for", "a", "b")

	c.Apply("{apiVersion: v1, kind: ServiceAccount, metadata: {name: powerless}}")
	w.Hub.Patch(c.Ref, "spec: {tokenRequestRenewalOption: {saName: powerless}}")
	w.WaitReady(c.Ref, "token renewal fails", "$NS/powerless may not create serviceaccounts/token", "expires at")
	c.Barrier()
	deployed.ExpectUntouched()
}

func TestVirtualClusterRegistersFromItsOwnSecret(t *testing.T) {
	const cluster = "SveltosCluster/dev"
	w := harness.New(t)
	target := w.Cluster("host", harness.Push).API
	// As vcluster writes it: for a port forward, and beside keys that hold no kubeconfig.
	unused, route := w.Proxy(target.Server.Config.Host), w.Proxy(target.Server.Config.Host)
	export := func(account string) {
		text := strings.Replace(stories.AdminKubeconfig(t, w, target, account), target.Server.Config.Host, strings.Replace(unused.URL, "127.0.0.1", "localhost", 1), 1)
		w.Hub.Apply(fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: vc-dev}, stringData: {certificate-authority: a, client-key: b, config: %q}}", text))
	}
	export("first")
	w.Hub.Apply(fmt.Sprintf(`{apiVersion: lib.projectsveltos.io/v1beta1, kind: SveltosCluster, spec: {kubeconfigName: vc-dev},
  metadata: {name: dev, annotations: {pennant.dev/server: %q, pennant.dev/tls-server-name: other.example.com}}}`, route.URL))
	w.WaitReason(cluster, pennantv1.ConnectingReason, "not other.example.com")
	w.Hub.Annotate(cluster, kubeconfig.TLSServerNameAnnotation, "")
	w.Source("app", harness.ConfigMap("app", "old"))
	w.Profile("app", "clusterRefs: [{kind: SveltosCluster, name: dev}]\n"+harness.PolicyRefs("app"))
	target.WaitValue("app", "old")

	export("second")
	target.Delete("ClusterRoleBinding/$NS-first")
	w.Source("app", harness.ConfigMap("app", "new"))
	target.WaitValue("app", "new")
	if unused.Attempts() > 0 {
		t.Error("the hub dialled the address in the kubeconfig")
	}
}
