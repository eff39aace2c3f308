package sharding

import (
	"cmp"
	"strings"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/rollout"
)

// Member is the latest compilation of one member of a rollout.
type Member struct {
	// Target is empty if it is the origin.
	Target assignment.Cluster `json:"target,omitempty"`
	// Version is that of the owner which it was compiled with.
	Version string `json:"version"`
	// Ticket changes with what is asked for. A verdict is good for one ticket, and Used is the last whose verdict was stored.
	Ticket int64 `json:"ticket"`
	Used   int64 `json:"used,omitempty"`
	// Unasked is true if it was first deployed without a verdict.
	Unasked  bool     `json:"unasked,omitempty"`
	Standing Standing `json:"standing,omitzero"`
	// Named is true if the origin's name has been cut from the end of Standing.Bundle.
	Named  bool   `json:"named,omitempty"`
	Change Change `json:"change,omitzero"`
}

// ID returns that of the member of an origin.
func (m *Member) ID(origin assignment.Cluster) rollout.ID {
	return rollout.ID{Origin: origin, Target: cmp.Or(m.Target, origin)}
}

// Stand sets the member's standing.
func (m *Member) Stand(origin assignment.Cluster, s rollout.Standing) {
	m.Standing = Standing(s)
	m.Standing.Bundle, m.Named = strings.CutSuffix(s.Bundle, string(origin))
}

// Stands returns what Stand was given.
func (m *Member) Stands(origin assignment.Cluster) rollout.Standing {
	s := rollout.Standing(m.Standing)
	if m.Named {
		s.Bundle += string(origin)
	}
	return s
}

// Standing is a stored rollout.Standing.
type Standing struct {
	Revision  int64  `json:"revision,omitempty"`
	Deployed  bool   `json:"deployed,omitempty"`
	Weight    int    `json:"weight,omitempty"`
	Slot      bool   `json:"slot,omitempty"`
	Proven    bool   `json:"proven,omitempty"`
	Untried   bool   `json:"untried,omitempty"`
	Unhealthy bool   `json:"unhealthy,omitempty"`
	Returning bool   `json:"returning,omitempty"`
	Held      bool   `json:"held,omitempty"`
	Available bool   `json:"available,omitempty"`
	CanReturn bool   `json:"canReturn,omitempty"`
	Bundle    string `json:"bundle,omitempty"`
	Message   string `json:"message,omitempty"`
}

// Change is a stored rollout.Change. It has no time, since the replicas' clocks may differ.
type Change struct {
	Pending   bool                 `json:"pending,omitempty"`
	Causes    []string             `json:"causes,omitempty"`
	Continues bool                 `json:"continues,omitempty"`
	Preview   bool                 `json:"preview,omitempty"`
	Known     bool                 `json:"known,omitempty"`
	Inputs    string               `json:"inputs,omitempty"`
	Changing  string               `json:"changing,omitempty"`
	Single    bool                 `json:"single,omitempty"`
	Bequeaths bool                 `json:"bequeaths,omitempty"`
	Testimony Testimony            `json:"testimony,omitzero"`
	Rendering bool                 `json:"rendering,omitempty"`
	Loss      Loss                 `json:"loss,omitzero"`
	Going     []assignment.Content `json:"going,omitempty"`
}

// Testimony is a stored rollout.Testimony.
type Testimony struct {
	Bundle  string `json:"bundle,omitempty"`
	Inputs  string `json:"inputs,omitempty"`
	Pending bool   `json:"pending,omitempty"`
	Gone    bool   `json:"gone,omitempty"`
}

// Loss is a stored rollout.Loss.
type Loss struct {
	Weight   int    `json:"weight"`
	Partial  int    `json:"partial,omitempty"`
	Key      string `json:"key"`
	InUpdate bool   `json:"inUpdate,omitempty"`
}

// ChangeOf returns the stored form of a change.
func ChangeOf(c rollout.Change) Change {
	return Change{
		Pending: c.Pending, Causes: c.Causes, Continues: c.Continues, Preview: c.Preview, Known: c.Known, Inputs: c.Inputs,
		Changing: c.Changing, Single: c.Single, Bequeaths: c.Bequeaths, Testimony: Testimony(c.Testimony),
		Rendering: c.Rendering, Loss: Loss(c.Loss), Going: c.Going,
	}
}

// Rollout is the reverse of ChangeOf.
func (c Change) Rollout() rollout.Change {
	return rollout.Change{
		Pending: c.Pending, Causes: c.Causes, Continues: c.Continues, Preview: c.Preview, Known: c.Known, Inputs: c.Inputs,
		Changing: c.Changing, Single: c.Single, Bequeaths: c.Bequeaths, Testimony: rollout.Testimony(c.Testimony),
		Rendering: c.Rendering, Loss: rollout.Loss(c.Loss), Going: c.Going,
	}
}

// Verdict is the leader's word to one member.
type Verdict struct {
	Origin assignment.Cluster `json:"origin"`
	// Ticket is zero if nothing is granted.
	Ticket int64 `json:"ticket,omitempty"`
	Grant  Grant `json:"grant,omitzero"`
	// Witness is the bundle on which a rejection wants the member's testimony.
	Witness string `json:"witness,omitempty"`
}

// Grant is a stored rollout.Verdict.
type Grant struct {
	// Move is 1 to advance and 2 to return.
	Move     rollout.Move `json:"move,omitempty"`
	Revision int64        `json:"revision,omitempty"`
	Slot     bool         `json:"slot,omitempty"`
	Whole    bool         `json:"whole,omitempty"`
	Withdraw bool         `json:"withdraw,omitempty"`
}

// VerdictKey names the verdict for a member of an owner's rollout.
func VerdictKey(owner assignment.Ref, id rollout.ID) string {
	return owner.String() + " " + string(id.Origin) + " " + string(id.Target)
}
