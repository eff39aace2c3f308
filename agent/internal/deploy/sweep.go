package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	clientgoscheme "k8s.io/client-go/kubernetes/scheme"

	"github.com/pennant-fleet/pennant/agent/internal/apply"
	"github.com/pennant-fleet/pennant/agent/internal/inventory"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
)

// removalDelay gives the other half of a move time to arrive: Git and kubectl
// change two sources, or two profiles, one after the other.
const removalDelay = time.Second

// sweep takes entries out of the cluster, or passes them to whoever else wants them.
type sweep struct {
	*worker
	watches *watches
	began   time.Time
	// leave keeps the objects and releases, and only gives them up.
	leave      bool
	removeCRDs bool
	// thorough also waits for built-in objects to be gone, since a prerequisite may be what finalizes them.
	thorough bool
	// handedOver holds the HelmReleases that changed engines: true if they
	// left this cluster's builtin engine, false if they came to it.
	handedOver map[string]bool
	// spec is the bundle that the entries belong to.
	spec *assignment.Bundle
	// kept says what stayed, and why.
	kept *[]string
}

type held struct {
	inventory.Entry
	owner inventory.Owner
}

// stage orders a removal, so that what an object needs in order to go outlasts it.
type stage int

const (
	customResources stage = iota
	workloads
	definitions
)

func stageOf(id inventory.ID) stage {
	switch {
	case apply.HoldsOthers(id.GroupKind()):
		return definitions
	case id.IsRelease() || clientgoscheme.Scheme.IsGroupRegistered(id.Group) || id.Group == "apiregistration.k8s.io":
		return workloads
	}
	return customResources
}

// run removes entries, which are oldest first, and returns nil when none is left.
func (s *sweep) run(ctx context.Context, entries []held) error {
	if rest := removalDelay - time.Since(s.began); rest > 0 && len(entries) > 0 {
		return obstacle{state: pennantv1.StateProgressing, message: "removing " + entries[0].String(), after: rest}
	}
	if len(entries) > 0 {
		// Should the bundle be wanted again halfway, its last success must not stand.
		for _, entry := range entries {
			s.d.Inventory.Unsettle(entry.owner)
		}
		if err := s.d.Inventory.Flush(s.d.ctx); err != nil {
			return err
		}
	}
	var failures errorList
	for _, current := range []stage{customResources, workloads, definitions} {
		// An API group that is down delays nothing but the deletions that could take its objects along.
		if slices.ContainsFunc(failures, func(err error) bool { return current == definitions || !unavailable(err) }) {
			break
		}
		for _, entry := range slices.Backward(entries) {
			if stageOf(entry.ID) != current {
				continue
			}
			err := s.remove(ctx, entry)
			if err != nil {
				failures = append(failures, fmt.Errorf("removing %s: %w", entry.ID, err))
			}
			if ctx.Err() != nil || errors.Is(err, context.DeadlineExceeded) {
				return errors.Join(ctx.Err(), failures.orNil())
			}
		}
	}
	return failures.orNil()
}

func (s *sweep) remove(ctx context.Context, entry held) error {
	d := s.d
	release, err := d.locks.take(ctx, entry.ID)
	if err != nil {
		return err
	}
	defer release()
	if unwanted, err := s.unwanted(ctx, entry); !unwanted {
		return err
	}
	d.unprotect(entry.ID)
	if entry.IsRelease() {
		err = s.removeRelease(ctx, entry)
	} else {
		err = s.removeObject(ctx, entry)
	}
	if err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.Inventory.Drop(entry.owner, entry.ID)
	d.signal(holdings(entry.owner))
	return nil
}

// unwanted reports whether the entry is still ours to remove. One that another track wants is handed over in place.
func (s *sweep) unwanted(ctx context.Context, entry held) (bool, error) {
	d := s.d
	entitled, err := s.entitled(ctx, entry.ID)
	if err != nil {
		return false, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if ctx.Err() != nil || !d.holds(entry.owner, entry.ID) {
		return false, ctx.Err()
	}
	for t := range d.unread {
		s.await(allRead{})
		return false, blocked(pennantv1.StateProgressing, "waiting to learn whether %s wants it", t.bundle.spec.Name)
	}
	heir, certain := d.heir(entry.ID, entitled)
	if !certain {
		return false, obstacle{state: pennantv1.StateProgressing, message: "waiting to learn who else wants it", after: removalDelay}
	} else if heir == nil {
		err := s.awaitReserver(entry)
		return err == nil, err
	}
	d.Inventory.Hold(heir.owner, heir.bundle.spec.Name, entry.As(heir.goal.user()))
	d.Inventory.Unsettle(heir.owner)
	d.signal(holdings(entry.owner))
	heir.restart()
	return false, nil
}

// awaitReserver returns nil unless the entry would be deleted, and is reserved. Call it under the lock.
func (s *sweep) awaitReserver(entry held) error {
	for _, r := range s.d.reserved {
		if !s.leave && r.Binds(s.spec) && r.Objects.Has(entry.Ref()) {
			s.await(reservations{})
			s.await(holdings(entry.owner))
			return blocked(pennantv1.StateWaiting, "waiting for %s to have its turn and take it over", r.Owner)
		}
	}
	return nil
}

func (s *sweep) removeRelease(ctx context.Context, entry held) error {
	if s.leave || entry.Release == (inventory.Release{}) || s.handedOver[entry.Release.HelmRelease] {
		return nil
	}
	if err := s.requireRoleRequest(s.remover(entry)); err != nil {
		return err
	}
	removal := entry.Release.Removal
	removal.RemoveCRDs, removal.DisableWait = s.removeCRDs, removal.DisableWait && !s.thorough
	graceful, stop := s.d.withGrace(ctx)
	defer stop()
	kept, err := s.d.as(s.remover(entry)).helm.Uninstall(graceful, removal)
	for _, crd := range kept {
		s.keep(keptCRD(crd))
	}
	return err
}

// removeObject reads and unmarks as the agent, so that a tenant without rights can still let go. All else is the remover's.
func (s *sweep) removeObject(ctx context.Context, entry held) error {
	d := s.d
	found, err := d.applier.Find(ctx, entry.ID)
	if found == nil {
		return err
	}
	if s.leave {
		return found.Unmark(d.ctx)
	}
	if reason, err := s.reasonToKeep(ctx, entry, found); err != nil {
		return err
	} else if reason != "" {
		s.keep(entry.String() + " (" + reason + ")")
		return found.Unmark(d.ctx)
	}
	if err := s.requireRoleRequest(s.remover(entry)); err != nil {
		return err
	}
	found = found.Through(d.as(s.remover(entry)).applier)
	if _, handedOver := s.handedOver[assignment.ReleaseID(entry.Namespace, entry.Name)]; handedOver && isHelmRelease(entry.ID) {
		if err := found.Suspend(d.ctx); err != nil {
			return err
		}
	}
	awaited := stageOf(entry.ID) == customResources || (s.thorough && stageOf(entry.ID) == workloads)
	if err := found.Delete(d.ctx); err != nil || len(found.Finalizers) == 0 || !awaited {
		return err
	}
	// Its controller, which a later stage may remove, has yet to clean up after it.
	if s.watches.gone(found.Kind, entry.ID) {
		s.notify()
	}
	return blocked(pennantv1.StateProgressing, "waiting for its finalizers: %s", strings.Join(found.Finalizers, ", "))
}
