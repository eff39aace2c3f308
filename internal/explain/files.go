package explain

import (
	"fmt"
	"slices"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/offline"
)

// FromFiles explains a cluster by what a hub would make of an evaluated fleet.
func FromFiles(e *offline.Evaluation, cluster assignment.Cluster, query Query) (*Explanation, error) {
	s := &subject{cluster: e.Cluster(cluster), id: cluster, catalog: e.Catalog(), outcomes: e.Result(cluster).Outcomes, standings: map[assignment.Ref][]standing{}}
	if s.cluster == nil {
		return nil, fmt.Errorf("there is no cluster %s", cluster)
	}
	deliveries := map[assignment.Cluster]offline.Delivery{}
	for _, origin := range e.Clusters() {
		for _, problem := range e.Problems(origin) {
			if problem.Severity != offline.Unknown {
				continue
			}
			if s.unknown = append(s.unknown, problem.Message); origin == cluster && problem.Bundle == nil && s.catalog.Owner(problem.Owner) == nil {
				s.notes = append(s.notes, problem.Message)
			}
		}
		for _, b := range e.Result(origin).Bundles {
			found, concerns := s.standingOf(b)
			if !concerns {
				continue
			}
			if _, known := deliveries[b.Executor]; !known {
				deliveries[b.Executor] = e.Delivery(b.Executor)
			}
			found.waits = slices.Concat(heldWaits(b), conflictWaits(b, deliveries[b.Executor]))
			s.standings[b.Owner] = append(s.standings[b.Owner], found)
		}
	}
	return s.explain(query)
}

func conflictWaits(b *assignment.Bundle, delivery offline.Delivery) (waits []Wait) {
	for _, problem := range delivery.Conflicts {
		if problem.Bundle == b {
			waits = append(waits, Wait{Cause: CauseConflict, State: pennantv1.StateFailed, Message: problem.Message})
		}
	}
	for _, lost := range delivery.Outranked {
		if winner := winnerOver(lost, delivery); lost.Bundle == b && winner.Feature.Policy.Tier < lost.Feature.Policy.Tier {
			waits = append(waits, Wait{Cause: CauseConflict, State: pennantv1.StateFailed,
				Message: fmt.Sprintf("conflict: %s belongs to %s, whose tier %d is lower", lost.ID, winner.Bundle.Name, winner.Feature.Policy.Tier)})
		}
	}
	return waits
}

func winnerOver(lost offline.Item, delivery offline.Delivery) offline.Item {
	return delivery.Items[slices.IndexFunc(delivery.Items, func(item offline.Item) bool { return item.ID == lost.ID })]
}
