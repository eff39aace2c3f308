package deploy

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/go-logr/logr"

	"github.com/pennant-fleet/pennant/agent/internal/inventory"
	"github.com/pennant-fleet/pennant/agent/internal/reload"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/contain"
)

// absent is the revision of a feature that its bundle does not have. All that it had is pruned.
const absent = "absent"

// track brings one feature of a live bundle to its revision.
type track struct {
	worker
	bundle *bundle
	owner  inventory.Owner

	// Under Deployer.mu.
	goal goal
	// epoch counts the fresh starts. A result from an earlier one is discarded.
	epoch  int
	wants  []want
	result pennantv1.FeatureReport
	// protected holds what the drift guard keeps for the track, and drifted its complaints.
	protected map[inventory.ID]bool
	drifted   map[string]string
	ready     []readyRelease

	// Only for whoever has the bundle's turn.
	attempt  *attempt
	reloader *reload.Reloader
}

// goal is what a track is to reach. A nil feature means nothing.
type goal struct {
	spec    *assignment.Bundle
	feature *assignment.Feature
}

func (g goal) dryRun() bool {
	return g.spec.DryRun || g.feature.Policy.SyncMode == libv1.SyncModeDryRun
}

// continuedBy reports whether work towards g is also work towards next.
func (g goal) continuedBy(next goal) bool {
	if g.feature == nil || next.feature == nil {
		return g.feature == next.feature
	}
	return g.feature.Revision == next.feature.Revision && g.dryRun() == next.dryRun() && g.spec.Paused == next.spec.Paused
}

func newTrack(d *Deployer, b *bundle, name libv1.FeatureID) *track {
	t := &track{bundle: b, owner: inventory.Owner{Bundle: b.key, Feature: name}, protected: map[inventory.ID]bool{}, drifted: map[string]string{}}
	t.worker = worker{d: d, step: t.advance}
	return t
}

// aim follows a change of the bundle.
func (t *track) aim() {
	previous, next := t.goal, goal{}
	if t.bundle.live() {
		next = goal{spec: t.bundle.spec, feature: t.bundle.spec.Feature(t.owner.Feature)}
		if next.feature == nil {
			next.feature = &assignment.Feature{Name: t.owner.Feature, Revision: absent}
		}
	}
	t.goal = next
	switch {
	case previous.continuedBy(next):
		if next.feature == nil {
			return
		}
		if t.d.unread[t] {
			// The same content may now be stored where it can be read.
			t.hurry()
		} else if previous.spec.Revision != next.spec.Revision {
			t.wake()
		}
		return
	case next.feature == nil || next.dryRun():
		t.setWants(nil)
	default:
		t.d.unread[t] = true
	}
	t.restart()
}

// restart discards all progress towards the goal.
func (t *track) restart() {
	t.epoch++
	for _, id := range t.ready {
		if t.d.releases[id] == t {
			delete(t.d.releases, id)
		}
	}
	t.ready, t.bundle.report = nil, nil
	if f := t.goal.feature; f != nil {
		t.result = pennantv1.FeatureReport{Name: string(f.Name), Revision: f.Revision, State: pennantv1.StateProgressing, Message: "applying"}
	}
	t.interrupt()
}

func (t *track) advance(ctx context.Context) time.Duration {
	t.bundle.turn.RLock()
	defer t.bundle.turn.RUnlock()
	t.d.mu.Lock()
	current, epoch := t.goal, t.epoch
	t.d.mu.Unlock()

	if t.attempt != nil && t.attempt.epoch != epoch {
		t.endAttempt()
	}
	if current.feature == nil {
		t.standDown()
		return 0
	}
	if t.attempt == nil {
		t.attempt = &attempt{track: t, epoch: epoch, watches: watches{worker: &t.worker}}
	}
	a := t.attempt
	a.goal = current
	if a.abandoned {
		return 0
	}
	err := contain.Panic(ctx, func() error { return a.run(ctx) })
	if ctx.Err() != nil {
		return 0
	}
	return a.conclude(judge(err))
}

// conclude publishes the outcome of a run, and returns the rest before the next.
func (a *attempt) conclude(v verdict) time.Duration {
	if v.retry {
		a.failures++
		v.after = backoff(a.failures)
		a.awaitRights(a.user())
		logr.FromContextOrDiscard(a.d.ctx).Info("Feature failed", "bundle", a.spec.Name, "feature", a.feature.Name, "attempt", a.failures, "error", v.message)
		if !a.read {
			// Every removal in the cluster waits for this content.
			v.after = min(v.after, longestReadRetry)
		} else if limit := a.feature.Policy.MaxFailures; limit > 0 && a.failures >= limit {
			v.state, v.after, a.abandoned = pennantv1.StateStalled, 0, true
			v.message = "maxConsecutiveFailures is reached: " + v.message
		}
	} else if v.state == pennantv1.StateReady {
		a.failures = 0
	}
	a.publish(v.state, v.message)
	return v.after
}

func (a *attempt) publish(state pennantv1.State, message string) {
	result := a.result(state, message)
	d := a.d
	d.mu.Lock()
	defer d.mu.Unlock()
	if a.current() {
		a.track.result = result
		d.announce(a.bundle)
		d.Changed()
	}
}

// current reports whether the attempt is still the track's. Call it under the lock.
func (a *attempt) current() bool { return a.track.epoch == a.epoch }

func (t *track) endAttempt() {
	if t.attempt != nil {
		t.attempt.close()
		t.attempt = nil
	}
}

// standDown stops all that would write to the cluster on the track's behalf.
func (t *track) standDown() {
	d := t.d
	t.stopReloading()
	d.mu.Lock()
	protected := slices.Collect(maps.Keys(t.protected))
	d.mu.Unlock()
	for _, id := range protected {
		release, err := d.locks.take(d.ctx, id)
		if err != nil {
			return
		}
		d.mu.Lock()
		ours := t.protected[id]
		d.mu.Unlock()
		if ours {
			d.unprotect(id)
		}
		release()
	}
}

func (t *track) stopReloading() {
	if t.reloader != nil {
		t.reloader.Release(t.name())
	}
}

func (t *track) name() string { return t.owner.Bundle + " " + string(t.owner.Feature) }
