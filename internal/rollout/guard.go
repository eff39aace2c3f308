package rollout

import (
	"cmp"
	"slices"
	"time"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/digest"
)

const (
	// settle is how long withdrawals must stop arriving before their number is taken as final.
	settle = 2 * time.Second
	// patience ends that wait for a trickle that stays below the threshold's count.
	patience = 30 * time.Second
	// recheck is how soon to look again at compilations that are under way.
	recheck   = 200 * time.Millisecond
	maxListed = 10
)

// guard keeps a large withdrawal from happening until somebody approves it.
type guard struct {
	hub   Guard
	held  *libv1.HeldWithdrawal
	holds int64
	// dormant is a hold whose members have all fallen silent. It stands again when the first is heard.
	dormant *libv1.HeldWithdrawal
	// weight is the sum over all members.
	weight int
	// marks hold the weight before each recent withdrawal.
	marks []mark
	// gains hold each recent addition to it.
	gains []mark
}

type mark struct {
	at     time.Time
	weight int
	// partial is what was lost without lowering the weight.
	partial int
}

// leave is the guard's record of one member.
type leave struct {
	// noticed is the time of the change that made it lose something, since when that was compiled, and grown when it last came to lose more.
	noticed, since, grown time.Time
	// allowed is the weight that was released.
	allowed            int
	released, approved bool
}

// note takes what a member's compilation would lose. A release is good for the loss that it was given to.
func (g *guard) note(p Policy, m *member, c Change, now time.Time) {
	if c.Loss.Weight == 0 {
		m.leave = nil
		return
	}
	if m.leave == nil {
		m.leave = &leave{}
	}
	switch l, more := m.leave, c.Loss.Weight-m.leave.allowed; {
	case c.Loss.Key == m.Loss.Key:
	case l.released && m.Loss.Weight > 0 && !c.Loss.InUpdate && !p.Paused && more > 0 && more < p.Guard(g.hub).Count:
		// A few matches ended while the release was on its way. With steady traffic it would otherwise never arrive.
	case m.Loss.Weight == 0 || l.released:
		*l = leave{noticed: c.Noticed, since: now, grown: now}
	default:
		l.grown = now
	}
}

func (g *guard) reweigh(by int, now time.Time) {
	if g.weight += by; by > 0 {
		g.gains = append(g.gains, mark{at: now, weight: by})
	}
}

func (g *guard) peak(weight int) int {
	for _, m := range g.marks {
		weight = max(weight, m.weight)
	}
	return weight
}

// releaseIfSmall spares the wait for an owner that is too small ever to be held.
func (g *guard) releaseIfSmall(p Policy, m *member) {
	thresholds := p.Guard(g.hub)
	if m.Loss.Weight > 0 && g.held == nil && (g.peak(g.weight) < thresholds.Count || thresholds.Percent >= 100) {
		m.leave.released, m.leave.allowed = true, m.Loss.Weight
	}
}

// tally sums up the losses that have not happened yet.
type tally struct {
	ids []ID // of the members whose loss is undecided, sorted
	// count is their loss. underWay is released and not stored yet, and approved the part of that which somebody allowed.
	count, underWay, approved int
	// partial is the part of count that lowers no weight.
	partial int
	// unknown is the weight of the members that lose nothing only for want of an input.
	unknown                 int
	noticed, oldest, newest time.Time
	rendering               bool
}

func count(members *roster) tally {
	var t tally
	for m, alike := range members.all() {
		if t.rendering = t.rendering || m.Rendering; m.Loss.Weight == 0 && !m.Known {
			t.unknown += alike * m.Weight
		}
	}
	for id, m := range members.awake {
		switch {
		case m.Loss.Weight == 0:
		case m.leave.approved:
			t.approved += m.Loss.Weight
		case m.leave.released:
			t.underWay += m.Loss.Weight - m.Loss.Partial
		default:
			t.ids, t.count = append(t.ids, id), t.count+m.Loss.Weight
			t.partial += m.Loss.Partial
			t.noticed, t.oldest = earliest(t.noticed, m.leave.noticed, m.leave.since), earliest(t.oldest, m.leave.since)
			if m.leave.grown.After(t.newest) {
				t.newest = m.leave.grown
			}
		}
	}
	slices.SortFunc(t.ids, ID.compare)
	return t
}

// sustains reports whether a hold would stand if the unknown members lost all that they have.
func (t tally) sustains(held *libv1.HeldWithdrawal, thresholds Guard) bool {
	return held != nil && t.unknown > 0 && thresholds.Holds(int(held.Gone)+t.count+t.unknown, int(held.Of))
}

