package gates

import (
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
	// restrained is true if the change may have to wait.
	restrained bool
	// followers wait for it to take over what they drop.
	followers []*proposal
	verdict   rollout.Verdict
	// declined is true if it has left a verdict unused.
	declined bool
	// moves is nil until it is needed.
	moves *moves
}

func (g *Gates) prepare(owner *compile.Owner, share *rollout.Share, compilation rollout.Compilation) *proposal {
	p := &proposal{Share: share, owner: owner, compilation: compilation, standing: share.Standing()}
	var witness string
	witness, p.restrained = g.arbiter().Brief(owner, share.ID)
	p.change = share.Change(owner.Rollout, compilation, p.standing, witness)
	p.restrained = p.restrained && p.changes()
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
