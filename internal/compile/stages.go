package compile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/promotion"
)

// placeInStage reports whether a profile belongs on the origin: it selects it,
// and no earlier stage of its promotion does. Where the origin has moved to
// another stage, the profile stays until that one can take its objects over.
func (p *pass) placeInStage(profile *Owner, origin *cluster) (stays, belongs bool) {
	selects := profile.selects(origin)
	if _, staged := profile.GetAnnotations()[promotion.StagesAnnotation]; !staged {
		return false, selects
	}
	deployed := len(p.previous[bundleKey(profile.Ref, origin.id, origin.id, "")]) > 0
	if !selects && !deployed {
		return false, false
	}
	layout := promotion.LayoutOf(profile)
	home := layout.Home(origin.Labels)
	if home == "" || home == cmp.Or(layout.Checks, profile.Ref.Name) || origin.leaving() {
		return false, selects
	}
	successor := assignment.Ref{Kind: profile.Ref.Kind, Name: home}
	stays = layout.Checks == "" && deployed && !p.delivered(successor, origin)
	// A removed stage's profile is deleted once it is ready. Any other may have to be ready for its successor to begin.
	if stays && layout.StageOf(profile.Ref.Name) == "" && !profile.Deleting() {
		p.result.Outcomes[profile.Ref] = &Outcome{State: pennantv1.StateWaiting, Message: "waiting for " + successor.String() + " to take over"}
	}
	return stays, false
}

// delivered reports whether the origin's agent has been given all of a profile.
func (p *pass) delivered(ref assignment.Ref, origin *cluster) bool {
	key := bundleKey(ref, origin.id, origin.id, "")
	// Its report is what causes the next compilation.
	return p.inputs.Reported(origin.id, key) != nil && len(p.previous[key]) > 0 && whole(p.previous[key])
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
