package compile

import (
	"errors"
	"slices"
	"strings"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/script"
)

// instance compiles one profile, or one event of a trigger, for one target.
// It yields a bundle for each cluster that executes a part of it.
type instance struct {
	*pass
	owner   *Owner
	outcome *Outcome
	event   *event // nil for a profile
	target  *cluster

	key, name, match string
	lookups          assignment.Watches
	stage            *stageTwo
	// allValues is a digest of the data of both stages, once a render has needed it.
	allValues string
}

// placed is a unit and the cluster that executes it.
type placed struct {
	assignment.Unit
	executor assignment.Cluster
	local    bool
}

// draft is one feature, before it is split between its executors.
type draft struct {
	name   libv1.FeatureID
	units  []placed
	checks assignment.Checks
	err    error
}

func (p *pass) newInstance(owner *Owner, outcome *Outcome, e *event, target *cluster) *instance {
	owner = p.ownerOn(owner, target)
	i := &instance{pass: p, owner: owner, outcome: outcome, event: e, target: target, name: owner.Ref.String()}
	if e != nil && e.match != "" {
		i.match = e.match
		i.name += " for " + e.title
	}
	i.key = bundleKey(owner.Ref, p.request.Origin, target.id, e.keyPart())
	return i
}

func (i *instance) compile() {
	denied := i.admitTenant()
	if i.frozen() {
		for _, b := range i.previous[i.key] {
			if i.cluster(b.Executor).registered() {
				i.emit(*b)
			}
		}
		return
	}
	if denied != nil {
		i.standStill(denied)
		return
	}

	drafts := i.drafts()
	parts := map[assignment.Cluster]*assignment.Bundle{}
	executors := i.executors(drafts)
	for _, executor := range executors {
		parts[executor] = i.part(executor, drafts)
	}
	i.gate(parts)
	for _, executor := range executors {
		i.emitOwn(parts[executor])
	}
}

// frozen reports whether a OneTime bundle has been rendered in full.
func (i *instance) frozen() bool {
	if i.owner.addons.GetSyncMode() != libv1.SyncModeOneTime || len(i.previous[i.key]) == 0 {
		return false
	}
	for _, b := range i.previous[i.key] {
		if !b.Live() || len(b.Features) == 0 || slices.ContainsFunc(b.Features, func(f assignment.Feature) bool {
			return f.Policy.SyncMode != libv1.SyncModeOneTime || f.Hold != nil || f.Incomplete
		}) {
			return false
		}
	}
	return true
}

func (i *instance) drafts() []draft {
	if i.owner.roleRequest() != nil {
		return i.draft(libv1.FeatureResources, 1, i.grantUnits)
	}
	addons := i.owner.addons
	return slices.Concat(
		i.draft(libv1.FeatureResources, len(addons.PolicyRefs), i.resourceUnits),
		i.draft(libv1.FeatureHelm, len(addons.HelmCharts), i.chartUnits),
		i.draft(libv1.FeatureKustomize, len(addons.KustomizationRefs), i.kustomizeUnits),
	)
}

// draft returns the feature, or nothing if the owner does not use it.
func (i *instance) draft(name libv1.FeatureID, references int, units func() ([]placed, error)) []draft {
	d := draft{name: name}
	d.checks, d.err = i.checks(name)
	if d.err == nil && references == 0 && d.checks.Empty() {
		return nil
	}
	if d.err == nil {
		d.err = i.readTemplateResources()
	}
	if d.err == nil {
		d.units, d.err = units()
	}
	if d.err == nil && i.owner.home() != "" {
		if d.err = i.confineUnits(d.units); d.err != nil {
			d.units = nil
		}
	}
	return []draft{d}
}

// incompleteOn reports whether a missing source may hold something for executor. One of the
// management cluster may hold releases for any cluster. The Local part must not wait for a
// Remote source, since the Remote part waits for it in turn.
func (d *draft) incompleteOn(executor assignment.Cluster) bool {
	return slices.ContainsFunc(d.units, func(u placed) bool {
		return u.Missing != "" && (u.executor == executor || u.executor == management())
	})
}

// unsettled reports whether executor may have units that this pass did not get to see.
func (d *draft) unsettled(executor assignment.Cluster) bool {
	return d.err != nil || d.incompleteOn(executor)
}

func (d *draft) runsOn(executor assignment.Cluster) bool {
	return slices.ContainsFunc(d.units, func(u placed) bool { return u.executor == executor })
}

// stranded returns the units of previous that stand for the releases of a placeholder.
func (d *draft) stranded(previous *assignment.Feature, executor assignment.Cluster) []assignment.Unit {
	return slices.DeleteFunc(slices.Clone(previous.Units), func(old assignment.Unit) bool {
		return !slices.ContainsFunc(d.units, func(u placed) bool {
			return u.Missing != "" && (strings.HasPrefix(old.ID, u.ID+"#") || (old.ID == u.ID && u.executor != executor))
		})
	})
}

