package rollout

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
)

// rejection halts a rollout until the inputs of one member, its witness, have changed.
type rejection struct {
	libv1.Rejection
	// durable is true once it is stored. Nothing returns before, or a restart could try the revision again.
	durable bool
	// asked is true once the witness has been compiled to learn its inputs.
	asked bool
}

func (r *rejection) witness() ID {
	return ID{Origin: assignment.Cluster(cmp.Or(r.Source, r.Cluster)), Target: assignment.Cluster(r.Cluster)}
}

func (r *rejection) call(witness ID) {
	r.Cluster, r.Source, r.Inputs, r.asked = string(witness.Target), "", "", false
	if witness.Origin != witness.Target {
		r.Source = string(witness.Origin)
	}
}

// reached reports whether a member has the rejected revision and is to return from it. A revision
// that was complete before a straggler failed on it stays where it has proved itself.
func (g *Gate) reached(m *member) bool {
	return g.rejected != nil && m.Revision == g.rejected.Revision && m.CanReturn && (!m.Proven || g.history.entry(m.Revision).rejected())
}

// returning reports whether a member keeps a rollback from being finished.
func (g *Gate) returning(m *member) bool {
	return g.rejected != nil && (m.Available || m.Slot) && (g.reached(m) || (m.Pending && m.Weight > 0 && !m.Proven && m.Revision != g.rejected.Revision))
}

// rejectIfDue rejects a revision that was undone or has been unhealthy for too long. It returns when one will have been.
func (g *Gate) rejectIfDue(p Policy, now time.Time) (due time.Time) {
	if g.rejected != nil {
		g.replaceWitness()
		return due
	}
	undone := g.history.entry(p.Undo)
	if (undone == nil || undone.rejected()) && p.RollbackAfter == 0 {
		return due
	}
	for _, id := range slices.SortedFunc(maps.Keys(g.members), ID.compare) {
		m := g.members[id]
		e := g.history.entry(m.Revision)
		switch deadline := m.unhealthySince.Add(p.RollbackAfter); {
		case !m.CanReturn || m.Pending:
			// There is nothing to return to, or a newer revision is to take its place.
		case e != nil && e == undone && !e.rejected():
			g.reject(id, e, "undone on request")
			return time.Time{}
		case p.RollbackAfter == 0 || m.unhealthySince.IsZero() || (m.Proven && !e.running()):
		case now.Before(deadline):
			due = earliest(due, deadline)
		default:
			if !e.running() {
				e = nil
			}
			g.reject(id, e, assignment.Brief(fmt.Sprintf("cluster %s stayed unhealthy for %s: %s", id.Target, p.RollbackAfter, m.Message)))
			return time.Time{}
		}
	}
	return due
}

// reject halts the rollout. With an entry, the whole of that revision is rolled back.
func (g *Gate) reject(witness ID, whole *entry, message string) {
	g.rejected = &rejection{Rejection: libv1.Rejection{Revision: g.members[witness].Revision, Message: message}}
	g.rejected.call(witness)
	if whole != nil {
		whole.Phase, whole.FinishedAt, whole.Message = libv1.RolloutRollingBack, nil, message
	}
}

// replaceWitness keeps the loss of a broken cluster from sending its revision to the next one.
func (g *Gate) replaceWitness() {
	if m := g.members[g.rejected.witness()]; m != nil && m.Weight > 0 {
		return
	}
	for _, id := range slices.SortedFunc(maps.Keys(g.members), ID.compare) {
		if m := g.members[id]; m.Weight > 0 && (g.reached(m) || (m.Pending && len(m.Causes) > 0)) {
			g.rejected.call(id)
			g.rejected.Inputs = m.seen
			g.liftIfChanged(id, m)
			return
		}
	}
	g.lift()
}

func (g *Gate) awaitsInputsOf(id ID) bool {
	return g.rejected != nil && g.rejected.Inputs == "" && !g.rejected.asked && g.rejected.witness() == id
}

// liftIfChanged ends a rejection once its witness is compiled from other inputs.
func (g *Gate) liftIfChanged(id ID, m *member) {
	r := g.rejected
	if r == nil || r.witness() != id {
		return
	}
	switch r.asked = m.Inputs != "" || !m.Known; {
	case m.Inputs == "" || m.Preview || m.Inputs == r.Inputs:
	case r.Inputs == "" && (m.Revision != r.Revision || !m.Pending):
		r.Inputs, g.changed = m.Inputs, true
	default:
		g.lift()
	}
}

// lift ends the rejection. What the members wait for is then a new revision.
func (g *Gate) lift() {
	g.rejected, g.changed = nil, true
	for _, m := range g.members {
		m.wanted, m.seen = m.Revision, ""
		if m.Pending {
			m.wanted = 0
		}
	}
}

// retryIfAsked makes a new revision of the rejected inputs, so that the request is spent.
func (g *Gate) retryIfAsked(p Policy, now time.Time) {
	if g.rejected == nil || p.Retry != g.rejected.Revision {
		return
	}
	g.lift()
	e := g.history.open(p, now)
	e.Causes = []string{fmt.Sprintf("retry of revision %d", p.Retry)}
	for _, m := range g.members {
		if m.Pending {
			e.add(m, nil, now)
			m.seen = m.Inputs
		}
	}
}
