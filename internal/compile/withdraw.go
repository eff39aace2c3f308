package compile

import (
	"cmp"
	"slices"
	"time"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/names"
)

// settleRest decides about each previous bundle that this pass did not emit.
func (p *pass) settleRest() {
	var generated []*assignment.Bundle
	leaving := map[scope]bool{}
	for _, b := range p.request.Previous {
		switch {
		case p.emitted[part{b.Key, b.Executor}] != nil:
		case b.Target == "":
			generated = append(generated, b)
		case p.settle(b):
			leaving[scope{b.Owner, b.Match}] = true
		}
	}
	// Generator output outlives the bundles that were rendered from it.
	for _, b := range generated {
		if b.Tombstone == nil && leaving[scope{b.Owner, b.Match}] {
			p.emit(*b)
		} else {
			p.settle(b)
		}
	}
}

// settle keeps, withdraws or drops a bundle, and reports whether its withdrawal is under way.
func (p *pass) settle(previous *assignment.Bundle) (leaving bool) {
	b := *previous
	owner := p.ownerOf(previous)
	executor := p.cluster(b.Executor)
	switch {
	case !executor.registered() || p.confirmed(previous):
		return false
	case b.Tombstone != nil || p.withdrawn(owner, previous):
		p.entomb(owner, &b)
	default:
		b.Orphaned = owner == nil
	}
	p.emit(b)
	return b.Tombstone != nil
}

func (p *pass) confirmed(b *assignment.Bundle) bool {
	// The report is read even before there is a tombstone, since its confirmation has to cause the next compilation.
	report := p.inputs.Reported(b.Executor, b.Key)
	return b.Tombstone != nil && report != nil && report.Revision == b.Revision && report.State == pennantv1.StateRemoved
}

// withdrawn reports whether something that was read says that b is no longer
// wanted. An owner or cluster that is merely absent, as during a restore, does not.
func (p *pass) withdrawn(owner *Owner, b *assignment.Bundle) bool {
	origin, target := p.cluster(b.Origin), p.cluster(cmp.Or(b.Target, b.Origin))
	switch {
	case owner == nil:
		return false
	case owner.Deleting() || origin.deleting() || target.deleting():
		return true
	}
	return origin.usable() && target.usable() && !p.staysUndecided(b)
}

func (p *pass) staysUndecided(b *assignment.Bundle) bool {
	owner := p.ownerOf(b)
	return owner != nil && (owner.Held || owner.Invalid != nil) || p.restless(Scope{b.Owner, b.Match}) ||
		p.undecided[scope{owner: b.Owner}] || p.undecided[scope{b.Owner, b.Match}]
}

// entomb makes b a tombstone, or brings its tombstone up to date with the
// owner, so that a withdrawal that is stuck can be mended by an edit.
func (p *pass) entomb(owner *Owner, b *assignment.Bundle) {
	b.Orphaned, b.Lookups = false, nil
	if owner == nil {
		return
	}
	tombstone := assignment.Tombstone{Mode: p.removalOf(owner, b), RemoveCRDs: removesCRDs(owner)}
	if b.Tombstone != nil {
		tombstone.Since = b.Tombstone.Since
	} else {
		tombstone.Since = p.inputs.Now().UTC().Format(time.RFC3339Nano)
	}
	b.Tombstone, b.DryRun = &tombstone, tombstone.Mode == assignment.Preview || tombstone.Mode == assignment.Forget

	if b.Executor != b.Target {
		return
	}
	i := p.newInstance(owner, &Outcome{}, nil, p.cluster(b.Target))
	b.Features = slices.Clone(b.Features)
	for f := range b.Features {
		if checks, err := i.checks(b.Features[f].Name); err == nil {
			b.Features[f].Checks.PreDelete, b.Features[f].Checks.PostDelete = checks.PreDelete, checks.PostDelete
		}
	}
}

func (p *pass) removalOf(owner *Owner, b *assignment.Bundle) assignment.Removal {
	// A part that is gone while the rest of its bundle goes on is pruned like any object.
	rest := p.emitted[part{b.Key, b.Target}]
	pruned := rest != nil && rest.Live()
	switch {
	case b.Target == "":
		// Generator output is real in every sync mode, and is no add-on to leave behind.
		return assignment.Delete
	case owner.DryRun() && owner.Deleting():
		return assignment.Forget
	case owner.DryRun():
		return assignment.Preview
	case owner.addons.GetStopMatchingBehavior() == libv1.LeavePolicies && !pruned:
		return assignment.Leave
	}
	return assignment.Delete
}

func removesCRDs(owner *Owner) bool {
	return owner.GetAnnotations()[names.RemoveCRDsAnnotation] == "true"
}
