package rollout

import (
	"cmp"
	"slices"

	"github.com/pennant-fleet/pennant/internal/assignment"
)

// grant hands out the free slots. A slot belongs to a target, however many members aim at it.
func (g *Gate) grant(p Policy) {
	// A holder is busy unless its next change is what it waits for.
	holders, busy := map[assignment.Cluster]bool{}, map[assignment.Cluster]bool{}
	var queue []ID
	for id, m := range g.members.awake {
		queued := p.Paced() && !m.Preview && g.move(p, m) != Keep && m.addressable(p)
		// A write whose outcome is unknown may have used its grant.
		m.granted = m.granted && (queued || m.given.Move != Keep)
		if m.granted || m.Slot {
			holders[id.Target] = true
		}
		if m.granted || (m.Slot && !queued) {
			busy[id.Target] = true
		}
		if e := g.history.entry(m.wanted); queued && !m.granted && (e == nil || !e.young) {
			queue = append(queue, id)
		}
	}
	if len(queue) == 0 {
		return
	}

	// A fix goes where it is needed, and a new risk to where there is least to lose.
	rank := func(id ID) int {
		switch m := g.members.awake[id]; {
		case holders[id.Target]:
			return 0
		case m.Unhealthy:
			return 1
		}
		return 2
	}
	slices.SortFunc(queue, func(a, b ID) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), a.compare(b)) })
	limit := g.limit(p)
	for _, id := range queue {
		if busy[id.Target] || (len(busy) < limit && (holders[id.Target] || len(holders) < limit)) {
			g.members.awake[id].granted, holders[id.Target], busy[id.Target] = true, true, true
		}
	}
}

// limit counts the clusters only if the policy goes by their number.
func (g *Gate) limit(p Policy) int {
	if !p.Percent {
		return p.MaxUpdate
	}
	return p.limit(g.targets())
}

// targets counts the clusters that have the owner or are to get it.
func (g *Gate) targets() int {
	return g.members.census(func(m *member) step {
		if m.Pending || (m.Deployed && (m.Loss.Weight == 0 || m.Loss.Weight < m.Weight)) {
			return updated
		}
		return 0
	})[updated]
}