// executors lists the target, the clusters that have units now, and those that may still have some.
func (i *instance) executors(drafts []draft) []assignment.Cluster {
	executors := []assignment.Cluster{i.target.id}
	for _, d := range drafts {
		for _, u := range d.units {
			if u.executor != i.target.id {
				executors = append(executors, u.executor)
			}
		}
		for _, b := range i.previous[i.key] {
			if b.Tombstone == nil && b.Feature(d.name) != nil && d.unsettled(b.Executor) && i.cluster(b.Executor).registered() {
				executors = append(executors, b.Executor)
			}
		}
	}
	slices.Sort(executors)
	return slices.Compact(executors)
}

func (i *instance) part(executor assignment.Cluster, drafts []draft) *assignment.Bundle {
	b := &assignment.Bundle{
		Key: i.key, Name: i.name, Owner: i.owner.Ref, User: i.owner.userOn(executor), Match: i.match,
		Origin: i.request.Origin, Target: i.target.id, Executor: executor, DryRun: i.owner.DryRun(),
	}
	onTarget := executor == i.target.id
	for _, ref := range i.owner.prerequisites() {
		b.DependsOn = append(b.DependsOn, assignment.Prerequisite{
			Key: bundleKey(ref, i.target.id, i.target.id, ""), Name: ref.String(), RemovalOnly: !onTarget,
		})
	}
	i.markGrant(b)
	previous := i.previousPart(i.key, executor)
	for _, d := range drafts {
		if before := previous.Feature(d.name); onTarget || d.runsOn(executor) || (before != nil && d.unsettled(executor)) {
			b.Features = append(b.Features, i.feature(d, executor, before))
		}
		// A feature that failed early has not asked for all that it needs.
		if d.err != nil && onTarget && previous != nil {
			for name, spec := range previous.Lookups {
				i.lookUp(name, spec)
			}
		}
	}
	if onTarget {
		b.Lookups = i.lookups
	}
	i.markUnknown(b, previous, drafts)
	return b
}

// markUnknown tells the agent of a feature that is still pending, once the rest
// of the bundle changes. What another feature drops may have moved to it.
func (i *instance) markUnknown(b, previous *assignment.Bundle, drafts []draft) {
	if previous == nil || !slices.ContainsFunc(previous.Features, func(before assignment.Feature) bool {
		now := b.Feature(before.Name)
		return now == nil || now.Revision != before.Revision
	}) {
		return
	}
	for _, d := range drafts {
		if feature := b.Feature(d.name); feature != nil && feature.Hold == nil && d.err != nil {
			*feature = i.held(d.name, feature, d.err)
		}
	}
}

func (i *instance) feature(d draft, executor assignment.Cluster, previous *assignment.Feature) assignment.Feature {
	if d.err != nil {
		if script.Retryable(d.err) {
			i.result.Recheck = true
		}
		// Not knowing yet is not worth a write, least of all after a restart.
		if state := stateOf(d.err); state == pennantv1.StateProgressing && previous != nil {
			i.outcome.fail(state, d.err.Error())
			return *previous
		}
		return i.held(d.name, previous, d.err)
	}

	feature := assignment.Feature{Name: d.name, Policy: i.policy(), Incomplete: d.incompleteOn(executor)}
	feature.Policy.User = i.owner.userOn(executor)
	if executor == i.target.id {
		feature.Checks = d.checks
	}
	for _, u := range d.units {
		if u.executor == executor {
			feature.Units = append(slices.Grow(feature.Units, len(d.units)-len(feature.Units)), u.Unit)
			i.outcome.warn(u.Memo.Warning)
		}
	}
	// What one user wrote never runs with the rights of another.
	if feature.Incomplete && previous != nil && previous.Policy.User == feature.Policy.User {
		if len(feature.Units) == 0 {
			feature.Units = previous.Units
		} else {
			feature.Units = append(feature.Units, d.stranded(previous, executor)...)
		}
	}
	feature.Seal()
	return feature
}

// held returns the feature at its last good revision, with the reason.
func (i *instance) held(name libv1.FeatureID, previous *assignment.Feature, reason error) assignment.Feature {
	feature := assignment.Feature{Name: name, Policy: i.policy()}
	if previous != nil {
		feature = *previous
	}
	feature.Hold = &assignment.Hold{State: stateOf(reason), Message: assignment.Brief(reason.Error())}
	return feature
}

func (i *instance) policy() assignment.Policy {
	addons := i.owner.addons
	policy := assignment.Policy{
		Tier: addons.GetTier(), SyncMode: addons.GetSyncMode(), ContinueOnConflict: addons.ContinueOnConflict,
		Reloader: addons.Reloader, RemoveCRDs: removesCRDs(i.owner), DriftExclusions: addons.DriftExclusions,
		CausedBy: i.event.lineage(i.owner), User: i.owner.userOn(i.target.id),
	}
	if profile := i.owner.profile; profile != nil {
		policy.ContinueOnError = profile.ContinueOnError
		if profile.MaxConsecutiveFailures != nil {
			policy.MaxFailures = *profile.MaxConsecutiveFailures
		}
	}
	return policy
}

// waitingError is something that has to happen first, and that is nobody's mistake yet.
type waitingError string

func (e waitingError) Error() string { return string(e) }

func stateOf(err error) pennantv1.State {
	switch {
	case errors.Is(err, ErrPending) || script.Retryable(err):
		return pennantv1.StateProgressing
	case errors.As(err, new(waitingError)):
		return pennantv1.StateWaiting
	}
	return pennantv1.StateStalled
}
