package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/clusterapi"
	"github.com/pennant-fleet/pennant/internal/kubeconfig"
	"github.com/pennant-fleet/pennant/internal/names"
)

func (h registerHub) expectGone(t *testing.T, objects ...client.Object) {
	t.Helper()
	for _, object := range objects {
		if err := h.Get(t.Context(), client.ObjectKeyFromObject(object), object); !apierrors.IsNotFound(err) {
			t.Errorf("%T %s: got error %v, want NotFound", object, object.GetName(), err)
		}
	}
}

// pluginKubeconfig reaches the hub's own server as its administrator, through a credential plugin.
func (h registerHub) pluginKubeconfig(t *testing.T) string {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the plugin is echo")
	}
	config, err := clientcmd.LoadFromFile(h.server.Kubeconfig)
	if err != nil {
		t.Fatal(err)
	}
	const version = "client.authentication.k8s.io/v1"
	user := kubeconfig.User(config)
	answer := fmt.Sprintf(`{"apiVersion": %q, "kind": "ExecCredential", "status": {"token": %q}}`, version, user.Token)
	user.Token, user.Exec = "", &clientcmdapi.ExecConfig{
		APIVersion: version, Command: "echo", Args: []string{answer}, InteractiveMode: clientcmdapi.NeverExecInteractiveMode,
	}
	text, err := clientcmd.Write(*config)
	path := filepath.Join(t.TempDir(), "config")
	if err == nil {
		err = os.WriteFile(path, text, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func (h registerHub) testAccount(t *testing.T) {
	line := "made -n push --create-service-account --token-duration 8h --cluster-kubeconfig " + h.pluginKubeconfig(t)
	h.succeeds(t, line+" --data zones=a,b")
	h.succeeds(t, line+" --data region=north")

	var cluster libv1.SveltosCluster
	var secret corev1.Secret
	h.read(t, "push", "made", &cluster)
	h.read(t, "push", names.Kubeconfig("made"), &secret)
	if data := cluster.Spec.Data; data["zones"] != "a,b" || data["region"] != "north" {
		t.Errorf("spec.data is %v", data)
	}
	renewal := cluster.Spec.TokenRequestRenewalOption
	if renewal == nil || renewal.TokenDuration.Duration != 8*time.Hour || renewal.RenewTokenRequestInterval.Duration != 2*time.Hour {
		t.Fatalf("the renewal option is %+v", renewal)
	}
	stored := secret.Data[kubeconfig.SecretKey]
	if strings.Contains(string(stored), h.server.Config.BearerToken) {
		t.Error("the user's own token was stored")
	}
	if got, want := userOf(t, stored, ""), "system:serviceaccount:"+renewal.SANamespace+":"+renewal.SAName; got != want {
		t.Errorf("the hub reaches the cluster as %s, want %s", got, want)
	}

	// A second registration on the same account must not take it along.
	twin := &libv1.SveltosCluster{ObjectMeta: metav1.ObjectMeta{Namespace: "push", Name: "twin"}, Spec: cluster.Spec}
	twin.Spec.KubeconfigName = secret.Name
	if err := h.Create(t.Context(), twin); err != nil {
		t.Fatal(err)
	}
	h.succeeds(t, "deregister twin -n push")
	binding := &rbacv1.ClusterRoleBinding{}
	h.read(t, "", renewal.SAName, binding)
	h.succeeds(t, "deregister made -n push")
	h.expectGone(t, &cluster, &secret, binding)
}

func (h registerHub) testVCluster(t *testing.T) {
	if _, stderr := h.succeeds(t, "dev -n team --vcluster"); !strings.Contains(stderr, "team/vc-dev does not exist yet") {
		t.Errorf("no warning about the missing Secret: %q", stderr)
	}
	own := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "vc-dev"}, StringData: map[string]string{"config": "its own"}}
	if err := h.Create(t.Context(), own); err != nil {
		t.Fatal(err)
	}
	expect := func(secret, key, server string) {
		t.Helper()
		var cluster libv1.SveltosCluster
		h.read(t, "team", "dev", &cluster)
		if cluster.GetKubeconfigName() != secret || cluster.Spec.KubeconfigKeyName != key || cluster.Annotations[kubeconfig.ServerAnnotation] != server ||
			cluster.Annotations[kubeconfig.TLSServerNameAnnotation] != "" {
			t.Errorf("got spec %+v and annotations %v, want key %s of %s at %q", cluster.Spec, cluster.Annotations, key, secret, server)
		}
	}
	expect("vc-dev", "config", "https://dev.team")
	routed := client.RawPatch(types.MergePatchType, []byte(`{"metadata": {"annotations": {"pennant.dev/tls-server-name": "dev.example.com"}}}`))
	if err := h.Patch(t.Context(), &libv1.SveltosCluster{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "dev"}}, routed); err != nil {
		t.Fatal(err)
	}
	h.succeeds(t, "dev -n team --cluster-kubeconfig "+h.server.Kubeconfig)
	expect(names.Kubeconfig("dev"), kubeconfig.SecretKey, "")
	h.succeeds(t, "dev -n team --vcluster --cluster-server https://dev.example.com")
	expect("vc-dev", "config", "https://dev.example.com")
	h.succeeds(t, "deregister team/dev")

	var after corev1.Secret
	if h.read(t, "team", "vc-dev", &after); after.ResourceVersion != own.ResourceVersion {
		t.Error("the vcluster's Secret was written")
	}
}

func (h registerHub) testClusterAPI(t *testing.T) {
	err := h.server.Apply(t.Context(), `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: clusters.cluster.x-k8s.io}
spec:
  group: cluster.x-k8s.io
  scope: Namespaced
  names: {kind: Cluster, plural: clusters}
  versions: [{name: v1beta2, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: built, namespace: default}
---
apiVersion: lib.projectsveltos.io/v1beta1
kind: SveltosCluster
metadata: {name: built, namespace: default, annotations: {`+clusterapi.Annotation+`: "{}"}}`)
	if err != nil {
		t.Fatal(err)
	}
	h.refuses(t, "built -n default --vcluster", "Cluster API cluster")
	h.succeeds(t, "deregister default/built")
	cluster := &unstructured.Unstructured{}
	cluster.SetAPIVersion(clusterapi.Group + "/v1beta2")
	cluster.SetKind(clusterapi.Kind)
	if h.read(t, "default", "built", cluster); !clusterapi.Ignored(cluster) {
		t.Errorf("the Cluster has annotations %v, so the hub would register it again", cluster.GetAnnotations())
	}
}
