package rollout

import (
	"cmp"
	"time"

	"github.com/pennant-fleet/pennant/internal/assignment"
)

// ID names one member of a rollout: all that an owner renders in one origin
// for one target. For a profile the two are the same cluster.
type ID struct {
	Origin, Target assignment.Cluster
}

func (id ID) compare(other ID) int {
	return cmp.Or(cmp.Compare(id.Target, other.Target), cmp.Compare(id.Origin, other.Origin))
}

// Standing is what is stored for a member, and what its agents say about exactly that.
type Standing struct {
	// Revision is the number that its bundles are stamped with.
	Revision int64
	// Deployed is true if it has anything that the gate let through.
	Deployed bool
	// Weight counts what it has deployed: one cluster, or a trigger's matches.
	Weight int
	Slot   bool
	// Proven is true if what it has is healthy, or is stored as having been.
	Proven bool
	// Untried is true if a bundle that the revision changed has never been healthy on it.
	Untried bool
	// Unhealthy is true if an agent has taken such a change, and has failed, is not done, or fell silent over it.
	Unhealthy bool
	// Returning is true if a bundle is back at its fallback, and has yet to be healthy there.
	Returning bool
	// Held is true if a newer revision could not be rendered.
	Held bool
	// Available is false while a cluster is offline or paused.
	Available bool
	// CanReturn is true if it has an earlier healthy revision.
	CanReturn bool
	// Bundle is the key of one that the revision changed: of an unhealthy one, if there is any.
	Bundle string
	// Message says why it is not healthy.
	Message string
}

// Change is how a compilation differs from what is stored for a member.
type Change struct {
	// Pending is true if something would be added or replaced.
	Pending bool
	// Causes names the inputs that differ. It is empty if things are only added.
	Causes []string
	// Continues is true if the change is the next step of one that has begun.
	Continues bool
	// Preview is true if the change is only a dry run.
	Preview bool
	// Known is false if the compilation left something as it was, for want of an input.
	Known bool
	// Inputs is a digest of what was compiled from, if that is known and the change is pending.
	Inputs string
	// Changing is the key of a stored bundle that would change, and Single is true if the member has no other.
	Changing string
	Single   bool
	// Noticed is when the hub learnt of the earliest change of an input in it.
	Noticed time.Time
	// Bequeaths is true if it would drop something that another owner is waiting to take over.
	Bequeaths bool
	Testimony Testimony
	// Rendering is true if the compilation waits for a render or a download.
	Rendering bool
	Loss      Loss
	// Going is the content of the first bundle that would lose something.
	Going []assignment.Content
}

// Testimony is what a compilation says about the bundle that a rejection names.
type Testimony struct {
	Bundle string
	// Inputs is a digest of what it was compiled from, if that is known.
	Inputs string
	// Pending is true if it differs from what is stored, and Gone if it is no longer wanted.
	Pending, Gone bool
}

// Loss is what a change would delete.
type Loss struct {
	// Weight is the part of the member's weight that would go.
	Weight int
	// Partial is how much of that keeps its weight, since only one of its sources is emptied.
	Partial int
	// Key is a digest of exactly what would.
	Key string
	// InUpdate is true if the pending change itself deletes it, and no tombstone.
	InUpdate bool
}

// Move is what happens to a member's features.
type Move int

const (
	// Keep leaves them as they are stored.
	Keep Move = iota
	// Advance replaces them with those that were compiled.
	Advance
	// Return replaces those of a rejected revision with the last healthy ones.
	Return
)

// Verdict is what may be stored for a member.
type Verdict struct {
	Move Move
	// Revision is the number to stamp on an Advance, or the one to Return from.
	Revision int64
	// Slot is true if the move counts against the limit until it is healthy.
	Slot bool
	// Whole is true if a Return includes the bundles that are healthy.
	Whole bool
	// Withdraw is true if the loss may happen.
	Withdraw bool
}
