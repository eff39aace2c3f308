package gates

import (
	"slices"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/rollout"
)

// moves names the objects that a change takes from a member, and gives it.
type moves struct{ dropped, gained assignment.Objects }

func (p *proposal) moved() *moves {
	if p.moves == nil {
		dropped, gained := p.Moves()
		p.moves = &moves{dropped, gained}
	}
	return p.moves
}

func (p *proposal) changes() bool { return p.change.Pending && !p.change.Preview }

// waits is true once it is known that its change is kept from it.
func (p *proposal) waits() bool { return p.changes() && p.verdict.Move == rollout.Keep }

// drops is true once it is known that it may lose something.
func (p *proposal) drops() bool {
	return p.verdict.Withdraw || (p.verdict.Move == rollout.Advance && len(p.change.Causes) > 0)
}

// bequeaths reports whether another owner is to take over an object that p drops.
func (p *proposal) bequeaths(to *proposal) bool {
	if to.Owner == p.Owner || to.ID.Target != p.ID.Target {
		return false
	}
	// A tenant decides how long its own rollout takes.
	if (to.restrained || to.declined || to.change.Bequeaths || to.change.Loss.InUpdate) && !to.MayKeep(p.Share) {
		return false
	}
	return slices.ContainsFunc(p.moved().dropped, func(ref assignment.Ref) bool { return to.moved().gained.Has(ref) })
}

// precedes reports whether other waits for p, directly or through third owners.
func (p *proposal) precedes(other *proposal, seen map[*proposal]bool) bool {
	seen[p] = true
	return slices.ContainsFunc(p.followers, func(next *proposal) bool { return next == other || (!seen[next] && next.precedes(other, seen)) })
}

// markBequests holds back each owner that drops an object whose heir may have to wait: for its slot, or for an heir of its own.
// Of owners that swap objects one has to go first, and a reservation keeps what it drops. That is the
// same owner on every cluster, so that two of them do not each hold the slot that the other needs.
func markBequests(proposals []*proposal) {
	heirs := slices.DeleteFunc(slices.Clone(proposals), func(p *proposal) bool { return !p.restrained })
	givers := slices.DeleteFunc(slices.Clone(proposals), func(p *proposal) bool { return len(p.change.Causes) == 0 && p.change.Loss.Weight == 0 })
	if len(givers) == 0 {
		return
	}
	slices.SortFunc(heirs, func(a, b *proposal) int { return assignment.CompareRefs(a.Owner, b.Owner) })
	for ; len(heirs) > 0; heirs = heirs[1:] {
		to := heirs[0]
		for _, from := range givers {
			if !from.bequeaths(to) || from.precedes(to, map[*proposal]bool{}) {
				continue
			}
			if !from.restrained && !from.change.Bequeaths && from.changes() {
				heirs = append(heirs, from)
			}
			from.change.Bequeaths, to.followers = true, append(to.followers, from)
		}
	}
}

// awaitHeirs does what markBequests does for an heir that only waits for a Remote's verdict. Both then change in one write.
func (g *Gates) awaitHeirs(proposals []*proposal) {
	unanswered := func(p *proposal) bool { return p.waits() && !p.restrained && !p.change.Bequeaths }
	for heirs := slices.DeleteFunc(slices.Clone(proposals), func(p *proposal) bool { return !unanswered(p) }); len(heirs) > 0; heirs = heirs[1:] {
		for _, from := range proposals {
			if !from.drops() || from.declined || !from.bequeaths(heirs[0]) {
				continue
			}
			if from.verdict, from.declined = g.Remote.Decline(from.owner, from.ID), true; unanswered(from) {
				heirs = append(heirs, from)
			}
		}
	}
}
