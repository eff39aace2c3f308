// Package rollout decides when each cluster takes a change, returns from it, or loses an add-on.
//
// A Gate is a state machine without clock, lock or I/O. What it needs after a
// restart is in the stamps of the stored bundles and in the owner's status.
package rollout

import (
	"slices"
	"time"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
)

// Gate rolls out one owner. It is not safe for concurrent use.
type Gate struct {
	// members are all awake while there is a rejection.
	members roster
	history history
	guard   guard
	// rejected is nil unless the rollout is halted.
	rejected *rejection
	// warm is true from the first Step, by when every member has been heard of.
	warm bool
	// changed is true if a Step may have something to do, or the status something to say.
	changed bool
}

// member is one that is awake. A field that is added here has to keep it so, or go into its likeness.
type member struct {
	Standing
	Change
	// wanted is the revision that the latest compilation belongs to. It is zero until that is known.
	wanted int64
	// seen is the last known Inputs of a pending change.
	seen string
	// given is the verdict that is being stored.
	given Verdict
	// granted reserves a slot until the stored bundles hold it.
	granted bool
	// woken is true from being asked to compile until it has.
	woken bool
	// unhealthySince is when the rollback's clock started.
	unhealthySince time.Time
	// leave is set while the member has a loss.
	leave *leave
}

// calm is all that there is to a Change that asks for nothing.
type calm struct{ continues, preview, known, single, bequeaths, rendering bool }

func (c Change) asks() bool { return c.Pending || c.Loss != (Loss{}) || c.Testimony != (Testimony{}) }

func (c Change) calm() calm {
	return calm{c.Continues, c.Preview, c.Known, c.Single, c.Bequeaths, c.Rendering}
}

func (c calm) change() Change {
	return Change{Continues: c.continues, Preview: c.preview, Known: c.known, Single: c.single, Bequeaths: c.bequeaths, Rendering: c.rendering}
}

// remember makes c the member's Change. It keeps no more of a calm one than sleep would.
func (m *member) remember(c Change) {
	if m.Change = c; !c.asks() {
		m.Change = c.calm().change()
	}
}

// lull lets a member sleep, unless a rejection may concern it.
func (g *Gate) lull(id ID, m *member) {
	if g.rejected == nil {
		g.members.lull(id, m)
	}
}

// NewGate continues from an owner's stored status.
func NewGate(status *libv1.RolloutStatus, thresholds Guard) *Gate {
	stored := status.Rollout.DeepCopy()
	g := &Gate{
		members: newRoster(),
		history: newHistory(stored.History, status.ObservedGeneration),
		guard:   guard{hub: thresholds, held: stored.HeldWithdrawal, holds: stored.Holds},
	}
	if stored.Rejected != nil {
		g.rejected = &rejection{Rejection: *stored.Rejected, durable: true}
	}
	return g
}

// Changed reports whether a Step is due, and forgets it.
func (g *Gate) Changed() bool {
	changed := g.changed
	g.changed = false
	return changed
}

// Propose takes a member's compilation, and says what of it may be stored.
// Report has to follow once that is done; after a failure, Propose again.
func (g *Gate) Propose(p Policy, id ID, s Standing, c Change, now time.Time) Verdict {
	m := g.members.wake(id)
	if m == nil {
		m = &member{Standing: Standing{Weight: s.Weight}}
		g.guard.weight += s.Weight
		g.members.awake[id] = m
		if !g.warm {
			g.history.recover(s.Revision, now)
		}
	}
	g.stand(m, s, now)
	g.changed = g.changed || m.woken || !c.equal(m.Change)
	g.guard.note(p, m, c, now)
	abandoned := m.Pending && !c.Pending && c.Known && m.given.Move == Keep
	m.remember(c)
	m.woken = false
	if g.liftIfChanged(id, m); g.rejected == nil {
		g.number(p, m, abandoned, now)
	} else if m.seen == "" {
		m.seen = m.Inputs
	}
	if g.warm {
		g.guard.releaseIfSmall(p, m)
	}
	m.given = g.verdict(p, m)
	if m.given.Move == Advance && m.wanted == 0 {
		g.numberAfterRestart(p, m, now)
		m.given.Revision = m.wanted
	}
	g.lull(id, m)
	return m.given
}

func (c Change) equal(other Change) bool {
	return c.Pending == other.Pending && c.Known == other.Known && c.Rendering == other.Rendering && c.Loss == other.Loss && c.Bequeaths == other.Bequeaths &&
		c.Testimony == other.Testimony && (!c.Pending || c.Inputs == other.Inputs)
}

