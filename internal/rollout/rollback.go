package rollout

import (
	"cmp"
	"fmt"
	"time"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
)

const undone = "undone on request"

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

func (r *rejection) call(witness ID, bundle string) {
	r.Cluster, r.Source, r.Bundle, r.Inputs, r.asked = string(witness.Target), "", bundle, "", false
	if witness.Origin != witness.Target {
		r.Source = string(witness.Origin)
	}
}

// Witness returns the key of the bundle whose inputs a rejection waits on, if it is this member's.
func (g *Gate) Witness(id ID) string {
	if g.rejected == nil || g.rejected.witness() != id {
		return ""
	}
	return g.rejected.Bundle
}

// Restrains reports whether the gate may keep a change from a member.
func (g *Gate) Restrains(p Policy) bool { return p.Watchful() || p.Paused || g.rejected != nil }

// reached reports whether a member has the rejected revision and is to return from it. A revision
// that was complete before a straggler failed on it stays where it has proved itself.
func (g *Gate) reached(m *member) bool {
	return g.rejected != nil && m.Revision == g.rejected.Revision && m.CanReturn && (m.Untried || g.history.entry(m.Revision).rejected())
}

// returning reports whether a member keeps a rollback from being finished.
func (g *Gate) returning(m *member) bool {
	return g.rejected != nil && (m.Available || m.Slot) && (g.reached(m) || (m.Pending && m.Returning))
}

// rejectIfDue rejects a revision that was undone or has been unhealthy for too long. It returns when one will have been.
func (g *Gate) rejectIfDue(p Policy, now time.Time) (due time.Time) {
	if g.rejected != nil {
		if e := g.history.entry(p.Undo); e != nil && e.Number == g.rejected.Revision && !e.rejected() {
			g.rejected.Message, g.rejected.durable = undone, false
			e.reject(undone)
		}
		g.replaceWitness()
		return due
	}
	named := g.history.entry(p.Undo)
	if named != nil && !named.rejected() && g.canReturnFrom(named.Number) {
		g.members.wakeAll()
	} else if p.RollbackAfter == 0 {
		return due
	}
	for _, id := range g.members.inOrder() {
		m := g.members.awake[id]
		e := g.history.entry(m.Revision)
		switch deadline := m.unhealthySince.Add(p.RollbackAfter); {
		case !m.CanReturn || (m.Pending && len(m.Causes) > 0):
			// There is nothing to return to, or a newer revision is to take its place.
		case e != nil && e == named && !e.rejected():
			g.reject(id, e, undone)
			return time.Time{}
		case p.RollbackAfter == 0 || m.unhealthySince.IsZero() || (!m.Untried && !e.running()):
		case now.Before(deadline):
			due = earliest(due, deadline)
		default:
			alone := ""
			if !e.running() {
				e, alone = nil, " as it caught up, and returns alone"
			}
			g.reject(id, e, assignment.Brief(fmt.Sprintf("cluster %s stayed unhealthy for %s%s: %s", id.Target, p.RollbackAfter, alone, m.Message)))
			return time.Time{}
		}
	}
	return due
}

func (g *Gate) canReturnFrom(revision int64) bool {
	for m := range g.members.all() {
		if m.CanReturn && m.Revision == revision {
			return true
		}
	}
	return false
}

// reject halts the rollout. With an entry, the whole of that revision is rolled back.
func (g *Gate) reject(witness ID, whole *entry, message string) {
	g.members.wakeAll()
	m := g.members.awake[witness]
	g.rejected = &rejection{Rejection: libv1.Rejection{Revision: m.Revision, Message: message}}
	g.rejected.call(witness, m.Bundle)
	if whole != nil {
		whole.reject(message)
	}
}

func (e *entry) reject(message string) {
	e.Phase, e.FinishedAt, e.Message = libv1.RolloutRollingBack, nil, message
}

// replaceWitness keeps the loss of a broken cluster from sending its revision to the next one.
func (g *Gate) replaceWitness() {
	r := g.rejected
	if m := g.members.awake[r.witness()]; m != nil && (m.Testimony.Bundle != r.Bundle || !m.Testimony.Gone) {
		return
	}
	for _, id := range g.members.inOrder() {
		switch m := g.members.awake[id]; {
		case m.Pending && m.Changing != "":
			if r.call(id, m.Changing); m.Single {
				r.Inputs = m.seen
			}
			if r.Inputs != "" && m.Inputs != "" && m.Inputs != r.Inputs {
				g.lift()
			}
			return
		case g.reached(m) && m.Known && (id != r.witness() || m.Bundle != r.Bundle):
			r.call(id, m.Bundle)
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
	if r == nil || r.witness() != id || m.Testimony.Bundle != r.Bundle {
		return
	}
	r.asked = true
	switch said := m.Testimony; {
	case said.Inputs == "" || m.Preview || said.Inputs == r.Inputs:
	case !m.Known:
		// These are the inputs of what the witness has. Without them, the fix would be taken for what was rejected.
		if r.Inputs == "" && m.Revision == r.Revision {
			r.Inputs, g.changed = said.Inputs, true
		}
	case r.Inputs == "" && (m.Revision != r.Revision || !said.Pending || !m.Single):
		r.Inputs, g.changed = said.Inputs, true
	default:
		g.lift()
	}
}

// lift ends the rejection. What the members wait for is then a new revision.
func (g *Gate) lift() {
	g.rejected, g.changed = nil, true
	for _, m := range g.members.awake {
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
	for _, m := range g.members.awake {
		if m.Pending {
			e.add(m, nil, now)
			m.seen = m.Inputs
		}
	}
}
