package gates

import (
	"cmp"
	"slices"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/rollout"
)

// reservations names what the owners that wait for their turn would gain. A bundle that seems new may be deployed
// already, as after a restore. Only the agent then knows what it drops, and has to keep that for its heir.
// They stand until their owners go on, since ending them earlier would take a write of its own.
func reservations(o Origin, proposals []*proposal) (all []assignment.Reservation) {
	if len(o.Reserved) == 0 && !slices.ContainsFunc(proposals, (*proposal).seemsNew) {
		return nil
	}
	for _, p := range proposals {
		if p.ID.Target != o.ID {
			continue
		}
		var refs []assignment.Ref
		if p.change.Pending && !p.change.Preview && p.verdict.Move == rollout.Keep {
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
	slices.SortFunc(all, func(a, b assignment.Reservation) int { return cmp.Compare(a.Owner.String(), b.Owner.String()) })
	return all
}

// seemsNew is true from a member's first delivery until it is healthy, by when it has pruned.
func (p *proposal) seemsNew() bool {
	if !p.standing.Deployed {
		return p.verdict.Move == rollout.Advance
	}
	return !p.standing.Proven && !p.standing.CanReturn && !p.standing.Returning
}
