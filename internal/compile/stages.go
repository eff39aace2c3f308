package compile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/promotion"
)

// placeInStage reports whether a profile belongs on the origin: it selects it,
// and no earlier stage of its promotion does. Where the origin has moved to
// another stage, the profile stays until that one can take its objects over.
func (p *pass) placeInStage(profile *Owner, origin *cluster) (stays, belongs bool) {
	selects := profile.selects(origin)
	if !profile.Staged() {
		return false, selects
	}
	deployed := len(p.previous[bundleKey(profile.Ref, origin.id, origin.id, "")]) > 0
	if !selects && !deployed {
		return false, false
	}
	layout := promotion.LayoutOf(profile)
	successor, moved := successorOf(profile, layout, origin)
	if !moved {
		return false, selects
	}
	stays = layout.Checks == "" && deployed && !p.delivered(successor, origin)
	if stays {
		p.yieldLocalPart(profile, successor, origin)
	}
	// A removed stage's profile is deleted once it is ready. Any other may have to be ready for its successor to begin.
	if stays && layout.StageOf(profile.Ref.Name) == "" && !profile.Deleting() {
		p.result.Outcomes[profile.Ref] = &Outcome{State: pennantv1.StateWaiting, Message: "waiting for " + successor.String() + " to take over"}
	}
	return stays, false
}

// Staged reports whether the owner was generated for a stage of a promotion. It is false for nil.
func (o *Owner) Staged() bool {
	return o != nil && o.GetAnnotations()[promotion.StagesAnnotation] != ""
}

// successorOf returns the profile of the stage that has a cluster, if that is not the given profile's stage.
func successorOf(profile *Owner, layout promotion.Layout, c *cluster) (_ assignment.Ref, moved bool) {
	home := layout.Home(c.Labels)
	return assignment.Ref{Kind: profile.Ref.Kind, Name: home}, home != "" && home != cmp.Or(layout.Checks, profile.Ref.Name) && !c.leaving()
}

// delivered reports whether the origin's agent has been given all of a profile, and has come to apply it.
func (p *pass) delivered(ref assignment.Ref, origin *cluster) bool {
	return p.begun(ref, origin, origin.id) && whole(p.previous[bundleKey(ref, origin.id, origin.id, "")])
}

// begun reports whether an executor has come to apply its part of a profile in earnest.
// It cannot be asked to be ready: it conflicts with its predecessor until that is withdrawn.
func (p *pass) begun(ref assignment.Ref, origin *cluster, executor assignment.Cluster) bool {
	key := bundleKey(ref, origin.id, origin.id, "")
	// Its report is what causes the next compilation.
	report, owner, b := p.inputs.Reported(executor, key), p.request.Catalog.Owner(ref), p.previousPart(key, executor)
	if report == nil || owner == nil || b == nil || owner.DryRun() || b.DryRun || !whole([]*assignment.Bundle{b}) {
		return false
	}
	return report.Revision == b.Revision && report.State != pennantv1.StateWaiting && report.State != pennantv1.StateProgressing
}

// yieldLocalPart hands a profile's Local part over ahead of the rest, since the successor's Remote part waits for that.
func (p *pass) yieldLocalPart(profile *Owner, successor assignment.Ref, origin *cluster) {
	local := p.previousPart(bundleKey(profile.Ref, origin.id, origin.id, ""), management())
	if local == nil || origin.id == management() || !p.cluster(management()).registered() || p.confirmed(local) {
		return
	}
	if local.Tombstone != nil || (!profile.Held && profile.Invalid == nil && p.begun(successor, origin, management())) {
		b := *local
		p.entomb(profile, &b)
		p.emit(b)
	}
}

// applies reports whether a cluster has a bundle of a profile that can take objects over.
func (p *pass) applies(ref assignment.Ref, c *cluster) bool {
	b := p.previousPart(bundleKey(ref, c.id, c.id, ""), c.id)
	return b != nil && b.Tombstone == nil && !b.DryRun
}

