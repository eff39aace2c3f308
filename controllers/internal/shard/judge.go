package shard

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/pennant-fleet/pennant/controllers/internal/catalog"
	"github.com/pennant-fleet/pennant/controllers/internal/gates"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/rollout"
	"github.com/pennant-fleet/pennant/internal/sharding"
)

// judge is the leader's side of the exchange that petitions describes. To the gates, a verdict
// is being stored, and so holds its slot, from when it is given until its ticket is replaced.
type judge struct {
	documents store
	gates     gates.Arbiter
	owners    map[assignment.Ref]catalog.Version
	// digests has catalog.DigestOf each owner.
	digests map[assignment.Ref]string
	// noticed is a time before any change that the gates have yet to hear of.
	noticed time.Time
	// begun is true once the members that existed at the start have been proposed.
	begun bool

	cases map[assignment.Cluster][]*member
	// adjourned holds the cases that were compiled with another version of their owner than the leader has.
	adjourned map[*member]bool
	dockets   map[string]*docket
}

// member is one member of one rollout.
type member struct {
	owner assignment.Ref
	id    rollout.ID
	// latest is what that replica's journal says, and told what the gate of toldTo last heard. Other members share them.
	replica      string
	latest, told *sharding.Member
	toldTo       *compile.Owner
	// given is the ticket of the verdict that is being stored, or zero, or voidTicket.
	given int64
	// woken is true from when the gate asks to hear of it until it has.
	woken bool
}

// voidTicket stands for that of a verdict which went to a replica that no longer has the member.
const voidTicket = -1

// docket holds the verdicts for one replica.
type docket struct {
	*writer[sharding.VerdictsHeader, sharding.Verdict]
	verdicts map[string]*sharding.Verdict
	changed  bool
}

func newJudge(documents store, arbiter gates.Arbiter) judge {
	return judge{
		documents: documents, gates: arbiter,
		cases: map[assignment.Cluster][]*member{}, adjourned: map[*member]bool{}, dockets: map[string]*docket{},
	}
}

// begin comes before the members of a turn.
func (j *judge) begin(owners map[assignment.Ref]catalog.Version, revised bool, noticed time.Time) {
	if j.noticed = noticed; !revised {
		return
	}
	j.owners, j.digests = owners, make(map[assignment.Ref]string, len(owners))
	for ref, version := range owners {
		j.digests[ref] = catalog.DigestOf(version.Owner.Object)
	}
	for _, c := range slices.Collect(maps.Keys(j.adjourned)) {
		j.consider(c)
	}
}

// take replaces an owner's members in one origin.
func (j *judge) take(owner assignment.Ref, origin assignment.Cluster, replica string, members []sharding.Member) {
	known := map[assignment.Cluster]*member{}
	cases := slices.DeleteFunc(j.cases[origin], func(c *member) bool {
		if c.owner == owner {
			known[c.id.Target] = c
		}
		return c.owner == owner
	})
	for i := range members {
		id := members[i].ID(origin)
		c := known[id.Target]
		if delete(known, id.Target); c == nil {
			c = &member{owner: owner, id: id}
		} else if c.replica != replica {
			if j.tell(c, sharding.Verdict{}); c.given != 0 {
				c.given = voidTicket
			}
		}
		c.replica, c.latest, cases = replica, &members[i], append(cases, c)
		j.consider(c)
	}
	for _, c := range known {
		j.tell(c, sharding.Verdict{})
		if delete(j.adjourned, c); c.toldTo != nil {
			j.gates.Remove(c.toldTo, c.id)
		}
	}
	if delete(j.cases, origin); len(cases) > 0 {
		j.cases[origin] = cases
	}
}

// finish comes after the members of a turn. It proposes those again whose origins the gates have asked for.
func (j *judge) finish(woken map[assignment.Cluster]bool) {
	for origin := range woken {
		for _, c := range j.cases[origin] {
			c.woken = true
			j.consider(c)
		}
	}
	j.begun = true
}

// consider tells the gate what is new about a member, if the two are of the same version of their owner.
func (j *judge) consider(c *member) {
	owner := j.owners[c.owner].Owner
	if owner == nil {
		j.adjourned[c] = true
		return
	}
	if c.toldTo != nil && c.toldTo.GetUID() != owner.GetUID() {
		j.tell(c, sharding.Verdict{})
		c.told, c.given = nil, 0
	}
	if c.toldTo = owner; c.told == nil {
		j.introduce(owner, c)
	}
	if c.latest.Version == j.digests[c.owner] {
		delete(j.adjourned, c)
		j.hear(owner, c)
		return
	}
	if j.adjourned[c] = true; c.told == nil {
		// It gets no verdict, but its slot and its weight count.
		j.gates.Propose(owner, c.id, c.latest.Stands(c.id.Origin), rollout.Change{})
		c.told = &sharding.Member{}
	}
}