// Report takes how a member stands once the last verdict is stored.
func (g *Gate) Report(id ID, s Standing, now time.Time) {
	m := g.members.wake(id)
	if m == nil {
		return
	}
	c := m.Change
	if m.given.Move != Keep {
		// What was returned from is still what the inputs ask for.
		c.Pending, m.granted, g.changed = m.given.Move == Return, false, true
	}
	if m.given.Move == Advance {
		m.seen = ""
	}
	if m.given.Withdraw && (!m.Loss.InUpdate || m.given.Move == Advance) {
		c.Loss, g.changed = Loss{}, true
	}
	if m.given != (Verdict{}) {
		m.remember(c)
	}
	m.given = Verdict{}
	g.stand(m, s, now)
	g.lull(id, m)
}

// Remove forgets a member that has no bundles, stored or wanted.
func (g *Gate) Remove(id ID) {
	if m := g.members.wake(id); m != nil {
		g.guard.weight -= m.Weight
		delete(g.members.awake, id)
		g.changed = true
	}
}

func (g *Gate) stand(m *member, s Standing, now time.Time) {
	if !s.Unhealthy || s.Revision != m.Revision {
		m.unhealthySince = time.Time{}
	}
	if s.Unhealthy && m.unhealthySince.IsZero() {
		m.unhealthySince = now
	}
	g.guard.reweigh(s.Weight-m.Weight, now)
	g.changed, m.Standing = g.changed || s != m.Standing, s
}

// verdict is what a member may do now.
func (g *Gate) verdict(p Policy, m *member) Verdict {
	v := Verdict{Withdraw: m.Loss.Weight > 0 && m.leave.released && !m.Bequeaths && (!p.Paused || p.Deleting)}
	switch move := g.move(p, m); {
	case move == Keep:
	case move == Return:
		// Waiting for a slot would spare nothing on a cluster that is unhealthy already.
		if m.granted || !p.Paced() || m.Unhealthy || m.Untried {
			v.Move, v.Revision, v.Slot = Return, g.rejected.Revision, p.Paced() && (m.granted || m.Slot)
			v.Whole = g.history.entry(v.Revision).rejected()
		}
	case m.granted || !p.Paced() || m.Preview:
		v.Move, v.Revision, v.Slot = Advance, m.wanted, p.Paced() && !m.Preview
	}
	return v
}

// move is what a member would do if there were no limit.
func (g *Gate) move(p Policy, m *member) Move {
	switch {
	case m.Pending && m.Preview:
		return Advance
	case g.reached(m):
		// A return that is stored also reaches a cluster that is away, before the rejected revision can.
		if g.rejected.durable && (m.Available || m.Untried || !p.Paced()) {
			return Return
		}
	case g.rejected != nil || (p.Paused && !m.Continues) || m.Bequeaths || (m.Loss.InUpdate && !m.leave.released):
	case m.Pending && (!p.Watchful() || m.addressable(p)):
		return Advance
	}
	return Keep
}

// addressable is true also of a cluster that went away in the middle of a change, whose cure the next one may be.
func (m *member) addressable(p Policy) bool {
	return m.Available || m.Slot || (!p.Paced() && m.Deployed && !m.Proven)
}

// Moment is what a Step knows beside the members.
type Moment struct {
	Now time.Time
	// Compiled is a time before which every change of an input has been proposed.
	Compiled time.Time
	// Salt tells this owner from an earlier one of its name.
	Salt string
}

// Step makes the decisions that take all members. It may be called only when
// each has been proposed under this policy. It returns when to call it again, if
// nothing happens first. Stored has to follow once the status has been written.
func (g *Gate) Step(p Policy, at Moment) (again time.Time) {
	if !g.warm {
		g.numberAllAfterRestart(p, at.Now)
		g.warm = true
	}
	g.retryIfAsked(p, at.Now)
	overdue := g.rejectIfDue(p, at.Now)
	settled := g.guard.decide(p, &g.members, at)
	compiled := g.history.noteCompiled(at)
	g.grant(p)
	g.finishRevisions(at.Now)
	if g.rejected == nil {
		g.members.lullAll()
	}
	return earliest(overdue, settled, compiled)
}

// Stored takes note that the status of the last Step is stored, and returns the members to compile again.
func (g *Gate) Stored(p Policy) (wake []ID) {
	if g.rejected != nil && !g.rejected.durable {
		g.rejected.durable = true
		g.grant(p)
	}
	for id, m := range g.members.awake {
		v := g.verdict(p, m)
		due := v.Move != Keep || (v.Withdraw && !m.Loss.InUpdate) || g.awaitsInputsOf(id) || g.unnumbered(m)
		if due && !m.woken && m.given == (Verdict{}) {
			m.woken, wake = true, append(wake, id)
		}
	}
	slices.SortFunc(wake, ID.compare)
	return wake
}

func earliest(times ...time.Time) (first time.Time) {
	for _, t := range times {
		if !t.IsZero() && (first.IsZero() || t.Before(first)) {
			first = t
		}
	}
	return first
}
