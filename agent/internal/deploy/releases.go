package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/pennant-fleet/pennant/agent/internal/apply"
	"github.com/pennant-fleet/pennant/agent/internal/drift"
	"github.com/pennant-fleet/pennant/agent/internal/helm"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/names"
)

// helmGrace lets Helm finish a short operation when a newer revision arrives. A long wait is abandoned.
const helmGrace = 5 * time.Second

func (a *attempt) deployRelease(ctx context.Context, p *piece) error {
	r := p.Release
	watched := !r.Spec.Suspend && (a.correctsDrift() || r.DetectsDrift())
	if a.resumed && !watched && !a.feature.Policy.Reloader {
		a.announceRelease(p)
		return nil
	}
	if err := a.awaitReleases(p); err != nil {
		p.deferred = true
		return err
	}
	archive, err := a.archive(ctx, p)
	if err != nil {
		return err
	}
	if r.Spec.Suspend {
		return a.leaveSuspended(ctx, p, archive)
	}
	a.tellProgress("deploying " + p.entry.String())

	outcome, err := a.ensure(ctx, p, archive)
	for _, crd := range outcome.Kept {
		a.kept = append(a.kept, keptCRD(crd))
	}
	switch {
	case helm.Terminal(err):
		return blocked(pennantv1.StateStalled, "%v", err)
	case err != nil:
		return err
	}
	p.workloads = a.workloadsAmong(outcome.Objects...)
	if watched {
		if err := a.protectRelease(p, outcome.Objects); err != nil {
			return blocked(pennantv1.StateStalled, "%v", err)
		}
	}
	a.announceRelease(p)
	return nil
}

// tellProgress says nothing during a retry, so that status goes on showing the failure.
func (a *attempt) tellProgress(message string) {
	if a.failures == 0 && !a.resumed {
		a.publish(pennantv1.StateProgressing, message)
	}
}

// ensure runs Helm. A new release is entered as ours before it is installed,
// and one that somebody else installed once it has been adopted or changed.
func (a *attempt) ensure(ctx context.Context, p *piece, archive []byte) (helm.Outcome, error) {
	d := a.d
	if !d.Inventory.Removable(p.entry.ID) && !p.Release.Options.Uninstall {
		action, err := a.actor().helm.Plan(ctx, p.Release, archive)
		if err != nil {
			return helm.Outcome{}, err
		}
		if action == "Install" {
			a.makeRemovable(p)
		}
	}
	if err := d.Inventory.Flush(d.ctx); err != nil {
		return helm.Outcome{}, err
	}
	graceful, stop := d.withGrace(ctx)
	defer stop()
	outcome, err := a.actor().helm.Ensure(graceful, p.Release, archive, func(object string) {
		a.tellProgress(fmt.Sprintf("deploying %s: waiting for %s to be ready", p.entry.String(), object))
	})
	if err == nil || outcome.Changed {
		a.makeRemovable(p)
	}
	return outcome, err
}

// makeRemovable goes by the present holder, to whom the release may have passed meanwhile.
func (a *attempt) makeRemovable(p *piece) {
	a.d.mu.Lock()
	defer a.d.mu.Unlock()
	a.d.Inventory.Amend(p.entry)
}

// withGrace returns a context that outlasts ctx by helmGrace, but not the agent.
func (d *Deployer) withGrace(ctx context.Context) (context.Context, context.CancelFunc) {
	graceful, cancel := context.WithCancel(d.ctx)
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(helmGrace, cancel) })
	return graceful, func() {
		stop()
		cancel()
	}
}

func (a *attempt) archive(ctx context.Context, p *piece) ([]byte, error) {
	if p.Release.Options.Uninstall {
		return nil, nil
	}
	// The current units may say better than the piece's where the same content is stored.
	for _, unit := range a.feature.Units {
		if at := slices.IndexFunc(unit.Charts, func(c assignment.Chart) bool { return c.Archive.Digest == p.Release.Chart.Digest }); at >= 0 {
			return a.d.Read(ctx, unit.Charts[at].Archive)
		}
	}
	return nil, errors.New("the Assignment lacks its chart")
}

func (a *attempt) leaveSuspended(ctx context.Context, p *piece, archive []byte) error {
	action, err := a.actor().helm.Plan(ctx, p.Release, archive)
	if err != nil {
		return err
	}
	if action != apply.NoAction {
		p.deferred = true
		return waiting("it is suspended")
	}
	a.announceRelease(p)
	return nil
}

func (a *attempt) protectRelease(p *piece, objects []*unstructured.Unstructured) error {
	var targets []drift.Target
	for _, object := range objects {
		ignore, whole, err := p.Release.DriftIgnores(object)
		if err != nil {
			return fmt.Errorf("drift detection: %w", err)
		}
		if !whole {
			targets = append(targets, drift.Target{Object: object, FieldManager: names.HelmFieldManager, Ignore: ignore})
		}
	}
	a.protect(p.entry.ID, targets)
	return nil
}

// readyRelease is a HelmRelease of one user. Anybody can give one any name, so a tenant's counts only for that tenant.
type readyRelease struct{ user, id string }

// awaitReleases returns nil once the HelmReleases that p depends on are ready.
func (a *attempt) awaitReleases(p *piece) error {
	d := a.d
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, dependency := range p.Release.Spec.DependsOn {
		id := assignment.ReleaseID(cmp.Or(dependency.Namespace, p.Release.Namespace), dependency.Name)
		if d.releases[readyRelease{a.user(), id}] == nil && d.releases[readyRelease{id: id}] == nil && !a.resumed {
			a.await(releaseReady(id))
			return waiting("waiting for HelmRelease %s to be ready on the builtin engine in this cluster", id)
		}
	}
	return nil
}

func (a *attempt) announceRelease(p *piece) {
	d := a.d
	d.mu.Lock()
	defer d.mu.Unlock()
	if id := p.helmRelease(); a.current() && !p.Release.Options.Uninstall {
		ready := readyRelease{a.user(), id}
		d.releases[ready], a.ready = a.track, append(a.ready, ready)
		d.signal(releaseReady(id))
	}
}

func (a *attempt) releaseReports() []pennantv1.ReleaseReport {
	var reports []pennantv1.ReleaseReport
	pending := verdict{state: pennantv1.StateProgressing}
	for _, p := range a.pieces {
		v := pending
		if p.done || p.err != nil {
			v = judge(p.err)
		}
		if a.stopsAt(p) {
			pending = verdict{state: pennantv1.StateWaiting, message: "waiting for " + p.entry.String()}
		}
		if p.Release != nil {
			reports = append(reports, pennantv1.ReleaseReport{
				Namespace: p.entry.Namespace, Name: p.entry.Name, ChartVersion: p.Release.Chart.Version,
				State: v.state, Conflict: isConflict(p.err), Message: assignment.Brief(v.message),
			})
		}
	}
	return reports
}
