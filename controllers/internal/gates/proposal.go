package gates

import (
	"slices"
	"time"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/rollout"
)

// proposal is one member's compilation, ready for its gate.
type proposal struct {
	*rollout.Share
	owner       *compile.Owner
	compilation rollout.Compilation
	standing    rollout.Standing
	change      rollout.Change
	// restrained is true if the change may have to wait, and inherits if another owner's waits for it.
	restrained, inherits bool
	verdict              rollout.Verdict
	// declined is true if it has left a verdict unused.
	declined bool
	// moves is nil until it is needed.
	moves *moves
}

// moves names the objects that a change takes from a member, and gives it.
type moves struct{ dropped, gained assignment.Objects }

func (g *Gates) prepare(owner *compile.Owner, share *rollout.Share, compilation rollout.Compilation) *proposal {
	p := &proposal{Share: share, owner: owner, compilation: compilation, standing: share.Standing()}
	var witness string
	witness, p.restrained = g.arbiter().Brief(owner, share.ID)
	p.change = share.Change(owner.Rollout, compilation, p.standing, witness)
	p.restrained = p.restrained && p.change.Pending && !p.change.Preview
	return p
}

func compilationOf(owner *compile.Owner, outcome *compile.Outcome, noticed time.Time) rollout.Compilation {
	if outcome == nil {
		return rollout.Compilation{Noticed: noticed}
	}
	return rollout.Compilation{
		Noticed: noticed, Matches: outcome.Matches, Layers: outcome.Layers, Skipped: outcome.Skipped,
		Complete: outcome.State == pennantv1.StateReady && !outcome.Presumed,
		// A trigger may wait for an observation for as long as its cluster is away.
		Rendering: outcome.Presumed || (outcome.State == pennantv1.StateProgressing && owner.Ref.Kind != libv1.EventTriggerKind),
	}
}

func (p *proposal) moved() *moves {
	if p.moves == nil {
		dropped, gained := p.Moves()
		p.moves = &moves{dropped, gained}
	}
	return p.moves
}

// bequeaths reports whether another owner is to take over an object that p drops.
func (p *proposal) bequeaths(to *proposal) bool {
	// An heir never waits in turn, so that owners who swap objects do not wait for each other.
	if to.Owner == p.Owner || to.ID.Target != p.ID.Target || to.change.Bequeaths {
		return false
	}
	// A tenant decides how long its own rollout takes.
	if (to.restrained || to.change.Loss.InUpdate) && !to.MayKeep(p.Share) {
		return false
	}
	return slices.ContainsFunc(p.moved().dropped, func(ref assignment.Ref) bool { return to.moved().gained.Has(ref) })
}

// markBequests keeps an object that moves to a paced owner from being deleted while that owner waits for its slot.
func markBequests(proposals []*proposal) {
	heirs := slices.DeleteFunc(slices.Clone(proposals), func(p *proposal) bool { return !p.restrained })
	for _, from := range proposals {
		if len(from.change.Causes) == 0 && from.change.Loss.Weight == 0 {
			continue
		}
		for _, to := range heirs {
			if !from.inherits && from.bequeaths(to) {
				from.change.Bequeaths, to.inherits = true, true
			}
		}
	}
}

// awaitHeirs does what markBequests does for an heir that only waits for a Remote's verdict. Both then change in one write.
func (g *Gates) awaitHeirs(proposals []*proposal) {
	unanswered := func(p *proposal) bool {
		return p.change.Pending && !p.change.Preview && !p.restrained && p.verdict.Move == rollout.Keep
	}
	for heirs := slices.DeleteFunc(slices.Clone(proposals), func(p *proposal) bool { return !unanswered(p) }); len(heirs) > 0; heirs = heirs[1:] {
		for _, from := range proposals {
			drops := from.verdict.Withdraw || (from.verdict.Move == rollout.Advance && len(from.change.Causes) > 0)
			if !drops || from.declined || !from.bequeaths(heirs[0]) {
				continue
			}
			if from.verdict, from.declined = g.Remote.Decline(from.owner, from.ID), true; unanswered(from) {
				heirs = append(heirs, from)
			}
		}
	}
}
