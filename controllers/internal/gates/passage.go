package gates

import (
	"iter"
	"time"
	"unique"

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
type Passage []crossing

// crossing is kept small, since a hub has one for each owner and cluster.
type crossing struct {
	owner  unique.Handle[assignment.Ref]
	target assignment.Cluster
	Outcome
}

func (c crossing) member() Member { return Member{c.owner.Value(), c.target} }

// All yields each member once.
func (p Passage) All() iter.Seq2[Member, Outcome] {
	return func(yield func(Member, Outcome) bool) {
		for _, c := range p {
			if !yield(c.member(), c.Outcome) {
				return
			}
		}
	}
}

// Outcome is what a gate did with a member's compilation.
type Outcome struct {
	// Behind is true if a change is kept from it, and Spared if a deletion is.
	Behind, Spared bool
	// Paused is true if it would not take a change anyway.
	Paused bool
	// Bequeaths is true if it waits for another owner to take over what it drops, and inherited if it has just taken that.
	Bequeaths, inherited bool
}

// Origin is one reconcile of one cluster.
type Origin struct {
	ID     assignment.Cluster
	Fleet  rollout.Fleet
	Owners *compile.Catalog
	// Noticed is when the hub learnt of the earliest change that is being compiled.
	Noticed time.Time
	// Reserved is that of its stored Assignment.
	Reserved []assignment.Reservation
}

// Admit returns the bundles of a compilation that may be stored, and what their Assignment has to reserve. Report has to follow once they are.
func (g *Gates) Admit(o Origin, last Passage, stored []*assignment.Bundle, result *compile.Result) ([]*assignment.Bundle, []assignment.Reservation, Passage) {
	admitted, now := make([]*assignment.Bundle, 0, len(result.Bundles)), time.Now()
	var proposals []*proposal
	for _, share := range rollout.Split(o.Fleet, stored, result.Bundles) {
		if share.ID == (rollout.ID{Origin: o.ID, Target: o.ID}) {
			// What is kept of all the origin's members then shares one copy of its name.
			share.ID = rollout.ID{Origin: o.ID, Target: o.ID}
		}
		if owner := o.Owners.Owner(share.Owner); owner != nil && Gated(owner.Ref) {
			proposals = append(proposals, g.prepare(owner, share, compilationOf(owner, result.Outcomes[share.Owner], o.Noticed)))
		} else {
			admitted = append(admitted, share.Wanted()...)
		}
	}
	markBequests(proposals)
	for _, p := range proposals {
		p.verdict = g.arbiter().Propose(p.owner, p.ID, p.standing, p.change)
	}
	if g.Remote != nil {
		g.awaitHeirs(proposals)
	}
	passage, stays := make(Passage, 0, len(proposals)), make(map[Member]bool, len(proposals))
	for _, p := range proposals {
		v := p.verdict
		admitted = append(admitted, p.Admit(p.owner.Rollout, p.compilation, p.change, v, now)...)
		stays[Member{p.Owner, p.ID.Target}] = true
		passage = append(passage, crossing{unique.Make(p.Owner), p.ID.Target, Outcome{
			Behind: v.Move == rollout.Return || (p.change.Pending && v.Move == rollout.Keep), Spared: p.change.Loss.Weight > 0 && !v.Withdraw,
			Paused: p.Paused(), Bequeaths: p.change.Bequeaths || p.declined, inherited: len(p.followers) > 0 && v.Move == rollout.Advance,
		}})
	}
	for member := range last.All() {
		if owner := o.Owners.Owner(member.Owner); !stays[member] && owner != nil {
			g.arbiter().Remove(owner, rollout.ID{Origin: o.ID, Target: member.Target})
		}
	}
	return admitted, reservations(o, proposals), passage
}

// Report tells the gates how an origin's stored bundles stand. It reports whether they have to be admitted again.
func (g *Gates) Report(o Origin, passage Passage, stored []*assignment.Bundle) (unrecorded bool) {
	shares := make(map[Member]*rollout.Share, len(passage))
	for _, share := range rollout.Stored(o.Fleet, stored) {
		shares[Member{share.Owner, share.ID.Target}] = share
	}
	for i := range passage {
		member, outcome := passage[i].member(), &passage[i].Outcome
		owner := o.Owners.Owner(member.Owner)
		if owner == nil {
			continue
		}
		if outcome.inherited {
			// Its predecessor may now go on.
			outcome.inherited, unrecorded = false, true
		}
		standing := rollout.Standing{Proven: true, Available: !outcome.Paused && o.Fleet.Offline(member.Target) == ""}
		if share := shares[member]; share != nil {
			standing, unrecorded = share.Standing(), unrecorded || share.Unrecorded(owner.Rollout)
		}
		unrecorded = g.arbiter().Report(owner, rollout.ID{Origin: o.ID, Target: member.Target}, standing) || unrecorded
	}
	return unrecorded
}
