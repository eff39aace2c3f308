package summary

import (
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
)

// crowd is how many new pairs without a result make a rollout, to which their objects give way.
const crowd = 10

// state returns the state of the pair's features, if they share one and there is nothing else to say.
func (p *Pair) state() (state pennantv1.State, plain bool) {
	if len(p.Features) == 0 || p.Message != "" || p.Paused {
		return "", false
	}
	state = p.Features[0].State
	return state, !slices.ContainsFunc(p.Features, func(f pennantv1.FeatureReport) bool { return f.State != state })
}

// postpone returns the new pairs that can do without an object for now: one that has no result
// yet would take a second write, and a rollout has better use for the API server. An object that
// exists never waits, since it would show an old success.
func (t *turn) postpone(fresh []*Pair) map[*Pair]bool {
	now, byState := time.Now(), map[pennantv1.State][]*Pair{}
	for _, pair := range fresh {
		due, known := t.projection.awaited[pair.Cluster]
		if !known {
			due = now.Add(t.options.Patience)
		}
		t.awaited[pair.Cluster] = due
		if state, plain := pair.state(); plain && now.Before(due) {
			byState[state] = append(byState[state], pair)
		}
	}

	underWay, waiting := byState[pennantv1.StateProgressing], byState[pennantv1.StateWaiting]
	patient := underWay
	// A few that wait are shown at once, with what they wait for. Many are clusters that join together, or a queue.
	if len(underWay)+len(waiting) >= crowd {
		patient = slices.Concat(patient, waiting)
	}
	if len(underWay) >= crowd {
		patient = slices.Concat(patient, byState[pennantv1.StateReady])
	}
	postponed := map[*Pair]bool{}
	for _, pair := range patient {
		postponed[pair] = true
		if due := t.awaited[pair.Cluster]; t.nextDue.IsZero() || due.Before(t.nextDue) {
			t.nextDue = due
		}
	}
	return postponed
}

// deadlines holds, for each pair without an object, when it gets one at the latest.
type deadlines map[client.ObjectKey]time.Time
