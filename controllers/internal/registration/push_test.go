package registration_test

import (
	"context"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/sandbox/sandboxtest"
)

// endpoint stands for a managed cluster whose health a test controls.
type endpoint struct {
	*httptest.Server
	failing, silent atomic.Bool
	probes          atomic.Int32
}

func newEndpoint(t *testing.T) *endpoint {
	e := &endpoint{}
	e.Server = httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		e.probes.Add(1)
		switch {
		case e.silent.Load():
			select {
			case <-r.Context().Done():
			case <-t.Context().Done():
			}
		case e.failing.Load():
			http.Error(w, "echoing "+r.Header.Get("Authorization"), http.StatusServiceUnavailable)
		default:
			_, _ = w.Write([]byte(`{"gitVersion": "v1.33.2+k3s1"}`))
		}
	}))
	t.Cleanup(e.Close)
	return e
}

func (e *endpoint) kubeconfig(user string) string {
	return kubeconfig(e.URL, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: e.Certificate().Raw}), user)
}

func (e *endpoint) awaitProbes(t *testing.T, more int32) {
	t.Helper()
	want := e.probes.Load() + more
	sandboxtest.Eventually(t, "further probes", func() error {
		if got := e.probes.Load(); got < want {
			return fmt.Errorf("%d of %d", got, want)
		}
		return nil
	})
}

