//go:build unix

package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-logr/logr"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/pennant-fleet/pennant/agent"
	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	"github.com/pennant-fleet/pennant/internal/join"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/sandbox/sandboxtest"
)

const hubNamespace = "fleet-hub"

// colourProfile deploys a Secret of its own name. It is given that name, a deploymentType and a colour.
const colourProfile = `
apiVersion: v1
kind: ConfigMap
metadata: {name: %[1]s-source, annotations: {projectsveltos.io/template: "true"}}
data:
  colour.yaml: '{apiVersion: v1, kind: Secret, metadata: {name: %[1]s, namespace: default}, stringData: {colour: %[3]s}}'
---
apiVersion: config.projectsveltos.io/v1beta1
kind: ClusterProfile
metadata: {name: %[1]s}
spec:
  clusterSelector: {matchLabels: {site: edge}}
  policyRefs: [{kind: ConfigMap, namespace: default, name: %[1]s-source, deploymentType: %[2]s}]
`

func (s site) order(profile, deploymentType, colour string) {
	s.t.Helper()
	s.apply(fmt.Sprintf(colourProfile, profile, deploymentType, colour))
}

func (s site) awaitColour(name, colour string) {
	s.t.Helper()
	var secret corev1.Secret
	s.await("default", name, &secret, func() error {
		if got := string(secret.Data["colour"]); got != colour {
			return fmt.Errorf("its colour is %q", got)
		}
		return nil
	})
}

func (s site) awaitCondition(profile string, status metav1.ConditionStatus, message string) {
	s.t.Helper()
	var object configv1.ClusterProfile
	s.await("", profile, &object, func() error {
		ready := meta.FindStatusCondition(object.Status.Conditions, "Ready")
		if ready == nil || ready.Status != status || !strings.Contains(ready.Message, message) {
			return fmt.Errorf("its condition is %+v", ready)
		}
		return nil
	})
}