// ownerOn returns an owner as the stages of promotions make it for one cluster. It depends on the
// cluster's own stages, and runs no delete checks where another stage keeps its add-ons.
func (p *pass) ownerOn(owner *Owner, target *cluster) *Owner {
	catalog := p.request.Catalog
	dependsOnStage := slices.ContainsFunc(owner.prerequisites(), func(ref assignment.Ref) bool { return catalog.Owner(ref).Staged() })
	if (!dependsOnStage && !owner.Staged()) || !target.registered() {
		return owner
	}
	placed, addons := *owner, *owner.addons
	placed.addons, addons.DependsOn = &addons, nil
	for _, ref := range catalog.PrerequisitesOn(owner, target.Labels) {
		addons.DependsOn = append(addons.DependsOn, ref.Name)
	}
	if successor, moved := successorOf(owner, promotion.LayoutOf(owner), target); moved && p.applies(successor, target) {
		addons.PreDeleteChecks, addons.PostDeleteChecks = nil, nil
	}
	return &placed
}

// PrerequisitesOn lists the profiles that an owner depends on in a cluster with these
// labels, whether or not they exist. Any stage of a promotion stands for the cluster's own.
func (c *Catalog) PrerequisitesOn(owner *Owner, cluster labels.Set) (refs []assignment.Ref) {
	for _, ref := range owner.prerequisites() {
		if prerequisite := c.Owner(ref); prerequisite.Staged() {
			ref.Name = cmp.Or(promotion.LayoutOf(prerequisite).Home(cluster), ref.Name)
		}
		if !slices.Contains(refs, ref) {
			refs = append(refs, ref)
		}
	}
	return refs
}

func whole(bundles []*assignment.Bundle) bool {
	return !slices.ContainsFunc(bundles, func(b *assignment.Bundle) bool {
		return b.Tombstone != nil || slices.ContainsFunc(b.Features, func(f assignment.Feature) bool { return f.Hold != nil || f.Incomplete })
	})
}

// compileProfile compiles a profile for the origin, from the sources of the revision that it names, if it names one.
func (p *pass) compileProfile(profile *Owner, outcome *Outcome, origin *cluster) {
	pinner, canPin := p.inputs.(Pinner)
	name, named := profile.GetAnnotations()[promotion.RevisionAnnotation]
	id := promotion.RevisionOf(profile)
	// A tenant can set the annotation, but not the label.
	if !named || !canPin || profile.Ref.Namespace != "" || profile.GetLabels()[promotion.NameLabel] == "" {
		p.newInstance(profile, outcome, nil, origin).compile()
		return
	}
	if !promotion.Owns(id.Promotion, profile) {
		outcome.fail(pennantv1.StateStalled, fmt.Sprintf("annotation %s: %q is no revision of its promotion", promotion.RevisionAnnotation, name))
		p.undecided[scope{owner: profile.Ref}] = true
		return
	}

	in := &pinnedInputs{Inputs: p.inputs, pinner: pinner, id: id, home: profile.home(), fresh: map[string]*Pin{}}
	before := len(p.result.Bundles)
	p.inputs = in
	p.newInstance(profile, outcome, nil, origin).compile()
	p.inputs = in.Inputs
	err := in.commit(profile.Ref.Name, outcome.State == pennantv1.StateReady && whole(p.result.Bundles[before:]))
	if err == nil {
		return
	}

	for _, b := range p.result.Bundles[before:] {
		delete(p.emitted, part{b.Key, b.Executor})
	}
	p.result.Bundles, p.result.Recheck = p.result.Bundles[:before], true
	p.undecided[scope{owner: profile.Ref}] = true
	state := pennantv1.StateFailed
	if errors.Is(err, ErrPending) {
		state = pennantv1.StateProgressing
	}
	outcome.State, outcome.Message = state, assignment.Brief(fmt.Sprintf("revision %s: %v", name, err))
}
