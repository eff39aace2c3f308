package gates

import (
	"slices"
	"time"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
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
}

func (g *Gates) prepare(owner *compile.Owner, share *rollout.Share, compilation rollout.Compilation) *proposal {
	p := &proposal{Share: share, owner: owner, compilation: compilation, standing: share.Standing()}
	var witness string
	g.use(owner, func(gate *rollout.Gate) {
		witness, p.restrained = gate.Witness(share.ID), gate.Restrains(owner.Rollout)
	})
	p.change = share.Change(owner.Rollout, compilation, p.standing, witness)
	p.restrained = p.restrained && p.change.Pending && !p.change.Preview
	return p
}

func compilationOf(owner *compile.Owner, outcome *compile.Outcome, noticed time.Time) rollout.Compilation {
	if outcome == nil {
		return rollout.Compilation{Noticed: noticed}
	}
	return rollout.Compilation{
		Noticed: noticed, Complete: outcome.State == pennantv1.StateReady, Matches: outcome.Matches, Layers: outcome.Layers, Skipped: outcome.Skipped,
		// A trigger may wait for an observation for as long as its cluster is away.
		Rendering: outcome.State == pennantv1.StateProgressing && owner.Ref.Kind != libv1.EventTriggerKind,
	}
}

// markBequests keeps an object that moves to a paced owner from being deleted while that owner waits for its slot.
func markBequests(proposals []*proposal) {
	type moves struct{ dropped, gained map[string]bool }
	known := map[*proposal]moves{}
	movesOf := func(p *proposal) moves {
		if _, read := known[p]; !read {
			dropped, gained := p.Moves()
			known[p] = moves{dropped, gained}
		}
		return known[p]
	}
	bequeaths := func(from, to *proposal) bool {
		for name := range movesOf(from).dropped {
			if movesOf(to).gained[name] {
				return true
			}
		}
		return false
	}

	heirs := slices.DeleteFunc(slices.Clone(proposals), func(p *proposal) bool { return !p.restrained })
	for _, from := range proposals {
		if len(from.change.Causes) == 0 && from.change.Loss.Weight == 0 {
			continue
		}
		for _, to := range heirs {
			// An heir never waits in turn, so that owners who swap objects do not wait for each other.
			if to.Owner != from.Owner && to.ID.Target == from.ID.Target && !from.inherits && !to.change.Bequeaths && bequeaths(from, to) {
				from.change.Bequeaths, to.inherits = true, true
			}
		}
	}
}