// TestChartFromInstallToUninstall is one story, because each step needs what the last one left.
func TestChartFromInstallToUninstall(t *testing.T) {
	t.Parallel()
	log.SetLogger(logr.Discard())
	clusters := sandboxtest.Clusters(t, "management", "edge")
	hub, edge := newSite(t, clusters[0]), newSite(t, clusters[1])
	hub.apply(`{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "` + hubNamespace + `", "labels": {"pod-security.kubernetes.io/enforce": "restricted"}}}`)
	helm := func(args ...string) { hub.run("helm", append(args, "--namespace", hubNamespace)...) }

	t.Log("An older chart is installed, and one of two replicas deploys to both clusters.")
	trusted := storeJoinCertificate(hub)
	helm("install", "pennant", olderChart(t), "--set=join.enabled=true,join.url=https://join.example.com,join.tlsSecretName=join-tls")
	first := hub.admit(hubNamespace, "pennant-hub")
	leader := first.start(t, "--join-bind-address=127.0.0.1:0")
	runPullAgent(hub, edge)
	joinAddress := freeAddress(t)
	standby := first.start(t, "--join-bind-address="+joinAddress)
	hub.order("remote", "Remote", "blue")
	hub.order("local", "Local", "blue")
	edge.awaitColour("remote", "blue")
	hub.awaitColour("local", "blue")
	hub.awaitCondition("remote", metav1.ConditionTrue, "")
	expectStandingBy(t, standby)
	sandboxtest.Eventually(t, "the standby's join endpoint", func() error {
		connection, err := (&tls.Dialer{Config: &tls.Config{RootCAs: trusted, ServerName: "join.example.com"}}).DialContext(t.Context(), "tcp", joinAddress)
		if err != nil {
			return err
		}
		return connection.Close()
	})

	t.Log("The leader frees its Lease when it stops, and the standby carries on.")
	before := leaseHolder(hub)
	leader.Terminate()
	if leaseHolder(hub) == before {
		t.Errorf("%s has stopped, and still holds the Lease", before)
	}
	hub.order("remote", "Remote", "green")
	edge.awaitColour("remote", "green")

	t.Log("A hub that loses its Lease exits.")
	lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: hubNamespace, Name: "pennant-hub"}}
	must(t, hub.api.Patch(t.Context(), lease, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"holderIdentity":"another"}}`))))
	if err := standby.WaitExit(); err == nil || standby.LogLines("lost the Lease "+hubNamespace+"/pennant-hub to") == "" || leaseHolder(hub) != "another" {
		t.Fatalf("it ended with %v, and left the Lease to %q", err, leaseHolder(hub))
	}
	must(t, hub.api.Delete(t.Context(), lease))

	t.Log("An upgrade changes the CRDs, takes cluster-admin away, and turns sharding on.")
	schemaTitle := func() string {
		return hub.run("kubectl", "get", "crd/clusterprofiles.config.projectsveltos.io", "-o=jsonpath={.spec.versions[0].schema.openAPIV3Schema.title}")
	}
	old := schemaTitle()
	helm("upgrade", "pennant", chartFolder, "--set=hub.readOnlyManagement=true,hub.sharding=true")
	if now := schemaTitle(); old != "older" || now != "" {
		t.Errorf("the title of the CRD's schema went from %q to %q", old, now)
	}
	expectReadOnlyManagement(hub, edge)

	t.Log("An uninstall leaves profiles and add-ons.")
	helm("uninstall", "pennant")
	if left := hub.run("kubectl", "get", "deployments,serviceaccounts,poddisruptionbudgets,clusterroles,clusterrolebindings",
		"-A", "-l=app.kubernetes.io/name=pennant-hub", "-o=name"); left != "" {
		t.Errorf("left behind:\n%s", left)
	}
	var profile configv1.ClusterProfile
	if hub.await("", "remote", &profile, nil); profile.DeletionTimestamp != nil {
		t.Error("the profile is being deleted")
	}
	if going := hub.run("kubectl", "get", "crds", "-o=jsonpath={.items[*].metadata.deletionTimestamp}"); going != "" {
		t.Errorf("CRDs are being deleted: %s", going)
	}
	edge.awaitColour("remote", "red")
}

// olderChart differs from the real one in a CRD.
func olderChart(t *testing.T) string {
	folder := t.TempDir()
	must(t, os.CopyFS(folder, os.DirFS(chartFolder)))
	path := filepath.Join(folder, "crd", "config.projectsveltos.io_clusterprofiles.yaml")
	text, err := os.ReadFile(path)
	must(t, err)
	must(t, os.WriteFile(path, []byte(strings.Replace(string(text), "openAPIV3Schema:\n", "openAPIV3Schema:\n        title: older\n", 1)), 0o600))
	return folder
}

func storeJoinCertificate(hub site) *x509.CertPool {
	certificate, key, err := cert.GenerateSelfSignedCertKey("join.example.com", nil, nil)
	must(hub.t, err)
	must(hub.t, hub.api.Create(hub.t.Context(), &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: hubNamespace, Name: "join-tls"}, Type: corev1.SecretTypeTLS,
		Data: map[string][]byte{corev1.TLSCertKey: certificate, corev1.TLSPrivateKeyKey: key},
	}))
	pool, err := cert.NewPoolFromBytes(certificate)
	must(hub.t, err)
	return pool
}

func freeAddress(t *testing.T) string {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

// runPullAgent registers edge, applies the manifest for it, and runs its agent under the ServiceAccount in that manifest.
func runPullAgent(hub, edge site) {
	t := hub.t
	registration := join.Registration{Namespace: "fleet", Name: "edge", Labels: map[string]string{"site": "edge"}}
	manifest, err := join.Pull(t.Context(), hub.api, hub.Config, registration, join.PullOptions{})
	must(t, err)
	edge.apply(string(manifest))
	config := edge.admit(names.SystemNamespace, "pennant-agent").config
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() {
		if err := agent.RunPull(t.Context(), config, agent.PullOptions{}); err != nil && !errors.Is(err, context.Canceled) {
			t.Error(err)
		}
	})
}

func leaseHolder(hub site) string {
	var lease coordinationv1.Lease
	hub.await(hubNamespace, "pennant-hub", &lease, nil)
	return *lease.Spec.HolderIdentity
}

func expectStandingBy(t *testing.T, standby *replica) {
	t.Helper()
	sandboxtest.Eventually(t, "the standby to have tried twice", func() error {
		if tries := standby.made(`^GET .*/leases/pennant-hub\b`); len(tries) < 2 {
			return fmt.Errorf("it has made %q", tries)
		}
		return nil
	})
	// An agent would read its inventory before anything else. The join endpoint watches its own Secrets.
	work := standby.made(`^P|^DELETE|watch=true|/secrets`)
	work = slices.DeleteFunc(work, regexp.MustCompile(`^GET .*join-url`).MatchString)
	if len(work) > 0 {
		t.Errorf("the standby works:\n%s", strings.Join(work, "\n"))
	}
}

// expectReadOnlyManagement shows that the listed rules are enough for both modes of cluster, and for nothing else.
func expectReadOnlyManagement(hub, edge site) {
	t := hub.t
	confined := hub.admit(hubNamespace, "pennant-hub")
	asHub, err := client.New(confined.config, client.Options{})
	must(t, err)
	if err := asHub.Create(t.Context(), &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: "any"}}, client.DryRunAll); !apierrors.IsForbidden(err) {
		t.Errorf("creating a ClusterRole as the hub: %v", err)
	}
	process := confined.start(t)

	kubeconfig, err := os.ReadFile(edge.Kubeconfig)
	must(t, err)
	must(t, join.Push(t.Context(), hub.api, join.Registration{Namespace: "fleet", Name: "pushed"}, kubeconfig))
	_, err = join.Pull(t.Context(), hub.api, hub.Config, join.Registration{Namespace: "more", Name: "pulled"}, join.PullOptions{})
	must(t, err)
	hub.run("kubectl", "wait", "--namespace=fleet", "--for=jsonpath={.status.ready}=true", "--timeout=1m", "sveltoscluster/pushed")
	hub.order("remote", "Remote", "red")
	edge.awaitColour("remote", "red")
	hub.awaitCondition("remote", metav1.ConditionTrue, "")

	// The hub's role would allow this Secret.
	hub.order("local", "Local", "red")
	hub.awaitCondition("local", metav1.ConditionFalse, "--read-only-management")
	hub.awaitColour("local", "blue")

	hub.run("kubectl", "delete", "--namespace=more", "--timeout=1m", "sveltoscluster/pulled")
	process.Terminate()
	if len(process.made(`^PUT .*/secrets/pennant-journal-.*: 200`)) == 0 {
		t.Error("the hub has not run as a replica")
	}
	if refused := process.made(`: 403`); len(refused) > 0 {
		t.Errorf("the hub's role lacks:\n%s", strings.Join(slices.Compact(refused), "\n"))
	}
}
