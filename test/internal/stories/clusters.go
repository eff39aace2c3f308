package stories

import (
	"fmt"
	"os"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/clientcmd"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/kubeconfig"
)

// LayeredValues runs examples/layered-values.
func LayeredValues(t *testing.T, w *harness.World) {
	publish(w, "gateway", "1.0.0", `{apiVersion: v1, kind: ConfigMap, metadata: {name: gateway},
  data: {value: "{{ .Values.replicas }} {{ .Values.loadBalancer }} {{ .Values.registry }}"}}`)
	label := harness.Labelled("gateway", "required")
	other := w.Cluster("other", harness.Push, label)
	shop := w.Cluster("shop", harness.Pull, label, harness.Labelled("provider", "aws"), harness.Labelled("region", "eu-west-1"))
	w.Hub.Apply(edit(t, load(t, w, "layered-values", "").files["manifests.yaml"], "namespace: fleet", "namespace: $NS"))

	shop.WaitValue("gateway/gateway", "8 nlb eu.registry.example.com")
	other.WaitValue("gateway/gateway", "2 none registry.example.com")
	w.Hub.Label(other.Ref, "provider", "aws")
	other.WaitValue("gateway/gateway", "2 nlb aws.registry.example.com")
	w.Hub.Patch(other.Ref, "spec: {data: {region: eu-west-1}}")
	other.WaitValue("gateway/gateway", "3 nlb eu.registry.example.com")
	shop.WaitRevision("gateway/gateway", 1)
}

// VaultKubeconfig runs examples/vault-kubeconfig, and plays the part of External Secrets.
func VaultKubeconfig(t *testing.T, w *harness.World) {
	const cluster, external = "SveltosCluster/prod", "ExternalSecret/prod-kubeconfig"
	manifests, err := os.ReadFile(Root + "/vault-kubeconfig/manifests.yaml")
	w.Must(err)
	target := w.Cluster("neighbour", harness.Push).API
	w.Hub.Apply(definition("external-secrets.io", "SecretStore") + definition("external-secrets.io", "ExternalSecret"))
	w.Hub.Apply(edit(t, string(manifests), "namespace: fleet", "namespace: $NS"))
	w.Source("app", harness.ConfigMap("steady", "x")+harness.ConfigMap("edited", "old"))
	w.Profile("app", "clusterSelector: {matchLabels: {env: prod}}\n"+harness.PolicyRefs("app"))
	synchronise := func(value string) {
		w.Hub.Apply(fmt.Sprintf(`{apiVersion: v1, kind: Secret, stringData: {%s: %q}, metadata: {name: %s, ownerReferences: [
  {apiVersion: external-secrets.io/v1, kind: ExternalSecret, name: prod-kubeconfig, uid: %s, controller: true}]}}`,
			w.Hub.Field(external, ".spec.data[0].secretKey"), value, w.Hub.Field(external, ".spec.target.name"), w.Hub.Get(external).GetUID()))
	}

	w.WaitReason(cluster, pennantv1.InvalidKubeconfigReason, "does not exist")
	synchronise(AdminKubeconfig(t, w, target, "first"))
	target.WaitValue("edited", "old")
	deployed := target.Snapshot("ConfigMap/steady")

	synchronise(AdminKubeconfig(t, w, target, "second"))
	target.Delete("ClusterRoleBinding/$NS-first", "ServiceAccount/first")
	w.Source("app", harness.ConfigMap("steady", "x")+harness.ConfigMap("edited", "new"))
	target.WaitValue("edited", "new")
	w.WaitReady(cluster)
	deployed.ExpectUntouched()
}

// AdminKubeconfig makes a ServiceAccount a cluster's administrator, and returns a kubeconfig with a new token of it.
func AdminKubeconfig(t *testing.T, w *harness.World, cluster *harness.API, account string) string {
	t.Helper()
	cluster.Apply(fmt.Sprintf(`---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: %[1]s}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: $NS-%[1]s}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, namespace: $NS, name: %[1]s}]`, account))
	request := &authenticationv1.TokenRequest{}
	w.Must(cluster.Client.SubResource("token").Create(t.Context(), harness.Read[corev1.ServiceAccount](cluster, "ServiceAccount/"+account), request))
	config, err := clientcmd.LoadFromFile(cluster.Server.Kubeconfig)
	w.Must(err)
	text, err := clientcmd.Write(*kubeconfig.WithToken(config, request.Status.Token))
	w.Must(err)
	return string(text)
}
