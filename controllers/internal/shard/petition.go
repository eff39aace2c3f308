package shard

import (
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/pennant-fleet/pennant/controllers/internal/catalog"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/paging"
	"github.com/pennant-fleet/pennant/internal/rollout"
	"github.com/pennant-fleet/pennant/internal/sharding"
)

// petitions is the Journal's side of the exchange with the leader's gates.
//
// A member keeps what it has, and its compilation is journalled under a ticket. The leader stores a verdict for that
// ticket, and the member is compiled again to use it. Once the ticket has changed the verdict is void, so a
// leader that sees a later ticket knows that its verdict either shows in the member's standing or never will.
type petitions struct {
	// spentTicket is the highest of any member that is gone. The others count for themselves, so that their records are alike.
	spentTicket int64
	// verdicts are those of leader.
	leader   string
	verdicts *paging.Entries[sharding.Verdict]
	// acting has the members whose verdict is being stored, with the leader that gave it.
	acting   map[*petition]string
	versions versions
}

// petition is one member of one rollout.
type petition struct {
	sharding.Member
	origin assignment.Cluster
	owner  *version
	// asked is what the ticket was made for.
	asked request
	// given is the leader's last verdict, and unasked what the last compilation could do without one.
	given, unasked rollout.Verdict
}

// request is what a verdict depends on.
type request struct {
	// rejected voids a verdict that has lain unused since before a rejection.
	rejected                              int64
	revision                              int64
	available                             bool
	pending, replaces, preview, bequeaths bool
	inputs, witness                       string
	loss                                  rollout.Loss
}

func requestOf(p rollout.Policy, rejected int64, s rollout.Standing, c rollout.Change) request {
	r := request{
		rejected: rejected, revision: s.Revision, available: s.Available, pending: c.Pending, preview: c.Preview, bequeaths: c.Bequeaths,
		replaces: len(c.Causes) > 0, witness: c.Testimony.Bundle, loss: c.Loss,
	}
	// A stream of changes must not outrun its verdicts, unless each has to prove itself.
	if r.replaces && p.Watchful() {
		r.inputs = c.Inputs
	}
	return r
}

// covers lets a withdrawal grow by as much as the guard itself does while a release is on its way.
func (r request) covers(next request, few int) bool {
	if more := next.loss.Weight - r.loss.Weight; r.loss.Weight > 0 && more > 0 && more < few && !r.loss.InUpdate && !next.loss.InUpdate {
		next.loss = r.loss
	}
	return r == next
}

// afterwards is what is left of a change once a verdict is stored, as rollout.Gate's Report has it.
func afterwards(c rollout.Change, v rollout.Verdict) rollout.Change {
	if v.Withdraw && (!c.Loss.InUpdate || v.Move == rollout.Advance) {
		c.Loss, c.Going = rollout.Loss{}, nil
	}
	switch v.Move {
	case rollout.Advance:
		c.Pending, c.Preview, c.Continues, c.Causes, c.Inputs, c.Changing = false, false, false, nil, "", ""
	case rollout.Return:
		c.Pending = true
	}
	return c
}

// version is one of an owner's.
type version struct {
	object metav1.Object
	uid    types.UID
	digest string
}

// versions spares making the digest of an owner for each of its members.
type versions map[assignment.Ref]*version

func (v versions) of(owner *compile.Owner) *version {
	if known := v[owner.Ref]; known == nil || known.object != owner.Object {
		v[owner.Ref] = &version{object: owner.Object, uid: owner.GetUID(), digest: catalog.DigestOf(owner.Object)}
	}
	return v[owner.Ref]
}

// Brief implements gates.Remote.
func (j *Journal) Brief(owner *compile.Owner, id rollout.ID) (witness string, restrains bool) {
	restrains = owner.Rollout.Watchful() || owner.Rollout.Paused || j.rejected(owner) != 0
	j.mu.Lock()
	defer j.mu.Unlock()
	if verdict := j.verdicts.Get(sharding.VerdictKey(owner.Ref, id)); verdict != nil {
		witness = verdict.Witness
	}
	return witness, restrains
}

// rejected returns the revision that the owner's stored status rejects, or zero.
func (j *Journal) rejected(owner *compile.Owner) int64 {
	entry, _ := j.catalog.Get(owner.Ref)
	if status := rollout.StatusOf(entry.Object); status != nil && status.Rollout.Rejected != nil {
		return status.Rollout.Rejected.Revision
	}
	return 0
}

// addition returns the revision with which a change that only adds may go out unasked, or zero.
// The gate would allow it at once, and the owner's status tells the number that it would give.
func (j *Journal) addition(owner *compile.Owner, s rollout.Standing, c rollout.Change) int64 {
	if !c.Pending || len(c.Causes) > 0 || c.Preview || c.Bequeaths || c.Loss.InUpdate || owner.Rollout.Watchful() || owner.Rollout.Paused {
		return 0
	}
	entry, _ := j.catalog.Get(owner.Ref)
	status := rollout.StatusOf(entry.Object)
	switch {
	case status == nil || entry.Object.GetUID() != owner.GetUID() || !rollout.Observed(owner.Object, status) || status.Rollout.Rejected != nil:
		return 0
	case s.Deployed && s.Revision > 0:
		return s.Revision
	}
	return status.Rollout.Revision
}

