package rollout

import (
	"cmp"
	"slices"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
)

// step is where a cluster stands. One with several members is at the highest of theirs.
type step int

const (
	updated step = iota + 1
	skipped
	waiting
	updating
)

func (g *Gate) stepOf(m *member) step {
	behind := m.Pending || m.Held || m.Loss.Weight > 0 || g.reached(m)
	switch {
	case m.Slot || m.granted:
		return updating
	case !m.Available && (behind || m.Deployed):
		return skipped
	case m.Deployed && !m.Proven && !m.Pending && !m.Held:
		return updating
	case behind:
		return waiting
	case m.Deployed:
		return updated
	}
	return 0
}

// Status describes the rollout. It shares nothing with the Gate.
func (g *Gate) Status(p Policy) libv1.Rollout {
	status := libv1.Rollout{
		Revision: g.history.latest, Limit: int32(g.limit(p)),
		HeldWithdrawal: g.guard.held.DeepCopy(), Holds: g.guard.holds,
	}
	returning := false
	for id, m := range g.members.awake {
		if returning = returning || g.returning(m); m.Slot {
			status.Blocking = append(status.Blocking, libv1.ClusterFailure{Cluster: string(id.Target), Message: m.Message})
		}
	}
	slices.SortFunc(status.Blocking, func(a, b libv1.ClusterFailure) int {
		return cmp.Or(cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(b.Message, a.Message))
	})
	status.Blocking = slices.CompactFunc(status.Blocking, func(a, b libv1.ClusterFailure) bool { return a.Cluster == b.Cluster })
	status.Blocking = status.Blocking[:min(len(status.Blocking), maxListed)]

	counts := g.members.census(g.stepOf)
	status.Updated, status.Skipped = int32(counts[updated]), int32(counts[skipped])
	status.Waiting, status.Updating = int32(counts[waiting]), int32(counts[updating])
	for _, e := range g.history.entries {
		status.History = append(status.History, *e.DeepCopy())
	}
	if g.rejected != nil {
		status.Rejected = new(g.rejected.Rejection)
	}

	switch {
	case g.rejected != nil && returning:
		status.Phase = libv1.RolloutRollingBack
	case g.rejected != nil:
		status.Phase = libv1.RolloutRolledBack
	case p.Paused:
		status.Phase = libv1.RolloutPaused
	case status.Waiting+status.Updating > 0 || g.history.entry(g.history.latest).running():
		status.Phase = libv1.RolloutProgressing
	default:
		status.Phase = libv1.RolloutComplete
	}
	return status
}
