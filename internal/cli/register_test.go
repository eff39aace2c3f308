package cli

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/config/crd"
	"github.com/pennant-fleet/pennant/internal/credential"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/sandbox/sandboxtest"
	"github.com/pennant-fleet/pennant/internal/sandbox/servers"
	"github.com/pennant-fleet/pennant/internal/scheme"
)

// runRegister runs the arguments of register, or a whole deregister command.
func runRegister(ctx context.Context, hubKubeconfig, line string) (stdout, stderr string, err error) {
	var out, notes bytes.Buffer
	root := NewCommand()
	root.SetOut(&out)
	root.SetErr(&notes)
	if !strings.HasPrefix(line, "deregister") {
		line = "register " + line
	}
	root.SetArgs(append(strings.Fields(line), "--kubeconfig", hubKubeconfig))
	err = root.ExecuteContext(ctx)
	return out.String(), notes.String(), err
}

// registerHub is an API server with the CRDs, but no controller.
type registerHub struct {
	client.Client
	server *servers.Cluster
}

func TestRegister(t *testing.T) {
	hub := registerHub{server: sandboxtest.Cluster(t)}
	hub.refuses(t, "a --pull", "lacks Pennant's CRDs")
	if err := hub.server.Apply(t.Context(), crd.Manifest()); err != nil {
		t.Fatal(err)
	}
	var err error
	if hub.Client, err = client.New(hub.server.Config, client.Options{Scheme: scheme.New()}); err != nil {
		t.Fatal(err)
	}
	t.Run("bad input is refused before anything is written", hub.testBadInput)
	t.Run("push stores one self-contained context", hub.testPush)
	t.Run("pull prints a manifest that works", hub.testPull)
	t.Run("a created account replaces the user's credentials, and goes with the cluster", hub.testAccount)
	t.Run("a vcluster's Secret is used and never written", hub.testVCluster)
	t.Run("a Cluster API cluster stays out once it is deregistered", hub.testClusterAPI)
}

func (h registerHub) succeeds(t *testing.T, line string) (stdout, stderr string) {
	t.Helper()
	stdout, stderr, err := runRegister(t.Context(), h.server.Kubeconfig, line)
	if err != nil {
		t.Fatalf("register %s: %v", line, err)
	}
	return stdout, stderr
}

func (h registerHub) refuses(t *testing.T, line, want string) {
	t.Helper()
	stdout, _, err := runRegister(t.Context(), h.server.Kubeconfig, line)
	if err == nil || !strings.Contains(err.Error(), want) || stdout != "" {
		t.Errorf("register %s: got output %q and error %v, want error %q", line, stdout, err, want)
	}
}

func (h registerHub) read(t *testing.T, namespace, name string, object client.Object) {
	t.Helper()
	if err := h.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: name}, object); err != nil {
		t.Fatal(err)
	}
}

