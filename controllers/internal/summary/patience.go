package summary

import (
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
)

// crowd is how many new pairs under way make a rollout, to which those that are ready give way.
const crowd = 10

// only reports whether the state of its features is all that there is to say of the pair.
func (p *Pair) only(state pennantv1.State) bool {
	return len(p.Features) > 0 && p.Message == "" && !p.Paused &&
		!slices.ContainsFunc(p.Features, func(f pennantv1.FeatureReport) bool { return f.State != state })
}

// postpone returns the new pairs that can do without an object for now: one that has no result
// yet would take a second write, and a rollout has better use for the API server. An object that
// exists never waits, since it would show an old success.
func (t *turn) postpone(fresh []*Pair) map[*Pair]bool {
	now, postponed, underWay := time.Now(), map[*Pair]bool{}, 0
	for _, pair := range fresh {
		due, known := t.projection.awaited[pair.Cluster]
		if !known {
			due = now.Add(t.options.Patience)
		}
		if t.awaited[pair.Cluster] = due; now.Before(due) && pair.only(pennantv1.StateProgressing) {
			postponed[pair] = true
			underWay++
		}
	}
	for _, pair := range fresh {
		due := t.awaited[pair.Cluster]
		if underWay >= crowd && now.Before(due) && pair.only(pennantv1.StateReady) {
			postponed[pair] = true
		}
		if postponed[pair] && (t.nextDue.IsZero() || due.Before(t.nextDue)) {
			t.nextDue = due
		}
	}
	return postponed
}

// deadlines holds, for each pair without an object, when it gets one at the latest.
type deadlines map[client.ObjectKey]time.Time