// decide holds or releases the undecided losses. It returns when to look again, if it can do neither yet.
func (g *guard) decide(p Policy, members *roster, at Moment) (again time.Time) {
	thresholds := p.Guard(g.hub)
	t := count(members)
	g.marks = slices.DeleteFunc(g.marks, func(m mark) bool { return at.Now.Sub(m.at) > thresholds.Window })
	// No change that is still to be judged can be older than these.
	g.gains = slices.DeleteFunc(g.gains, func(m mark) bool {
		return m.at.Before(at.Compiled) && (t.count == 0 || m.at.Before(t.noticed) || g.held != nil)
	})
	if len(g.gains) == 0 {
		// After a start there was one for each member.
		g.gains = nil
	}
	if !t.sustains(g.dormant, thresholds) {
		g.dormant = nil
	}
	if t.count == 0 {
		if t.sustains(g.held, thresholds) {
			g.dormant = g.held
		}
		if !t.rendering {
			g.held = nil
		}
		return again
	}
	if at.Compiled.Before(t.oldest) {
		return at.Now.Add(recheck)
	}

	weight := g.weight - t.approved
	held := g.judge(thresholds, t, weight)
	if held != nil {
		if g.held == nil {
			g.holds++
		}
		g.held = describe(held, t, members.awake, digest.Of(at.Salt, g.holds))
		if p.Approve == held.ID || (p.Deleting && p.Approve == ApproveDeletion) {
			g.release(t, members.awake, true)
			g.marks = nil
		}
		return again
	}

	if !t.rendering {
		g.held = nil
	}
	if again = settled(thresholds, t, at.Now); at.Now.Before(again) && !p.Deleting && g.peak(weight) >= thresholds.Count {
		return again
	}
	g.release(t, members.awake, false)
	g.marks = append(g.marks, mark{at: at.Now, weight: weight - t.underWay, partial: t.partial})
	return time.Time{}
}

// judge returns the hold that the losses call for: by themselves, with those just before them, or as part of one that stands.
func (g *guard) judge(thresholds Guard, t tally, weight int) *libv1.HeldWithdrawal {
	peak, before, partial := g.peak(weight), weight, 0
	for _, m := range g.marks {
		partial += m.partial
	}
	// A change that swaps one group for another must not dilute its own loss.
	for _, gain := range g.gains {
		if !gain.at.Before(t.noticed) {
			before -= gain.weight
		}
	}
	candidates := [][2]int{{peak - weight + t.underWay + partial, peak}, {0, before}}
	if g.held != nil {
		candidates = append(candidates, [2]int{int(g.held.Gone), int(g.held.Of)})
	}
	for _, c := range candidates {
		// Members that cannot tell what they would lose dilute no loss.
		if gone, of := c[0], max(c[1], c[0]+t.count); thresholds.Holds(gone+t.count, max(of-t.unknown, gone+t.count)) {
			return &libv1.HeldWithdrawal{Count: int32(t.count), Gone: int32(gone), Of: int32(of)}
		}
	}
	// A hold is not talked down by members that have fallen silent, as those do that another replica has just taken over.
	if held := cmp.Or(g.held, g.dormant); t.sustains(held, thresholds) {
		return &libv1.HeldWithdrawal{Count: int32(t.count), Gone: held.Gone, Of: max(held.Of, held.Gone+int32(t.count))}
	}
	return nil
}

func describe(held *libv1.HeldWithdrawal, t tally, members map[ID]*member, salt string) *libv1.HeldWithdrawal {
	parts := []any{salt}
	for _, id := range t.ids {
		parts = append(parts, id, members[id].Loss.Key)
		if len(held.Clusters) < maxListed && !slices.Contains(held.Clusters, string(id.Target)) {
			held.Clusters = append(held.Clusters, string(id.Target))
		}
	}
	// The letter keeps YAML from reading it as a number.
	held.ID = "w" + digest.Of(parts...)[:11]
	return held
}

// settled is when the losses can be taken as complete.
func settled(thresholds Guard, t tally, now time.Time) time.Time {
	quiet, latest := t.newest.Add(settle), t.oldest.Add(patience)
	if t.rendering {
		quiet = now.Add(settle)
	}
	if t.count >= thresholds.Count {
		latest = t.oldest.Add(max(patience, thresholds.Window))
	}
	return earliest(quiet, latest)
}

func (g *guard) release(t tally, members map[ID]*member, approved bool) {
	g.held, g.dormant = nil, nil
	for _, id := range t.ids {
		m := members[id]
		m.leave.released, m.leave.approved, m.leave.allowed = true, approved, m.Loss.Weight
	}
}

// Going returns what one of the members would lose by the withdrawal that is held.
func (g *Gate) Going() []assignment.Content {
	if g.guard.held == nil {
		return nil
	}
	if ids := count(&g.members).ids; len(ids) > 0 {
		return g.members.awake[ids[0]].Going
	}
	return nil
}
