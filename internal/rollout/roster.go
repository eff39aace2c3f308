package rollout

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/pennant-fleet/pennant/internal/assignment"
)

// roster holds a Gate's members. Nearly all of a large fleet ask for nothing and stand
// alike. Those sleep, and are only counted, so that a Step costs what its work does.
type roster struct {
	awake map[ID]*member
	// asleep holds members that are their own origin.
	asleep  map[assignment.Cluster]*cohort
	cohorts map[likeness]*cohort
}

// likeness is all that there is to a sleeping member.
type likeness struct {
	Standing
	calm
	wanted int64
	// named is true if the cluster's name has been cut from the end of Bundle.
	named bool
}

// cohort is the sleeping members of one likeness.
type cohort struct {
	likeness
	size int
}

func (l likeness) member(cluster assignment.Cluster) *member {
	m := &member{Standing: l.Standing, Change: l.change(), wanted: l.wanted}
	if l.named {
		m.Bundle += string(cluster)
	}
	return m
}

func newRoster() roster {
	return roster{awake: map[ID]*member{}, asleep: map[assignment.Cluster]*cohort{}, cohorts: map[likeness]*cohort{}}
}

// wake returns a member that may be changed, or nil if there is none.
func (r *roster) wake(id ID) *member {
	if m := r.awake[id]; m != nil || id.Origin != id.Target {
		return m
	}
	c := r.asleep[id.Target]
	if c == nil {
		return nil
	}
	delete(r.asleep, id.Target)
	if c.size--; c.size == 0 {
		delete(r.cohorts, c.likeness)
	}
	m := c.member(id.Target)
	r.awake[id] = m
	return m
}

func (r *roster) wakeAll() {
	for cluster := range r.asleep {
		r.wake(ID{cluster, cluster})
	}
}

// lull puts a member to sleep, unless there is anything to do or to time for it.
func (r *roster) lull(id ID, m *member) {
	if id.Origin != id.Target || m.asks() || m.Slot || m.granted || m.woken || m.given != (Verdict{}) ||
		m.seen != "" || m.leave != nil || !m.unhealthySince.IsZero() {
		return
	}
	like := likeness{Standing: m.Standing, calm: m.calm(), wanted: m.wanted}
	like.Bundle, like.named = strings.CutSuffix(m.Bundle, string(id.Target))
	c := r.cohorts[like]
	if c == nil {
		c = &cohort{likeness: like}
		r.cohorts[like] = c
	}
	c.size++
	r.asleep[id.Target] = c
	delete(r.awake, id)
}

func (r *roster) lullAll() {
	for id, m := range r.awake {
		r.lull(id, m)
	}
	if len(r.awake) == 0 {
		// A map keeps its room, and takes as long to go through as when it was full.
		r.awake = map[ID]*member{}
	}
}

// inOrder lists those that are awake.
func (r *roster) inOrder() []ID { return slices.SortedFunc(maps.Keys(r.awake), ID.compare) }

// all yields each member that is awake and one of each cohort, with how many it stands for. They must not be changed.
func (r *roster) all() iter.Seq2[*member, int] {
	return func(yield func(*member, int) bool) {
		for _, m := range r.awake {
			if !yield(m, 1) {
				return
			}
		}
		for _, c := range r.cohorts {
			if !yield(c.member(""), c.size) {
				return
			}
		}
	}
}

// census counts the targets by the highest step that any of their members is given.
func (r *roster) census(stepOf func(*member) step) (counts [updating + 1]int) {
	steps := make(map[assignment.Cluster]step, len(r.awake))
	for id, m := range r.awake {
		steps[id.Target] = max(steps[id.Target], stepOf(m))
	}
	ofCohort := make(map[*cohort]step, len(r.cohorts))
	for _, c := range r.cohorts {
		ofCohort[c] = stepOf(c.member(""))
		counts[ofCohort[c]] += c.size
	}
	for target, s := range steps {
		if c := r.asleep[target]; c != nil {
			counts[ofCohort[c]]--
			s = max(s, ofCohort[c])
		}
		counts[s]++
	}
	return counts
}
