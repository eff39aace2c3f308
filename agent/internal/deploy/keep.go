package deploy

import (
	"context"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pennant-fleet/pennant/agent/internal/apply"
	"github.com/pennant-fleet/pennant/agent/internal/inventory"
	"github.com/pennant-fleet/pennant/eventframework"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/names"
)

// reasonToKeep says why deleting an object would destroy what is not
// ours to remove. If that is only a matter of time, it returns an error instead.
func (s *sweep) reasonToKeep(ctx context.Context, entry held, found *apply.Found) (string, error) {
	d := s.d
	switch {
	case s.onlyAmended(entry, found):
		return "it is the trigger's match, which was only amended", nil
	case !apply.HoldsOthers(entry.GroupKind()) || found.DeletionTimestamp != nil:
		return "", nil
	case !apply.IsCRD(entry.GroupKind()):
		return s.reasonToKeepNamespace(entry)
	case s.removeCRDs:
		return "", nil
	}
	var wait error
	instance, err := found.Instance(ctx, func(id inventory.ID) bool {
		d.mu.Lock()
		defer d.mu.Unlock()
		holder, _ := d.Inventory.Holder(id)
		if !s.goesUnaided(holder.Bundle, entry) {
			return true
		}
		if wait == nil {
			wait = s.awaitWithdrawal(holder.Bundle)
		}
		return false
	})
	switch {
	case instance != nil:
		return "it has instances, such as " + instance.String(), nil
	case err != nil:
		return "", err
	}
	return "", wait
}

// onlyAmended reports whether the object is the very match that caused its bundle.
func (s *sweep) onlyAmended(entry held, found *apply.Found) bool {
	match := eventframework.Match{APIVersion: found.Kind.GroupVersion().String(), Kind: entry.Kind, Namespace: entry.Namespace, Name: entry.Name}
	return s.spec.Origin == s.d.Cluster && s.spec.Match == match.Key()
}

func (s *sweep) reasonToKeepNamespace(entry held) (string, error) {
	d, name := s.d, entry.Name
	if name == metav1.NamespaceDefault || name == d.Inventory.Namespace() || name == names.SveltosNamespace || strings.HasPrefix(name, "kube-") {
		return "the cluster needs it", nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	tenants := d.Inventory.BundlesIn(name)
	switch {
	case slices.ContainsFunc(tenants, func(key string) bool { return !s.goesUnaided(key, entry) }):
		return "it holds objects that are still deployed", nil
	case len(tenants) > 0:
		return "", s.awaitWithdrawal(tenants[0])
	}
	return "", nil
}

// goesUnaided reports whether a bundle is being deleted, may be waited for, and does not wait for that of entry to go first.
func (s *sweep) goesUnaided(key string, entry held) bool {
	d, b := s.d, s.d.bundles[key]
	return b.deleting() && s.waitsFor(b) && key != entry.owner.Bundle && !d.needs(d.bundles[entry.owner.Bundle], b, map[*bundle]bool{})
}

// awaitWithdrawal leaves another bundle's objects to its own withdrawal, which has checks and an order to keep.
func (s *sweep) awaitWithdrawal(key string) error {
	for _, owner := range s.d.Inventory.Owners(key) {
		s.await(holdings(owner))
	}
	b := s.d.bundles[key]
	return s.waitingFor(b, "waiting for "+b.spec.Name+" to be removed first")
}

func (s *sweep) keep(what string) {
	logr.FromContextOrDiscard(s.d.ctx).Info("Kept what was due for deletion", "what", what)
	*s.kept = append(*s.kept, what)
}

func keptCRD(name string) string { return "CustomResourceDefinition " + name + " (it has instances)" }

func keptNote(kept []string) string {
	if len(kept) == 0 {
		return ""
	}
	return assignment.Brief("kept " + strings.Join(slices.Compact(slices.Sorted(slices.Values(kept))), "; "))
}
