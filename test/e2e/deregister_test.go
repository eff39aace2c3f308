package e2e_test

import (
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pennant-fleet/pennant/internal/credential"
	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/join"
	"github.com/pennant-fleet/pennant/internal/names"
)

func TestDeregisterKeepsTheAddOnsAndRevokesAtOnce(t *testing.T) {
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		w.Abandon()
		w.WaitReady(w.ClusterProfile("app", asManifest(w, "app", "app", "x")))
		deployed := c.Snapshot("ConfigMap/app")
		var held credential.Tokens
		if c.Mode == harness.Pull {
			held = holdingOf(w, c).Tokens
		}

		w.Must(join.Deregister(t.Context(), w.Hub.Client, c.Key, join.DeregisterOptions{}))
		if c.Mode == harness.Pull {
			// The API server still remembers the token, so it is the permission that must be gone.
			_, err := hubAs(w, held.Access).CoreV1().Secrets(w.Name).Get(t.Context(), names.Assignment(c.Key.Name), metav1.GetOptions{})
			if !apierrors.IsForbidden(err) && !apierrors.IsUnauthorized(err) {
				t.Errorf("reading the Assignment afterwards: %v", err)
			}
			awaitDead(t, w, held.Access, held.Renewal)
		}
		for _, kind := range []string{"SveltosCluster", "Secret", "ServiceAccount", "Role", "RoleBinding", "Lease", "AgentReport"} {
			for _, left := range w.Hub.List(kind) {
				w.Hub.WaitAbsent(kind + "/" + left.GetName())
			}
		}
		deployed.ExpectUntouched()
	})
}

func TestDeregisterWithdrawsOnlyWhatTheAgentConfirms(t *testing.T) {
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		w.Abandon()
		w.WaitReady(w.ClusterProfile("app", asManifest(w, "app", "app", "x")))
		// A trigger of another cluster aims at this one.
		source := w.Cluster("source", harness.Push, harness.Labelled("world", "elsewhere-$NS"))
		source.Apply(request("a", ""))
		w.EventSource("aimed", selectRequests)
		w.EventTrigger("aimed", "eventSourceName: $NS-aimed\nsourceClusterSelector: {matchLabels: {world: elsewhere-$NS}}\n"+
			"destinationClusterSelector: $SELECT\n"+asManifest(w, "aimed", "aimed", "x"))
		c.WaitPresent("ConfigMap/aimed")

		fails := func(timeout time.Duration, want string) {
			t.Helper()
			err := join.Deregister(t.Context(), w.Hub.Client, c.Key, join.DeregisterOptions{Withdraw: true, Timeout: timeout})
			if err == nil || !strings.Contains(err.Error(), w.Expand(want)) {
				t.Fatalf("got error %v, want %q", err, want)
			}
			if deleted := w.Hub.Field(c.Ref, ".metadata.deletionTimestamp"); deleted != "" {
				t.Fatal("the cluster was deleted before its add-ons")
			}
		}
		w.Hub.Patch(c.Ref, "spec: {paused: true}")
		fails(time.Minute, "it is paused")
		w.Hub.Patch(c.Ref, "spec: {paused: false}")

		c.Patch("ConfigMap/app", "metadata: {finalizers: [example.com/hold]}")
		fails(300*time.Millisecond, "$NS-app")
		c.Patch("ConfigMap/app", "metadata: {finalizers: null}")

		w.Must(join.Deregister(t.Context(), w.Hub.Client, c.Key, join.DeregisterOptions{Withdraw: true, Timeout: time.Minute}))
		c.ExpectAbsent("ConfigMap/app", "ConfigMap/aimed")
		w.Hub.ExpectAbsent(c.Ref)
	})
}
