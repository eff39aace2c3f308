package gates

import (
	"slices"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/rollout"
)

// reservations names what the owners that wait for their turn would gain, if the agent may come to delete some of it.
// They stand until their owners go on, since ending them earlier would take a write of its own.
func reservations(o Origin, proposals []*proposal) (all []assignment.Reservation) {
	if len(o.Reserved) == 0 && !slices.ContainsFunc(proposals, (*proposal).seemsNew) && !moving(proposals) {
		return nil
	}
	for _, p := range proposals {
		if p.ID.Target != o.ID {
			continue
		}
		var refs []assignment.Ref
		if p.waits() {
			refs = slices.Clone(p.moved().gained)
		}
		// What does not render just now says nothing about what the owner wants.
		if i := slices.IndexFunc(o.Reserved, func(r assignment.Reservation) bool { return r.Owner == p.Owner }); i >= 0 && p.Uncertain(p.compilation) {
			refs = append(refs, o.Reserved[i].Objects...)
		}
		if len(refs) > 0 {
			all = append(all, assignment.Reservation{Owner: p.Owner, User: p.User(), Objects: assignment.ObjectsOf(slices.Values(refs))})
		}
	}
	slices.SortFunc(all, func(a, b assignment.Reservation) int { return assignment.CompareRefs(a.Owner, b.Owner) })
	return all
}

// moving reports whether an owner that waits is an heir. Its predecessor may have gone ahead, as in a swap or
// while the guard holds the heir. Or it is held back, but only for as long as the heir renders.
func moving(proposals []*proposal) bool {
	return slices.ContainsFunc(proposals, func(to *proposal) bool {
		overtaken := func(from *proposal) bool { return from.drops() && from.bequeaths(to) }
		return to.waits() && (len(to.followers) > 0 || slices.ContainsFunc(proposals, overtaken))
	})
}

// seemsNew is true from a member's first delivery until it is healthy, by when it has pruned.
// It may be deployed already, as after a restore, and only the agent then knows what it drops.
func (p *proposal) seemsNew() bool {
	if !p.standing.Deployed {
		return p.verdict.Move == rollout.Advance
	}
	return !p.standing.Proven && !p.standing.CanReturn && !p.standing.Returning
}
