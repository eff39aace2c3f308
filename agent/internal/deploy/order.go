package deploy

import (
	"slices"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
)

// link enters a bundle among the dependents of its prerequisites, or takes it out.
func (d *Deployer) link(b *bundle, linked bool) {
	if b.spec == nil {
		return
	}
	if delete(d.grants, b); b.spec.Grants != "" {
		if linked {
			d.grants[b] = true
		}
		d.signal(rightsOf(b.spec.Grants))
	}
	for _, p := range b.spec.DependsOn {
		if d.dependents[p.Key] == nil {
			d.dependents[p.Key] = map[*bundle]bool{}
		}
		d.dependents[p.Key][b] = true
		if !linked {
			if delete(d.dependents[p.Key], b); len(d.dependents[p.Key]) == 0 {
				delete(d.dependents, p.Key)
			}
			d.signal(dependentsOf(p.Key))
		}
	}
}

// announce wakes those that wait for a bundle whose result may have changed.
func (d *Deployer) announce(b *bundle) {
	b.report = nil
	if b.spec == nil {
		return
	}
	if d.grants[b] {
		d.noteGrant(b)
	}
	if len(d.waiters[bundleReady(b.key)]) > 0 && d.ready(b) {
		d.signal(bundleReady(b.key))
	}
	for _, p := range b.spec.DependsOn {
		d.signal(dependentsOf(p.Key))
	}
}

func (d *Deployer) ready(b *bundle) bool {
	return b.live() && !b.spec.DryRun && d.reportOf(b).State == pennantv1.StateReady
}

// awaitPrerequisites returns nil once all that spec depends on is ready at its current revision.
func (w *worker) awaitPrerequisites(spec *assignment.Bundle) error {
	d := w.d
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, p := range spec.DependsOn {
		b := d.bundles[p.Key]
		if p.RemovalOnly || d.ready(b) {
			continue
		}
		w.await(bundleReady(p.Key))
		if !b.live() {
			return waiting("waiting for %s, which is not assigned to this cluster", p.Name)
		}
		return waiting("waiting for %s", p.Name)
	}
	return nil
}

// awaitDependents returns nil once nothing that depends on b is left in the cluster. Nothing keeps rights from being revoked.
func (s *sweep) awaitDependents(b *bundle) error {
	if s.spec.Grants != "" {
		return nil
	}
	d := s.d
	d.mu.Lock()
	defer d.mu.Unlock()
	var first *bundle
	for dependent := range d.dependents[b.key] {
		// The members of a cycle would wait for each other for ever.
		if (first == nil || dependent.spec.Name < first.spec.Name) && len(d.Inventory.Owners(dependent.key)) > 0 &&
			s.waitsFor(dependent) && !d.needs(b, dependent, map[*bundle]bool{}) {
			first = dependent
		}
	}
	if first == nil {
		return nil
	}
	s.await(dependentsOf(b.key))
	return s.waitingFor(first, "waiting for "+first.spec.Name+", which depends on it, to be removed first")
}

// needs reports whether b depends on other, directly or not.
func (d *Deployer) needs(b, other *bundle, seen map[*bundle]bool) bool {
	if b == nil || b.spec == nil || seen[b] {
		return false
	}
	seen[b] = true
	return slices.ContainsFunc(b.spec.DependsOn, func(p assignment.Prerequisite) bool {
		return p.Key == other.key || d.needs(d.bundles[p.Key], other, seen)
	})
}
