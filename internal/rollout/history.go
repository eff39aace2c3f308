package rollout

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
)

const (
	maxHistory = 10
	maxCauses  = 10
	// burst is how closely two changes must follow each other to make one revision.
	burst = 2 * time.Second
	// gathering is the longest that a revision stays young.
	gathering = 10 * time.Second
)

// Causes that name no object.
const (
	// causeSpec is an edit of the owner itself.
	causeSpec = "spec"
	// causeCreated is that of an owner's first revision.
	causeCreated = "first deployment"
	// causeData is a change of what a template read.
	causeData = "cluster metadata, template resources or event data"
	// causeOther is one that the bundles do not show, such as an annotation or a script that reads the clock.
	causeOther = "another input"
	causeLost  = "not recorded"
)

// history numbers the changes. One cause reaches the members one by one, and is one revision.
type history struct {
	entries []*entry
	// latest is the highest number in use, which a stamp may know and a lost status not.
	latest int64
	// stored is the highest that the status had at the start.
	stored int64
	// generation is the owner's at the last revision.
	generation int64
}

type entry struct {
	libv1.Revision
	// grown is when the last member joined. It is zero after a restart.
	grown time.Time
	// spreading is true until every cluster has been compiled with its cause.
	spreading bool
	// young is true while no slot is given for it, so that the first goes by name and not to whichever was compiled first.
	young bool
	// overtaken is true if a member moved on before it was healthy.
	overtaken bool
}

func newHistory(stored []libv1.Revision, generation int64) history {
	h := history{generation: generation}
	for _, revision := range stored {
		h.entries, h.latest = append(h.entries, &entry{Revision: revision}), max(h.latest, revision.Number)
	}
	h.stored = h.latest
	return h
}

func (h *history) entry(number int64) *entry {
	if at := slices.IndexFunc(h.entries, func(e *entry) bool { return e.Number == number }); at >= 0 {
		return h.entries[at]
	}
	return nil
}

func (h *history) open(p Policy, now time.Time) *entry {
	// An annotation that outlived an earlier history must not name a revision to come.
	h.latest, h.generation = max(h.latest, p.Undo, p.Retry)+1, p.Generation
	e := &entry{Revision: libv1.Revision{Number: h.latest, Phase: libv1.RolloutProgressing, StartedAt: inSeconds(now)}}
	h.entries = append(h.entries[max(0, len(h.entries)+1-maxHistory):], e)
	return e
}

// recover makes an entry for a revision that clusters got just before the hub stopped, and its status did not.
func (h *history) recover(number int64, now time.Time) {
	if number <= h.stored || h.entry(number) != nil {
		return
	}
	e := &entry{Revision: libv1.Revision{Number: number, Phase: libv1.RolloutProgressing, StartedAt: inSeconds(now), Causes: []string{causeLost}}}
	h.entries, h.latest = append(h.entries, e), max(h.latest, number)
	slices.SortFunc(h.entries, func(a, b *entry) int { return cmp.Compare(a.Number, b.Number) })
	h.entries = h.entries[max(0, len(h.entries)-maxHistory):]
}

// inSeconds is a time as it comes back from the API server.
func inSeconds(t time.Time) metav1.Time { return metav1.NewTime(t.Truncate(time.Second)) }

func (e *entry) add(m *member, causes []string, now time.Time) {
	if m.wanted != e.Number {
		e.Clusters++
	}
	e.Phase, e.FinishedAt, m.wanted = libv1.RolloutProgressing, nil, e.Number
	if len(causes) > 0 {
		e.grown, e.spreading = now, true
	}
	for _, cause := range causes {
		if len(e.Causes) < maxCauses && !slices.Contains(e.Causes, cause) {
			e.Causes = append(e.Causes, cause)
		}
	}
}

func (e *entry) rejected() bool {
	return e != nil && (e.Phase == libv1.RolloutRollingBack || e.Phase == libv1.RolloutRolledBack)
}

func (e *entry) running() bool { return e != nil && e.Phase == libv1.RolloutProgressing }

// names reports whether the entry has one of the causes, or may have.
func (e *entry) names(causes []string) bool {
	return len(e.Causes) == maxCauses || slices.Contains(e.Causes, causeLost) ||
		slices.ContainsFunc(causes, func(cause string) bool { return slices.Contains(e.Causes, cause) })
}

// number finds the revision of a member's compilation.
func (g *Gate) number(p Policy, m *member, abandoned bool, now time.Time) {
	h := &g.history
	if abandoned {
		h.overtake(m.wanted)
	}
	switch {
	case !m.Pending:
		if m.Known || m.wanted == 0 {
			m.wanted, m.seen = m.Revision, ""
		}
	case m.wanted == 0 && !g.warm && h.latest > 0:
		// Whether this is news depends on the other members.
	case m.wanted != 0 && (m.Continues || (m.seen != "" && (m.Inputs == "" || m.Inputs == m.seen))):
	case len(m.Causes) == 0 || m.Preview:
		m.seen = m.Inputs
		g.numberAddition(p, m, now)
	default:
		earlier := m.wanted
		m.seen = m.Inputs
		if g.numberChange(p, m, now); m.wanted != earlier && (earlier != m.Revision || !m.Proven) {
			h.overtake(earlier)
		}
	}
}

