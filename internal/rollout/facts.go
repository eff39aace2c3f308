package rollout

import (
	"cmp"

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
	// Weight counts what it has deployed: one cluster, or a trigger's matches.
	Weight int
	Slot   bool
	// Proven is true if what it has is healthy, or is stored as having been.
	Proven bool
	// Unhealthy is true if an agent has taken what is stored, and has failed, is not done, or fell silent over it.
	Unhealthy bool
	// Held is true if a newer revision could not be rendered.
	Held bool
	// Available is false while a cluster is offline or paused.
	Available bool
	// CanReturn is true if it has an earlier healthy revision.
	CanReturn bool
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
	// Inputs is a digest of what was compiled from, if that is known and the change is pending or the gate halted.
	Inputs string
	// Rendering is true if the compilation waits for a render or a download.
	Rendering bool
	Loss      Loss
	// Going is the content of the first bundle that would lose something.
	Going []assignment.Content
}

// Loss is what a change would delete.
type Loss struct {
	// Weight is the part of the member's weight that would go.
	Weight int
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
	// Withdraw is true if the loss may happen.
	Withdraw bool
}
