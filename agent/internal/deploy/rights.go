package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pennant-fleet/pennant/agent/internal/inventory"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/kube"
	"github.com/pennant-fleet/pennant/internal/names"
)

// tenantGrace is how long a RoleRequest, or any other bundle that is not the tenant's own,
// waits for a tenant's withdrawals. It is bounded, because the tenant can make those last.
const tenantGrace = 2 * time.Minute

// checkRights fails the pieces that a tenant may not write, before it claims them.
// A claim alone would keep an object from its owner, or from being corrected or removed.
func (a *attempt) checkRights(ctx context.Context) {
	if a.user() == "" {
		return
	}
	wholeKinds := map[inventory.ID]bool{}
	for _, p := range a.pieces {
		if p.done || p.err != nil || a.d.Inventory.HoldsAs(a.owner, a.user(), p.entry.ID) {
			continue
		}
		kind := p.entry.ID
		kind.Name = ""
		allowed, asked := wholeKinds[kind]
		if !asked {
			allowed, p.err = a.actor().mayWrite(ctx, kind)
			wholeKinds[kind] = allowed
		}
		if !allowed && p.err == nil {
			allowed, p.err = a.actor().mayWrite(ctx, p.entry.ID)
		}
		switch {
		case allowed || p.err != nil:
		case p.Release != nil:
			p.err = fmt.Errorf("forbidden: %s may not update Secrets in namespace %s, where Helm keeps its records", a.user(), p.entry.Namespace)
		default:
			p.err = fmt.Errorf("forbidden: %s may not patch it", a.user())
		}
	}
}

// entitled says, for each user that wants an entry, whether it may inherit it. No tenant inherits what grants rights.
func (s *sweep) entitled(ctx context.Context, id inventory.ID) (map[string]bool, error) {
	d, users := s.d, map[string]bool{"": true}
	d.mu.Lock()
	for t := range d.wants.of(id) {
		users[t.goal.user()] = t.goal.user() == ""
	}
	d.mu.Unlock()
	for user := range users {
		if user == "" || s.spec.Grants != "" {
			continue
		}
		allowed, err := d.as(user).mayWrite(ctx, id)
		if err != nil && !errors.Is(err, kube.ErrKindAbsent) {
			return nil, err
		}
		users[user] = allowed
	}
	return users, nil
}

// noteGrant wakes those whose rights a RoleRequest's bundle may have changed. Call it under the lock.
func (d *Deployer) noteGrant(b *bundle) {
	rights := rightsOf(b.spec.Grants)
	if d.ready(b) {
		// What was forbidden need not wait out its backoff.
		for w := range d.waiters[rights] {
			w.hurry()
		}
		delete(d.waiters, rights)
	}
	d.signal(rights)
}

// awaitRights has a worker that failed try again as soon as user has been given more.
func (w *worker) awaitRights(user string) {
	if user != "" {
		w.d.mu.Lock()
		defer w.d.mu.Unlock()
		w.await(rightsOf(user))
	}
}

// awaitRoleRequests returns nil unless the tenant's rights are just being deployed.
func (a *attempt) awaitRoleRequests() error {
	d := a.d
	d.mu.Lock()
	defer d.mu.Unlock()
	for b := range d.grants {
		if b.spec.Grants == a.user() && d.reportOf(b).State == pennantv1.StateProgressing {
			a.await(rightsOf(a.user()))
			return blocked(pennantv1.StateProgressing, "waiting for the tenant's RoleRequest")
		}
	}
	return nil
}

// requireRoleRequest returns nil if a removal may be made as user. On the management cluster, a tenant has rights of its own.
func (w *worker) requireRoleRequest(user string) error {
	d := w.d
	if user == "" || d.Cluster.Key() == names.Management() {
		return nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	w.await(rightsOf(user))
	for b := range d.grants {
		if b.spec.Grants == user && d.reportOf(b).State != pennantv1.StateRemoved {
			return nil
		}
	}
	return blocked(pennantv1.StateStalled,
		"no RoleRequest gives %s rights in this cluster: restore it, or set stopMatchingBehavior: LeavePolicies to leave what was deployed", user)
}

// awaitTenant lets a tenant finish removing before a RoleRequest takes its rights away.
func (w *withdrawal) awaitTenant(r *removal) error {
	if r.spec.Grants == "" || time.Since(r.sweep.began) > tenantGrace {
		return nil
	}
	d := w.d
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, b := range d.bundles {
		if b.deleting() && b.actsAs(r.spec.Grants) && len(d.Inventory.Owners(b.key)) > 0 {
			return obstacle{state: pennantv1.StateWaiting, after: removalDelay, message: fmt.Sprintf(
				"waiting up to %s for the tenant's add-ons to be removed first", tenantGrace)}
		}
	}
	return nil
}

func (b *bundle) actsAs(user string) bool {
	return b.spec.User == user || slices.ContainsFunc(b.spec.Features, func(f assignment.Feature) bool { return f.Policy.User == user })
}

// waitsFor reports whether b may delay the sweep. A tenant cannot keep what is another's deployed.
func (s *sweep) waitsFor(b *bundle) bool {
	return b.spec.MayKeep(s.spec) || (b.deleting() && time.Since(s.began) <= tenantGrace)
}

// waitingFor returns the obstacle for a bundle that the sweep waits for. No signal marks the end of a tenant's time.
func (s *sweep) waitingFor(b *bundle, message string) error {
	wait := obstacle{state: pennantv1.StateWaiting, message: message}
	if !b.spec.MayKeep(s.spec) {
		wait.message, wait.after = fmt.Sprintf("%s (for up to %s)", message, tenantGrace), removalDelay
	}
	return wait
}

// remover returns whom an entry is removed as: whoever deployed it, unless the bundle is now a tenant's.
// The inventory knows bundles by name, and may outlive all that the hub knew of an earlier owner.
func (s *sweep) remover(entry held) string { return cmp.Or(s.spec.User, entry.User) }