func kubeconfig(server string, ca []byte, user string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Config, current-context: c, contexts: [{name: c, context: {cluster: c, user: u}}],
clusters: [{name: c, cluster: {server: %q, certificate-authority-data: %q}}], users: [{name: u, user: {%s}}]}`,
		server, base64.StdEncoding.EncodeToString(ca), user)
}

func (h *hub) setKubeconfig(t *testing.T, cluster, text string) {
	t.Helper()
	must(t, h.server.Apply(t.Context(), fmt.Sprintf("---\napiVersion: v1\nkind: Secret\nmetadata: {namespace: %s, name: %s}\ndata: {any-key: %q}",
		fleet, names.Kubeconfig(cluster), base64.StdEncoding.EncodeToString([]byte(text)))))
}

// push registers a cluster for the length of the test.
func (h *hub) push(t *testing.T, name string, e *endpoint, spec libv1.SveltosClusterSpec) *libv1.SveltosCluster {
	t.Helper()
	h.setKubeconfig(t, name, e.kubeconfig("token: hunter2"))
	cluster := h.register(t, name, spec)
	t.Cleanup(func() { must(t, h.Delete(context.WithoutCancel(t.Context()), cluster)) })
	return cluster
}

func testManagement(t *testing.T, h *hub) {
	cluster := management()
	h.awaitReason(t, cluster, pennantv1.ConnectedReason)
	h.awaitAgent(t, "mgmt", agentRuns{started: 1, running: 1, token: h.server.Config.BearerToken})
	h.patch(t, cluster, `{"metadata": {"labels": {"type": "mgmt"}}, "spec": {"kubeconfigName": "absent"}}`)

	h.stop()
	if runs := h.runsOf("mgmt"); runs.running != 0 {
		t.Errorf("an agent outlived its hub: %+v", runs)
	}
	h.start(t)
	h.awaitReason(t, cluster, pennantv1.ConnectedReason)
	if cluster.Labels["type"] != "mgmt" || cluster.Labels[names.VersionLabel] == "" {
		t.Errorf("labels are %v", cluster.Labels)
	}
}

func testQuietRestart(t *testing.T, h *hub) {
	writes := func() int {
		count, err := h.server.Writes(t.Context())
		must(t, err)
		return count
	}
	up, down := newEndpoint(t), newEndpoint(t)
	before := writes()
	h.awaitReason(t, h.push(t, "quiet-up", up, libv1.SveltosClusterSpec{}), pennantv1.ConnectedReason)
	up.awaitProbes(t, 1)
	// The test wrote a Secret and a cluster; the hub a report, an observation, a label and a status.
	if got := writes() - before; got != 6 {
		t.Errorf("a new cluster took %d writes, want 6", got)
	}

	lost := h.push(t, "quiet-down", down, libv1.SveltosClusterSpec{})
	h.awaitReason(t, lost, pennantv1.ConnectedReason)
	down.failing.Store(true)
	h.awaitReason(t, lost, pennantv1.UnreachableReason)
	patient := h.pull(t, "quiet-pull", 100_000)
	patient.report(t, `{"kubernetesVersion": "v1.34.1"}`)
	h.awaitReason(t, patient.cluster, pennantv1.ConnectedReason)
	gone := h.pull(t, "quiet-gone", 1)
	gone.beat(t, time.Now())
	gone.report(t, `{"kubernetesVersion": "v1.34.1"}`)
	h.awaitReason(t, gone.cluster, pennantv1.UnreachableReason)

	h.stop()
	before = writes()
	h.start(t)
	patient.beat(t, time.Now())
	down.awaitProbes(t, 5)
	up.awaitProbes(t, 2)
	if got := writes() - before; got != 0 {
		t.Errorf("the restart caused %d writes", got)
	}
}

func testKubeconfigLifecycle(t *testing.T, h *hub) {
	cluster := h.register(t, "late", libv1.SveltosClusterSpec{})
	h.awaitReason(t, cluster, pennantv1.InvalidKubeconfigReason, "fleet/late-sveltos-kubeconfig", "does not exist")
	h.setKubeconfig(t, "late", "")
	h.awaitReason(t, cluster, pennantv1.InvalidKubeconfigReason, "empty")

	// The hub's own API server serves as the managed cluster.
	withToken := func(token string) string {
		return kubeconfig(h.server.Config.Host, h.server.Config.CAData, "token: "+token)
	}
	h.setKubeconfig(t, "late", withToken("revoked"))
	h.awaitReason(t, cluster, pennantv1.UnreachableReason, "401", "never reached")
	if cluster.Status.Ready || h.runsOf("late").started > 0 {
		t.Errorf("a cluster that was never reached is in use: %+v", cluster.Status)
	}

	first := h.server.Config.BearerToken
	h.setKubeconfig(t, "late", withToken(first))
	h.awaitReason(t, cluster, pennantv1.ConnectedReason)
	h.awaitAgent(t, "late", agentRuns{started: 1, running: 1, token: first})
	h.setKubeconfig(t, "late", newEndpoint(t).kubeconfig("token: second"))
	h.awaitAgent(t, "late", agentRuns{started: 2, running: 1, token: "second"})

	must(t, h.Delete(t.Context(), &corev1.Secret{ObjectMeta: named(names.Kubeconfig("late"))}))
	h.awaitAgent(t, "late", agentRuns{started: 2, token: "second"})
	h.awaitReason(t, cluster, pennantv1.InvalidKubeconfigReason, "does not exist")
	if !cluster.Status.Ready {
		t.Error("status.ready reverted, which would withdraw the cluster's add-ons")
	}
}

func testHostAccess(t *testing.T, h *hub) {
	e := newEndpoint(t)
	cluster := h.register(t, "nosy", libv1.SveltosClusterSpec{})
	file := filepath.Join(t.TempDir(), "file")
	for field, user := range map[string]string{
		"exec":          `exec: {apiVersion: client.authentication.k8s.io/v1, command: "` + file + `", interactiveMode: Never}`,
		"auth-provider": `auth-provider: {name: oidc}`,
		"tokenFile":     `tokenFile: "` + file + `"`,
		"client-key":    `client-key: "` + file + `"`,
	} {
		h.setKubeconfig(t, "nosy", e.kubeconfig(user))
		h.awaitReason(t, cluster, pennantv1.InvalidKubeconfigReason, "key any-key: "+field+" would run a program or read a file")
	}
	if e.probes.Load() > 0 {
		t.Error("a refused kubeconfig was used")
	}
}

func testOutage(t *testing.T, h *hub) {
	e := newEndpoint(t)
	cluster := h.push(t, "flaky", e, libv1.SveltosClusterSpec{ConsecutiveFailureThreshold: new(int32(100_000))})
	h.awaitReason(t, cluster, pennantv1.ConnectedReason)
	if version, label := cluster.Status.Version, cluster.Labels[names.VersionLabel]; version != "v1.33.2+k3s1" || label != "v1.33.2" {
		t.Errorf("version is %q and its label %q", version, label)
	}

	e.failing.Store(true)
	e.awaitProbes(t, 5)
	before := cluster.ResourceVersion
	must(t, h.Get(t.Context(), client.ObjectKeyFromObject(cluster), cluster))
	if cluster.ResourceVersion != before {
		t.Errorf("failures below the threshold changed the status to %+v", cluster.Status)
	}

	h.patch(t, cluster, `{"spec": {"consecutiveFailureThreshold": 3}}`)
	h.awaitReason(t, cluster, pennantv1.UnreachableReason, "503", "last contact 2")
	status := cluster.Status
	if !status.Ready || status.ConnectionStatus != libv1.ConnectionDown || strings.Contains(status.FailureMessage, "hunter2") {
		t.Errorf("status during the outage: %+v", status)
	}

	e.failing.Store(false)
	h.awaitReason(t, cluster, pennantv1.ConnectedReason)
	if cluster.Status.FailureMessage != "" || cluster.Status.LastContactTime != nil {
		t.Errorf("status after the outage: %+v", cluster.Status)
	}
	h.awaitAgent(t, "flaky", agentRuns{started: 1, running: 1, token: "hunter2"})
}

func testSilentClusters(t *testing.T, h *hub) {
	const count = 20
	silent := newEndpoint(t)
	silent.silent.Store(true)
	for i := range count {
		h.push(t, fmt.Sprint("silent-", i), silent, libv1.SveltosClusterSpec{})
	}
	silent.awaitProbes(t, count-silent.probes.Load())
	h.awaitReason(t, h.push(t, "talkative", newEndpoint(t), libv1.SveltosClusterSpec{}), pennantv1.ConnectedReason)
	// Had the probes taken turns on the workers, these would have had to time out first.
	for i := range count {
		var cluster libv1.SveltosCluster
		must(t, h.Get(t.Context(), client.ObjectKey{Namespace: fleet, Name: fmt.Sprint("silent-", i)}, &cluster))
		if cluster.Status.Ready || cluster.Status.ConnectionStatus != "" {
			t.Errorf("%s has been judged already: %+v", cluster.Name, cluster.Status)
		}
	}
}

func testAgentRestart(t *testing.T, h *hub) {
	h.push(t, "crashing", newEndpoint(t), libv1.SveltosClusterSpec{})
	h.awaitAgent(t, "crashing", agentRuns{started: 2, running: 1, token: "hunter2"})
}

func testUnsupportedFields(t *testing.T, h *hub) {
	const field = "workloadIdentity"
	cluster := h.push(t, "cloudy", newEndpoint(t), libv1.SveltosClusterSpec{WorkloadIdentity: &libv1.WorkloadIdentity{Provider: "AWS"}})
	h.awaitReason(t, cluster, pennantv1.UnsupportedFieldReason, field)
	unsupported := meta.FindStatusCondition(cluster.Status.Conditions, pennantv1.UnsupportedCondition)
	if unsupported == nil || !strings.Contains(unsupported.Message, field) || cluster.Status.Ready {
		t.Errorf("status with %s: %+v", field, cluster.Status)
	}
	h.patch(t, cluster, fmt.Sprintf(`{"spec": {%q: null}}`, field))
	h.awaitReason(t, cluster, pennantv1.ConnectedReason)
	if len(cluster.Status.Conditions) != 1 {
		t.Errorf("conditions without %s: %+v", field, cluster.Status.Conditions)
	}
}

func testWindow(t *testing.T, h *hub) {
	daily := func(offset time.Duration) string {
		at := time.Now().UTC().Add(offset)
		return fmt.Sprintf("%d %d * * *", at.Minute(), at.Hour())
	}
	past, future := daily(-2*time.Hour), daily(2*time.Hour)
	cluster := h.push(t, "windowed", newEndpoint(t), libv1.SveltosClusterSpec{ActiveWindow: &libv1.ActiveWindow{From: past, To: future}})
	for _, step := range []struct {
		what, spec, reason string
		paused             bool
	}{
		{"inside a new window", `{}`, pennantv1.ConnectedReason, false},
		{"paused by hand", `{"paused": true}`, pennantv1.ConnectedReason, true},
		{"resumed by hand", `{"paused": false}`, pennantv1.ConnectedReason, false},
		{"outside the window", fmt.Sprintf(`{"activeWindow": {"from": %q, "to": %q}}`, future, past), pennantv1.ConnectedReason, true},
		{"resumed outside it", `{"paused": false}`, pennantv1.ConnectedReason, false},
		{"with a typo", `{"activeWindow": {"from": "0 25 * * *"}}`, pennantv1.InvalidSpecReason, true},
		{"corrected", fmt.Sprintf(`{"activeWindow": {"from": %q, "to": %q}}`, past, future), pennantv1.ConnectedReason, false},
	} {
		h.patch(t, cluster, `{"spec": `+step.spec+`}`)
		h.awaitReason(t, cluster, step.reason)
		if cluster.Spec.Paused != step.paused || (cluster.Status.NextPause == nil) != (step.reason == pennantv1.InvalidSpecReason) {
			t.Errorf("%s: paused is %t, and nextPause %v", step.what, cluster.Spec.Paused, cluster.Status.NextPause)
		}
	}
}
