package gates

import (
	"time"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/rollout"
)

// Member is an owner's rollout to one target, seen from one origin.
type Member struct {
	Owner  assignment.Ref
	Target assignment.Cluster
}

// Passage remembers how one origin's last compilation passed the gates. The zero value is ready for use.
type Passage map[Member]Outcome

// Outcome is what a gate did with a member's compilation.
type Outcome struct {
	// Behind is true if a change is kept from it, and Spared if a deletion is.
	Behind, Spared bool
	// Paused is true if it would not take a change anyway.
	Paused bool
}

// Origin is one reconcile of one cluster.
type Origin struct {
	ID     assignment.Cluster
	Fleet  rollout.Fleet
	Owners *compile.Catalog
}

// Admit returns the bundles of a compilation that may be stored. Report has to follow once they are.
func (g *Gates) Admit(o Origin, last Passage, stored []*assignment.Bundle, result *compile.Result) ([]*assignment.Bundle, Passage) {
	admitted, passage, now := make([]*assignment.Bundle, 0, len(result.Bundles)), make(Passage, len(last)), time.Now()
	for _, share := range rollout.Split(o.Fleet, stored, result.Bundles) {
		owner := o.Owners.Owner(share.Owner)
		if owner == nil || !Gated(owner.Ref) {
			admitted = append(admitted, share.Wanted()...)
			continue
		}
		var halted bool
		var v rollout.Verdict
		g.use(owner, func(gate *rollout.Gate) { halted = gate.Halted() })
		compilation, standing := compilationOf(owner, result.Outcomes[share.Owner]), share.Standing()
		change := share.Change(owner.Rollout, compilation, standing, halted)
		g.use(owner, func(gate *rollout.Gate) { v = gate.Propose(owner.Rollout, share.ID, standing, change, now) })
		admitted = append(admitted, share.Admit(owner.Rollout, compilation, change, v, now)...)
		passage[Member{share.Owner, share.ID.Target}] = Outcome{
			Behind: v.Move == rollout.Return || (change.Pending && v.Move == rollout.Keep),
			Spared: change.Loss.Weight > 0 && !v.Withdraw, Paused: share.Paused(),
		}
	}
	for member := range last {
		_, stays := passage[member]
		if owner := o.Owners.Owner(member.Owner); !stays && owner != nil {
			g.use(owner, func(gate *rollout.Gate) { gate.Remove(rollout.ID{Origin: o.ID, Target: member.Target}) })
		}
	}
	return admitted, passage
}

func compilationOf(owner *compile.Owner, outcome *compile.Outcome) rollout.Compilation {
	if outcome == nil {
		return rollout.Compilation{}
	}
	return rollout.Compilation{
		Complete: outcome.State == pennantv1.StateReady, Matches: outcome.Matches, Layers: outcome.Layers,
		// A trigger may wait for an observation for as long as its cluster is away.
		Rendering: outcome.State == pennantv1.StateProgressing && owner.Ref.Kind != libv1.EventTriggerKind,
	}
}

// Report tells the gates how an origin's stored bundles stand. It reports whether they have to be admitted again to record that.
func (g *Gates) Report(o Origin, passage Passage, stored []*assignment.Bundle) (unrecorded bool) {
	now, shares := time.Now(), make(map[Member]*rollout.Share, len(passage))
	for _, share := range rollout.Stored(o.Fleet, stored) {
		shares[Member{share.Owner, share.ID.Target}] = share
	}
	for member, outcome := range passage {
		owner := o.Owners.Owner(member.Owner)
		if owner == nil {
			continue
		}
		standing := rollout.Standing{Proven: true, Available: !outcome.Paused && o.Fleet.Offline(member.Target) == ""}
		if share := shares[member]; share != nil {
			standing, unrecorded = share.Standing(), unrecorded || share.Unrecorded(owner.Rollout)
		}
		g.use(owner, func(gate *rollout.Gate) { gate.Report(rollout.ID{Origin: o.ID, Target: member.Target}, standing, now) })
	}
	return unrecorded
}
