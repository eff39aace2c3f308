package deploy

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/pennant-fleet/pennant/agent/internal/check"
	"github.com/pennant-fleet/pennant/agent/internal/inventory"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
)

// attempt is a track's progress towards one goal. Each run continues where the last one stopped.
type attempt struct {
	*track
	// goal hides the track's, which may be newer.
	goal
	epoch   int
	watches watches

	// pieces is dropped when the attempt is complete.
	pieces []*piece
	// resumed is true if the revision was applied before, so that only its watches have to start.
	read, resumed, admitted, applied, pruned, healthy, complete bool

	preDeploy, health, flux *check.Gate
	pruning                 *sweep
	kept                    []string
	preview                 preview

	failures  int32
	abandoned bool
}

// run returns nil when the feature is ready.
func (a *attempt) run(ctx context.Context) error {
	if err := a.readContent(ctx); err != nil {
		return err
	}
	switch {
	case a.feature.Revision == "":
		return nil // never rendered; its hold says why
	case a.spec.Paused != "":
		a.standDown()
		if a.resumed && !slices.ContainsFunc(a.pieces, func(p *piece) bool { return isHelmRelease(p.entry.ID) }) {
			return nil
		}
		return waiting("%s", a.spec.Paused)
	case a.dryRun():
		a.standDown()
		return a.previewAll(ctx)
	}
	for _, stage := range []func(context.Context) error{a.admit, a.applyAll, a.prune, a.awaitFlux, a.checkHealth} {
		if err := stage(ctx); err != nil {
			return err
		}
	}
	a.record()
	return nil
}

// admit waits for all that comes before the first write.
func (a *attempt) admit(ctx context.Context) error {
	if a.admitted || a.resumed {
		return nil
	}
	if err := a.awaitPrerequisites(a.spec); err != nil {
		return err
	}
	if err := a.awaitRoleRequests(); err != nil {
		return err
	}
	if err := a.pass(ctx, &a.preDeploy, a.feature.Checks.PreDeploy, check.Deploy, a.runID("preDeployChecks"), "preDeployChecks"); err != nil {
		return err
	}
	a.admitted = true
	a.d.Inventory.Unsettle(a.owner)
	return nil
}

func (a *attempt) checkHealth(ctx context.Context) error {
	if a.healthy || a.resumed {
		return nil
	}
	err := a.pass(ctx, &a.health, a.feature.Checks.Health, check.Deploy, a.runID("validateHealths"), "validateHealths")
	a.healthy = err == nil
	return err
}

func (a *attempt) runID(list string) string {
	return strings.Join([]string{string(a.d.Cluster), a.name(), a.feature.Revision, list}, " ")
}

// pass evaluates a list of checks. The gate stays open, and wakes the worker, until they have passed.
func (w *worker) pass(ctx context.Context, gate **check.Gate, checks []assignment.Check, phase check.Phase, run, list string) error {
	if len(checks) == 0 {
		return nil
	}
	if *gate == nil {
		converted := make([]check.Check, len(checks))
		for i, c := range checks {
			converted[i] = check.Check{Check: c.Check, Job: c.Job, User: c.User}
			if c.Guarded {
				converted[i].Network = w.d.Network
			}
		}
		*gate = w.d.checks.Gate(converted, phase, run, w.notify)
	}
	if err := (*gate).Evaluate(ctx); err != nil {
		return fromGate(err, list+": ")
	}
	closeGate(gate)
	return nil
}

func closeGate(gate **check.Gate) {
	if *gate != nil {
		(*gate).Close()
		*gate = nil
	}
}

// awaitFlux reports Flux's verdict on the HelmReleases that it runs, for as long as the revision stands.
func (a *attempt) awaitFlux(ctx context.Context) error {
	if a.flux == nil {
		var releases []*unstructured.Unstructured
		for _, p := range a.pieces {
			if p.awaited != nil {
				releases = append(releases, p.awaited)
			}
		}
		if len(releases) == 0 {
			return nil
		}
		a.flux = a.d.checks.ReadyGate(releases, a.notify)
	}
	return fromGate(a.flux.Evaluate(ctx), "")
}

// record lets a restarted agent know that there is nothing to do.
func (a *attempt) record() {
	d := a.d
	if a.complete || (!a.pruned && !a.resumed) {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case !a.current():
		return
	case a.feature.Revision == absent:
		d.Inventory.Forget(a.owner)
	case !a.resumed:
		d.Inventory.SetApplied(a.owner, a.spec.Name, inventory.Applied{
			Revision: a.feature.Revision, Time: new(metav1.NewTime(time.Now().Truncate(time.Second))),
			Releases: a.releaseReports(), Note: keptNote(a.kept),
		})
	}
	a.complete, a.pieces = true, nil
}

func (a *attempt) result(state pennantv1.State, message string) pennantv1.FeatureReport {
	applied := a.d.Inventory.Applied(a.owner)
	result := pennantv1.FeatureReport{
		Name: string(a.feature.Name), Revision: a.feature.Revision, State: state, Message: assignment.Brief(message),
		Failures: a.failures, LastAppliedTime: applied.Time, Kinds: kindsOf(a.d.Inventory.Entries(a.owner)),
	}
	switch {
	case a.dryRun():
		result.Changes, result.ChangeCount = a.preview.changes, a.preview.count
	case a.complete || (a.resumed && state == pennantv1.StateReady):
		result.Releases = applied.Releases
		if state == pennantv1.StateReady {
			result.Message = applied.Note
		}
	default:
		result.Releases = a.releaseReports()
	}
	return result
}

func kindsOf(entries []inventory.Entry) []string {
	var kinds []string
	for _, e := range entries {
		if !e.IsRelease() {
			kinds = append(kinds, e.Kind+"."+e.Version+"."+e.Group)
		}
	}
	slices.Sort(kinds)
	return slices.Clip(slices.Compact(kinds))
}

func (a *attempt) correctsDrift() bool {
	return a.feature.Policy.SyncMode == libv1.SyncModeContinuousWithDriftDetection
}

func (a *attempt) close() {
	closeGate(&a.preDeploy)
	closeGate(&a.health)
	closeGate(&a.flux)
	a.watches.close()
}

func sameContent(a, b *piece) bool {
	return slices.Equal(a.Object, b.Object) && reflect.DeepEqual(a.Release, b.Release)
}