// Propose implements gates.Remote.
func (j *Journal) Propose(owner *compile.Owner, id rollout.ID, s rollout.Standing, c rollout.Change) (v rollout.Verdict) {
	rejected := j.rejected(owner)
	if revision := j.addition(owner, s, c); revision > 0 {
		v = rollout.Verdict{Move: rollout.Advance, Revision: revision}
		c = afterwards(c, v)
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	r := j.record(id.Origin, owner.Ref)
	if r.members == nil {
		r.members = map[assignment.Cluster]*petition{}
	}
	p := r.members[id.Target]
	if p == nil {
		p = &petition{origin: id.Origin, Member: sharding.Member{
			Target: elsewhere(id.Target, id.Origin), Ticket: j.spentTicket, Unasked: v.Move == rollout.Advance && !s.Deployed,
		}}
		r.members[id.Target] = p
	}
	before := p.Member
	j.stopActing(p)
	p.owner, p.unasked, p.Change = j.versions.of(owner), v, sharding.ChangeOf(c)
	p.Stand(id.Origin, s)
	if asked := requestOf(owner.Rollout, rejected, s, c); p.Version != p.owner.digest || !p.asked.covers(asked, owner.Rollout.Guard(j.guard).Count) {
		p.ask(asked)
	}
	if verdict := j.verdicts.Get(sharding.VerdictKey(owner.Ref, id)); verdict != nil && verdict.Ticket == p.Ticket {
		j.acting[p], p.given = j.leader, rollout.Verdict(verdict.Grant)
		if v.Withdraw = p.given.Withdraw; p.given.Move != rollout.Keep {
			v = p.given
		}
	}
	if !reflect.DeepEqual(before, p.Member) {
		j.changed(id.Origin, owner.Ref)
	}
	return v
}

// Decline implements gates.Remote.
func (j *Journal) Decline(owner *compile.Owner, id rollout.ID) rollout.Verdict {
	j.mu.Lock()
	defer j.mu.Unlock()
	p := j.petition(owner.Ref, id)
	j.stopActing(p)
	return p.unasked
}

func (j *Journal) petition(owner assignment.Ref, id rollout.ID) *petition {
	if r := j.records(id.Origin)[owner]; r != nil {
		return r.members[id.Target]
	}
	return nil
}

// ask gives a member a new ticket.
func (p *petition) ask(asked request) {
	p.Ticket, p.Version, p.asked = p.Ticket+1, p.owner.digest, asked
}

func (j *Journal) stopActing(p *petition) (acted bool) {
	if _, acted = j.acting[p]; acted {
		delete(j.acting, p)
		j.wake()
	}
	return acted
}

// Report implements gates.Remote.
func (j *Journal) Report(owner *compile.Owner, id rollout.ID, s rollout.Standing) (again bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	switch p := j.petition(owner.Ref, id); {
	case p == nil:
		return false
	case j.stopActing(p):
		// What is left is certain only after a plain advance.
		again = p.given.Move != rollout.Advance || p.given.Withdraw || p.asked.witness != ""
		left := afterwards(p.Change.Rollout(), p.given)
		p.Used, p.Change = p.Ticket, sharding.ChangeOf(left)
		p.Stand(id.Origin, s)
		p.ask(requestOf(owner.Rollout, p.asked.rejected, s, left))
	case p.Stands(id.Origin) == s:
		return false
	default:
		p.Stand(id.Origin, s)
	}
	j.changed(id.Origin, owner.Ref)
	return again
}

// Remove implements gates.Remote.
func (j *Journal) Remove(owner *compile.Owner, id rollout.ID) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.remove(owner.Ref, id)
}

func (j *Journal) remove(owner assignment.Ref, id rollout.ID) {
	if p := j.petition(owner, id); p != nil {
		j.stopActing(p)
		j.spentTicket = max(j.spentTicket, p.Ticket)
		delete(j.records(id.Origin)[owner].members, id.Target)
		j.changed(id.Origin, owner)
	}
}

// obey takes a leader's verdicts, and returns the origins to compile again.
func (j *Journal) obey(leader string, verdicts *paging.Entries[sharding.Verdict]) (origins []assignment.Cluster) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if leader == j.leader && verdicts == j.verdicts {
		return nil
	}
	for key, verdict := range verdicts.All() {
		if known := j.verdicts.Get(key); known == nil || *known != *verdict {
			origins = append(origins, verdict.Origin)
		}
	}
	for p, giver := range j.acting {
		if giver != leader {
			origins = append(origins, p.origin)
		}
	}
	j.leader, j.verdicts = leader, verdicts
	slices.Sort(origins)
	return slices.Compact(origins)
}

// accountableTo returns the leader, unless the verdict of an earlier one is still being stored.
func (j *Journal) accountableTo() string {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, giver := range j.acting {
		if giver != j.leader {
			return ""
		}
	}
	return j.leader
}

// forgetOwners keeps deleted owners from being remembered.
func (j *Journal) forgetOwners() {
	j.mu.Lock()
	defer j.mu.Unlock()
	clear(j.versions)
}
