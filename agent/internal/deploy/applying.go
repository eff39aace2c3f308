package deploy

import (
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/pennant-fleet/pennant/agent/internal/inventory"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/kube"
)

// applyAll deploys the pieces in their order. One that has to wait for
// something, such as its CRD, is passed over and comes up again.
func (a *attempt) applyAll(ctx context.Context) error {
	for !a.applied {
		before := a.remaining()
		if err := a.round(ctx); err != nil {
			return err
		}
		var failures errorList
		again, onlyUnavailable := a.remaining() < before, true
		for _, p := range a.pieces {
			if p.err != nil {
				failures = append(failures, p.explain(p.err))
				again, onlyUnavailable = again && p.deferred, onlyUnavailable && unavailable(p.err)
			}
		}
		if len(failures) > 0 && again {
			continue
		}
		a.trackWorkloads()
		if failures = append(failures, a.placeholders()...); len(failures) > 0 {
			if onlyUnavailable && !a.feature.Incomplete {
				// What else has to go need not wait for an API group that is down.
				_ = a.prune(ctx)
			}
			return failures
		}
		a.applied = true
		a.watches.close()
	}
	return nil
}

func (a *attempt) remaining() (count int) {
	for _, p := range a.pieces {
		if !p.done {
			count++
		}
	}
	return count
}

func (a *attempt) placeholders() errorList {
	for _, unit := range a.feature.Units {
		if unit.Missing != "" {
			return errorList{blocked(pennantv1.StateStalled, "%s", unit.Missing)}
		}
	}
	return nil
}

// round tries each remaining piece once, and leaves the outcome in it.
func (a *attempt) round(ctx context.Context) error {
	due, err := a.claimAll(ctx)
	if err != nil {
		return err
	}
	if len(due) > 0 && !a.resumed {
		a.awaitCohort()
		if err := a.d.Inventory.Flush(a.d.ctx); err != nil {
			return err
		}
	}
	turn := a.d.Client.Pacer.Turn()
	defer turn.End()
	for _, p := range due {
		p.err = a.deploy(ctx, p, turn)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		p.done, p.deferred = p.err == nil, p.deferred || unavailable(p.err)
		if a.stopsAt(p) {
			break
		}
	}
	return nil
}

// stopsAt reports whether the pieces after p have to wait for it.
func (a *attempt) stopsAt(p *piece) bool {
	switch policy := a.feature.Policy; {
	case p.err == nil || p.deferred || a.resumed:
		return false
	case isConflict(p.err):
		return !policy.ContinueOnConflict
	default:
		return !policy.ContinueOnError
	}
}

// claimAll enters the pieces that can be deployed now into the inventory, and returns them.
func (a *attempt) claimAll(ctx context.Context) (due []*piece, err error) {
	same, err := a.locateAll(ctx)
	if err != nil {
		return nil, err
	}
	a.checkRights(ctx)
	d := a.d
	d.mu.Lock()
	defer d.mu.Unlock()
	if !a.current() {
		return nil, context.Canceled
	}
	stopped := false
	for _, p := range a.pieces {
		if stopped {
			p.err = nil
		} else if !p.done && p.err == nil {
			if p.done, p.err = duplicates(p, same[p.entry.ID]); !p.done && p.err == nil {
				p.err = a.contest(p.entry.ID, p.tier())
			}
			if !p.done && p.err == nil {
				a.take(p.entry)
				due = append(due, p)
			}
		}
		stopped = stopped || a.stopsAt(p)
	}
	return due, nil
}

// locateAll returns the located pieces by ID. The others get an error.
func (a *attempt) locateAll(ctx context.Context) (map[inventory.ID][]*piece, error) {
	same := make(map[inventory.ID][]*piece, len(a.pieces))
	// A kind that is not found is asked for once a round, however many pieces have it.
	unserved := map[string]error{}
	for _, p := range a.pieces {
		p.err, p.deferred = nil, false
		if a.resumed && !a.needsResuming(p) {
			p.done = true
		}
		kind := p.APIVersion + " " + p.Kind
		err := unserved[kind]
		if err == nil {
			err = a.locate(ctx, p)
		}
		switch {
		case err == nil:
			same[p.entry.ID] = append(same[p.entry.ID], p)
		case p.done:
		case errors.Is(err, kube.ErrKindAbsent):
			unserved[kind], p.err, p.deferred = err, a.awaitKind(p), true
		case unavailable(err):
			unserved[kind], p.err, p.deferred = err, err, true
		case errors.As(err, &obstacle{}):
			p.err = err
		default:
			return nil, p.explain(err)
		}
	}
	return same, nil
}

// needsResuming reports whether anything has to be watched for a piece that is in place.
func (a *attempt) needsResuming(p *piece) bool {
	return p.Release != nil || isHelmRelease(p.entry.ID) || a.correctsDrift() || a.feature.Policy.Reloader
}

func (a *attempt) deploy(ctx context.Context, p *piece, turn *kube.Turn) error {
	release, err := a.d.locks.take(ctx, p.entry.ID)
	if err != nil {
		return err
	}
	defer release()
	if !a.d.holds(a.owner, p.entry.ID) {
		// Whoever took it has restarted the track.
		return context.Canceled
	}
	a.d.unprotect(p.entry.ID)
	if p.Release != nil {
		turn.End()
		return a.deployRelease(ctx, p)
	}
	if !a.resumed {
		turn.Next()
	}
	return a.deployObject(p)
}

func (a *attempt) trackWorkloads() {
	var workloads []*unstructured.Unstructured
	for _, p := range a.pieces {
		workloads = append(workloads, p.workloads...)
	}
	if reloader := a.actor().reloader; reloader != a.reloader {
		a.stopReloading()
		a.reloader = reloader
	}
	a.reloader.Track(a.name(), workloads)
}

// workloadsAmong returns the objects that the reloader looks after, if it is on.
func (a *attempt) workloadsAmong(objects ...*unstructured.Unstructured) []*unstructured.Unstructured {
	if !a.feature.Policy.Reloader {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(objects), func(o *unstructured.Unstructured) bool { return o.GroupVersionKind().Group != "apps" })
}
