package deploy

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"github.com/pennant-fleet/pennant/agent/internal/inventory"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
)

func emptyInventory(t *testing.T) *inventory.Inventory {
	t.Helper()
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	core, err := corev1client.NewForConfig(&rest.Config{Host: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	empty, err := inventory.Open(t.Context(), core, "system", types.NamespacedName{Namespace: "fleet", Name: "edge"})
	if err != nil {
		t.Fatal(err)
	}
	return empty
}

// The grace is too long for a test with real clusters.
func TestATenantsStuckWithdrawalDelaysAnothersOnlyForAWhile(t *testing.T) {
	for name, tc := range map[string]struct {
		leaving, stuck string
		since          time.Duration
		waits, bounded bool
	}{
		"an administrator, at first":      {stuck: "shop", waits: true, bounded: true},
		"an administrator, later":         {stuck: "shop", since: 2 * tenantGrace},
		"another tenant, later":           {leaving: "lab", stuck: "shop", since: 2 * tenantGrace},
		"the same tenant, later":          {leaving: "shop", stuck: "shop", since: 2 * tenantGrace, waits: true},
		"a tenant for an administrator's": {leaving: "shop", since: 2 * tenantGrace, waits: true},
	} {
		d := &Deployer{
			Config:  Config{Inventory: emptyInventory(t)},
			bundles: map[string]*bundle{}, dependents: map[string]map[*bundle]bool{}, waiters: map[topic]map[*worker]bool{},
		}
		withdraw := func(key, user string, entry inventory.ID, after ...assignment.Prerequisite) held {
			d.bundles[key] = &bundle{key: key, spec: &assignment.Bundle{
				Key: key, Name: key, User: user, DependsOn: after, Tombstone: &assignment.Tombstone{Mode: assignment.Delete},
			}}
			d.link(d.bundles[key], true)
			h := held{Entry: inventory.Entry{ID: entry}, owner: inventory.Owner{Bundle: key, Feature: libv1.FeatureResources}}
			d.Inventory.Hold(h.owner, key, h.Entry)
			return h
		}
		namespace := withdraw("base", tc.leaving, inventory.ID{Kind: "Namespace", Name: "apps"})
		withdraw("app", tc.stuck, inventory.ID{Kind: "ConfigMap", Namespace: "apps", Name: "a"}, assignment.Prerequisite{Key: "base"})
		s := &sweep{worker: &worker{d: d}, spec: d.bundles["base"].spec, began: time.Now().Add(-tc.since)}

		reason, forContent := s.reasonToKeepNamespace(namespace)
		for _, err := range []error{s.awaitDependents(d.bundles["base"]), forContent} {
			if (err != nil) != tc.waits || (judge(err).after > 0) != tc.bounded {
				t.Errorf("%s: the verdict is %+v", name, judge(err))
			}
		}
		if kept := reason != ""; kept == tc.waits {
			t.Errorf("%s: the reason to keep the namespace is %q", name, reason)
		}
	}
}