func (h registerHub) writes(t *testing.T) int {
	t.Helper()
	count, err := h.server.Writes(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return count
}

func (h registerHub) testBadInput(t *testing.T) {
	before := h.writes(t)
	push := " --cluster-kubeconfig " + h.server.Kubeconfig
	for line, want := range map[string]string{
		"--pull":                                            "an argument is missing",
		"a":                                                 "either --cluster-kubeconfig",
		"a --pull" + push:                                   "either --cluster-kubeconfig",
		"a --server https://a.example" + push:               "--server needs --pull",
		"a --cluster-context gone" + push:                   "gone",
		"a --cluster-kubeconfig absent.yaml":                "absent.yaml",
		"Prod --pull":                                       `cluster name "Prod"`,
		"a -n a.b --pull":                                   `namespace "a.b"`,
		"a --pull --label env":                              "key=value",
		"a --pull --label env=a/b":                          `label env: value "a/b"`,
		"a --pull --label a=1 --label a=2":                  "two values",
		"a --pull --server a.example":                       "https://",
		"a --pull --token-duration 1m":                      "at least 10m",
		"a --pull --token-duration -1h":                     "at least 10m",
		"a --pull --server https://u:secret@a.example":      "without a password",
		"a --pull --agent-namespace A":                      `agent namespace "A"`,
		"a --pull --agent-image=é":                          "not the name of an image",
		"a --pull --data =x":                                "must not be empty",
		"a --pull --data region":                            `--data "region"`,
		"a --url" + push:                                    "--url needs --pull",
		"a --vcluster" + push:                               "either --cluster-kubeconfig",
		"a --cluster-server https://a.example" + push:       "--cluster-server needs --create-service-account or --vcluster",
		"a --vcluster --cluster-server http://a.example":    "https://",
		"a --create-service-account":                        "needs --cluster-context",
		"a --create-service-account --cluster-context gone": "gone",
		"mgmt -n mgmt" + push:                               "hub's own cluster",
		"deregister":                                        "an argument is missing",
		"deregister fleet/absent":                           `no cluster "absent"`,
		"deregister fleet/a -n other":                       "not in namespace other",
		"fleet/a -n other --pull":                           "not in namespace other",
		"mgmt/mgmt --pull":                                  "hub's own cluster",
		"deregister mgmt/mgmt":                              "hub's own cluster",
		"mgmt -n mgmt --pull":                               "hub's own cluster",
	} {
		h.refuses(t, line, want)
	}
	if got := h.writes(t) - before; got != 0 {
		t.Errorf("refused commands made %d writes", got)
	}
}

func (h registerHub) testPush(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"ca.crt": "the authority", "config": `
current-context: dev
contexts: [{name: prod, context: {cluster: prod, user: prod}}, {name: dev, context: {cluster: prod, user: dev}}]
clusters: [{name: prod, cluster: {server: "https://prod.example", certificate-authority: ca.crt}}]
users: [{name: prod, user: {token: wanted}}, {name: dev, user: {exec: {command: login}}}]`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	line := "prod -n push --cluster-kubeconfig " + filepath.Join(dir, "config")
	if _, stderr := h.succeeds(t, line+" --label env=prod"); !strings.Contains(stderr, "uses exec") {
		t.Errorf("no warning about the credential plugin: %q", stderr)
	}
	line += " --cluster-context prod --label tier=1"
	h.succeeds(t, line)
	before := h.writes(t)
	h.succeeds(t, line)
	if got := h.writes(t) - before; got != 0 {
		t.Errorf("repeating the command made %d writes", got)
	}
	h.refuses(t, "prod -n push --pull", "cannot be changed")

	var cluster libv1.SveltosCluster
	var secret corev1.Secret
	h.read(t, "push", "prod", &cluster)
	h.read(t, "push", names.Kubeconfig("prod"), &secret)
	if cluster.Labels["env"] != "prod" || cluster.Labels["tier"] != "1" {
		t.Errorf("labels are %v", cluster.Labels)
	}
	stored, err := clientcmd.Load(secret.Data["kubeconfig"])
	if err != nil || len(stored.AuthInfos) != 1 || stored.AuthInfos["prod"] == nil ||
		string(stored.Clusters["prod"].CertificateAuthorityData) != "the authority" {
		t.Errorf("stored kubeconfig, with error %v:\n%s", err, secret.Data["kubeconfig"])
	}
}

func (h registerHub) testPull(t *testing.T) {
	h.refuses(t, "edge -n pull --pull --timeout 300ms", "check that pennant-hub is running")
	var cluster libv1.SveltosCluster
	h.read(t, "pull", "edge", &cluster)
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{
		Namespace: "pull", Name: credential.Exchange("edge"),
		OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(&cluster, libv1.GroupVersion.WithKind(libv1.SveltosClusterKind))},
	}}
	if err := h.Create(t.Context(), account); err != nil {
		t.Fatal(err)
	}

	manifest, stderr := h.succeeds(t, "edge -n pull --pull")
	if !strings.Contains(stderr, "token expires at") || !strings.Contains(stderr, "--server") {
		t.Errorf("stderr lacks the expiry or the warning about a loopback address: %q", stderr)
	}
	if err := h.server.Apply(t.Context(), manifest); err != nil {
		t.Fatal(err)
	}
	var secret corev1.Secret
	h.read(t, names.SystemNamespace, names.HubCredentials, &secret)
	if got := string(secret.Data[names.HubCredentialsNamespaceKey]) + "/" + string(secret.Data[names.HubCredentialsNameKey]); got != "pull/edge" {
		t.Errorf("the agent is told that it is %s", got)
	}
	if got, want := userOf(t, secret.Data[names.HubCredentialsKubeconfig], string(secret.Data[credential.BootstrapKey])), "system:serviceaccount:pull:"+account.Name; got != want {
		t.Errorf("the agent reaches the hub as %s, want %s", got, want)
	}

	// The namespace enforces the restricted Pod Security Standard.
	var deployment appsv1.Deployment
	h.read(t, names.SystemNamespace, "pennant-agent", &deployment)
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: deployment.Namespace, Name: "agent"}, Spec: deployment.Spec.Template.Spec}
	if err := h.Create(t.Context(), pod); err != nil {
		t.Errorf("the agent's Pod is not admitted: %v", err)
	}

	// A name that YAML would read as a number, of a namespace that others may use.
	manifest, _ = h.succeeds(t, "edge -n pull --pull --agent-namespace 123")
	if err := h.server.Apply(t.Context(), manifest); err != nil {
		t.Fatal(err)
	}
	var namespace corev1.Namespace
	var binding rbacv1.ClusterRoleBinding
	h.read(t, "", "123", &namespace)
	h.read(t, "123", "pennant-agent", &deployment)
	h.read(t, "", "pennant-agent", &binding)
	if level := namespace.Labels["pod-security.kubernetes.io/enforce"]; level != "" || binding.Subjects[0].Namespace != names.SystemNamespace {
		t.Errorf("a second agent set its namespace's level to %q, and left the first one's binding with %v", level, binding.Subjects)
	}

	// No hub runs here, so the command has to revoke by itself.
	h.refuses(t, "deregister edge -n other", "did you mean pull/edge?")
	h.succeeds(t, "deregister pull/edge")
	h.expectGone(t, account)
}

func userOf(t *testing.T, kubeconfig []byte, token string) string {
	t.Helper()
	config, err := clientcmd.RESTConfigFromKubeConfig(kubeconfig)
	if err != nil {
		t.Fatal(err)
	}
	config.BearerToken = cmp.Or(token, config.BearerToken)
	agent, err := client.New(config, client.Options{Scheme: scheme.New()})
	if err != nil {
		t.Fatal(err)
	}
	var review authenticationv1.SelfSubjectReview
	if err := agent.Create(t.Context(), &review); err != nil {
		t.Fatal(err)
	}
	return review.Status.UserInfo.Username
}
