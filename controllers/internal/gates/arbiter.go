package gates

import (
	"time"

	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/rollout"
)

// Arbiter decides for one member at a time, as a rollout.Gate does.
type Arbiter interface {
	// Brief returns what rollout.Gate's Witness and Restrains say.
	Brief(owner *compile.Owner, id rollout.ID) (witness string, restrains bool)
	Propose(owner *compile.Owner, id rollout.ID, standing rollout.Standing, change rollout.Change) rollout.Verdict
	// Report says whether the member has to be proposed again.
	Report(owner *compile.Owner, id rollout.ID, standing rollout.Standing) (again bool)
	Remove(owner *compile.Owner, id rollout.ID)
}

// Remote is an Arbiter whose verdicts take time. A member keeps what it has until its own has come.
type Remote interface {
	Arbiter
	// Decline saves the verdict that Propose has just returned for later. It returns the part that only adds, and was never asked for.
	Decline(owner *compile.Owner, id rollout.ID) rollout.Verdict
}

func (g *Gates) arbiter() Arbiter {
	if g.Remote != nil {
		return g.Remote
	}
	return g.Local()
}

// Local returns the Arbiter that asks these very gates.
func (g *Gates) Local() Arbiter { return local{g} }

type local struct{ gates *Gates }

func (l local) Brief(owner *compile.Owner, id rollout.ID) (witness string, restrains bool) {
	l.gates.use(owner, func(gate *rollout.Gate) { witness, restrains = gate.Witness(id), gate.Restrains(owner.Rollout) })
	return witness, restrains
}

func (l local) Propose(owner *compile.Owner, id rollout.ID, standing rollout.Standing, change rollout.Change) (v rollout.Verdict) {
	l.gates.use(owner, func(gate *rollout.Gate) { v = gate.Propose(owner.Rollout, id, standing, change, time.Now()) })
	return v
}

func (l local) Report(owner *compile.Owner, id rollout.ID, standing rollout.Standing) bool {
	l.gates.use(owner, func(gate *rollout.Gate) { gate.Report(id, standing, time.Now()) })
	return false
}

func (l local) Remove(owner *compile.Owner, id rollout.ID) {
	l.gates.use(owner, func(gate *rollout.Gate) { gate.Remove(id) })
}
