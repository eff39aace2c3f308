package deploy

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr"

	"github.com/pennant-fleet/pennant/agent/internal/check"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/contain"
)

// withdrawal carries out a bundle's tombstone, and drops the bundle once the hub has.
type withdrawal struct {
	worker
	bundle *bundle

	// Under Deployer.mu.
	result removalResult

	// Only for the worker.
	removal *removal
}

type removalResult struct {
	state    pennantv1.State
	message  string
	features []pennantv1.FeatureReport
}

// removal is the progress on one revision of a tombstone.
type removal struct {
	spec    *assignment.Bundle
	sweep   *sweep
	watches watches
	kept    []string
	// passed counts the lists of checks, before and after the sweep, that are behind it.
	passed   int
	gate     *check.Gate
	failures int32
	done     bool
}

func newWithdrawal(d *Deployer, b *bundle) *withdrawal {
	w := &withdrawal{bundle: b}
	w.worker = worker{d: d, step: w.advance}
	return w
}

// aim follows a change of the bundle.
func (w *withdrawal) aim(previous *assignment.Bundle) {
	spec := w.bundle.spec
	switch {
	case spec != nil && previous != nil && spec.Revision == previous.Revision:
	case w.bundle.live() && (previous == nil || previous.Tombstone == nil):
	default:
		w.result = removalResult{state: pennantv1.StateRemoving, message: "removing"}
		w.interrupt()
	}
}

func (w *withdrawal) advance(ctx context.Context) time.Duration {
	d, b := w.d, w.bundle
	d.mu.Lock()
	spec, live, tracks := b.spec, b.live(), slices.Collect(maps.Values(b.tracks))
	d.mu.Unlock()
	if w.removal != nil && (spec == nil || spec.Revision != w.removal.spec.Revision) {
		w.endRemoval()
	}
	if live {
		return 0
	}

	b.turn.Lock()
	defer b.turn.Unlock()
	if ctx.Err() != nil {
		return 0
	}
	for _, t := range tracks {
		t.endAttempt()
		t.standDown()
	}
	if spec == nil {
		w.dropBundle()
		return 0
	}
	if w.removal == nil {
		w.removal = w.newRemoval(spec)
	}
	err := contain.Panic(ctx, func() error { return w.withdraw(ctx, w.removal) })
	if ctx.Err() != nil {
		return 0
	}
	return w.conclude(w.removal, judge(err))
}

func (w *withdrawal) dropBundle() {
	w.d.mu.Lock()
	defer w.d.mu.Unlock()
	if b := w.bundle; b.spec == nil && w.d.bundles[b.key] == b {
		delete(w.d.bundles, b.key)
	}
}

func (w *withdrawal) newRemoval(spec *assignment.Bundle) *removal {
	r := &removal{spec: spec, watches: watches{worker: &w.worker}}
	r.sweep = &sweep{
		worker: &w.worker, spec: spec, watches: &r.watches, began: time.Now(), kept: &r.kept,
		leave: spec.Tombstone.Mode == assignment.Leave, removeCRDs: spec.Tombstone.RemoveCRDs, thorough: len(spec.DependsOn) > 0,
	}
	return r
}

func (w *withdrawal) endRemoval() {
	if w.removal != nil {
		closeGate(&w.removal.gate)
		w.removal.watches.close()
		w.removal = nil
	}
}

// withdraw returns nil when the tombstone is carried out, and the inventory says so.
func (w *withdrawal) withdraw(ctx context.Context, r *removal) error {
	d := w.d
	var err error
	switch mode := r.spec.Tombstone.Mode; {
	case len(d.Inventory.Owners(w.bundle.key)) == 0:
	case r.spec.Paused != "":
		return waiting("%s", r.spec.Paused)
	case mode == assignment.Preview:
		return nil
	case mode == assignment.Delete:
		err = w.delete(ctx, r)
	case mode == assignment.Leave:
		err = r.sweep.run(ctx, w.entries())
	case mode != assignment.Forget:
		return blocked(pennantv1.StateStalled, "this agent does not know the withdrawal %q: upgrade it", mode)
	}
	if err != nil {
		return err
	}
	if err = w.forget(ctx); err == nil {
		err = d.Inventory.Flush(d.ctx)
	}
	r.done = err == nil
	r.watches.close()
	return err
}

// forget drops the bundle from the inventory, unless it has been given a newer instruction.
func (w *withdrawal) forget(ctx context.Context) error {
	d := w.d
	d.mu.Lock()
	defer d.mu.Unlock()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	for _, owner := range d.Inventory.Owners(w.bundle.key) {
		d.Inventory.Forget(owner)
		d.signal(holdings(owner))
	}
	return nil
}

func (w *withdrawal) delete(ctx context.Context, r *removal) error {
	if err := w.awaitTenant(r); err != nil {
		return err
	}
	if r.passed == 0 {
		if err := r.sweep.awaitDependents(w.bundle); err != nil {
			return err
		}
		if err := w.passAll(ctx, r, "preDeleteChecks", func(c assignment.Checks) []assignment.Check { return c.PreDelete }); err != nil {
			return err
		}
	}
	if err := r.sweep.run(ctx, w.entries()); err != nil {
		return err
	}
	return w.passAll(ctx, r, "postDeleteChecks", func(c assignment.Checks) []assignment.Check { return c.PostDelete })
}

func (w *withdrawal) passAll(ctx context.Context, r *removal, list string, pick func(assignment.Checks) []assignment.Check) error {
	var checks []assignment.Check
	for _, f := range r.spec.Features {
		checks = append(checks, pick(f.Checks)...)
	}
	for _, c := range checks {
		if err := w.requireRoleRequest(c.User); err != nil {
			return err
		}
	}
	run := strings.Join([]string{string(w.d.Cluster), r.spec.Key, r.spec.Revision, list}, " ")
	err := w.pass(ctx, &r.gate, checks, check.Delete, run, list)
	if err == nil {
		r.passed++
	}
	return err
}

func (w *withdrawal) entries() []held {
	var entries []held
	for _, owner := range w.d.Inventory.Owners(w.bundle.key) {
		for _, entry := range w.d.Inventory.Entries(owner) {
			entries = append(entries, held{Entry: entry, owner: owner})
		}
	}
	return entries
}

func (w *withdrawal) conclude(r *removal, v verdict) time.Duration {
	d := w.d
	result := removalResult{state: v.state, message: v.message}
	switch {
	case v.retry:
		r.failures++
		v.after = backoff(r.failures)
		logr.FromContextOrDiscard(d.ctx).Info("Withdrawal failed", "bundle", r.spec.Name, "attempt", r.failures, "error", v.message)
	case r.done:
		result.state, result.message = pennantv1.StateRemoved, keptNote(r.kept)
	case v.state == pennantv1.StateProgressing:
		result.state = pennantv1.StateRemoving
	}
	result.message = assignment.Brief(result.message)
	for _, owner := range d.Inventory.Owners(w.bundle.key) {
		feature := pennantv1.FeatureReport{Name: string(owner.Feature), State: result.state, Message: result.message, Failures: r.failures}
		if r.spec.Tombstone.Mode == assignment.Preview {
			var p preview
			for _, entry := range d.Inventory.Entries(owner) {
				p.addRemoval(entry)
			}
			p.finish()
			feature.Changes, feature.ChangeCount = p.changes, p.count
		}
		result.features = append(result.features, feature)
	}

	d.mu.Lock()
	defer d.mu.Unlock()
	if spec := w.bundle.spec; spec != nil && spec.Revision == r.spec.Revision {
		w.result = result
		d.announce(w.bundle)
	}
	return v.after
}