func (j *judge) hear(owner *compile.Owner, c *member) {
	m, told, standing := c.latest, c.told, c.latest.Stands(c.id.Origin)
	switch {
	case c.given != 0 && m.Ticket == c.given:
		// The verdict may be in use at this very moment.
		return
	case c.given != 0 && m.Used == c.given:
		j.gates.Report(owner, c.id, standing)
	case c.given == 0 && told != nil && m.Version == told.Version && reflect.DeepEqual(m.Change, told.Change):
		if c.told = m; standing != told.Stands(c.id.Origin) {
			j.gates.Report(owner, c.id, standing)
		}
		if summoned := j.summon(owner, c); summoned || !c.woken {
			return
		}
	}
	j.propose(owner, c)
}

// introduce has the guard count a member that was deployed unasked as a gain, so that it dilutes no loss of the same change.
func (j *judge) introduce(owner *compile.Owner, c *member) {
	if j.begun && c.latest.Unasked {
		j.gates.Propose(owner, c.id, rollout.Standing{Proven: true, Available: true}, rollout.Change{})
	}
}

// summon reports whether a rejection waits for testimony that the member has yet to give, and asks for it.
func (j *judge) summon(owner *compile.Owner, c *member) bool {
	witness, _ := j.gates.Brief(owner, c.id)
	j.tell(c, sharding.Verdict{Witness: witness})
	return witness != "" && witness != c.latest.Change.Testimony.Bundle
}

func (j *judge) propose(owner *compile.Owner, c *member) {
	m := c.latest
	standing, change := m.Stands(c.id.Origin), m.Change.Rollout()
	change.Noticed = j.noticed
	v := j.gates.Propose(owner, c.id, standing, change)
	var verdict sharding.Verdict
	verdict.Witness, _ = j.gates.Brief(owner, c.id)
	c.told, c.given, c.woken = m, 0, false
	if v.Move != rollout.Keep || (v.Withdraw && !change.Loss.InUpdate) {
		c.given, verdict.Ticket, verdict.Grant = m.Ticket, m.Ticket, sharding.Grant(v)
	} else if v.Withdraw {
		// Nothing comes of it before the update that it is part of.
		j.gates.Report(owner, c.id, standing)
	}
	j.tell(c, verdict)
}

// tell replaces what a member's replica is told about it. The zero Verdict tells nothing.
func (j *judge) tell(c *member, verdict sharding.Verdict) {
	d := j.dockets[c.replica]
	if verdict == (sharding.Verdict{}) && (d == nil || len(d.verdicts) == 0) {
		return
	}
	d = j.docket(c.replica)
	key := sharding.VerdictKey(c.owner, c.id)
	known := d.verdicts[key]
	if verdict == (sharding.Verdict{}) {
		delete(d.verdicts, key)
		d.changed = d.changed || known != nil
	} else if verdict.Origin = c.id.Origin; known == nil || *known != verdict {
		d.verdicts[key], d.changed = &verdict, true
	}
}

func (j *judge) docket(replica string) *docket {
	if j.dockets[replica] == nil {
		j.dockets[replica] = &docket{
			writer: newWriter(j.documents, sharding.VerdictsFormat(), sharding.VerdictsPrefix+replica), verdicts: map[string]*sharding.Verdict{},
		}
	}
	return j.dockets[replica]
}

// store writes each replica's verdicts, which is what lets them take effect.
func (j *judge) store(ctx context.Context, s snapshot, layout sharding.Layout, round int64) (failure error) {
	maps.DeleteFunc(j.dockets, func(replica string, _ *docket) bool { return !layout.Serving.Includes(replica) })
	header := sharding.VerdictsHeader{Leader: layout.Leader, Round: round}
	for _, replica := range layout.Serving.Replicas {
		if d := j.docket(replica.ID); d.damaged(s) || d.changed || header != d.stored.Header() {
			d.changed = false
			failure = errors.Join(failure, d.write(ctx, s, header, d.verdicts))
		}
	}
	return failure
}
