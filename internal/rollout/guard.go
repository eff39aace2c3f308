package rollout

import (
	"math"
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
	// weight is the sum over all members.
	weight int
	// marks hold the weight before each recent withdrawal.
	marks []mark
}

type mark struct {
	at     time.Time
	weight int
}

// leave is the guard's record of one member.
type leave struct {
	// born is the owner's generation when the member was new, and stayed the last under which it lost nothing.
	born, stayed int64
	// since is when it began to lose something, and grown when it last came to lose more.
	since, grown       time.Time
	released, approved bool
}

// note takes what a member's compilation would lose. A release is good for the loss that it was given to.
func (g *guard) note(p Policy, m *member, loss Loss, now time.Time) {
	switch l := &m.leave; {
	case loss.Weight == 0:
		*l = leave{born: l.born, stayed: p.Generation}
	case loss.Key != m.Loss.Key:
		if m.Loss.Weight == 0 || l.released {
			l.since = now
		}
		l.grown, l.released, l.approved = now, false, false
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
		m.leave.released = true
	}
}

// tally sums up the losses that have not happened yet.
type tally struct {
	ids []ID // of the members whose loss is undecided, sorted
	// count is their loss. underWay is released and not stored yet, and approved the part of that which somebody allowed.
	count, underWay, approved int
	// before is the weight of the members that were there before the change.
	before         int
	oldest, newest time.Time
	rendering      bool
}

func count(members map[ID]*member) tally {
	var t tally
	stayed := int64(math.MaxInt64)
	for id, m := range members {
		t.rendering = t.rendering || m.Rendering
		switch {
		case m.Loss.Weight == 0:
		case m.leave.approved:
			t.approved += m.Loss.Weight
		case m.leave.released:
			t.underWay += m.Loss.Weight
		default:
			t.ids, t.count = append(t.ids, id), t.count+m.Loss.Weight
			stayed, t.oldest = min(stayed, m.leave.stayed), earliest(t.oldest, m.leave.since)
			if m.leave.grown.After(t.newest) {
				t.newest = m.leave.grown
			}
		}
	}
	// A selector that swaps one group of clusters for another must not dilute its own loss.
	for _, m := range members {
		if m.leave.born <= stayed {
			t.before += m.Weight
		}
	}
	t.before = max(t.count, t.before-t.approved)
	slices.SortFunc(t.ids, ID.compare)
	return t
}

// decide holds or releases the undecided losses. It returns when to look again, if it can do neither yet.
func (g *guard) decide(p Policy, members map[ID]*member, at Moment) (again time.Time) {
	thresholds := p.Guard(g.hub)
	g.marks = slices.DeleteFunc(g.marks, func(m mark) bool { return at.Now.Sub(m.at) > thresholds.Window })
	t := count(members)
	if t.count == 0 {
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
		g.held = describe(held, t, members, digest.Of(at.Salt, g.holds))
		if p.Approve == held.ID || (p.Deleting && p.Approve == ApproveDeletion) {
			g.release(t, members, true)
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
	g.release(t, members, false)
	g.marks = append(g.marks, mark{at.Now, weight - t.underWay})
	return time.Time{}
}

// judge returns the hold that the losses call for: by themselves, with those just before them, or as part of one that stands.
func (g *guard) judge(thresholds Guard, t tally, weight int) *libv1.HeldWithdrawal {
	peak := g.peak(weight)
	candidates := [][2]int{{peak - weight + t.underWay, peak}, {0, t.before}}
	if g.held != nil {
		candidates = append(candidates, [2]int{int(g.held.Gone), int(g.held.Of)})
	}
	for _, c := range candidates {
		if gone, of := c[0], max(c[1], c[0]+t.count); thresholds.Holds(gone+t.count, of) {
			return &libv1.HeldWithdrawal{Count: int32(t.count), Gone: int32(gone), Of: int32(of)}
		}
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
	g.held = nil
	for _, id := range t.ids {
		members[id].leave.released, members[id].leave.approved = true, approved
	}
}

// Going returns what one of the members would lose by the withdrawal that is held.
func (g *Gate) Going() []assignment.Content {
	if g.guard.held == nil {
		return nil
	}
	if ids := count(g.members).ids; len(ids) > 0 {
		return g.members[ids[0]].Going
	}
	return nil
}