func (h *history) overtake(number int64) {
	if e := h.entry(number); e != nil {
		e.overtaken = true
	}
}

// numberAddition makes no revision of a cluster that joins or a new match, or they would soon be all that history holds.
func (g *Gate) numberAddition(p Policy, m *member, now time.Time) {
	h := &g.history
	switch last := h.entry(h.latest); {
	case h.latest == 0:
		h.open(p, now).add(m, []string{causeCreated}, now)
	case p.Generation > h.generation && !m.Preview:
		h.open(p, now).add(m, []string{causeSpec}, now)
	case last.running() && m.wanted != last.Number && !m.Deployed:
		last.add(m, nil, now)
	default:
		if m.wanted = max(m.wanted, m.Revision); m.wanted == 0 || !m.Deployed {
			m.wanted = h.latest
		}
	}
}

func (g *Gate) numberChange(p Policy, m *member, now time.Time) {
	last := g.history.entry(g.history.latest)
	if !last.takes(p, m, now) {
		last = g.history.open(p, now)
	}
	last.add(m, m.Causes, now)
}

// takes reports whether a member's change is part of this revision. Two edits
// that overlap make one, because some clusters are compiled only after both.
func (e *entry) takes(p Policy, m *member, now time.Time) bool {
	switch {
	case e == nil || e.rejected() || e.Number == p.Undo:
		return false
	case m.Revision == e.Number && !m.CanReturn && m.Proven:
		// What it has is to become its fallback.
		return false
	case m.wanted == e.Number || m.Revision == e.Number:
		return e.spreading
	}
	return e.spreading || now.Sub(e.grown) <= burst || (e.running() && e.names(m.Causes))
}

// numberAfterRestart tells a change that was waiting already from one that was made while the hub was down.
func (g *Gate) numberAfterRestart(p Policy, m *member, now time.Time) {
	m.seen = m.Inputs
	switch last := g.history.entry(g.history.latest); {
	case len(m.Causes) == 0 || m.Preview:
		if m.wanted = m.Revision; !m.Deployed && last != nil && last.grown.IsZero() && p.Generation <= g.history.generation {
			m.wanted = last.Number
		} else {
			g.numberAddition(p, m, now)
		}
	case m.Continues && m.Revision > 0:
		m.wanted = m.Revision
	case last != nil && last.grown.IsZero() && !last.rejected() && m.Revision < last.Number && last.names(m.Causes):
		m.wanted = last.Number
	default:
		g.numberChange(p, m, now)
	}
}

func (g *Gate) unnumbered(m *member) bool { return m.Pending && m.wanted == 0 && g.rejected == nil }

func (g *Gate) numberAllAfterRestart(p Policy, now time.Time) {
	// A member that has the latest revision and is pending again proves that there is a newer one.
	latest := g.history.latest
	for _, proof := range []bool{true, false} {
		for _, m := range g.members.awake {
			if g.unnumbered(m) && (m.Revision == latest) == proof {
				g.numberAfterRestart(p, m, now)
			}
		}
	}
}

// noteCompiled ends the spreading of the revisions that every cluster has been compiled with.
func (h *history) noteCompiled(at Moment) (again time.Time) {
	for _, e := range h.entries {
		if e.spreading = e.spreading && at.Compiled.Before(e.grown); e.spreading {
			again = at.Now.Add(recheck)
		}
		e.young = e.spreading && at.Now.Sub(e.StartedAt.Time) < gathering
	}
	return again
}

// finishRevisions closes the entries that no member is left to wait for.
func (g *Gate) finishRevisions(now time.Time) {
	unfinished, reachable, proven, returning := map[int64]bool{}, map[int64]bool{}, map[int64]bool{}, false
	for m := range g.members.all() {
		if g.unnumbered(m) {
			return
		}
		done := !m.Pending && m.Proven && !m.Slot
		proven[m.wanted] = proven[m.wanted] || done
		unfinished[m.wanted] = unfinished[m.wanted] || !done
		reachable[m.wanted] = reachable[m.wanted] || (!done && (m.Available || m.Slot))
		returning = returning || g.returning(m)
	}
	for _, e := range g.history.entries {
		switch {
		case e.spreading && !e.rejected():
			continue
		case e.Phase == libv1.RolloutRollingBack && (!returning || g.rejected == nil || g.rejected.Revision != e.Number):
			e.Phase = libv1.RolloutRolledBack
		case !e.running() || reachable[e.Number] || (unfinished[e.Number] && !proven[e.Number]):
			continue
		case e.overtaken:
			e.Phase = libv1.RolloutSuperseded
		default:
			e.Phase = libv1.RolloutComplete
		}
		e.FinishedAt = new(inSeconds(now))
	}
}
